//! What to read, and how to compare it.

use std::{convert::Infallible, num::NonZeroUsize, path::PathBuf, str::FromStr};

use crate::{base::Date, release::Release, stats::Draw};

/// The choices of a report. The default suits tables from `abag score`.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Gives the targets and their properties. Without it, the targets are those in any table.
    pub release: Option<Release>,
    /// Pairs of our name for a column and another table's. An empty second name ignores the column.
    pub columns: Vec<(String, String)>,
    /// The rankers, the main one first. If there are none: the confidence scores that the tables have.
    pub rank_by: Vec<Ranker>,
    /// Tables of more columns, by `target`, and by `model` and `method` if they have those.
    pub covariates: Vec<PathBuf>,
    /// The columns to split results on. If there are none: the usual properties, and the covariates.
    pub group_by: Vec<String>,
    /// Keeps only the targets with these target ids or PDB ids.
    pub subset: Option<Vec<String>>,
    /// Keeps only the targets released after this day.
    pub after: Option<Date>,
    /// Runs to treat as one method.
    pub pools: Vec<Pool>,
    /// Ranks the methods on this many random models of each target, and not on all.
    pub budget: Option<NonZeroUsize>,
    /// How the figures' sampling curves draw their models. The numbers are written for both ways.
    pub draw: Draw,
    /// The seed of the bootstrap.
    pub seed: u64,
}

/// A column to rank models by.
///
/// ```
/// let Ok(ranker) = "-pae_mean".parse::<abag::report::Ranker>();
/// assert!(ranker.column == "pae_mean" && ranker.lower_is_better);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ranker {
    /// The column.
    pub column: String,
    /// Whether the lowest value ranks first.
    pub lower_is_better: bool,
}

impl FromStr for Ranker {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let lower = text.trim().strip_prefix('-');
        Ok(Self {
            column: lower.unwrap_or(text).trim().to_owned(),
            lower_is_better: lower.is_some(),
        })
    }
}

/// Several runs as one method, written `NAME` or `NAME=RUN,RUN`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pool {
    /// The method's name.
    pub name: String,
    /// The runs, by their method names; none means all.
    pub runs: Vec<String>,
}

impl FromStr for Pool {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let (name, runs) = text.split_once('=').unwrap_or((text, ""));
        let runs = runs.split(',').map(str::trim).filter(|run| !run.is_empty());
        let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("pooled");
        Ok(Self { name: name.to_owned(), runs: runs.map(str::to_owned).collect() })
    }
}
