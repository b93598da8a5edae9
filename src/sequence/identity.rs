//! Exact sequence identity, for one pair or for one sequence against many.
//!
//! An alignment is global with free end gaps, under BLOSUM62, and a gap of n residues costs
//! 11 + (n - 1). Of the best-scoring alignments, the one with most identical pairs counts, so no
//! result depends on a traceback's order. X is identical to nothing.

mod alphabet;
mod index;
mod kernel;
mod subsequence;

pub use index::{Hit, Index};

use alphabet::encode;

/// The best alignment of two sequences.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Alignment {
    /// Its score.
    pub score: i64,
    /// Its identical pairs.
    pub identical: usize,
}

/// What is counted, and what the count is divided by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Measure {
    /// Identical pairs over the longer length, so that a fragment matches nothing.
    OverLonger,
    /// Identical pairs over the shorter length, so that a domain matches its whole protein.
    OverShorter,
    /// The longest common subsequence over the shorter length.
    Subsequence,
}

impl Measure {
    /// The measure of one pair, from 0 to 1; 0 if either is empty.
    ///
    /// ```
    /// use abag::sequence::Measure;
    /// assert_eq!(Measure::OverLonger.between("GFTFSSYA", "GFTF"), 0.5);
    /// assert_eq!(Measure::OverShorter.between("GFTFSSYA", "GFTF"), 1.0);
    /// ```
    pub fn between(self, a: &str, b: &str) -> f64 {
        let count = match self {
            Self::Subsequence => longest_common_subsequence(a, b),
            _ => align(a, &[b])[0].identical,
        };
        self.share(count, a.len(), b.len())
    }

    fn share(self, count: usize, a: usize, b: usize) -> f64 {
        let length = if self == Self::OverLonger { a.max(b) } else { a.min(b) };
        count as f64 / length.max(1) as f64
    }
}

/// Aligns `query` with each of `others`, several at a time and with no pruning.
///
/// ```
/// let found = abag::sequence::align("ARDYWGQG", &["ARDFWGQG", "PPPP"]);
/// assert_eq!((found[0].identical, found[1].identical), (7, 0));
/// ```
pub fn align(query: &str, others: &[impl AsRef<str>]) -> Vec<Alignment> {
    let mut order: Vec<usize> = (0..others.len()).collect();
    order.sort_by_key(|&i| others[i].as_ref().len());
    let coded: Vec<Vec<u8>> = order.iter().map(|&i| encode(others[i].as_ref())).collect();
    let coded: Vec<&[u8]> = coded.iter().map(Vec::as_slice).collect();
    let mut found = vec![Alignment { score: 0, identical: 0 }; others.len()];
    for (i, alignment) in order.into_iter().zip(kernel::alignments(&encode(query), &coded)) {
        found[i] = alignment;
    }
    found
}

/// The length of the longest common subsequence, which no alignment's identical pairs exceed.
pub fn longest_common_subsequence(a: &str, b: &str) -> usize {
    let (mut table, mut length) = (subsequence::Table::default(), 0);
    let (a, b) = (encode(a), encode(b));
    table.push(0, &b);
    for block in table.blocks_from_nearest(a.len(), 1) {
        block.reaching(&a, Measure::Subsequence, 0.0, |_, found| length = found);
    }
    length
}

#[cfg(test)]
mod tests;
