//! HADDOCK3: plain PDB files beside `capri_ss.tsv`.

use super::{Confidence, Found, Location, Predictor, SubmissionError, ranking::Ranking};
use crate::structure::structure_file_stem;

const TABLE: &str = "capri_ss.tsv";

pub(super) struct Haddock;

impl Predictor for Haddock {
    fn name(&self) -> &'static str {
        "HADDOCK3"
    }

    fn recognise(&self, at: &Location) -> Option<Found> {
        at.exists(TABLE).then(Found::default)
    }

    fn read_confidence(
        &self,
        at: &Location,
        _: &Found,
        into: &mut Confidence,
    ) -> Result<(), SubmissionError> {
        let file_stem =
            |path: &str| Some(structure_file_stem(path.rsplit('/').next()?)?.to_owned());
        let table = at.ranking(&[TABLE], |name, bytes| {
            Ranking::from_energies(name, bytes, "score", "caprieval_rank", file_stem)
        })?;
        *into = table.and_then(|table| table.get(at.stem)).unwrap_or_default();
        Ok(())
    }

    fn writes_plddt(&self) -> bool {
        false
    }
}
