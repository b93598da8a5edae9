//! A ledger, summed up.

use std::fmt;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decision, Rule};

/// How many candidates each rule removed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Funnel {
    /// The SAbDab instances in the window of dates, or the listed targets.
    pub candidates: usize,
    /// Each rule that removed any, in order, and how many.
    pub excluded: Vec<(Rule, usize)>,
}

impl Funnel {
    pub(crate) fn of(ledger: &[Decision]) -> Self {
        let excluded = ledger.iter().filter_map(|row| row.rule).counts().into_iter().sorted();
        Self { candidates: ledger.len(), excluded: excluded.collect() }
    }

    /// Each rule, how many it removed, and how many were then left.
    pub fn steps(&self) -> impl Iterator<Item = (Rule, usize, usize)> {
        self.excluded.iter().scan(self.candidates, |left, &(rule, count)| {
            *left = left.saturating_sub(count);
            Some((rule, count, *left))
        })
    }
}

impl fmt::Display for Funnel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:<12} {:>8} {:>8}", "rule", "excluded", "left")?;
        write!(f, "{:<12} {:>8} {:>8}", "candidates", "", self.candidates)?;
        self.steps()
            .try_for_each(|(rule, count, left)| write!(f, "\n{rule:<12} {count:>8} {left:>8}"))
    }
}
