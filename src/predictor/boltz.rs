//! Boltz-1 and Boltz-2: a folder for each job under `predictions`, best model first.

use super::{
    Confidence, Found, Location, PaeFile, Predictor, SubmissionError, Tokens, split_number,
};

pub(super) struct Boltz;

impl Predictor for Boltz {
    fn name(&self) -> &'static str {
        "Boltz"
    }

    fn recognise(&self, at: &Location) -> Option<Found> {
        let (job, index) = split_number(at.stem, "_model_")?;
        let (summary, pae) =
            (format!("confidence_{}.json", at.stem), format!("pae_{}.npz", at.stem));
        let in_place = (at.folder_name(1), at.folder_name(0)) == ("predictions", job)
            && !job.starts_with("fold_");
        (at.exists(&summary) || at.exists(&pae) || in_place).then(|| Found {
            job: job.to_owned(),
            named: Confidence {
                sample: Some(index),
                rank: index.checked_add(1),
                ..Confidence::default()
            },
            summary,
            pae: vec![PaeFile::new(pae, "pae")],
            plddt: Some(format!("plddt_{}.npz", at.stem)),
            ..Found::default()
        })
    }

    fn read_confidence(
        &self,
        at: &Location,
        found: &Found,
        into: &mut Confidence,
    ) -> Result<(), SubmissionError> {
        at.read_summary(&found.summary, "confidence_score", into)
    }

    /// Boltz-1's way, then Boltz-2's. Nothing in the output says which ran, but only one can fit.
    fn tokens(&self) -> &'static [Tokens] {
        &[Tokens::ModifiedByAtom, Tokens::ModifiedWhole]
    }
}
