//! Whether the right residues are in contact at all, which tells a wrong site from a wrong pose.

use rustc_hash::FxHashSet;

use super::{Comparison, Compute, Metric, Values};
use crate::score::dockq::Docked;

pub(super) const METRIC: Metric =
    Metric::new("site", &["epitope_f1", "paratope_f1"], Compute::Against(compute));

fn compute(comparison: &Comparison) -> Values {
    let f1 = |side: usize| {
        let site = |docked: &Docked| {
            docked.contacts.iter().map(|pair| pair[side]).collect::<FxHashSet<_>>()
        };
        let (model, native) = (site(&comparison.docked), site(&comparison.scorer.native.docked));
        (!native.is_empty()).then(|| {
            2.0 * model.intersection(&native).count() as f64 / (model.len() + native.len()) as f64
        })
    };
    vec![f1(1), f1(0)]
}
