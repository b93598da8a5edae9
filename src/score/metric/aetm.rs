//! pTM and ipTM as they would be if the PAE were the true aligned error (Fromm et al. 2025).

use super::{Comparison, Compute, Metric, Values, d0, sum};
use crate::score::aligned_error::AlignedError;

const LEAST_LENGTH: usize = 19;

pub(super) const METRIC: Metric =
    Metric::new("aetm", &["aetm", "aeitm", "ae_confidence"], Compute::Against(compute));

fn compute(comparison: &Comparison) -> Values {
    let errors = AlignedError::new(comparison);
    let (length, mut row) = (errors.len(), Vec::new());
    let scale = d0(length.max(LEAST_LENGTH) as f64).powi(2);
    let total = |squares: &[f32]| sum(squares, |squared| scale / (scale + squared));
    let (mut aetm, mut aeitm) = (0.0f64, 0.0f64);
    for own in &errors.parts {
        for from in own.clone() {
            errors.squared_row(from, 0..length, &mut row);
            let others = total(&row[..own.start]) + total(&row[own.end..]);
            aetm = aetm.max((others + total(&row[own.clone()])) / length as f64);
            aeitm = aeitm.max(others / (length - own.len()).max(1) as f64);
        }
    }
    vec![Some(aetm), Some(aeitm), Some(0.2 * aetm + 0.8 * aeitm)]
}
