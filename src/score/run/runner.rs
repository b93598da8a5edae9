//! Works through groups of files in parallel, a batch at a time, and hands their rows on in order.

use std::{path::Path, sync::Arc};

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    File, Rows, RunError, Totals,
    cache::{Cache, Key},
    file::Scored,
};
use crate::{
    base::{Progress, file::sha256},
    predictor::Prediction,
    score::{
        Row, Scorer, Settings, Status,
        consensus::{Panel, own_complex},
        table::Origin,
    },
    structure::Complex,
};

/// Enough that threads seldom wait for the last one, and few enough that a kill loses seconds.
const FILES_PER_THREAD: usize = 256;
const TARGETS_PER_THREAD: usize = 8;
/// The panel's residues are those of the fullest among this many models.
const FRAME_CANDIDATES: usize = 4;
const NO_TARGET: &str = "it matches no target by name or by sequence; put it in a folder named after its target to see why";

type Load<'a> = Box<dyn Fn() -> Result<Complex, RunError> + Sync + 'a>;

/// The files of one target.
pub(super) struct Group<'a> {
    pub origin: Arc<Origin>,
    /// `None` for the files that belong to no target.
    pub reference: Option<Load<'a>>,
    pub files: Vec<File<'a>>,
}

/// What scores a group's files, or why none can be scored.
type Judge = Result<(Scorer, Option<Panel>), String>;

/// A group while its files are being worked on.
struct Open<'a> {
    group: &'a Group<'a>,
    /// A digest of all that its scores depend on beside their own files.
    context: String,
    /// Made only when some file is not in the cache.
    judge: Option<Judge>,
}

/// At most `most` items, evenly spaced.
fn spread<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let count = items.len().max(most);
    items
        .into_iter()
        .enumerate()
        .filter(|(index, _)| index * most % count < most)
        .map(|(_, item)| item)
        .collect()
}

impl<'a> Group<'a> {
    fn peers(&self, settings: &Settings) -> Vec<&File<'a>> {
        spread(
            self.files.iter().filter(|_| settings.metrics.has_consensus()).collect(),
            settings.consensus_peers,
        )
    }

    fn open(&'a self, settings: &Settings) -> Open<'a> {
        let peers = self
            .peers(settings)
            .iter()
            .map(|file| (file.path, file.output().stamps(false)))
            .collect_vec();
        let context = sha256(format!(
            "{} {settings:?} {} {peers:?}",
            env!("CARGO_PKG_VERSION"),
            self.origin.target_hash
        ));
        Open { group: self, context, judge: None }
    }

    fn judge(&self, settings: &Settings) -> Result<Judge, RunError> {
        match self.reference.as_ref().map(|load| load()) {
            None => Ok(Err(NO_TARGET.to_owned())),
            Some(Err(RunError::Complex { cause, .. })) => Ok(Err(cause.to_string())),
            Some(complex) => {
                let scorer = Scorer::new(complex?, settings);
                let panel = self.panel(&scorer, settings);
                Ok(Ok((scorer, panel)))
            }
        }
    }

    fn panel(&self, scorer: &Scorer, settings: &Settings) -> Option<Panel> {
        let files = self.peers(settings);
        let models = |file: &File| {
            let models = spread(file.named_structures(), settings.consensus_peers / files.len());
            models
                .into_iter()
                .map(|(name, structure)| (name, Prediction::bare(structure)))
                .collect_vec()
        };
        let frames = files
            .iter()
            .flat_map(|file| models(file))
            .filter_map(|(_, model)| own_complex(scorer, &model));
        let frame = frames
            .take(FRAME_CANDIDATES)
            .min_by_key(|frame| std::cmp::Reverse(frame.residues.len()))?;
        let mut panel = Panel::new(frame, settings);
        let named = |(name, model): (String, Prediction)| {
            panel.natives(&model).into_iter().map(move |native| (name.clone(), native))
        };
        let peers = files.par_iter().flat_map(|file| models(file)).flat_map_iter(named).collect();
        panel.peers = peers;
        Some(panel)
    }
}

/// Each job is a group's index and one of its files, or none for a group without any.
type Job<'a> = (usize, Option<&'a File<'a>>);

struct Runner<'a> {
    settings: &'a Settings,
    cache: Cache,
    progress: &'a dyn Progress,
    totals: Totals,
}

pub(super) fn run(
    groups: &[Group],
    settings: &Settings,
    cache: Option<&Path>,
    progress: &dyn Progress,
    rows: Rows,
) -> Result<Totals, RunError> {
    let threads = rayon::current_num_threads();
    let most_targets =
        if settings.metrics.has_consensus() { 2 } else { TARGETS_PER_THREAD * threads };
    let most_files = if settings.figure { threads } else { FILES_PER_THREAD * threads };
    let of_group = |index: usize| {
        let files = &groups[index].files;
        (0..files.len().max(1)).map(move |file| (index, files.get(file)))
    };
    let mut jobs = (0..groups.len()).flat_map(of_group).peekable();
    let mut runner =
        Runner { settings, cache: Cache::open(cache), progress, totals: Totals::default() };
    progress.stage("Scoring", groups.iter().map(|group| group.files.len() as u64).sum());
    let (mut open, mut first) = (Vec::<Open>::new(), 0);
    while let Some(&(next, _)) = jobs.peek() {
        let batch: Vec<Job> = jobs
            .peeking_take_while(|job| job.0 < next + most_targets)
            .take(most_files)
            .map(|(g, file)| (g - next, file))
            .collect();
        open.drain(..next - first);
        first = next;
        let last = batch.last().map_or(0, |job| job.0);
        open.extend(
            groups[first + open.len()..=first + last].iter().map(|group| group.open(settings)),
        );
        for row in runner.work(&mut open, &batch)? {
            *runner.totals.rows.entry(row.status).or_default() += 1;
            rows(row)?;
        }
    }
    Ok(runner.totals)
}

impl Runner<'_> {
    fn work(&mut self, open: &mut [Open], batch: &[Job]) -> Result<Vec<Row>, RunError> {
        let (settings, progress, is_cached) = (self.settings, self.progress, self.cache.is_open());
        let with_side_files =
            settings.metrics.reads_pae() || settings.metrics.reads_plddt() || settings.figure;
        let key = |&(group, file): &Job| {
            let (file, open) = (file.filter(|_| is_cached)?, &open[group]);
            Some(Key::new(
                &open.group.origin.target,
                &file.name(),
                &open.context,
                &file.output().stamps(with_side_files),
            ))
        };
        let keys: Vec<Option<Key>> = batch.par_iter().map(key).collect();
        let known = self.cache.get(&keys);
        self.totals.reused += known.iter().flatten().count();
        let is_needed = |index: usize| {
            batch.iter().zip(&known).any(|(job, known)| {
                job.0 == index && known.is_none() && (job.1.is_some() || settings.per_chain)
            })
        };
        let unready = open
            .par_iter_mut()
            .enumerate()
            .filter(|(index, open)| open.judge.is_none() && is_needed(*index));
        unready.try_for_each(|(_, open)| {
            open.group.judge(settings).map(|judge| open.judge = Some(judge))
        })?;

        let finish = |(&(group, file), known): (&Job, Option<Vec<Scored>>)| {
            let Open { group: Group { origin, .. }, judge, .. } = &open[group];
            let judge = match judge {
                Some(Ok((scorer, panel))) => Ok((scorer, panel.as_ref())),
                Some(Err(why_not)) => Err(why_not.as_str()),
                None => Err(NO_TARGET),
            };
            let Some(file) = file else {
                let missing = Scored::failed(
                    Status::Missing,
                    "no model of this target was found",
                    judge.ok().map(|judge| judge.0),
                );
                return (None, vec![missing.into_row(origin, String::new())]);
            };
            let is_new = known.is_none();
            let models = known.unwrap_or_else(|| file.score(judge));
            progress.advance(1);
            (
                (is_cached && is_new).then(|| Cache::encode(&models)).flatten(),
                file.rows(origin, models),
            )
        };
        let (fresh, rows): (Vec<_>, Vec<_>) =
            batch.par_iter().zip(known).with_max_len(1).map(finish).unzip();
        self.cache.put(
            keys.iter().zip(&fresh).filter_map(|(key, text)| key.as_ref().zip(text.as_deref())),
        );
        Ok(rows.into_iter().flatten().collect())
    }
}
