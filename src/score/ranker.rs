//! Orders models by a score that needs no reference.

use std::{cmp::Ordering, str::FromStr};

use super::{Metrics, Row, Status};
use crate::predictor::Submission;

const PREDICTORS_OWN: [&str; 4] = ["confidence", "rank", "ptm", "iptm"];

/// A column to order models by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ranker(&'static str);

/// Why models cannot be ordered.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RankerError {
    /// No such column ranks without a reference.
    #[error("cannot rank by {0:?}; choose from {names}", names = Ranker::names().join(", "))]
    Unknown(String),
    /// No model has a value in the column.
    #[error("no model has a value for {0}; rank by another column, such as consensus")]
    Empty(&'static str),
}

impl FromStr for Ranker {
    type Err = RankerError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = Self::names()
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(&name.replace('-', "_")));
        known.map(Self).ok_or_else(|| RankerError::Unknown(name.to_owned()))
    }
}

impl Ranker {
    /// Every column that can rank.
    pub fn names() -> Vec<&'static str> {
        PREDICTORS_OWN.into_iter().chain(Metrics::all().without_reference().columns()).collect()
    }

    /// The predictor's own order where the files give one, else consensus.
    pub fn default_for(submission: &Submission) -> Self {
        let mut confidences = submission
            .paths()
            .flat_map(|path| [path.to_owned(), format!("{path}#1")])
            .map(|name| submission.confidence(&name));
        Self(if confidences.any(|own| own.score.is_some() || own.rank.is_some()) {
            "confidence"
        } else {
            "consensus"
        })
    }

    /// The column.
    pub fn name(self) -> &'static str {
        self.0
    }

    /// A row's value, such that higher is better.
    fn merit(self, row: &Row) -> Option<f64> {
        let lower_is_better = self.0 == "rank" || self.0.starts_with("pae_");
        row.get(self.0).map(|value| if lower_is_better { -value } else { value })
    }

    /// Puts each target's rows best first. The predictor's rank breaks ties; failed models, and
    /// those without a value, come last.
    pub fn sort(self, rows: &mut [Row]) -> Result<(), RankerError> {
        let key = |row: &Row| (row.status == Status::Ok, self.merit(row), Self("rank").merit(row));
        let is_ranked = |row: &Row| {
            self.merit(row).is_some() || (self.0 == "confidence" && row.confidence.rank.is_some())
        };
        let mut has_choice = false;
        for target in rows.chunk_by_mut(|a, b| a.target() == b.target()) {
            has_choice |= target.iter().filter(|row| row.status == Status::Ok).count() > 1;
            target.sort_by(|a, b| key(b).partial_cmp(&key(a)).unwrap_or(Ordering::Equal));
        }
        if has_choice && !rows.iter().any(is_ranked) {
            Err(RankerError::Empty(self.0))
        } else {
            Ok(())
        }
    }
}
