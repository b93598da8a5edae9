//! An entry's file, and the proof that it is still the one that was synced.

use std::path::{Path, PathBuf};

use super::CatalogError;
use crate::{
    base::file::{self, FileContext},
    structure::{MAX_STRUCTURE_BYTES, ReadError, Structure},
};

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) struct Coordinates {
    pub path: PathBuf,
    /// Of the file as it lies on disk, packed or not.
    pub sha256: String,
}

impl Coordinates {
    /// Reads a file, and notes what it held.
    pub fn open(path: &Path) -> Result<(Self, Structure), ReadError> {
        let bytes = file::read_packed(path, MAX_STRUCTURE_BYTES)?;
        let found = Self { path: path.to_owned(), sha256: file::sha256(&bytes) };
        let text = file::unpack(bytes, MAX_STRUCTURE_BYTES).at("read", path)?;
        let structure = Structure::parse(&text)
            .map_err(|cause| ReadError::Parse { path: path.to_owned(), cause })?;
        Ok((found, structure))
    }

    pub fn read(&self) -> Result<Structure, CatalogError> {
        let (found, structure) = Self::open(&self.path)?;
        if found == *self { Ok(structure) } else { Err(CatalogError::Changed(found.path)) }
    }
}
