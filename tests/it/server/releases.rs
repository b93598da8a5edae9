//! The registry over HTTP, and the API's description.

use std::{fs, io::Cursor};

use abag::synthetic::Layout;
use serde_json::{Value, json};

use super::harness::{RELEASE, STATED, Site, files};

#[test]
fn pull_and_list_work_and_a_new_release_shows_at_once() {
    let site = Site::running("");
    let (scratch, url) = (&site.scratch, site.url());
    scratch.run("build --offline --cutoff 2021-10-01 --name bench --version 2 --out second");
    site.get("/releases/bench/2").is(404, "bench@1");
    scratch.run("publish second --to registry");
    scratch.run("withdraw bench@1 --from registry --reason superseded");
    site.get("/").is(200, "/releases/bench/2");
    site.get("/releases/bench/1").is(200, "superseded");
    site.get("/CHANGELOG.md").is(200, "superseded");
    assert_eq!(
        scratch.run(&format!("list --from {url}")).out,
        scratch.run("list --from registry").out
    );
    scratch.run(&format!("pull bench --from {url} --out pulled"));
    assert_eq!(files(&scratch.path("pulled")), files(&scratch.path("second")));
    site.call(
        "POST /api/v1/submissions?release=bench@1&method=m&version=1&training_cutoff=2021-09-30",
    )
    .is(409, "superseded");

    scratch.write("registry/archives/notes.txt", "private");
    for path in [
        "/archives/notes.txt",
        "/archives/../../registry.state/state.sqlite",
        "/.lock",
        &format!("{RELEASE}/files/../../state.sqlite"),
    ] {
        assert_eq!(site.get(path).status, 404, "{path}");
    }
}

#[test]
fn targets_are_searched_explained_and_downloaded() {
    let site = Site::running("");
    let release = site.release();
    let target = &release.targets()[1];
    for words in [
        target.id.to_uppercase(),
        format!("{}+{}", target.kind, &target.records.last().unwrap().sequence[..12]),
    ] {
        let found = site.get(&format!("{RELEASE}/targets?q={words}")).json();
        assert_eq!((&found[0]["id"], &found[1]), (&json!(target.id), &Value::Null));
    }
    for pdb in [target.pdb.as_str(), "1n8z"] {
        let said = site.scratch.run(&format!("why {pdb} --release bench")).out;
        assert_eq!(
            site.get(&format!("{RELEASE}/why/{pdb}")).json()["sentences"],
            json!(said.lines().collect::<Vec<_>>())
        );
    }
    site.get(&format!("{RELEASE}/why/nonsense")).is(400, "not a PDB id");

    let card = site.get(RELEASE).json();
    for download in ["downloads", "inputs"].iter().flat_map(|list| card[list].as_array().unwrap()) {
        assert_eq!(site.get(download["path"].as_str().unwrap()).status, 200, "{download}");
    }
    site.get(&format!("{RELEASE}/fasta"))
        .is(200, &fs::read_to_string(release.dir().join(target.fasta_path())).unwrap());
    site.scratch.run("inputs bench --for alphafold3 --out jobs");
    let inputs = site.get(&format!("{RELEASE}/inputs/alphafold3")).body;
    zip::ZipArchive::new(Cursor::new(inputs))
        .unwrap()
        .extract(site.scratch.path("fetched"))
        .unwrap();
    assert_eq!(files(&site.scratch.path("fetched/jobs")), files(&site.scratch.path("jobs")));
    let note = fs::read_to_string(site.scratch.path("fetched/README.txt")).unwrap();
    assert!(note.contains("--input_dir=jobs") && !note.contains("registry.state"));
}

/// Makes every request that the description has, and gives each with its answer.
fn walk(site: &Site) -> (Value, Vec<Value>) {
    let description = site.get("/api/v1/openapi.json").json();
    let models = site.models("models", 1, Layout::Plain);
    let id = site.upload("m", &models).id();
    site.finished(&id);
    let archive = site.get("/index.json").json()["releases"][0]["archive"]
        .as_str()
        .unwrap()
        .replace("archives/", "");
    let mut answers = Vec::new();
    for method in ["post", "get", "put", "delete"] {
        for (template, operations) in description["paths"].as_object().unwrap() {
            let file = if template.starts_with("/archives") { &archive } else { "targets.csv" };
            let values = [
                ("name", "bench"),
                ("version", "1"),
                ("id", &id),
                ("pdb", "1n8z"),
                ("path", file),
                ("file", "scores.csv"),
                ("predictor", "alphafold3"),
            ];
            let path = values.iter().fold(template.clone(), |path, (name, value)| {
                path.replace(&format!("{{{name}}}"), value)
            });
            let query = if method == "post" {
                format!("{STATED}&method=m")
            } else {
                format!("first={id}&second={id}")
            };
            let request = format!("{} {path}?{query}", method.to_uppercase());
            let body = if method == "post" && template.ends_with("submissions") {
                &models[..]
            } else {
                &[]
            };
            let reply = site.send(&request, &super::harness::bearer(&site.token), body);
            let Some(operation) = operations.get(method) else {
                assert_eq!(reply.status, 405, "{request} is not described");
                continue;
            };
            let described = &operation["responses"][reply.status.to_string()];
            assert!(described.is_object(), "{request}: {} {}", reply.status, reply.text());
            if let Some(content) = described["content"].get("application/json") {
                answers.push(
                    json!({"request": request, "schema": content["schema"], "body": reply.json()}),
                );
            }
            let needs_token = operation["security"][0].get("token").is_some();
            assert_eq!(site.send(&request, "", b"").status == 401, needs_token, "{request}");
        }
    }
    (description, answers)
}

#[test]
fn the_description_and_the_routes_are_in_step() {
    let (description, answers) = walk(&Site::running(""));
    let manual = include_str!("../../../docs/serving.md");
    for path in description["paths"].as_object().unwrap().keys() {
        let short = path.trim_start_matches("/api/v1").replace("/releases/{name}/{version}/", "…/");
        assert!(manual.contains(&format!(" {short}`")), "docs/serving.md lacks {short}");
    }
    assert!(answers.len() > 10);
}

#[test]
#[ignore = "needs openapi-spec-validator"]
fn the_description_is_valid_and_every_answer_fits_it() {
    let site = Site::running("");
    let (description, answers) = walk(&site);
    let file = site
        .scratch
        .write("walk.json", json!({"description": description, "answers": answers}).to_string());
    assert_eq!(
        crate::support::oracle("openapi_answers.py", [file]).trim(),
        answers.len().to_string()
    );
}
