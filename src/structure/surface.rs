//! The surface that two sets of residues bury.

use super::{Atom, Residue};
use crate::geometry::{self, Sphere};

/// The solvent-accessible area in Å² that two sets of residues lose on binding, both sides added up.
///
/// The probe has a radius of 1.4 Å. Hydrogens are left out, since the radii allow for them
/// (ProtOr; Tsai et al. 1999, doi:10.1006/jmbi.1999.2829).
pub fn buried_area(a: &[&Residue], b: &[&Residue]) -> f64 {
    geometry::buried_area(&spheres(a), &spheres(b))
}

fn spheres(residues: &[&Residue]) -> Vec<Sphere> {
    let atoms = residues.iter().flat_map(|r| r.atoms.iter().map(|atom| (r.letter, atom)));
    let heavy = atoms.filter(|(_, atom)| !atom.is_hydrogen());
    heavy
        .map(|(letter, atom)| Sphere { centre: atom.position, radius: radius(letter, atom) })
        .collect()
}

fn radius(residue: u8, atom: &Atom) -> f32 {
    match (atom.element.as_str(), residue, atom.name.as_str()) {
        // Planar carbons with no hydrogen.
        ("C", _, "C")
        | ("C", b'D' | b'N' | b'F' | b'Y' | b'W' | b'H', "CG")
        | ("C", b'E' | b'Q', "CD")
        | ("C", b'R' | b'Y', "CZ")
        | ("C", b'W', "CD2" | "CE2") => 1.61,
        ("C", _, "CA" | "CB") => 1.88,
        ("C", b'F' | b'Y' | b'W' | b'H', _) => 1.76,
        ("C", ..) => 1.88,
        ("N", ..) => 1.64,
        ("O", _, "O" | "OD1" | "OE1") => 1.42,
        ("O", ..) => 1.46,
        ("S", ..) => 1.77,
        ("SE", ..) => 1.9,
        _ => 1.8,
    }
}
