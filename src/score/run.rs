//! Scores whole submissions: against a release, against one reference, or against nothing.
//!
//! All three put the files into groups, one for each target, and hand those to the same runner.

mod cache;
mod file;
mod recognise;
mod runner;
mod shard;

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use itertools::Itertools;
use rayon::prelude::*;

use file::File;
use runner::Group;
pub use shard::{Shard, ShardError};

use super::{Row, Settings, Status, TableWriter, table::Origin};
use crate::{
    base::{
        Progress,
        file::{FileContext, FileError, StagedFile, sha256},
    },
    matching::MappingError,
    predictor::Submission,
    release::{Release, ReleaseError, Role, Target},
    structure::{Complex, ComplexError, ReadError, Region, Selection, Side, Structure},
};

/// Why a whole run stops. A bad model never stops one: it gets a row that says why.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The release is damaged.
    #[error(transparent)]
    Release(#[from] ReleaseError),
    /// The reference cannot be read.
    #[error(transparent)]
    Reference(#[from] ReadError),
    /// The reference holds no complex to score against.
    #[error("{name}: {cause}")]
    Complex {
        /// The reference.
        name: String,
        /// What is wrong with it.
        cause: ComplexError,
    },
    /// The user's mapping doesn't fit the reference.
    #[error(transparent)]
    Mapping(#[from] MappingError),
    /// The table cannot be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The receiver of the rows failed.
    #[error("cannot write the rows")]
    Rows(#[from] io::Error),
}

/// How many rows have each status.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Totals {
    /// The rows with each status.
    pub rows: BTreeMap<Status, usize>,
    /// The files whose scores were taken from the cache.
    pub reused: usize,
}

impl Totals {
    /// Whether every row is `ok`.
    pub fn all_ok(&self) -> bool {
        self.rows.keys().all(|&status| status == Status::Ok)
    }
}

/// A reference complex under a target's name.
#[derive(Debug, Clone)]
pub struct Reference {
    /// What the table's `target` column says.
    pub name: String,
    /// The complex.
    pub complex: Complex,
}

impl Reference {
    /// Reads a reference. If it has different antibodies and none is named, `models` say which is meant.
    pub fn read(
        path: &Path,
        selection: &Selection,
        models: &[(String, Submission)],
    ) -> Result<Self, RunError> {
        let structure = Structure::read(path)?;
        let complex = Complex::new(structure.clone(), selection).or_else(|error| match error {
            ComplexError::SeveralAntibodies(_) => {
                let sequences =
                    files_of(models).find_map(|file| file.sequences().ok()).unwrap_or_default();
                Complex::like(structure, selection, &sequences)
            }
            other => Err(other),
        });
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self {
            name: crate::structure::structure_file_stem(&file_name)
                .unwrap_or(&file_name)
                .to_owned(),
            complex: complex
                .and_then(Complex::in_contact)
                .map_err(|cause| RunError::Complex { name: path.display().to_string(), cause })?,
        })
    }
}

fn files_of(submissions: &[(String, Submission)]) -> impl Iterator<Item = File<'_>> {
    submissions.iter().flat_map(|(prefix, submission)| File::all(prefix, submission))
}

/// A target's reference, whose antibody chains are already cut to their variable domains.
fn complex_of(release: &Release, target: &Target) -> Result<Complex, RunError> {
    let mut structure = release.reference(target)?;
    structure.clean();
    let mut complex = Complex::default();
    for record in &target.records {
        let side = if record.role == Role::Antigen { Side::Antigen } else { Side::Antibody };
        structure
            .protein(&record.chain)
            .into_iter()
            .for_each(|chain| complex.push_whole(side, chain, &structure.header));
    }
    Ok(complex)
}

/// Receives each row, in a fixed order.
type Rows<'a> = &'a mut dyn FnMut(Row) -> io::Result<()>;

/// How to score many models. They are read in parallel, a few hundred at a time.
///
/// ```no_run
/// use abag::{base::Silent, predictor::Submission, release::Release, score::Run};
///
/// let (release, models) = (Release::open("bench")?, Submission::open("af3_output")?);
/// Run::new("af3").score_to_file(&release, &models, &Silent, "af3.csv".as_ref())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Run {
    /// What the table's `method` column says.
    pub method: String,
    /// What to compute.
    pub settings: Settings,
    /// The share of a release's targets to score.
    pub shard: Option<Shard>,
    /// A file that keeps each model's scores, so that a later run does only what is new or changed.
    pub cache: Option<PathBuf>,
}

impl Run {
    /// A run with the default settings, and no cache.
    pub fn new(method: impl Into<String>) -> Self {
        Self { method: method.into(), settings: Settings::default(), shard: None, cache: None }
    }

    fn origin(
        &self,
        target: &str,
        region: Region,
        release: &str,
        target_hash: &str,
    ) -> Arc<Origin> {
        Arc::new(Origin {
            method: self.method.clone(),
            target: target.to_owned(),
            region,
            scheme: self.settings.scheme,
            release: release.to_owned(),
            target_hash: target_hash.to_owned(),
            shard: self.shard,
        })
    }

    /// Scores a submission against a release. Every target gets a row, and models must be complete.
    pub fn score(
        &self,
        release: &Release,
        submission: &Submission,
        progress: &dyn Progress,
        rows: Rows,
    ) -> Result<Totals, RunError> {
        release.ensure_unaltered()?;
        let content = &release.manifest().content_hash;
        let (by_target, strays) =
            recognise::sort_files(release, submission, &self.settings, progress)?;
        let is_ours = |index: usize| self.shard.is_none_or(|shard| shard.has(index));
        let targets = release
            .targets()
            .iter()
            .zip(by_target)
            .enumerate()
            .filter(|&(index, _)| is_ours(index));
        let groups = targets.map(|(_, (target, files))| Group {
            origin: self.origin(&target.id, Region::Fv, content, &target.hash),
            reference: Some(Box::new(|| complex_of(release, target))),
            files,
        });
        let strays = (is_ours(0) && !strays.is_empty()).then(|| Group {
            origin: self.origin("", Region::Fv, content, ""),
            reference: None,
            files: strays,
        });
        let settings = Settings { complete: true, ..self.settings.clone() };
        runner::run(
            &groups.chain(strays).collect_vec(),
            &settings,
            self.cache.as_deref(),
            progress,
            rows,
        )
    }

    /// As [`Run::score`], into a CSV file that appears whole or not at all.
    pub fn score_to_file(
        &self,
        release: &Release,
        submission: &Submission,
        progress: &dyn Progress,
        out: &Path,
    ) -> Result<Totals, RunError> {
        let mut table = TableWriter::new(StagedFile::new(out)?).at("write", out)?;
        let totals = self.score(release, submission, progress, &mut |row| table.write(&row))?;
        table.finish().at("write", out)?.commit()?;
        Ok(totals)
    }

    /// Scores submissions against one reference. Each comes with a prefix for its models' names.
    pub fn compare(
        &self,
        reference: &Reference,
        models: &[(String, Submission)],
        progress: &dyn Progress,
        rows: Rows,
    ) -> Result<Totals, RunError> {
        let complex = &reference.complex;
        self.settings.mapping.check(complex.parts.iter())?;
        let group = Group {
            origin: self.origin(
                &reference.name,
                complex.region,
                "",
                &sha256(complex.fingerprint()),
            ),
            reference: Some(Box::new(|| Ok(complex.clone()))),
            files: files_of(models).collect(),
        };
        runner::run(&[group], &self.settings, self.cache.as_deref(), progress, rows)
    }

    /// Computes the scores that need no reference. Models with the same sequences are one target,
    /// named after its first model's job, and its antibody and antigen are found in that model.
    pub fn rank(
        &self,
        submission: &Submission,
        selection: &Selection,
        progress: &dyn Progress,
        rows: Rows,
    ) -> Result<Totals, RunError> {
        let files = File::all("", submission).collect_vec();
        let keys: Vec<_> = files
            .par_iter()
            .map(|file| file.sequences().ok().map(|all| sha256(all.iter().sorted().join(":"))))
            .collect();
        let mut sets = keys
            .iter()
            .zip(files)
            .enumerate()
            .into_group_map_by(|(_, (key, _))| *key)
            .into_iter()
            .collect_vec();
        sets.sort_by_key(|(key, members)| (key.is_none(), members[0].0));
        let (mut groups, mut names) = (Vec::new(), BTreeMap::new());
        for (key, members) in sets {
            let files = members.into_iter().map(|(_, (_, file))| file).collect_vec();
            let (first, mut name) = (files[0], String::new());
            if key.is_some() {
                name = first.job_name();
                let uses = names.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
                name.extend((*uses > 1).then(|| format!("_{uses}")));
            }
            let reference = move || {
                let mut structure = first.structures()?.swap_remove(0);
                structure.clean();
                Complex::modelled(&structure, selection)
                    .map_err(|cause| RunError::Complex { name: first.name(), cause })
            };
            let origin = self.origin(&name, selection.region, "", "");
            groups.push(Group {
                origin,
                reference: key.is_some().then(|| Box::new(reference) as _),
                files,
            });
        }
        let settings = Settings {
            metrics: self.settings.metrics.without_reference(),
            per_chain: false,
            figure: false,
            ..self.settings.clone()
        };
        runner::run(&groups, &settings, None, progress, rows)
    }
}
