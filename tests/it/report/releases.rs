//! Tables from `abag score`, with the release that they were scored against.

use std::fs;

use abag::{
    release::Release,
    synthetic::{Layout, Source, Submission},
};

use crate::support::{Scratch, rows};

#[test]
fn a_release_gives_the_targets_and_their_properties_and_checks_the_hashes() {
    let scratch = Scratch::new();
    Source::default().write(&scratch.path("pdb")).unwrap();
    scratch.run(
        "sync --offline --summary pdb/summary.tsv --structures pdb/structures \
         --sequences pdb/pdb_seqres.txt",
    );
    scratch.run("build --offline --cutoff 2021-09-30 --allow-incomplete --out r1");
    let release = Release::open(scratch.path("r1")).unwrap();
    let submission =
        Submission { layout: Layout::Plain, seeds: 1, samples: 2, displacement: 3.0, seed: 1 };
    submission.write(&release, &scratch.path("models")).unwrap();
    let score = "score r1 models --method a --metrics dockq";
    scratch.run(&format!("{score} --out a.csv"));
    scratch.run(&format!("{score} --shard 1/2 --out 1.csv"));
    scratch.run(&format!("{score} --shard 2/2 --out 2.csv"));

    scratch.run("report a.csv --release r1 --out whole");
    scratch.run("report 2.csv 1.csv --release r1 --out out");
    assert!(scratch.texts("whole") == scratch.texts("out"));
    scratch.refuses("2.csv --release r1", "missing 1/2");
    let (targets, first) = (release.targets().len() as f64, &release.targets()[0]);
    for name in ["kind", "antigen_length", "all_cdrs_identity", "antigen_identity"] {
        let groups = rows(scratch.path(format!("out/by_{name}.csv")));
        assert_eq!(
            groups.iter().map(|g| g["targets"].parse::<f64>().unwrap()).sum::<f64>(),
            targets
        );
    }
    assert_eq!(
        scratch.row("per_target", &format!("target={}", first.id))["interface_glycans"],
        "0"
    );

    let later = release.targets().iter().filter(|target| target.released > first.released).count();
    scratch.run(&format!("report a.csv --release r1 --after {} --out out", first.released));
    scratch.expect("leaderboard", "method=a", &[("targets", later as f64)]);

    scratch.write("b.csv", format!("target,dockq\n{},0.5\n1abc,1\n", first.pdb));
    assert!(scratch.run("report b.csv --release r1 --out out").err.contains("lacks: 1abc"));
    let expected = [("missing", targets - 1.0), ("best_dockq", 0.5 / targets)];
    scratch.expect("leaderboard", "method=b", &expected);

    let table = fs::read_to_string(scratch.path("a.csv")).unwrap();
    scratch.write("altered.csv", table.replace(&first.hash, "0f0f"));
    scratch.refuses("altered.csv --release r1", "has the hash 0f0f in altered.csv, but");
}
