//! What each predictor reads, and what it writes: its layout, its confidences and its PAE.
//!
//! A [`Submission`] is a folder or an archive of raw output. Each of its structure files is offered
//! to each predictor in turn; one that none claims is a plain model.
//!
//! To add a predictor, write a file that implements `Predictor` and `Input`, and list it in `PREDICTORS`.

mod alphafold3;
mod alphafold_multimer;
mod alphafold_server;
mod boltz;
mod chai;
mod colabfold;
mod files;
mod haddock;
mod input;
mod json;
mod location;
mod metadata;
mod numpy;
mod openfold3;
mod output;
#[cfg(feature = "network")]
mod pack;
mod pae;
mod plddt;
mod prediction;
mod protenix;
mod ranking;
mod submission;

pub use files::Limits;
use input::Input;
pub(crate) use input::{Batch, Job};
pub use input::{InputFile, InputFormat, UnknownPredictor};
use location::Location;
pub use metadata::{Metadata, MetadataError};
pub(crate) use output::Output;
#[cfg(feature = "network")]
pub(crate) use pack::Packed;
pub use pae::{Pae, PaeError};
use pae::{PaeFile, Tokens};
pub use prediction::Prediction;
pub use submission::{Submission, SubmissionError};

/// In the order in which they are asked: those with the most telling names first.
const PREDICTORS: &[&dyn Predictor] = &[
    &colabfold::ColabFold,
    &alphafold_multimer::AlphaFoldMultimer,
    &alphafold3::AlphaFold3,
    &openfold3::OpenFold3,
    &chai::Chai,
    &boltz::Boltz,
    &alphafold_server::AlphaFoldServer,
    &protenix::Protenix,
    &haddock::Haddock,
];

/// One predictor's way of writing its output.
trait Predictor: Sync {
    /// Its name, for people.
    fn name(&self) -> &'static str;

    /// Its input format, if jobs can be written for it.
    fn input(&self) -> Option<&'static dyn Input> {
        None
    }

    /// What a structure file's name and neighbours tell, if it is this predictor's.
    fn recognise(&self, at: &Location) -> Option<Found>;

    /// What its summary calls the ranking score.
    fn score_key(&self) -> &'static str {
        "ranking_score"
    }

    /// Fills in what the side files say of a recognised model; by default, what its JSON summary does.
    fn read_confidence(
        &self,
        at: &Location,
        found: &Found,
        into: &mut Confidence,
    ) -> Result<(), SubmissionError> {
        at.read_summary(&found.summary, self.score_key(), into)
    }

    /// The ways in which its versions turn residues into tokens.
    fn tokens(&self) -> &'static [Tokens] {
        &[Tokens::ModifiedByAtom]
    }

    /// Whether it writes pLDDT in the B column.
    fn writes_plddt(&self) -> bool {
        true
    }
}

/// A recognised structure file. Its paths are relative to the file's folder.
#[derive(Debug, Default)]
struct Found {
    /// The job's name, where one folder may hold several jobs.
    job: String,
    /// How many folders up the job's own folder is.
    depth: usize,
    /// Whether it repeats another file, which is scored in its place.
    is_twin: bool,
    /// What the name alone gives.
    named: Confidence,
    /// The file with its summary scores.
    summary: String,
    /// Where its PAE may be, likeliest first.
    pae: Vec<PaeFile>,
    /// An array of pLDDT by token, for when the B column lacks it.
    plddt: Option<String>,
}

/// What a predictor says of one model.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Confidence {
    /// The random seed.
    pub seed: Option<u64>,
    /// The model's number within its seed.
    pub sample: Option<u64>,
    /// Its place in the predictor's own order, from 1 for the best.
    pub rank: Option<u64>,
    /// The predictor's ranking score; higher is better.
    pub score: Option<f64>,
    /// The predicted TM-score.
    pub ptm: Option<f64>,
    /// The predicted interface TM-score.
    pub iptm: Option<f64>,
}

impl Confidence {
    /// Each of these values, or else the other's.
    fn or(self, other: Self) -> Self {
        Self {
            seed: self.seed.or(other.seed),
            sample: self.sample.or(other.sample),
            rank: self.rank.or(other.rank),
            score: self.score.or(other.score),
            ptm: self.ptm.or(other.ptm),
            iptm: self.iptm.or(other.iptm),
        }
    }
}

/// A number in a name, after `prefix` and to the end.
fn number_after(name: &str, prefix: &str) -> Option<u64> {
    name.strip_prefix(prefix)
        .filter(|digits| digits.bytes().all(|b| b.is_ascii_digit()))?
        .parse()
        .ok()
}

/// `<before><marker><number>` as its two ends.
fn split_number<'a>(name: &'a str, marker: &str) -> Option<(&'a str, u64)> {
    let (before, digits) = name.rsplit_once(marker)?;
    Some((before, number_after(digits, "")?))
}
