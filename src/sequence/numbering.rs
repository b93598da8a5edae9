//! Finds variable domains by aligning a chain to immunum's heavy, kappa and lambda profiles.
//!
//! The best alignment is taken first, then the residues on each side of it are searched in turn.

mod hit;
mod scan;
#[cfg(test)]
mod tests;

use std::iter;

use immunum::{
    DEFAULT_MIN_CONFIDENCE,
    annotator::{MAX_SEQUENCE_LENGTH, MIN_SEQUENCE_LENGTH},
};

use super::Domain;
use hit::Hit;

/// Alignment scores that stand in for confidence on a known antibody chain. Constant domains and
/// linkers reach about 30; other V-set domains, such as PD-1's or a T-cell receptor's, about 140.
const LEAST_SCORE_ALONE: f32 = 50.0;
const LEAST_SCORE_BESIDE_OTHERS: f32 = 150.0;

/// The variable domains of any chain, in order. Other proteins, T-cell receptors included, have none.
///
/// ```
/// use abag::sequence::{DomainKind, find_domains};
/// let chain = "QVQLQESGGGLVQPGGSLRLSCAASGFTFSNYKMNWVRQAPGKGLEWVSDISQSGASISYTGSVKGRFTISRDNAKNTLYLQMNSLKPEDT\
///              AVYYCARCPAPFTRDCFDVTSTTYAYRGQGTQVTVSSHHHHHHEPEA";
/// let domains = find_domains(chain);
/// assert_eq!((domains[0].kind, domains[0].range.clone()), (DomainKind::Heavy, 0..128));
/// assert_eq!(&chain[domains[0].cdrs[0].clone()], "GFTFSNYK");
/// ```
pub fn find_domains(sequence: impl AsRef<[u8]>) -> Vec<Domain> {
    let found = search(sequence.as_ref()).into_iter();
    found.filter(|found| found.confident).map(|found| found.domain).collect()
}

/// Like [`find_domains`], for a chain that is known to be an antibody's: it also finds domains too
/// mutated for immunum to be confident of them.
pub fn find_antibody_domains(sequence: impl AsRef<[u8]>) -> Vec<Domain> {
    search(sequence.as_ref()).into_iter().map(|found| found.domain).collect()
}

/// A domain, and whether it stands without the knowledge that its chain is an antibody's.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Found {
    pub domain: Domain,
    pub confident: bool,
}

pub(crate) fn search(sequence: &[u8]) -> Vec<Found> {
    let letter = |b: &u8| if b.is_ascii_alphabetic() { b.to_ascii_uppercase().into() } else { 'X' };
    let sequence: String = sequence.iter().take(MAX_SEQUENCE_LENGTH).map(letter).collect();
    let mut domains = Vec::new();
    let mut parts = Vec::from_iter(iter::once(0..sequence.len()));
    while let Some(part) = parts.pop() {
        let Some(mut hit) = Hit::best(&sequence, part.clone()) else { continue };
        let least = if part.len() == sequence.len() {
            LEAST_SCORE_ALONE
        } else {
            LEAST_SCORE_BESIDE_OTHERS
        };
        let confident = hit.confidence >= DEFAULT_MIN_CONFIDENCE;
        if !confident && hit.score < least {
            continue;
        }
        hit.bridge_insertion(&sequence[..part.end]);
        hit.reach_j_motif(&sequence.as_bytes()[..part.end]);
        parts.extend([part.start..hit.start, hit.range().end..part.end]);
        if hit.states.len() >= MIN_SEQUENCE_LENGTH {
            domains.push(Found {
                domain: Domain::new(hit.profile.chain, hit.start, &hit.states),
                confident,
            });
        }
    }
    domains.sort_by_key(|found| found.domain.range.start);
    domains
}
