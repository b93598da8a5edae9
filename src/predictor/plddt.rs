//! Whether a B column holds pLDDT, and on which scale.

use itertools::Itertools;

use crate::structure::{AtomName, Residue, Structure};

/// Docking programs fill the column with one value for each chain.
const LEAST_DISTINCT_VALUES: usize = 5;
/// Above this mean, values that are the same throughout each residue are taken for pLDDT.
const TYPICAL_PLDDT: f32 = 50.0;

fn residues(structure: &Structure) -> impl Iterator<Item = &Residue> {
    structure.proteins().flat_map(|chain| &chain.residues)
}

/// What to multiply the column by to get pLDDT from 0 to 100, if its range allows pLDDT at all.
pub(super) fn scale(structure: &Structure) -> Option<f32> {
    let values = residues(structure).flat_map(|residue| &residue.atoms).map(|atom| atom.b_factor);
    let (low, high, all_finite) = values.fold((f32::MAX, f32::MIN, true), |(low, high, ok), b| {
        (low.min(b), high.max(b), ok & b.is_finite())
    });
    match (low, high) {
        _ if !all_finite => None,
        (0.0.., ..=1.0) => (low < high).then_some(100.0),
        (0.0.., ..=100.0) => Some(1.0),
        _ => None,
    }
}

/// Tells pLDDT from B-factors in a file of unknown origin. Out along a side chain B-factors rise,
/// while pLDDT falls or, where it is by residue, stays level.
pub(super) fn looks_predicted(structure: &Structure, scale: f32) -> bool {
    let alpha = |residue: &Residue| residue.atom(AtomName::CA).map(|atom| atom.b_factor);
    let alphas = || residues(structure).filter_map(alpha);
    if structure.header.resolution.is_some()
        || alphas().map(f32::to_bits).unique().nth(LEAST_DISTINCT_VALUES - 1).is_none()
    {
        return false;
    }
    let rise: f32 = residues(structure)
        .filter_map(|r| Some(r.atoms.get(4..)?.last()?.b_factor - alpha(r)?))
        .sum();
    let mean = alphas().sum::<f32>() * scale / alphas().count() as f32;
    rise < 0.0 || (rise == 0.0 && mean > TYPICAL_PLDDT)
}
