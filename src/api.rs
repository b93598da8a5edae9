//! What a server and its clients say to each other about submissions.

use std::num::NonZeroUsize;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    predictor::Metadata,
    report::{Flag, Standing},
};

/// Where a submission is on its way.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    /// It is safe on disk, and waits its turn.
    Queued,
    /// It is being scored.
    Scoring,
    /// Its results are ready.
    Scored,
    /// It cannot be scored, and its message says why.
    Failed,
    /// Its files and results have been deleted.
    Withdrawn,
}

/// A submission, as its server knows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Submitted {
    /// Its id on this server.
    pub id: String,
    /// The name of the token that sent it.
    pub owner: String,
    /// The release, as `name@version`.
    pub release: String,
    /// What it states about its method.
    pub metadata: Metadata,
    /// How many targets were released by its training cutoff. With any, it is listed apart.
    pub seen_targets: usize,
    /// When it was accepted.
    pub received: DateTime<Utc>,
    /// The size of the upload.
    pub bytes: u64,
    /// The SHA-256 of the upload.
    pub sha256: String,
    /// Where it is on its way.
    pub status: Stage,
    /// Whether anyone may see it.
    pub published: bool,
    /// Why it failed, or what holds it up.
    pub message: Option<String>,
    /// While it is queued, how many submissions go first.
    pub ahead: Option<u64>,
    /// While it is being scored, how far that is.
    pub progress: Option<Step>,
    /// Once it is scored, its results at each sampling budget.
    pub results: Vec<AtBudget>,
    /// Signs that the method saw the references.
    pub flags: Vec<Flag>,
}

/// How far some work is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// What is being done.
    pub name: String,
    /// The parts that are done.
    pub done: u64,
    /// The parts in all.
    pub total: u64,
}

/// A method's results with a number of models of each target.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AtBudget {
    /// The number of models; none means all.
    pub budget: Option<NonZeroUsize>,
    /// The results.
    pub standing: Standing,
}

/// The body of every reply that is not a success.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Problem {
    /// What is wrong, and what to do about it.
    pub error: String,
}

/// What an upload says about itself, as its query.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Statement {
    /// `NAME@VERSION`, or `NAME` for its latest version.
    pub release: String,
    /// The method's name.
    pub method: String,
    /// The method's version.
    pub version: String,
    /// The last PDB release date in its training data and templates, or a known model's name.
    pub training_cutoff: String,
    /// How it was run.
    pub description: Option<String>,
    /// The size of the archive, for a check made before it is sent.
    pub bytes: Option<u64>,
}
