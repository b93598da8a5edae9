//! One structure file of a submission, with all that its side files add.

use super::{
    Confidence, Found, Location, PREDICTORS, Pae, PaeFile, Prediction, Predictor, Submission,
    SubmissionError, Tokens, location::ancestors, numpy, ranking::Ranking,
};
use crate::structure::{MAX_STRUCTURE_BYTES, ReadError, Structure};

/// Faults in side files go into `notes`, and cost only their own cells.
pub(crate) struct Output<'a> {
    submission: &'a Submission,
    path: &'a str,
    pub(super) at: Location<'a>,
    pub(super) predictor: Option<&'static dyn Predictor>,
    pub(super) found: Found,
}

impl<'a> Output<'a> {
    pub(super) fn new(submission: &'a Submission, path: &'a str) -> Self {
        let at = Location::new(submission, path);
        let known = PREDICTORS
            .iter()
            .find_map(|&predictor| Some((Some(predictor), predictor.recognise(&at)?)));
        let plain = || {
            let names = ["_pae.json", "_pae.npz", "_pae.npy"]
                .map(|ending| PaeFile::new(format!("{}{ending}", at.stem), "pae"));
            (None, Found { pae: names.into(), ..Found::default() })
        };
        let (predictor, found) = known.unwrap_or_else(plain);
        Self { submission, path, at, predictor, found }
    }

    /// The job's folder and name, which the models of one complex share.
    pub fn job(&self) -> (&'a str, &str) {
        let folders = ancestors(self.at.folder);
        (
            folders.take(self.found.depth + 1).last().unwrap_or_default(),
            self.found.job.trim_end_matches('_'),
        )
    }

    /// Numbers that change whenever a file does that [`Output::prediction`] reads.
    pub fn stamps(&self, with_side_files: bool) -> Vec<[u64; 3]> {
        let names = self
            .found
            .pae
            .iter()
            .map(|file| &file.name)
            .chain(&self.found.plddt)
            .filter(|_| with_side_files);
        let paths =
            [Some(self.path.to_owned())].into_iter().chain(names.map(|name| self.at.find(name)));
        paths
            .map(|path| {
                path.and_then(|path| self.submission.files.stamp(&path)).unwrap_or_default()
            })
            .collect()
    }

    /// The file's models.
    pub fn structures(&self) -> Result<Vec<Structure>, ReadError> {
        let bytes = self.submission.files.read(self.path, MAX_STRUCTURE_BYTES)?;
        Structure::parse_models(&bytes)
            .map_err(|cause| ReadError::Parse { path: self.path.into(), cause })
    }

    /// The confidences of the model called `name`: the file's path, and `#N` if it holds several.
    pub fn confidence(&self, name: &str, target: &str, notes: &mut Vec<String>) -> Confidence {
        let mut own = self.found.named;
        if let Some(Err(error)) = self
            .predictor
            .map(|predictor| predictor.read_confidence(&self.at, &self.found, &mut own))
        {
            notes.push(error.to_string());
        }
        own.seed = own.seed.or_else(|| seed_in(self.path));
        own.sample =
            own.sample.or_else(|| name.strip_prefix(self.path)?.strip_prefix('#')?.parse().ok());
        let folders = ancestors(self.at.folder);
        let tables: Vec<&Ranking> =
            folders.filter_map(|folder| self.submission.rankings.get(folder)).collect();
        let listed = tables
            .iter()
            .find_map(|table| table.find(&format!("{}{name}", self.submission.origin()), target));
        match listed {
            // The user's order replaces the predictor's; the two are never mixed.
            Some(listed) => Confidence { score: listed.score, rank: listed.rank, ..listed.or(own) },
            None if tables.is_empty() => own,
            None => {
                notes.push("it is not in the ranking table".to_owned());
                Confidence { score: None, rank: None, ..own }
            }
        }
    }

    /// A model of this file, with the pLDDT and the PAE if they are wanted.
    pub fn prediction(
        &self,
        structure: Structure,
        plddt: bool,
        pae: bool,
        notes: &mut Vec<String>,
    ) -> Prediction {
        let mut prediction = Prediction::bare(structure);
        if plddt && self.predictor.is_none_or(|predictor| predictor.writes_plddt()) {
            prediction.find_plddt(self.predictor.is_some());
            notes.extend(self.add_plddt(&mut prediction).err().map(|error| error.to_string()));
        }
        if pae {
            notes.extend(self.add_pae(&mut prediction).err().map(|error| error.to_string()));
        }
        prediction
    }

    fn tokens(&self) -> &'static [Tokens] {
        self.predictor.map_or(Tokens::ALL, |predictor| predictor.tokens())
    }

    fn add_plddt(&self, prediction: &mut Prediction) -> Result<(), SubmissionError> {
        let Some(name) = self.found.plddt.as_ref().filter(|_| prediction.plddt_scale.is_none())
        else {
            return Ok(());
        };
        let Some(bytes) = self.at.read(name)? else { return Ok(()) };
        if let Some(array) =
            numpy::read(&bytes, "plddt").map_err(|cause| self.at.fault(name, cause))?
        {
            prediction.set_plddt(&array.values, self.tokens());
        }
        Ok(())
    }

    fn add_pae(&self, prediction: &mut Prediction) -> Result<(), SubmissionError> {
        for PaeFile { name, key } in &self.found.pae {
            let Some(bytes) = self.at.read(name)? else { continue };
            if let Some(pae) =
                Pae::parse(&bytes, key).map_err(|cause| self.at.fault(name, cause))?
            {
                return prediction
                    .set_pae(pae, self.tokens())
                    .map_err(|cause| self.at.fault(name, cause));
            }
        }
        match self.found.pae.first().filter(|_| self.predictor.is_some()) {
            Some(expected) => Err(self
                .at
                .fault(&expected.name, "no PAE found, so the scores that need it are empty")),
            None => Ok(()),
        }
    }
}

/// A seed that the user or a wrapper put in the path, as `seed_3`, `seed-3` or `seed3`.
fn seed_in(path: &str) -> Option<u64> {
    let rest = path.rsplit_once("seed")?.1.trim_start_matches(['_', '-']);
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
