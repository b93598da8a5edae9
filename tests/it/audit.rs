//! `abag audit`, and `abag build --targets`.

use abag::release::Release;

use crate::{
    build::synced,
    entries::{AFTER, BEFORE, Entries, build, complex, verdicts},
    support::{Scratch, rows},
};

fn audit(scratch: &Scratch, code: i32, list: &str) -> String {
    scratch.exits(
        code,
        &format!("audit {list} --offline --cutoff 2021-09-30 --out audit.csv --fair fair.csv"),
    );
    verdicts(&rows(scratch.path("audit.csv")))
}

/// 2bad is blurred and leaks; 4dup repeats 3fai; the labels of 3fai's H, L and A are B, C and A.
fn source() -> Scratch {
    let (mut entries, mut bad, mut fair) = (Entries::new(), complex(1000), complex(1));
    bad.header.resolution = Some(4.0);
    fair.chains
        .iter_mut()
        .zip(["B", "C", "A"])
        .for_each(|(chain, label)| chain.label = label.into());
    fair.header.assemblies.clear();
    entries.add("2bad", AFTER, bad);
    entries.add("3fai", AFTER, fair);
    entries.add("4dup", AFTER, complex(1));
    entries.add("5ear", BEFORE, complex(2));
    entries.sync()
}

#[test]
fn every_failure_is_reported() {
    let scratch = source();
    scratch.write("ids.txt", "4DUP 3fai\n2bad\n5ear\n9zzz\n");
    assert_eq!(
        audit(&scratch, 1, "ids.txt"),
        "2bad_h resolution, 2bad_h leakage 1old, 4dup_h redundant 3fai_h, 5ear_h date, 5ear_h leakage 5ear,  no-data"
    );
    std::fs::rename(scratch.path("fair.csv"), scratch.path("rest.csv")).unwrap();
    assert_eq!(audit(&scratch, 0, "rest.csv"), "");
    assert_eq!(verdicts(&rows(scratch.path("fair.csv"))), "3fai_h kept");
}

#[test]
fn every_layout_names_the_same_chains() {
    let scratch = source();
    for list in [
        "3fai",
        "3fai_h",
        "pdb,heavy\n3fai,H",
        "pdb ID,A chain(s),H chain(s),L chain(s)\n3fai,A,H,L",
        "pdb_id,chain_id_1,chain_id_2\n3fai,A,B\n3fai,C,A\n3fai,B,C",
        "pdb_id,interface_chain_id_1,interface_chain_id_2,antibody_chain,antigen_chain\n3fai-assembly1,A,C,C,A",
    ] {
        scratch.write("list.csv", list);
        assert_eq!(audit(&scratch, 0, "list.csv"), "", "{list}");
        let [row] = &rows(scratch.path("fair.csv"))[..] else { panic!("one target in {list}") };
        assert_eq!(["heavy", "light", "antigen"].map(|column| &row[column]), ["H", "L", "A"]);
    }
    scratch.write("list.csv", "pdb,heavy,light,antigen\n3fai,H,L,=Q");
    assert_eq!(audit(&scratch, 1, "list.csv"), "3fai_h antigen");
    assert_eq!(rows(scratch.path("audit.csv"))[0]["antigen"], "'=Q");
}

#[test]
fn a_frozen_list_is_unfiltered_and_carries_its_audit() {
    let scratch = source();
    scratch.write("mine.txt", "2bad 3fai 4dup");
    assert_eq!(
        verdicts(build(&scratch, "r", "--targets mine.txt").values()),
        "2bad_h kept, 3fai_h kept, 4dup_h kept"
    );
    assert_eq!(verdicts(&rows(scratch.path("r/audit.csv"))), audit(&scratch, 1, "mine.txt"));
    assert!(scratch.run("why 2bad --release r").out.contains("fails resolution"));

    scratch.write("more.txt", "3fai 9zzz");
    assert!(
        scratch
            .exits(1, "build --offline --cutoff alphafold3 --targets more.txt --out s")
            .err
            .contains("9zzz")
    );
    build(&scratch, "s", "--targets more.txt --allow-incomplete");
    let release = Release::open(scratch.path("s")).unwrap();
    assert!(
        release.targets().len() == 1
            && !release.manifest().complete
            && release.manifest().name == "more"
    );
}

#[test]
fn our_own_release_passes_and_freezes_to_itself_until_the_cutoff_moves() {
    let (scratch, _) = synced();
    build(&scratch, "r", "");
    assert!(
        rows(scratch.path("r/targets.csv")).iter().any(|row| row["antigen_source"].contains('-'))
    );
    assert_eq!(audit(&scratch, 0, "r"), "");
    build(&scratch, "frozen", "--targets r/targets.csv");
    let [built, frozen] = ["r", "frozen"].map(|name| Release::open(scratch.path(name)).unwrap());
    assert_eq!(built.manifest().content_hash, frozen.manifest().content_hash);

    scratch.exits(1, "audit r --offline --cutoff 2023-06-01 --fair fair.csv");
    let later =
        built.targets().iter().filter(|target| target.released.to_string().as_str() > "2023-06-01");
    let fair: Vec<String> =
        rows(scratch.path("fair.csv")).iter().map(|row| row["target"].clone()).collect();
    assert!(!fair.is_empty() && later.map(|target| &target.id).eq(&fair));
}
