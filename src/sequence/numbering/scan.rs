//! A vectorised first pass: how well a chain aligns to each profile, and where that alignment ends.
//!
//! It is immunum's recurrence with rounded scores and no traceback, so that the exact alignment runs
//! on one profile and one stretch, or not at all. Each profile is cut into five segments, one to a
//! lane. Cells are stored plus the cost of skipping every position up to theirs, which turns gaps
//! into a running maximum.

use std::array::from_fn;

use fearless_simd::{Level, Simd, dispatch, i16x16, prelude::*};
use fearless_simd_macros::simd;
use immunum::scoring::PositionScores;

const SEGMENTS: usize = 5;
/// Positions in a segment; a profile has at most 128.
const SLOTS: usize = 26;
/// Steps to a point of score. Skipping a whole profile must still fit in 16 bits.
const SCALE: f32 = 4.0;
const NEVER: i16 = -1000;

type Lanes = [i16; 16];

pub(super) struct Scanner {
    /// For each letter, its score at a position plus the cost of skipping that position.
    matches: [[Lanes; SLOTS]; 26],
    insertions: [Lanes; SLOTS],
    /// The cost of skipping a position and all before it.
    skipped: [Lanes; SLOTS],
}

/// The best alignment to one profile.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reach {
    pub score: f32,
    /// The index after its last residue.
    pub end: usize,
    /// The best score of those that take in the chain's last residue.
    pub score_to_last: f32,
}

impl Scanner {
    pub fn new(profiles: [&[PositionScores]; 3]) -> Self {
        let steps = |score: f32| (score * SCALE).round() as i16;
        let mut scanner = Self {
            matches: [[[NEVER; 16]; SLOTS]; 26],
            insertions: [[NEVER; 16]; SLOTS],
            skipped: [[0; 16]; SLOTS],
        };
        for (profile, positions) in profiles.iter().enumerate() {
            let mut skipped = 0;
            for index in 0..SEGMENTS * SLOTS {
                let (slot, lane) = (index % SLOTS, profile * SEGMENTS + index / SLOTS);
                if let Some(position) = positions.get(index) {
                    let skip = -steps(position.gap_penalty);
                    skipped += skip;
                    scanner.insertions[slot][lane] = steps(position.insertion_penalty);
                    for (matches, &score) in scanner.matches.iter_mut().zip(&position.scores) {
                        matches[slot][lane] = steps(score) + skip;
                    }
                }
                scanner.skipped[slot][lane] = skipped;
            }
        }
        scanner
    }

    /// `letters` are upper case, and fewer than 2^15.
    pub fn scan(&self, letters: &[u8]) -> [Reach; 3] {
        let [best, ends, last] = dispatch!(Level::new(), simd => fill(simd, self, letters));
        from_fn(|profile| {
            let lanes = profile * SEGMENTS..(profile + 1) * SEGMENTS;
            let lane = lanes.clone().max_by_key(|&lane| (best[lane], -ends[lane])).unwrap_or(0);
            let to_last = last[lanes].iter().copied().max().unwrap_or(0);
            Reach {
                score: f32::from(best[lane]) / SCALE,
                end: ends[lane] as usize,
                score_to_last: f32::from(to_last) / SCALE,
            }
        })
    }
}

/// For each lane: the best score, where it ends, and the best score of the last row.
#[simd]
fn fill<S: Simd>(simd: S, scanner: &Scanner, letters: &[u8]) -> [Lanes; 3] {
    let (zero, one) = (i16x16::splat(simd, 0), i16x16::splat(simd, 1));
    let has_one_before = i16x16::load_array(simd, from_fn(|lane| -i16::from(lane % SEGMENTS >= 1)));
    let has_two_before = i16x16::load_array(simd, from_fn(|lane| -i16::from(lane % SEGMENTS >= 2)));
    let mut cells = [zero; SLOTS];
    for (cell, skipped) in cells.iter_mut().zip(&scanner.skipped) {
        *cell = i16x16::load_array_ref(simd, skipped);
    }
    let (mut best, mut ends, mut row, mut row_best) = (zero, zero, zero, zero);
    for letter in letters {
        // A gap may run on from the earlier segments of the row above.
        let mut carried = cells[SLOTS - 1].shift_elements_right::<1>(0) & has_one_before;
        carried = carried.max(carried.shift_elements_right::<1>(0) & has_one_before);
        carried = carried.max(carried.shift_elements_right::<2>(0) & has_two_before);
        let matches = &scanner.matches[usize::from(letter - b'A')];
        let (mut diagonal, mut left) = (carried, zero);
        row_best = i16x16::splat(simd, NEVER);
        for slot in 0..SLOTS {
            let above = cells[slot].max(carried);
            let matched = diagonal + i16x16::load_array_ref(simd, &matches[slot]);
            left = left
                .max(matched.max(above + i16x16::load_array_ref(simd, &scanner.insertions[slot])));
            row_best = row_best.max(left - i16x16::load_array_ref(simd, &scanner.skipped[slot]));
            (cells[slot], diagonal) = (left, above);
        }
        row += one;
        ends = row_best.simd_gt(best).select(row, ends);
        best = best.max(row_best);
    }
    [best.to_array(), ends.to_array(), row_best.to_array()]
}
