//! Pairs the residues of two copies of one protein, either of which may have stretches missing.
//!
//! This is a local alignment on identity alone, in which a gap is all but free where a chain is
//! broken. So a residue beside a gap stays with its own fragment, even in a repeat.

use memchr::memmem;

const MATCH: i32 = 10_000;
const MISMATCH: i32 = -5_000;
const UNKNOWN: i32 = 1_000;
/// What a gap costs to open and to extend, inside a fragment and at a break.
const GAP: [(i32, i32); 2] = [(25_000, 100), (100, 1)];
/// Differing residues at an end are paired up to this many: point differences, not tags.
const LOOSE_END: usize = 3;
/// Longer pairs (two chains of 10,000 residues) are only matched exactly.
const MAX_CELLS: usize = 100_000_000;

/// A sequence, and before which of its residues some may be missing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fragments<'a> {
    pub letters: &'a [u8],
    /// Empty for a sequence that is whole.
    pub breaks: &'a [bool],
}

impl<'a> Fragments<'a> {
    pub(crate) fn whole(letters: &'a [u8]) -> Self {
        Self { letters, breaks: &[] }
    }

    fn gap_before(&self, index: usize) -> (i32, i32) {
        GAP[usize::from(self.breaks.get(index) == Some(&true))]
    }
}

// What the traceback records of a cell: the step that is best, and whether each gap goes on.
const PAIR: u8 = 1;
const SKIP_B: u8 = 2;
const SKIP_A: u8 = 3;
const STEP: u8 = 3;
const MORE_B: u8 = 4;
const MORE_A: u8 = 8;

/// Index pairs in rising order, of the best stretch that the two share.
pub(crate) fn pair_residues(a: Fragments, b: Fragments) -> Vec<(usize, usize)> {
    let (n, m) = (a.letters.len(), b.letters.len());
    if let Some(start) = memmem::find(b.letters, a.letters) {
        return (0..n).zip(start..).collect();
    }
    if let Some(start) = memmem::find(a.letters, b.letters) {
        return (start..).zip(0..m).collect();
    }
    if n.saturating_mul(m) > MAX_CELLS {
        return Vec::new();
    }
    let gaps_in_b: Vec<_> = (1..=m).map(|j| b.gap_before(j)).collect();
    let mut trace = vec![0u8; n * m];
    let mut above = vec![(0, i32::MIN / 2); m];
    let mut best = (0, 0, 0);
    for (i, steps) in trace.chunks_exact_mut(m).enumerate() {
        let (letter, (open_a, extend_a)) = (a.letters[i], a.gap_before(i + 1));
        let (mut diagonal, mut left, mut skip_b) = (0, 0, i32::MIN / 2);
        for (j, ((step, cell), (&other, &(open_b, extend_b)))) in
            steps.iter_mut().zip(&mut above).zip(b.letters.iter().zip(&gaps_in_b)).enumerate()
        {
            let pair = diagonal
                + if letter == b'X' || other == b'X' {
                    UNKNOWN
                } else if letter == other {
                    MATCH
                } else {
                    MISMATCH
                };
            let (more_b, more_a) =
                (skip_b - extend_a > left - open_a, cell.1 - extend_b > cell.0 - open_b);
            skip_b = (skip_b - extend_a).max(left - open_a);
            let skip_a = (cell.1 - extend_b).max(cell.0 - open_b);
            left = pair.max(skip_a).max(0).max(skip_b);
            *step = if left == 0 {
                0
            } else if left == pair {
                PAIR
            } else if left == skip_b {
                SKIP_B
            } else {
                SKIP_A
            };
            *step |= u8::from(more_b) * MORE_B + u8::from(more_a) * MORE_A;
            (diagonal, *cell) = (cell.0, (left, skip_a));
            if left > best.0 {
                best = (left, i + 1, j + 1);
            }
        }
    }
    with_loose_ends(trace_back(&trace, m, best.1, best.2), n, m)
}

fn trace_back(trace: &[u8], width: usize, mut i: usize, mut j: usize) -> Vec<(usize, usize)> {
    let (mut pairs, mut in_gap) = (Vec::new(), None);
    while i > 0 && j > 0 {
        let cell = trace[(i - 1) * width + j - 1];
        match in_gap.unwrap_or(cell & STEP) {
            PAIR => {
                (i, j) = (i - 1, j - 1);
                pairs.push((i, j));
            }
            SKIP_B => (j, in_gap) = (j - 1, (cell & MORE_B != 0).then_some(SKIP_B)),
            SKIP_A => (i, in_gap) = (i - 1, (cell & MORE_A != 0).then_some(SKIP_A)),
            _ => break,
        }
    }
    pairs.reverse();
    pairs
}

fn with_loose_ends(pairs: Vec<(usize, usize)>, n: usize, m: usize) -> Vec<(usize, usize)> {
    let (Some(&(i, j)), Some(&(k, l))) = (pairs.first(), pairs.last()) else { return pairs };
    let loose = |count: usize| if count <= LOOSE_END { count } else { 0 };
    let before = (1..=loose(i.min(j))).rev().map(|d| (i - d, j - d));
    let after = (1..=loose((n - k).min(m - l) - 1)).map(|d| (k + d, l + d));
    before.chain(pairs).chain(after).collect()
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn a_residue_beside_a_gap_stays_with_its_fragment() {
        let full = Fragments::whole(b"ACDEGSSSGKLMN");
        for (at, expected) in [(5, 4), (4, 8)] {
            let breaks: Vec<bool> = (0..9).map(|i| i == at).collect();
            let pairs = pair_residues(Fragments { letters: b"ACDEGKLMN", breaks: &breaks }, full);
            assert_eq!((pairs.len(), pairs[4]), (9, (4, expected)));
        }
    }

    #[test]
    fn gaps_and_point_differences_on_both_sides_keep_the_register() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(4);
        for _ in 0..100 {
            let full: Vec<u8> =
                (0..200).map(|_| *b"ACDEFGHIKLMNPQRSTVY".choose(&mut rng).unwrap()).collect();
            let [a, b] = [20, 120].map(|from| {
                let gap = from + rng.random_range(0..20)..from + rng.random_range(21..50);
                let places: Vec<usize> = (0..200).filter(|i| !gap.contains(i)).collect();
                let mut letters: Vec<u8> = places.iter().map(|&i| full[i]).collect();
                letters[rng.random_range(0..100)] = b'W';
                let breaks: Vec<bool> = places.iter().map(|&i| i == gap.end).collect();
                (places, letters, breaks)
            });
            let pairs = pair_residues(
                Fragments { letters: &a.1, breaks: &a.2 },
                Fragments { letters: &b.1, breaks: &b.2 },
            );
            assert!(pairs.iter().all(|&(i, j)| a.0[i] == b.0[j]));
            assert_eq!(pairs.len(), a.0.len() + b.0.len() - 200);
        }
    }
}
