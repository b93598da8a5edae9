//! Each rule and each preset, on entries made to sit just either side of it.

use abag::{
    geometry::{Point, Transform},
    release::Release,
    structure::{
        Assembly, AssemblyPart, Atom, Chain, ChainKind, Operator, Residue, ResidueName, Structure,
    },
    synthetic::{Antibody, Antigen, Complex},
};

use crate::{
    entries::{
        AFTER, BEFORE, Entries, build, cdrs, complex, mutate, respell, verdicts, with_antigen_of,
    },
    support::rows,
};

fn at_resolution(mut structure: Structure, resolution: f64) -> Structure {
    structure.header.resolution = Some(resolution);
    structure
}

fn rename(structure: &mut Structure, id: &str, index: usize, name: &str) {
    let chain = structure.chains.iter_mut().find(|chain| chain.id == id).unwrap();
    chain.residues[index].name = ResidueName::new(name);
    structure.header.sequences.iter_mut().find(|s| s.chain == id).unwrap().residues[index] =
        ResidueName::new(name);
}

fn without_antigen_residues(mut structure: Structure, count: usize) -> Structure {
    let paratope = structure.chains[0].residues[100].atoms[0].position;
    let antigen = &mut structure.chains[2].residues;
    antigen.sort_by_key(|residue| residue.atoms[0].position.distance(paratope) as u32);
    antigen.truncate(antigen.len() - count);
    antigen.sort_by_key(|residue| residue.number);
    structure
}

#[test]
fn the_cutoff_day_is_seen_and_the_next_is_not() {
    let mut entries = Entries::new();
    for (id, released, seed) in [
        ("2day", "2021-09-30", 1),
        ("3aft", "2021-10-01", 2),
        ("4rep", AFTER, 1),
        ("5end", "2023-01-02", 3),
    ] {
        entries.add(id, released, complex(seed));
    }
    let ledger = build(&entries.sync(), "r", "--until 2023-01-01");
    assert_eq!(verdicts(ledger.values()), "3aft_h kept, 4rep_h leakage 2day");
}

#[test]
fn a_leak_names_the_earliest_of_the_nearest_whatever_became_of_it() {
    let mut entries = Entries::new();
    let mut obsolete = complex(1);
    obsolete.header.obsoleted_by = Some(Vec::new());
    entries.add("2lat", BEFORE, complex(1));
    entries.add_listing("9ear", "2019-01-01", obsolete.clone(), ["H", "L", "NA"]);
    entries.add("3new", AFTER, complex(1));
    entries.add("4obs", AFTER, obsolete);
    let scratch = entries.sync();
    assert_eq!(verdicts(build(&scratch, "r", "").values()), "3new_h leakage 9ear, 4obs_h obsolete");
    assert_eq!(build(&scratch, "bound", "--protocol fromm-2025")["3new_h"]["nearest"], "2lat");
}

#[test]
fn a_domain_that_sabdab_does_not_list_is_seen_too() {
    let (mut entries, mut crowded, hidden) = (Entries::new(), complex(1), complex(2));
    for (mut chain, mut deposited) in
        hidden.chains.iter().cloned().zip(hidden.header.sequences.clone()).take(2)
    {
        chain.id = chain.id.to_lowercase();
        (chain.label, deposited.chain) = (format!("{}X", chain.label), chain.id.clone());
        crowded.chains.push(chain);
        crowded.header.sequences.push(deposited);
    }
    entries.add("2two", BEFORE, crowded);
    entries.add("3new", AFTER, hidden);
    let scratch = entries.sync();
    scratch.write("all.toml", "leakage.antibody.regions = ['all-cdrs']");
    assert_eq!(
        verdicts(build(&scratch, "r", "--protocol all.toml").values()),
        "3new_h leakage 2two"
    );
}

#[test]
fn a_successor_takes_its_predecessors_date_or_is_no_target() {
    let mut entries = Entries::new();
    for (id, older, seed) in [("2suc", "1old", 1), ("3unk", "1zzz", 2)] {
        let mut successor = complex(seed);
        successor.header.supersedes = vec![older.parse().unwrap()];
        entries.add(id, AFTER, successor);
    }
    entries.add("4new", AFTER, complex(1));
    let ledger = build(&entries.sync(), "r", "--allow-incomplete");
    assert_eq!(verdicts(ledger.values()), "3unk_h no-data, 4new_h leakage 2suc");
}

#[test]
fn exactly_the_threshold_is_similar_only_where_a_protocol_says_so() {
    let mut entries = Entries::new();
    entries.add("2one", AFTER, complex(1));
    for (id, seed, changes) in [("3lie", 2, 20), ("4ove", 3, 19)] {
        let mut other = at_resolution(with_antigen_of(complex(seed), &complex(1)), 2.5);
        mutate(&mut other, "A", (0..changes).map(|i| 4 * i + 5 + seed as usize));
        entries.add(id, AFTER, other);
    }
    let scratch = entries.sync();
    let ledger = build(&scratch, "r", "");
    assert_eq!(verdicts(ledger.values()), "2one_h kept, 3lie_h kept, 4ove_h redundant 2one_h");
    assert_eq!([&ledger["4ove_h"]["value"], &ledger["4ove_h"]["threshold"]], ["0.81", "0.8"]);
    scratch.write("least.toml", "redundancy.antigen.inclusive = true");
    assert_eq!(build(&scratch, "least", "--protocol least.toml")["3lie_h"]["value"], "0.8");
    assert!(
        build(&scratch, "diverse", "--protocol diverse")
            .values()
            .all(|row| row["outcome"] == "kept")
    );
    let clusters: Vec<_> = rows(scratch.path("diverse/targets.csv"))
        .iter()
        .map(|row| row["antigen_cluster"].clone())
        .collect();
    assert_eq!(clusters, ["2one_h", "3lie_h", "2one_h"]);
}

#[test]
fn the_best_of_a_cluster_is_kept_unless_an_older_release_had_another() {
    let mut entries = Entries::new();
    entries.add("2gap", "2022-01-01", at_resolution(without_antigen_residues(complex(1), 2), 1.0));
    entries.add("3blu", AFTER, at_resolution(complex(1), 3.5));
    entries.add("4bes", AFTER, complex(1));
    entries.add("5tie", AFTER, complex(1));
    let scratch = entries.sync();
    assert_eq!(
        verdicts(build(&scratch, "r", "").values()),
        "2gap_h redundant 4bes_h, 3blu_h redundant 4bes_h, 4bes_h kept, 5tie_h redundant 4bes_h"
    );
    build(&scratch, "older", "--until 2022-06-01");
    assert_eq!(build(&scratch, "newer", "--keep older")["4bes_h"]["nearest"], "2gap_h");
    let later = scratch.run("build --offline --cutoff 2022-06-01 --keep older --out later");
    assert!(later.err.contains("no longer qualify: 2gap_h"), "{}", later.err);
}

#[test]
fn nonstandard_residues_are_trimmed_at_the_ends_and_mse_is_methionine() {
    let mut entries = Entries::new();
    for (id, seed, index, name) in
        [("2end", 1, 0, "ACE"), ("3mid", 2, 50, "SEP"), ("4mse", 3, 50, "MSE")]
    {
        let mut structure = complex(seed);
        rename(&mut structure, "A", index, name);
        entries.add(id, AFTER, structure);
    }
    let scratch = entries.sync();
    assert_eq!(
        verdicts(build(&scratch, "r", "").values()),
        "2end_h kept, 3mid_h nonstandard, 4mse_h kept"
    );
    let release = Release::open(scratch.path("r")).unwrap();
    let [trimmed, selenium] = release.targets() else { panic!("two targets") };
    assert_eq!(trimmed.records[2].sequence, complex(1).chains[2].sequence()[1..]);
    assert_eq!(release.reference(selenium).unwrap().chains[2].residues[50].name.as_str(), "MET");
    assert_eq!(build(&scratch, "fromm", "--protocol fromm-2025")["4mse_h"]["rule"], "nonstandard");
    assert_eq!(build(&scratch, "yin", "--protocol yin-2024")["3mid_h"]["outcome"], "kept");
}

#[test]
fn a_tenth_of_a_chain_may_be_missing() {
    let mut entries = Entries::new();
    entries.add("2ten", AFTER, without_antigen_residues(complex(1), 10));
    entries.add("3ove", AFTER, without_antigen_residues(complex(2), 11));
    let scratch = entries.sync();
    let ledger = build(&scratch, "r", "");
    assert_eq!(verdicts(ledger.values()), "2ten_h kept, 3ove_h missing");
    assert_eq!(ledger["3ove_h"]["value"], "0.11");
    assert_eq!(build(&scratch, "yin", "--protocol yin-2024")["3ove_h"]["outcome"], "kept");
}

/// The antigen is deposited far away, and the last of a thousand operators brings it back.
fn in_a_lattice(mut structure: Structure) -> Structure {
    let shift = |step: usize| {
        Transform::from_translation(Point::new(
            200.0 * (step % 32) as f32,
            200.0 * (step / 32) as f32,
            0.0,
        ))
    };
    structure.chains[2].transform(&shift(999).inverse());
    let operators =
        (0..1000).map(|step| Operator { id: step.to_string(), transform: shift(step) }).collect();
    let labels = structure.chains.iter().map(|chain| chain.label.clone()).collect();
    structure.header.assemblies =
        vec![Assembly { id: "1".into(), parts: vec![AssemblyPart { labels, operators }] }];
    structure
}

#[test]
fn the_assembly_is_repaired_excluded_or_ignored() {
    let (mut entries, mut apart) = (Entries::new(), complex(2));
    apart.chains[2].transform(&Transform::from_translation(Point::X * 200.0));
    entries.add("2sym", AFTER, in_a_lattice(complex(1)));
    entries.add("3far", AFTER, apart);
    entries.add("4dim", AFTER, Complex::new(Antibody::Fv, Antigen::Heterodimer, 3).structure());
    let scratch = entries.sync();
    assert_eq!(
        verdicts(build(&scratch, "r", "").values()),
        "2sym_h kept, 3far_h assembly, 4dim_h kept"
    );
    let targets = rows(scratch.path("r/targets.csv"));
    assert_eq!([0, 1].map(|i| &targets[i]["antigen_source"]), ["A-1000", "A|B"]);
    let release = Release::open(scratch.path("r")).unwrap();
    let (found, bound) = (release.reference(&release.targets()[0]).unwrap(), complex(1));
    assert!(
        found.chains[2]
            .atoms()
            .zip(bound.chains[2].atoms())
            .all(|(a, b)| a.position.distance(b.position) < 0.01)
    );
    assert!(
        build(&scratch, "yin", "--protocol yin-2024").values().all(|row| row["rule"] == "assembly")
    );
    assert!(
        build(&scratch, "fromm", "--protocol fromm-2025")
            .values()
            .all(|row| row["outcome"] == "kept")
    );
}

#[test]
fn a_chain_that_the_assembly_adds_can_leak() {
    let (mut entries, dimer) =
        (Entries::new(), Complex::new(Antibody::Fv, Antigen::Heterodimer, 3));
    let (dimer, mut seen) = (dimer.with_antigen_length(100).structure(), complex(1));
    respell(&mut seen, "A", 0, &dimer.protein("B").unwrap().sequence());
    entries.add("2see", BEFORE, seen);
    entries.add("3new", AFTER, dimer);
    let scratch = entries.sync();
    scratch.write("p.toml", "leakage.when = 'antigen'");
    assert_eq!(verdicts(build(&scratch, "r", "--protocol p.toml").values()), "3new_h leakage 2see");
}

#[test]
fn yin_needs_both_antibody_and_antigen_to_be_seen() {
    let mut entries = Entries::new();
    let (mut homologue, stranger) = (complex(1), with_antigen_of(complex(1), &complex(2)));
    mutate(&mut homologue, "A", (0..100).step_by(3));
    entries.add("2see", BEFORE, complex(1));
    entries.add("3hom", AFTER, homologue);
    entries.add("4str", AFTER, stranger);
    assert_eq!(
        verdicts(build(&entries.sync(), "r", "--protocol yin-2024").values()),
        "3hom_h leakage 2see, 4str_h kept"
    );
}

#[test]
fn yin_finds_related_antibodies_in_one_pose() {
    let (mut entries, mut cousin) = (Entries::new(), at_resolution(complex(1), 2.5));
    for id in ["H", "L"] {
        let loops = cdrs(&cousin, id).into_iter().flat_map(|cdr| cdr.start + 1..cdr.end - 1);
        mutate(&mut cousin, id, loops);
    }
    let mut shifted = cousin.clone();
    shifted.chains[2].transform(&Transform::from_rotation_z(0.9));
    mutate(&mut shifted, "H", [9, 11, 13, 15, 17, 19, 41, 43, 63, 65, 74, 76, 84, 86]);
    mutate(&mut shifted, "L", [8, 10, 12, 14, 16, 18, 40, 42, 58, 60, 76, 78]);
    cousin.chains.iter_mut().for_each(|chain| chain.transform(&Transform::from_rotation_x(2.0)));
    entries.add("2one", AFTER, complex(1));
    entries.add("3cou", AFTER, cousin);
    entries.add("4shi", AFTER, at_resolution(shifted, 2.6));
    let scratch = entries.sync();
    scratch.write(
        "p.toml",
        "extends = 'yin-2024'\nassembly.mode = 'off'\nredundancy.pose.threshold = 0.6",
    );
    let ledger = build(&scratch, "r", "--protocol p.toml");
    assert_eq!(verdicts(ledger.values()), "2one_h kept, 3cou_h redundant 2one_h, 4shi_h kept");
    assert!(
        ledger["3cou_h"]["value"].parse::<f64>().unwrap() < 0.01
            && ledger["3cou_h"]["threshold"] == "5"
    );
}

#[test]
fn properties_count_what_lies_at_the_interface() {
    let (mut entries, mut structure) = (Entries::new(), complex(1));
    let pairs = itertools::iproduct!(
        structure.chains[0].atoms(),
        structure.chains[2].residues[..97].iter()
    );
    let distance =
        |(atom, residue): &(&Atom, &Residue)| atom.position.distance(residue.atoms[0].position);
    let (atom, residue) = pairs.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
    let (between, index) =
        (atom.position.midpoint(residue.atoms[0].position), residue.number as usize - 1);
    let no_motifs = structure.chains[2].sequence().replace('N', "Q");
    respell(&mut structure, "A", 0, &no_motifs);
    respell(&mut structure, "A", index, "NAT");
    let molecules = [("NAG", between), ("SO4", between), ("GOL", between + 99.0)]
        .into_iter()
        .zip(1..)
        .map(|((name, at), number)| Residue {
            name: ResidueName::new(name),
            label_number: None,
            hetero: true,
            ..Residue::amino_acid(b'X', number, vec![Atom::new("O1", at)])
        });
    structure
        .chains
        .push(Chain { kind: ChainKind::Ligand, ..Chain::protein("Z", molecules.collect()) });
    structure.header.assemblies.clear();
    let h3 = cdrs(&structure, "H")[2].clone();
    structure.chains[0].residues.drain(h3.start + 1..h3.start + 3);
    entries.add("2lig", AFTER, structure);
    let scratch = entries.sync();
    build(&scratch, "r", "");
    let row = &rows(scratch.path("r/targets.csv"))[0];
    let columns = [
        "interface_glycans",
        "interface_ligands",
        "epitope_glycosylation_motifs",
        "unresolved_cdr_residues",
        "antigen_length",
        "cdr_h3_length",
    ];
    assert_eq!(
        columns.map(|column| &*row[column]),
        ["1", "SO4", "1", "2", "100", &h3.len().to_string()]
    );
}
