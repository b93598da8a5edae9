//! Finds variable domains by aligning a chain to immunum's heavy, kappa and lambda profiles.
//!
//! The best alignment is taken first, then the residues on each side of it are searched in turn.

mod scan;
#[cfg(test)]
mod tests;

use std::{iter, ops::Range, sync::LazyLock};

use immunum::{
    Chain, DEFAULT_MIN_CONFIDENCE, ScoringMatrix,
    alignment::AlignedPosition::{self, Aligned, Insertion},
    annotator::{MAX_SEQUENCE_LENGTH, MIN_SEQUENCE_LENGTH},
    scoring::PositionScores,
};

use super::Domain;
use scan::Scanner;

/// IMGT positions: the cysteine before CDR3, and the first residue of the J motif after it.
const SECOND_CYSTEINE: u8 = 104;
const J_MOTIF: u8 = 118;
/// Bovine CDR-H3s, the longest known, have about 70 residues.
const LONGEST_CDR3: usize = 100;
const LONGEST_DOMAIN: usize = 140 + LONGEST_CDR3;
/// immunum aligns up to a chain's last residue unless stopping early gains this much.
const TAIL_ALLOWANCE: f32 = 42.0;
/// The scan's scores are no further than this from the exact ones.
const ROUNDING: f32 = 6.0;
/// How well a J motif fits, as a share of the best possible score.
const SURE_J_MOTIF: f32 = 0.7;
const POSSIBLE_J_MOTIF: f32 = 0.45;
/// Alignment scores that stand in for confidence on a known antibody chain. Constant domains and
/// linkers reach about 30; other V-set domains, such as PD-1's or a T-cell receptor's, about 140.
const LEAST_SCORE_ALONE: f32 = 50.0;
const LEAST_SCORE_BESIDE_OTHERS: f32 = 150.0;

struct Profile {
    chain: Chain,
    positions: Vec<PositionScores>,
}

impl Profile {
    fn last_framework(&self) -> &[PositionScores] {
        &self.positions[self.positions.partition_point(|at| at.position < J_MOTIF)..]
    }

    fn j_motif_fit(&self, residues: &[u8]) -> f32 {
        let framework = self.last_framework();
        let score: f32 =
            framework.iter().zip(residues).map(|(at, &residue)| at.score_for(residue)).sum();
        score / framework.iter().map(|at| at.max_score).sum::<f32>()
    }
}

static PROFILES: LazyLock<[Profile; 3]> = LazyLock::new(|| {
    [Chain::IGH, Chain::IGK, Chain::IGL]
        .map(|chain| Profile { chain, positions: ScoringMatrix::load(chain).positions })
});

static SCANNER: LazyLock<Scanner> =
    LazyLock::new(|| Scanner::new(PROFILES.each_ref().map(|profile| &profile.positions[..])));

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

/// An alignment to a profile, with one state for each residue from `start` on.
struct Hit {
    profile: &'static Profile,
    start: usize,
    states: Vec<AlignedPosition>,
    score: f32,
    confidence: f32,
}

impl Hit {
    fn best(sequence: &str, part: Range<usize>) -> Option<Self> {
        if part.len() < MIN_SEQUENCE_LENGTH {
            return None;
        }
        let reaches = SCANNER.scan(sequence[part.clone()].as_bytes());
        let top = reaches.iter().map(|reach| reach.score).fold(LEAST_SCORE_ALONE, f32::max);
        let contenders =
            PROFILES.iter().zip(reaches).filter(|(_, reach)| reach.score >= top - ROUNDING);
        let hits = contenders.filter_map(|(profile, reach)| {
            let runs_on = reach.score_to_last >= reach.score - TAIL_ALLOWANCE - ROUNDING;
            let end = if runs_on { part.end } else { part.start + reach.end };
            Self::aligned(
                profile,
                sequence,
                part.start + reach.end.saturating_sub(LONGEST_DOMAIN)..end,
            )
        });
        hits.reduce(|best, next| if next.score > best.score { next } else { best })
    }

    fn aligned(profile: &'static Profile, sequence: &str, part: Range<usize>) -> Option<Self> {
        let alignment = immunum::align(&sequence[part.clone()], &profile.positions, None);
        let is_aligned = |state: &AlignedPosition| matches!(state, Aligned(_));
        let first = alignment.positions.iter().position(is_aligned)?;
        let last = alignment.positions.iter().rposition(is_aligned)?;
        let states = alignment.positions[first..=last].to_vec();
        let plausible = states.split(is_aligned).all(|inserted| inserted.len() <= LONGEST_CDR3);
        plausible.then_some(Self {
            profile,
            start: part.start + first,
            states,
            score: alignment.score,
            confidence: alignment.confidence_score / alignment.max_confidence_score,
        })
    }

    fn range(&self) -> Range<usize> {
        self.start..self.start + self.states.len()
    }

    /// Ends the domain at its best J motif. After a long CDR3 the alignment may have stopped early,
    /// or taken the start of the constant domain for a mutated motif.
    fn reach_j_motif(&mut self, sequence: &[u8]) {
        let place = |position| self.states.iter().position(|&state| state == Aligned(position));
        let Some(cysteine) = place(SECOND_CYSTEINE) else { return };
        let cdr3 = self.start + cysteine + 1;
        // A mutated lambda chain may align best as a kappa, so any profile's motif will do.
        let fit =
            |at: usize| PROFILES.iter().map(|p| p.j_motif_fit(&sequence[at..])).fold(0.0, f32::max);
        let aligned = place(J_MOTIF).map_or(0.0, |at| fit(self.start + at));
        if aligned >= SURE_J_MOTIF {
            return;
        }
        let starts = cdr3 + 1..sequence.len().min(cdr3 + LONGEST_CDR3);
        let best = starts
            .map(|at| (at, fit(at)))
            .reduce(|best, next| if next.1 > best.1 { next } else { best });
        let Some((motif, _)) = best.filter(|&(_, fit)| fit > aligned.max(POSSIBLE_J_MOTIF)) else {
            return;
        };
        // Schemes number a CDR by its length alone, so its residues need no finer states.
        let loop_states =
            (SECOND_CYSTEINE + 1..J_MOTIF).map(Aligned).chain(iter::repeat(Insertion()));
        let framework = self.profile.last_framework().iter().map(|at| Aligned(at.position));
        self.states.truncate(cysteine + 1);
        self.states
            .extend(loop_states.take(motif - cdr3).chain(framework.take(sequence.len() - motif)));
    }
}
