//! A folder of published releases, which any static web server can host.
//!
//! Replacing the index is the one step that publishes, so a publisher that dies at any point
//! leaves the registry as it was or as it should become. Readers need no lock.

mod changelog;
mod error;
mod index;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

pub use error::RegistryError;
pub use index::{Index, Published};

use super::{Diff, Manifest, Release, archive::MAX_ARCHIVE_BYTES};
use crate::base::{
    Progress,
    file::{self, FileContext, FileError, read_packed},
};

const ARCHIVES: &str = "archives";
const CHANGELOG: &str = "CHANGELOG.md";
const LOCK: &str = ".lock";
const MAX_REASON: usize = 1000;

/// A folder with `index.json`, `CHANGELOG.md` and one archive for each version.
#[derive(Debug, Clone)]
pub struct Registry {
    dir: PathBuf,
}

/// What [`Registry::publish`] did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Publication {
    /// The version's entry in the index.
    pub entry: Published,
    /// False if this very release was published already.
    pub is_new: bool,
}

impl Registry {
    /// The registry in `dir`, which the first publication creates. Nothing is read yet.
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into() }
    }

    /// Its folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// What it holds now.
    pub fn index(&self) -> Result<Index, RegistryError> {
        let path = self.dir.join(Index::FILE);
        if !path.is_file() {
            return Err(RegistryError::NotARegistry(self.dir.clone()));
        }
        Index::parse(&read_packed(&path, Index::MAX_BYTES)?, &path.display().to_string())
    }

    /// Unpacks a version to the new folder `out`, which appears only if everything verifies.
    pub fn pull(
        &self,
        entry: &Published,
        out: impl AsRef<Path>,
        progress: &dyn Progress,
    ) -> Result<Release, RegistryError> {
        let packed = read_packed(&self.dir.join(&entry.archive), MAX_ARCHIVE_BYTES)?;
        entry.unpack(&packed, out.as_ref(), progress)
    }

    /// Verifies a release and adds it, under its own name and version. Publishing the same release
    /// again changes nothing, and any other under that version is refused.
    pub fn publish(
        &self,
        release: &Release,
        allow_incomplete: bool,
        progress: &dyn Progress,
    ) -> Result<Publication, RegistryError> {
        let manifest = release.manifest();
        release.ensure_sound(progress)?;
        if !manifest.complete && !allow_incomplete {
            return Err(RegistryError::Incomplete(manifest.gaps.shortfalls().join("; ")));
        }
        if manifest.targets.is_empty() {
            return Err(RegistryError::Empty);
        }
        let full = std::path::absolute(&self.dir).at("create", &self.dir)?;
        if let Some(holder) = full.ancestors().find(|folder| Release::open(folder).is_ok()) {
            return Err(RegistryError::InRelease(holder.to_owned()));
        }
        let (mut entry, packed) = Published::pack(release)?;
        fs::create_dir_all(&self.dir).at("create", &self.dir)?;
        let _lock = self.lock()?;
        let mut index = self.index_or_new()?;
        self.sweep();
        if let Some(same) = earlier(&index, &entry)? {
            // This mends a lost archive, and a changelog that a kill left behind the index.
            let path = self.dir.join(&same.archive);
            let found = read_packed(&path, MAX_ARCHIVE_BYTES).ok();
            if same.sha256 == entry.sha256 && found.as_ref() != Some(&packed) {
                file::write(&path, &packed)?;
            }
            file::write(&self.dir.join(CHANGELOG), changelog::markdown(&index))?;
            return Ok(Publication { entry: same.clone(), is_new: false });
        }
        entry.changelog = self.changes(&index, release, progress)?;
        file::write(&self.dir.join(&entry.archive), &packed)?;
        index.releases.push(entry.clone());
        self.save(&index)?;
        Ok(Publication { entry, is_new: true })
    }

    /// Marks a version as withdrawn. It can still be pulled by its full name.
    pub fn withdraw(
        &self,
        name: &str,
        version: &str,
        reason: &str,
    ) -> Result<Published, RegistryError> {
        let reason = reason.trim();
        if !(1..=MAX_REASON).contains(&reason.chars().count()) || reason.contains(char::is_control)
        {
            return Err(RegistryError::Reason(MAX_REASON));
        }
        // A folder that is no registry gets no lock file.
        self.index()?;
        let _lock = self.lock()?;
        let mut index = self.index()?;
        let mut entry = index.resolve(&format!("{name}@{version}"))?.clone();
        entry.withdrawn = Some(reason.to_owned());
        for listed in index.releases.iter_mut().filter(|listed| listed.id() == entry.id()) {
            listed.clone_from(&entry);
        }
        self.save(&index)?;
        Ok(entry)
    }

    /// Waits for other writers. The system frees the lock if its holder dies.
    fn lock(&self) -> Result<File, FileError> {
        let path = self.dir.join(LOCK);
        // Whoever cannot write to a colleague's lock file can still lock it.
        let file = File::options().create(true).append(true).open(&path);
        let file = file.or_else(|error| File::open(&path).or(Err(error))).at("lock", &path)?;
        file.lock().at("lock", &path)?;
        Ok(file)
    }

    /// The index comes first in a new registry, so that archives without one are never ours to replace.
    fn index_or_new(&self) -> Result<Index, RegistryError> {
        if !self.dir.join(Index::FILE).exists() {
            let paths = [ARCHIVES, CHANGELOG].map(|name| self.dir.join(name));
            if let Some(path) = paths.into_iter().find(|path| path.exists()) {
                return Err(RegistryError::InTheWay(path));
            }
            self.save(&Index::empty())?;
        }
        self.index()
    }

    /// Removes the half-written archives of publishers that were killed.
    fn sweep(&self) {
        let files = WalkDir::new(self.dir.join(ARCHIVES)).max_depth(2).into_iter().flatten();
        for left in files.filter(|found| file::is_staged(found.path())) {
            _ = fs::remove_file(left.path());
        }
    }

    /// The changelog of a new version, against the one that a bare name gives now.
    fn changes(
        &self,
        index: &Index,
        release: &Release,
        progress: &dyn Progress,
    ) -> Result<Vec<String>, RegistryError> {
        let Manifest { name, cutoff, targets, .. } = release.manifest();
        let Some(previous) = index.latest(name) else {
            return Ok(vec![format!("{} targets, at the cutoff {cutoff}.", targets.len())]);
        };
        let scratch = tempfile::tempdir().at("create", &std::env::temp_dir())?;
        let old = self.pull(previous, scratch.path().join(previous.id()), progress);
        let old = old.map_err(|cause| RegistryError::Previous(previous.id(), cause.into()))?;
        let diff = Diff::new(&old, release)?;
        Ok([diff.summary()].into_iter().chain(diff.lines()).collect())
    }

    /// Both files are written before either takes its name, so that a full disk changes neither.
    fn save(&self, index: &Index) -> Result<(), FileError> {
        let path = self.dir.join(Index::FILE);
        let json = serde_json::to_string_pretty(index).at("write", &path)? + "\n";
        if json.len() as u64 > Index::MAX_BYTES {
            let limit = "it would be over the limit of 64 MiB; start another registry";
            return Err(std::io::Error::other(limit)).at("write", &path);
        }
        let changelog = file::stage(&self.dir.join(CHANGELOG), changelog::markdown(index))?;
        file::write(&path, json)?;
        changelog.commit()
    }
}

/// The entry of this very release, if it is published already.
fn earlier<'a>(index: &'a Index, new: &Published) -> Result<Option<&'a Published>, RegistryError> {
    let is_twin = |a: &str, b: &str| a != b && a.eq_ignore_ascii_case(b);
    let clashes = |old: &&Published| is_twin(&old.name, &new.name) || is_twin(&old.id(), &new.id());
    if let Some(old) = index.releases.iter().find(clashes) {
        return Err(RegistryError::Clash(new.id(), old.id()));
    }
    match index.versions(&new.name).find(|old| old.version == new.version) {
        Some(old) if old.checksum != new.checksum => Err(RegistryError::Taken(new.id())),
        same => Ok(same),
    }
}
