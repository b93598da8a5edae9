//! One domain's alignment to a profile, and its repair where a long loop cut it short.

use std::{iter, ops::Range, sync::LazyLock};

use immunum::{
    Chain, ScoringMatrix,
    alignment::AlignedPosition::{self, Aligned, Insertion},
    annotator::MIN_SEQUENCE_LENGTH,
    scoring::PositionScores,
};

use super::{LEAST_SCORE_ALONE, scan::Scanner};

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

pub(super) struct Profile {
    pub chain: Chain,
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

pub(super) static PROFILES: LazyLock<[Profile; 3]> = LazyLock::new(|| {
    [Chain::IGH, Chain::IGK, Chain::IGL]
        .map(|chain| Profile { chain, positions: ScoringMatrix::load(chain).positions })
});

static SCANNER: LazyLock<Scanner> =
    LazyLock::new(|| Scanner::new(PROFILES.each_ref().map(|profile| &profile.positions[..])));

/// An alignment to a profile, with one state for each residue from `start` on.
pub(super) struct Hit {
    pub profile: &'static Profile,
    pub start: usize,
    pub states: Vec<AlignedPosition>,
    pub score: f32,
    pub confidence: f32,
}

impl Hit {
    pub fn best(sequence: &str, part: Range<usize>) -> Option<Self> {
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

    pub fn aligned(profile: &'static Profile, sequence: &str, part: Range<usize>) -> Option<Self> {
        let alignment = immunum::align(&sequence[part.clone()], &profile.positions, None);
        let first = alignment.positions.iter().position(is_aligned)?;
        let last = alignment.positions.iter().rposition(is_aligned)?;
        let states = alignment.positions[first..=last].to_vec();
        is_plausible(&states).then_some(Self {
            profile,
            start: part.start + first,
            states,
            score: alignment.score,
            confidence: alignment.confidence_score / alignment.max_confidence_score,
        })
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.states.len()
    }

    /// Joins on the rest of a domain that a graft interrupts before CDR3, where stopping was cheaper.
    pub fn bridge_insertion(&mut self, sequence: &str) {
        let Some(&Aligned(last @ ..SECOND_CYSTEINE)) = self.states.last() else { return };
        let end = self.range().end;
        let rest = &sequence[end..sequence.len().min(end + LONGEST_DOMAIN)];
        let positions = &self.profile.positions;
        let later = &positions[positions.partition_point(|at| at.position <= last)..];
        if rest.len() >= MIN_SEQUENCE_LENGTH
            && let tail = immunum::align(rest, later, None)
            && tail.score >= LEAST_SCORE_ALONE
            && let Some(last) = tail.positions.iter().rposition(is_aligned)
            && is_plausible(&tail.positions[..=last])
        {
            self.states.extend(&tail.positions[..=last]);
        }
    }

    /// Ends the domain at its best J motif. After a long CDR3 the alignment may have stopped early,
    /// or taken the start of the constant domain for a mutated motif.
    pub fn reach_j_motif(&mut self, sequence: &[u8]) {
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

fn is_aligned(state: &AlignedPosition) -> bool {
    matches!(state, Aligned(_))
}

/// Whether no scheme runs out of insertion codes on it.
fn is_plausible(states: &[AlignedPosition]) -> bool {
    states.iter().filter(|state| !is_aligned(state)).count() <= LONGEST_CDR3
}
