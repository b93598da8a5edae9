//! Finds variable domains by aligning a chain to immunum's heavy, kappa and lambda profiles.
//!
//! The best alignment is taken first, then the residues on each side of it are searched in turn.

use std::{iter, ops::Range, sync::LazyLock};

use immunum::{
    Chain, DEFAULT_MIN_CONFIDENCE, ScoringMatrix,
    alignment::AlignedPosition::{self, Aligned, Insertion},
    annotator::{MAX_SEQUENCE_LENGTH, MIN_SEQUENCE_LENGTH},
    scoring::PositionScores,
};

use super::Domain;

/// IMGT positions: the cysteine before CDR3, and the first residue of the J motif after it.
const SECOND_CYSTEINE: u8 = 104;
const J_MOTIF: u8 = 118;
/// Bovine CDR-H3s, the longest known, have about 70 residues.
const LONGEST_CDR3: usize = 100;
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
        let (profile, alignment) = (PROFILES.iter())
            .map(|profile| {
                (profile, immunum::align(&sequence[part.clone()], &profile.positions, None))
            })
            .reduce(|best, next| if next.1.score > best.1.score { next } else { best })?;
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

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;
    use crate::sequence::{DomainKind::*, Scheme};

    // Trastuzumab, as in PDB entry 1n8z.
    const VH: &str = "EVQLVESGGGLVQPGGSLRLSCAASGFNIKDTYIHWVRQAPGKGLEWVARIYPTNGYTRYADSVKGRFTISADTSKNTAYLQMNSLRAEDTAVYYCSRWGGDGFYAMDYWGQGTLVTVSS";
    const VL: &str = "DIQMTQSPSSLSASVGDRVTITCRASQDVNTAVAWYQQKPGKAPKLLIYSASFLYSGVPSRFSGSRSGTDFTLTISSLQPEDFATYYCQQHYTTPPTFGQGTKVEIK";
    const CH1: &str = "ASTKGPSVFPLAPSSKSTSGGTAALGCLVKDYFPEPVTVSWNSGALTSGVHTFPAVLQSSGLYSLSSVVTVPSSSLGTQTYICNVNHKPSNTKVDKKVEP";
    const CL: &str = "RTVAAPSVFIFPPSDEQLKSGTASVVCLLNNFYPREAKVQWKVDNALQSGNSQESVTEQDSKDSTYSLSSTLTLSKADYEKHKVYACEVTHQGLSSPVTKSFNRGEC";
    const LINKER: &str = "GGGGSGGGGSGGGGSGGGGSGGGGSGGGGSGGGGS";

    fn parts(chain: &str) -> Vec<(crate::sequence::DomainKind, &str)> {
        find_antibody_domains(chain).into_iter().map(|d| (d.kind, &chain[d.range])).collect()
    }

    #[test]
    fn each_scheme_has_its_published_loops() {
        for (chain, scheme, loops) in [
            (VH, Scheme::Imgt, ["GFNIKDTY", "IYPTNGYT", "SRWGGDGFYAMDY"]),
            (VH, Scheme::Kabat, ["DTYIH", "RIYPTNGYTRYADSVKG", "WGGDGFYAMDY"]),
            (VH, Scheme::Chothia, ["GFNIKDT", "YPTNGY", "WGGDGFYAMDY"]),
            (VH, Scheme::Aho, ["AASGFNIKDTYIH", "RIYPTNGYTRYADSVKG", "SRWGGDGFYAMDY"]),
            (VL, Scheme::Imgt, ["QDVNTA", "SAS", "QQHYTTPPT"]),
            (VL, Scheme::Kabat, ["RASQDVNTAVA", "SASFLYS", "QQHYTTPPT"]),
            (VL, Scheme::Aho, ["RASQDVNTAVA", "YSASFLYSGVPS", "QQHYTTPPT"]),
        ] {
            assert_eq!(
                find_domains(chain)[0].cdrs_in(scheme).map(|cdr| &chain[cdr]),
                loops,
                "{scheme}"
            );
        }
    }

    #[test]
    fn constructs_give_their_domains_and_no_others() {
        assert_eq!(
            parts(&format!("MHHHHHHENLYFQG{VH}{LINKER}{VL}AAAHHHHHH")),
            [(Heavy, VH), (Light, VL)]
        );
        assert_eq!(parts(&format!("{VL}GGGGS{VH}{CH1}")), [(Light, VL), (Heavy, VH)]);
        assert_eq!(parts(&format!("{CL}{VH}{LINKER}{VH}{CH1}")), [(Heavy, VH), (Heavy, VH)]);
        for other in [CH1, CL, LINKER, ""] {
            assert_eq!(parts(other), []);
        }
    }

    #[test]
    fn long_loops_reach_the_j_motif() {
        for cdr3 in [
            "AKDVGDYKSDEWGTEYYDISISYPIQDPRAMVGAFDL", // 4ocr
            "LTGSKHRLSDYFLYNEYGPNYEEWGDYLATLDV",     // 9d3d
            "TTVHQETRKTCSDGYIAVDSCGRGQSDGCVNDCNSCYYGWRNCRRQPAIHSYEFHVDA", // 4k3e
        ] {
            let domain = VH.replace("SRWGGDGFYAMDY", cdr3);
            let chain = format!("{domain}{CH1}");
            assert_eq!(parts(&chain), [(Heavy, &domain[..])]);
            let found = &find_domains(&chain)[0];
            assert_eq!(&chain[found.cdrs[2].clone()], cdr3);
            assert_eq!(&chain[found.cdrs_in(Scheme::Kabat)[2].clone()], &cdr3[2..]);
        }
    }

    #[test]
    fn a_known_antibody_needs_no_confidence() {
        let chain = format!(
            "EVQLVESGPVMRKPGSSMKISCATSGYNFRDFSIHWVRFNRRYGFEWIGWIKPMWGAVNYARQLQGRVSMSRLFSQDLYYPDRGTAYLEFSGLTSADTADYFCVRRGSSCPHCGDFHFEHWGQGTAVVVSA{CH1}"
        ); // 4jb9
        assert_eq!(find_domains(&chain), []);
        assert_eq!(parts(&chain), [(Heavy, &chain[..131])]);
    }

    #[test]
    fn ranges_nest_and_never_overlap_on_any_input() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..300 {
            let mut chain = Vec::new();
            for _ in 0..rng.random_range(0..6) {
                let piece = [VH, VL, CH1, LINKER, "é-*xx"].choose(&mut rng).unwrap().as_bytes();
                let mut cut = || rng.random_range(0..=piece.len() / 2) * rng.random_range(0..2);
                chain.extend(&piece[cut()..piece.len() - cut()]);
            }
            let mut end = 0;
            for domain in find_antibody_domains(&chain) {
                for scheme in [Scheme::Imgt, Scheme::Kabat, Scheme::Chothia, Scheme::Aho] {
                    let inner =
                        domain.cdrs_in(scheme).into_iter().flat_map(|cdr| [cdr.start, cdr.end]);
                    let limits = [end, domain.range.start].into_iter().chain(inner);
                    assert!(
                        limits.chain([domain.range.end, chain.len()]).is_sorted(),
                        "{domain:?}"
                    );
                }
                end = domain.range.end;
            }
        }
    }
}
