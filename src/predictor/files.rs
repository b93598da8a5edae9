//! A folder, a zip or a tar as one tree of files, archives inside it included.
//!
//! Nothing is ever unpacked under a name that an archive gives, so no name or link in one can
//! reach outside. Paths are relative and have forward slashes.

mod archive;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use archive::{Archive, Budget};
use walkdir::WalkDir;

use super::SubmissionError;
use crate::{
    base::file::{self, FileContext, FileError},
    structure::structure_file_stem,
};

/// How large a submission's archives may be, all together. Folders have no limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The most entries.
    pub files: u64,
    /// The most bytes, unpacked.
    pub unpacked_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { files: 5_000_000, unpacked_bytes: 1 << 40 }
    }
}

/// What the user's ranking tables are called.
const RANKING_TABLES: [&str; 3] = ["ranking.csv", "ranking.tsv", "ranking.txt"];

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Hidden files, and what a Mac adds to an archive.
fn is_clutter(name: &str) -> bool {
    (name.starts_with('.') && name != "." && name != "..") || name == "__MACOSX"
}

fn is_ranking_table(path: &str) -> bool {
    RANKING_TABLES
        .iter()
        .any(|name| file::without_packing(file_name(path)).eq_ignore_ascii_case(name))
}

#[derive(Debug, Default)]
pub(super) struct Files {
    /// The folder on disk; `None` when the top is an archive.
    root: Option<PathBuf>,
    /// The top's full path, ending in a slash.
    origin: String,
    /// By their paths, each ending in a slash; the top one's is empty.
    archives: BTreeMap<String, Archive>,
    /// Every structure file, sorted.
    pub structures: Vec<Box<str>>,
    pub is_one_file: bool,
    pub ranking_tables: Vec<String>,
    /// Archives and folders that could not be opened, and why.
    pub faults: BTreeMap<String, String>,
}

impl Files {
    /// Lists a folder or an archive. Any other file is taken for one structure, among its side files.
    pub fn open(path: &Path, limits: Limits) -> Result<Self, SubmissionError> {
        let full = std::path::absolute(path).at("open", path)?;
        let is_folder = fs::metadata(path).at("open", path)?.is_dir();
        let name = full.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let is_archive = !is_folder && archive::stem(&name).is_some();
        let top = if is_folder || is_archive { &full } else { full.parent().unwrap_or(&full) };
        let origin = format!("{}/", top.to_string_lossy().replace('\\', "/").trim_end_matches('/'));
        let mut files =
            Self { root: (!is_archive).then(|| top.to_owned()), origin, ..Self::default() };
        let mut budget = Budget::new(limits);
        if is_folder {
            files.walk(top, &mut budget)?;
        } else if is_archive {
            let archive = Archive::open(path, &mut budget).at("read", path)?;
            files.mount(String::new(), archive, &mut budget)?;
        } else {
            files.structures.push(name.into());
            files.is_one_file = true;
        }
        files.structures.sort_unstable();
        files.ranking_tables.sort_unstable();
        Ok(files)
    }

    /// Notes a file if it matters by its name alone, and tells whether it is an archive.
    fn note(&mut self, path: &str) -> bool {
        if structure_file_stem(file_name(path)).is_some() {
            self.structures.push(path.into());
        } else if is_ranking_table(path) {
            self.ranking_tables.push(path.to_owned());
        }
        archive::stem(path).is_some()
    }

    fn walk(&mut self, root: &Path, budget: &mut Budget) -> Result<(), SubmissionError> {
        let relative = |path: &Path| {
            path.strip_prefix(root)
                .unwrap_or(path)
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/")
        };
        let entries = WalkDir::new(root).follow_links(true).min_depth(1).into_iter();
        for entry in entries.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy()))
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() && self.note(&relative(entry.path())) => {
                    let path = relative(entry.path());
                    let archive = Archive::open(entry.path(), budget);
                    self.mount_inner(&path, archive, budget)?;
                }
                Ok(_) => {}
                // A link to nowhere keeps its row if it is named like a model, by failing to read.
                Err(error) => match (error.path(), error.io_error()) {
                    (Some(path), Some(_)) if path.is_symlink() => _ = self.note(&relative(path)),
                    (Some(path), Some(cause)) => {
                        _ = self.faults.insert(relative(path), cause.to_string())
                    }
                    _ => {}
                },
            }
        }
        Ok(())
    }

    fn mount(
        &mut self,
        prefix: String,
        archive: Archive,
        budget: &mut Budget,
    ) -> Result<(), SubmissionError> {
        let names: Vec<String> = archive.names().map(|name| format!("{prefix}{name}")).collect();
        self.archives.insert(prefix, archive);
        for path in names {
            if self.note(&path) {
                let inner =
                    self.archive_of(&path).map(|(outer, name)| outer.open_inner(name, budget));
                inner.map(|inner| self.mount_inner(&path, inner, budget)).transpose()?;
            }
        }
        Ok(())
    }

    fn mount_inner(
        &mut self,
        path: &str,
        archive: std::io::Result<Archive>,
        budget: &mut Budget,
    ) -> Result<(), SubmissionError> {
        let archive = match archive {
            Ok(archive) => archive,
            Err(cause) if budget.is_spent() || file::is_disk_full(&cause) => {
                return Err(cause).at("read", Path::new(path))?;
            }
            Err(cause) => {
                self.faults.insert(path.to_owned(), cause.to_string());
                return Ok(());
            }
        };
        // People unpack a download and keep it too; its models are still there only once.
        let places = [
            path[..path.len() - file_name(path).len()].to_owned(),
            format!("{}/", archive::stem(path).unwrap_or(path)),
        ];
        let is_unpacked = |place: &String| {
            let mut models = archive
                .names()
                .filter(|name| structure_file_stem(name).or(archive::stem(name)).is_some());
            models.all(|name| self.stamp(&format!("{place}{name}")).is_some())
        };
        if places.iter().any(is_unpacked) {
            Ok(())
        } else {
            self.mount(format!("{path}/"), archive, budget)
        }
    }

    /// The innermost archive that holds a path, and the path inside it.
    fn archive_of<'a>(&self, path: &'a str) -> Option<(&Archive, &'a str)> {
        let mut splits = path.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]);
        splits.find_map(|at| Some((self.archives.get(&path[..at])?, &path[at..])))
    }

    pub fn check_packed_members(&self, limits: Limits) -> std::io::Result<()> {
        let mut budget = Budget::new(limits);
        self.archives.values().try_for_each(|archive| archive.spend_in_full(&mut budget))
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn first_structure(&self, prefix: &str) -> Option<&str> {
        let first =
            self.structures.get(self.structures.partition_point(|path| &**path < prefix))?;
        first.starts_with(prefix).then_some(first)
    }

    /// Numbers that change when a file does; `None` when it is absent.
    pub fn stamp(&self, path: &str) -> Option<[u64; 3]> {
        match self.archive_of(path) {
            Some((archive, name)) => archive.stamp(name),
            None => fs::metadata(self.root.as_ref()?.join(path))
                .ok()
                .filter(|found| !found.is_dir())
                .map(|found| stamp(&found)),
        }
    }

    /// A file's bytes, unpacked, if there are at most `limit`.
    pub fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>, FileError> {
        if let Some(fault) = self.faults.get(path) {
            return Err(std::io::Error::other(fault.clone())).at("read", Path::new(path));
        }
        match (self.archive_of(path), &self.root) {
            (Some((archive, name)), _) => {
                archive.read(name, limit).and_then(|bytes| file::unpack(bytes, limit))
            }
            (None, Some(root)) => {
                file::read_limited(&root.join(path), limit).map_err(|error| error.cause)
            }
            (None, None) => Err(std::io::ErrorKind::NotFound.into()),
        }
        .at("read", Path::new(path))
    }
}

/// Copies keep the time of modification, so the time of the last change counts as well.
fn stamp(found: &fs::Metadata) -> [u64; 3] {
    let modified = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (found.ctime() as u64) << 30 ^ found.ctime_nsec() as u64
    };
    #[cfg(not(unix))]
    let changed = 0;
    [found.len(), modified.map_or(0, |time| time.as_nanos() as u64), changed]
}
