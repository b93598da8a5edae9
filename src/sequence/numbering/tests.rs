use rand::prelude::*;

use super::{hit::PROFILES, *};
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
fn a_graft_in_the_framework_does_not_end_the_domain() {
    let knob = "GTCPDGYTRTNYYCRRDGCGSWCNGAERQQPCIRGPCCCDLTYRTG"; // 8c7j
    let domain = VH.replace("DTSKN", &format!("DTS{knob}KN"));
    let chain = format!("{domain}{CH1}");
    assert_eq!(parts(&chain), [(Heavy, &domain[..])]);
    assert_eq!(&chain[find_antibody_domains(&chain)[0].cdrs[2].clone()], "SRWGGDGFYAMDY");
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
fn the_scan_leads_to_the_alignment_that_immunum_finds_unaided() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(2);
    for _ in 0..200 {
        let mut domain = [VH, VL].choose(&mut rng).unwrap().to_string();
        for _ in 0..rng.random_range(0..30) {
            let (at, from) = (rng.random_range(0..domain.len() - 10), rng.random_range(0..90));
            domain.replace_range(
                at..at + 1,
                &CH1[from..from + [1, 1, 1, 1, 1, 1, 1, 1, 0, 2].choose(&mut rng).unwrap()],
            );
        }
        let [before, after] =
            [(); 2].map(|()| CL[rng.random_range(0..CL.len())..].repeat(rng.random_range(0..4)));
        let chain = format!("{before}{domain}{after}");
        let unaided =
            PROFILES.iter().filter_map(|profile| Hit::aligned(profile, &chain, 0..chain.len()));
        let unaided = unaided.max_by(|a, b| a.score.total_cmp(&b.score)).unwrap();
        let Some(found) = Hit::best(&chain, 0..chain.len()) else {
            assert!(unaided.score < LEAST_SCORE_ALONE, "{chain}");
            continue;
        };
        assert_eq!(
            (found.profile.chain, found.start),
            (unaided.profile.chain, unaided.start),
            "{chain}"
        );
        assert!((found.score - unaided.score).abs() < 0.5, "{chain}");
    }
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
                let inner = domain.cdrs_in(scheme).into_iter().flat_map(|cdr| [cdr.start, cdr.end]);
                let limits = [end, domain.range.start].into_iter().chain(inner);
                assert!(limits.chain([domain.range.end, chain.len()]).is_sorted(), "{domain:?}");
            }
            end = domain.range.end;
        }
    }
}
