//! Checking that a release is as it was written, and agrees with itself.

use std::{collections::BTreeSet, fmt};

use itertools::{EitherOrBoth, Itertools};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::{
    Record, Release, ReleaseError, Target,
    open::{LEDGER, MANIFEST, TARGETS},
};
use crate::{
    base::{
        Progress,
        file::{MAX_FILE_BYTES, read_packed, sha256},
        table::{Table, TableError},
    },
    curate::{Funnel, Outcome},
    structure::{Chain, Structure, standard_letter},
};

/// One thing that is wrong with a release.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Flaw {
    /// The file, by its path in the release.
    pub file: String,
    /// What is wrong with it.
    pub problem: String,
}

impl Flaw {
    fn new(file: impl Into<String>, problem: impl ToString) -> Self {
        Self { file: file.into(), problem: problem.to_string() }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file.escape_debug(), self.problem)
    }
}

impl Release {
    /// Everything that is wrong with it: changed and missing files, then files that contradict
    /// each other, then extra files. A sound release gives nothing.
    pub fn verify(&self, progress: &dyn Progress) -> Vec<Flaw> {
        let mut flaws = self.changed_files();
        let changed: BTreeSet<String> = flaws.iter().map(|flaw| flaw.file.clone()).collect();
        progress.stage("Verifying targets", self.targets().len() as u64);
        let targets = self.targets().par_iter().inspect(|_| progress.advance(1));
        let mut others: Vec<Flaw> = targets.flat_map_iter(|t| self.target_flaws(t)).collect();
        let tables = [(LEDGER, self.ledger_problems()), (TARGETS, self.table_problems())];
        for (file, problems) in tables {
            let problems = problems.unwrap_or_else(|error| vec![error.to_string()]);
            others.extend(problems.into_iter().map(|problem| Flaw::new(file, problem)));
        }
        // What a changed file contradicts is no news.
        flaws.extend(others.into_iter().filter(|flaw| !changed.contains(&flaw.file)));
        flaws.extend(self.extra_files());
        flaws
    }

    /// Fails if a file has changed or is missing. This only hashes, so it is far quicker than
    /// [`Release::verify`], and it lets extra files be.
    pub fn ensure_unaltered(&self) -> Result<(), ReleaseError> {
        self.refuse(self.changed_files())
    }

    /// Fails if [`Release::verify`] finds anything.
    pub(super) fn ensure_sound(&self, progress: &dyn Progress) -> Result<(), ReleaseError> {
        self.refuse(self.verify(progress))
    }

    fn refuse(&self, flaws: Vec<Flaw>) -> Result<(), ReleaseError> {
        let Some(first) = flaws.first() else { return Ok(()) };
        let problem = match flaws.len() - 1 {
            0 => first.to_string(),
            more => format!("{first} (`abag verify` lists {more} more)"),
        };
        Err(ReleaseError::Altered { path: self.dir().to_owned(), problem })
    }

    /// A file's bytes as they lie on disk, or what is wrong with it.
    pub(super) fn bytes_of(&self, file: &str) -> Result<Vec<u8>, String> {
        let path = self.dir().join(file);
        if !path.is_file() {
            return Err("missing".into());
        }
        read_packed(&path, MAX_FILE_BYTES).map_err(|error| format!("unreadable: {}", error.cause))
    }

    /// As [`Release::bytes_of`], if they are the bytes that the manifest vouches for.
    pub(super) fn unaltered_bytes_of(&self, file: &str) -> Result<Vec<u8>, Flaw> {
        let bytes = self.bytes_of(file).map_err(|problem| Flaw::new(file, problem))?;
        let is_unaltered = match self.manifest().files.get(file) {
            Some(hash) => sha256(&bytes) == *hash,
            None => self.manifest().is_sealed_in(&bytes),
        };
        match is_unaltered {
            true => Ok(bytes),
            false if file == MANIFEST => Err(Flaw::new(file, "changed: it fails its own checksum")),
            false => Err(Flaw::new(file, "changed: its SHA-256 is not the one in the manifest")),
        }
    }

    /// Every file that belongs to it, with the manifest last.
    pub(super) fn file_names(&self) -> impl Iterator<Item = &str> {
        self.manifest().files.keys().map(String::as_str).chain([MANIFEST])
    }

    fn changed_files(&self) -> Vec<Flaw> {
        let files = self.file_names().collect_vec();
        files.par_iter().filter_map(|file| self.unaltered_bytes_of(file).err()).collect()
    }

    fn extra_files(&self) -> Vec<Flaw> {
        let own: BTreeSet<&str> = self.file_names().collect();
        let found =
            WalkDir::new(self.dir()).min_depth(1).sort_by_file_name().into_iter().filter_map(
                |entry| {
                    let entry = match entry {
                        Ok(entry) => entry,
                        Err(error) => return Some(Flaw::new(".", error)),
                    };
                    let parts = entry.path().strip_prefix(self.dir()).ok()?.iter();
                    let file = parts.map(|part| part.to_string_lossy()).join("/");
                    (!entry.file_type().is_dir() && !own.contains(&*file))
                        .then(|| Flaw::new(file, "extra: the manifest does not list it"))
                },
            );
        found.collect()
    }

    fn target_flaws(&self, target: &Target) -> Vec<Flaw> {
        let (manifest, mut flaws) = (self.manifest(), Vec::new());
        if self.bytes_of(&target.fasta_path()).ok() != Some(target.fasta().into_bytes()) {
            let problem = "its sequences are not those of the manifest and the reference";
            flaws.push(Flaw::new(target.fasta_path(), problem));
        }
        let problem = match self.reference(target) {
            Ok(reference) => disagreement(target, &reference),
            Err(ReleaseError::Altered { problem, .. }) => Some(problem),
            Err(error) => Some(error.to_string()),
        };
        flaws.extend(problem.map(|problem| Flaw::new(target.reference_path(), problem)));
        let is_in_window = target.released > manifest.cutoff
            && manifest.until.is_none_or(|end| target.released <= end);
        if !is_in_window && manifest.list.is_none() {
            let problem = format!("{} was released outside the window of dates", target.id);
            flaws.push(Flaw::new(MANIFEST, problem));
        }
        flaws
    }

    fn ledger_problems(&self) -> Result<Vec<String>, ReleaseError> {
        let ledger = self.ledger()?;
        let kept = ledger.iter().filter(|row| row.outcome == Outcome::Kept);
        let mut problems = self.unlike_targets(kept.map(|row| row.target.clone()), "kept row");
        if Funnel::of(&ledger) != self.manifest().funnel {
            problems.push("its rows do not add up to the manifest's funnel".into());
        }
        Ok(problems)
    }

    fn table_problems(&self) -> Result<Vec<String>, ReleaseError> {
        let table = Table::read(&self.dir().join(TARGETS), &["target", "released"])?;
        let (id, released) = (table.require("target")?, table.require("released")?);
        let rows =
            table.rows().map_ok(|row| [id, released].map(|column| row.raw(column).to_owned()));
        let rows: Vec<_> = rows.collect::<Result<_, TableError>>()?;
        let mut problems = self.unlike_targets(rows.iter().map(|[id, _]| id.clone()), "row");
        for [id, released] in &rows {
            if self.target(id).is_some_and(|target| target.released.to_string() != *released) {
                problems.push(format!("the date of {id} is not the one in the manifest"));
            }
        }
        Ok(problems)
    }

    /// How a table's ids differ from the targets.
    fn unlike_targets(&self, ids: impl Iterator<Item = String>, row: &str) -> Vec<String> {
        let pairs = ids.sorted().merge_join_by(self.targets(), |id, target| id.cmp(&target.id));
        let problems = pairs.filter_map(|pair| match pair {
            EitherOrBoth::Left(id) => Some(format!("a {row} for {id:?} matches no target")),
            EitherOrBoth::Right(target) => Some(format!("the target {} has no {row}", target.id)),
            EitherOrBoth::Both(..) => None,
        });
        problems.collect()
    }
}

/// How a reference contradicts its target's sequences.
fn disagreement(target: &Target, reference: &Structure) -> Option<String> {
    let ids = reference.chains.iter().map(|chain| &chain.id);
    if ids.ne(target.records.iter().map(|record| &record.chain)) {
        return Some("its chains are not the records of the FASTA file".into());
    }
    let stray = |(record, chain): (&Record, &Chain)| {
        let residue = chain.residues.iter().find(|residue| {
            let place = usize::try_from(residue.number).ok().and_then(|n| n.checked_sub(1));
            let expected = place.and_then(|place| record.sequence.as_bytes().get(place));
            // A modified residue keeps its own name, and the FASTA file has its parent's letter.
            let own = standard_letter(residue.name)
                .filter(|_| !reference.header.parents.contains_key(&residue.name));
            expected.is_none_or(|&expected| own.is_some_and(|own| own != expected))
        })?;
        let (number, chain) = (residue.number, &chain.id);
        Some(format!("residue {number} of chain {chain} is not the one in the FASTA file"))
    };
    target.records.iter().zip(&reference.chains).find_map(stray)
}
