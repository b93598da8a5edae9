//! Reading a release.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{
    FORMAT, Manifest, ReleaseError, Role, Target,
    label::{is_label, is_plain_path},
    manifest::content_hash,
};
use crate::{
    base::file,
    curate::{Decision, read_ledger},
    structure::{ReadError, Structure},
};

pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const LEDGER: &str = "ledger.csv";
pub(super) const TARGETS: &str = "targets.csv";
pub(super) const AUDIT: &str = "audit.csv";

/// A release's folder, with its manifest read and found consistent.
#[derive(Debug, Clone)]
pub struct Release {
    dir: PathBuf,
    manifest: Manifest,
}

fn altered(path: &Path, problem: impl ToString) -> ReleaseError {
    ReleaseError::Altered { path: path.to_owned(), problem: problem.to_string() }
}

/// A JSON document's format version, which is read first because the rest may have changed.
pub(super) fn format_of(json: &[u8]) -> serde_json::Result<u64> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u64,
    }
    serde_json::from_slice(json).map(|Versioned { format }| format)
}

impl Release {
    /// Opens the release in `dir`. Only the manifest is read.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, ReleaseError> {
        let (dir, path) = (dir.as_ref().to_owned(), dir.as_ref().join(MANIFEST));
        if !path.is_file() {
            return Err(ReleaseError::NotARelease(dir));
        }
        let text = file::read_text(&path)?;
        let format = format_of(text.as_bytes()).map_err(|e| altered(&path, e))?;
        if format > FORMAT.into() {
            return Err(ReleaseError::NewerFormat { path, found: format });
        }
        let manifest = serde_json::from_str(&text).map_err(|e| altered(&path, e))?;
        check(&manifest).map_err(|problem| altered(&path, problem))?;
        Ok(Self { dir, manifest })
    }

    /// Its folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Its manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Its targets, in order of id.
    pub fn targets(&self) -> &[Target] {
        &self.manifest.targets
    }

    /// The target with this id.
    pub fn target(&self, id: &str) -> Option<&Target> {
        let targets = self.targets();
        targets.binary_search_by(|target| target.id.as_str().cmp(id)).ok().map(|i| &targets[i])
    }

    /// How many targets had been released by a training cutoff.
    pub fn seen_by(&self, cutoff: crate::base::Date) -> usize {
        self.targets().iter().filter(|target| target.released <= cutoff).count()
    }

    /// What became of every candidate, by entry.
    pub fn ledger(&self) -> Result<Vec<Decision>, ReleaseError> {
        Ok(read_ledger(&self.dir.join(LEDGER))?)
    }

    /// For a frozen list, the rules that its targets fail; otherwise nothing.
    pub fn audit(&self) -> Result<Vec<Decision>, ReleaseError> {
        let rows = self.manifest.list.as_ref().map(|_| read_ledger(&self.dir.join(AUDIT)));
        Ok(rows.transpose()?.unwrap_or_default())
    }

    /// A target's coordinates, checked against its hash: one chain for each record, in that order,
    /// numbered along the record's sequence.
    pub fn reference(&self, target: &Target) -> Result<Structure, ReleaseError> {
        let path = self.dir.join(target.reference_path());
        let text = file::read(&path)?;
        if target.hash_with(&text) != target.hash {
            return Err(altered(&path, "it does not match the target's hash in the manifest"));
        }
        Ok(Structure::parse(&text).map_err(|cause| ReadError::Parse { path, cause })?)
    }
}

/// Ids become file names and sequences go into other programs' inputs, so both must be plain.
fn check(manifest: &Manifest) -> Result<(), String> {
    let plain = |text: &str, allowed: fn(&u8) -> bool| {
        !text.is_empty() && text.as_bytes().iter().all(allowed)
    };
    for target in &manifest.targets {
        let roles: Vec<Role> = target.records.iter().map(|record| record.role).collect();
        let sound = plain(&target.id, |b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_'))
            && matches!(&roles[..], [Role::Heavy, Role::Light, antigen @ ..] | [Role::Heavy, antigen @ ..]
                if !antigen.is_empty() && antigen.iter().all(|&role| role == Role::Antigen))
            && target.records.iter().all(|record| {
                plain(&record.chain, u8::is_ascii_alphanumeric)
                    && plain(&record.sequence, u8::is_ascii_uppercase)
            });
        let paths = [target.fasta_path(), target.reference_path()];
        if !sound || !paths.iter().all(|path| manifest.files.contains_key(path)) {
            return Err(format!("target {:?} is malformed", target.id));
        }
    }
    let labels = [&manifest.name, &manifest.version].into_iter().filter(|text| !is_label(text));
    if let Some(text) = labels.chain(manifest.files.keys().filter(|p| !is_plain_path(p))).next() {
        return Err(format!("{text:?} is no plain name"));
    }
    if !manifest.targets.is_sorted_by(|a, b| a.id < b.id) {
        return Err("its targets are repeated or out of order".into());
    }
    if content_hash(&manifest.targets) != manifest.content_hash {
        return Err("its targets do not match its content hash".into());
    }
    Ok(())
}
