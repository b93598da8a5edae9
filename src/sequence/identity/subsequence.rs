//! Longest common subsequences by bit-parallel addition (Hyyrö 2004), sixteen sequences at a time.

use std::collections::BTreeMap;

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;
use itertools::Itertools;

use super::{
    Measure,
    alphabet::{LETTERS, UNKNOWN},
};

const LANES: usize = 16;
/// Residues in a word. Its top bit is left for the carry.
const WORD: usize = 31;
const FULL: u32 = (1 << WORD) - 1;
/// Keeps single precision from rejecting a sequence that lies exactly on the floor.
const ROUNDING: f32 = 0.9999;

/// Sequences in blocks, by the number of words that they need.
#[derive(Debug, Clone, Default)]
pub(super) struct Table(BTreeMap<usize, Vec<Block>>);

#[derive(Debug, Clone)]
pub(super) struct Block {
    /// For each letter, then word, then lane: the places that hold the letter.
    places: Vec<[u32; LANES]>,
    lengths: [f32; LANES],
    ids: Vec<usize>,
}

impl Table {
    pub fn push(&mut self, id: usize, codes: &[u8]) {
        let words = codes.len().div_ceil(WORD).max(1);
        let blocks = self.0.entry(words).or_default();
        if blocks.last().is_none_or(|block| block.ids.len() == LANES) {
            let places = vec![[0; LANES]; LETTERS * words];
            blocks.push(Block { places, lengths: [0.0; LANES], ids: Vec::new() });
        }
        let Some(block) = blocks.last_mut() else { return };
        let lane = block.ids.len();
        for (place, &code) in codes.iter().enumerate().filter(|&(_, &code)| code != UNKNOWN) {
            block.places[code as usize * words + place / WORD][lane] |= 1 << (place % WORD);
        }
        block.lengths[lane] = codes.len() as f32;
        block.ids.push(id);
    }

    /// The blocks that have an id under `end`. Those of about this length come first, since the
    /// best match is usually among them.
    pub fn blocks_from_nearest(&self, length: usize, end: usize) -> impl Iterator<Item = &Block> {
        let own = length.div_ceil(WORD);
        let order = self.0.iter().sorted_by_key(|&(&words, _)| match words.abs_diff(own) {
            near @ ..=1 => near,
            _ => words + 1,
        });
        order.flat_map(move |(_, blocks)| blocks.iter().take_while(move |block| block.ids[0] < end))
    }
}

impl Block {
    /// Calls `visit(id, subsequence length)` for each sequence whose measure could reach `floor`.
    #[inline]
    pub fn reaching(
        &self,
        query: &[u8],
        measure: Measure,
        floor: f64,
        mut visit: impl FnMut(usize, usize),
    ) {
        let floor = floor as f32 * ROUNDING;
        let (mut lanes, lengths) =
            dispatch!(Level::new(), simd => screen(simd, self, query, measure, floor));
        lanes &= (1 << self.ids.len()) - 1;
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            visit(self.ids[lane], lengths[lane] as usize);
            lanes &= lanes - 1;
        }
    }
}

/// The lanes that reach `floor`, as bits, and every lane's subsequence length.
#[simd]
fn screen<S: Simd>(
    simd: S,
    block: &Block,
    query: &[u8],
    measure: Measure,
    floor: f32,
) -> (u64, [u32; LANES]) {
    let (lengths, own) = (f32x16::load_array(simd, block.lengths), query.len() as f32);
    let divisor = if measure == Measure::OverLonger { lengths.max(own) } else { lengths.min(own) };
    let needed = divisor * floor;
    if !lengths.min(own).simd_ge(needed).any_true() {
        return (0, [0; LANES]);
    }
    let (full, places) = (u32x16::splat(simd, FULL), &block.places[..]);
    let common = match places.len() / LETTERS {
        1 => common(simd, places, query, &mut [full; 1]),
        2 => common(simd, places, query, &mut [full; 2]),
        4 => common(simd, places, query, &mut [full; 4]),
        words => common(simd, places, query, &mut vec![full; words]),
    };
    (common.to_float::<f32x16<S>>().simd_ge(needed).to_bitmask(), common.to_array())
}

/// A bit of `state` is cleared for each residue of the subsequence.
#[inline(always)]
fn common<S: Simd>(
    simd: S,
    places: &[[u32; LANES]],
    query: &[u8],
    state: &mut [u32x16<S>],
) -> u32x16<S> {
    let (words, zero) = (state.len(), u32x16::splat(simd, 0));
    for &code in query {
        let mut carry = zero;
        for (word, places) in state.iter_mut().zip(&places[code as usize * words..][..words]) {
            let matched = *word & u32x16::load_array_ref(simd, places);
            let sum = *word + matched + carry;
            carry = sum >> WORD as u32;
            *word = (sum | (*word ^ matched)) & FULL;
        }
    }
    let mut length = zero;
    for &word in &*state {
        length += (word ^ FULL).count_ones();
    }
    length
}
