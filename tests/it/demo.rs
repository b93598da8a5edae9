//! `abag demo`

use crate::support::{Scratch, rows};

#[test]
fn the_demo_runs_the_whole_job_twice_and_leaves_other_files_alone() {
    let scratch = Scratch::new();
    let printed = scratch.run("demo");
    assert!(printed.out.starts_with("Everything here is synthetic"));
    assert!(
        printed.out.trim_end().ends_with("abag report scores.csv --release bench --out report")
    );
    assert!(!printed.err.contains("warning"), "{}", printed.err);
    assert!(!scratch.path("catalog.sqlite").exists());
    assert_eq!(rows(scratch.path("abag-demo/release/targets.csv")).len(), 16);
    let summary = rows(scratch.path("abag-demo/report/summary.csv"));
    for method in ["synthetic-a", "synthetic-b"] {
        let scores = rows(scratch.path(format!("abag-demo/scores/{method}.csv")));
        assert_eq!(scores.len(), 16 * 9);
        assert!(scores.iter().all(|row| row["status"] == "ok" && !row["confidence"].is_empty()));
        assert!(summary.iter().any(|row| row["method"] == method));
    }

    let notes = scratch.write("abag-demo/notes.txt", "mine");
    scratch.run("demo --quiet");
    assert_eq!(rows(scratch.path("abag-demo/report/summary.csv")), summary);
    assert!(notes.exists());
}

#[test]
fn the_demo_replaces_nothing_that_it_did_not_write() {
    let scratch = Scratch::new();
    let own = scratch.write("work/report/index.html", "mine");
    assert!(scratch.exits(1, "demo --out work").err.contains("name another folder"));
    assert!(own.exists() && !scratch.path("work/source").exists());
}
