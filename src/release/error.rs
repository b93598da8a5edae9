//! Why a release cannot be opened or written.

use std::path::PathBuf;

use super::FORMAT;
use crate::{
    base::{file::FileError, table::TableError},
    curate::CurateError,
    plot::PlotError,
    structure::ReadError,
};

/// Why a release cannot be opened or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReleaseError {
    /// One of its files.
    #[error(transparent)]
    File(#[from] FileError),
    /// One of its references.
    #[error(transparent)]
    Reference(#[from] ReadError),
    /// One of its tables.
    #[error(transparent)]
    Table(#[from] TableError),
    /// Its targets cannot be chosen.
    #[error(transparent)]
    Curate(#[from] CurateError),
    /// Its page or its data card cannot be made.
    #[error(transparent)]
    Page(#[from] PlotError),
    /// Its citation would be invalid.
    #[error(transparent)]
    Credit(#[from] super::CreditError),
    /// A name or a version would not be safe in a path or an address.
    #[error(
        "{0:?} cannot be a release's name or version; use up to 64 letters, digits, dots, hyphens \
         and underscores, starting with a letter or a digit"
    )]
    Label(String),
    /// The folder has no manifest.
    #[error("{} is not a release: it has no manifest.json; make one with `abag build`, or unpack one with `abag pull`", .0.display())]
    NotARelease(PathBuf),
    /// A later version of abag wrote it.
    #[error("{} has format {found}, and this abag reads up to {FORMAT}; upgrade abag", path.display())]
    NewerFormat {
        /// The manifest.
        path: PathBuf,
        /// Its format version.
        found: u64,
    },
    /// A file is not as it was written.
    #[error("{} is damaged or was altered: {problem}; pull or build the release again", path.display())]
    Altered {
        /// The file.
        path: PathBuf,
        /// What gives it away.
        problem: String,
    },
}
