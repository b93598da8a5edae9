//! Scores models against one reference.

use std::ops::Range;

use itertools::Itertools;

use super::{
    ChainPair, Metrics, Scores, aligned_error,
    comparison::{Comparison, SPARE_AT_ENDS},
    dockq::{Docked, Native},
    metric::{self, Compute, Prepared, Values},
    scores::mean,
};
use crate::{
    matching::{DEFAULT_MIN_IDENTITY, Mapping, MatchError, Matcher, Model},
    predictor::Prediction,
    sequence::Scheme,
    structure::{Complex, Residue, Side},
};

/// What to compute, and how.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The metrics.
    pub metrics: Metrics,
    /// Whose CDR limits the CDR RMSDs use.
    pub scheme: Scheme,
    /// The side that `lrmsd` fits on; by default the one with more residues, as in DockQ.
    pub receptor: Option<Side>,
    /// How alike a model's chain must be to the reference's, from 0 to 1.
    pub min_identity: f64,
    /// Chains that the user has paired.
    pub mapping: Mapping,
    /// Whether a model must have all of the reference's residues but a few at the chains' ends.
    pub complete: bool,
    /// Whether to score each pair of an antibody chain and an antigen chain too.
    pub per_chain: bool,
    /// Whether to draw the PAE beside the true aligned error.
    pub figure: bool,
    /// The most models of a target that `consensus` compares each one with.
    pub consensus_peers: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            metrics: Metrics::default(),
            scheme: Scheme::Imgt,
            receptor: None,
            min_identity: DEFAULT_MIN_IDENTITY,
            mapping: Mapping::default(),
            complete: false,
            per_chain: false,
            figure: false,
            consensus_peers: 500,
        }
    }
}

/// Why a model has no score.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ScoreError {
    /// It is not a model of this complex.
    #[error(transparent)]
    Unmatched(#[from] MatchError),
    /// It leaves out too much.
    #[error(
        "it lacks {count} resolved residues of the reference's chain {chain}, from residue {first} on; \
         a model needs N, CA and C for all but {SPARE_AT_ENDS} at each end of a chain"
    )]
    Incomplete {
        /// The reference's chain.
        chain: String,
        /// How many of its residues the model lacks.
        count: usize,
        /// The number of the first.
        first: i32,
        /// The share of the whole reference that the model has.
        coverage: f64,
    },
}

/// A reference made ready for scoring many models, from any number of threads.
pub struct Scorer {
    pub(super) matcher: Matcher,
    pub(super) settings: Settings,
    pub(super) native: Native,
    metrics: Vec<(Range<usize>, Prepared)>,
    /// Each pair of chains: its two ids, and the reference cut down to them.
    pairs: Vec<([String; 2], Native)>,
}

impl std::fmt::Debug for Scorer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scorer").field("settings", &self.settings).finish_non_exhaustive()
    }
}

/// The residues of the complex's layout that belong to these chains.
fn only<'a>(
    complex: &Complex,
    residues: &[Option<&'a Residue>],
    chains: &[String; 2],
) -> Vec<Option<&'a Residue>> {
    let parts =
        complex.parts.iter().flat_map(|part| part.residues.clone().map(move |index| (part, index)));
    parts.map(|(part, index)| residues[index].filter(|_| chains.contains(&part.chain))).collect()
}

impl Scorer {
    /// Does the work that depends on the reference alone.
    pub fn new(reference: Complex, settings: &Settings) -> Self {
        let residues = reference.residues.iter().map(Some).collect_vec();
        let metrics = settings.metrics.iter().map(|(metric, columns)| {
            let prepared: Prepared = match metric.compute {
                Compute::Alone(compute) => {
                    Box::new(move |comparison| compute(&comparison.interface))
                }
                Compute::Against(compute) => Box::new(compute),
                Compute::Prepare(prepare) => prepare(&reference),
            };
            (columns, prepared)
        });
        let chains =
            reference.antibody_chains().into_iter().cartesian_product(reference.antigen_chains());
        let pairs = chains.filter(|_| settings.per_chain).map(|(antibody, antigen)| {
            let chains = [antibody.to_owned(), antigen.to_owned()];
            let native = Native::new(
                &only(&reference, &residues, &chains),
                reference.antibody_length,
                settings.receptor,
            );
            (chains, native)
        });
        Self {
            native: Native::new(&residues, reference.antibody_length, settings.receptor),
            metrics: metrics.collect(),
            pairs: pairs.collect(),
            matcher: Matcher::new(reference, settings.min_identity, settings.mapping.clone()),
            settings: settings.clone(),
        }
    }

    /// The reference.
    pub fn complex(&self) -> &Complex {
        &self.matcher.complex
    }

    /// Scores a [`Structure`](crate::structure::Structure), or a [`Prediction`] with its PAE.
    /// A model with several copies of the antibody gets the mean of their scores.
    pub fn score(&self, model: impl Into<Prediction>) -> Result<Scores, ScoreError> {
        self.score_prediction(&model.into())
    }

    pub(super) fn score_prediction(&self, prediction: &Prediction) -> Result<Scores, ScoreError> {
        self.with_copies(prediction, |model, copies| Scores {
            values: mean(&copies.iter().map(|copy| self.values(copy)).collect_vec()),
            receptor: Some(self.native.receptor),
            mapping: copies.iter().map(|copy| self.mapping(model, copy)).join(";"),
            pairs: self
                .pairs
                .iter()
                .map(|(chains, native)| self.pair(chains, native, copies))
                .collect(),
            figure: copies
                .first()
                .filter(|_| self.settings.figure)
                .and_then(|copy| aligned_error::figure(copy).ok()),
        })
    }

    /// Matches a model, and gives `then` each of its antibody copies beside the reference.
    pub(super) fn with_copies<T>(
        &self,
        prediction: &Prediction,
        then: impl FnOnce(&Model, &[Comparison]) -> T,
    ) -> Result<T, ScoreError> {
        let model = Model::new(&prediction.structure);
        let (layout, poses) = self.matcher.poses(&model)?;
        let copies = poses
            .into_iter()
            .map(|pose| Comparison::new(self, prediction, &model, &layout, pose))
            .collect_vec();
        for copy in &copies {
            let has_nothing =
                |side| self.complex().side(side).all(|residue| copy.indices[residue].is_none());
            let is_refused = self.settings.complete
                || [Side::Antibody, Side::Antigen].into_iter().any(has_nothing);
            if let Some((part, absent)) = is_refused.then(|| copy.first_gap()).flatten() {
                let first = self.complex().residues[absent[0]].number;
                return Err(ScoreError::Incomplete {
                    chain: part.chain.clone(),
                    count: absent.len(),
                    first,
                    coverage: copy.coverage(),
                });
            }
        }
        Ok(then(&model, &copies))
    }

    fn values(&self, copy: &Comparison) -> Values {
        let mut values = vec![None; metric::columns().count()];
        for (columns, compute) in &self.metrics {
            values[columns.clone()]
                .iter_mut()
                .zip(compute(copy))
                .for_each(|(cell, value)| *cell = value.filter(|v| v.is_finite()));
        }
        values
    }

    fn mapping(&self, model: &Model, copy: &Comparison) -> String {
        let matched = self
            .complex()
            .parts
            .iter()
            .zip(&copy.stretches)
            .filter(|(_, stretch)| !stretch.is_empty());
        matched
            .map(|(part, stretch)| format!("{}:{}", part.chain, model.chain_names(stretch)))
            .dedup()
            .join(",")
    }

    /// The chain pairs of a model that has no score, so that it still counts against each.
    pub(super) fn unscored_pairs(&self) -> Vec<ChainPair> {
        self.pairs.iter().map(|(chains, native)| self.pair(chains, native, &[])).collect()
    }

    fn pair(&self, chains: &[String; 2], native: &Native, copies: &[Comparison]) -> ChainPair {
        let complex = self.complex();
        let values = |copy: &Comparison| {
            metric::dockq_values(
                native,
                &Docked::new(&only(complex, &copy.residues, chains), complex.antibody_length),
            )
        };
        let scores = || Scores {
            values: mean(&copies.iter().map(values).collect_vec()),
            ..Scores::default()
        };
        ChainPair {
            antibody: chains[0].clone(),
            antigen: chains[1].clone(),
            scores: (!native.docked.contacts.is_empty()).then(scores),
        }
    }
}
