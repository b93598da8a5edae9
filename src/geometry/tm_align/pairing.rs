//! The best pairing, in order, of two superposed traces.
//!
//! Dynamic programming takes eight rows at a time, each a column behind the one above, so that the
//! cells of one step do not depend on each other. A gap costs the same whatever its length.

use std::array::from_fn;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;

use crate::geometry::{Point, tm_score::LANES};

/// Where padding lies, so that it scores nothing.
const FAR: f32 = 1e9;
const SKEW: usize = LANES - 1;

/// Points by coordinate, padded at both ends.
#[derive(Debug, Clone)]
pub(super) struct Columns([Vec<f32>; 3]);

impl Columns {
    pub(super) fn new(points: &[Point]) -> Self {
        let pad = [FAR; SKEW];
        Self(from_fn(|axis| {
            pad.into_iter().chain(points.iter().map(|p| p[axis])).chain(pad).collect()
        }))
    }

    fn len(&self) -> usize {
        self.0[0].len() - 2 * SKEW
    }
}

/// What a pairing is judged by.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scoring {
    /// The distance at which a pair scores a half.
    pub(super) scale: f32,
    /// The cost of a gap.
    pub(super) gap: f32,
}

/// The best paths to one cell.
#[derive(Debug, Clone, Copy, Default)]
struct Cell {
    /// For going on to a pair.
    paired: f32,
    /// For going on to a gap, with its cost paid.
    gapped: f32,
}

/// The choices of one step, with a bit for each lane.
#[derive(Debug, Clone, Copy, Default)]
struct Choices {
    pair_before_pair: u8,
    pair_before_gap: u8,
    gap_from_above: u8,
}

/// The pairing's score, and its `(row, column)` pairs in order.
pub(super) fn pair(
    rows: &[Point],
    columns: &Columns,
    scoring: Scoring,
) -> (f32, Vec<(usize, usize)>) {
    let steps = columns.len() + SKEW;
    let mut choices = vec![Choices::default(); rows.len().div_ceil(LANES) * steps];
    let mut above = vec![Cell::default(); steps + SKEW];
    let level = Level::new();
    for (strip, choices) in rows.chunks(LANES).zip(choices.chunks_mut(steps)) {
        dispatch!(level, simd => sweep(simd, strip, columns, scoring, &mut above, choices));
    }
    let mut pairs = Vec::with_capacity(rows.len().min(columns.len()));
    let (mut rows_left, mut columns_left, mut in_gap) = (rows.len(), columns.len(), false);
    while rows_left > 0 && columns_left > 0 {
        let (row, column) = (rows_left - 1, columns_left - 1);
        let choice = choices[row / LANES * steps + column + row % LANES];
        let is_set = |bits: u8| bits >> (SKEW - row % LANES) & 1 == 1;
        in_gap = !is_set(if in_gap { choice.pair_before_gap } else { choice.pair_before_pair });
        if !in_gap {
            pairs.push((row, column));
            (rows_left, columns_left) = (row, column);
        } else if is_set(choice.gap_from_above) {
            rows_left = row;
        } else {
            columns_left = column;
        }
    }
    pairs.reverse();
    (above[steps - 1].paired, pairs)
}

/// Fills a strip, whose last row is in lane 0 and replaces `above`.
#[simd]
fn sweep<S: Simd>(
    simd: S,
    strip: &[Point],
    Columns([xs, ys, zs]): &Columns,
    Scoring { scale, gap }: Scoring,
    above: &mut [Cell],
    choices: &mut [Choices],
) {
    let mut rows = [[-FAR; LANES]; 3];
    for (row, point) in strip.iter().enumerate() {
        [rows[0][SKEW - row], rows[1][SKEW - row], rows[2][SKEW - row]] = point.to_array();
    }
    let [x, y, z] = crate::geometry::tm_score::load(simd, &rows);
    let (zero, square) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, scale * scale));
    let (mut paired, mut gapped, mut diagonal) = (zero, zero, zero);
    for (step, choice) in choices.iter_mut().enumerate() {
        let dx = x - f32x8::from_slice(simd, &xs[step..step + LANES]);
        let dy = y - f32x8::from_slice(simd, &ys[step..step + LANES]);
        let dz = z - f32x8::from_slice(simd, &zs[step..step + LANES]);
        let pair = diagonal + square / ((square + dx * dx) + (dy * dy + dz * dz));
        let entering = above[step + SKEW];
        diagonal = paired.slide::<1>(entering.paired);
        let up = gapped.slide::<1>(entering.gapped);
        let (skip, leave) = (up.max(gapped), pair - gap);
        *choice = Choices {
            pair_before_pair: pair.simd_gt(skip).to_bitmask() as u8,
            pair_before_gap: leave.simd_gt(skip).to_bitmask() as u8,
            gap_from_above: up.simd_gt(gapped).to_bitmask() as u8,
        };
        (paired, gapped) = (pair.max(skip), leave.max(skip));
        above[step] = Cell { paired: paired[0], gapped: gapped[0] };
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::prelude::*;

    use super::*;

    #[test]
    fn it_finds_the_optimum_of_the_plain_recurrence() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(5);
        for case in 0..200 {
            let mut points = |count| {
                let point = |_| Point::from_array([(); 3].map(|()| rng.random_range(0.0..12.0)));
                (0..count).map(point).collect_vec()
            };
            let (rows, columns) = (points(case % 29), points(case % 17));
            let gap = (case % 2) as f32 * 0.6;
            let term =
                |i: usize, j: usize| 1.0 / (1.0 + rows[i].distance_squared(columns[j]) / 16.0);
            let mut table = vec![vec![Cell::default(); columns.len() + 1]; rows.len() + 1];
            for (i, j) in (0..rows.len()).cartesian_product(0..columns.len()) {
                let pair = table[i][j].paired + term(i, j);
                let skip = table[i][j + 1].gapped.max(table[i + 1][j].gapped);
                table[i + 1][j + 1] = Cell { paired: pair.max(skip), gapped: skip.max(pair - gap) };
            }
            let (score, pairs) = pair(&rows, &Columns::new(&columns), Scoring { scale: 4.0, gap });
            let ends = pairs.iter().copied().chain([(rows.len(), columns.len())]);
            let gaps = ends.tuple_windows().filter(|(a, b)| (a.0 + 1, a.1 + 1) != *b).count();
            let traced = pairs.iter().map(|&(i, j)| term(i, j)).sum::<f32>() - gap * gaps as f32;
            let best = table[rows.len()][columns.len()].paired;
            assert!((traced - best).abs() < 1e-4, "case {case}");
            assert!(gap > 0.0 || (score - best).abs() < 1e-4, "case {case}");
        }
    }
}
