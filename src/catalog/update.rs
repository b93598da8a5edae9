//! The one writer of a catalogue: it holds the lock, gathers changes, and numbers new sequences.

use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    mem,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use rayon::prelude::*;
use tracing::info;

use super::{
    CatalogError, Origin, SyncReport,
    record::{Record, Records},
    store::{Batch, Contents, Numbering, Stage, State, Store, files_folder},
};
use crate::{
    base::{PdbId, Progress, Silent, file::FileContext},
    sequence::search_domains,
};

pub(super) struct Update {
    pub records: Records,
    pub state: State,
    pub report: SyncReport,
    /// The catalogue's folder of files.
    pub files: PathBuf,
    numbering: Numbering,
    unsaved: BTreeSet<(PdbId, Origin)>,
    store: Store,
    /// The system releases it however the process ends.
    _lock: File,
}

impl Update {
    /// Waits for any other writer, and reads the catalogue up to a stage.
    pub fn begin(path: &Path, stage: Stage) -> Result<Self, CatalogError> {
        // Refuse a foreign file before anything is made beside it.
        Store::open(path)?;
        let files = files_folder(path);
        fs::create_dir_all(&files).at("create", &files)?;
        let lock = lock(&files.join("lock"))?;
        let mut store = Store::open_or_create(path)?;
        let Contents { records, numbering, state } = store.read(stage)?;
        let (report, unsaved) = Default::default();
        Ok(Self { records, state, report, files, numbering, unsaved, store, _lock: lock })
    }

    pub fn get(&self, id: &PdbId, origin: Origin) -> Option<&Record> {
        self.records.get(id)?.get(&origin)
    }

    /// One source's records, by id.
    pub fn from(&self, origin: Origin) -> impl Iterator<Item = (&PdbId, &Record)> {
        self.records.iter().filter_map(move |(id, records)| Some((id, records.get(&origin)?)))
    }

    pub fn put(&mut self, id: PdbId, origin: Origin, record: Record) {
        if self.get(&id, origin) != Some(&record) {
            self.unsaved.insert((id.clone(), origin));
            self.records.entry(id).or_default().insert(origin, record);
        }
    }

    /// Saves the changes so far, so that a kill doesn't lose them.
    pub fn save(&mut self, stage: Stage) -> Result<(), CatalogError> {
        self.write(stage, false, &Silent)
    }

    /// Shows readers everything, at once.
    pub fn commit(&mut self, progress: &dyn Progress) -> Result<(), CatalogError> {
        self.write(Stage::Committed, true, progress)
    }

    fn write(
        &mut self,
        stage: Stage,
        is_last: bool,
        progress: &dyn Progress,
    ) -> Result<(), CatalogError> {
        let unsaved = mem::take(&mut self.unsaved);
        let records = unsaved
            .iter()
            .map(|(id, origin)| (id, *origin, &self.records[id][origin]))
            .collect_vec();
        let sequences =
            records.iter().flat_map(|(_, _, record)| &record.chains).map(|chain| &chain.sequence);
        let new = sequences
            .filter(|letters| !self.numbering.contains_key(*letters))
            .sorted_unstable()
            .dedup()
            .collect_vec();
        progress.stage("Numbering sequences", new.len() as u64);
        let numbered: Vec<_> = (new.into_par_iter())
            .map(|letters| (letters.clone(), search_domains(letters.as_bytes())))
            .inspect(|_| progress.advance(1))
            .collect();
        self.store.write(Batch {
            stage,
            records,
            numbered: &numbered,
            state: is_last.then_some(&self.state),
        })?;
        self.report.sequences_numbered += numbered.len();
        self.numbering.extend(numbered);
        Ok(())
    }
}

fn lock(path: &Path) -> Result<File, CatalogError> {
    let file = File::options().create(true).append(true).open(path).at("create", path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            info!("waiting for another sync of this catalogue to end");
            file.lock().at("lock", path)?;
        }
        result => result.at("lock", path)?,
    }
    Ok(file)
}
