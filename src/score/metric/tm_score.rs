//! The TM-score of the whole complex, with residues paired by sequence.

use super::{Comparison, Compute, Metric, Values};
use crate::geometry::tm_score;

pub(super) const METRIC: Metric = Metric::new("tm_score", &["tm_score"], Compute::Against(compute));

fn compute(comparison: &Comparison) -> Values {
    let (model, reference) = comparison.backbones();
    let (model, reference): (Vec<_>, Vec<_>) =
        comparison.shared().map(|i| (model[i].alpha(), reference[i].alpha())).unzip();
    vec![(!model.is_empty()).then(|| tm_score(&model, &reference, model.len()))]
}
