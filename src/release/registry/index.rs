//! `index.json`: what a registry holds.

use std::path::Path;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RegistryError;
use crate::{
    base::{
        Date, Progress,
        file::{StagedDir, sha256},
    },
    release::{
        Manifest, Release, ReleaseError,
        archive::{self, MAX_ARCHIVE_BYTES, UnpackError},
        label::{is_label, is_plain_path},
        open::format_of,
    },
};

/// The version of the index's format that this library writes, and the newest that it reads.
pub(super) const INDEX_FORMAT: u32 = 1;

/// What a registry holds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Index {
    /// The version of the index's format.
    pub format: u32,
    /// Every version of every benchmark, in order of publication.
    pub releases: Vec<Published>,
}

/// One published version of a benchmark.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Published {
    /// The benchmark's name.
    pub name: String,
    /// This version.
    pub version: String,
    /// The last release date that counts as seen.
    pub cutoff: Date,
    /// How many targets it has.
    pub targets: usize,
    /// Whether its catalogue had all the data that a sync could supply.
    pub complete: bool,
    /// The content hash, which score tables record.
    pub content_hash: String,
    /// The checksum of its manifest, which covers every file.
    pub checksum: String,
    /// The path of its archive, from the index's folder.
    pub archive: String,
    /// The size of the archive.
    pub bytes: u64,
    /// The SHA-256 of the archive.
    pub sha256: String,
    /// Why it was withdrawn, if it was.
    pub withdrawn: Option<String>,
    /// What has changed since the version before, in plain text: a summary, then one line for each
    /// change.
    pub changelog: Vec<String>,
}

impl Index {
    /// Its name in a registry.
    pub const FILE: &str = "index.json";
    pub(crate) const MAX_BYTES: u64 = 64 << 20;

    pub(super) fn empty() -> Self {
        Self { format: INDEX_FORMAT, releases: Vec::new() }
    }

    /// Reads an index, which messages call `origin`.
    pub(crate) fn parse(bytes: &[u8], origin: &str) -> Result<Self, RegistryError> {
        let damaged = |problem: String| RegistryError::Index { origin: origin.into(), problem };
        let found = format_of(bytes).map_err(|error| damaged(error.to_string()))?;
        if found > INDEX_FORMAT.into() {
            return Err(RegistryError::NewerFormat { origin: origin.into(), found });
        }
        let index: Self = serde_json::from_slice(bytes).map_err(|e| damaged(e.to_string()))?;
        let mut malformed = index.releases.iter().filter(|release| !release.is_well_formed());
        let repeated = || index.releases.iter().duplicates_by(|release| release.id()).next();
        match malformed.next().or_else(repeated) {
            Some(release) => Err(damaged(format!("{:?} is malformed or repeated", release.id()))),
            None => Ok(index),
        }
    }

    /// The versions of one benchmark, oldest first.
    pub fn versions<'a>(&'a self, name: &str) -> impl DoubleEndedIterator<Item = &'a Published> {
        self.releases.iter().filter(move |release| release.name == name)
    }

    /// The version published last, among those that are not withdrawn.
    pub fn latest(&self, name: &str) -> Option<&Published> {
        self.versions(name).rfind(|release| release.withdrawn.is_none())
    }

    /// Finds `NAME@VERSION`, withdrawn or not, or the latest version of a bare `NAME`.
    pub fn resolve(&self, wanted: &str) -> Result<&Published, RegistryError> {
        let (name, version) = wanted.split_once('@').map_or((wanted, None), |(n, v)| (n, Some(v)));
        let unknown = |known: String| RegistryError::Unknown { wanted: wanted.into(), known };
        if self.versions(name).next().is_none() {
            let names = self.releases.iter().map(|release| &release.name).unique().join(", ");
            return Err(unknown(if names.is_empty() { "no releases".into() } else { names }));
        }
        let Some(version) = version else {
            return self.latest(name).ok_or_else(|| RegistryError::AllWithdrawn(name.into()));
        };
        let found = self.versions(name).find(|release| release.version == version);
        found.ok_or_else(|| unknown(self.versions(name).map(Published::id).join(", ")))
    }
}

impl Published {
    /// Packs a release, for its entry and its archive.
    pub(super) fn pack(release: &Release) -> Result<(Self, Vec<u8>), ReleaseError> {
        let manifest = release.manifest();
        let root = root_of(&manifest.name, &manifest.version);
        let packed = archive::pack(release, &root)?;
        let archive = format!("{}/{}/{root}.tar.gz", super::ARCHIVES, manifest.name);
        let blank = Self {
            archive,
            bytes: packed.len() as u64,
            sha256: sha256(&packed),
            ..Self::describing(manifest)
        };
        Ok((blank, packed))
    }

    /// An entry with all that a manifest can fill in.
    fn describing(manifest: &Manifest) -> Self {
        Self {
            name: manifest.name.clone(),
            version: manifest.version.clone(),
            cutoff: manifest.cutoff,
            targets: manifest.targets.len(),
            complete: manifest.complete,
            content_hash: manifest.content_hash.clone(),
            checksum: manifest.checksum.clone(),
            archive: String::new(),
            bytes: 0,
            sha256: String::new(),
            withdrawn: None,
            changelog: Vec::new(),
        }
    }

    /// `NAME@VERSION`
    pub fn id(&self) -> String {
        format!("{}@{}", self.name, self.version)
    }

    fn claims(&self) -> impl PartialEq {
        let Self { name, version, cutoff, targets, complete, content_hash, checksum, .. } = self;
        (name, version, cutoff, targets, complete, content_hash, checksum)
    }

    /// An index may come from anywhere, and its text reaches paths, addresses and terminals.
    fn is_well_formed(&self) -> bool {
        let hashes = [&self.content_hash, &self.checksum, &self.sha256];
        is_label(&self.name)
            && is_label(&self.version)
            && is_plain_path(&self.archive)
            && self.bytes <= MAX_ARCHIVE_BYTES
            && hashes.iter().all(|h| h.len() == 64 && h.bytes().all(|b| b.is_ascii_hexdigit()))
            && !self.withdrawn.iter().chain(&self.changelog).any(|t| t.contains(char::is_control))
    }

    /// Unpacks its archive to the new folder `out`, which appears only if everything verifies.
    pub(crate) fn unpack(
        &self,
        packed: &[u8],
        out: &Path,
        progress: &dyn Progress,
    ) -> Result<Release, RegistryError> {
        let refused =
            |problem: String| RegistryError::Archive { archive: self.archive.clone(), problem };
        if sha256(packed) != self.sha256 {
            return Err(refused("its SHA-256 is not the one in the index".into()));
        }
        let staged = StagedDir::new(out)?;
        match archive::unpack(packed, &root_of(&self.name, &self.version), staged.path(), out) {
            Err(UnpackError::Archive(error)) => return Err(refused(error.to_string())),
            Err(UnpackError::Disk(error)) => return Err(error.into()),
            Ok(()) => {}
        }
        let sound = Release::open(staged.path())
            .and_then(|release| release.ensure_sound(progress).map(|()| release));
        // The staged folder's name would mean nothing to the user.
        let release = sound.map_err(|error| match error {
            ReleaseError::Altered { problem, .. } => refused(problem),
            ReleaseError::NotARelease(_) => refused("it has no manifest.json".into()),
            ReleaseError::NewerFormat { found, .. } => {
                ReleaseError::NewerFormat { path: self.id().into(), found }.into()
            }
            other => other.into(),
        })?;
        if Self::describing(release.manifest()).claims() != self.claims() {
            return Err(refused(format!("it is not the index's {}", self.id())));
        }
        staged.commit()?;
        Ok(Release::open(out)?)
    }
}

/// The one folder in an archive.
fn root_of(name: &str, version: &str) -> String {
    format!("{name}-{version}")
}
