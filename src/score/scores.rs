//! One model's values.

use serde::{Deserialize, Serialize};

use super::{
    Capri,
    metric::{self, Values},
};
use crate::structure::Side;

/// One model's values, by the score table's column names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    pub(super) values: Values,
    /// The side that `lrmsd` was fitted on.
    pub receptor: Option<Side>,
    /// Each of the reference's chains with the model's for it, as in `H:B,L:A,A:C`. Semicolons
    /// separate the antibody's copies.
    pub mapping: String,
    /// DockQ for each pair of an antibody chain and an antigen chain, if that was asked for.
    pub pairs: Vec<ChainPair>,
    /// The PAE beside the true aligned error, as SVG, if that was asked for.
    pub figure: Option<String>,
}

/// One antibody chain against one antigen chain of the reference.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChainPair {
    /// The antibody's chain.
    pub antibody: String,
    /// The antigen's chain.
    pub antigen: String,
    /// The DockQ family; `None` when the two don't touch in the reference.
    pub scores: Option<Scores>,
}

/// Each column's mean over the lists that have a value in it.
pub(super) fn mean(lists: &[Values]) -> Values {
    let column = |index: usize| {
        let (count, sum) = lists
            .iter()
            .filter_map(|list| *list.get(index)?)
            .fold((0, 0.0), |(n, sum), value| (n + 1, sum + value));
        (count > 0).then(|| sum / f64::from(count))
    };
    (0..lists.iter().map(Vec::len).max().unwrap_or(0)).map(column).collect()
}

impl Scores {
    /// The value in a column such as `dockq`; `None` when it was not asked for, or not available.
    pub fn get(&self, column: &str) -> Option<f64> {
        *self.values.get(metric::columns().position(|name| name == column)?)?
    }

    /// Every column with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Option<f64>)> {
        metric::columns().zip(self.values.iter().copied().chain(std::iter::repeat(None)))
    }

    /// The CAPRI class.
    pub fn capri(&self) -> Option<Capri> {
        Some(Capri::of(self.get("fnat")?, self.get("irmsd"), self.get("lrmsd")))
    }

    pub(super) fn set(&mut self, column: &str, value: Option<f64>) {
        self.values.resize(metric::columns().count(), None);
        if let Some(index) = metric::columns().position(|name| name == column) {
            self.values[index] = value;
        }
    }
}
