//! A residue's N, CA, C and O as one vector for each axis.

use fearless_simd::{Level, Simd, dispatch, f64x4, prelude::*};
use fearless_simd_macros::simd;
use glam::DVec3;

use crate::{
    geometry::{Moments, Point},
    structure::{AtomName, Residue},
};

const ATOMS: [AtomName; 4] = [AtomName::N, AtomName::CA, AtomName::C, AtomName::O];

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::score) struct Backbone {
    axes: [[f32; 4]; 3],
    /// 1 for an atom that is there, else 0.
    weights: [f32; 4],
}

impl Backbone {
    pub fn new(residue: Option<&Residue>) -> Self {
        let mut backbone = Self::default();
        for (lane, name) in ATOMS.into_iter().enumerate() {
            if let Some(atom) = residue.and_then(|residue| residue.atom(name)) {
                (0..3).for_each(|axis| backbone.axes[axis][lane] = atom.position[axis]);
                backbone.weights[lane] = 1.0;
            }
        }
        backbone
    }

    pub fn is_present(&self) -> bool {
        self.weights[1] > 0.0
    }

    /// N, CA and C.
    pub fn frame_atoms(&self) -> [Point; 3] {
        [0, 1, 2].map(|lane| Point::from_array(self.axes.map(|axis| axis[lane])))
    }

    pub fn alpha(&self) -> Point {
        self.frame_atoms()[1]
    }
}

/// The sums for fitting the atoms that both have, in the residues at `indices`.
pub(in crate::score) fn moments(
    mobile: &[Backbone],
    fixed: &[Backbone],
    indices: impl Iterator<Item = usize>,
) -> Moments {
    dispatch!(Level::new(), simd => sum(simd, mobile, fixed, indices))
}

#[inline(always)]
fn widen<S: Simd>(simd: S, [a, b, c, d]: [f32; 4]) -> f64x4<S> {
    f64x4::load_array(simd, [a.into(), b.into(), c.into(), d.into()])
}

#[simd]
fn sum<S: Simd, I: Iterator<Item = usize>>(
    simd: S,
    mobile: &[Backbone],
    fixed: &[Backbone],
    indices: I,
) -> Moments {
    let zero = f64x4::splat(simd, 0.0);
    let (mut weight, mut squares, mut mobiles, mut fixeds, mut products) =
        (zero, zero, [zero; 3], [zero; 3], [[zero; 3]; 3]);
    for index in indices {
        let (m, f) = (&mobile[index], &fixed[index]);
        let both = widen(simd, m.weights) * widen(simd, f.weights);
        let f = [
            widen(simd, f.axes[0]) * both,
            widen(simd, f.axes[1]) * both,
            widen(simd, f.axes[2]) * both,
        ];
        weight += both;
        for axis in 0..3 {
            let m = widen(simd, m.axes[axis]) * both;
            mobiles[axis] += m;
            fixeds[axis] += f[axis];
            squares += m * m + f[axis] * f[axis];
            for other in 0..3 {
                products[axis][other] += m * f[other];
            }
        }
    }
    let vector =
        |sums: [f64x4<S>; 3]| DVec3::from_array(sums.map(|sum| sum.as_slice().iter().sum()));
    Moments {
        weight: weight.reduce_sum(),
        mobile: vector(mobiles),
        fixed: vector(fixeds),
        products: products.map(vector),
        squares: squares.reduce_sum(),
    }
}
