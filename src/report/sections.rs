//! The parts of the page. Each file computes one, and draws and writes what it found.

mod about;
mod charts;
mod confidence;
mod distributions;
mod groups;
mod mistakes;
mod rankers;
mod sampling;
mod section;
mod seeds;
mod standings;
mod success;
mod targets;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Leaderboard, Options, ReportError, Scores, Standing, scores::Method};
use crate::stats::Bootstrap;

pub(super) use section::Section;

pub(super) type Maker = fn(&Study) -> Result<Section, ReportError>;

/// In the order of the page.
pub(super) const ALL: [Maker; 11] = [
    standings::section,
    sampling::section,
    seeds::section,
    success::section,
    distributions::section,
    rankers::section,
    confidence::section,
    mistakes::section,
    groups::section,
    targets::section,
    about::section,
];

/// Figures show this many of the leading methods; the numbers cover all.
const MAX_DRAWN: usize = 20;

/// What every section starts from.
pub(super) struct Study<'a> {
    scores: &'a Scores,
    board: &'a Leaderboard,
    options: &'a Options,
    /// In the order of the leaderboard, which gives each its colour.
    methods: Vec<&'a Method>,
    bootstrap: Bootstrap,
}

impl<'a> Study<'a> {
    pub fn new(scores: &'a Scores, board: &'a Leaderboard, options: &'a Options) -> Self {
        let named = |name: &String| scores.methods.iter().find(|method| method.name == *name);
        let methods = board.standings.iter().filter_map(|s| named(&s.method)).collect();
        Self { scores, board, options, methods, bootstrap: scores.bootstrap() }
    }

    /// Some work for each method, side by side.
    fn each<T: Send>(&self, work: impl Fn(&'a Method) -> T + Sync) -> Vec<T> {
        self.methods.par_iter().map(|&method| work(method)).collect()
    }

    /// What makes the comparison less fair than it looks.
    pub fn cautions(&self) -> Vec<String> {
        let mut cautions = Vec::new();
        let sizes = self.board.standings.iter().map(|standing| standing.usual_models);
        if let Some((least, most)) = sizes.minmax().into_option()
            && least < most
            && self.board.budget.is_none_or(|budget| budget.get() > least)
        {
            cautions.push(format!(
                "The methods have from {least} to {most} models of a target. To compare them on \
                 equal terms, use --budget {least}."
            ));
        }
        let is_backwards = |s: &Standing| s.top.mean < s.random.mean - 1e-9;
        if let Some(ranker) = self.options.rank_by.first()
            && self.board.standings.iter().all(is_backwards)
        {
            let (name, other) = (&ranker.column, if ranker.lower_is_better { "" } else { "-" });
            cautions.push(format!("{name} picks worse models than chance. If it runs the other way, write --rank-by={other}{name}."));
        }
        if self.methods.len() > MAX_DRAWN {
            cautions.push(format!(
                "Figures show the leading {MAX_DRAWN} methods; the CSV files have all."
            ));
        }
        cautions
    }
}

/// The results of the methods that figures show.
fn drawn<T>(results: &[T]) -> &[T] {
    &results[..results.len().min(MAX_DRAWN)]
}
