//! AlphaFold-Multimer, which writes each model up to six times: unrelaxed, relaxed and ranked, as
//! PDB and as mmCIF. The first of those that exists is scored. Its pickles are never opened.

use std::sync::Arc;

use super::{
    Confidence, Found, Location, PaeFile, Predictor, SubmissionError, Tokens,
    input::{Batch, Input, InputFile},
    json, number_after,
    ranking::Ranking,
    split_number,
};

pub(super) struct AlphaFoldMultimer;

fn ranking(at: &Location) -> Result<Option<Arc<Ranking>>, SubmissionError> {
    at.ranking(&["ranking_debug.json"], |name, bytes| {
        let order: Vec<String> = json::value(bytes, "order")
            .ok_or_else(|| SubmissionError::NoKey { file: name.into(), key: "order" })?;
        let scores = ["iptm+ptm", "plddts"]
            .into_iter()
            .find_map(|key| json::value::<serde_json::Value>(bytes, key));
        let row = |(model, rank): (String, u64)| {
            let score = scores.as_ref().and_then(|scores| scores[&model].as_f64());
            (model, Confidence { rank: Some(rank), score, ..Confidence::default() })
        };
        Ok(order.into_iter().zip(1..).map(row).collect())
    })
}

impl Predictor for AlphaFoldMultimer {
    fn name(&self) -> &'static str {
        "AlphaFold-Multimer"
    }

    fn input(&self) -> Option<&'static dyn Input> {
        Some(&Self)
    }

    fn recognise(&self, at: &Location) -> Option<Found> {
        let has = |form: &str, model: &str| at.has_structure(&format!("{form}_{model}."));
        let (model, rank, has_better) = match at.stem.split_once('_')? {
            ("unrelaxed", model) if model.starts_with("model_") => (model.to_owned(), None, false),
            ("relaxed", model) if model.starts_with("model_") => {
                (model.to_owned(), None, has("unrelaxed", model))
            }
            ("ranked", index) => {
                let rank = number_after(index, "")?.checked_add(1)?;
                match ranking(at).ok().flatten().and_then(|table| table.key_of_rank(rank)) {
                    Some(model) => (
                        model.clone(),
                        Some(rank),
                        has("unrelaxed", &model) || has("relaxed", &model),
                    ),
                    None => (String::new(), Some(rank), at.has_structure("unrelaxed_model_")),
                }
            }
            _ => return None,
        };
        Some(Found {
            is_twin: has_better || at.has_twin_in_another_format(),
            named: Confidence {
                sample: split_number(&model, "_pred_").map(|split| split.1),
                rank,
                ..Confidence::default()
            },
            pae: vec![PaeFile::new(format!("pae_{model}.json"), "predicted_aligned_error")],
            summary: model,
            ..Found::default()
        })
    }

    fn read_confidence(
        &self,
        at: &Location,
        found: &Found,
        into: &mut Confidence,
    ) -> Result<(), SubmissionError> {
        *into =
            ranking(at)?.and_then(|table| table.get(&found.summary)).unwrap_or_default().or(*into);
        // Wrappers lift these two out of the pickles.
        let lifted = at.read("iptm_ptm.json")?.unwrap_or_default();
        if let Some(scores) = json::value::<serde_json::Value>(&lifted, &found.summary) {
            (into.ptm, into.iptm) = (scores["ptm"].as_f64(), scores["iptm"].as_f64());
        }
        Ok(())
    }

    fn tokens(&self) -> &'static [Tokens] {
        &[Tokens::ModifiedWhole]
    }
}

impl Input for AlphaFoldMultimer {
    fn models(&self) -> &'static [&'static str] {
        &["alphafold-multimer", "alphafold-multimer-2.2"]
    }

    fn files(&self, batch: &Batch) -> Vec<InputFile> {
        batch.each("fasta", |job| {
            job.chains().map(|(id, sequence)| format!(">{}_{id}\n{sequence}\n", job.name)).collect()
        })
    }

    fn command(&self, batch: &Batch) -> String {
        let output = batch.output();
        let (Batch { folder, template_date, .. }, seeds) = (batch, batch.seeds.end());
        format!(
            "for job in {folder}/*.fasta; do python3 docker/run_docker.py --fasta_paths=\"$job\" \
             --model_preset=multimer --max_template_date={template_date} \
             --num_multimer_predictions_per_model={seeds} --data_dir=\"$DOWNLOAD_DIR\" \
             --output_dir=\"$PWD/{output}\"; done"
        )
    }
}
