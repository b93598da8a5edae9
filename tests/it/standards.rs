//! The schemas, and the files that describe a release to other tools.

use std::{env, fs, path::Path, process::Command};

use abag::{predictor::Metadata, release::Release};

use crate::{
    entries::{build, files},
    matching::model_of,
    mirror_build::mirror,
    registry::{host, json, two_releases},
    support::{Scratch, exits, oracle, rows},
};

const SCHEMAS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/schemas");

#[test]
fn the_schemas_follow_the_types() {
    let file =
        |(name, schema)| (format!("{name}.schema.json"), format!("{schema:#}\n").into_bytes());
    let current = abag::schema::all().into_iter().map(file).collect();
    if env::var_os("ABAG_UPDATE_SCHEMAS").is_some() {
        for (name, bytes) in &current {
            abag::base::file::write(&Path::new(SCHEMAS).join(name), bytes).unwrap();
        }
    }
    assert!(files(Path::new(SCHEMAS)) == current, "run this test again with ABAG_UPDATE_SCHEMAS=1");
}

/// Builds `cited`, with every option of the citation.
fn build_cited(scratch: &Scratch, options: &str) {
    let mut command = scratch.command(&format!(
        "build --offline --out cited --license cc-by-sa-4.0 --published 2026-01-31 --version 1.0 \
         --doi https://doi.org/10.5555/12345 --homepage https://example.org/b {options}"
    ));
    command.args(["--author", "Family,Given", "--author", "Lab: \"Ü\" #1"]);
    exits(0, command);
}

#[test]
fn the_publisher_gives_the_credit_and_it_leaves_the_content_alone() {
    let scratch = two_releases();
    build_cited(&scratch, "--cutoff 2021-09-30");
    let text = fs::read_to_string(scratch.path("cited/CITATION.cff")).unwrap();
    let citation: serde_json::Value = serde_norway::from_str(&text).unwrap();
    assert_eq!(
        citation["authors"].to_string(),
        r##"[{"family-names":"Family","given-names":"Given"},{"name":"Lab: \"Ü\" #1"}]"##
    );
    let cells = ["version", "license", "doi", "date-released"].map(|key| citation[key].clone());
    assert_eq!(cells, ["1.0", "CC-BY-SA-4.0", "10.5555/12345", "2026-01-31"]);
    assert!(text.contains("SAbDab") && text.contains("wwPDB"));
    let croissant = json(&scratch, "cited/croissant.json");
    for key in ["name", "description", "license", "url", "creator", "datePublished"] {
        assert!(!croissant[key].is_null(), "{key}");
    }
    let hash =
        |release| json(&scratch, &format!("{release}/manifest.json"))["content_hash"].clone();
    assert_eq!(hash("cited"), hash("r1"));
    for option in
        ["--license mine", "--doi 10.5", "--homepage javascript:x", "--author A --author A"]
    {
        scratch.exits(1, &format!("build --offline --cutoff 2021-09-30 --out x {option}"));
    }
}

#[test]
#[ignore = "needs the real data, frictionless, mlcroissant, jsonschema and cffconvert"]
fn real_releases_travel_whole_and_pass_the_standard_checkers() {
    let scratch = mirror();
    build(&scratch, "plain", "--allow-incomplete");
    build(&scratch, "again", "--allow-incomplete --threads 1");
    build_cited(&scratch, "--cutoff 2023-06-01 --allow-incomplete");
    for words in ["plain --to reg", "cited --to reg", "again --to twin", "cited --to twin"] {
        scratch.run(&format!("publish {words} --allow-incomplete"));
    }
    assert!(files(&scratch.path("reg")) == files(&scratch.path("twin")));
    scratch.run(&format!("pull abag-standard --from {} --out pulled", host(scratch.path("reg"))));
    scratch.run("verify pulled");
    scratch.run("inputs pulled --for boltz-2 --out jobs");
    scratch.write("diff.json", scratch.run("diff plain pulled --json").out);
    let removed = json(&scratch, "diff.json")["removed"].as_array().unwrap().clone();
    assert!(
        !removed.is_empty()
            && removed
                .iter()
                .all(|change| change["cause"] == "cutoff" || change["cause"] == "displaced")
    );

    let release = Release::open(scratch.path("pulled")).unwrap();
    let target = &release.targets()[0];
    let model = model_of(&release.reference(target).unwrap(), 1);
    scratch.write(&format!("models/{}.cif", target.id), model.to_mmcif());
    scratch.exits(3, "score pulled models --out scores.csv --per-chain chain-pairs.csv");
    assert_eq!(rows(scratch.path("scores.csv"))[0]["target_hash"], target.hash);

    scratch.write("protocol.toml", "extends = 'diverse'\nentry.max_resolution = 2.5");
    let stated = [("method", "m"), ("version", "1"), ("training_cutoff", "boltz-2")];
    scratch.write(
        "submission.json",
        serde_json::json!(Metadata::from_fields(stated).unwrap()).to_string(),
    );
    let documents = [
        "reg/index.json",
        "diff.json",
        "protocol.toml",
        "submission.json",
        "scores.csv",
        "chain-pairs.csv",
        "plain",
        "pulled",
    ];
    let paths = [SCHEMAS.into()].into_iter().chain(documents.map(|name| scratch.path(name)));
    let printed = oracle("standards.py", paths);
    assert!(printed.ends_with(&format!("{} records\n", release.targets().len())), "{printed}");
    for release in ["plain", "pulled"] {
        let mut command =
            Command::new(env::var_os("ABAG_TEST_CFFCONVERT").unwrap_or("cffconvert".into()));
        command.current_dir(scratch.path(release)).arg("--validate");
        assert!(exits(0, command).out.contains("are valid"));
    }
}
