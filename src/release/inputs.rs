//! A release's targets as jobs for a predictor.

use std::{
    fs,
    num::NonZeroU16,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{Release, ReleaseError, Role, Target};
use crate::{
    base::{
        Date,
        file::{FileContext, FileError, StagedDir},
    },
    predictor::{Batch, InputFile, InputFormat, Job},
};

/// How many targets a message names.
const EXAMPLES: usize = 5;
const MAX_SEEDS: u16 = 1000;

/// What to do with targets that were released by the model's training cutoff.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Seen {
    /// Write no jobs at all.
    #[default]
    Refuse,
    /// Write jobs for the other targets.
    LeaveOut,
    /// Write jobs for them too.
    Keep,
}

/// How to write jobs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InputOptions {
    /// How many seeds to run, up to 1,000.
    pub seeds: NonZeroU16,
    /// The most jobs in a file that must be uploaded.
    pub jobs_per_file: NonZeroU16,
    /// The training cutoff, if the weights are not the named model's own.
    pub training_cutoff: Option<Date>,
    /// What to do with targets that the model may have seen.
    pub seen: Seen,
    /// Where the files will lie, for the command.
    pub folder: PathBuf,
}

impl Default for InputOptions {
    fn default() -> Self {
        Self {
            seeds: NonZeroU16::MIN,
            jobs_per_file: const { NonZeroU16::new(100).expect("not zero") },
            training_cutoff: None,
            seen: Seen::Refuse,
            folder: "jobs".into(),
        }
    }
}

/// Jobs for a predictor, in memory.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inputs {
    /// The files, which belong in one folder.
    pub files: Vec<InputFile>,
    /// How many targets they cover.
    pub targets: usize,
    /// What to run next: the predictor, then `abag score`.
    pub commands: Vec<String>,
    /// What was left out, and what limits the fairness of the test.
    pub notes: Vec<String>,
}

/// Why no jobs were written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// The release was altered.
    #[error(transparent)]
    Release(#[from] ReleaseError),
    /// The model may have been trained on some targets.
    #[error(
        "{model} was trained on entries released up to {cutoff}, so it may have seen {} of the \
         targets ({}); build a release with --cutoff {cutoff}, leave them out with --skip-seen, or go \
         on with --allow-seen{}",
        targets.len(),
        examples(targets),
        fair.map(|name| format!(". If you run {name}, say --for {name}")).unwrap_or_default()
    )]
    Seen {
        /// The model.
        model: &'static str,
        /// Its training cutoff.
        cutoff: Date,
        /// The targets released by then.
        targets: Vec<String>,
        /// Another model of the same predictor, which has seen none.
        fair: Option<&'static str>,
    },
    /// Too many seeds.
    #[error("the limit is {MAX_SEEDS} seeds")]
    Seeds,
    /// The release is empty, or every target was left out.
    #[error("no target is left to write a job for{}", .0.iter().map(|note| format!("; {note}")).join(""))]
    Empty(Vec<String>),
}

impl Inputs {
    /// Writes the files to the new folder `out`, whole or not at all.
    pub fn write(&self, out: &Path) -> Result<(), FileError> {
        let staged = StagedDir::new(out)?;
        for InputFile { path, text } in &self.files {
            fs::write(staged.path().join(path), text).at("write", &out.join(path))?;
        }
        staged.commit()
    }
}

impl Release {
    /// Jobs for a predictor, named after the targets so that its output can be scored as it is.
    pub fn inputs(
        &self,
        format: InputFormat,
        options: &InputOptions,
    ) -> Result<Inputs, InputError> {
        if options.seeds.get() > MAX_SEEDS {
            return Err(InputError::Seeds);
        }
        self.ensure_unaltered()?;
        let (targets, mut notes) = self.fair_targets(format, options)?;
        let mut jobs = targets.iter().map(|target| job(target)).collect_vec();
        jobs.retain(|job| {
            let objection = format.objection(job);
            notes.extend(objection.iter().map(|why| format!("{} is left out: {why}", job.name)));
            objection.is_none()
        });
        if jobs.is_empty() {
            return Err(InputError::Empty(notes));
        }
        // A frozen list may hold a target from before the cutoff, which must not be its own template.
        let eves = targets.iter().filter_map(|target| target.released.pred_opt());
        let batch = Batch {
            jobs,
            model: format.id(),
            seeds: 1..=options.seeds.get().into(),
            template_date: eves.fold(self.manifest().cutoff, Date::min),
            jobs_per_file: options.jobs_per_file.get().into(),
            folder: quoted(&options.folder),
        };
        let (files, run) = format.write(&batch);
        let (release, model, output) = (quoted(self.dir()), format.id(), batch.output());
        let score = format!("abag score {release} {output} --method {model} --out {model}.csv");
        Ok(Inputs { files, targets: batch.jobs.len(), commands: vec![run, score], notes })
    }

    /// The targets to predict, and notes on what the model may know of them.
    fn fair_targets(
        &self,
        format: InputFormat,
        options: &InputOptions,
    ) -> Result<(Vec<&Target>, Vec<String>), InputError> {
        let (model, own) = (format.id(), self.manifest().cutoff);
        let cutoff = options.training_cutoff.unwrap_or(format.training_cutoff());
        let (seen, unseen): (Vec<_>, Vec<_>) =
            self.targets().iter().partition(|target| target.released <= cutoff);
        let ids = seen.iter().map(|target| target.id.clone()).collect_vec();
        let seen = format!("{} targets that {model} may have seen ({})", ids.len(), examples(&ids));
        let (targets, note) = match options.seen {
            _ if ids.is_empty() => (unseen, None),
            Seen::Refuse => {
                let is_fair = |other: &InputFormat| {
                    self.targets().iter().all(|target| target.released > other.training_cutoff())
                };
                let fair =
                    format.siblings().filter(|_| options.training_cutoff.is_none()).find(is_fair);
                let fair = fair.map(|other| other.id());
                return Err(InputError::Seen { model, cutoff, targets: ids, fair });
            }
            Seen::LeaveOut => (
                unseen,
                Some(format!("{seen} are left out, and `abag score` counts them as missing")),
            ),
            Seen::Keep => {
                (self.targets().iter().collect(), Some(format!("the jobs include {seen}")))
            }
        };
        let unchecked = (cutoff > own).then(|| {
            format!(
                "leakage was checked up to {own}, but {model} was trained up to {cutoff} and may have \
                 seen relatives of the targets; `abag build --cutoff {cutoff}` makes a fair set"
            )
        });
        Ok((targets, note.into_iter().chain(unchecked).collect()))
    }
}

fn job(target: &Target) -> Job<'_> {
    let sequences = |role| target.chains(role).map(|record| record.sequence.as_str());
    let antibody = sequences(Role::Heavy).chain(sequences(Role::Light)).collect_vec();
    Job::new(&target.id, &antibody, &sequences(Role::Antigen).collect_vec())
}

fn examples(ids: &[String]) -> String {
    ids.iter().take(EXAMPLES).map(String::as_str).chain(ids.get(EXAMPLES).map(|_| "...")).join(", ")
}

/// A path as one word of a POSIX shell, which no program takes for an option.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into_owned() };
    match text.chars().all(|c| super::label::is_plain(c) || c == '/') {
        true => text,
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
