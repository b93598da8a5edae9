//! Scores of real predictions, against the values of independent tools.

use std::collections::BTreeMap;

use abag::{
    geometry::Transform,
    predictor::{Pae, PaeError, Prediction, Submission},
    score::{Scorer, Settings},
    structure::{Complex, Region, Selection, Structure},
};

use crate::support::{Row, Scratch, data, oracle, parse_rows, rows};

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("no {column} in {row:?}"))
}

#[test]
#[ignore = "needs the real data"]
fn every_column_of_the_real_models_holds() {
    let (scratch, mut faults) = (Scratch::new(), Vec::new());
    for expected in rows(data("expected/real_models.tsv")) {
        let [model, reference, antibody, antigen] =
            ["model", "reference", "antibody", "antigen"].map(|c| &expected[c]);
        let words = format!(
            "compare data:predictions/{model} --reference data:predictions/{reference} --region chain"
        );
        let found = parse_rows(
            &scratch.run(&format!("{words} --antibody {antibody} --antigen {antigen}")).out,
        )
        .remove(0);
        for (column, value) in &expected {
            let tolerance = match column.as_str() {
                "model" | "reference" | "antibody" | "antigen" => continue,
                "aetm" | "aeitm" if value.is_empty() => continue,
                "irmsd" | "lrmsd" => 0.01,
                "interface_plddt" => 0.1,
                _ => 0.005,
            };
            let agrees = match (value.parse::<f64>(), found[column].parse::<f64>()) {
                (Ok(value), Ok(found)) => (value - found).abs() <= tolerance,
                // The table has pDockQ only beside the scores that need a PAE.
                (Err(_), found) => found.is_err() || column == "pdockq",
                (Ok(_), Err(_)) => false,
            };
            faults.extend(
                (!agrees).then(|| format!("{model} {column}: {} for {value}", found[column])),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs the real data"]
fn rigid_decoys_get_the_values_of_dockq() {
    let decoys = rows(data("expected/rigid_decoys.tsv"));
    let mut settings = Settings::default();
    settings.metrics = "dockq".parse().unwrap();
    let mut faults = Vec::new();
    for same_entry in
        decoys.chunk_by(|a, b| ["pdb", "antibody", "antigen"].iter().all(|&c| a[c] == b[c]))
    {
        let first = &same_entry[0];
        let chains =
            |column: &str| first[column].split([',', '|']).map(str::to_owned).collect::<Vec<_>>();
        let selection = Selection {
            antibody: chains("antibody"),
            antigen: chains("antigen"),
            region: Region::Chain,
        };
        let paths = ["pdb", "cif"]
            .map(|format| data("mirror/structures").join(format!("{}.{format}.gz", first["pdb"])));
        let mut native = Structure::read(paths.iter().find(|path| path.exists()).unwrap()).unwrap();
        native.chains.retain(|chain| {
            selection.antibody.contains(&chain.id) || selection.antigen.contains(&chain.id)
        });
        let scorer = Scorer::new(Complex::new(native.clone(), &selection).unwrap(), &settings);
        for decoy in same_entry {
            let values = |column: &str| {
                decoy[column].split(' ').map(|v| v.parse().unwrap()).collect::<Vec<f32>>()
            };
            let mut motion =
                Transform::from_cols_slice(&[values("rotation"), values("shift")].concat());
            motion.matrix3 = motion.matrix3.transpose();
            let mut model = native.clone();
            model
                .chains
                .iter_mut()
                .filter(|c| selection.antibody.contains(&c.id))
                .for_each(|c| c.transform(&motion));
            let scores = scorer.score(model).unwrap();
            let found = scores.get("dockq").unwrap();
            if (found - number(decoy, "dockq")).abs() > 0.001 {
                faults.push(format!(
                    "{decoy:?}: {:?} {}",
                    scores.iter().take(5).collect::<Vec<_>>(),
                    scores.mapping
                ));
            }
        }
    }
    assert!(decoys.len() > 300 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs the real data and biotite"]
fn local_metrics_agree_with_biotite_and_numpy() {
    let scratch = Scratch::new();
    let colabfold = |rank, model, seed| {
        format!(
            "colabfold/7vyr/7vyr_ag_C_ab_B_A_unrelaxed_rank_{rank}_alphafold2_multimer_v3_model_{model}_seed_{seed}_2024.pdb"
        )
    };
    let cases = [
        ("natives/7vyr.pdb", colabfold("001", 3, "000")),
        ("natives/7vyr.pdb", colabfold("013", 5, "001")),
        (
            "natives/4g6m_nowater.pdb",
            "alphafold-server/4g6m/fold_2024_05_15_09_18_model_4.cif".into(),
        ),
    ];
    for (reference, model) in cases {
        let words = format!(
            "compare data:predictions/{model} --reference data:predictions/{reference} --region chain"
        );
        let found = parse_rows(&scratch.run(&words).out).remove(0);
        let paths =
            [reference, &model].map(|path| data("predictions").join(path).display().to_string());
        let arguments = paths.iter().map(String::as_str).chain(found["mapping"].split(','));
        let expected: BTreeMap<String, f64> =
            serde_json::from_str(&oracle("local_metrics.py", arguments)).unwrap();
        assert_eq!(expected.len(), 12);
        for (column, value) in expected {
            let tolerance = if column.starts_with("cdr") { 0.02 } else { 0.001 };
            assert!(
                (number(&found, &column) - value).abs() < tolerance,
                "{model} {column}: {} for {value}",
                found[&column]
            );
        }
    }
}

#[test]
#[ignore = "needs the real data"]
fn every_folder_is_recognised_with_its_models_and_confidences() {
    // Folder, predictor, files, and the first model's seed, rank, ranking score and ipTM as its files state them.
    let cases = "alphafold-server/4g6m | AlphaFold Server | 5 | 1 1 0.54 0.51
        alphafold-server/4g6m_zip | AlphaFold Server | 5 | 1 1 0.54 0.51
        alphafold-server/5b8c | AlphaFold Server | 1 | - 1 0.86 0.82
        alphafold-server/aurka_tpx2 | AlphaFold Server | 1 | - 1 - -
        alphafold-server/barnase_barstar | AlphaFold Server | 1 | - 1 0.93 0.93
        alphafold2-multimer/barnase_barstar | AlphaFold-Multimer | 1 | - 2 0.9386 0.9369
        alphafold2-multimer/galaxy_dimer | AlphaFold-Multimer | 5 | - 5 0.8997 -
        alphafold3/6bj9 | AlphaFold 3 | 2 | 1 - 0.9017 0.9
        alphafold3/7adt_partial | AlphaFold 3 | 3 | 2 - 1.0004 0.88
        alphafold3/mpro_ligand | AlphaFold 3 | 1 | - - 0.97 0.97
        alphafold3/pdl1_binder | AlphaFold 3 | 3 | 1 - 0.8991 0.9
        boltz/6bj9 | Boltz | 2 | 1 1 0.9617 0.9585
        boltz/binders | Boltz | 6 | - 1 0.9502 0.9426
        boltz/prot_dna_ligand | Boltz | 1 | - 1 0.9601 0.9676
        chai1/6bj9 | Chai-1 | 2 | - - 0.9668 0.9632
        chai1/prot_dna_ligand | Chai-1 | 5 | - - 0.9553 0.9540
        chai1/webserver_prot_dna_ligand | Chai-1 | 2 | - 1 0.9187 0.9182
        colabfold/7vyr | ColabFold | 30 | 0 1 - -
        colabfold/barnase_barstar | ColabFold | 1 | 0 1 0.922 0.92
        colabfold/pdl1_binder | ColabFold | 3 | 0 1 0.924 0.92
        haddock3/4g6m | HADDOCK3 | 12 | - 1 140.319 -
        haddock3/4g6m_ensemble | plain files | 1 | - - - -
        openfold3/6bj9 | OpenFold3 | 2 | 1 - 0.8516 0.8417
        openfold3/leucine_zipper | OpenFold3 | 2 | 42 - - -
        protenix/6bj9 | Protenix | 2 | 1 1 0.9643 0.9625
        protenix/8tuz | Protenix | 5 | 42 1 0.9200 0.9174";
    let mut seen = 0;
    for case in cases.lines() {
        let [folder, predictor, count, stated] = case.trim().split(" | ").collect::<Vec<_>>()[..]
        else {
            panic!("{case}")
        };
        let submission = Submission::open(data("predictions").join(folder)).unwrap();
        assert_eq!(
            submission.predictors().collect::<Vec<_>>(),
            [(predictor, count.parse().unwrap())],
            "{folder}"
        );
        let first = submission.confidence(submission.paths().next().unwrap());
        let found =
            [first.seed.map(|s| s as f64), first.rank.map(|r| r as f64), first.score, first.iptm];
        for (found, stated) in found.into_iter().zip(stated.split(' ')) {
            assert_eq!(
                found.map(|value| (value * 1e4).round()),
                stated.parse::<f64>().ok().map(|v| (v * 1e4).round()),
                "{folder}"
            );
        }
        seen += 1;
    }
    let folders = walkdir::WalkDir::new(data("predictions")).min_depth(2).max_depth(2).into_iter();
    assert_eq!(seen, folders.filter(|entry| entry.as_ref().unwrap().file_type().is_dir()).count());
}

#[test]
#[ignore = "needs the real data"]
fn each_predictors_tokens_line_up_with_its_pae() {
    let scratch = Scratch::new();
    let with_pae = [
        "alphafold-server/aurka_tpx2",
        "alphafold-server/barnase_barstar",
        "alphafold2-multimer/barnase_barstar",
        "alphafold3/pdl1_binder",
        "boltz/6bj9",
        "colabfold/barnase_barstar",
        "colabfold/pdl1_binder",
    ];
    for folder in with_pae {
        let ranked = parse_rows(
            &scratch.run(&format!("rank data:predictions/{folder} --antibody B --by ipsae")).out,
        );
        assert!(
            ranked
                .iter()
                .all(|row| row["message"].is_empty() && number(row, "interface_plddt") > 30.0),
            "{ranked:?}"
        );
        assert!(ranked.is_sorted_by(|a, b| number(a, "ipsae") >= number(b, "ipsae")));
    }
}

#[test]
#[ignore = "needs the real data"]
fn ligands_and_nucleotides_count_as_their_predictors_count_them() {
    let boltz = "boltz/prot_dna_ligand/boltz_results_prot_dna_ligand/predictions/prot_dna_ligand";
    let cases = [
        (boltz, "prot_dna_ligand_model_0.cif", "pae_prot_dna_ligand_model_0.npz"),
        ("chai1/webserver_prot_dna_ligand", "pred.rank_0.cif", "pae.rank_0.npy"),
        (
            "alphafold3/mpro_ligand",
            "mpro_nirmatrelvir_model.cif",
            "mpro_nirmatrelvir_confidences.json",
        ),
    ];
    for (folder, model, pae) in cases {
        let folder = data("predictions").join(folder);
        let pae = Pae::parse(&std::fs::read(folder.join(pae)).unwrap(), "pae").unwrap().unwrap();
        let mut structure = Structure::read(folder.join(model)).unwrap();
        Prediction::from(structure.clone()).with_pae(pae.clone()).unwrap();
        structure.chains[0].residues.pop();
        assert!(matches!(Prediction::from(structure).with_pae(pae), Err(PaeError::Size { .. })));
    }
}

#[test]
#[ignore = "needs the real data"]
fn the_top_ranked_model_is_rank_one_without_any_score_file() {
    let scratch = Scratch::new();
    let ranked = parse_rows(&scratch.run("rank data:predictions/colabfold/7vyr").out);
    assert!(
        ranked.len() == 30 && ranked[0]["model"].contains("rank_001") && ranked[29]["rank"] == "30"
    );
    // The first eleven share the right pose, and so back each other up.
    let ranked =
        parse_rows(&scratch.run("rank data:predictions/colabfold/7vyr --by consensus").out);
    assert!(number(&ranked[0], "consensus") > number(&ranked[29], "consensus"));
}
