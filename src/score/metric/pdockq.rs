//! pDockQ (Bryant et al. 2022, doi:10.1038/s41467-022-28865-w) and pDockQ2 (Zhu et al. 2023,
//! doi:10.1093/bioinformatics/btad424), both in the form that ipsae.py gives them.

use itertools::Itertools;

use super::{Compute, Interface, Metric, Values};
use crate::{
    geometry::Grid,
    score::interface::Block,
    structure::{Atom, AtomName, Residue},
};

const DISTANCE: f32 = 8.0;

pub(super) const METRIC: Metric =
    Metric::new("pdockq", &["pdockq", "pdockq2"], Compute::Alone(compute)).with_plddt().with_pae();

fn beta<'a>(residue: &&'a Residue) -> Option<&'a Atom> {
    residue.atom(AtomName::CB).or_else(|| residue.atom(AtomName::CA))
}

fn sigmoid(x: f64, height: f64, slope: f64, middle: f64, floor: f64) -> f64 {
    height / (1.0 + (-slope * (x - middle)).exp()) + floor
}

fn compute(interface: &Interface) -> Values {
    let [antibody, antigen] =
        interface.sides.each_ref().map(|side| side.iter().filter_map(beta).collect_vec());
    let (grid, mut pairs) =
        (Grid::new(&antibody.iter().map(|atom| atom.position).collect_vec(), DISTANCE), Vec::new());
    for (b, atom) in antigen.iter().enumerate() {
        grid.for_each_within(atom.position, DISTANCE.next_up(), |a, _| pairs.push((a, b)));
    }
    let paratope = pairs.iter().map(|pair| pair.0).sorted().dedup().map(|a| antibody[a]);
    let epitope = pairs.iter().map(|pair| pair.1).dedup().map(|b| antigen[b]);
    let Some(plddt) = interface.mean_plddt(paratope.chain(epitope)) else { return Vec::new() };
    if pairs.is_empty() {
        return vec![Some(0.0), interface.blocks().map(|_| 0.0)];
    }
    let count = pairs.len() as f64;
    let weight = |block: &Block, row: usize, column: usize| {
        1.0 / (1.0 + (f64::from(block.values[row * block.width + column]) / 10.0).powi(2))
    };
    let confidence = interface.blocks().map(|[there, back]| {
        let there: f64 = pairs.iter().map(|&(a, b)| weight(there, a, b)).sum();
        there.max(pairs.iter().map(|&(a, b)| weight(back, b, a)).sum()) / count
    });
    vec![
        Some(sigmoid(plddt * count.log10(), 0.724, 0.052, 152.611, 0.018)),
        confidence.map(|confidence| sigmoid(plddt * confidence, 1.31, 0.075, 84.733, 0.005)),
    ]
}
