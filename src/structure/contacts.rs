//! Which residues of two sets touch.

use super::Residue;
use crate::geometry::{Grid, Point};

/// Residues are in contact when two of their atoms are closer than this, in ångströms.
pub(crate) const CONTACT_DISTANCE: f32 = 5.0;

/// Two residues, by their places in the two sets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Contact {
    pub a: usize,
    pub b: usize,
    /// Between their nearest atoms.
    pub distance: f32,
}

/// A sphere around all of a residue's atoms.
fn bounds(residue: &Residue) -> (Point, f32) {
    let positions = || residue.atoms.iter().map(|atom| atom.position);
    let centre = positions().sum::<Point>() / residue.atoms.len().max(1) as f32;
    (centre, positions().map(|p| p.distance_squared(centre)).fold(0.0, larger).sqrt() + 1e-2)
}

// Coordinates are finite, so the standard library's slower care for NaN is not needed.
fn larger(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

fn smaller(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// Every pair of residues with atoms closer than `cutoff`, in the order of `b`.
pub(crate) fn contacts(a: &[&Residue], b: &[&Residue], cutoff: f32) -> Vec<Contact> {
    let (centres, radii): (Vec<Point>, Vec<f32>) = a.iter().map(|residue| bounds(residue)).unzip();
    let widest = radii.iter().copied().fold(0.0, larger);
    let grid = Grid::new(&centres, cutoff + widest);
    let mut found = Vec::new();
    for (j, other) in b.iter().enumerate() {
        let (centre, radius) = bounds(other);
        grid.for_each_within(centre, cutoff + radius + widest, |i, squared| {
            if squared < (cutoff + radius + radii[i]).powi(2) {
                let to_other = |p: Point| {
                    other
                        .atoms
                        .iter()
                        .map(|atom| atom.position.distance_squared(p))
                        .fold(f32::MAX, smaller)
                };
                let near = a[i].atoms.iter().filter(|atom| {
                    atom.position.distance_squared(centre) < (cutoff + radius).powi(2)
                });
                let nearest = near.map(|atom| to_other(atom.position)).fold(f32::MAX, smaller);
                if nearest < cutoff * cutoff {
                    found.push(Contact { a: i, b: j, distance: nearest.sqrt() });
                }
            }
        });
    }
    found
}
