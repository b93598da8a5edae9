//! Which method leads, by how much, and how sure that is.

mod words;

use std::num::NonZeroUsize;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Classes, Counts, Scores,
    scores::{Method, Trial},
};
use crate::stats::{Bootstrap, Draw, Estimate, Ranking, holm, signed_rank};

/// A corrected p-value below this is called significant.
const SIGNIFICANCE: f64 = 0.05;
/// Beyond this many methods, only the leader is compared with each other one.
const MAX_ALL_PAIRS: usize = 40;

/// One method's results, as means over the targets. A failed or missing model has DockQ 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Standing {
    /// The method.
    pub method: String,
    /// What picks its top-ranked model; with none, the pick is random.
    pub ranker: Option<String>,
    /// The DockQ of the top-ranked model.
    pub top: Estimate,
    /// The DockQ of the best model.
    pub best: Estimate,
    /// The DockQ of a random model.
    pub random: Estimate,
    /// What ranking loses: the best less the top-ranked.
    pub gap: Estimate,
    /// The share of targets whose top-ranked model is acceptable or better.
    pub success: Estimate,
    /// The most models that at least half of its targets have.
    pub usual_models: usize,
    /// The targets with fewer models than the budget, or else than is usual; they use all they have.
    pub short_targets: usize,
    /// What became of its rows.
    pub counts: Counts,
}

/// Two methods, paired by target.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Comparison {
    /// The method that stands higher.
    pub first: String,
    /// The other.
    pub second: String,
    /// The first's DockQ less the second's.
    pub difference: Estimate,
    /// The targets where the first is better.
    pub wins: usize,
    /// The targets where the second is better.
    pub losses: usize,
    /// The two-sided p-value of Wilcoxon's signed-rank test.
    pub p: f64,
    /// That value after Holm's correction for all the pairs.
    pub p_holm: f64,
}

/// The methods in order of top-ranked DockQ. It prints as a table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Leaderboard {
    /// How many targets each mean is over.
    pub targets: usize,
    /// How many random models of each target are judged; none means all.
    pub budget: Option<NonZeroUsize>,
    /// What counts as acceptable.
    pub classes: Classes,
    /// The leader first.
    pub standings: Vec<Standing>,
    /// The pairs on top-ranked DockQ, in the order of the standings.
    pub top_comparisons: Vec<Comparison>,
    /// The same pairs on best DockQ.
    pub best_comparisons: Vec<Comparison>,
}

/// A standing, with the top-ranked and the best DockQ of each target.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub standing: Standing,
    pub top: Vec<f64>,
    pub best: Vec<f64>,
}

pub(super) fn entry(
    scores: &Scores,
    bootstrap: &Bootstrap,
    method: &Method,
    budget: Option<NonZeroUsize>,
) -> Entry {
    let pick = |ranking: &Ranking, values: &[f64]| match budget {
        Some(size) => ranking.curve(values, &[size.get()], Draw::WithoutReplacement)[0],
        None => ranking.top(values).unwrap_or(0.0),
    };
    let classes = scores.shared_classes();
    let hits =
        |trial: &Trial| trial.models.iter().map(|m| f64::from(m.class(classes) > 0)).collect_vec();
    let top = method.per_target(|trial| pick(&trial.ranking, &trial.dockq));
    let best = method.per_target(|trial| pick(&Ranking::by_score(&trial.dockq), &trial.dockq));
    let gap = best.iter().zip(&top).map(|(best, top)| best - top).collect();
    let success = method.per_target(|trial| pick(&trial.ranking, &hits(trial)));
    let means = bootstrap.means(&[&top, &best, &method.per_target(Trial::mean), &gap, &success]);
    let usual_models = method.usual_size();
    let standing = Standing {
        method: method.name.clone(),
        ranker: method.is_ranked.then(|| scores.ranker_of(method).to_owned()),
        top: means[0],
        best: means[1],
        random: means[2],
        gap: means[3],
        success: means[4],
        usual_models,
        short_targets: method.short_of(budget.map_or(usual_models, NonZeroUsize::get)),
        counts: method.counts,
    };
    Entry { standing, top, best }
}

pub(super) fn compare(
    entries: &[Entry],
    bootstrap: &Bootstrap,
    of: fn(&Entry) -> &[f64],
) -> Vec<Comparison> {
    let firsts = if entries.len() > MAX_ALL_PAIRS { 1 } else { entries.len() };
    let pairs = (0..firsts).flat_map(|a| entries[a + 1..].iter().map(move |b| (&entries[a], b)));
    let differences =
        |(a, b): (&Entry, &Entry)| of(a).iter().zip(of(b)).map(|(a, b)| a - b).collect();
    let differences: Vec<Vec<f64>> = pairs.clone().map(differences).collect();
    let p_values = differences.iter().map(|column| signed_rank(column)).collect_vec();
    itertools::izip!(pairs, &differences, bootstrap.means(&differences), &p_values, holm(&p_values))
        .map(|((a, b), column, difference, &p, p_holm)| Comparison {
            first: a.standing.method.clone(),
            second: b.standing.method.clone(),
            difference,
            wins: column.iter().filter(|&&d| d > 0.0).count(),
            losses: column.iter().filter(|&&d| d < 0.0).count(),
            p,
            p_holm,
        })
        .collect()
}

impl Leaderboard {
    /// Compares the methods on all their models, or on the exact expectation for a `budget` of
    /// random models of each target.
    pub fn new(scores: &Scores, budget: Option<NonZeroUsize>) -> Self {
        let bootstrap = scores.bootstrap();
        let mut entries: Vec<Entry> = scores
            .methods
            .par_iter()
            .map(|method| entry(scores, &bootstrap, method, budget))
            .collect();
        entries.sort_by(|a, b| b.standing.top.mean.total_cmp(&a.standing.top.mean));

        let (top_comparisons, best_comparisons) = rayon::join(
            || compare(&entries, &bootstrap, |entry| &entry.top),
            || compare(&entries, &bootstrap, |entry| &entry.best),
        );
        Self {
            targets: scores.targets.len(),
            budget,
            classes: scores.shared_classes(),
            standings: entries.into_iter().map(|entry| entry.standing).collect(),
            top_comparisons,
            best_comparisons,
        }
    }
}

impl Comparison {
    /// Whether the corrected test and the interval both say that the first is better.
    pub fn is_clear(&self) -> bool {
        self.p_holm < SIGNIFICANCE && self.difference.interval.is_some_and(|(low, _)| low > 0.0)
    }
}
