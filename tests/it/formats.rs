//! What users have stored must stay readable. The files in `tests/formats` are never regenerated:
//! a new format gets a new folder.

use std::path::Path;

use abag::catalog::Catalog;
use itertools::Itertools;

use crate::{
    entries::files,
    support::{Scratch, rows},
};

/// A scratch folder with a copy of one format's files, and `release` pulled from its registry.
fn stored(format: u32) -> Scratch {
    let scratch = Scratch::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/{format}"));
    for (name, bytes) in files(&folder) {
        scratch.write(&name, bytes);
    }
    scratch.run("pull synthetic@1 --from registry --out release");
    scratch
}

#[test]
fn a_release_of_format_1_verifies_and_scores() {
    let scratch = stored(1);
    scratch.run("verify release");
    scratch.run("inputs release --for alphafold3 --out jobs");
    scratch.run("score release release/references --out new.csv");
    let cells = |table| {
        let columns = ["target", "status", "capri", "release", "target_hash"];
        rows(scratch.path(table)).iter().map(|row| columns.map(|c| row[c].clone())).collect_vec()
    };
    assert_eq!(cells("new.csv"), cells("scores.csv"));
}

#[test]
fn a_catalogue_of_format_1_builds_the_next_version() {
    let scratch = stored(1);
    let catalog = Catalog::open(scratch.path("catalog.sqlite")).unwrap();
    assert_eq!(catalog.entries().len(), 40);
    assert!(
        catalog
            .entries()
            .iter()
            .all(|entry| entry.chains.iter().any(|chain| !chain.domains.is_empty()))
    );
    // The catalogue points at its structures, and they have moved.
    scratch.run("sync --offline --structures structures");
    scratch.run("build --offline --cutoff 2021-09-30 --name synthetic --version 2 --out new");
    assert!(scratch.run("publish new --to registry").out.contains("0 added, 0 removed"));
}

#[test]
fn a_score_table_of_format_1_is_reported() {
    let scratch = stored(1);
    scratch.run("report scores.csv --release release --out report");
    assert_eq!(rows(scratch.path("report/summary.csv"))[0]["method"], "references");
}

#[test]
fn newer_formats_ask_for_an_upgrade() {
    let scratch = stored(1);
    let edit = |name, from, to| {
        scratch.write(name, std::fs::read_to_string(scratch.path(name)).unwrap().replace(from, to))
    };
    edit("release/manifest.json", "\"format\": 1", "\"format\": 99");
    edit("registry/index.json", "\"format\": 1", "\"format\": 99");
    edit("scores.csv", ",1\n", ",99\n");
    let catalog = rusqlite::Connection::open(scratch.path("catalog.sqlite")).unwrap();
    catalog.pragma_update(None, "user_version", 99).unwrap();
    for words in ["verify release", "list registry", "report scores.csv --out report", "status"] {
        let err = scratch.exits(1, words).err;
        assert!(err.contains("99") && err.contains("abag"), "{words}: {err}");
    }
}
