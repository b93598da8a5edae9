//! One method's results, small enough to keep, so that a leaderboard grows without reading its
//! score tables again.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::{
    Comparison, Flag, Scores, Standing,
    flags::flags,
    leaderboard::{Entry, compare, entry},
};
use crate::stats::Bootstrap;

/// A method's standing at each of some sampling budgets, with what a paired comparison needs.
///
/// The numbers are those of a [`Leaderboard`](super::Leaderboard) of the same methods.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entrant {
    targets: Vec<String>,
    /// For each target, the first target of its antigen cluster.
    clusters: Vec<usize>,
    seed: u64,
    entries: Vec<(Option<NonZeroUsize>, Entry)>,
    flags: Vec<Flag>,
}

impl Entrant {
    /// One for each method in `scores`. A budget of `None` is all models.
    pub fn all(scores: &Scores, budgets: &[Option<NonZeroUsize>]) -> Vec<Self> {
        let bootstrap = scores.bootstrap();
        let mut first = std::collections::HashMap::new();
        let clusters: Vec<usize> = (0..scores.targets.len())
            .map(|target| *first.entry(scores.cluster_of(target)).or_insert(target))
            .collect();
        let entrant = |method| Self {
            targets: scores.targets.clone(),
            clusters: clusters.clone(),
            seed: scores.seed,
            entries: budgets.iter().map(|&k| (k, entry(scores, &bootstrap, method, k))).collect(),
            flags: flags(scores, method),
        };
        scores.methods.iter().map(entrant).collect()
    }

    fn at(&self, budget: Option<NonZeroUsize>) -> Option<&Entry> {
        self.entries.iter().find(|(size, _)| *size == budget).map(|(_, entry)| entry)
    }

    /// Its standing at each of its budgets.
    pub fn standings(&self) -> impl Iterator<Item = (Option<NonZeroUsize>, &Standing)> {
        self.entries.iter().map(|(budget, entry)| (*budget, &entry.standing))
    }

    /// Each target, with its top-ranked DockQ at one of the budgets.
    pub fn top_ranked(&self, budget: Option<NonZeroUsize>) -> impl Iterator<Item = (&str, f64)> {
        let values = self.at(budget).into_iter().flat_map(|entry| entry.top.iter().copied());
        self.targets.iter().map(String::as_str).zip(values)
    }

    /// Signs that the method saw the references.
    pub fn flags(&self) -> &[Flag] {
        &self.flags
    }

    /// This method less another, on top-ranked and on best DockQ, as the only pair tested. `None`
    /// unless both have these targets and this budget.
    pub fn compare(&self, other: &Self, budget: Option<NonZeroUsize>) -> Option<[Comparison; 2]> {
        let pair = [self.at(budget)?.clone(), other.at(budget)?.clone()];
        let bootstrap = Bootstrap::new(&self.clusters, self.seed);
        let only = |of| compare(&pair, &bootstrap, of).pop();
        (self.targets == other.targets).then_some(())?;
        Some([only(|entry| &entry.top)?, only(|entry| &entry.best)?])
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;
    use rand::prelude::*;

    use super::*;
    use crate::{
        base::Silent,
        report::{Leaderboard, Options},
    };

    #[test]
    fn entrants_kept_apart_give_the_numbers_of_one_leaderboard() {
        let (dir, mut rng) = (tempfile::tempdir().unwrap(), StdRng::seed_from_u64(2));
        let tables = [("a", 9), ("b", 3)].map(|(method, models)| {
            let rows: String = iproduct!(0..15, 0..models)
                .map(|(t, m)| format!("t{t},{m},{},{}\n", rng.random::<f64>(), rng.random::<f64>()))
                .collect();
            let path = dir.path().join(format!("{method}.csv"));
            std::fs::write(&path, format!("target,model,dockq,confidence\n{rows}")).unwrap();
            path
        });
        let read = |tables: &[_]| Scores::read(tables, &Options::default(), &Silent).unwrap();
        let budget = NonZeroUsize::new(5);
        let board = Leaderboard::new(&read(&tables), budget);
        let [first, second] = [0, 1].map(|place| {
            let table = dir.path().join(format!("{}.csv", board.standings[place].method));
            let kept = serde_json::to_string(&Entrant::all(&read(&[table]), &[budget])[0]).unwrap();
            let entrant: Entrant = serde_json::from_str(&kept).unwrap();
            assert_eq!(entrant.standings().next(), Some((budget, &board.standings[place])));
            entrant
        });
        let pairs = [board.top_comparisons[0].clone(), board.best_comparisons[0].clone()];
        assert_eq!(first.compare(&second, budget), Some(pairs));
        assert_eq!(first.compare(&second, None), None);
    }
}
