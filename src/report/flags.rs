//! Signs that a method saw the references. Each limit is well beyond what real predictors reach.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    format::{counted, decimal, some_of},
    scores::{Method, Model, Scores, Trial},
};
use crate::stats::{mean, spearman};

const NEAR_REFERENCE_DOCKQ: f64 = 0.99;
const POOLED_SPEARMAN: f64 = 0.98;
const TARGET_SPEARMAN: f64 = 0.9;
const PERFECT_PICKS: f64 = 0.9;
/// With fewer models or targets than these, an honest ranker can be perfect by chance.
const LEAST_POOLED: usize = 20;
const LEAST_MODELS: usize = 5;
const LEAST_TARGETS: usize = 5;
const LEAST_PICKS: usize = 10;

/// A reason to doubt a result. It proves nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Flag {
    /// What was seen.
    pub kind: FlagKind,
    /// The evidence, in a sentence.
    pub message: String,
}

/// What is too good to be true.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FlagKind {
    /// Some model all but equals its reference.
    NearReference,
    /// The ranking follows the true DockQ too well.
    OracleRanking,
}

pub(super) fn flags(scores: &Scores, method: &Method) -> Vec<Flag> {
    let found = [
        (FlagKind::NearReference, near_reference(scores, method)),
        (FlagKind::OracleRanking, oracle_ranking(scores, method)),
    ];
    found.into_iter().filter_map(|(kind, message)| Some(Flag { kind, message: message? })).collect()
}

fn near_reference(scores: &Scores, method: &Method) -> Option<String> {
    let trials = scores.targets.iter().zip(&method.trials);
    let near = trials.filter(|(_, trial)| trial.best() >= NEAR_REFERENCE_DOCKQ);
    let near = near.map(|(target, _)| target).collect_vec();
    (!near.is_empty()).then(|| {
        format!(
            "A model all but equals the reference (DockQ of {NEAR_REFERENCE_DOCKQ} or more) for {}: {}.",
            counted(near.len(), "target"),
            some_of(&near)
        )
    })
}

fn oracle_ranking(scores: &Scores, method: &Method) -> Option<String> {
    let ranker = &scores.rankers[0];
    let columns = |models: &mut dyn Iterator<Item = &Model>, or_rank: bool| {
        let score = |model| match ranker.score(model) {
            score if score.is_nan() && or_rank => ranker.second_score(model),
            score => score,
        };
        let pairs = models.filter(|model| model.is_ok()).map(|model| (score(model), model.dockq));
        pairs.filter(|(score, _)| !score.is_nan()).unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let differing = |trial: &&Trial| {
        trial.dockq.iter().map(|dockq| dockq.to_bits()).unique().count() >= LEAST_MODELS
    };
    let trials = method.trials.iter().filter(differing).collect_vec();

    let (ranked, dockq) = columns(&mut method.models(), false);
    let pooled = spearman(&ranked, &dockq).filter(|_| dockq.len() >= LEAST_POOLED);
    let within = trials.iter().map(|trial| columns(&mut trial.models.iter(), true));
    let within = within.filter_map(|(ranked, dockq)| spearman(&ranked, &dockq)).collect_vec();
    let within = mean(within.iter().copied()).filter(|_| within.len() >= LEAST_TARGETS);
    let picks = trials.iter().filter(|trial| trial.top() >= trial.best()).count();

    let evidence = if let Some(rho) = pooled.filter(|&rho| rho >= POOLED_SPEARMAN) {
        format!("Spearman's correlation over all models is {}", decimal(rho))
    } else if let Some(rho) = within.filter(|&rho| rho >= TARGET_SPEARMAN) {
        format!("Spearman's correlation within a target averages {}", decimal(rho))
    } else if picks >= LEAST_PICKS && picks as f64 >= PERFECT_PICKS * trials.len() as f64 {
        format!("it picks the very best model for {picks} of {}", counted(trials.len(), "target"))
    } else {
        return None;
    };
    Some(format!("The ranking follows the true DockQ too well: {evidence}."))
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;
    use crate::{base::Silent, report::Options};

    /// The flags of 12 targets with 8 models each, from each model's target, DockQ and some noise.
    fn flags_of(row: impl Fn(f64, f64, f64) -> (f64, f64)) -> Vec<Flag> {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let rows = (0..12).cartesian_product(0..8).map(|(target, model)| {
            let (dockq, confidence) = row(target.into(), f64::from(model + 1) / 10.0, rng.random());
            format!("t{target},m{model},{dockq},{confidence}\n")
        });
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("target,model,dockq,confidence\n{}", rows.format("")))
            .unwrap();
        let scores = Scores::read(&[&file], &Options::default(), &Silent).unwrap();
        flags(&scores, &scores.methods[0])
    }

    #[test]
    fn each_way_of_seeing_the_references_is_flagged() {
        assert_eq!(flags_of(|_, dockq, noise| (dockq, dockq + noise)), []);
        type Row = fn(f64, f64, f64) -> (f64, f64);
        let cases: [(Row, _); 4] = [
            (|t, dockq, noise| (if t == 3.0 { 0.995 } else { dockq }, noise), "1 target: t3"),
            (|_, dockq, noise| (dockq, dockq + noise / 100.0), "over all models"),
            (|target, dockq, _| (dockq, target + dockq), "within a target averages 1.000"),
            (|_, dockq, noise| (dockq, if dockq > 0.75 { 1.0 } else { noise }), "12 of 12"),
        ];
        for (row, evidence) in cases {
            let flags = flags_of(row);
            assert!(flags.len() == 1 && flags[0].message.contains(evidence), "{flags:?}");
        }
    }
}
