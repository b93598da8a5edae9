//! The mean PAE across the sides, and how far it is from the true aligned error. `ab_ag` is aligned
//! on the antibody, and `ag_ab` on the antigen.

use std::ops::Range;

use super::{Comparison, Compute, Interface, Metric, Values, sum};
use crate::score::{aligned_error::AlignedError, interface::Block};

pub(super) const MEAN: Metric =
    Metric::new("pae", &["pae_ab_ag", "pae_ag_ab"], Compute::Alone(mean)).with_pae();
pub(super) const ERROR: Metric =
    Metric::new("pae_error", &["pae_error_ab_ag", "pae_error_ag_ab"], Compute::Against(error))
        .with_pae();

fn mean(interface: &Interface) -> Values {
    let mean = |block: &Block| {
        block.rows().map(|row| sum(row, |pae| pae)).sum::<f64>() / block.values.len() as f64
    };
    interface.blocks().into_iter().flatten().map(|block| Some(mean(block))).collect()
}

fn error(comparison: &Comparison) -> Values {
    if comparison.interface.blocks().is_none() {
        return Vec::new();
    }
    let (errors, mut row) = (AlignedError::new(comparison), Vec::new());
    let mut one_way = |rows: Range<usize>, columns: Range<usize>| {
        let mut total = 0.0;
        for from in rows.clone() {
            errors.squared_row(from, columns.clone(), &mut row);
            row.iter_mut().for_each(|squared| *squared = squared.sqrt());
            let predicted = comparison
                .interface
                .pae_row(errors.indices[from], &errors.indices[columns.clone()])?;
            row.iter_mut().zip(predicted).for_each(|(truth, pae)| *truth -= pae);
            total += sum(&row, f32::abs);
        }
        Some(total / (rows.len() * columns.len()) as f64).filter(|mean| mean.is_finite())
    };
    let (antibody, antigen) = (0..errors.antibody_length, errors.antibody_length..errors.len());
    vec![one_way(antibody.clone(), antigen.clone()), one_way(antigen, antibody)]
}
