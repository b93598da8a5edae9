//! Where a site keeps its files, and how much it accepts.

use std::{
    fs,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::Serialize;

use super::ServerError;
use crate::{base::file::FileContext, predictor};

/// How much a site accepts. The defaults allow 110 targets with 200 models each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Limits {
    /// The largest upload.
    pub upload_bytes: u64,
    /// The most that an upload may unpack to, packed files inside it included.
    pub unpacked_bytes: u64,
    /// The most entries in an upload.
    pub files: u64,
    /// How many uploads one owner may start in an hour.
    pub uploads_per_hour: u64,
    /// The most submissions that are arriving, waiting or being scored.
    pub queue: u64,
    /// How long an upload may stay silent.
    pub stall_seconds: u64,
    /// The disk space that uploads must leave free, so that scoring can go on.
    pub free_bytes: u64,
}

impl Limits {
    /// The defaults.
    pub const DEFAULT: Self = Self {
        upload_bytes: 16 << 30,
        unpacked_bytes: 128 << 30,
        files: 250_000,
        uploads_per_hour: 30,
        queue: 100,
        stall_seconds: 60,
        free_bytes: 1 << 30,
    };

    pub(super) fn of_archives(&self) -> predictor::Limits {
        predictor::Limits { files: self.files, unpacked_bytes: self.unpacked_bytes }
    }
}

/// A site's folders and limits.
#[derive(Debug, Clone)]
pub struct Config {
    pub(super) registry: PathBuf,
    pub(super) state: PathBuf,
    /// How much it accepts.
    pub limits: Limits,
}

/// A path with its links resolved, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let inside = || Some(resolved(path.parent()?).join(path.file_name()?));
    path.canonicalize().ok().or_else(inside).unwrap_or_else(|| path.to_owned())
}

impl Config {
    /// The state goes beside the registry, in `REGISTRY.state`, unless another folder is named.
    /// It is never inside, where hosting or copying the registry would expose it.
    pub fn new(registry: &Path, state: Option<&Path>) -> Result<Self, ServerError> {
        let registry = registry.canonicalize().at("open", registry)?;
        let beside = registry.with_added_extension("state");
        let state = state.unwrap_or(&beside);
        let state = resolved(&std::path::absolute(state).at("open", state)?);
        match state.starts_with(&registry) || registry.starts_with(&state) {
            true => Err(ServerError::Exposed(state)),
            false => Ok(Self { registry, state, limits: Limits::DEFAULT }),
        }
    }

    /// The state folder.
    pub fn state(&self) -> &Path {
        &self.state
    }

    pub(super) fn database(&self) -> PathBuf {
        self.state.join("state.sqlite")
    }

    /// Makes the state folder, for its owner's eyes only. One with other contents is refused.
    pub(super) fn create_state(&self) -> Result<(), ServerError> {
        let has_contents = fs::read_dir(&self.state).is_ok_and(|mut found| {
            found.any(|entry| entry.is_ok_and(|entry| entry.file_name() != "lost+found"))
        });
        if self.database().exists() {
            return Ok(());
        } else if has_contents {
            return Err(ServerError::NotAState(self.state.clone()));
        }
        fs::create_dir_all(&self.state).at("create", &self.state)?;
        #[cfg(unix)]
        fs::set_permissions(&self.state, std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .at("protect", &self.state)?;
        Ok(())
    }

    pub(super) fn scratch(&self) -> PathBuf {
        self.state.join("scratch")
    }

    pub(super) fn submissions(&self) -> PathBuf {
        self.state.join("submissions")
    }

    pub(super) fn files_of(&self, id: &str) -> Files {
        Files(self.submissions().join(id))
    }

    /// What cannot be removed now is tried again at the next start.
    pub(super) fn remove_files(&self, id: &str) {
        _ = fs::remove_dir_all(self.files_of(id).0);
    }
}

/// One submission's folder.
pub(super) struct Files(pub PathBuf);

impl Files {
    pub const TABLE: &str = "scores.csv";

    /// A tar goes by this name too: an archive's kind is told by its contents.
    pub fn upload(&self) -> PathBuf {
        self.0.join("upload.zip")
    }

    pub fn cache(&self) -> PathBuf {
        self.0.join("scores.cache")
    }

    pub fn entrant(&self) -> PathBuf {
        self.0.join("entrant.json")
    }

    /// The score table and the report, which are all that is served.
    pub fn results(&self) -> PathBuf {
        self.0.join("results")
    }

    /// A message without the server's own paths.
    pub fn without_paths(&self, message: impl ToString) -> String {
        let text = message.to_string().replace(&*self.upload().to_string_lossy(), "the archive");
        text.replace(&*self.0.to_string_lossy(), "")
    }
}

/// Makes a folder's list of names survive a loss of power.
pub(super) fn sync_folder(path: &Path) -> std::io::Result<()> {
    if cfg!(unix) { fs::File::open(path)?.sync_all() } else { Ok(()) }
}
