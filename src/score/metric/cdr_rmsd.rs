//! Each CDR's backbone RMSD, after fitting the framework of its own domain.

use super::{Comparison, Compute, Metric, Values};
use crate::{score::dockq::moments, sequence::DomainKind};

pub(super) const METRIC: Metric = Metric::new(
    "cdr_rmsd",
    &["cdr_h1_rmsd", "cdr_h2_rmsd", "cdr_h3_rmsd", "cdr_l1_rmsd", "cdr_l2_rmsd", "cdr_l3_rmsd"],
    Compute::Against(compute),
);

fn compute(comparison: &Comparison) -> Values {
    [DomainKind::Heavy, DomainKind::Light]
        .into_iter()
        .flat_map(|kind| loops(comparison, kind).unwrap_or_default())
        .collect()
}

fn loops(comparison: &Comparison, kind: DomainKind) -> Option<[Option<f64>; 3]> {
    let (model, reference) = comparison.backbones();
    let mut parts = comparison.complex().parts.iter();
    let (part, domain) = parts.find_map(|part| {
        Some((part, part.domain.as_ref().filter(|domain| domain.kind == kind)?))
    })?;
    let cdrs =
        domain.cdrs_in(comparison.scorer.settings.scheme).map(|range| part.residues_in(&range));
    let framework = part
        .residues_in(&domain.range)
        .filter(|residue| !cdrs.iter().any(|cdr| cdr.contains(residue)));
    let motion = moments(model, reference, framework).motion()?;
    Some(cdrs.map(|cdr| moments(model, reference, cdr).rmsd_after(&motion)))
}
