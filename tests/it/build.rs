//! `abag build` and `abag why`, on a generated source whose faults are known.

use abag::{
    release::Release,
    synthetic::{Planted, Source},
};
use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::{
    entries::{AFTER, BEFORE, Entries, build, complex, files},
    support::{Scratch, rows},
};

const SYNC: &str = "sync --offline --summary source/summary.tsv --structures source/structures --sequences source/pdb_seqres.txt";

pub fn synced() -> (Scratch, Vec<Planted>) {
    let scratch = Scratch::new();
    let source = Source { clean: 8, per_case: 2, ..Source::default() };
    let planted = source.write(&scratch.path("source")).unwrap().planted;
    scratch.run(SYNC);
    (scratch, planted)
}

#[test]
fn each_planted_fault_is_caught_by_its_rule_and_explained() {
    let (scratch, planted) = synced();
    let ledger = build(&scratch, "r", "");
    assert_eq!(ledger.len(), planted.len());
    for Planted { pdb, case, nearest, .. } in &planted {
        let row = &ledger[&format!("{pdb}_h")];
        assert_eq!(row["rule"], case.rule().unwrap_or_default(), "{case:?} {row:?}");
        assert_eq!(row["nearest"].trim_end_matches("_h"), nearest.iter().join(""));
        let said = scratch.run(&format!("why {} --release r", pdb.as_str().to_uppercase())).out;
        assert!(
            [&row["rule"], &row["nearest"], &row["detail"]].iter().all(|part| said.contains(*part)),
            "{said}"
        );
    }
    assert!(scratch.run("why pdb_sy000001 --release r").out.contains("not after the cutoff"));
    assert!(scratch.run("why 9zzz --release r").out.contains("not a candidate"));
}

#[test]
fn a_release_agrees_with_itself() {
    let (scratch, _) = synced();
    build(&scratch, "r", "");
    let (release, mut files) =
        (Release::open(scratch.path("r")).unwrap(), files(&scratch.path("r")));
    assert!(release.manifest().complete && files.remove("manifest.json").is_some());
    let hashes =
        files.iter().map(|(name, bytes)| (name.clone(), hex::encode(Sha256::digest(bytes))));
    assert_eq!(release.manifest().files, hashes.collect());
    assert_eq!(release.targets().iter().map(|target| target.kind).unique().count(), 3);
    for (target, row) in release.targets().iter().zip_eq(rows(scratch.path("r/targets.csv"))) {
        let reference = release.reference(target).unwrap();
        assert_eq!(files[&target.fasta_path()], target.fasta().as_bytes());
        assert_eq!(
            reference.chains.iter().map(|chain| &chain.id).unique().join("|"),
            row["chains"]
        );
        for (chain, record) in reference.chains.iter().zip_eq(&target.records) {
            assert_eq!(
                reference.header.deposited_sequence(&record.chain).unwrap(),
                record.sequence
            );
            assert!(
                chain
                    .residues
                    .iter()
                    .all(|r| record.sequence.as_bytes()[r.number as usize - 1] == r.letter)
            );
        }
    }
}

#[test]
fn row_order_and_threads_change_no_byte() {
    let [(first, _), (second, _)] = [synced(), synced()];
    build(&first, "r", "--threads 1");
    build(&first, "again", "--threads 5");
    assert!(files(&first.path("r")) == files(&first.path("again")));
    let summary = std::fs::read_to_string(second.path("source/summary.tsv")).unwrap();
    let (header, rest) = summary.split_once('\n').unwrap();
    second.write("source/summary.tsv", format!("{header}\n{}\n", rest.lines().rev().join("\n")));
    std::fs::remove_file(second.path("catalog.sqlite")).unwrap();
    second.run(SYNC);
    build(&second, "r", "");
    let [first, second] = [first, second].map(|scratch| Release::open(scratch.path("r")).unwrap());
    assert_eq!(first.manifest().files, second.manifest().files);
}

#[test]
fn each_alternative_counts_what_a_build_with_it_keeps() {
    let (scratch, _) = synced();
    build(&scratch, "r", "");
    let alternatives = rows(scratch.path("r/alternatives.csv"));
    assert_eq!(alternatives.len(), 4 * 2 * 11);
    assert!(alternatives.iter().map(|row| &row["targets"]).unique().count() > 4);
    for (number, row) in alternatives.iter().enumerate().step_by(5) {
        let regions = row["regions"].replace("variable-domains", "heavy', 'light");
        let test = format!("{{ regions = ['{regions}'], threshold = {} }}", row["threshold"]);
        let when =
            if row["antigen_redundancy"] == "true" { "antibody-or-antigen" } else { "antibody" };
        scratch.write(
            "p.toml",
            format!("leakage.antibody = {test}\n[redundancy]\nwhen = '{when}'\nantibody = {test}"),
        );
        let ledger = build(&scratch, &format!("r{number}"), "--protocol p.toml");
        assert_eq!(
            ledger.values().filter(|row| row["outcome"] == "kept").count().to_string(),
            row["targets"],
            "{row:?}"
        );
    }
}

#[test]
fn missing_data_stops_a_build_unless_it_is_allowed() {
    for (listed, complaint) in [
        (BEFORE, "1 of 2 prior entries lack sequences (2abs)"),
        (AFTER, "1 candidate entries lack coordinates"),
    ] {
        let mut entries = Entries::new();
        entries.add("3new", AFTER, complex(1));
        entries.list("2abs", listed, ["H", "L", "A"]);
        let scratch = entries.sync();
        let refusal = scratch.exits(1, "build --offline --cutoff alphafold3 --out r").err;
        assert!(refusal.contains(complaint) && refusal.contains("--allow-incomplete"), "{refusal}");
        assert!(!scratch.path("r").exists());
        build(&scratch, "r", "--allow-incomplete");
        assert!(!Release::open(scratch.path("r")).unwrap().manifest().complete);
        assert!(
            std::fs::read_to_string(scratch.path("r/README.md")).unwrap().contains("Incomplete")
        );
    }
}

#[test]
fn bad_requests_leave_nothing_and_replace_nothing() {
    let scratch = Entries::new().sync();
    assert!(build(&scratch, "r", "").is_empty() && rows(scratch.path("r/targets.csv")).is_empty());
    scratch.write("p.toml", "[entry]\nmax_res = 3");
    let before = files(&scratch.path(""));
    for (code, options, message) in [
        (1, "--out r", "already exists"),
        (1, "--out x --name ../up", "cannot be a release's name"),
        (1, "--out x --protocol p.toml", "p.toml, line 2: unknown key `max_res`"),
        (1, "--out x --protocol nosuch", "standard, diverse, strict"),
        (1, "--out x --keep structures", "not a release"),
        (2, "--out x --until 2020-01-01", "later than the cutoff"),
    ] {
        let said =
            scratch.exits(code, &format!("build --offline --cutoff alphafold3 {options}")).err;
        assert!(said.contains(message), "{said}");
    }
    assert!(before.keys().eq(files(&scratch.path("")).keys()));
    assert!(
        Scratch::new()
            .exits(1, "build --offline --cutoff alphafold3 --out r")
            .err
            .contains("abag sync")
    );
    assert!(scratch.run("build --help").out.contains("2023-06-01  boltz-2"));
}

#[test]
fn a_printed_protocol_builds_what_its_preset_does() {
    let (scratch, _) = synced();
    scratch.write("mine.toml", scratch.run("protocol yin-2024").out);
    assert_eq!(
        build(&scratch, "a", "--protocol mine.toml"),
        build(&scratch, "b", "--protocol yin-2024")
    );
}

#[test]
fn a_newer_or_altered_release_is_refused() {
    let (scratch, _) = synced();
    build(&scratch, "r", "");
    let release = Release::open(scratch.path("r")).unwrap();
    let [first, second, ..] = release.targets() else { panic!("several targets") };
    std::fs::copy(
        release.dir().join(second.reference_path()),
        release.dir().join(first.reference_path()),
    )
    .unwrap();
    assert!(release.reference(first).unwrap_err().to_string().contains("altered"));
    let manifest = std::fs::read_to_string(scratch.path("r/manifest.json")).unwrap();
    for (from, to, message) in [
        ("\"format\": 1", "\"format\": 2", "upgrade abag"),
        (&first.id, "../x", "malformed"),
        (&first.hash, "0", "content hash"),
    ] {
        scratch.write("r/manifest.json", manifest.replace(from, to));
        assert!(Release::open(scratch.path("r")).unwrap_err().to_string().contains(message));
    }
}
