//! `abag sync` from local files, and `abag status`.

use std::fs;

use abag::{
    base::{PdbId, Silent, file},
    catalog::{Catalog, CatalogError, Entry, Instance, Lack, Origin, SyncFrom},
    structure::Structure,
    synthetic::{Case, Source, SourceFiles},
};
use itertools::Itertools;
use rand::prelude::*;

use crate::{
    services::gzip,
    support::{Scratch, data},
};

pub const SYNC: &str = "sync --offline --summary source/summary.tsv --structures source/structures --sequences source/pdb_seqres.txt";
pub const SYNC_MIRROR: &str = "sync --offline --summary data:mirror/summary.tsv.gz --structures data:mirror/structures --sequences data:mirror/pdb_seqres.txt.gz";
const HEADER: &str = "pdb,Hchain,Lchain,antigen_chain,antigen_type,date,scfv,heavy_subclass\n";

pub fn with_source(source: Source) -> (Scratch, SourceFiles) {
    let scratch = Scratch::new();
    let files = source.write(&scratch.path("source")).unwrap();
    (scratch, files)
}

pub fn catalog(scratch: &Scratch) -> Catalog {
    Catalog::open(scratch.path("catalog.sqlite")).unwrap()
}

fn entry(catalog: &Catalog, id: &str) -> Entry {
    catalog.entry(&id.parse().unwrap()).unwrap().clone()
}

fn of_summary(path: impl Into<std::path::PathBuf>) -> Catalog {
    let scratch = Scratch::new();
    SyncFrom { summary: Some(path.into()), ..SyncFrom::default() }
        .run(scratch.path("catalog.sqlite"), &Silent)
        .unwrap();
    catalog(&scratch)
}

/// Like `H+L: A protein, B ion`.
fn antibodies(entry: &Entry) -> String {
    let show = |Instance { heavy, light, antigens, .. }: &Instance| {
        let antigens =
            antigens.iter().map(|antigen| format!(" {} {}", antigen.chain, antigen.kind)).join(",");
        format!("{}+{}:{antigens}", heavy.as_deref().unwrap_or(""), light.as_deref().unwrap_or(""))
    };
    entry.instances.iter().map(show).join("; ")
}

fn structure_file(files: &SourceFiles, id: &PdbId) -> std::path::PathBuf {
    files.structures.join(format!("{id}.cif"))
}

#[test]
fn a_sync_holds_what_was_planted_and_the_next_does_only_what_changed() {
    let (scratch, files) = with_source(Source::default());
    assert!(scratch.run("status").out.contains("It is empty"));
    scratch.run(SYNC);
    let synced = catalog(&scratch);
    for planted in &files.planted {
        let entry = synced.entry(&planted.pdb).unwrap();
        assert_eq!(entry.instances[0].chains().collect_vec(), planted.complex.antibody_chains());
        assert_eq!((entry.lack, entry.lacks_coordinates()), (Lack::Absent, None));
        assert_eq!(&*entry.chain("H").unwrap().sequence, planted.complex.sequences()[0].1);
        let any = |test: fn(&abag::catalog::Chain) -> bool| entry.chains.iter().any(test);
        assert_eq!(
            any(|chain| chain.modified != Some(vec![])),
            planted.case == Case::NonstandardResidue
        );
        assert_eq!(
            any(|chain| chain.unobserved != Some(vec![])),
            planted.case == Case::MissingResidues
        );
    }
    let prior = &synced.entries()[0];
    assert_eq!(
        (prior.lack, prior.released(), prior.chains[0].origin),
        (Lack::Unsynced, None, Origin::Sequences)
    );
    let status = scratch.run("status").out;
    assert!(
        status.contains(&format!("Coordinates  {} entries; 20 not synced", files.planted.len())),
        "{status}"
    );

    assert!(scratch.run(SYNC).out.contains("(0 new). Local files read: 0. Sequences numbered: 0."));
    let id = &files.planted[0].pdb;
    let path = structure_file(&files, id);
    fs::write(&path, fs::read_to_string(&path).unwrap() + "# revised\n").unwrap();
    assert!(matches!(synced.entry(id).unwrap().structure(), Err(CatalogError::Changed(_))));
    assert!(scratch.run(SYNC).out.contains("Local files read: 1. Sequences numbered: 0."));
    catalog(&scratch).entry(id).unwrap().structure().unwrap();
}

#[test]
fn the_order_of_rows_and_of_syncs_and_the_threads_change_nothing() {
    let (scratch, files) = with_source(Source::default());
    scratch.run(SYNC);
    let text = fs::read_to_string(files.summary).unwrap();
    let mut lines = text.lines().chain(text.lines().skip(5)).collect_vec();
    lines[1..].shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(1));
    scratch.write("shuffled.tsv", lines.join("\r\n"));
    for part in [
        "--summary shuffled.tsv",
        "--sequences source/pdb_seqres.txt",
        "--structures source/structures",
    ] {
        scratch.run(&format!("sync --offline --threads 1 --catalog other {part}"));
    }
    assert_eq!(
        Catalog::open(scratch.path("other")).unwrap().entries(),
        catalog(&scratch).entries()
    );
}

#[test]
fn files_are_found_in_every_layout_and_a_bad_one_stops_nothing() {
    let (scratch, files) = with_source(Source::default());
    scratch.write(
        "s.csv",
        format!(
            "{HEADER}{}",
            ["1abc", "2abc", "3abc", "4abc", "5abc"]
                .map(|id| format!("{id},H,L,A,protein,2020-01-01\n"))
                .concat()
        ),
    );
    let named = |id: &str| {
        let mut structure = Structure::read(structure_file(&files, &files.planted[0].pdb)).unwrap();
        structure.header.id = id.into();
        structure
    };
    scratch.write(
        "pdb/structures/divided/mmCIF/ab/1abc.cif.gz",
        gzip(named("1ABC").to_mmcif().as_bytes()),
    );
    scratch
        .write("pdb/entries/ab/pdb_00002abc/structures/pdb_00002abc.cif", named("2ABC").to_mmcif());
    scratch.write("pdb/3abc.cif.gz", &gzip(named("3ABC").to_mmcif().as_bytes())[..900]);
    scratch.write("pdb/4abc.cif", named("9XYZ").to_mmcif());
    scratch.write("pdb/5ABC.CIF", named("5ABC").to_mmcif());
    let printed = scratch.exits(3, "sync --offline --summary s.csv --structures pdb");
    assert!(
        printed.err.contains("3abc.cif.gz") && printed.err.contains("holds entry 9xyz"),
        "{printed:?}"
    );
    let lacks = catalog(&scratch).entries().iter().map(Entry::lacks_coordinates).collect_vec();
    assert_eq!(lacks, [None, None, Some(Lack::Unsynced), Some(Lack::Unsynced), None]);
}

#[test]
fn a_successor_takes_the_earliest_date_and_its_predecessor_stays() {
    let (scratch, files) = with_source(Source::default());
    let [oldest, old, new] = [
        "pdb_sy000001".parse().unwrap(),
        files.planted[0].pdb.clone(),
        files.planted[1].pdb.clone(),
    ];
    for (id, replaced) in [(&old, &oldest), (&new, &old)] {
        let path = structure_file(&files, id);
        let item = "_pdbx_database_PDB_obs_spr";
        let note =
            format!("{item}.id SPRSDE\n{item}.pdb_id {id}\n{item}.replace_pdb_id {replaced}\n");
        fs::write(&path, fs::read_to_string(&path).unwrap() + &note).unwrap();
    }
    scratch.run(SYNC);
    let synced = catalog(&scratch);
    assert_eq!(synced.entry(&new).unwrap().released(), synced.entry(&oldest).unwrap().listed);
    assert_eq!(synced.entry(&old).unwrap().obsoleted_by, Some(vec![new]));
}

#[test]
fn a_smaller_summary_removes_nothing() {
    let (scratch, files) = with_source(Source::default());
    scratch.run(SYNC);
    let before = catalog(&scratch);
    scratch.write("few.tsv", fs::read_to_string(files.summary).unwrap().lines().take(4).join("\n"));
    assert!(
        scratch.run("sync --offline --summary few.tsv").err.contains("they stay in the catalogue")
    );
    assert_eq!(catalog(&scratch).entries(), before.entries());
    for summary in [&before, &catalog(&scratch)].map(|catalog| catalog.sources()[0].sha256.clone())
    {
        assert!(
            file::read(&scratch.path(format!("catalog.sqlite.files/summaries/{summary}.zst")))
                .unwrap()
                .starts_with(b"pdb\t")
        );
    }
}

#[test]
fn odd_rows_are_read_and_bad_ones_are_remembered() {
    let scratch = Scratch::new();
    let rows = "1abc,a,A,J | J | I,protein | protein | peptide,01/08/09,True,unknown
        1abc,a,A,J,protein,01/08/09,True,unknown
        5e03,NA,L,NA,NA,03/14/98,False,unknown
        2abc,NA,NA,NA,protein,03/14/98,False,IGHV3
        3abc,H,L,NA,NA,soon,False,IGHV3
        6E+063,H,L,NA,NA,03/14/98,False,IGHV3
        4abc,H,L
        5000,H,L,NA,NA,03/14/98,False,IGHV3
        6abc,H,L,A,protien,03/14/98,False,IGHV3
        Total,,,,,,9";
    scratch.write("s.csv", format!("{HEADER}{rows}"));
    let printed = scratch.exits(3, "sync --offline --summary s.csv");
    for fault in [
        "line 6: column \"date\"",
        "line 7: \"6E+063\" looks like a PDB id that a spreadsheet",
        "line 8: the row is cut off",
        "line 9: \"5000\" looks like",
        "line 10: column \"antigen_type\"",
    ] {
        assert!(printed.err.contains(fault), "{printed:?}");
    }
    let synced = catalog(&scratch);
    assert_eq!(
        synced.entries().iter().map(antibodies).collect_vec(),
        ["A+A: I peptide, J protein", "NA+: NA protein", "H+L:", "+L:", "H+L: A other"]
    );
    assert_eq!(entry(&synced, "1abc").listed.unwrap().to_string(), "2009-01-08");
    assert_eq!(synced.unread_rows().len(), 3);
    assert!(scratch.run("status").out.contains("6E+063"));
}

#[test]
fn sabdab2_ids_and_kinds_are_settled_by_the_entry() {
    let (scratch, files) = with_source(Source::default());
    let (id, complex) = (&files.planted[1].pdb, &files.planted[1].complex);
    assert_eq!(complex.antibody_chains(), ["H"]);
    let header = "PDB,Hchain,Lchain,antigen_chain,antigen_type,date,chainsharing_construct";
    scratch.write(
        "s.csv",
        format!(
            "{header}\n{id},H1,,K|N|A,ION|PROTEIN,2022/01/10,OTHER\n1abc,A1,A2,,,2022/01/10,\n"
        ),
    );
    scratch.run("sync --offline --summary s.csv --structures source/structures");
    assert_eq!(
        catalog(&scratch).entries().iter().map(antibodies).collect_vec(),
        ["A1+A2:", "H+: A protein, K ion, N ion"]
    );
}

#[test]
fn what_is_no_summary_or_no_catalogue_is_refused_and_left_alone() {
    let (scratch, _) = with_source(Source::default());
    scratch.exits(2, "sync --offline");
    assert!(scratch.exits(1, "sync --offline --structures source").err.contains("--summary"));
    for (text, cause) in [
        ("<!doctype html>", "web page"),
        (HEADER, "lists no antibody"),
        ("pdb,date\n1abc,2020-01-01", "no column"),
    ] {
        scratch.write("bad.csv", text);
        assert!(scratch.exits(1, "sync --offline --summary bad.csv").err.contains(cause), "{text}");
    }
    let notes = scratch.write("notes.txt", "my notes");
    assert!(
        scratch
            .exits(1, &format!("{SYNC} --catalog notes.txt"))
            .err
            .contains("not an abag catalogue")
    );
    assert_eq!(fs::read(notes).unwrap(), b"my notes");
    rusqlite::Connection::open(scratch.path("catalog.sqlite"))
        .unwrap()
        .pragma_update(None, "user_version", 2)
        .unwrap();
    for command in ["status", SYNC] {
        assert!(scratch.exits(1, command).err.contains("has catalogue format 2"));
    }
}

/// A limit on the size of files fails writes as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_catalogue_as_it_was() {
    let (scratch, _) = with_source(Source { prior: 200, ..Source::default() });
    scratch.run("sync --offline --summary source/summary.tsv");
    let before = catalog(&scratch);
    let size = fs::metadata(scratch.path("catalog.sqlite")).unwrap().len();
    for blocks in [1, size / 512 + 20] {
        let script = format!(
            "trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {SYNC} --catalog catalog.sqlite"
        );
        let mut command = std::process::Command::new("sh");
        command.current_dir(scratch.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_abag")]);
        assert!(crate::support::exits(1, command).err.contains("cannot use the catalogue"));
        assert_eq!(catalog(&scratch).entries(), before.entries());
    }
    scratch.run(SYNC);
    assert!(catalog(&scratch).entries().iter().all(|entry| !entry.chains.is_empty()));
}

#[test]
#[ignore = "needs the real data"]
fn recorded_summaries_read_alike_in_all_three_formats() {
    let recorded = |name: &str| of_summary(data(&format!("service-replies/{name}")));
    let october = recorded("sabdab2/all-summary.2026-10-15.excerpt.csv");
    let august = recorded("sabdab2/all-summary.2026-08-18.excerpt.csv");
    let classic = recorded("sabdab-classic/summary-all.2026-04-15.excerpt.tsv");
    let nanobodies = of_summary(data("summaries/nano_2024-09.tsv.gz"));
    for (catalog, id, expected) in [
        (&october, "7rg9", "E+E: A protein, B protein; N+: A protein, B protein"),
        (&nanobodies, "7rg9", "E+E: A protein, B protein; N+: A protein"),
        (&october, "9zzz", "J+J: B protein, D protein"),
        (&october, "7ri1", "B+: A protein, K ion, N ion"),
        (&october, "7rga", "G+: AB ion, Z hapten"),
        (&october, "7rfc", "A+B: C protein, P carbohydrate; H+L: D protein"),
        (&october, "10bt", "A+E: I hapten, J ion"),
        (&august, "1a2y", "B+A: C protein, D ion"),
        (&august, "5lz0", "A+:"),
        (&classic, "9x3z", "S+S: A protein, B protein"),
        (&classic, "9qqe", "H+L: A protein, P peptide"),
        (&classic, "11or", "H+L:; K+:"),
    ] {
        assert_eq!(antibodies(&entry(catalog, id)), expected, "{id}");
    }
    let dates = [(&october, "7ri1"), (&august, "1a2y"), (&classic, "11or")]
        .map(|(catalog, id)| entry(catalog, id).listed.unwrap().to_string());
    assert_eq!(dates, ["2021-07-19", "1998-01-13", "2026-04-08"]);
    let kinds =
        entry(&october, "9zzz").chains[0].domains.iter().map(|domain| domain.kind).collect_vec();
    assert_eq!(kinds, [abag::sequence::DomainKind::Light, abag::sequence::DomainKind::Heavy]);
}

#[test]
#[ignore = "needs the real data"]
fn ids_that_a_spreadsheet_mangled_are_named() {
    let scratch = Scratch::new();
    let printed = scratch
        .exits(3, "sync --offline --summary data:summaries/partial_single_antigen_2023-12.csv.gz");
    assert_eq!(printed.err.matches("a spreadsheet turned into a number").count(), 9);
    assert!(
        printed.err.contains("6E+063")
            && catalog(&scratch).entry(&"6e63".parse().unwrap()).is_none()
    );
}

#[test]
#[ignore = "needs the real data"]
fn the_mirror_takes_the_pdbs_word_over_sabdabs() {
    let scratch = Scratch::new();
    scratch.run(SYNC_MIRROR);
    let mirror = catalog(&scratch);
    let cutoff = "2021-09-30".parse().ok();
    for id in ["7n0a", "8pn0"] {
        assert!(
            entry(&mirror, id).listed < cutoff && entry(&mirror, id).released() > cutoff,
            "{id}"
        );
    }
    assert_eq!(entry(&mirror, "7t17").facts.unwrap().resolution, Some(5.26));
    assert!(entry(&mirror, "7unz").chains.iter().any(|chain| chain.modified != Some(vec![])));
    assert!(
        entry(&mirror, "8aon").chain("B00A").is_some()
            && entry(&mirror, "8aon").chain("A").is_none()
    );
    assert_eq!(entry(&mirror, "4zxb").released(), entry(&mirror, "2dtg").listed);
    for (id, chain) in
        [("4jb9", "H"), ("4p9h", "H"), ("5cjx", "A"), ("9d3d", "H"), ("4ocr", "H"), ("3sn6", "N")]
    {
        let chain = entry(&mirror, id).chain(chain).unwrap().clone();
        let [domain] = &chain.domains[..] else { panic!("{id}: {:?}", chain.domains) };
        assert_eq!((domain.range.start, domain.range.end - domain.cdrs[2].end), (0, 11), "{id}");
    }
}
