//! ipSAE (Dunbrack 2025, doi:10.1101/2025.02.10.637595): ipTM over the confident pairs only.

use super::{Compute, Interface, Metric, Values, d0, sum};

const CUTOFF: f32 = 10.0;
const LEAST_LENGTH: f64 = 26.0;

pub(super) const METRIC: Metric =
    Metric::new("ipsae", &["ipsae"], Compute::Alone(compute)).with_pae();

fn compute(interface: &Interface) -> Values {
    vec![interface.blocks().map(|blocks| {
        blocks.iter().flat_map(|block| block.rows()).map(of_residue).fold(0.0, f64::max)
    })]
}

fn of_residue(row: &[f32]) -> f64 {
    let confident = sum(row, |pae| if pae < CUTOFF { 1.0 } else { 0.0 });
    if confident == 0.0 {
        return 0.0;
    }
    let scale = d0(confident.max(LEAST_LENGTH)).max(1.0).powi(2);
    sum(row, |pae| if pae < CUTOFF { scale } else { 0.0 } / (scale + pae * pae)) / confident
}
