//! Why the catalogue cannot be read or filled.

use std::path::PathBuf;

use super::store::FORMAT;
use crate::{
    base::{PdbId, file::FileError, table::TableError},
    structure::ReadError,
};

/// Why the catalogue cannot be read or filled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CatalogError {
    /// SQLite failed, or the disk did.
    #[error("cannot use the catalogue {}: {cause}", path.display())]
    Store {
        /// The catalogue.
        path: PathBuf,
        /// What SQLite said.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The file is something else, or is damaged.
    #[error("{} is not an abag catalogue, or is damaged; name another with --catalog, or remove it and sync again", .0.display())]
    NotACatalog(PathBuf),
    /// A later abag wrote the file.
    #[error("{} has catalogue format {format}, and this abag reads format {FORMAT}; update abag, or name another with --catalog", path.display())]
    Newer {
        /// The catalogue.
        path: PathBuf,
        /// Its format.
        format: i32,
    },
    /// A source, or a file kept beside the catalogue.
    #[error(transparent)]
    File(#[from] FileError),
    /// The summary's layout.
    #[error(transparent)]
    Table(#[from] TableError),
    /// A source holds nothing of use.
    #[error("{name}: {problem}")]
    Unusable {
        /// The source.
        name: String,
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// Nothing says which entries to take.
    #[error(
        "the catalogue is empty; name a SAbDab summary with --summary, or sync without --offline"
    )]
    NoSummary,
    /// A live source.
    #[cfg(feature = "network")]
    #[error("{0}. Nothing is lost: run it again to resume, or pass --offline to use no network")]
    Http(crate::base::HttpError),
    /// The live sources were asked for, in a build without the `network` feature.
    #[error("this abag was built without the `network` feature; sync from files, with --offline")]
    NoNetwork,
    /// An entry's file.
    #[error(transparent)]
    Structure(#[from] ReadError),
    /// No sync has supplied an entry's coordinates.
    #[error(
        "the catalogue has no coordinates for {0}; run `abag sync` with --cutoff or --structures"
    )]
    NoCoordinates(PdbId),
    /// An entry's file is not the one that was synced.
    #[error("{} has changed since it was synced; run `abag sync` again", .0.display())]
    Changed(PathBuf),
}

// Not `#[from]`, which would have the cause printed twice.
#[cfg(feature = "network")]
impl From<crate::base::HttpError> for CatalogError {
    fn from(error: crate::base::HttpError) -> Self {
        Self::Http(error)
    }
}
