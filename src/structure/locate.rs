//! Where a chain's resolved residues lie in its deposited sequence.

use super::{AtomName, Chain, Residue};
use crate::sequence::pairing::{Fragments, pair_residues};

/// Neighbours are no further apart than this, from C to N, and from CA to CA.
const BOND_LIMITS: [(AtomName, AtomName, f32); 2] =
    [(AtomName::C, AtomName::N, 2.2), (AtomName::CA, AtomName::CA, 4.5)];

impl Residue {
    /// Whether `next` lies close enough to follow this residue directly.
    pub fn is_bonded_to(&self, next: &Residue) -> bool {
        let near = |(from, to, limit)| {
            Some(self.atom(from)?.position.distance(next.atom(to)?.position) < limit)
        };
        BOND_LIMITS.into_iter().find_map(near).unwrap_or(false)
    }
}

impl Chain {
    /// For each residue, whether the chain is broken just before it.
    pub(crate) fn breaks(&self) -> Vec<bool> {
        let between = self.residues.windows(2).map(|pair| !pair[0].is_bonded_to(&pair[1]));
        self.residues.first().map(|_| false).into_iter().chain(between).collect()
    }

    /// Each residue's index in `sequence`, the chain's deposited one; `None` for one that it lacks.
    /// Label numbers decide where they fit, then the author's, and else an alignment.
    pub fn locate(&self, sequence: &str) -> Vec<Option<usize>> {
        let letters = sequence.as_bytes();
        let fit = |place: &dyn Fn(&Residue) -> Option<usize>| {
            let agrees = |r: &Residue, i: usize| {
                letters.get(i).is_some_and(|&l| l == r.letter || l == b'X' || r.letter == b'X')
            };
            let places: Option<Vec<_>> = self
                .residues
                .iter()
                .map(|r| place(r).filter(|&i| agrees(r, i)).map(Some))
                .collect();
            places.filter(|places| places.is_sorted_by(|a, b| a < b))
        };
        let first = self.residues.first().map_or(0, |residue| i64::from(residue.number));
        let by_author = |start: usize| {
            fit(&|r| usize::try_from(i64::from(r.number) - first + start as i64).ok())
        };
        let by_alignment = || {
            let (observed, breaks) = (self.sequence(), self.breaks());
            let mut places = vec![None; self.residues.len()];
            for (i, j) in pair_residues(
                Fragments { letters: observed.as_bytes(), breaks: &breaks },
                Fragments::whole(letters),
            ) {
                places[i] = Some(j);
            }
            places
        };
        fit(&|r| (r.label_number? as usize).checked_sub(1))
            .or_else(|| (0..letters.len()).find_map(by_author))
            .unwrap_or_else(by_alignment)
    }
}
