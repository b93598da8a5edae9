//! Why a registry cannot be read or changed.

use std::path::PathBuf;

use super::index::INDEX_FORMAT;
use crate::{base::file::FileError, release::ReleaseError};

/// Why a registry cannot be read or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// One of its files.
    #[error(transparent)]
    File(#[from] FileError),
    /// The release that was to be published.
    #[error(transparent)]
    Release(#[from] ReleaseError),
    /// The folder has no index.
    #[error("{} is not a registry: it has no index.json; `abag publish` starts one", .0.display())]
    NotARegistry(PathBuf),
    /// The release has no targets.
    #[error("the release has no targets, and a published version is for good; check its cutoff")]
    Empty,
    /// The registry would be inside a release, and so alter it.
    #[error("{} is a release, which a registry inside it would alter; choose another folder", .0.display())]
    InRelease(PathBuf),
    /// Starting a registry would overwrite this.
    #[error(
        "{} is in the way of a new registry; restore the index.json beside it, or choose another folder",
        .0.display()
    )]
    InTheWay(PathBuf),
    /// A later version of abag wrote the index.
    #[error("{origin} has format {found}, and this abag reads up to {INDEX_FORMAT}; upgrade abag")]
    NewerFormat {
        /// The index's path or address.
        origin: String,
        /// Its format version.
        found: u64,
    },
    /// The index is damaged, or is something else.
    #[error("{origin} is not the index of a registry: {problem}")]
    Index {
        /// Its path or address.
        origin: String,
        /// What gives it away.
        problem: String,
    },
    /// No such name or version.
    #[error("the registry has no {wanted:?}; it has {known}")]
    Unknown {
        /// What was asked for.
        wanted: String,
        /// What there is, in words.
        known: String,
    },
    /// A bare name has no version left to stand for.
    #[error("every version of {0} is withdrawn; ask for one by name, as {0}@VERSION")]
    AllWithdrawn(String),
    /// The version is published already, with other contents.
    #[error(
        "{0} is already published with other contents, and a published version never changes; \
         build the release with another --version"
    )]
    Taken(String),
    /// The name is a published one in other letter case, which some file systems would merge.
    #[error("{0} differs only in letter case from {1}, which is published; choose another name")]
    Clash(String, String),
    /// The release was built from a catalogue with gaps.
    #[error(
        "the release is incomplete, so leakage may be hidden: {0}; sync and build it again, or \
         publish it with --allow-incomplete"
    )]
    Incomplete(String),
    /// The version before cannot be unpacked.
    #[error("the changelog needs {0}, but {1}; publish that version again, or withdraw it")]
    Previous(String, Box<Self>),
    /// A withdrawal must be explained.
    #[error("give a reason for the withdrawal, in one line of up to {0} characters")]
    Reason(usize),
    /// An archive is not the release that the index promises.
    #[error("the archive {archive} is refused: {problem}")]
    Archive {
        /// Its path in the registry.
        archive: String,
        /// What is wrong with it.
        problem: String,
    },
}
