//! The course of a sync.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use chrono::{SubsecRound, Utc};
use itertools::Itertools;
use tracing::warn;

use super::{
    CatalogError, Origin, Services, Source, fasta, folder,
    live::Live,
    record::{Listing, Record},
    store::Stage,
    summary::{ChainMap, Summary},
    update::Update,
};
use crate::base::{
    PdbId, Progress,
    file::{self, FileContext, MAX_FILE_BYTES},
};

/// What to fill a catalogue from. Local files come first, and the services supply the rest.
#[derive(Debug, Clone, Default)]
pub struct SyncFrom {
    /// A SAbDab summary, classic or SAbDab2's.
    pub summary: Option<PathBuf>,
    /// A folder of entries, searched at any depth. The catalogue points at its files.
    pub structures: Option<PathBuf>,
    /// Sequences, in the form of the wwPDB's `pdb_seqres.txt`.
    pub sequences: Option<PathBuf>,
    /// The live sources; without them a sync uses no network.
    pub services: Option<Services>,
}

/// What a sync did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyncReport {
    /// Entries in the catalogue.
    pub entries: usize,
    /// How many of them are new.
    pub new_entries: usize,
    /// Local structure files that were new or had changed.
    pub files_read: usize,
    /// Distinct sequences that the catalogue had not seen.
    pub sequences_numbered: usize,
    /// New and revised entries taken from RCSB's Data API.
    pub entries_fetched: usize,
    /// Coordinate files downloaded.
    pub files_fetched: usize,
    /// HTTP requests, repeats included.
    pub requests: u64,
    /// Bytes in the replies' bodies, after any transfer compression is undone.
    pub bytes: u64,
    /// The rows, records and files that could not be read. Each names its place and its remedy.
    pub faults: Vec<String>,
}

impl SyncFrom {
    /// Syncs the catalogue at `path`, which it creates if need be. It blocks, and waits for any
    /// other sync there. After an error the catalogue reads as before, and the next sync resumes.
    pub fn run(
        &self,
        path: impl AsRef<Path>,
        progress: &dyn Progress,
    ) -> Result<SyncReport, CatalogError> {
        let mut update = Update::begin(path.as_ref(), Stage::Pending)?;
        let connect =
            || self.services.as_ref().map(|services| Live::new(services, progress)).transpose();
        let mut live = if self.summary.is_none() { connect()? } else { None };
        let summary = match (&self.summary, &live) {
            (Some(path), _) => Some(read_summary(path, &mut update)?),
            (None, Some(live)) => live.summary(&mut update)?,
            (None, None) => None,
        };
        let mut listed: BTreeSet<PdbId> =
            update.from(Origin::Summary).map(|(id, _)| id.clone()).collect();
        let before = listed.len();
        listed.extend(summary.iter().flat_map(|summary| summary.entries.keys().cloned()));
        if listed.is_empty() {
            return Err(CatalogError::NoSummary);
        }
        if let Some(path) = &self.structures {
            folder::sync(path, &listed, &mut update, progress)?;
        }
        if let Some(path) = &self.sequences {
            fasta::sync(path, &listed, &mut update)?;
        }
        let has_file = |id| update.get(id, Origin::Structures).is_some_and(Record::is_full);
        if live.is_none() && !listed.iter().all(has_file) {
            live = connect()?;
        }
        if let Some(live) = &live {
            live.refresh(&listed, &mut update)?;
        }
        // Last, so that readers never see an entry before its data.
        if let Some(summary) = summary {
            add_summary(summary, &mut update);
        }
        update.state.synced = Some(Utc::now().trunc_subsecs(0));
        update.commit(progress)?;
        live.inspect(|live| live.finish(&mut update));
        Ok(SyncReport {
            entries: listed.len(),
            new_entries: listed.len() - before,
            ..update.report
        })
    }
}

impl Services {
    /// Downloads the coordinates that these entries lack, into the catalogue at `path`. It blocks.
    /// What came before an error or a kill is kept. Open the catalogue again to see the files.
    pub fn fetch_coordinates(
        &self,
        path: impl AsRef<Path>,
        ids: &[PdbId],
        progress: &dyn Progress,
    ) -> Result<SyncReport, CatalogError> {
        let live = Live::new(self, progress)?;
        let mut update = Update::begin(path.as_ref(), Stage::Committed)?;
        live.coordinates(ids, &mut update)?;
        live.finish(&mut update);
        Ok(SyncReport { entries: update.from(Origin::Summary).count(), ..update.report })
    }
}

fn read_summary(path: &Path, update: &mut Update) -> Result<Summary, CatalogError> {
    let packed = file::read_packed(path, MAX_FILE_BYTES)?;
    let bytes = file::unpack(packed.clone(), MAX_FILE_BYTES).at("read", path)?;
    let summary = Summary::parse(&path.display().to_string(), &bytes, &ChainMap::new())?;
    let source = file_source(Origin::Summary, path, &packed);
    keep_summary(source, &packed, update)?;
    update.state.stamps.remove(&Origin::Summary);
    Ok(summary)
}

/// Keeps a summary's bytes under their hash, since SAbDab keeps no history.
pub(super) fn keep_summary(
    source: Source,
    bytes: &[u8],
    update: &mut Update,
) -> Result<(), CatalogError> {
    let path = update.files.join("summaries").join(format!("{}.zst", source.sha256));
    if !path.exists() {
        file::write(&path, zstd::bulk::compress(bytes, 3).at("write", &path)?)?;
    }
    update.state.sources.insert(Origin::Summary, source);
    Ok(())
}

/// Takes a summary's rows, and keeps every antibody that only earlier summaries had.
fn add_summary(summary: Summary, update: &mut Update) {
    let Summary { entries: mut new, unread, faults, .. } = summary;
    let mut newly_delisted = BTreeMap::new();
    for (id, old) in update.from(Origin::Summary) {
        let record = new.entry(id.clone()).or_default();
        let count = keep_delisted(old, record);
        newly_delisted.extend((count > 0).then_some((id, count)));
    }
    if !newly_delisted.is_empty() {
        warn!(
            "the summary lacks {} of the antibodies that an earlier one had (in {}{}); they stay in the catalogue. To drop them, sync a new catalogue",
            newly_delisted.values().sum::<usize>(),
            newly_delisted.keys().take(5).join(", "),
            if newly_delisted.len() > 5 { " and others" } else { "" },
        );
    }
    for (id, record) in new {
        update.put(id, Origin::Summary, record);
    }
    update.report.faults.splice(..0, unread.iter().map(|row| row.message.clone()).chain(faults));
    update.state.unread = unread;
}

/// Adds the old rows whose chains no new row names. Returns how many were still listed until now.
fn keep_delisted(old: &Record, new: &mut Record) -> usize {
    let named: BTreeSet<String> = new.rows.iter().flat_map(Listing::chains).cloned().collect();
    let gone =
        old.rows.iter().filter(|row| !row.chains().any(|id| named.contains(id))).collect_vec();
    let kept_chains = old.chains.iter().filter(|chain| !named.contains(&chain.id));
    new.chains.extend(kept_chains.cloned());
    new.rows.extend(gone.iter().map(|&row| Listing { delisted: true, ..row.clone() }));
    gone.iter().filter(|row| !row.delisted).count()
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn file_source(origin: Origin, path: &Path, bytes: &[u8]) -> Source {
    Source { origin, name: file_name(path), sha256: file::sha256(bytes), updated: None }
}

/// One hash for many entries' versions.
pub(super) fn digest<'a>(versions: impl Iterator<Item = (&'a PdbId, &'a String)>) -> String {
    file::sha256(versions.map(|(id, version)| format!("{id} {version}\n")).collect::<String>())
}
