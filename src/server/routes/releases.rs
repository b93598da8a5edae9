//! What a release says about itself and its targets.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::downloads::{self, Download};
use crate::{
    base::PdbId,
    curate::Funnel,
    release::{Published, Release, Target},
    server::{
        call::{Answer, Call, Reply},
        error::Refusal,
        shelf::{Properties, Unpacked},
    },
};

/// A shorter word would be found in nearly every sequence.
const LEAST_RESIDUES: usize = 6;
const SEARCHED: [&str; 6] = ["target", "pdb", "kind", "released", "method", "antigen_cluster"];
const MAX_WORDS: usize = 20;

/// A release in brief. `files/README.md` is its whole data card, and `files/manifest.json` its manifest.
#[derive(Serialize, JsonSchema)]
pub(in crate::server) struct Card {
    entry: Published,
    /// How many candidates each rule removed.
    funnel: Funnel,
    /// The archive, the sequences and the tables.
    downloads: Vec<Download>,
    /// Ready jobs for each predictor.
    inputs: Vec<Download>,
}

impl Card {
    pub fn new(entry: Published, release: &Release) -> Self {
        let (downloads, inputs) =
            (downloads::of_release(&entry), downloads::of_predictors(&entry, release));
        Self { entry, funnel: release.manifest().funnel.clone(), downloads, inputs }
    }
}

pub(super) fn release(call: &Call) -> Answer {
    let entry = call.release()?;
    let unpacked = call.site.shelf.unpacked(&entry)?;
    Reply::json(Card::new(entry, &unpacked.release))
}

#[derive(Deserialize, JsonSchema)]
pub(in crate::server) struct Search {
    /// Words that must all be found: in the id, kind, date, method or antigen cluster, or, from
    /// six letters on, in a sequence.
    #[serde(default)]
    pub q: String,
}

/// A target, with its row of `targets.csv`.
#[derive(Serialize, JsonSchema)]
pub(in crate::server) struct Described {
    #[serde(flatten)]
    target: Target,
    properties: Properties,
}

impl Search {
    pub fn find(&self, unpacked: &Unpacked) -> Vec<Described> {
        let words: Vec<String> =
            self.q.split_whitespace().take(MAX_WORDS).map(str::to_uppercase).collect();
        let describe = |target: &Target| {
            let properties = unpacked.properties.get(&target.id)?;
            let has = |word: &String| {
                let cells = SEARCHED.iter().filter_map(|&column| properties.get(column));
                cells.into_iter().any(|cell| cell.to_uppercase().contains(word))
                    || word.len() >= LEAST_RESIDUES
                        && target.records.iter().any(|r| r.sequence.contains(word))
            };
            words
                .iter()
                .all(has)
                .then(|| Described { target: target.clone(), properties: properties.clone() })
        };
        unpacked.release.targets().iter().filter_map(describe).collect()
    }
}

pub(super) fn targets(call: &Call) -> Answer {
    Reply::json(call.query::<Search>()?.find(&*call.site.shelf.unpacked(&call.release()?)?))
}

/// What became of an entry.
#[derive(Serialize, JsonSchema)]
pub(in crate::server) struct Why {
    pdb: PdbId,
    /// The account that `abag why` gives.
    pub sentences: Vec<String>,
}

impl Why {
    pub fn new(release: &Release, entry: &str) -> Result<Self, Refusal> {
        let pdb = PdbId::of_target(entry.trim()).map_err(Refusal::bad)?;
        Ok(Self { sentences: release.why(&pdb, || None)?, pdb })
    }
}

pub(super) fn why(call: &Call) -> Answer {
    Reply::json(Why::new(
        &call.site.shelf.unpacked(&call.release()?)?.release,
        call.parameter("pdb"),
    )?)
}
