//! What a target is made of.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The form of a target's antibody.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// A heavy and a light domain, on two chains.
    Paired,
    /// A heavy domain alone.
    Nanobody,
    /// A heavy and a light domain, on one chain.
    Scfv,
}

/// The part that a chain plays in a target.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// The heavy variable domain.
    Heavy,
    /// The light variable domain.
    Light,
    /// One copy of an antigen chain.
    Antigen,
}

/// One FASTA record of a target, and so one chain of its reference.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    /// Its part.
    pub role: Role,
    /// Its id in the reference: short, alphanumeric, and the author's where that is free.
    pub chain: String,
    /// What a predictor is given.
    pub sequence: String,
    /// The author's id of the entry's chain that it comes from.
    pub author_chain: String,
    /// The archive's id of that chain (`label_asym_id`); the author's for an entry in PDB format.
    pub label_chain: String,
    /// The assembly operator that places it, unless it lies as deposited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operator: Option<String>,
}
