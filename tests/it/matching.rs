//! Whatever way a model names, orders, joins or repeats its chains, it gets the same scores, and
//! nothing that it leaves out or adds can raise them.

use abag::{
    geometry::{Point, Transform},
    matching::MatchError,
    score::{Capri, ScoreError, Scorer, Scores, Settings},
    structure::{
        AtomName, Chain, Complex, ComplexError, Region, ResidueName, Selection, Side, Structure,
    },
    synthetic::{self, Antibody, Antigen, Model, Quality},
};
use itertools::Itertools;
use rand::prelude::*;

pub fn native(antibody: Antibody, antigen: Antigen) -> Structure {
    synthetic::Complex::new(antibody, antigen, 7).structure()
}

/// A fair model, with chains `A`, `B` and so on.
pub fn model_of(native: &Structure, seed: u64) -> Structure {
    Model::new(native, &["H", "L"], Quality::displaced(2.0), seed).structure
}

fn scorer_with(native: &Structure, change: impl FnOnce(&mut Settings)) -> Scorer {
    let mut settings = Settings::default();
    change(&mut settings);
    Scorer::new(Complex::new(native.clone(), &Selection::default()).unwrap(), &settings)
}

fn scorer(native: &Structure) -> Scorer {
    scorer_with(native, |_| {})
}

fn dockq(scores: &Scores) -> f64 {
    scores.get("dockq").unwrap()
}

#[track_caller]
fn assert_same(a: &Scores, b: &Scores) {
    for ((column, a), (_, b)) in a.iter().zip(b.iter()) {
        assert!(
            a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() < 1e-3),
            "{column}: {a:?} and {b:?}"
        );
    }
}

fn moved(chain: &Chain, id: &str, motion: Transform) -> Chain {
    let mut copy = Chain::protein(id, chain.residues.clone());
    copy.transform(&motion);
    copy
}

fn far() -> Transform {
    Transform::from_translation(Point::X * 300.0)
}

#[test]
fn every_kind_of_reference_scores_one_against_itself_under_other_names() {
    let kinds = [Antibody::Fv, Antibody::Fab, Antibody::Nanobody, Antibody::Scfv];
    for (antibody, antigen) in kinds.into_iter().cartesian_product([
        Antigen::Heterodimer,
        Antigen::Homodimer,
        Antigen::Peptide,
    ]) {
        let native = native(antibody, antigen);
        let mut model = Model::new(&native, &["H", "L"], Quality::default(), 1).structure;
        model.chains.reverse();
        let scores =
            scorer_with(&native, |settings| settings.complete = true).score(model).unwrap();
        for column in [
            "dockq",
            "fnat",
            "tm_score",
            "lddt",
            "ilddt",
            "epitope_f1",
            "aetm",
            "aeitm",
            "coverage",
        ] {
            assert!(scores.get(column).unwrap() > 0.999, "{antibody:?} {antigen:?} {column}");
        }
        assert!(scores.get("cdr_h3_rmsd").unwrap() < 0.01 && scores.capri() == Some(Capri::High));
        assert_eq!(scores.get("cdr_l3_rmsd").is_none(), antibody == Antibody::Nanobody);
    }
}

#[test]
fn chains_may_be_joined_split_tagged_shuffled_or_mutated() {
    let native = native(Antibody::Fab, Antigen::Heterodimer);
    let (scorer, model) = (scorer(&native), model_of(&native, 1));
    let expected = scorer.score(model.clone()).unwrap();
    assert_eq!(expected.mapping, "H:A,L:B,A:C,B:D");
    let edited = |edit: &dyn Fn(&mut Vec<Chain>)| {
        let mut model = model.clone();
        edit(&mut model.chains);
        scorer.score(model).unwrap()
    };
    let join = |chains: &mut Vec<Chain>, to: usize, from: usize| {
        let residues = chains.remove(from).residues;
        chains[to].residues.extend(residues);
    };
    assert_same(&expected, &edited(&|chains| join(chains, 0, 1)));
    assert_same(&expected, &edited(&|chains| join(chains, 2, 3)));
    assert_same(
        &expected,
        &edited(&|chains| chains[..2].iter_mut().for_each(|fab| fab.residues.truncate(135))),
    );
    assert_same(
        &expected,
        &edited(&|chains| {
            let tail = chains[2].residues.split_off(40);
            chains.insert(0, Chain::protein("T", tail));
        }),
    );
    assert_same(
        &expected,
        &edited(&|chains| {
            let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
            for residue in chains.iter_mut().flat_map(|chain| &mut chain.residues) {
                residue.atoms.shuffle(&mut rng);
                (residue.number, residue.label_number) = (rng.random_range(0..9000), None);
            }
        }),
    );
    assert_same(
        &expected,
        &edited(&|chains| {
            for (chain, place) in [(0, 0), (0, 60), (2, 20), (2, 21)] {
                chains[chain].residues[place].letter = b'W';
            }
        }),
    );
    assert_same(
        &expected,
        &edited(&|chains| {
            let stranger = synthetic::Complex::new(Antibody::Fv, Antigen::Monomer, 99).structure();
            chains.extend(
                stranger.chains.iter().map(|chain| moved(chain, &format!("x{}", chain.id), far())),
            );
        }),
    );
}

#[test]
fn a_reference_may_be_merged_and_have_gaps_and_no_sequences() {
    let mut native = native(Antibody::Fv, Antigen::Heterodimer);
    let model = model_of(&native, 2);
    native.chains[2].residues.drain(30..38);
    let expected = scorer(&native).score(model.clone()).unwrap();
    native.header = Default::default();
    for (to, from) in [(2, 3), (0, 1)] {
        let residues = native.chains.remove(from).residues;
        native.chains[to].residues.extend(residues);
    }
    let merged = scorer(&native).score(model).unwrap();
    assert_eq!((merged.mapping.as_str(), merged.get("coverage")), ("H:A,H:B,A:C+D", Some(1.0)));
    assert!((dockq(&merged) - dockq(&expected)).abs() < 1e-9);
}

#[test]
fn a_missed_epitope_gets_no_credit_for_the_heavy_light_interface() {
    let native = native(Antibody::Fv, Antigen::Monomer);
    let mut model = model_of(&native, 1);
    model.chains[2].transform(&far());
    let scores = scorer_with(&native, |settings| settings.per_chain = true).score(model).unwrap();
    assert!(dockq(&scores) < 0.01 && scores.capri() == Some(Capri::Incorrect));
    assert_eq!(
        ["fnat", "epitope_f1", "pdockq", "interface_plddt"].map(|c| scores.get(c).unwrap()),
        [0.0, 0.0, 0.0, 30.0]
    );
    assert!(scores.get("fv_rmsd").unwrap() < 1.0 && scores.get("coverage") == Some(1.0));
    assert_eq!(
        scores.pairs.iter().map(|pair| format!("{}{}", pair.antibody, pair.antigen)).collect_vec(),
        ["HA", "LA"]
    );
}

#[test]
fn the_receptor_is_reported_and_can_be_chosen() {
    let native = native(Antibody::Fv, Antigen::Peptide);
    let [by_size, antibody, antigen] =
        [None, Some(Side::Antibody), Some(Side::Antigen)].map(|side| {
            scorer_with(&native, |settings| settings.receptor = side)
                .score(model_of(&native, 1))
                .unwrap()
        });
    assert_eq!((&by_size, antigen.receptor), (&antibody, Some(Side::Antigen)));
    assert!(
        antigen.get("lrmsd") > antibody.get("lrmsd")
            && antigen.get("irmsd") == antibody.get("irmsd")
    );
}

#[test]
fn each_chain_pair_is_scored_as_a_complex_of_its_own() {
    let native = native(Antibody::Fv, Antigen::Heterodimer);
    let model = model_of(&native, 3);
    let pairs = scorer_with(&native, |settings| settings.per_chain = true)
        .score(model.clone())
        .unwrap()
        .pairs;
    assert_eq!(pairs.len(), 4);
    for pair in pairs {
        let selection = Selection {
            antibody: vec![pair.antibody],
            antigen: vec![pair.antigen],
            region: Region::Fv,
        };
        let alone =
            Scorer::new(Complex::new(native.clone(), &selection).unwrap(), &Settings::default())
                .score(model.clone())
                .unwrap();
        match pair.scores {
            Some(scores) => assert!((dockq(&scores) - dockq(&alone)).abs() < 1e-9),
            None => assert_eq!(alone.get("epitope_f1"), None),
        }
    }
}

/// A nanobody on a ring of identical chains.
fn ring(copies: usize) -> Structure {
    let mut native = native(Antibody::Nanobody, Antigen::Monomer);
    let antigen = native.chains[1].clone();
    let centre = |chain: &Chain| {
        chain.atoms().map(|atom| atom.position).sum::<Point>() / chain.atoms().count() as f32
    };
    let outward = (centre(&native.chains[0]) - centre(&antigen)).normalize();
    let pivot = Transform::from_translation(centre(&antigen) - outward * 6.0 * copies as f32);
    for copy in 1..copies {
        let turn = Transform::from_axis_angle(
            outward.any_orthonormal_vector(),
            std::f32::consts::TAU * copy as f32 / copies as f32,
        );
        native.chains.push(moved(&antigen, &format!("A{copy}"), pivot * turn * pivot.inverse()));
    }
    native
}

fn ring_scorer(native: &Structure, mapping: Option<String>) -> Scorer {
    let antigen = native.chains[1..].iter().map(|chain| chain.id.clone()).collect();
    let mut settings = Settings::default();
    settings.metrics = "dockq".parse().unwrap();
    settings.mapping = mapping.map(|text| text.parse().unwrap()).unwrap_or_default();
    Scorer::new(
        Complex::new(native.clone(), &Selection { antigen, ..Selection::default() }).unwrap(),
        &settings,
    )
}

#[test]
fn identical_chains_get_the_order_with_the_best_dockq() {
    let native = ring(3);
    for seed in 0..3 {
        let model = Model::new(&native, &["H"], Quality::displaced(1.0 + 12.0 * seed as f32), seed)
            .structure;
        let pinned = ["B", "C", "D"].into_iter().permutations(3).map(|order| {
            let mapping = native.chains[1..]
                .iter()
                .zip(order)
                .map(|(chain, id)| format!("{}:{id}", chain.id))
                .join(",");
            let scores = ring_scorer(&native, Some(mapping.clone())).score(model.clone()).unwrap();
            assert_eq!(scores.mapping, format!("H:A,{mapping}"));
            dockq(&scores)
        });
        let best = pinned.fold(0.0, f64::max);
        assert!((dockq(&ring_scorer(&native, None).score(model).unwrap()) - best).abs() < 1e-9);
    }
}

#[test]
fn shuffling_a_dozen_identical_chains_changes_nothing() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(2);
    for copies in [2, 6, 12] {
        let native = ring(copies);
        let (scorer, mut model) = (ring_scorer(&native, None), model_of(&native, 4));
        let in_order = native
            .chains
            .iter()
            .zip(&model.chains)
            .map(|(a, b)| format!("{}:{}", a.id, b.id))
            .join(",");
        let expected = scorer.score(model.clone()).unwrap();
        assert!(
            dockq(&expected)
                >= dockq(&ring_scorer(&native, Some(in_order)).score(model.clone()).unwrap())
        );
        for _ in 0..3 {
            model.chains.shuffle(&mut rng);
            assert_same(&scorer.score(model.clone()).unwrap(), &expected);
        }
    }
}

#[test]
fn spare_copies_buy_no_extra_tries() {
    let native = native(Antibody::Fv, Antigen::Monomer);
    let scorer = scorer(&native);
    let score = |chains: &[&Chain]| {
        scorer
            .score(Structure {
                chains: chains.iter().copied().cloned().collect(),
                ..Default::default()
            })
            .unwrap()
    };
    let [heavy, light, antigen] = &native.chains[..] else { panic!() };
    let misplaced = [moved(heavy, "h", far()), moved(light, "l", far())];
    let (wrong, both) = (
        score(&[&misplaced[0], &misplaced[1], antigen]),
        score(&[&misplaced[0], light, heavy, &misplaced[1], antigen]),
    );
    assert_eq!(both.mapping, "H:h,L:l,A:A;H:H,L:L,A:A");
    assert!((dockq(&both) - (dockq(&wrong) + 1.0) / 2.0).abs() < 1e-6);

    // The antibody sits deep in one copy of the antigen, and a second copy is where it should be.
    let toward = heavy.residues[50].atoms[0].position - antigen.residues[30].atoms[0].position;
    let touched = moved(antigen, "a", Transform::from_translation(toward));
    let alone = score(&[heavy, light, &touched]);
    assert!(dockq(&alone) < 0.3);
    assert_same(&alone, &score(&[heavy, light, antigen, &touched]));
    assert!(dockq(&score(&[heavy, light, &misplaced[1], antigen])) > 0.999);
}

#[test]
fn leaving_things_out_buys_nothing() {
    let native = native(Antibody::Fv, Antigen::Heterodimer);
    let (strict, lenient) =
        (scorer_with(&native, |settings| settings.complete = true), scorer(&native));
    let edited = |edit: &dyn Fn(&mut Vec<Chain>)| {
        let mut model = model_of(&native, 5);
        edit(&mut model.chains);
        model
    };
    let cuts: [fn(&mut Vec<Chain>); 5] = [
        |chains| drop(chains[0].residues.drain(95..107)),
        |chains| drop(chains[2].residues.drain(..6)),
        |chains| chains[1].residues[50].atoms.retain(|atom| atom.name != AtomName::N),
        |chains| drop(chains.remove(1)),
        |chains| drop(chains.remove(3)),
    ];
    for cut in cuts {
        assert!(matches!(strict.score(edited(&cut)), Err(ScoreError::Incomplete { .. })));
        assert!(lenient.score(edited(&cut)).unwrap().get("coverage").unwrap() < 1.0);
    }
    assert!(strict.score(edited(&|chains| drop(chains[2].residues.drain(..5)))).is_ok());
    let only_alphas = edited(&|chains| {
        chains
            .iter_mut()
            .flat_map(|c| &mut c.residues)
            .for_each(|r| r.atoms.retain(|a| a.name == AtomName::CA))
    });
    assert!(matches!(lenient.score(only_alphas), Err(ScoreError::Incomplete { .. })));
    let no_side_chains = edited(&|chains| {
        chains.iter_mut().flat_map(|c| &mut c.residues).for_each(|r| r.atoms.truncate(4))
    });
    assert!(
        strict.score(no_side_chains).unwrap().get("lddt")
            < strict.score(edited(&|_| {})).unwrap().get("lddt")
    );
}

#[test]
fn another_antibody_or_a_nucleic_acid_matches_nothing() {
    let native = native(Antibody::Fv, Antigen::Peptide);
    let mut other = model_of(&native, 1);
    for chain in &mut other.chains[..2] {
        [27..33, 50..56, 92..102]
            .into_iter()
            .flatten()
            .for_each(|place| chain.residues[place].letter = b'H');
    }
    let absent = |result, name| matches!(result, Err(ScoreError::Unmatched(MatchError::Absent { side, .. })) if side == name);
    assert!(absent(scorer(&native).score(other.clone()), "antibody"));
    assert!(scorer_with(&native, |settings| settings.min_identity = 0.6).score(other).is_ok());

    let mut variant = model_of(&native, 1);
    variant.chains[2].residues[4..6].iter_mut().for_each(|residue| residue.letter = b'U');
    assert_eq!(scorer(&native).score(variant).unwrap().get("coverage"), Some(1.0));

    let mut dna = model_of(&native, 1);
    for residue in &mut dna.chains[2].residues {
        residue.name = ResidueName::new("DA");
        residue
            .atoms
            .iter_mut()
            .zip(["P", "O5'", "C5'", "C4'", "C3'"])
            .for_each(|(atom, name)| atom.name = AtomName::new(name));
    }
    assert!(absent(
        scorer(&native).score(Structure::parse(dna.to_mmcif().as_bytes()).unwrap()),
        "antigen"
    ));
}

#[test]
fn a_reference_that_is_unclear_says_what_to_name() {
    let mut crystal = native(Antibody::Fv, Antigen::Monomer);
    let find = |structure: &Structure| Complex::new(structure.clone(), &Selection::default());
    let with = |other: &Structure| {
        other.chains.iter().map(|chain| moved(chain, &chain.id.to_lowercase(), far())).collect_vec()
    };
    crystal.chains.extend(with(&crystal));
    let complex = find(&crystal).unwrap();
    assert_eq!((complex.antibody_chains().len(), complex.antigen_chains().len()), (2, 1));
    crystal.chains.truncate(3);
    crystal.chains.extend(with(
        &synthetic::Complex::new(Antibody::Nanobody, Antigen::Monomer, 8).structure(),
    ));
    assert_eq!(find(&crystal).unwrap_err(), ComplexError::SeveralAntibodies("H,L and h".into()));
    assert!(matches!(
        find(&native(Antibody::Fv, Antigen::Unbound)),
        Err(ComplexError::NoAntigen(_))
    ));
    let named = Selection { antibody: vec!["Z".into()], ..Selection::default() };
    assert!(
        Complex::new(crystal, &named)
            .unwrap_err()
            .to_string()
            .contains("its protein chains are H, L, A, h, a")
    );
}

#[test]
fn a_moved_loop_shows_in_its_own_rmsd_under_each_scheme() {
    let native = native(Antibody::Fv, Antigen::Monomer);
    let cdr = abag::sequence::find_domains(native.chains[0].sequence())[0].cdrs[2].clone();
    let mut model = native.clone();
    // Every scheme has these residues inside CDR-H3.
    let inner = cdr.start + 3..cdr.end - 2;
    model.chains[0].residues[inner.clone()]
        .iter_mut()
        .flat_map(|r| &mut r.atoms)
        .for_each(|atom| atom.position.x += 3.0);
    for scheme in ["imgt", "kabat", "chothia", "aho"].map(|name| name.parse().unwrap()) {
        let scores =
            scorer_with(&native, |settings| settings.scheme = scheme).score(model.clone()).unwrap();
        let length =
            abag::sequence::find_domains(native.chains[0].sequence())[0].cdrs_in(scheme)[2].len();
        assert!(
            (scores.get("cdr_h3_rmsd").unwrap()
                - 3.0 * (inner.len() as f64 / length as f64).sqrt())
            .abs()
                < 1e-3
        );
        assert!(
            scores.get("cdr_h2_rmsd").unwrap() < 1e-3 && scores.get("cdr_l3_rmsd").unwrap() < 1e-3
        );
    }
}

#[test]
#[cfg(feature = "pdbtbx")]
fn a_structure_from_pdbtbx_scores_the_same() {
    let native = native(Antibody::Fv, Antigen::Monomer);
    let text = model_of(&native, 1).to_pdb().unwrap();
    let mut options = pdbtbx::ReadOptions::new();
    options.set_format(pdbtbx::Format::Pdb).set_level(pdbtbx::StrictnessLevel::Loose);
    let (theirs, _) = options.read_raw(std::io::BufReader::new(text.as_bytes())).unwrap();
    let [theirs, ours] = [Structure::try_from(&theirs), Structure::parse(text.as_bytes())]
        .map(|s| scorer(&native).score(s.unwrap()).unwrap());
    assert_same(&theirs, &ours);
}
