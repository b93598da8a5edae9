//! `manifest.json`, and the hashes in it.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Credit, Kind, Record, Role};
use crate::{
    base::{Date, PdbId, file::sha256},
    catalog::Source,
    curate::{Funnel, Gaps, Protocol},
};

/// The version of the release format that this library writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

/// What a release says about itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    /// The version of the release format.
    pub format: u32,
    /// The benchmark's name.
    pub name: String,
    /// This release's version.
    pub version: String,
    /// Its authors and its licence.
    pub credit: Credit,
    /// The last release date that counts as seen.
    pub cutoff: Date,
    /// The last release date of a candidate, if the window was closed.
    pub until: Option<Date>,
    /// The rules, with every key resolved.
    pub protocol: Protocol,
    /// The name of the list that was frozen. The protocol then audited it, and chose nothing.
    pub list: Option<String>,
    /// The release whose targets went first in clustering, as `name@version`.
    pub kept_from: Option<String>,
    /// What the catalogue was filled from.
    pub sources: Vec<Source>,
    /// Whether the catalogue had all the data that a sync could supply.
    pub complete: bool,
    /// The size of the prior set, and what the catalogue lacked.
    pub gaps: Gaps,
    /// How many candidates each rule removed.
    pub funnel: Funnel,
    /// The SHA-256 of one line `id hash` for each target, in order of id.
    pub content_hash: String,
    /// The targets, in order of id.
    pub targets: Vec<Target>,
    /// The SHA-256 of every other file, by its path in the release.
    pub files: BTreeMap<String, String>,
    /// The SHA-256 of this file with an empty string here, and so of the whole release.
    pub checksum: String,
}

impl Manifest {
    /// `NAME@VERSION`
    pub fn id(&self) -> String {
        format!("{}@{}", self.name, self.version)
    }

    /// Fills in the checksum, and gives the file's text.
    pub(super) fn seal(&mut self) -> serde_json::Result<String> {
        let text = |manifest: &Self| serde_json::to_string_pretty(manifest).map(|json| json + "\n");
        self.checksum.clear();
        self.checksum = sha256(text(self)?);
        text(self)
    }

    /// Whether these are the bytes that the checksum was made for.
    pub(super) fn is_sealed_in(&self, file: &[u8]) -> bool {
        sha256(String::from_utf8_lossy(file).replacen(&self.checksum, "", 1)) == self.checksum
    }
}

/// One antibody-antigen complex to predict.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Target {
    /// The entry and the heavy chain, such as `8ejj_h`; the same in every release.
    pub id: String,
    /// The PDB entry.
    pub pdb: PdbId,
    /// The SHA-256 of its FASTA file followed by its uncompressed reference.
    pub hash: String,
    /// The form of its antibody.
    pub kind: Kind,
    /// The day of the entry's first release.
    pub released: Date,
    /// The day of the entry's latest revision when the release was built.
    pub revised: Option<Date>,
    /// The heavy domain, the light domain if there is one, then the antigen copies.
    pub records: Vec<Record>,
}

impl Target {
    /// The records that play this part.
    pub fn chains(&self, role: Role) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(move |record| record.role == role)
    }

    /// The text of its FASTA file.
    pub fn fasta(&self) -> String {
        let text = |Record { chain, role, sequence, .. }: &Record| {
            format!(">{}_{chain} {role}\n{sequence}\n", self.id)
        };
        self.records.iter().map(text).collect()
    }

    /// Where its FASTA file lies in a release.
    pub fn fasta_path(&self) -> String {
        format!("fasta/{}.fasta", self.id)
    }

    /// Where its reference lies in a release.
    pub fn reference_path(&self) -> String {
        format!("references/{}.cif.gz", self.id)
    }

    /// The hash that it has with this mmCIF text for a reference.
    pub(super) fn hash_with(&self, reference: &[u8]) -> String {
        sha256([self.fasta().as_bytes(), reference].concat())
    }
}

pub(super) fn content_hash(targets: &[Target]) -> String {
    sha256(
        targets.iter().map(|target| format!("{} {}\n", target.id, target.hash)).sorted().join(""),
    )
}
