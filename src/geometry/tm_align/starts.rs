//! Superpositions to start from: those of fragments that look alike.

use std::array::from_fn;

use glam::Vec4;

use crate::geometry::{Point, Transform, tm_score::fit};

/// Residues between a fragment's samples: about two strands' worth in all, and half a domain's.
const SPACINGS: [usize; 2] = [3, 8];
const SAMPLES: usize = 6;
/// The pairs of samples whose distances describe a fragment.
const SPANS: [(usize, usize); 12] = [
    (0, 2),
    (0, 3),
    (0, 4),
    (0, 5),
    (1, 3),
    (1, 4),
    (1, 5),
    (2, 4),
    (2, 5),
    (3, 5),
    (1, 2),
    (3, 4),
];

/// The inner distances of the fragment at each residue, for each spacing.
#[derive(Debug, Clone)]
pub(super) struct Descriptions([Vec<[Vec4; 3]>; 2]);

impl Descriptions {
    pub(super) fn new(points: &[Point]) -> Self {
        Self(SPACINGS.map(|spacing| {
            let describe = |fragment: &[Point]| {
                let spans =
                    SPANS.map(|(a, b)| fragment[a * spacing].distance(fragment[b * spacing]));
                from_fn(|part| Vec4::from_slice(&spans[4 * part..]))
            };
            points.windows((SAMPLES - 1) * spacing + 1).map(describe).collect()
        }))
    }

    /// For `queries` fragments of each size along `fixed`, the `each` most like it here.
    pub(super) fn matches(&self, fixed: &Self, queries: usize, each: usize) -> Vec<Match> {
        let mut matches = Vec::new();
        for ((mobile, fixed), spacing) in self.0.iter().zip(&fixed.0).zip(SPACINGS) {
            let stride = fixed.len().div_ceil(queries).max(spacing);
            for (at, [a, b, c]) in
                fixed.iter().enumerate().skip(stride.min(fixed.len()) / 2).step_by(stride)
            {
                let unlike = |[x, y, z]: &[Vec4; 3]| {
                    ((a - x).abs() + (b - y).abs() + (c - z).abs()).element_sum()
                };
                let mut differences: Vec<f32> = mobile.iter().map(unlike).collect();
                for _ in 0..each {
                    let (mut best, mut least) = (0, f32::INFINITY);
                    for (index, &difference) in differences.iter().enumerate() {
                        if difference < least {
                            (best, least) = (index, difference);
                        }
                    }
                    if least.is_finite() {
                        let difference = least / spacing as f32;
                        matches.push(Match { mobile: best, fixed: at, spacing, difference });
                        // Its neighbours would give much the same superposition.
                        differences[best.saturating_sub(2)..mobile.len().min(best + 3)]
                            .fill(f32::INFINITY);
                    }
                }
            }
        }
        matches
    }
}

/// Two fragments, by where they start.
#[derive(Debug, Clone, Copy)]
pub(super) struct Match {
    mobile: usize,
    fixed: usize,
    spacing: usize,
    /// Lower for fragments that are more alike, or longer.
    pub(super) difference: f32,
}

impl Match {
    pub(super) fn motion(&self, mobile: &[Point], fixed: &[Point]) -> Option<Transform> {
        let pairs = mobile[self.mobile..].iter().copied().zip(fixed[self.fixed..].iter().copied());
        fit(pairs.take((SAMPLES - 1) * self.spacing + 1).step_by(self.spacing / 2))
    }
}

/// Fits with no gaps, of the shorter trace at some places along the longer.
pub(super) fn threadings(mobile: &[Point], fixed: &[Point]) -> Vec<Transform> {
    let (shorter, longer) = (mobile.len().min(fixed.len()), mobile.len().max(fixed.len()));
    let (overhang, mut fits) = (shorter / 2, Vec::new());
    let slack = longer - shorter + 2 * overhang;
    for shift in (0..=slack).step_by(1 + slack / 40).chain([overhang, slack - overhang]) {
        let skips = [shift.saturating_sub(overhang), overhang.saturating_sub(shift)];
        let [skip_mobile, skip_fixed] =
            if mobile.len() == longer { skips } else { [skips[1], skips[0]] };
        let pairs = mobile[skip_mobile..].iter().copied().zip(fixed[skip_fixed..].iter().copied());
        fits.extend(fit(pairs.step_by(1 + shorter / 32)));
    }
    fits
}
