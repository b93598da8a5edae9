//! Gotoh's recurrence for one query against many sequences, one in each vector lane.
//!
//! Scores are scaled by more than the length and each identical pair adds 1, so one maximum finds
//! the best score and, among its alignments, the most identical pairs. Cell (i, j) is stored plus
//! i + j gap extensions, which makes extending a gap free and saves two operations of eight.

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    Alignment,
    alphabet::{BEST_SCORES, BIAS, PADDING, SCORES, UNKNOWN},
};

/// What a gap costs beyond 1 for each residue.
const GAP_OPEN: i64 = 10;
const BEST_PAIR: i64 = 11;
/// Columns filled in one pass down the query, which keeps the work in registers.
const COLUMNS: usize = 4;
/// The most lanes that any vector has. Batches of this size waste none.
pub(super) const BATCH: usize = 32;

/// The best cell of one pair.
#[derive(Debug, Clone, Copy)]
pub(super) struct End {
    pub score: i64,
    /// No best-scoring alignment has more pairs than this, for it would end further in.
    pub most_pairs: usize,
}

pub(super) fn alignments(query: &[u8], others: &[&[u8]]) -> Vec<Alignment> {
    let batch = |others: &[&[u8]]| {
        let scale = counting_scale(query, others);
        ends::<false>(query, others, scale).into_iter().map(move |End { score, .. }| Alignment {
            score: score.div_euclid(scale),
            identical: score.rem_euclid(scale) as usize,
        })
    };
    others.chunks(BATCH).flat_map(batch).collect()
}

/// Scores alone, which need lanes half as wide as [`alignments`] does.
pub(super) fn scores(query: &[u8], others: &[&[u8]]) -> Vec<End> {
    ends::<false>(query, others, 1)
}

pub(super) fn local_scores(query: &[u8], others: &[&[u8]]) -> Vec<i64> {
    ends::<true>(query, others, 1).iter().map(|end| end.score).collect()
}

/// Whether counting identical pairs costs no more than scores alone.
pub(super) fn counts_for_free(query: &[u8], others: &[&[u8]]) -> bool {
    highest_cell(query, others, counting_scale(query, others)) <= i16::MAX.into()
}

fn longest(others: &[&[u8]]) -> usize {
    others.iter().map(|other| other.len()).max().unwrap_or(0)
}

fn counting_scale(query: &[u8], others: &[&[u8]]) -> i64 {
    query.len().min(longest(others)).max(1) as i64 + 1
}

fn highest_cell(query: &[u8], others: &[&[u8]], scale: i64) -> i64 {
    let own: i64 = query.iter().map(|&code| i64::from(BEST_SCORES[code as usize])).sum();
    let score = own.min(BEST_PAIR * longest(others) as i64);
    (score + (query.len() + longest(others) + COLUMNS) as i64 + 2 * BEST_PAIR) * scale
}

fn ends<const LOCAL: bool>(query: &[u8], others: &[&[u8]], scale: i64) -> Vec<End> {
    dispatch!(Level::new(), simd => in_narrowest_lanes::<_, LOCAL>(simd, query, others, scale))
}

#[inline(always)]
fn in_narrowest_lanes<S: Simd, const LOCAL: bool>(
    simd: S,
    query: &[u8],
    others: &[&[u8]],
    scale: i64,
) -> Vec<End> {
    match highest_cell(query, others, scale) {
        ..=0x7fff => fill::<S, S::i16s, LOCAL>(simd, query, others, scale),
        0x8000..=0x7fff_ffff => fill::<S, S::i32s, LOCAL>(simd, query, others, scale),
        _ => fill::<S, S::i64s, LOCAL>(simd, query, others, scale),
    }
}

/// A lane's integer. Values are known to fit.
trait Lane: Copy + Into<i64> {
    fn of(value: i64) -> Self;
}

macro_rules! lanes {
    ($($integer:ty),*) => {$(
        impl Lane for $integer {
            #[inline(always)]
            fn of(value: i64) -> Self {
                value as Self
            }
        }
    )*};
}
lanes!(i16, i32, i64);

#[inline(always)]
fn splat<S: Simd, V: SimdInt<S, Element: Lane>>(simd: S, value: i64) -> V {
    V::splat(simd, Lane::of(value))
}

/// The sequences column by column, ending together.
fn transposed<T: Lane>(others: &[&[u8]], lanes: usize, width: usize) -> Vec<T> {
    let mut codes = vec![T::of(PADDING.into()); width * lanes];
    for (lane, other) in others.iter().enumerate() {
        let cells = codes.chunks_exact_mut(lanes).skip(width - other.len());
        cells.zip(*other).for_each(|(column, &code)| column[lane] = T::of(code.into()));
    }
    codes
}

/// A letter's scores against codes 0-15 and 16-31, in every 16-byte block of a vector.
#[inline(always)]
fn score_tables<S: Simd, V: SimdInt<S>>(simd: S, letter: u8) -> [V; 2] {
    let row = &SCORES[letter as usize];
    [
        V::from_bytes(V::ByteVector::from_fn(simd, |byte| row[byte % 16])),
        V::from_bytes(V::ByteVector::from_fn(simd, |byte| row[16 + byte % 16])),
    ]
}

/// The highest score seen along an edge, and the last place that had it.
#[derive(Clone, Copy)]
struct Edge<V> {
    score: V,
    place: V,
}

impl<V> Edge<V> {
    #[inline(always)]
    fn see<S: Simd>(&mut self, score: V, place: V)
    where
        V: SimdInt<S>,
    {
        self.place = score.simd_ge(self.score).select(place, self.place);
        self.score = self.score.max(score);
    }
}

#[simd]
fn fill<S: Simd, V: SimdInt<S, Element: Lane>, const LOCAL: bool>(
    simd: S,
    query: &[u8],
    others: &[&[u8]],
    scale: i64,
) -> Vec<End> {
    let (rows, zero) = (query.len() as i64, splat::<S, V>(simd, 0));
    let (step, open) = (splat::<S, V>(simd, scale), splat::<S, V>(simd, GAP_OPEN * scale));
    let unbias = splat::<S, V>(simd, (2 - i64::from(BIAS)) * scale);
    let (nibble, byte) = (splat::<S, V>(simd, 15), splat::<S, V>(simd, 255));
    let mut letters = Vec::new();
    let present = query.iter().fold(0u32, |bits, &letter| bits | 1 << letter);
    for letter in (0..PADDING).filter(|letter| present >> letter & 1 == 1) {
        let bonus = splat::<S, V>(simd, i64::from(scale > 1 && letter != UNKNOWN));
        letters.push((letter, score_tables::<S, V>(simd, letter), unbias + bonus));
    }
    let mut profile = [[zero; COLUMNS]; 32];
    let mut cells = vec![(zero, zero); query.len()];
    let mut found = Vec::with_capacity(others.len());
    for others in others.chunks(V::LEN) {
        let width = longest(others).next_multiple_of(COLUMNS);
        let codes = transposed::<V::Element>(others, V::LEN, width);
        let mut origin = zero;
        for cell in &mut cells {
            origin += step;
            *cell = (origin, origin - open);
        }
        let mut bottom = Edge { score: zero, place: zero };
        let mut anywhere = zero;
        for (first, codes) in (0..).step_by(COLUMNS).zip(codes.chunks_exact(COLUMNS * V::LEN)) {
            for column in 0..COLUMNS {
                let codes = V::from_slice(simd, &codes[column * V::LEN..][..V::LEN]);
                let (places, upper) = ((codes & nibble).to_bytes(), codes.simd_gt(nibble));
                for &(letter, [low, high], if_same) in &letters {
                    let (low, high) = (
                        low.swizzle_dyn_within_blocks(places),
                        high.swizzle_dyn_within_blocks(places),
                    );
                    let same = codes.simd_eq(splat::<S, V>(simd, letter.into()));
                    profile[letter as usize % 32][column] =
                        (upper.select(high, low) & byte) * step + same.select(if_same, unbias);
                }
            }
            let (mut diagonal, mut down) = ([zero; COLUMNS], [zero; COLUMNS]);
            let mut origin = splat::<S, V>(simd, first * scale);
            for column in 0..COLUMNS {
                diagonal[column] = origin;
                origin += step;
                down[column] = origin - open;
            }
            let mut last = origin;
            origin = diagonal[0];
            for (cell, &letter) in cells.iter_mut().zip(query) {
                let ((mut left, mut across), pairs) = (*cell, &profile[letter as usize % 32]);
                origin += step;
                let mut fresh = origin;
                for column in 0..COLUMNS {
                    let mut best = (diagonal[column] + pairs[column]).max(down[column]).max(across);
                    if LOCAL {
                        fresh += step;
                        best = best.max(fresh);
                        anywhere = anywhere.max(best - fresh);
                    }
                    across = across.max(best - open);
                    down[column] = down[column].max(best - open);
                    (diagonal[column], left) = (left, best);
                }
                (*cell, last) = ((left, across), left);
            }
            for (place, &cell) in (first + 1..).zip(diagonal[1..].iter().chain([&last])) {
                bottom.see(cell - splat::<S, V>(simd, (rows + place) * scale), splat(simd, place));
            }
        }
        let mut right = Edge { score: zero, place: zero };
        for (place, &(cell, _)) in (1..).zip(&cells) {
            let origin = splat::<S, V>(simd, (place + width as i64) * scale);
            right.see(cell - origin, splat(simd, place));
        }
        let best = if LOCAL { anywhere } else { bottom.score.max(right.score) };
        let reach = |edge: Edge<V>, lane: usize| match edge.score[lane].into() == best[lane].into()
        {
            true => Into::<i64>::into(edge.place[lane]) as usize,
            false => 0,
        };
        found.extend(others.iter().enumerate().map(|(lane, other)| End {
            score: best[lane].into(),
            most_pairs:
                reach(bottom, lane).saturating_sub(width - other.len()).max(reach(right, lane)),
        }));
    }
    found
}
