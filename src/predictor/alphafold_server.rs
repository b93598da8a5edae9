//! AlphaFold Server: a flat folder of five models, best first.

use super::{
    Confidence, Found, Location, PaeFile, Predictor, SubmissionError, Tokens, json, split_number,
};

pub(super) struct AlphaFoldServer;

impl Predictor for AlphaFoldServer {
    fn name(&self) -> &'static str {
        "AlphaFold Server"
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
        at.read_summary(&found.summary, "ranking_score", into)
    }

    fn tokens(&self) -> &'static [Tokens] {
        &[Tokens::AlphaFold3]
    }
}
