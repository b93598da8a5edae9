//! `abag score`: finding each file's target, keeping every row, resuming and sharding.

use std::{fs, process::Command, thread::sleep, time::Duration};

use abag::{
    release::Release,
    structure::Structure,
    synthetic::{self, Layout, Model, Quality, Source},
};
use itertools::Itertools;

use crate::{
    predictors::cells,
    support::{Scratch, exits, rows},
    sync::with_source,
};

/// A scratch folder with a generated release in `r`.
fn with_release() -> (Scratch, Release) {
    let (scratch, files) =
        with_source(Source { clean: 4, per_case: 0, prior: 2, ..Source::default() });
    let [summary, structures, sequences] =
        [&files.summary, &files.structures, &files.sequences].map(|path| path.display());
    scratch.run(&format!(
        "sync --offline --summary {summary} --structures {structures} --sequences {sequences}"
    ));
    scratch.run("build --offline --cutoff 2021-09-30 --out r");
    let release = Release::open(scratch.path("r")).unwrap();
    assert_eq!(release.targets().len(), 4);
    (scratch, release)
}

fn with_models(samples: u32) -> (Scratch, Release) {
    let (scratch, release) = with_release();
    let submission = synthetic::Submission {
        layout: Layout::AlphaFold3,
        seeds: 1,
        samples,
        ..Default::default()
    };
    submission.write(&release, &scratch.path("methods/af3")).unwrap();
    (scratch, release)
}

/// A target's reference with other chain names, order, numbers and frame.
fn disguised(release: &Release, target: usize) -> Structure {
    let mut model = Model::new(
        &release.reference(&release.targets()[target]).unwrap(),
        &[],
        Quality::default(),
        1,
    )
    .structure;
    model.chains.reverse();
    for residue in model.chains.iter_mut().flat_map(|chain| &mut chain.residues) {
        residue.number = 2 * residue.number + 100;
    }
    model
}

#[test]
fn every_file_and_every_target_keeps_a_row() {
    let (scratch, release) = with_release();
    let [a, b, c, d] = [0, 1, 2, 3].map(|index| release.targets()[index].id.as_str());
    let text = |target| disguised(&release, target).to_pdb().unwrap();
    let entry = release.targets()[1].pdb.as_str().to_uppercase();
    let mut gapped = disguised(&release, 0);
    gapped.chains[0].residues.drain(20..23);
    scratch.write(&format!("s/{a}/1.pdb"), text(0));
    scratch.write(&format!("s/{a}/2.pdb"), text(1));
    scratch.write(&format!("s/{a}/3.pdb"), gapped.to_pdb().unwrap());
    scratch.write(&format!("s/{a}/4.pdb"), "");
    scratch.write(&format!("s/run_{entry}_v2.pdb"), text(1));
    scratch.write("s/job/fold_x_model_0.pdb", text(2));
    scratch.write("s/job/fold_x_model_1.pdb", &text(2)[..500]);
    scratch.write(
        "s/stranger.cif",
        synthetic::Complex::new(synthetic::Antibody::Fv, synthetic::Antigen::Monomer, 99)
            .structure()
            .to_mmcif(),
    );
    scratch.exits(3, "score r s --out s.csv --per-chain pairs.csv");
    let table = rows(scratch.path("s.csv"));
    let expected = [
        format!("{a} {a}/1.pdb ok high"),
        format!("{a} {a}/2.pdb unmatched "),
        format!("{a} {a}/3.pdb incomplete "),
        format!("{a} {a}/4.pdb unreadable "),
        format!("{b} run_{entry}_v2.pdb ok high"),
        format!("{c} job/fold_x_model_0.pdb ok high"),
        format!("{c} job/fold_x_model_1.pdb unreadable "),
        format!("{d}  missing "),
        " stranger.cif unmatched ".to_owned(),
    ];
    assert_eq!(cells(&table, "target model status capri"), expected);
    assert!(table.iter().all(
        |row| row["status"] == "ok" || (!row["message"].is_empty() && row["dockq"].is_empty())
    ));
    assert_eq!(
        cells(&table[..1], "method release target_hash format"),
        [format!("s {} {} 1", release.manifest().content_hash, release.targets()[0].hash)]
    );
    // A model that fails still counts against each of its target's interfaces.
    let pairs = rows(scratch.path("pairs.csv"));
    let touching =
        pairs.iter().filter(|pair| pair["status"] != "no-contact").cloned().collect_vec();
    assert_eq!(
        cells(&touching, "target model status").into_iter().dedup().collect_vec(),
        cells(&table[..8], "target model status")
    );
}

#[test]
fn a_second_run_scores_only_what_is_new_or_changed() {
    let (scratch, release) = with_models(2);
    let score = |options: &str| {
        let said = scratch.run(&format!("score r methods/af3 --out s.csv {options}")).err;
        let reused = said
            .split_once(" files scored earlier")
            .map_or(0, |(before, _)| before.rsplit('(').next().unwrap().parse().unwrap());
        (reused, fs::read_to_string(scratch.path("s.csv")).unwrap())
    };
    let (_, first) = score("--threads 1");
    assert_eq!(score("--threads 3"), (8, first.clone()));
    let model = &rows(scratch.path("s.csv"))[0]["model"];
    let pae = model.replace("model.cif", "confidences.json");
    scratch.write(
        &format!("methods/af3/{}", rows(scratch.path("s.csv"))[1]["model"]),
        disguised(&release, 0).to_mmcif(),
    );
    fs::remove_file(scratch.path(format!("methods/af3/{pae}"))).unwrap();
    scratch.write("methods/af3/extra.cif", disguised(&release, 1).to_mmcif());
    let (reused, second) = score("");
    assert!(reused == 6 && second != first);
    assert_eq!(score("--no-cache"), (0, second.clone()));
    assert_eq!(
        (score("--scheme kabat").0, score("--metrics all").0, score("--metrics all").0),
        (0, 0, 9)
    );
    // Consensus depends on the other models of its target.
    fs::remove_file(scratch.path("methods/af3/extra.cif")).unwrap();
    assert_eq!(score("--metrics all").0, 6);
    let whole = score("").1;
    scratch.write("s.csv.cache", "not a database, though long enough to be looked at as one");
    assert_eq!(score(""), (0, whole));
}

#[test]
#[cfg(unix)]
fn a_kill_or_a_full_disk_leaves_the_old_table_and_the_work_done() {
    let (scratch, release) = with_release();
    let first = scratch.write(
        &format!("s/{}/0.pdb", release.targets()[0].id),
        disguised(&release, 0).to_pdb().unwrap(),
    );
    (1..300).for_each(|index| {
        fs::hard_link(&first, first.with_file_name(format!("{index}.pdb"))).unwrap()
    });
    // Reading a pipe that nobody writes to holds the run in its second batch.
    let pipe = first.with_file_name("fold_last_full_data_0.json");
    fs::hard_link(&first, first.with_file_name("fold_last_model_0.pdb")).unwrap();
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let (old, words) =
        (scratch.write("s.csv", "old"), "score r s --threads 1 --metrics dockq,lis --out s.csv");
    let mut child = scratch.command(words).stderr(std::process::Stdio::null()).spawn().unwrap();
    let has_saved = || {
        fs::metadata(scratch.path("s.csv.cache")).is_ok_and(|cache| cache.len() > 50_000)
            && !scratch.path("s.csv.cache-journal").exists()
    };
    assert!((0..3000).any(|_| has_saved() || {
        sleep(Duration::from_millis(100));
        false
    }));
    child.kill().unwrap();
    child.wait().unwrap();
    fs::remove_file(pipe).unwrap();

    let mut cramped = Command::new("bash");
    cramped.current_dir(scratch.path("")).args([
        "-c",
        &format!("trap '' XFSZ; ulimit -f 20; exec \"$0\" {words} --no-cache"),
        env!("CARGO_BIN_EXE_abag"),
    ]);
    assert!(exits(1, cramped).err.contains("cannot write s.csv"));
    assert_eq!(fs::read_to_string(&old).unwrap(), "old");
    assert!(scratch.exits(3, words).err.contains("301 ok, 3 missing (256 files scored earlier)"));
}

#[test]
fn shards_add_up_to_the_whole_and_a_report_wants_them_all() {
    let (scratch, _) = with_models(1);
    scratch.run("score r methods/af3 --out all.csv");
    let shard = |index| {
        scratch.run(&format!("score r methods/af3 --shard {index}/3 --out {index}.csv"));
        cells(&rows(scratch.path(format!("{index}.csv"))), "model dockq ipsae")
    };
    assert_eq!(
        (1..=3).flat_map(shard).sorted().collect_vec(),
        cells(&rows(scratch.path("all.csv")), "model dockq ipsae")
    );
    assert!(scratch.exits(1, "report 1.csv 3.csv --out partial").err.contains("shard"));
    scratch.exits(2, "score r methods/af3 --shard 0/3 --out 0.csv");
}

#[test]
fn namesakes_are_not_merged_and_inputs_are_not_overwritten() {
    let (scratch, release) = with_models(1);
    synthetic::Submission::default().write(&release, &scratch.path("other/af3")).unwrap();
    scratch.run("score r methods/af3 --out first.csv");
    scratch.run("score r other/af3 --out second.csv");
    assert!(scratch.exits(1, "report first.csv second.csv --out both").err.contains("--method"));
    let model = disguised(&release, 0).to_pdb().unwrap();
    scratch.write("m.pdb", &model);
    for words in [
        "score r other/af3 --out r/targets.csv",
        "score r other/af3 --out a.csv --per-chain ./a.csv",
        "compare other/af3 --reference m.pdb --out other/../m.pdb",
        "audit r --offline --cutoff af3 --out r/new.csv",
    ] {
        assert!(scratch.exits(2, words).err.contains("choose another name"), "{words}");
    }
    scratch.run("verify r");
    scratch.write("cut.pdb", model.lines().take(model.lines().count() * 9 / 10).join("\n"));
    assert!(
        scratch.run("compare cut.pdb --reference m.pdb").err.contains("check that it is whole")
    );
}

#[test]
#[ignore = "needs Snakemake"]
fn the_workflow_gives_the_unsharded_numbers() {
    let (scratch, _) = with_models(3);
    scratch.run("score r methods/af3 --out all.csv");
    scratch.run("report all.csv --release r --out whole");
    let abag = std::path::Path::new(env!("CARGO_BIN_EXE_abag")).parent().unwrap();
    let mut snakemake =
        Command::new(std::env::var_os("ABAG_TEST_PYTHON").unwrap_or("python3".into()));
    snakemake
        .current_dir(scratch.path(""))
        .env("PATH", format!("{}:{}", abag.display(), std::env::var("PATH").unwrap()));
    snakemake.args([
        "-m",
        "snakemake",
        "--cores",
        "2",
        "-s",
        concat!(env!("CARGO_MANIFEST_DIR"), "/examples/snakemake/Snakefile"),
    ]);
    snakemake.args(["--config", "release=r", "submissions=methods", "shards=3"]);
    exits(0, snakemake);
    for table in ["summary.csv", "sampling.csv"] {
        assert_eq!(
            rows(scratch.path("results/report").join(table)),
            rows(scratch.path("whole").join(table))
        );
    }
}

#[test]
#[ignore = "needs the real data"]
fn each_real_reference_scores_one_in_disguise() {
    let scratch = Scratch::new();
    scratch.run("sync --offline --summary data:mirror/summary.tsv.gz --structures data:mirror/structures --sequences data:mirror/pdb_seqres.txt.gz");
    scratch.run("build --offline --cutoff 2021-09-30 --allow-incomplete --out r");
    let release = Release::open(scratch.path("r")).unwrap();
    // The names say nothing, so each is recognised by its sequences.
    (0..release.targets().len()).for_each(|index| {
        drop(scratch.write(&format!("s/{index}.pdb"), disguised(&release, index).to_pdb().unwrap()))
    });
    scratch.run("score r s --out s.csv");
    let table = rows(scratch.path("s.csv"));
    assert!(table.len() > 90);
    for (index, row) in table.iter().enumerate() {
        assert_eq!(
            (&row["model"], row["coverage"].as_str()),
            (&format!("{index}.pdb"), "1"),
            "{row:?}"
        );
        for column in ["dockq", "tm_score", "lddt", "aeitm"] {
            assert!(row[column].parse::<f64>().unwrap() > 0.99, "{column} of {row:?}");
        }
    }
}

#[test]
#[cfg(unix)]
fn hostile_models_are_refused_under_a_cap_on_memory_and_time() {
    let (scratch, release) = with_release();
    let (model, folder) = (disguised(&release, 0), format!("s/{}", release.targets()[0].id));
    let cif = model.to_mmcif();
    let head = &cif[..cif.find("\nATOM").unwrap() + 1];
    let row = |chain: usize, residue: usize| {
        format!("ATOM 1 C CA . GLY {chain} 1 {residue} ? 0.0 0.0 0.0 1 0 1 {chain} 1\n")
    };
    let mut far = model.clone();
    far.chains[0].residues[9].atoms[0].position.x = 3e38;
    let operators = "loop_\n_pdbx_struct_assembly_gen.assembly_id\n_pdbx_struct_assembly_gen.oper_expression\n1 (1-9999)(1-9999)(1-9999)\n";
    let files = [
        ("assembly.cif", format!("{cif}{operators}").into_bytes(), "chain copies"),
        (
            "bomb.cif.zst",
            zstd::encode_all(&[b' '; 1 << 22][..], 1).unwrap().repeat(4096),
            "limit of 512 MiB",
        ),
        (
            "chains.cif",
            format!("{head}{}", (0..1_000_000).map(|chain| row(chain, 1)).join("")).into(),
            "chains, which is the limit",
        ),
        ("far.cif", far.to_mmcif().into(), "is not a number between"),
        (
            "long.cif",
            format!("{head}{}", (0..60_000).map(|residue| row(1, residue)).join("")).into(),
            "residues, which is the limit",
        ),
    ];
    files
        .iter()
        .for_each(|(name, bytes, _)| drop(scratch.write(&format!("{folder}/{name}"), bytes)));
    let mut capped = Command::new("bash");
    capped.current_dir(scratch.path("")).args([
        "-c",
        "ulimit -v 2000000 -t 60; exec \"$0\" score r s --threads 1 --out s.csv",
        env!("CARGO_BIN_EXE_abag"),
    ]);
    exits(3, capped);
    for (row, (name, _, reason)) in rows(scratch.path("s.csv")).iter().zip(files) {
        assert!(
            row["model"].ends_with(name)
                && row["message"].contains(reason)
                && row["dockq"].is_empty(),
            "{row:?}"
        );
    }
}
