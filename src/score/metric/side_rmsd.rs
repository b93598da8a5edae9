//! Each side's backbone RMSD when fitted by itself, which tells a bad fold from a bad dock.

use super::{Comparison, Compute, Metric, Values};
use crate::{score::dockq::moments, structure::Side};

pub(super) const METRIC: Metric =
    Metric::new("side_rmsd", &["fv_rmsd", "antigen_rmsd"], Compute::Against(compute));

fn compute(comparison: &Comparison) -> Values {
    let (model, reference) = comparison.backbones();
    [Side::Antibody, Side::Antigen]
        .map(|side| moments(model, reference, comparison.complex().side(side)).least_rmsd())
        .into()
}
