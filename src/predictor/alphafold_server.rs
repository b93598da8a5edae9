//! AlphaFold Server: a flat folder of five models, best first.

use itertools::Itertools;
use serde_json::json;

use super::{
    Confidence, Found, Location, PaeFile, Predictor, SubmissionError, Tokens,
    input::{Batch, Input, InputFile, Job},
    json, split_number,
};
use crate::base::Date;

/// The server takes no later date, having no later templates.
const LAST_TEMPLATE_DATE: Date = Date::from_ymd_opt(2025, 2, 3).expect("checked at compile time");

pub(super) struct AlphaFoldServer;

impl Predictor for AlphaFoldServer {
    fn name(&self) -> &'static str {
        "AlphaFold Server"
    }

    fn input(&self) -> Option<&'static dyn Input> {
        Some(&Self)
    }

    fn recognise(&self, at: &Location) -> Option<Found> {
        let (job, index) = split_number(at.stem, "_model_")?;
        let summary = format!("{job}_summary_confidences_{index}.json");
        (job.starts_with("fold_") || at.exists(&summary)).then(|| Found {
            job: job.to_owned(),
            named: Confidence {
                sample: Some(index),
                rank: index.checked_add(1),
                ..Confidence::default()
            },
            summary,
            pae: vec![PaeFile::new(format!("{job}_full_data_{index}.json"), "pae")],
            ..Found::default()
        })
    }

    fn read_confidence(
        &self,
        at: &Location,
        found: &Found,
        into: &mut Confidence,
    ) -> Result<(), SubmissionError> {
        let request =
            at.read(&format!("{}_job_request.json", found.job)).ok().flatten().unwrap_or_default();
        if let Some(serde_json::Value::Array(seeds)) = json::value(&request, "modelSeeds") {
            into.seed = seeds
                .first()
                .and_then(|seed| seed.as_u64().or_else(|| seed.as_str()?.parse().ok()));
        }
        at.read_summary(&found.summary, self.score_key(), into)
    }

    fn tokens(&self) -> &'static [Tokens] {
        &[Tokens::AlphaFold3]
    }
}

impl Input for AlphaFoldServer {
    fn models(&self) -> &'static [&'static str] {
        &["alphafold-server"]
    }

    /// A download holds the five models of one seed, so each seed is a job of its own.
    fn files(&self, batch: &Batch) -> Vec<InputFile> {
        let template_date = batch.template_date.min(LAST_TEMPLATE_DATE);
        let request = |(job, seed): (&Job, u32)| {
            let suffix =
                if *batch.seeds.end() > 1 { format!("_seed_{seed}") } else { String::new() };
            let sequences = job.entities.iter().map(|entity| {
                json!({"proteinChain": {
                    "sequence": entity.sequence,
                    "count": entity.ids.len(),
                    "maxTemplateDate": template_date,
                }})
            });
            json!({
                "name": format!("{}{suffix}", job.name),
                "modelSeeds": [seed.to_string()],
                "sequences": sequences.collect_vec(),
                "dialect": "alphafoldserver",
                "version": 1,
            })
        };
        let requests = batch.jobs.iter().cartesian_product(batch.seeds.clone()).map(request);
        let shares = requests.chunks(batch.jobs_per_file);
        let files = shares.into_iter().zip(1..).map(|(share, number)| InputFile {
            path: format!("jobs-{number:03}.json"),
            text: format!("{:#}\n", serde_json::Value::from_iter(share)),
        });
        files.collect()
    }

    fn command(&self, batch: &Batch) -> String {
        let output = batch.output();
        let folder = &batch.folder;
        format!(
            "# Upload each file in {folder} to AlphaFold Server, and unzip the results into {output}"
        )
    }

    fn objection(&self, job: &Job) -> Option<String> {
        let mut letters = job.chains().flat_map(|(_, sequence)| sequence.chars());
        let letter = letters.find(|&letter| !"ACDEFGHIKLMNPQRSTVWY".contains(letter))?;
        Some(format!("it has the residue {letter}, and the server takes only the 20 standard ones"))
    }
}
