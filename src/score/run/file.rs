//! One file of a run, from its bytes to its rows.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    predictor::{Output, Submission},
    score::{Row, ScoreError, Scorer, Scores, Status, consensus::Panel, table::Origin},
    structure::{ReadError, Structure},
};

/// A model with less coverage than this is scored with a remark.
const NEARLY_WHOLE: f64 = 0.95;

/// What scoring one model found. Confidences are not part of it: they are cheap to read again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Scored {
    pub status: Status,
    notes: Vec<String>,
    scores: Scores,
}

impl Scored {
    pub fn failed(status: Status, why: impl ToString, scorer: Option<&Scorer>) -> Self {
        let pairs = scorer.map(Scorer::unscored_pairs).unwrap_or_default();
        Self { status, notes: vec![why.to_string()], scores: Scores { pairs, ..Scores::default() } }
    }

    pub fn into_row(self, origin: &Arc<Origin>, model: String) -> Row {
        let Self { status, notes, scores } = self;
        Row {
            origin: origin.clone(),
            model,
            status,
            message: notes.iter().unique().join("; "),
            confidence: Default::default(),
            scores,
        }
    }

    /// Whether it rests on the files' contents alone. A read can fail now and work later.
    pub fn is_lasting(&self) -> bool {
        !self.notes.iter().any(|note| note.starts_with("cannot read"))
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct File<'a> {
    /// What goes before `path` in the model's name.
    prefix: &'a str,
    submission: &'a Submission,
    pub path: &'a str,
}

impl<'a> File<'a> {
    pub fn all(prefix: &'a str, submission: &'a Submission) -> impl Iterator<Item = Self> {
        submission.paths().chain(submission.faulty_paths()).map(move |path| Self {
            prefix,
            submission,
            path,
        })
    }

    pub fn name(&self) -> String {
        format!("{}{}", self.prefix, self.path)
    }

    /// The name inside the submission of one of the file's `count` models.
    fn model_path(&self, index: usize, count: usize) -> String {
        if count > 1 { format!("{}#{}", self.path, index + 1) } else { self.path.to_owned() }
    }

    pub fn output(&self) -> Output<'a> {
        self.submission.output(self.path)
    }

    /// The job's name, or else its folder's.
    pub fn job_name(&self) -> String {
        let output = self.output();
        let (folder, job) = output.job();
        let names =
            [job].into_iter().chain(folder.rsplit('/')).chain(self.submission.origin().rsplit('/'));
        names.into_iter().find(|name| !name.is_empty()).unwrap_or("model").to_owned()
    }

    pub fn structures(&self) -> Result<Vec<Structure>, ReadError> {
        self.output().structures()
    }

    /// The file's models under their names in the table; none if it is unreadable.
    pub fn named_structures(&self) -> Vec<(String, Structure)> {
        let structures = self.structures().unwrap_or_default();
        let count = structures.len();
        structures
            .into_iter()
            .enumerate()
            .map(|(i, structure)| {
                (format!("{}{}", self.prefix, self.model_path(i, count)), structure)
            })
            .collect()
    }

    pub fn is_damaged(&self) -> bool {
        self.structures().is_err()
    }

    /// The protein sequences of the file's first model.
    pub fn sequences(&self) -> Result<Vec<String>, ReadError> {
        Ok(self
            .structures()?
            .iter()
            .take(1)
            .flat_map(Structure::proteins)
            .map(|chain| chain.sequence())
            .collect())
    }

    /// Scores each of the file's models; without a scorer, `why_not` is each one's message.
    pub fn score(&self, judge: Result<(&Scorer, Option<&Panel>), &str>) -> Vec<Scored> {
        let output = self.output();
        let structures = match output.structures() {
            Ok(structures) => structures,
            Err(error) => {
                return vec![Scored::failed(
                    Status::Unreadable,
                    error,
                    judge.ok().map(|judge| judge.0),
                )];
            }
        };
        let (scorer, panel) = match judge {
            Ok(judge) => judge,
            Err(why_not) => {
                return vec![Scored::failed(Status::Unmatched, why_not, None); structures.len()];
            }
        };
        let (count, metrics) = (structures.len(), scorer.settings.metrics);
        let score = |(index, structure)| {
            let mut notes = Vec::new();
            let wants_pae = (metrics.reads_pae() || scorer.settings.figure) && count == 1;
            let prediction =
                output.prediction(structure, metrics.reads_plddt(), wants_pae, &mut notes);
            match scorer.score_prediction(&prediction) {
                Ok(mut scores) => {
                    let coverage = scores.get("coverage").filter(|&share| share < NEARLY_WHOLE);
                    notes.extend(coverage.map(|share| {
                        format!("it has only {:.0}% of the reference's residues; check that it is whole", 100.0 * share)
                    }));
                    if let Some(panel) = panel {
                        let name = format!("{}{}", self.prefix, self.model_path(index, count));
                        scores.set("consensus", panel.consensus(&name, &prediction));
                    }
                    Scored { status: Status::Ok, notes, scores }
                }
                Err(error @ ScoreError::Unmatched(_)) => {
                    Scored::failed(Status::Unmatched, error, Some(scorer))
                }
                Err(error @ ScoreError::Incomplete { coverage, .. }) => {
                    let mut failed = Scored::failed(Status::Incomplete, error, Some(scorer));
                    failed.scores.set("coverage", Some(coverage));
                    failed
                }
            }
        };
        structures.into_par_iter().enumerate().map(score).collect()
    }

    /// The rows of the file's models, with their confidences.
    pub fn rows(&self, origin: &Arc<Origin>, models: Vec<Scored>) -> Vec<Row> {
        let (output, count) = (self.output(), models.len());
        let row = |(index, mut scored): (usize, Scored)| {
            let path = self.model_path(index, count);
            let confidence = output.confidence(&path, &origin.target, &mut scored.notes);
            Row { confidence, ..scored.into_row(origin, format!("{}{path}", self.prefix)) }
        };
        models.into_iter().enumerate().map(row).collect()
    }
}
