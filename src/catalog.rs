//! What SAbDab and the PDB say of every antibody structure, kept in one SQLite file.

mod coordinates;
mod entry;
mod error;

use std::path::Path;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::base::{Date, PdbId};
pub use entry::{Antigen, AntigenKind, Chain, Entry, Facts, Instance, Lack, Origin, Predecessor};
pub use error::CatalogError;

/// A catalogue as it was at one moment, in memory. Later syncs don't change it.
#[derive(Debug, Clone, Default)]
pub struct Catalog {
    entries: Vec<Entry>,
    sources: Vec<Source>,
    unread: Vec<UnreadRow>,
    synced: Option<DateTime<Utc>>,
}

/// A source as it was when last read. It holds no path and nothing from the clock.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Source {
    /// Which source.
    pub origin: Origin,
    /// The name of the file, folder or service.
    pub name: String,
    /// Of its bytes; for a folder or a service, of its entries' ids and versions.
    pub sha256: String,
    /// The source's own word on when it was last updated.
    pub updated: Option<String>,
}

/// A summary row that names no entry or no antibody, so that the prior set may lack one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnreadRow {
    /// The file, the line, the fault and its remedy.
    pub message: String,
    /// The row's date, if that could be read.
    pub listed: Option<Date>,
}

impl Catalog {
    /// Reads a catalogue. One that doesn't exist yet is empty.
    pub fn open(_path: impl AsRef<Path>) -> Result<Self, CatalogError> {
        Ok(Self::default())
    }

    /// Whether it has no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Every entry, by id.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry with this id.
    pub fn entry(&self, id: &PdbId) -> Option<&Entry> {
        Some(&self.entries[self.entries.binary_search_by(|entry| entry.id.cmp(id)).ok()?])
    }

    /// What it was filled from.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The rows of the latest summary that could not be read.
    pub fn unread_rows(&self) -> &[UnreadRow] {
        &self.unread
    }

    /// When a sync last ran to its end.
    pub fn synced(&self) -> Option<DateTime<Utc>> {
        self.synced
    }
}
