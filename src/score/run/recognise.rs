//! Which of a release's targets each file is a model of.
//!
//! A target's id in the path decides, then a PDB id, then the sequences. A file that cannot be
//! read goes with the rest of its job, so that it still counts against its target.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{File, RunError, complex_of};
use crate::{
    base::Progress,
    matching::{Mapping, Matcher, Model},
    predictor::Submission,
    release::{Release, Role, Target},
    score::Settings,
    sequence::shared_words,
    structure::Structure,
};

/// How many of the likeliest targets are matched in full.
const TRIED_IN_FULL: usize = 3;
const REMEMBERED: usize = 4096;

/// A target's index, worked out by the first thread to need it.
type Answer = Arc<OnceLock<Option<usize>>>;

struct Recogniser<'a> {
    release: &'a Release,
    min_identity: f64,
    /// The targets of each entry, under both forms of its id.
    by_entry: FxHashMap<String, Vec<usize>>,
    by_sequences: Mutex<FxHashMap<Vec<String>, Answer>>,
}

/// What a path says.
enum Named<'a> {
    Target(usize),
    /// An entry that has several targets, and the one that the name seems to mean.
    Entry(&'a [usize], Option<usize>),
}

/// Each target's files, and those of none.
pub(super) fn sort_files<'a>(
    release: &Release,
    submission: &'a Submission,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<(Vec<Vec<File<'a>>>, Vec<File<'a>>), RunError> {
    let ids = release
        .targets()
        .iter()
        .enumerate()
        .flat_map(|(i, target)| [(target.pdb.to_string(), i), (target.pdb.extended(), i)]);
    let by_entry = ids.unique().into_group_map().into_iter().collect();
    let recogniser = Recogniser {
        release,
        min_identity: settings.min_identity,
        by_entry,
        by_sequences: Mutex::default(),
    };
    let count = File::all("", submission).count();
    progress.stage("Finding targets", count as u64);
    let mut found: Vec<Option<usize>> = Vec::with_capacity(count);
    for batch in &File::all("", submission).chunks(4096) {
        found.par_extend(
            batch
                .collect_vec()
                .par_iter()
                .map(|file| recogniser.target_of(file))
                .inspect(|_| progress.advance(1)),
        );
    }

    let job = |file: &File<'a>| {
        let output = file.output();
        let (folder, name) = output.job();
        (folder, name.to_owned())
    };
    let strays = File::all("", submission).zip(&found).filter(|(_, target)| target.is_none());
    let mut jobs: FxHashMap<_, Vec<usize>> =
        strays.map(|(file, _)| (job(&file), Vec::new())).collect();
    for (file, &target) in
        File::all("", submission).zip(&found).take(if jobs.is_empty() { 0 } else { count })
    {
        if let Some((targets, target)) =
            jobs.get_mut(&job(&file)).zip(target).filter(|(all, target)| !all.contains(target))
        {
            targets.push(target);
        }
    }
    let top = submission.origin().rsplit('/').nth(1).and_then(|name| recogniser.named(name));
    let (mut by_target, mut strays) = (vec![Vec::new(); release.targets().len()], Vec::new());
    for (file, target) in File::all("", submission).zip(found) {
        let of_job = || {
            jobs.get(&job(&file))?.iter().copied().exactly_one().ok().filter(|_| file.is_damaged())
        };
        let of_top = || if let Some(Named::Target(target)) = top { Some(target) } else { None };
        target
            .or_else(of_job)
            .or_else(of_top)
            .map_or(&mut strays, |target| &mut by_target[target])
            .push(file);
    }
    Ok((by_target, strays))
}

impl Recogniser<'_> {
    fn target_of(&self, file: &File) -> Option<usize> {
        let by_sequence = || self.by_sequence(file.structures().ok()?.swap_remove(0));
        match file.path.rsplit('/').find_map(|name| self.named(name)) {
            Some(Named::Target(target)) => Some(target),
            Some(Named::Entry(targets, likely)) => {
                by_sequence().filter(|found| targets.contains(found)).or(likely)
            }
            None => by_sequence(),
        }
    }

    /// The first id among a file's or a folder's words.
    fn named(&self, name: &str) -> Option<Named<'_>> {
        let name = name.to_ascii_lowercase();
        let is_edge =
            |at: usize| name.as_bytes().get(at).is_none_or(|byte| !byte.is_ascii_alphanumeric());
        (0..name.len()).filter(|&at| at == 0 || is_edge(at - 1)).find_map(|at| {
            let (id, targets) = [12, 4]
                .into_iter()
                .filter(|length| is_edge(at + length))
                .find_map(|length| self.by_entry.get_key_value(name.get(at..at + length)?))?;
            let is_spelled = |&target: &usize| {
                let target = &self.release.targets()[target];
                let chain = target.id.strip_prefix(target.pdb.as_str()).unwrap_or_default();
                (name[at + id.len()..].starts_with(chain) && is_edge(at + id.len() + chain.len()))
                    .then_some(chain.len())
            };
            let spelled = targets
                .iter()
                .copied()
                .filter(|target| is_spelled(target).is_some())
                .max_by_key(is_spelled);
            // Four digits alone are likelier a seed or a year.
            if spelled.is_none() && id.bytes().all(|byte| byte.is_ascii_digit()) {
                return None;
            }
            Some(if let [only] = targets[..] {
                Named::Target(only)
            } else {
                Named::Entry(targets, spelled)
            })
        })
    }

    fn by_sequence(&self, mut structure: Structure) -> Option<usize> {
        structure.clean();
        let sequences = structure.proteins().map(|chain| chain.sequence()).collect_vec();
        let slot = {
            let mut known = self.by_sequences.lock().unwrap_or_else(PoisonError::into_inner);
            if known.len() >= REMEMBERED {
                known.clear();
            }
            known.entry(sequences.clone()).or_default().clone()
        };
        *slot.get_or_init(|| {
            let model = Model::new(&structure);
            let targets =
                self.release.targets().iter().enumerate().filter(|_| !model.is_too_large());
            let likeliest = targets
                .map(|(index, target)| (likeness(target, &sequences), index))
                .sorted_by(|a, b| b.0.total_cmp(&a.0));
            likeliest
                .take(TRIED_IN_FULL)
                .filter(|likely| likely.0 > 0.0)
                .map(|likely| likely.1)
                .find(|&index| {
                    let complex = complex_of(self.release, &self.release.targets()[index]);
                    complex.is_ok_and(|complex| {
                        Matcher::new(complex, self.min_identity, Mapping::default())
                            .poses(&model)
                            .is_ok()
                    })
                })
        })
    }
}

/// How much of a target's antibody, and of its antigen, some sequences hold.
fn likeness(target: &Target, sequences: &[String]) -> f64 {
    let side = |is_antigen: bool| {
        let records =
            target.records.iter().filter(|record| (record.role == Role::Antigen) == is_antigen);
        let shares = records.map(|record| shared_words(&record.sequence, sequences)).collect_vec();
        shares.iter().sum::<f64>() / shares.len().max(1) as f64
    };
    side(false).powi(4) * side(true).sqrt()
}
