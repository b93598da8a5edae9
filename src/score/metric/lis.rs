//! The local interaction score (Kim et al. 2024, doi:10.1101/2024.02.19.580970).

use super::{Compute, Interface, Metric, Values, sum};
use crate::score::interface::Block;

const CUTOFF: f32 = 12.0;

pub(super) const METRIC: Metric = Metric::new("lis", &["lis"], Compute::Alone(compute)).with_pae();

fn compute(interface: &Interface) -> Values {
    vec![interface.blocks().map(|[there, back]| (one_way(there) + one_way(back)) / 2.0)]
}

fn one_way(block: &Block) -> f64 {
    let confident: f64 =
        block.rows().map(|row| sum(row, |pae| if pae < CUTOFF { 1.0 } else { 0.0 })).sum();
    let margin: f64 =
        block.rows().map(|row| sum(row, |pae| if pae < CUTOFF { CUTOFF - pae } else { 0.0 })).sum();
    margin / f64::from(CUTOFF) / confident.max(1.0)
}
