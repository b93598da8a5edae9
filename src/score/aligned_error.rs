//! The true aligned error: how far off residue j is, seen from residue i's own frame.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::Mat3A;
use itertools::Itertools;

use super::{comparison::Comparison, dockq::Backbone};
use crate::{
    geometry::{Point, Transform},
    plot::{ChainSpan, PlotError, aligned_error_figure},
};

/// The errors among the residues that both structures have.
pub(super) struct AlignedError {
    /// For each residue, the motion that lays the model's frame on the reference's.
    motions: Vec<Transform>,
    /// The model's x, y and z of each CA, then the reference's.
    alphas: [Vec<f32>; 6],
    /// The model's index of each residue.
    pub indices: Vec<usize>,
    /// Where each of the reference's parts lies among these residues.
    pub parts: Vec<Range<usize>>,
    pub antibody_length: usize,
}

/// From a residue's own axes to the structure's, as AlphaFold builds them.
fn frame(residue: &Backbone) -> (Mat3A, Point) {
    let [nitrogen, alpha, carbon] = residue.frame_atoms();
    let x = (carbon - alpha).normalize_or(Point::X);
    let y = (nitrogen - alpha).reject_from_normalized(x).normalize_or(x.any_orthonormal_vector());
    (Mat3A::from_cols(x.into(), y.into(), x.cross(y).into()), alpha)
}

impl AlignedError {
    pub fn new(comparison: &Comparison) -> Self {
        let (model, reference) = comparison.backbones();
        let shared = comparison.shared().collect_vec();
        let motion = |&index: &usize| {
            let ((from, origin), (to, target)) = (frame(&model[index]), frame(&reference[index]));
            let matrix3 = to * from.transpose();
            Transform { matrix3, translation: (target - matrix3 * origin).into() }
        };
        let place = |residue: usize| shared.partition_point(|&index| index < residue);
        Self {
            motions: shared.iter().map(motion).collect(),
            alphas: std::array::from_fn(|k| {
                shared.iter().map(|&i| [model, reference][k / 3][i].alpha()[k % 3]).collect()
            }),
            indices: comparison.indices.iter().flatten().copied().collect(),
            parts: comparison
                .complex()
                .parts
                .iter()
                .map(|part| place(part.residues.start)..place(part.residues.end))
                .collect(),
            antibody_length: place(comparison.complex().antibody_length),
        }
    }

    pub fn len(&self) -> usize {
        self.motions.len()
    }

    /// Fills `row` with the squared errors seen from residue `from`, of the residues `to`.
    pub fn squared_row(&self, from: usize, to: Range<usize>, row: &mut Vec<f32>) {
        row.resize(to.len(), 0.0);
        let alphas = self.alphas.each_ref().map(|axis| &axis[to.clone()]);
        dispatch!(Level::new(), simd => fill(simd, self.motions[from].to_cols_array(), alphas, row));
    }
}

#[simd]
fn fill<S: Simd>(_: S, m: [f32; 12], alphas: [&[f32]; 6], row: &mut [f32]) {
    let n = row.len();
    let (x, y, z) = (&alphas[0][..n], &alphas[1][..n], &alphas[2][..n]);
    let (u, v, w) = (&alphas[3][..n], &alphas[4][..n], &alphas[5][..n]);
    for j in 0..n {
        let dx = m[0] * x[j] + m[3] * y[j] + m[6] * z[j] + m[9] - u[j];
        let dy = m[1] * x[j] + m[4] * y[j] + m[7] * z[j] + m[10] - v[j];
        let dz = m[2] * x[j] + m[5] * y[j] + m[8] * z[j] + m[11] - w[j];
        row[j] = dx * dx + dy * dy + dz * dz;
    }
}

/// The model's PAE beside the true error, as SVG.
pub(super) fn figure(comparison: &Comparison) -> Result<String, PlotError> {
    let errors = AlignedError::new(comparison);
    let (mut truth, mut row) = (Vec::new(), Vec::new());
    for from in 0..errors.len() {
        errors.squared_row(from, 0..errors.len(), &mut row);
        truth.extend(row.iter().map(|squared| squared.sqrt()));
    }
    let rows: Option<Vec<_>> = errors
        .indices
        .iter()
        .map(|&from| comparison.interface.pae_row(from, &errors.indices))
        .collect();
    let predicted = rows.map(|rows| rows.into_iter().flatten().collect_vec());
    let parts =
        comparison.complex().parts.iter().zip(&errors.parts).filter(|(_, range)| !range.is_empty());
    let spans = parts.map(|(part, range)| ChainSpan::new(&part.chain, range.clone())).collect_vec();
    aligned_error_figure(predicted.as_deref(), &truth, &spans)
}
