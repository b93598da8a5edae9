//! Each predictor's layout and confidence files, on generated models.

use std::io::{Cursor, Write};

use abag::{
    geometry::Point,
    predictor::{Limits, Submission},
    structure::{Atom, Chain, ChainKind, Residue, ResidueName, Structure},
    synthetic::{Antibody, Antigen},
};
use itertools::Itertools;
use npyz::WriterBuilder;
use serde_json::json;

use crate::{
    matching::{model_of, native},
    support::{Row, Scratch, parse_rows, rows},
};

/// A scratch folder with `native.cif`, and a model of it: heavy, light, antigen.
fn setting() -> (Scratch, Structure) {
    let (scratch, native) = (Scratch::new(), native(Antibody::Fv, Antigen::Monomer));
    scratch.write("native.cif", native.to_mmcif());
    (scratch, model_of(&native, 1))
}

fn compare(scratch: &Scratch, code: i32, input: &str) -> Vec<Row> {
    parse_rows(&scratch.exits(code, &format!("compare {input} --reference native.cif")).out)
}

pub fn cells(rows: &[Row], columns: &str) -> Vec<String> {
    rows.iter().map(|row| columns.split(' ').map(|column| &row[column]).join(" ")).collect()
}

/// Which side each token is on: 0 for the antibody, 1 for the antigen, 2 for neither.
fn sides(model: &Structure, by_atom: impl Fn(&Residue) -> bool) -> Vec<u8> {
    let tokens = |chain: &Chain| {
        let side = [["A", "B"], ["C", "C"]]
            .iter()
            .position(|ids| ids.contains(&chain.id.as_str()))
            .unwrap_or(2) as u8;
        let count =
            |residue: &Residue| if side == 2 || by_atom(residue) { residue.atoms.len() } else { 1 };
        vec![side; chain.residues.iter().map(count).sum()]
    };
    model.chains.iter().flat_map(tokens).collect()
}

/// 3 Å when aligned on the antibody, 15 Å when aligned on the antigen.
fn lopsided(sides: &[u8]) -> Vec<Vec<f32>> {
    let error = |from, to| match (from, to) {
        (0, 1) => 3.0,
        (1, 0) => 15.0,
        _ => 30.0,
    };
    sides.iter().map(|&from| sides.iter().map(|&to| error(from, to)).collect()).collect()
}

fn npy(shape: &[usize], values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    let (mut bytes, shape) = (Vec::new(), shape.iter().map(|&n| n as u64).collect_vec());
    let mut writer = npyz::WriteOptions::new()
        .default_dtype()
        .shape(&shape)
        .writer(&mut bytes)
        .begin_nd()
        .unwrap();
    writer.extend(values).unwrap();
    writer.finish().unwrap();
    bytes
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, *bytes).unwrap();
    }
    tar.into_inner().unwrap()
}

fn pae_npz(matrix: &[Vec<f32>]) -> Vec<u8> {
    zip(&[("pae.npy", &npy(&[matrix.len(); 2], matrix.concat()))])
}

#[test]
fn every_layout_gives_its_confidences_and_a_pae_the_right_way_round() {
    let (scratch, mut model) = setting();
    // A ligand between the sides shifts the antigen's tokens.
    let mut ligand = Residue::amino_acid(
        b'X',
        1,
        ["C1", "C2", "O1"].map(|name| Atom::new(name, Point::splat(500.0))).into(),
    );
    (ligand.name, ligand.hetero, ligand.label_number) = (ResidueName::new("LIG"), true, None);
    model.chains.insert(2, Chain { kind: ChainKind::Ligand, ..Chain::protein("Z", vec![ligand]) });
    let (cif, matrix) = (model.to_mmcif(), lopsided(&sides(&model, |_| false)));
    let pae = |key: &str| json!({key: matrix, "ptm": 0.5, "iptm": 0.75}).to_string().into_bytes();
    let summary = |key: &str| {
        json!({"chain_ptm": [0.1], key: 0.7, "ptm": 0.5, "iptm": 0.75}).to_string().into_bytes()
    };
    let chai = [("aggregate_score.npy", 0.7), ("ptm.npy", 0.5), ("iptm.npy", 0.75)]
        .map(|(name, value)| (name, npy(&[1], [value])));
    let debug = json!({"iptm+ptm": {"model_2_multimer_v3_pred_4": 0.7}, "order": ["x", "model_2_multimer_v3_pred_4"]});
    let layouts = [
        (
            "AlphaFold 3",
            "j/seed-9_sample-4/j_seed-9_sample-4_model.cif",
            "9 4  0.7",
            vec![
                (
                    "j_seed-9_sample-4_confidences.json.zst",
                    zstd::encode_all(&pae("pae")[..], 1).unwrap(),
                ),
                ("j_seed-9_sample-4_summary_confidences.json", summary("unused")),
                ("../j_ranking_scores.csv", b"seed,sample,ranking_score\n9,4,0.7\n".to_vec()),
                ("../j_model.cif", cif.clone().into()),
            ],
        ),
        (
            "AlphaFold Server",
            "fold_j_model_4.cif",
            "9 4 5 0.7",
            vec![
                ("fold_j_full_data_4.json", pae("pae")),
                ("fold_j_summary_confidences_4.json", summary("ranking_score")),
                ("fold_j_job_request.json", br#"[{"modelSeeds": ["9"]}]"#.to_vec()),
                ("templates/fold_j_template_hit_0_chains_a.cif", cif.clone().into()),
            ],
        ),
        (
            "AlphaFold-Multimer",
            "unrelaxed_model_2_multimer_v3_pred_4.cif",
            " 4 2 0.7",
            vec![
                ("pae_model_2_multimer_v3_pred_4.json", pae("predicted_aligned_error")),
                ("ranking_debug.json", debug.to_string().into()),
                ("result_model_2_multimer_v3_pred_4.pkl", b"never opened".to_vec()),
                ("unrelaxed_model_2_multimer_v3_pred_4.pdb", cif.clone().into()),
                ("relaxed_model_2_multimer_v3_pred_4.pdb", cif.clone().into()),
                ("ranked_1.pdb", cif.clone().into()),
            ],
        ),
        (
            "ColabFold",
            "j_unrelaxed_rank_002_alphafold2_multimer_v3_model_4_seed_009.pdb",
            "9 4 2 0.7",
            vec![
                ("j_scores_rank_002_alphafold2_multimer_v3_model_4_seed_009.json", pae("pae")),
                (
                    "j_relaxed_rank_002_alphafold2_multimer_v3_model_4_seed_009.pdb",
                    cif.clone().into(),
                ),
            ],
        ),
        (
            "Boltz",
            "predictions/j/j_model_4.cif",
            " 4 5 0.7",
            vec![
                ("pae_j_model_4.npz", pae_npz(&matrix)),
                ("confidence_j_model_4.json", summary("confidence_score")),
            ],
        ),
        (
            "Chai-1",
            "pred.model_idx_4.cif",
            " 4  0.7",
            vec![
                ("pae_model_idx_4.npz", pae_npz(&matrix)),
                (
                    "scores.model_idx_4.npz",
                    zip(&chai.each_ref().map(|(name, bytes)| (*name, &bytes[..]))),
                ),
            ],
        ),
        (
            "Chai-1",
            "pred.rank_4.cif",
            " 4 5 0.7",
            vec![
                ("pae.rank_4.npy", npy(&[matrix.len(); 2], matrix.concat())),
                ("scores.rank_4.json", summary("aggregate_score")),
            ],
        ),
        (
            "Protenix",
            "j/seed_9/predictions/j_sample_4.cif",
            "9 4 5 0.7",
            vec![
                ("j_full_data_sample_4.json", pae("token_pair_pae")),
                ("j_summary_confidence_sample_4.json", summary("ranking_score")),
            ],
        ),
        (
            "OpenFold3",
            "j/seed_9/j_seed_9_sample_4_model.cif",
            "9 4  0.7",
            vec![
                ("j_seed_9_sample_4_confidences.json", pae("pae")),
                ("j_seed_9_sample_4_confidences_aggregated.json", summary("sample_ranking_score")),
            ],
        ),
    ];
    for (index, (predictor, path, stated, side_files)) in layouts.into_iter().enumerate() {
        let folder = scratch.write(&format!("{index}/{path}"), &cif).parent().unwrap().to_owned();
        side_files.iter().for_each(|(name, bytes)| {
            drop(scratch.write(folder.join(name).to_str().unwrap(), bytes))
        });
        assert_eq!(
            Submission::open(scratch.path(index.to_string())).unwrap().predictors().collect_vec(),
            [(predictor, 1)]
        );
        let mut rows = compare(&scratch, 0, &index.to_string());
        let rounded = format!("{:.1}", rows[0]["confidence"].parse::<f64>().unwrap());
        rows[0].insert("confidence".into(), rounded);
        assert_eq!(cells(&rows, "model seed sample rank confidence"), [format!("{path} {stated}")]);
        assert_eq!(cells(&rows, "message pae_ab_ag pae_ag_ab lis"), [" 3 15 0.375"], "{predictor}");
        // Every antigen residue is confident, and only from the antibody's frames.
        let d0 = 1.24 * (model.chains[3].residues.len() as f64 - 15.0).cbrt() - 1.8;
        assert!(
            (rows[0]["ipsae"].parse::<f64>().unwrap() - 1.0 / (1.0 + (3.0 / d0).powi(2))).abs()
                < 1e-5
        );
    }
}

#[test]
fn a_modified_residue_is_one_token_or_many_as_the_predictor_has_it() {
    let (scratch, mut model) = setting();
    let serine =
        model.chains[0].residues.iter_mut().find(|residue| residue.letter == b'S').unwrap();
    serine.name = ResidueName::new("SEP");
    let plain =
        compare(&scratch, 0, scratch.write("plain.cif", model.to_mmcif()).to_str().unwrap());
    for by_atom in [true, false] {
        let matrix = lopsided(&sides(&model, |residue| by_atom && residue.name.as_str() == "SEP"));
        scratch.write("boltz/j_model_0.cif", model.to_mmcif());
        scratch.write("boltz/pae_j_model_0.npz", pae_npz(&matrix));
        assert_eq!(cells(&compare(&scratch, 0, "boltz"), "pae_ab_ag pae_ag_ab"), ["3 15"]);

        scratch.write("server/fold_j_model_0.cif", model.to_mmcif());
        scratch.write("server/fold_j_full_data_0.json", json!({"pae": matrix}).to_string());
        let row = compare(&scratch, 0, "server").remove(0);
        let sizes =
            format!("the PAE has {} tokens and the structure {}", matrix.len(), matrix.len() + 4);
        assert_eq!(
            (row["message"].contains(&sizes), row["ipsae"].is_empty()),
            (!by_atom, !by_atom),
            "{row:?}"
        );
        assert_eq!(row["dockq"], plain[0]["dockq"]);
    }
}

#[test]
fn token_labels_follow_chains_that_were_reordered() {
    let (scratch, mut model) = setting();
    let labels = model
        .chains
        .iter()
        .flat_map(|chain| chain.residues.iter().map(|r| (chain.id.clone(), r.number)));
    let (chains, numbers): (Vec<_>, Vec<_>) = labels.unzip();
    let document = json!({"pae": lopsided(&sides(&model, |_| false)), "token_chain_ids": chains, "token_res_ids": numbers});
    scratch.write("job/fold_j_full_data_0.json", document.to_string());
    model.chains.reverse();
    scratch.write("job/fold_j_model_0.cif", model.to_mmcif());
    assert_eq!(cells(&compare(&scratch, 0, "job"), "pae_ab_ag pae_ag_ab"), ["3 15"]);
}

#[test]
fn the_pae_of_a_perfect_model_is_all_error() {
    let (scratch, model) = setting();
    scratch.write("native.cif", model.to_mmcif());
    scratch.write("m.cif", model.to_mmcif());
    scratch.write("m_pae.json", json!({"pae": lopsided(&sides(&model, |_| false))}).to_string());
    let row = compare(&scratch, 0, "m.cif --plot error.svg").remove(0);
    for (column, expected) in [("pae_error_ab_ag", 3.0), ("pae_error_ag_ab", 15.0)] {
        assert!((row[column].parse::<f64>().unwrap() - expected).abs() < 1e-3);
    }
    assert!(std::fs::read_to_string(scratch.path("error.svg")).unwrap().contains("<svg"));
}

#[test]
fn bad_confidence_files_cost_only_their_own_cells() {
    let (scratch, model) = setting();
    let hopeless = vec![vec![25.0; sides(&model, |_| false).len()]; sides(&model, |_| false).len()];
    let whole = json!({"pae": hopeless}).to_string();
    let pickle = b"\x93NUMPY\x01\x00\x36\x00{'descr': '|O', 'fortran_order': False, 'shape': (1,)}cos\nsystem\n";
    for (index, pae) in [
        whole.as_bytes(),
        &whole.as_bytes()[..5000],
        whole.replacen("25.0", "NaN", 1).as_bytes(),
        pickle,
    ]
    .iter()
    .enumerate()
    {
        scratch.write(&format!("job/fold_j_full_data_{index}.json"), pae);
    }
    (0..5).for_each(|index| {
        drop(scratch.write(&format!("job/fold_j_model_{index}.cif"), model.to_mmcif()))
    });
    scratch.write("job/fold_j_summary_confidences_1.json", r#"{"ptm": 0.5, "iptm": 0.7"#);
    let rows = compare(&scratch, 0, "job");
    assert_eq!(cells(&rows, "ipsae lis ptm iptm"), ["0 0  ", "  0.5 ", "   ", "   ", "   "]);
    assert!(rows.iter().map(|row| &row["dockq"]).all_equal());
    for (row, reason) in
        rows[1..].iter().zip(["cut off", "NaN", "fold_j_full_data_3.json", "no PAE found"])
    {
        assert!(row["message"].contains(reason), "{}", row["message"]);
    }
    assert!(
        compare(&scratch, 0, "job --metrics dockq")
            .iter()
            .all(|row| !row["message"].contains("PAE") && row["lddt"].is_empty())
    );
}

#[test]
fn plddt_is_found_on_either_scale_and_never_in_b_factors() {
    let (scratch, model) = setting();
    let with = |name: &str, value: &dyn Fn(usize, f32) -> f32| {
        let mut model = model.clone();
        for residue in model.chains.iter_mut().flat_map(|chain| &mut chain.residues) {
            residue
                .atoms
                .iter_mut()
                .enumerate()
                .for_each(|(index, atom)| atom.b_factor = value(index, atom.b_factor.round()));
        }
        scratch.write(name, model.to_pdb().unwrap());
        compare(&scratch, 0, name)[0]["interface_plddt"]
            .parse::<f64>()
            .ok()
            .map(|mean| (mean * 100.0).round() / 100.0)
    };
    assert!(with("a.pdb", &|_, b| b).is_some_and(|mean| mean > 70.0));
    assert_eq!(with("b.pdb", &|_, b| b / 100.0), with("a.pdb", &|_, b| b));
    assert_eq!(
        (with("c.pdb", &|_, _| 15.0), with("d.pdb", &|index, b| b - 30.0 + index as f32)),
        (None, None)
    );
    let count = sides(&model, |_| false).len();
    scratch.write(
        "predictions/j/plddt_j_model_0.npz",
        zip(&[("plddt.npy", &npy(&[count], vec![0.75; count]))]),
    );
    assert_eq!(with("predictions/j/j_model_0.pdb", &|_, _| 1.0), Some(75.0));
}

#[test]
fn archives_give_what_their_folder_gives() {
    let (scratch, model) = setting();
    let cif = model.to_mmcif();
    let members: [(&str, &[u8]); 5] = [
        ("job/fold_j_model_0.CIF", cif.as_bytes()),
        ("job/fold_j_summary_confidences_0.json", br#"{"ranking_score": 0.5}"#),
        ("job/._fold_j_model_0.cif", b"\0\x05\x16\x07"),
        ("__MACOSX/job/._fold_j_model_0.cif", b"\0\x05\x16\x07"),
        ("job/.DS_Store", b""),
    ];
    members.iter().for_each(|(name, bytes)| drop(scratch.write(&format!("folder/{name}"), bytes)));
    // A download that was unpacked and kept counts once.
    scratch.write("folder/download.zip", zip(&members));
    let expected = cells(&compare(&scratch, 0, "folder"), "model confidence dockq");
    assert!(expected.len() == 1 && expected[0].starts_with("job/fold_j_model_0.CIF 0.5 0."));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&tar(&members)).unwrap();
    let archives = [
        ("a.ZIP", zip(&members)),
        ("a.tar", tar(&members)),
        ("a.tgz", gzip.finish().unwrap()),
        ("a.tar.zst", zstd::encode_all(&tar(&members)[..], 1).unwrap()),
    ];
    for (name, bytes) in &archives {
        scratch.write(name, bytes);
        assert_eq!(cells(&compare(&scratch, 0, name), "model confidence dockq"), expected);
        let limits = [
            Limits { files: 3, ..Limits::default() },
            Limits { unpacked_bytes: 9999, ..Limits::default() },
        ];
        assert!(limits.iter().all(|&limits| {
            Submission::open_within(scratch.path(name), limits)
                .unwrap_err()
                .to_string()
                .contains("limit")
        }));
        scratch.write(name, &bytes[..bytes.len() / 2]);
        assert!(
            scratch.exits(1, &format!("compare {name} --reference native.cif")).err.contains(name)
        );
    }
    let long_name = tar(&[(&"x".repeat(2 << 20), b"")]);
    scratch.write("name.tar.zst", zstd::encode_all(&long_name[..], 1).unwrap());
    assert!(
        scratch
            .exits(1, "compare name.tar.zst --reference native.cif")
            .err
            .contains("limit of 1 MiB")
    );
    let deep = zip(&[("deeper.zip", &archives[0].1)]);
    scratch.write(
        "all.zip",
        zip(&[("../../one.zip", &archives[0].1), ("broken.zip", b"PK"), ("deep.zip", &deep)]),
    );
    let found = cells(&compare(&scratch, 3, "all.zip"), "model status");
    assert_eq!(
        found,
        [
            "one.zip/job/fold_j_model_0.CIF ok",
            "broken.zip unreadable",
            "deep.zip/deeper.zip unreadable"
        ]
    );
}

#[test]
fn docked_models_take_their_order_from_a_table() {
    let (scratch, model) = setting();
    let atoms = model.to_pdb().unwrap().replace("END\n", "");
    scratch.write("docked/m10.pdb", &atoms);
    scratch.write("docked/m2.pdb", &atoms);
    scratch.write("docked/=pair.pdb", format!("MODEL 1\n{atoms}ENDMDL\nMODEL 2\n{atoms}ENDMDL\n"));
    scratch.write("docked/torn.pdb", &atoms[..atoms.len() / 2 / 81 * 81 + 40]);
    scratch.write("docked/Ranking.csv", "Docking run\r\n\r\nModel;Energy\r\nM2;-1,5\r\n.\\m10.pdb;2\r\n=pair.pdb#2;-7\r\ntorn.pdb;0,5\r\n");
    let found = cells(&compare(&scratch, 3, "docked"), "model status confidence");
    assert_eq!(
        found,
        [
            "'=pair.pdb#1 ok ",
            "'=pair.pdb#2 ok 7",
            "m2.pdb ok 1.5",
            "m10.pdb ok -2",
            "torn.pdb unreadable -0.5"
        ]
    );
    scratch.exits(3, "rank docked --out ranked.csv");
    assert_eq!(
        cells(&rows(scratch.path("ranked.csv")), "model")[..3],
        ["'=pair.pdb#2", "m2.pdb", "m10.pdb"]
    );

    scratch.write("which_way.csv", "model,score\nm2,1\n");
    assert!(
        scratch.exits(1, "rank docked --ranking which_way.csv").err.contains("higher is better")
    );
    assert_eq!(
        cells(&compare(&scratch, 3, "docked/m2.pdb docked/absent.pdb"), "model status"),
        ["docked/m2.pdb ok", "docked/absent.pdb unreadable"]
    );
}

#[test]
fn consensus_is_the_mean_dockq_against_the_other_models() {
    let (scratch, native) = (Scratch::new(), native(Antibody::Fv, Antigen::Homodimer));
    scratch.write("native.cif", native.to_mmcif());
    for seed in 0..4 {
        let mut model = model_of(&native, seed);
        model.chains.rotate_left(seed as usize);
        scratch.write(&format!("models/{seed}.cif"), model.to_mmcif());
    }
    let number = |row: &Row, column: &str| row[column].parse::<f64>().unwrap();
    let against = |peer| {
        parse_rows(
            &scratch
                .run(&format!(
                    "compare models --reference models/{peer}.cif --antigen C,D --metrics dockq"
                ))
                .out,
        )
    };
    let pairwise = (0..4).map(against).collect_vec();
    let ranked = parse_rows(&scratch.run("rank models").out);
    assert!(ranked.is_sorted_by(|a, b| number(a, "consensus") >= number(b, "consensus")));
    for (index, row) in compare(&scratch, 0, "models --metrics consensus").iter().enumerate() {
        let mean = (0..4)
            .filter(|&peer| peer != index)
            .map(|peer| number(&pairwise[peer][index], "dockq"))
            .sum::<f64>()
            / 3.0;
        let without_reference = ranked.iter().find(|other| other["model"] == row["model"]).unwrap();
        assert!(
            [row, without_reference]
                .iter()
                .all(|row| (number(row, "consensus") - mean).abs() < 1e-9)
        );
    }
}
