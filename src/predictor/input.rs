//! What predictors are given: the parts that all of their input formats share.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use itertools::Itertools;

use super::PREDICTORS;
use crate::base::{Date, TrainingCutoff};

/// One predictor's input format.
pub(super) trait Input: Sync {
    /// The models that read it, by their names in `TRAINING_CUTOFFS`. The first names the format.
    fn models(&self) -> &'static [&'static str];

    fn files(&self, batch: &Batch) -> Vec<InputFile>;

    /// A shell command that runs the jobs into [`Batch::output`], or what to do by hand.
    fn command(&self, batch: &Batch) -> String;

    /// Why it cannot take a job.
    fn objection(&self, _: &Job) -> Option<String> {
        None
    }
}

/// One complex to predict.
#[derive(Debug)]
pub(crate) struct Job<'a> {
    pub name: &'a str,
    pub entities: Vec<Entity<'a>>,
}

/// A sequence, and the id of each of its copies.
#[derive(Debug)]
pub(crate) struct Entity<'a> {
    pub sequence: &'a str,
    pub ids: Vec<String>,
}

impl<'a> Job<'a> {
    /// The antibody's domains become H and L, and the antigen's chains A, B and so on: upper-case
    /// letters are all that every predictor takes. Equal sequences are gathered.
    pub fn new(name: &'a str, antibody: &[&'a str], antigen: &[&'a str]) -> Self {
        let words = (1..).flat_map(|length| {
            std::iter::repeat_n('A'..='Z', length).multi_cartesian_product().map(String::from_iter)
        });
        let antibody = antibody.iter().zip(["H", "L"].map(String::from));
        let antigen = antigen.iter().zip(words.filter(|id| id != "H" && id != "L"));
        let mut entities: Vec<Entity> = Vec::new();
        for (&sequence, id) in antibody.chain(antigen) {
            match entities.iter_mut().find(|entity| entity.sequence == sequence) {
                Some(entity) => entity.ids.push(id),
                None => entities.push(Entity { sequence, ids: vec![id] }),
            }
        }
        Self { name, entities }
    }

    /// The id and the sequence of every copy.
    pub(super) fn chains(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entities.iter().flat_map(|e| e.ids.iter().map(move |id| (id.as_str(), e.sequence)))
    }
}

/// Jobs, and how to run them.
#[derive(Debug)]
pub(crate) struct Batch<'a> {
    pub jobs: Vec<Job<'a>>,
    pub model: &'static str,
    pub seeds: RangeInclusive<u32>,
    /// The last release date of a template.
    pub template_date: Date,
    /// The most jobs in a file that must be uploaded.
    pub jobs_per_file: usize,
    /// The files' folder, quoted for a shell.
    pub folder: String,
}

impl Batch<'_> {
    /// Where the commands send the output: a folder for each model, so that two never mix.
    pub fn output(&self) -> String {
        format!("predictions-{}", self.model)
    }

    /// A file for each job, named after it.
    pub(super) fn each(&self, extension: &str, text: impl Fn(&Job) -> String) -> Vec<InputFile> {
        let file =
            |job: &Job| InputFile { path: format!("{}.{extension}", job.name), text: text(job) };
        self.jobs.iter().map(file).collect()
    }

    /// A shell loop that runs `command` with each `$seed`.
    pub(super) fn for_each_seed(&self, command: &str) -> String {
        format!("for seed in $(seq {}); do {command}; done", self.seeds.end())
    }
}

/// One file for a predictor.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InputFile {
    /// Its name.
    pub path: String,
    /// Its contents.
    pub text: String,
}

/// A predictor that jobs can be written for, and one of its models.
///
/// ```
/// let format: abag::predictor::InputFormat = "Boltz-1".parse()?;
/// assert_eq!((format.id(), format.title()), ("boltz-1", "Boltz"));
/// # Ok::<(), abag::predictor::UnknownPredictor>(())
/// ```
#[derive(Clone, Copy)]
pub struct InputFormat {
    input: &'static dyn Input,
    title: &'static str,
    model: TrainingCutoff,
}

/// No predictor or model has this name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is no known predictor; choose from {known}", known = InputFormat::models().map(|format| format.id()).unique().sorted().join(", "))]
pub struct UnknownPredictor(String);

impl InputFormat {
    /// Each predictor, with the model that its users get by default.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::models().unique_by(|format| format.title).sorted_by_key(|format| format.title)
    }

    /// Each model of each predictor.
    pub fn models() -> impl Iterator<Item = Self> {
        let inputs = PREDICTORS.iter().filter_map(|p| Some((p.input()?, p.name())));
        inputs.flat_map(|(input, title)| {
            let models = input.models().iter().filter_map(|name| TrainingCutoff::of(name));
            models.map(move |model| Self { input, title, model })
        })
    }

    /// The name that `--for` takes.
    pub fn id(&self) -> &'static str {
        self.model.model
    }

    /// The predictor's name, for people.
    pub fn title(&self) -> &'static str {
        self.title
    }

    /// The last release date in the model's training data.
    pub fn training_cutoff(&self) -> Date {
        self.model.date
    }

    /// The same predictor's models.
    pub(crate) fn siblings(self) -> impl Iterator<Item = Self> {
        Self::models().filter(move |other| other.title == self.title)
    }

    pub(crate) fn objection(&self, job: &Job) -> Option<String> {
        self.input.objection(job)
    }

    /// The files, and the command that runs them.
    pub(crate) fn write(&self, batch: &Batch) -> (Vec<InputFile>, String) {
        (self.input.files(batch), self.input.command(batch))
    }
}

impl FromStr for InputFormat {
    type Err = UnknownPredictor;

    /// Takes a model's name or a predictor's, ignoring letter case and punctuation.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let model = TrainingCutoff::of(text).map(|known| known.model);
        let found = Self::models().find(|format| Some(format.id()) == model);
        found.ok_or_else(|| UnknownPredictor(text.to_owned()))
    }
}

impl fmt::Debug for InputFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("InputFormat").field(&self.id()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_model_has_a_training_cutoff() {
        let named = PREDICTORS.iter().filter_map(|p| p.input()).flat_map(|input| input.models());
        assert_eq!(named.count(), InputFormat::models().count());
    }

    #[test]
    fn any_number_of_copies_gets_distinct_letters() {
        let job = Job::new("x", &["QV", "DI"], &["AC"; 60]);
        assert_eq!(job.entities.len(), 3);
        assert_eq!(job.chains().map(|(id, _)| id).unique().count(), 62);
    }
}
