//! `abag inputs`: each predictor's format, the way back to `abag score`, and the guard on cutoffs.

use abag::{
    predictor::InputFormat,
    release::Release,
    synthetic::{Antibody, Antigen, Complex},
};
use itertools::Itertools;
use serde_json::Value;

use crate::{
    entries::{Entries, build, complex, files},
    matching::model_of,
    registry::json,
    support::{Scratch, data, rows},
};

/// `r` has an Fv released on Boltz-2's cutoff day, and a nanobody on a dimer from the day after.
fn release() -> (Scratch, Release) {
    let mut entries = Entries::new();
    entries.add("1abc", "2023-06-01", complex(1));
    let dimer = Complex::new(Antibody::Nanobody, Antigen::Homodimer, 2).structure();
    entries.add_listing("2abc", "2023-06-02", dimer, ["H", "NA", "A|B"]);
    let scratch = entries.sync();
    build(&scratch, "r", "");
    let release = Release::open(scratch.path("r")).unwrap();
    assert_eq!(release.targets().iter().map(|t| t.records.len()).collect_vec(), [3, 3]);
    (scratch, release)
}

fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_else(|| vec![value.clone()])
}

/// Each job's name and the sequence of each of its chains, as the predictor would read a file.
fn jobs(format: &str, file: &str, text: &str) -> Vec<(String, Vec<String>)> {
    let (stem, word) =
        (file.split('.').next().unwrap(), |v: &Value| v.as_str().unwrap().to_owned());
    let copies = |chains: &Value, kind: &str, ids: &str| {
        let each = |chain: Value| {
            let chain = if kind.is_empty() { &chain } else { &chain[kind] };
            let count = chain[ids].as_u64().map_or(list(&chain[ids]).len(), |n| n as usize);
            vec![word(&chain["sequence"]); count]
        };
        list(chains).into_iter().flat_map(each).collect_vec()
    };
    let document = || serde_norway::from_str::<Value>(text).unwrap();
    let lines = text.lines().map(String::from).collect_vec();
    match format {
        "alphafold3" => {
            vec![(word(&document()["name"]), copies(&document()["sequences"], "protein", "id"))]
        }
        "boltz" => vec![(stem.into(), copies(&document()["sequences"], "protein", "id"))],
        "alphafold-server" | "protenix" => list(&document())
            .iter()
            .map(|job| (word(&job["name"]), copies(&job["sequences"], "proteinChain", "count")))
            .collect(),
        "openfold3" => (document()["queries"].as_object().unwrap().iter())
            .map(|(name, query)| (name.clone(), copies(&query["chains"], "", "chain_ids")))
            .collect(),
        "colabfold" => {
            vec![(lines[0][1..].into(), lines[1].split(':').map(String::from).collect())]
        }
        _ => {
            let start = if format == "chai-1" { ">protein|name=" } else { ">" };
            assert!(lines.iter().step_by(2).all(|header| header.starts_with(start)));
            vec![(stem.into(), lines.into_iter().skip(1).step_by(2).collect())]
        }
    }
}

/// Where the printed command leaves a model of the job `JOB`.
fn output_of(format: &str) -> &'static str {
    match format {
        "alphafold3" => "JOB/seed-1_sample-0/JOB_seed-1_sample-0_model.cif",
        "alphafold-server" => "fold_JOB/fold_JOB_model_0.cif",
        "alphafold-multimer" => "JOB/unrelaxed_model_1_multimer_v3_pred_0.pdb",
        "colabfold" => "JOB_unrelaxed_rank_001_alphafold2_multimer_v3_model_1_seed_000.pdb",
        "boltz" => "seed_1/boltz_results_jobs/predictions/JOB/JOB_model_0.cif",
        "chai-1" => "JOB/seed_1/pred.model_idx_0.cif",
        "protenix" => "JOB/seed_1/predictions/JOB_sample_0.cif",
        "openfold3" => "JOB/seed_42/JOB_seed_42_sample_1_model.cif",
        other => panic!("no layout for {other}"),
    }
}

#[test]
fn every_predictor_gets_every_chain_and_its_output_scores_untouched() {
    let (scratch, release) = release();
    assert_eq!(InputFormat::all().count(), 8);
    for format in InputFormat::all() {
        let id = format.id();
        let out =
            scratch.run(&format!("inputs r --for {id} --allow-seen --seeds 2 --out {id}")).out;
        assert!(out.contains(&format!("abag score r predictions-{id} ")), "{out}");
        let written = files(&scratch.path(id));
        let read =
            written.iter().flat_map(|(file, text)| jobs(id, file, str::from_utf8(text).unwrap()));
        for (job, sequences) in read {
            let target = release.target(job.split("_seed_").next().unwrap()).unwrap();
            assert!(target.records.iter().map(|record| &record.sequence).eq(&sequences), "{id}");
            let model = model_of(&release.reference(target).unwrap(), 1);
            let path = format!("{id}-out/{}", output_of(id).replace("JOB", &job));
            scratch.write(
                &path,
                if path.ends_with("pdb") { model.to_pdb().unwrap() } else { model.to_mmcif() },
            );
        }
        let err = scratch.run(&format!("score r {id}-out --metrics dockq --out {id}.csv")).err;
        assert!(err.contains(format.title()), "{err}");
        let table = rows(scratch.path(format!("{id}.csv")));
        assert_eq!(table.iter().map(|row| &row["target"]).dedup().join(" "), "1abc_h 2abc_h");
        assert!(
            table.iter().all(|row| row["status"] == "ok" && row["model"].contains(&row["target"]))
        );
    }
}

#[test]
fn seeds_and_templates_follow_the_options_and_the_cutoff() {
    let (scratch, _) = release();
    let out = scratch.run("inputs r --for AlphaFold3 --seeds 3 --out it's").out;
    assert!(
        out.contains(r"--input_dir='it'\''s'") && out.contains("--max_template_date=2021-09-30")
    );
    assert_eq!(json(&scratch, "it's/1abc_h.json")["modelSeeds"].to_string(), "[1,2,3]");
    scratch.run("inputs r --for alphafold-server --seeds 2 --jobs-per-file 3 --out s");
    let (first, last) = (json(&scratch, "s/jobs-001.json"), json(&scratch, "s/jobs-002.json"));
    assert_eq!((list(&first).len(), last[0]["modelSeeds"].to_string()), (3, r#"["2"]"#.into()));
    assert_eq!(last[0]["sequences"][1]["proteinChain"]["maxTemplateDate"], "2021-09-30");

    assert!(scratch.exits(1, "inputs r --for af3 --seeds 1001 --out x").err.contains("limit"));

    scratch.write("list.txt", "1old\n");
    build(&scratch, "frozen", "--targets list.txt");
    scratch.run("verify frozen");
    let out = scratch.run("inputs frozen --for alphafold-multimer --allow-seen --out m").out;
    assert!(out.contains("--max_template_date=2019-12-31"), "{out}");
}

#[test]
fn a_model_is_refused_exactly_when_it_may_have_seen_a_target() {
    let (scratch, _) = release();
    let err = scratch.exits(1, "inputs r --for boltz --out a").err;
    assert!(
        err.contains("(1abc_h)") && err.contains("--for boltz-1") && !scratch.path("a").exists()
    );
    let printed = scratch.run("inputs r --for boltz-1 --out a");
    assert!(printed.out.contains("--model boltz1") && printed.err.is_empty());
    let err = scratch.run("inputs r --for boltz --training-cutoff 2023-05-31 --out b").err;
    assert!(err.contains("leakage was checked up to 2021-09-30"));
    scratch.run("inputs r --for boltz-2 --skip-seen --out c");
    assert_eq!(files(&scratch.path("c")).keys().join(" "), "2abc_h.yaml");
    assert!(
        scratch.exits(1, "inputs r --for openfold3 --skip-seen --out d").err.contains("no target")
    );
    assert!(scratch.exits(2, "inputs r --for rosetta --out d").err.contains("protenix"));
}

/// The path and the type of every value.
fn shape(value: &Value, path: &str) -> Vec<String> {
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, v)| shape(v, &format!("{path}.{key}"))).collect()
        }
        Value::Array(items) => {
            items.iter().flat_map(|item| shape(item, &format!("{path}[]"))).collect()
        }
        other => vec![format!("{path}:{}", if other.is_string() { "text" } else { "number" })],
    }
}

#[test]
#[ignore = "needs the real data"]
fn jobs_have_the_shape_of_real_ones() {
    let (scratch, _) = release();
    for (format, ours, real, newer) in [
        (
            "alphafold3",
            "1abc_h.json",
            "alphafold3/pdl1_binder/pdl1_binder/pdl1_binder_data.json",
            "",
        ),
        ("protenix", "jobs.json", "protenix/8tuz/inputs.json", "[].modelSeeds[]:number"),
        (
            "alphafold-server",
            "jobs-001.json",
            "alphafold-server/4g6m/fold_2024_05_15_09_18_job_request.json",
            "[].sequences[].proteinChain.maxTemplateDate:text [].dialect:text [].version:number",
        ),
    ] {
        scratch.run(&format!("inputs r --for {format} --out {format}"));
        let real =
            shape(&json(&scratch, data(&format!("predictions/{real}")).to_str().unwrap()), "");
        let ours = shape(&json(&scratch, &format!("{format}/{ours}")), "");
        assert_eq!(ours.iter().filter(|path| !real.contains(path)).unique().join(" "), newer);
    }
}
