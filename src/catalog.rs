//! What SAbDab and the PDB say of every antibody structure, kept in one SQLite file.
//!
//! [`SyncFrom`] fills it from local files, from the live services, or from both. Each source's word
//! on each entry is stored apart, and [`Catalog::open`] merges them, so the order of rows, files and
//! threads changes nothing. A sync takes effect whole or not at all, and never removes an entry.
//!
//! ```
//! use abag::{base::Silent, catalog::{Catalog, SyncFrom}, synthetic};
//! let folder = tempfile::tempdir()?;
//! let files = synthetic::Source::default().write(&folder.path().join("source"))?;
//! let path = folder.path().join("catalog.sqlite");
//! let from = SyncFrom {
//!     summary: Some(files.summary),
//!     structures: Some(files.structures),
//!     sequences: Some(files.sequences),
//!     services: None,
//! };
//! assert!(from.run(&path, &Silent)?.faults.is_empty());
//!
//! let catalog = Catalog::open(&path)?;
//! let entry = catalog.entry(&files.planted[0].pdb).unwrap();
//! assert_eq!(entry.chain("H").unwrap().domains.len(), 1);
//! assert!(entry.structure()?.protein("H").is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod coordinates;
mod entry;
mod error;
mod fasta;
mod folder;
mod instances;
#[cfg_attr(not(feature = "network"), path = "catalog/no_network.rs")]
mod live;
mod merge;
mod record;
mod services;
mod store;
mod summary;
mod sync;
mod update;

use std::path::Path;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::base::{Date, PdbId};
pub use entry::{Antigen, AntigenKind, Chain, Entry, Facts, Instance, Lack, Origin, Predecessor};
pub use error::CatalogError;
pub use services::Services;
pub use sync::{SyncFrom, SyncReport};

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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnreadRow {
    /// The file, the line, the fault and its remedy.
    pub message: String,
    /// The row's date, if that could be read.
    pub listed: Option<Date>,
}

impl Catalog {
    /// Reads a catalogue. One that doesn't exist yet is empty.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, CatalogError> {
        let path = path.as_ref();
        let Some(mut store) = store::Store::open(path)? else { return Ok(Self::default()) };
        let store::Contents { records, numbering, state } = store.read(store::Stage::Committed)?;
        Ok(Self {
            entries: merge::entries(&records, &numbering, &store::files_folder(path)),
            sources: state.sources.into_values().collect(),
            unread: state.unread,
            synced: state.synced,
        })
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
