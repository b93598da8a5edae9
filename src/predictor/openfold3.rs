//! OpenFold3: `<query>/seed_<S>`, with the seed and the sample in every name.

use itertools::Itertools;
use serde_json::json;

use super::{
    Confidence, Found, Location, PaeFile, Predictor, Tokens,
    input::{Batch, Input, InputFile},
    split_number,
};

pub(super) struct OpenFold3;

impl Predictor for OpenFold3 {
    fn name(&self) -> &'static str {
        "OpenFold3"
    }

    fn input(&self) -> Option<&'static dyn Input> {
        Some(&Self)
    }

    fn recognise(&self, at: &Location) -> Option<Found> {
        let prefix = at.stem.strip_suffix("_model")?;
        let (rest, sample) = split_number(prefix, "_sample_")?;
        let (job, seed) = split_number(rest, "_seed_")?;
        Some(Found {
            job: job.to_owned(),
            depth: usize::from(at.folder_name(0).starts_with("seed_")),
            named: Confidence { seed: Some(seed), sample: Some(sample), ..Confidence::default() },
            summary: format!("{prefix}_confidences_aggregated.json"),
            pae: ["json", "npz"]
                .map(|kind| PaeFile::new(format!("{prefix}_confidences.{kind}"), "pae"))
                .into(),
            ..Found::default()
        })
    }

    fn score_key(&self) -> &'static str {
        "sample_ranking_score"
    }

    fn tokens(&self) -> &'static [Tokens] {
        &[Tokens::LinkedByAtom, Tokens::ModifiedByAtom, Tokens::AlphaFold3]
    }
}

impl Input for OpenFold3 {
    fn models(&self) -> &'static [&'static str] {
        &["openfold3", "openfold3-preview"]
    }

    fn files(&self, batch: &Batch) -> Vec<InputFile> {
        let queries = batch.jobs.iter().map(|job| {
            let chains = job.entities.iter().map(|entity| {
                json!({"molecule_type": "protein", "chain_ids": entity.ids, "sequence": entity.sequence})
            });
            (job.name, json!({"chains": chains.collect_vec()}))
        });
        let document = json!({"queries": serde_json::Value::from_iter(queries)});
        vec![InputFile { path: "queries.json".into(), text: format!("{document:#}\n") }]
    }

    /// It uses templates by default, and the queries cannot limit their dates.
    fn command(&self, batch: &Batch) -> String {
        let output = batch.output();
        let (folder, seeds) = (&batch.folder, batch.seeds.end());
        // A new installation would load the later weights.
        let is_preview = batch.model.ends_with("preview");
        let weights = if is_preview { " --inference_ckpt_path=\"$PREVIEW_WEIGHTS\"" } else { "" };
        format!(
            "run_openfold predict --query_json={folder}/queries.json --output_dir={output} \
             --num_model_seeds={seeds} --use_templates=False{weights}"
        )
    }
}
