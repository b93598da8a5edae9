//! `abag diff`: each cause, on entries made to have it.

use abag::structure::Structure;
use itertools::Itertools;
use serde_json::Value;

use crate::{
    entries::{AFTER, Entries, build, cdrs, complex, mutate},
    support::Scratch,
};

fn causes(scratch: &Scratch, releases: &str) -> String {
    let diff: Value =
        serde_json::from_str(&scratch.run(&format!("diff {releases} --json")).out).unwrap();
    let group = |verb: &'static str| {
        let changes = diff[verb].as_array().unwrap().iter();
        changes.map(move |change| format!("{verb} {} {}", change["target"], change["cause"]))
    };
    ["added", "removed", "changed"].into_iter().flat_map(group).join(", ").replace('"', "")
}

fn resolved(seed: u64, resolution: f64) -> Structure {
    let mut structure = complex(seed);
    structure.header.resolution = Some(resolution);
    structure
}

#[test]
fn a_cutoff_and_a_protocol_are_told_apart() {
    let (mut entries, mut relative) = (Entries::new(), resolved(1, 2.2));
    let loop_start = cdrs(&relative, "H")[2].start;
    mutate(&mut relative, "H", [loop_start + 2]);
    entries.add("1abc", "2022-01-01", resolved(1, 2.4));
    entries.add("2abc", AFTER, relative);
    entries.add("3abc", "2022-02-01", resolved(3, 2.0));
    entries.add("4abc", AFTER, resolved(4, 3.0));
    let scratch = entries.sync();
    build(&scratch, "old", "");
    build(&scratch, "again", "--version 2");
    scratch.write("sharp.toml", "extends = 'standard'\nentry.max_resolution = 2.5");
    scratch.run("build --offline --cutoff 2022-06-01 --protocol sharp.toml --out new");
    let expected = "removed 2abc_h cutoff, removed 3abc_h cutoff, removed 4abc_h protocol";
    assert_eq!(causes(&scratch, "old new"), expected);
    assert_eq!(causes(&scratch, "new old"), expected.replace("removed", "added"));
    let text = scratch.run("diff old new").out;
    assert!(
        text.contains("protocol.entry.max_resolution: 3.5 to 2.5")
            && text.contains("do not compare")
    );
    assert!(scratch.run("diff old again").out.contains("old scores still compare"));
}

#[test]
fn a_later_catalogue_adds_displaces_revises_and_drops() {
    let (mut before, mut after, mut moved) = (Entries::new(), Entries::new(), complex(2));
    moved.chains[0].residues[5].atoms[0].position.x += 0.1;
    for (id, structure) in [("1abc", resolved(1, 3.0)), ("5abc", complex(5))] {
        before.add(id, AFTER, structure.clone());
        after.add(id, AFTER, structure);
    }
    before.add("2abc", AFTER, complex(2));
    after.add("2abc", AFTER, moved);
    before.add("3abc", AFTER, complex(3));
    after.add("4abc", "2024-01-01", resolved(1, 1.5));
    let (before, after) = (before.sync(), after.sync());
    build(&before, "r", "");
    build(&after, "r", "");
    let releases = format!("{} r", before.path("r").display());
    assert_eq!(
        causes(&after, &releases),
        "added 4abc_h new-entry, removed 1abc_h displaced, removed 3abc_h obsolete, changed 2abc_h revised"
    );
    assert!(after.run(&format!("diff {releases}")).out.contains("hold for the 1 unchanged"));
}
