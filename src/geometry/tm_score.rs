//! The TM-score of paired points (Zhang and Skolnick 2004, doi:10.1002/prot.20264).
//!
//! Each pair's term is convex in its squared distance, so a least-squares fit weighted by the
//! squares of the terms never lowers the score. The search climbs in this way from fits of
//! fragments. It uses eight lanes and no fused operations, so every processor gives the same bits.

use std::iter::successors;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::DVec3;

use super::{Moments, Point, Transform};

pub(super) const LANES: usize = 8;
/// The steps of each round of the search, and how many fits go on from it.
const ROUNDS: [(usize, usize); 3] = [(2, 16), (5, 4), (200, 1)];
/// A climb ends when a step gains less than this for each pair.
const CONVERGED: f32 = 1e-6;

/// The distance at which a pair scores a half, for a structure of this length.
pub fn tm_scale(length: usize) -> f64 {
    (1.24 * (length as f64 - 15.0).cbrt() - 1.8).max(0.5)
}

/// The highest TM-score that a superposition gives `model[i]` and `reference[i]`.
///
/// The normalising length, usually the whole reference's, sets the distance scale and divides the
/// sum. With no pairs the score is 0.
///
/// ```
/// use abag::geometry::{Point, tm_score};
/// let helix: Vec<Point> =
///     (0..40).map(|i| i as f32 * 1.75).map(|t| Point::new(t.cos(), t.sin(), t * 0.4) * 2.3).collect();
/// let moved: Vec<Point> = helix.iter().map(|p| p + 10.0).collect();
/// assert!((tm_score(&moved, &helix, 80) - 0.5).abs() < 1e-6);
/// ```
pub fn tm_score(model: &[Point], reference: &[Point], normalising_length: usize) -> f64 {
    let pairs: Vec<_> = model.iter().copied().zip(reference.iter().copied()).collect();
    let length = normalising_length.max(1);
    best_pose(&pairs, tm_scale(length) as f32)
        .map_or(0.0, |pose| f64::from(pose.sum) / length as f64)
}

/// A superposition, and the sum of the pairs' terms under it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pose {
    pub(super) motion: Transform,
    pub(super) sum: f32,
}

fn best_pose(pairs: &[(Point, Point)], scale: f32) -> Option<Pose> {
    let packed = Pairs::new(pairs.iter().copied());
    let mut poses: Vec<Pose> =
        fragment_fits(pairs).map(|motion| Pose { motion, sum: 0.0 }).collect();
    for (steps, kept) in ROUNDS {
        poses.iter_mut().for_each(|pose| *pose = packed.climb(pose.motion, scale, steps));
        keep_distinct(&mut poses, kept);
    }
    poses.first().copied()
}

/// Keeps the best `count`, best first. Poses on one summit count once, or they would crowd out a
/// slower climb to a higher one.
pub(super) fn keep_distinct(poses: &mut Vec<Pose>, count: usize) {
    poses.sort_by(|a, b| b.sum.total_cmp(&a.sum));
    let mut kept: Vec<Pose> = Vec::with_capacity(count);
    for pose in poses.drain(..) {
        let is_repeat = |higher: &Pose| {
            higher.sum - pose.sum < 5e-3 * higher.sum
                && higher.motion.matrix3.abs_diff_eq(pose.motion.matrix3, 0.03)
        };
        if kept.len() < count && !kept.iter().any(is_repeat) {
            kept.push(pose);
        }
    }
    *poses = kept;
}

/// Fits of the whole, its halves, their halves and so on. Few pairs get every short fragment.
fn fragment_fits(pairs: &[(Point, Point)]) -> impl Iterator<Item = Transform> {
    let count = pairs.len();
    let halve = move |&length: &usize| {
        (length > 4 && (count < 250 || length > count / 24)).then_some((length / 2).max(4))
    };
    successors((count > 0).then_some(count), halve).flat_map(move |length| {
        let stride = if count < 64 { 1 } else { length };
        pairs
            .windows(length)
            .step_by(stride)
            .filter_map(move |fragment| fit(fragment.iter().copied().step_by(length.div_ceil(24))))
    })
}

/// The least-squares motion of `(mobile, fixed)` pairs.
pub(super) fn fit(pairs: impl Iterator<Item = (Point, Point)>) -> Option<Transform> {
    let mut sums = Moments::default();
    pairs.for_each(|(mobile, fixed)| sums.add(mobile, fixed));
    Some(sums.motion()?.as_affine3a())
}

/// Eight pairs, by coordinate.
#[derive(Debug, Clone, Copy, Default)]
struct Block {
    mobile: [[f32; LANES]; 3],
    fixed: [[f32; LANES]; 3],
    /// 1, or 0 past the last pair.
    present: [f32; LANES],
}

/// `(mobile, fixed)` pairs, taken from the first so that single precision is enough.
#[derive(Debug)]
pub(super) struct Pairs {
    origins: (Point, Point),
    blocks: Vec<Block>,
}

impl Pairs {
    pub(super) fn new(pairs: impl ExactSizeIterator<Item = (Point, Point)>) -> Self {
        let mut blocks = vec![Block::default(); pairs.len().div_ceil(LANES)];
        let mut origins = None;
        for (index, (mobile, fixed)) in pairs.enumerate() {
            let (block, lane) = (&mut blocks[index / LANES], index % LANES);
            let origins = origins.get_or_insert((mobile, fixed));
            for axis in 0..3 {
                block.mobile[axis][lane] = mobile[axis] - origins.0[axis];
                block.fixed[axis][lane] = fixed[axis] - origins.1[axis];
            }
            block.present[lane] = 1.0;
        }
        Self { origins: origins.unwrap_or_default(), blocks }
    }

    /// Improves `start` by at most `steps` weighted fits.
    pub(super) fn climb(&self, start: Transform, scale: f32, steps: usize) -> Pose {
        let (shift, (mobile, fixed), level) =
            (Transform::from_translation, self.origins, Level::new());
        let mut motion = shift(-fixed) * start * shift(mobile);
        let mut best = Pose { motion, sum: 0.0 };
        for step in 0..=steps {
            let (sum, sums) = dispatch!(level, simd => weigh(simd, &self.blocks, &motion, scale));
            let gain = sum - best.sum;
            if gain > 0.0 {
                best = Pose { motion, sum };
            }
            let goes_on = step < steps && gain > CONVERGED * (self.blocks.len() * LANES) as f32;
            let Some(next) = goes_on.then(|| sums.motion()).flatten() else { break };
            motion = next.as_affine3a();
        }
        Pose { motion: shift(fixed) * best.motion * shift(-mobile), ..best }
    }
}

/// The sum of the terms under `motion`, and the moments for the next fit.
#[simd]
fn weigh<S: Simd>(simd: S, blocks: &[Block], motion: &Transform, scale: f32) -> (f32, Moments) {
    let (zero, m) = (f32x8::splat(simd, 0.0), motion.to_cols_array_2d());
    let (mut sum, mut weight) = (zero, zero);
    let (mut mobile, mut fixed, mut products) = ([zero; 3], [zero; 3], [[zero; 3]; 3]);
    for block in blocks {
        let (from, to) = (load(simd, &block.mobile), load(simd, &block.fixed));
        let mut squared = f32x8::splat(simd, scale * scale);
        for axis in 0..3 {
            let turned = from[0] * m[0][axis] + from[1] * m[1][axis] + from[2] * m[2][axis];
            let gap = turned + (f32x8::splat(simd, m[3][axis]) - to[axis]);
            squared += gap * gap;
        }
        let term = f32x8::load_array_ref(simd, &block.present) * (scale * scale) / squared;
        let share = term * term;
        sum += term;
        weight += share;
        for axis in 0..3 {
            let weighted = from[axis] * share;
            mobile[axis] += weighted;
            fixed[axis] += to[axis] * share;
            products[axis][0] += weighted * to[0];
            products[axis][1] += weighted * to[1];
            products[axis][2] += weighted * to[2];
        }
    }
    let sums = Moments {
        weight: total(weight).into(),
        mobile: totals(mobile),
        fixed: totals(fixed),
        products: [totals(products[0]), totals(products[1]), totals(products[2])],
        squares: 0.0,
    };
    (total(sum), sums)
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> [f32x8<S>; 3] {
    [f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y), f32x8::load_array_ref(simd, z)]
}

#[inline(always)]
fn total<S: Simd>(lanes: f32x8<S>) -> f32 {
    let [a, b, c, d, e, f, g, h] = lanes.to_array();
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[inline(always)]
fn totals<S: Simd>([x, y, z]: [f32x8<S>; 3]) -> DVec3 {
    DVec3::new(total(x).into(), total(y).into(), total(z).into())
}

#[cfg(test)]
mod tests {
    use glam::Quat;
    use rand::prelude::*;

    use super::*;

    /// Two or three rigid parts, moved apart: the best fit is on one of them, or in between.
    #[test]
    fn no_fragment_climbs_higher_than_the_search() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(3);
        let mut point =
            |size: f32| Point::from_array([(); 3].map(|()| rng.random_range(-size..=size)));
        for case in 1..40 {
            let (count, mut at) = (case * 11, Point::splat(300.0));
            let wrong = case as f32 % 5.0;
            let motions = [(); 3].map(|()| {
                let turn = Quat::from_scaled_axis(point(0.2 * wrong));
                Transform::from_rotation_translation(turn, at - turn * at + point(3.0 * wrong))
            });
            let (model, reference): (Vec<_>, Vec<_>) = (0..count)
                .map(|i| {
                    at += point(1.0).normalize() * 3.8;
                    (motions[i * 5 / count / 2].transform_point3(at) + point(0.7), at)
                })
                .unzip();
            let pairs: Vec<_> = model.iter().copied().zip(reference.iter().copied()).collect();
            let (scale, packed) = (tm_scale(count) as f32, Pairs::new(pairs.iter().copied()));
            let plain_score = |motion: Transform| {
                let distances = pairs.iter().map(|(a, b)| motion.transform_point3(*a).distance(*b));
                distances.map(|d| 1.0 / (1.0 + f64::from(d / scale).powi(2))).sum::<f64>()
                    / count as f64
            };
            let starts = pairs.windows(5).step_by(3).filter_map(|part| fit(part.iter().copied()));
            let slow = starts.map(|start| plain_score(packed.climb(start, scale, 100).motion));
            let (slow, fast) = (slow.fold(0.0, f64::max), tm_score(&model, &reference, count));
            assert!(fast > slow - 1e-3, "case {case}: {fast} against {slow}");
            assert!((plain_score(best_pose(&pairs, scale).unwrap().motion) - fast).abs() < 1e-4);
        }
    }

    #[test]
    fn few_points_are_no_trouble() {
        assert_eq!(tm_score(&[], &[], 0), 0.0);
        assert_eq!(tm_score(&[Point::X], &[Point::Y], 2), 0.5);
    }
}
