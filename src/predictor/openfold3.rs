//! OpenFold3: `<query>/seed_<S>`, with the seed and the sample in every name.

use super::{
    Confidence, Found, Location, PaeFile, Predictor, SubmissionError, Tokens, split_number,
};

pub(super) struct OpenFold3;

impl Predictor for OpenFold3 {
    fn name(&self) -> &'static str {
        "OpenFold3"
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

    fn read_confidence(
        &self,
        at: &Location,
        found: &Found,
        into: &mut Confidence,
    ) -> Result<(), SubmissionError> {
        at.read_summary(&found.summary, "sample_ranking_score", into)
    }

    fn tokens(&self) -> &'static [Tokens] {
        &[Tokens::LinkedByAtom, Tokens::ModifiedByAtom, Tokens::AlphaFold3]
    }
}
