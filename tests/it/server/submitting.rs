//! `abag submit`

use std::{fs, io::Cursor};

use abag::synthetic::Layout;
use serde_json::json;

use super::harness::{RELEASE, Site, files};
use crate::support::{Row, parse_rows};

const FLAGS: &str = "--method m --method-version 1 --training-cutoff 2021-09-30";

fn newest(site: &Site) -> String {
    site.call("GET /api/v1/submissions").json()[0]["id"].as_str().unwrap().into()
}

/// The names in the newest upload.
fn sent(site: &Site) -> Vec<String> {
    let path = site.scratch.path(format!("registry.state/submissions/{}/upload.zip", newest(site)));
    let zip = zip::ZipArchive::new(Cursor::new(fs::read(path).unwrap())).unwrap();
    zip.file_names().map(|name| name.unwrap().into()).collect()
}

/// The rows that have a target, without the cells that need a PAE or speak of one.
fn without_pae(table: &str) -> Vec<Row> {
    let needs_pae =
        |name: &str| ["ae", "pdockq2", "lis", "message"].iter().any(|part| name.contains(part));
    let rows = parse_rows(table).into_iter().filter(|row| !row["target"].is_empty());
    rows.map(|row| row.into_iter().filter(|(name, _)| !needs_pae(name)).collect()).collect()
}

#[test]
fn the_pae_is_sent_only_on_request() {
    let site = Site::running("");
    site.models("models", 1, Layout::AlphaFold3Packed);
    site.scratch.write("models/notes.txt", "private");
    let own = site.own_table("models", "m", 0);
    let printed = site.submit(0, &format!("models {FLAGS}"));
    let id = newest(&site);
    assert_eq!(without_pae(&site.table(&id)), without_pae(&own));
    assert!(
        !sent(&site)
            .iter()
            .any(|name| name.ends_with("confidences.json.zst") || name.contains("notes"))
    );
    let top = site.status(&id)["results"][4]["standing"]["top"]["mean"].as_f64().unwrap();
    assert!(
        printed.out.contains(&format!("all  {top:>10.3}")) && printed.out.contains("Private"),
        "{printed:?}"
    );

    assert!(site.submit(0, &format!("models {FLAGS} --publish")).out.contains("Published"));
    assert_eq!(site.get(&format!("{RELEASE}/leaderboard")).json()["ranked"][0]["id"], id);
    site.submit(0, &format!("--id {id} --withdraw"));
    assert_eq!(site.get(&format!("{RELEASE}/leaderboard")).json()["ranked"], json!([]));

    let id = site.submit(0, &format!("models {FLAGS} --pae --no-wait")).out;
    assert_eq!(site.table(id.trim()), own);
}

#[test]
fn confidences_survive_without_the_files_that_held_them() {
    let site = Site::running("");
    site.models("plain", 1, Layout::Plain);
    let models =
        files(&site.scratch.path("plain")).into_iter().filter(|(name, _)| name.ends_with(".cif"));
    let mut ranking = String::from("model;energy\n");
    for (index, (name, bytes)) in models.enumerate() {
        let (target, tag) = (
            name.split('/').next().unwrap(),
            format!("rank_00{}_model_{index}_seed_000", index % 4 + 1),
        );
        site.scratch.write(&format!("colabfold/{target}_unrelaxed_{tag}.cif"), bytes);
        let scores = json!({"pae": [[0.5]], "ptm": 0.5, "iptm": index as f64 / 13.0});
        site.scratch.write(&format!("colabfold/{target}_scores_{tag}.json"), scores.to_string());
        ranking += &format!("{};-{index},5\n", site.scratch.path("plain").join(name).display());
    }
    site.scratch.write("plain/ranking.csv", ranking);
    for folder in ["colabfold", "plain"] {
        site.submit(0, &format!("{folder} {FLAGS}"));
        let rows = without_pae(&site.table(&newest(&site)));
        assert_eq!(rows, without_pae(&site.own_table(folder, "m", 0)));
        assert!(rows.iter().all(|row| !row["confidence"].is_empty()));
        assert!(!sent(&site).iter().any(|name| name.ends_with(".json")));
    }
}

#[test]
fn a_submission_is_checked_before_anything_is_sent() {
    let site = Site::running("");
    site.models("models", 1, Layout::Plain);
    site.scratch.write("junk/a.cif", "junk");
    assert!(site.submit(1, &format!("junk {FLAGS}")).err.contains("nothing was sent"));
    assert!(site.submit(2, "models --method m").err.contains("version is not stated"));
    assert!(
        site.submit(1, &format!("models {FLAGS} --release other")).err.contains("it has bench")
    );
    let mut no_token = site.scratch.command(&format!("submit models {FLAGS} --to {}", site.url()));
    no_token.env_remove("ABAG_TOKEN");
    assert!(crate::support::exits(2, no_token).err.contains("ABAG_TOKEN"));

    site.scratch.write(
        "models/submission.json",
        r#"{"Method": "x", "version": 1, "training_cutoff": "30.09.2021"}"#,
    );
    site.scratch.write(&format!("models/{}", files(&site.scratch.path("models"))[0].0), "cut off");
    site.scratch.write("models/of_no_target.cif", "private");
    assert!(
        site.submit(3, "models --dry-run")
            .out
            .starts_with("x 1, trained to 2021-09-30, on bench@1: 11 ok, 2 unreadable")
    );
    assert_eq!(site.uploads(), 0);
    site.submit(3, "models --method m");
    assert_eq!(
        without_pae(&site.table(&newest(&site))),
        without_pae(&site.own_table("models", "m", 3))
    );
    assert!(!sent(&site).contains(&"of_no_target.cif".into()));
}

#[test]
#[ignore = "needs the real data"]
fn real_predictors_output_scores_on_the_site_as_it_does_here() {
    let site = Site::running("");
    let mut summary = String::from("pdb\tHchain\tLchain\tantigen_chain\tantigen_type\tdate\n");
    for (native, name, chains) in [
        ("4g6m_nowater.pdb", "4g6m.pdb", "H\tL\tA"),
        ("5b8c-assembly1.cif.gz", "5b8c.cif.gz", "B\tA\tC"),
        ("7vyr.pdb", "7vyr.pdb", "H\tL\tR"),
        ("8tuz-assembly1.cif", "8tuz.cif", "H\tL\tA"),
    ] {
        let bytes =
            fs::read(crate::support::data(&format!("predictions/natives/{native}"))).unwrap();
        site.scratch.write(&format!("natives/{name}"), bytes);
        summary += &format!("{}\t{chains}\tprotein\t2022-01-01\n", &name[..4]);
    }
    site.scratch.write("real.tsv", summary);
    site.scratch
        .run("sync --catalog real.sqlite --offline --summary real.tsv --structures natives");
    fs::remove_dir_all(site.scratch.path("bench")).unwrap();
    site.scratch.run("build --catalog real.sqlite --offline --cutoff 2010-01-01 --targets real.tsv --allow-incomplete --name bench --version 2 --out bench");
    site.scratch.run("publish bench --to registry --allow-incomplete");

    let own = site.own_table("data:predictions", "m", 3);
    site.submit(0, &format!("data:predictions {FLAGS}"));
    assert_eq!(without_pae(&site.table(&newest(&site))), without_pae(&own));
    site.submit(0, &format!("data:predictions {FLAGS} --pae"));
    let matched: Vec<Row> =
        parse_rows(&own).into_iter().filter(|row| !row["target"].is_empty()).collect();
    assert!(matched.len() > 60 && parse_rows(&site.table(&newest(&site))) == matched);
}
