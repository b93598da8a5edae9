//! Every place where one part of the reference occurs among a model's chains.

use std::ops::Range;

use itertools::Itertools;
use memchr::memmem;

use crate::{
    sequence::pairing::{Fragments, pair_residues},
    structure::Part,
};

/// Fewer identical residues than this could be a tag or chance, unless they are most of the part.
const LEAST_IDENTICAL: usize = 20;
const MOST_OF_A_PEPTIDE: f64 = 0.6;
/// One stretch of other residues counts as no more differences than this.
const LONGEST_OVERHANG: usize = 30;
/// So many point differences are allowed even in a peptide.
const FEW_DIFFERENCES: usize = 2;
const MAX_COPIES_IN_A_CHAIN: usize = 64;

/// A model's chain, with the index of its first residue among all of the model's.
#[derive(Debug, Clone, Copy)]
pub(super) struct Strand<'a> {
    pub start: usize,
    pub fragments: Fragments<'a>,
}

#[derive(Debug, Clone)]
pub(super) struct Occurrence {
    /// Rising indices in the part's sequence, each with its residue of the model.
    pub pairs: Vec<(usize, usize)>,
    pub differences: usize,
    /// Whether the model skips some of the part.
    pub has_gaps: bool,
}

impl Occurrence {
    fn span(&self) -> Range<usize> {
        self.pairs.first().map_or(0, |pair| pair.0)..self.pairs.last().map_or(0, |pair| pair.0 + 1)
    }
}

/// The occurrences that are the part's sequence, letter for letter.
pub(super) fn exact(part: &Part, strands: &[Strand]) -> Vec<Occurrence> {
    let starts = strands.iter().flat_map(|strand| {
        let found =
            memmem::find_iter(strand.fragments.letters, &part.sequence).take(MAX_COPIES_IN_A_CHAIN);
        found.map(|at| strand.start + at)
    });
    let whole = |start| Occurrence {
        pairs: (0..part.sequence.len()).zip(start..).collect(),
        differences: 0,
        has_gaps: false,
    };
    starts.map(whole).collect()
}

/// Every occurrence, with pieces in different places joined where they complete each other.
pub(super) fn similar(part: &Part, strands: &[Strand], min_identity: f64) -> Vec<Occurrence> {
    let mut joined: Vec<Occurrence> = Vec::new();
    for piece in strands.iter().flat_map(|strand| pieces(part, strand, min_identity)) {
        let is_apart = |other: &&mut Occurrence| {
            let (a, b) = (other.span(), piece.span());
            a.end.min(b.end).saturating_sub(a.start.max(b.start)) < LEAST_IDENTICAL.min(b.len()) / 2
        };
        match joined.iter_mut().find(is_apart) {
            Some(other) => {
                other.pairs = other
                    .pairs
                    .iter()
                    .merge(&piece.pairs)
                    .copied()
                    .dedup_by(|a, b| a.0 == b.0)
                    .collect();
                other.differences += piece.differences;
                other.has_gaps |= piece.has_gaps;
            }
            None => joined.push(piece),
        }
    }
    joined
        .retain(|found| found.pairs.iter().any(|pair| part.places.binary_search(&pair.0).is_ok()));
    joined
}

/// Takes the best match in a chain, then looks again on either side of it.
fn pieces(part: &Part, strand: &Strand, min_identity: f64) -> Vec<Occurrence> {
    let Fragments { letters, breaks } = strand.fragments;
    let wanted = Fragments { letters: part.sequence.as_bytes(), breaks: &part.breaks };
    let least =
        LEAST_IDENTICAL.min((wanted.letters.len() as f64 * MOST_OF_A_PEPTIDE).ceil() as usize);
    let (mut found, mut windows) = (Vec::new(), Vec::new());
    windows.push(0..letters.len());
    for _ in 0..2 * MAX_COPIES_IN_A_CHAIN {
        let Some(window) = windows.pop() else { break };
        let within = Fragments {
            letters: &letters[window.clone()],
            breaks: breaks.get(window.clone()).unwrap_or_default(),
        };
        let pairs = pair_residues(wanted, within);
        let identical = pairs
            .iter()
            .filter(|&&(i, j)| wanted.letters[i] == within.letters[j] || wanted.letters[i] == b'X')
            .count();
        let (Some(&(_, first)), Some(&(_, last)), true) =
            (pairs.first(), pairs.last(), identical >= least)
        else {
            continue;
        };
        let sides = [window.start + last + 1..window.end, window.start..window.start + first];
        windows.extend(sides.into_iter().filter(|side| side.len() >= least));
        let differences =
            pairs.len() - identical + unpaired_on_both_sides(part, &pairs, window.len());
        let are_few = differences <= FEW_DIFFERENCES && min_identity < 1.0;
        if are_few || identical as f64 >= min_identity * (identical + differences) as f64 {
            found.push(Occurrence {
                has_gaps: pairs.windows(2).any(|step| step[1].0 > step[0].0 + 1),
                pairs: pairs.iter().map(|&(i, j)| (i, strand.start + window.start + j)).collect(),
                differences,
            });
        }
    }
    found.sort_by_key(|piece| piece.pairs[0].1);
    found
}

/// The residues of a variable domain that the model has other residues in place of. A local
/// alignment skips them, and would take any antibody with the same framework for this one.
fn unpaired_on_both_sides(part: &Part, pairs: &[(usize, usize)], model_length: usize) -> usize {
    let Some(domain) = &part.domain else { return 0 };
    let inside = domain.range.start - part.offset..domain.range.end - part.offset;
    let starts = [(0, 0)].into_iter().chain(pairs.iter().map(|&(i, j)| (i + 1, j + 1)));
    let ends = pairs.iter().copied().chain([(part.sequence.len(), model_length)]);
    let replaced = |(from, to): ((usize, usize), (usize, usize))| {
        let skipped = to.0.min(inside.end).saturating_sub(from.0.max(inside.start));
        skipped.min(to.1 - from.1).min(LONGEST_OVERHANG)
    };
    starts.zip(ends).map(replaced).sum()
}
