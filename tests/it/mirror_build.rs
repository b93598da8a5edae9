//! Builds and audits on the mirror of real entries.

use std::{collections::BTreeMap, sync::LazyLock};

use abag::{
    base::file::read_text,
    catalog::{Catalog, Entry},
    release::{Release, Role},
    sequence::{DomainKind, find_antibody_domains},
};
use itertools::Itertools;
use rand::prelude::*;

use crate::{
    entries::{build, date},
    support::{Row, Scratch, data, oracle, parse_rows, rows},
};

const SYNC: &str = "sync --offline --structures data:mirror/structures --sequences data:mirror/pdb_seqres.txt.gz --summary";

/// A scratch folder with a copy of one synced catalogue.
pub fn mirror() -> Scratch {
    static CATALOG: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let scratch = Scratch::new();
        scratch.run(&format!("{SYNC} data:mirror/summary.tsv.gz"));
        std::fs::read(scratch.path("catalog.sqlite")).unwrap()
    });
    let scratch = Scratch::new();
    scratch.write("catalog.sqlite", &*CATALOG);
    scratch
}

fn failing(rows: &[Row], rule: &str) -> String {
    rows.iter().filter(|row| row["rule"] == rule).map(|row| &row["pdb"]).dedup().join(" ")
}

#[test]
#[ignore = "needs the real data"]
fn the_ledger_has_the_known_cases_whatever_the_row_order() {
    let scratch = mirror();
    assert!(
        scratch
            .exits(1, "build --offline --cutoff 2021-09-30 --out r")
            .err
            .contains("prior entries lack sequences")
    );
    let ledger = build(&scratch, "r", "--allow-incomplete");
    for (target, expected) in [
        ("7t17_j", ["resolution", "5.26", ""]),
        ("8say_h", ["leakage", "1", "5tpl"]),
        ("7unz_c", ["nonstandard", "1", ""]),
        ("8aon_b", ["antigen", "", ""]),
        ("8wsn_b", ["assembly", "0", ""]),
        ("7n0a_b", ["", "", ""]),
    ] {
        assert_eq!(["rule", "value", "nearest"].map(|column| &*ledger[target][column]), expected);
    }
    assert_eq!(ledger["8pn0_h"]["rule"], "missing");
    let release = Release::open(scratch.path("r")).unwrap();
    assert!((95..=105).contains(&release.targets().len()));
    scratch.exits(0, "audit r --offline --cutoff 2021-09-30 --allow-incomplete");

    let (other, summary) = (Scratch::new(), read_text(&data("mirror/summary.tsv.gz")).unwrap());
    let mut lines = summary.lines().collect_vec();
    lines[1..].shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(1));
    other.write("shuffled.tsv", lines.join("\n"));
    other.run(&format!("{SYNC} shuffled.tsv"));
    build(&other, "r", "--allow-incomplete --threads 3");
    assert_eq!(Release::open(other.path("r")).unwrap().manifest().files, release.manifest().files);
}

fn cdrs(sequence: &str, kind: DomainKind) -> String {
    let domains = find_antibody_domains(sequence);
    let domain = domains.iter().find(|domain| domain.kind == kind).unwrap();
    domain.cdrs.iter().map(|cdr| &sequence[cdr.clone()]).collect()
}

/// Each prior sequence once, under its earliest entry. Any heavy domain pairs with any light domain
/// of its entry, which covers more than the build's prior set.
fn prior_rows(entries: &[&Entry]) -> Vec<(&'static str, String, String)> {
    let mut rows = Vec::new();
    for entry in entries {
        let side = |kind| {
            let domains =
                entry.chains.iter().flat_map(|chain| chain.domains.iter().map(move |d| (chain, d)));
            let domains = domains.filter(|(_, domain)| domain.kind == kind);
            domains
                .map(|(chain, d)| d.cdrs.iter().map(|cdr| &chain.sequence[cdr.clone()]).join(""))
                .unique()
                .collect_vec()
        };
        let (heavy, light) = (side(DomainKind::Heavy), side(DomainKind::Light));
        let pairs = heavy.iter().cartesian_product(&light).map(|(h, l)| format!("{h}{l}"));
        let listed = entry.instances.iter().flat_map(|instance| {
            instance
                .antigens
                .iter()
                .filter(|a| a.kind.is_amino_acids() && instance.chains().all(|id| id != a.chain))
        });
        let antigens = listed
            .filter_map(|antigen| entry.chain(&antigen.chain))
            .map(|chain| chain.sequence.to_string());
        let all = (heavy.iter().map(|cdrs| ("heavy-cdrs", cdrs.clone())))
            .chain(pairs.chain(heavy.clone()).map(|cdrs| ("all-cdrs", cdrs)))
            .chain(
                antigens
                    .filter(|sequence| sequence.len() >= 30)
                    .map(|sequence| ("antigen", sequence)),
            );
        rows.extend(all.map(|(group, sequence)| (group, entry.id.to_string(), sequence)));
    }
    rows.into_iter()
        .filter(|row| !row.2.is_empty())
        .unique_by(|(group, _, sequence)| (*group, sequence.clone()))
        .collect()
}

#[test]
#[ignore = "needs the real data and parasail"]
fn brute_force_finds_no_leak_and_no_redundant_pair_at_any_cutoff() {
    let scratch = mirror();
    let catalog = Catalog::open(scratch.path("catalog.sqlite")).unwrap();
    for cutoff in ["2021-09-30", "2012-01-01", "2023-12-31"] {
        scratch
            .run(&format!("build --offline --cutoff {cutoff} --allow-incomplete --out {cutoff}"));
        let release = Release::open(scratch.path(cutoff)).unwrap();
        assert!(
            release.targets().len() > 20
                && release.targets().iter().all(|t| Some(t.released) > date(cutoff))
        );
        let prior = catalog.entries().iter().filter(|entry| entry.date() <= date(cutoff));
        let prior = prior_rows(&prior.sorted_by_key(|entry| entry.date()).collect_vec());
        let mut lines = prior
            .iter()
            .map(|(group, name, sequence)| format!("{group}\tother\t{name}\t{sequence}"))
            .collect_vec();
        for (place, target) in release.targets().iter().enumerate() {
            let heavy = cdrs(&target.records[0].sequence, DomainKind::Heavy);
            let light = target
                .chains(Role::Light)
                .map(|record| cdrs(&record.sequence, DomainKind::Light))
                .join("");
            let antigens = target
                .chains(Role::Antigen)
                .map(|record| record.sequence.clone())
                .filter(|s| s.len() >= 30);
            let own = [("all-cdrs", heavy.clone() + &light), ("heavy-cdrs", heavy)].into_iter();
            for (group, sequence) in
                own.chain(antigens.unique().map(|sequence| ("antigen", sequence)))
            {
                lines.extend(["query", "other"].map(|side| {
                    format!("{group} among targets\t{side}\t{}\t{sequence}", target.id)
                }));
                // Antigens are slow, and standard lets them be seen, so a sample will do.
                if group != "antigen" || place % 12 == 0 {
                    lines.push(format!("{group}\tquery\t{}\t{sequence}", target.id));
                }
            }
        }
        let reported = rows(release.dir().join("identity.csv")).into_iter();
        let reported: BTreeMap<_, _> =
            reported.map(|row| ((row["region"].clone(), row["target"].clone()), row)).collect();
        let found =
            parse_rows(&oracle("identity.py", [scratch.write("pairs.tsv", lines.join("\n"))]));
        assert!(found.len() > 5 * release.targets().len());
        for row in found {
            let identity: f64 = row["identity"].parse().unwrap();
            assert!(identity <= 0.8 || row["group"] == "antigen", "{cutoff} {row:?}");
            if ["heavy-cdrs", "antigen"].contains(&&*row["group"]) {
                let ours = &reported[&(row["group"].clone(), row["query"].clone())];
                assert_eq!(
                    (ours["identity"].parse(), &ours["nearest"]),
                    (Ok(identity), &row["nearest"]),
                    "{row:?}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the real data"]
fn the_audit_of_fromms_list_finds_its_known_faults() {
    let scratch = mirror();
    let audit = |list: &str, options: &str| {
        scratch.exits(1, &format!("audit {list} --offline --cutoff 2021-09-30 --allow-incomplete --out a.csv {options}"));
        rows(scratch.path("a.csv"))
    };
    let found = audit("data:benchmarks/fromm.csv", "");
    assert_eq!(failing(&found, "resolution"), "7t17 7zlk 8gsf 8il3 8sbb");
    assert_eq!(failing(&found, "leakage"), "8say");
    assert_eq!(failing(&found, "nonstandard"), "7q1u 7unz 8av2 8ilx");
    assert_eq!(failing(&found, "no-data"), "8df1 8r4q");
    let assembly = failing(&found, "assembly");
    assert!(
        ["8jg5", "8ejj", "8wcg", "8hbi", "8u3s", "8wsn"].iter().all(|id| assembly.contains(id))
            && !assembly.contains("7t17")
    );
    for list in ["fromm_lightDb.txt", "fromm_fullDb.json.gz"] {
        assert_eq!(audit(&format!("data:benchmarks/{list}"), ""), found);
    }
    for (list, fair) in [("foldbench", "8tuz_h"), ("alphafold3", "7n0a_b")] {
        audit(&format!("data:benchmarks/{list}_antibody_antigen.csv"), "--fair fair.csv");
        assert!(rows(scratch.path("fair.csv")).iter().any(|row| row["target"] == fair));
    }

    // With a limit that none can meet, every row says its contacts.
    scratch.write("all.toml", "assembly.min_contacts = 9999");
    let found = audit("data:benchmarks/fromm.csv", "--protocol all.toml");
    let tally = |text: &str| -> Vec<(String, i32)> {
        let counts = text.split(' ').map(|count| count.split_once('=').unwrap());
        counts.map(|(copy, count)| (copy.to_owned(), count.parse().unwrap())).collect()
    };
    for row in rows(data("expected/assembly_contacts.tsv")) {
        let ours =
            found.iter().find(|own| own["pdb"] == row["pdb"] && own["rule"] == "assembly").unwrap();
        let ours = tally(ours["detail"].split_once("(contacts: ").unwrap().1.trim_end_matches(')'));
        let mut expected = tally(&row["contacts"].replace("(op ", "-").replace(')', ""));
        expected.retain(|(copy, _)| row["pdb"] != "7t17" || copy == "C");
        let count = |tally: &[(String, i32)], copy: &str| {
            tally.iter().find(|own| own.0 == copy).map_or(0, |own| own.1)
        };
        let agree = ours
            .iter()
            .chain(&expected)
            .all(|(copy, _)| (count(&ours, copy) - count(&expected, copy)).abs() <= 3);
        assert!(agree, "{ours:?} {row:?}");
    }
}

#[test]
#[ignore = "needs the real data"]
fn fromms_list_freezes_and_fromms_preset_loses_only_what_the_docs_explain() {
    let scratch = mirror();
    let published = rows(data("benchmarks/fromm.csv"))
        .into_iter()
        .filter(|row| row["in_paper"] == "True")
        .collect_vec();
    let frozen = build(&scratch, "frozen", "--targets fromm-2025 --allow-incomplete");
    let chains = |row: &Row| {
        let antigen = row["antigen"].split('|').map(str::trim).sorted().join("|");
        format!("{} {} {} {antigen}", row["pdb"], row["heavy"], row["light"].replace("NA", ""))
    };
    assert_eq!(
        frozen.values().map(chains).collect_vec(),
        published.iter().map(chains).sorted().collect_vec()
    );
    let targets = rows(scratch.path("frozen/targets.csv"));
    assert!(
        targets.len() == 109
            && targets.iter().all(|row| chains(row) == chains(&frozen[&row["target"]]))
    );

    let ledger = build(&scratch, "preset", "--protocol fromm-2025 --allow-incomplete");
    let is_kept =
        |pdb: &str| ledger.values().any(|row| row["pdb"] == pdb && row["outcome"] == "kept");
    let lost = frozen
        .iter()
        .filter(|(_, row)| !is_kept(&row["pdb"]))
        .map(|(id, _)| ledger[id].clone())
        .collect_vec();
    assert_eq!(
        ["resolution", "nonstandard", "leakage", "redundant", "no-data"]
            .map(|rule| failing(&lost, rule)),
        ["7t17 7zlk 8gsf 8il3 8sbb", "7q1u 7unz 8av2 8ilx", "8tnt", "8f5i", "8df1"]
    );
    assert_eq!(lost.len(), 12);
}
