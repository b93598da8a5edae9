//! `abag build --novelty`, and the protocol's limits on it.

use std::fs;

use abag::{
    base::Date,
    structure::{Structure, residue_name},
    synthetic::{Case, Source},
};

use crate::support::{Row, Scratch, rows};

const BUILD: &str = "build --offline --cutoff 2021-09-30";
const TWIN: &str = "pdb_sy000001";

/// A synced source in which prior entry `TWIN` has the shape and the antigen of the first clean
/// candidate, under other CDRs. Gives that candidate's entry.
fn source_with_twin(scratch: &Scratch, prior_structures: usize) -> String {
    let source = Source { prior: 12, prior_structures, clean: 4, per_case: 0, ..Source::default() };
    let files = source.write(&scratch.path("source")).unwrap();
    let candidate = files.planted.iter().find(|entry| entry.case == Case::Clean).unwrap();
    let mut twin: Structure = candidate.complex.structure();
    (twin.header.id, twin.header.released) = (TWIN.into(), Date::from_ymd_opt(2010, 1, 6));
    let heavy = abag::sequence::find_domains(twin.chains[0].sequence()).remove(0);
    for index in heavy.cdrs.into_iter().flat_map(|cdr| cdr.start + 1..cdr.end - 1) {
        let (residue, letter) = (&mut twin.chains[0].residues[index], b"ES"[index % 2]);
        (residue.letter, residue.name) = (letter, residue_name(letter));
        twin.header.sequences[0].residues[index] = residue.name;
    }
    fs::write(files.structures.join(format!("{TWIN}.cif")), twin.to_mmcif()).unwrap();
    scratch.run("sync --offline --summary source/summary.tsv --structures source/structures --sequences source/pdb_seqres.txt");
    candidate.pdb.to_string()
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[test]
fn a_twin_in_the_prior_set_is_found_by_all_three_measures() {
    let scratch = Scratch::new();
    let copied = source_with_twin(&scratch, 12);
    scratch.run(&format!("{BUILD} --novelty --out release"));
    let targets = rows(scratch.path("release/targets.csv"));
    assert_eq!(targets.len(), 4);
    for row in &targets {
        for column in ["complex_tm", "interface_tm", "epitope_overlap"] {
            if row["pdb"] == copied {
                assert_eq!((number(row, column), &*row[&format!("{column}_nearest")]), (1.0, TWIN));
            } else {
                assert!(number(row, column) < 0.5, "{row:?}");
            }
        }
    }

    scratch.run(&format!("{BUILD} --novelty --threads 1 --out again"));
    assert_eq!(rows(scratch.path("again/targets.csv")), targets);
    scratch.run(&format!("{BUILD} --out plain"));
    assert!(
        rows(scratch.path("plain/targets.csv")).iter().all(|row| row["epitope_overlap"].is_empty())
    );
}

#[test]
fn each_limit_excludes_in_a_build_and_fails_in_an_audit() {
    let scratch = Scratch::new();
    let copied = source_with_twin(&scratch, 12);
    scratch.run(&format!("{BUILD} --out all"));
    for key in ["max_complex_tm", "max_interface_tm", "max_epitope_overlap"] {
        scratch.write("novel.toml", format!("extends = \"standard\"\n[novelty]\n{key} = 0.7\n"));
        scratch.run(&format!("{BUILD} --protocol novel.toml --out {key}"));
        scratch.exits(
            1,
            "audit all --offline --cutoff 2021-09-30 --protocol novel.toml --out audit.csv",
        );
        for table in [format!("{key}/ledger.csv"), "audit.csv".into()] {
            let mut excluded = rows(scratch.path(table));
            excluded.retain(|row| row["rule"] == "novelty");
            let [row] = &excluded[..] else { panic!("{excluded:?}") };
            assert_eq!(
                (&row["pdb"], &*row["nearest"], number(row, "threshold")),
                (&copied, TWIN, 0.7)
            );
        }
    }
    scratch.write("novel.toml", "extends = \"standard\"\n[novelty]\nmax_complex_tm = 70\n");
    let refusal =
        scratch.command(&format!("{BUILD} --protocol novel.toml --out no")).output().unwrap();
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("novelty.max_complex_tm"));
}

#[test]
fn prior_complexes_without_coordinates_make_it_incomplete() {
    let scratch = Scratch::new();
    source_with_twin(&scratch, 3);
    let refusal = scratch.exits(1, &format!("{BUILD} --novelty --out release"));
    assert!(
        refusal.err.contains("prior complexes' entries lack the coordinates"),
        "{}",
        refusal.err
    );
    assert!(!scratch.path("release").exists());
    scratch.run(&format!("{BUILD} --novelty --allow-incomplete --out release"));
    let release = abag::release::Release::open(scratch.path("release")).unwrap();
    let gaps = &release.manifest().gaps;
    assert!(!gaps.is_complete() && gaps.prior_complexes_searched == 3);
}
