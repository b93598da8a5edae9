//! Why the catalogue cannot be read or filled.

use std::path::PathBuf;

use crate::{base::PdbId, structure::ReadError};

/// Why the catalogue cannot be read or filled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CatalogError {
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
