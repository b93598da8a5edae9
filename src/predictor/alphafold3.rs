//! AlphaFold 3, run locally: a folder for each job, with a subfolder for each model.

use itertools::Itertools;
use serde_json::json;

use super::{
    Confidence, Found, Location, PaeFile, Predictor, SubmissionError, Tokens,
    input::{Batch, Input, InputFile},
    number_after,
    ranking::Ranking,
    split_number,
};

pub(super) struct AlphaFold3;

/// `seed-<S>_sample-<M>` at the end of a name: what precedes it, the seed and the sample.
fn split_sample(name: &str) -> Option<(&str, u64, u64)> {
    let (rest, sample) = split_number(name, "_sample-")?;
    let (before, seed) = rest.rsplit_once("seed-")?;
    Some((before, number_after(seed, "")?, sample))
}

fn sample_folder(of: &Confidence) -> Option<String> {
    Some(format!("seed-{}_sample-{}/", of.seed?, of.sample?))
}

/// The job's ranking table, under its new name or its old one.
fn ranking(
    at: &Location,
    found: &Found,
) -> Result<Option<std::sync::Arc<Ranking>>, SubmissionError> {
    let names = [found.job.as_str(), ""]
        .map(|job| format!("{}{job}ranking_scores.csv", "../".repeat(found.depth)));
    at.ranking(&names, |name, bytes| Ranking::from_table(name, bytes, sample_folder))
}

impl Predictor for AlphaFold3 {
    fn name(&self) -> &'static str {
        "AlphaFold 3"
    }

    fn input(&self) -> Option<&'static dyn Input> {
        Some(&Self)
    }

    fn recognise(&self, at: &Location) -> Option<Found> {
        let prefix = at
            .stem
            .strip_suffix("model")
            .filter(|prefix| prefix.is_empty() || prefix.ends_with('_'))?;
        let mut found = Found {
            summary: format!("{prefix}summary_confidences.json"),
            pae: vec![PaeFile::new(format!("{prefix}confidences.json"), "pae")],
            ..Found::default()
        };
        let (in_name, in_folder) =
            (prefix.strip_suffix('_').and_then(split_sample), split_sample(at.folder_name(0)));
        if let Some((job, seed, sample)) = in_name.or(in_folder) {
            (found.job, found.depth) = (job.to_owned(), usize::from(in_folder.is_some()));
            (found.named.seed, found.named.sample) = (Some(seed), Some(sample));
            return Some(found);
        }
        // The job's top model repeats its best sample, unless that sample's folder was not kept.
        let has_samples = at.has_structure("seed-") || at.has_structure(&format!("{prefix}seed-"));
        if !has_samples && !at.exists(&found.summary) {
            return None;
        }
        found.job = prefix.to_owned();
        let best = ranking(at, &found).ok().flatten().and_then(|table| table.best());
        found.is_twin = match best.as_ref().and_then(sample_folder) {
            Some(folder) => {
                at.has_structure(&folder)
                    || at.has_structure(&format!("{prefix}{}_", folder.trim_end_matches('/')))
            }
            None => has_samples,
        };
        found.named = best.unwrap_or_default();
        Some(found)
    }

    fn read_confidence(
        &self,
        at: &Location,
        found: &Found,
        into: &mut Confidence,
    ) -> Result<(), SubmissionError> {
        // The table has the score at full precision, and the summary to two decimals.
        let listed = ranking(at, found).map(|table| table?.get(&sample_folder(into)?));
        if let Ok(Some(listed)) = listed {
            *into = listed.or(*into);
        }
        at.read_summary(&found.summary, self.score_key(), into).and(listed.map(drop))
    }

    fn tokens(&self) -> &'static [Tokens] {
        &[Tokens::AlphaFold3]
    }
}

impl Input for AlphaFold3 {
    fn models(&self) -> &'static [&'static str] {
        &["alphafold3"]
    }

    fn files(&self, batch: &Batch) -> Vec<InputFile> {
        batch.each("json", |job| {
            let sequences = job.entities.iter().map(|entity| {
                let id = if let [id] = &entity.ids[..] { json!(id) } else { json!(entity.ids) };
                json!({"protein": {"id": id, "sequence": entity.sequence}})
            });
            let job = json!({
                "name": job.name,
                "modelSeeds": batch.seeds.clone().collect_vec(),
                "sequences": sequences.collect_vec(),
                "dialect": "alphafold3",
                "version": 1,
            });
            format!("{job:#}\n")
        })
    }

    fn command(&self, batch: &Batch) -> String {
        let output = batch.output();
        let Batch { folder, template_date, .. } = batch;
        format!(
            "python run_alphafold.py --input_dir={folder} --output_dir={output} \
             --max_template_date={template_date}"
        )
    }
}
