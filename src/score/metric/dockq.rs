//! The DockQ family.

use super::{Compute, Metric, Values};
use crate::score::dockq::{Docked, Native};

pub(super) const METRIC: Metric = Metric::new(
    "dockq",
    &["dockq", "fnat", "fnonnat", "irmsd", "lrmsd", "clashes"],
    Compute::Against(|comparison| values(&comparison.scorer.native, &comparison.docked)),
);

pub(in crate::score) fn values(native: &Native, model: &Docked) -> Values {
    let quality = native.quality(model);
    let false_contacts = model.contacts.len() - native.docked.shared_contacts(model);
    let fnonnat = false_contacts as f64 / model.contacts.len().max(1) as f64;
    vec![
        Some(quality.dockq()),
        Some(quality.fnat),
        Some(fnonnat),
        quality.irmsd,
        quality.lrmsd,
        Some(model.clashes as f64),
    ]
}
