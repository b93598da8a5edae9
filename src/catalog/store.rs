//! The SQLite file.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use chrono::{DateTime, Utc};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior, params};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    CatalogError, Origin, Source, UnreadRow,
    record::{Record, Records},
};
use crate::{base::PdbId, sequence::Found};

pub(super) const FORMAT: i32 = 1;
const APPLICATION: i32 = i32::from_be_bytes(*b"abag");
/// A reader waits this long for a commit to end, and a commit for a reader.
const PATIENCE: Duration = Duration::from_secs(120);

const SCHEMA: &str = "
    CREATE TABLE record (
        pdb TEXT NOT NULL, origin TEXT NOT NULL, pending INTEGER NOT NULL, body TEXT NOT NULL,
        PRIMARY KEY (pending, pdb, origin));
    CREATE TABLE sequence (letters TEXT NOT NULL, domains TEXT NOT NULL);
    CREATE TABLE state (id INTEGER PRIMARY KEY CHECK (id = 1), body TEXT NOT NULL);";

pub(super) type Numbering = FxHashMap<Arc<str>, Vec<Found>>;

/// What is not about any one entry.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct State {
    pub sources: BTreeMap<Origin, Source>,
    /// While a source's stamp stays the same, it need not be read again.
    pub stamps: BTreeMap<Origin, String>,
    pub unread: Vec<UnreadRow>,
    pub synced: Option<DateTime<Utc>>,
}

#[derive(Debug, Default)]
pub(super) struct Contents {
    pub records: Records,
    pub numbering: Numbering,
    pub state: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// What readers see.
    Committed = 0,
    /// What an unfinished sync has gathered, and the next one starts from.
    Pending = 1,
}

/// What one transaction writes.
pub(super) struct Batch<'a> {
    pub stage: Stage,
    pub records: Vec<(&'a PdbId, Origin, &'a Record)>,
    pub numbered: &'a [(Arc<str>, Vec<Found>)],
    /// Given at the end of a sync, when all that is pending is committed too.
    pub state: Option<&'a State>,
}

pub(super) struct Store {
    connection: Connection,
    path: PathBuf,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("not a catalogue")]
    Foreign,
    #[error("a newer format")]
    Newer(i32),
}

impl Failure {
    fn at(self, path: &Path) -> CatalogError {
        let path = path.to_owned();
        let is_damage = |error: &rusqlite::Error| {
            matches!(
                error.sqlite_error_code(),
                Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)
            )
        };
        match self {
            Self::Newer(format) => CatalogError::Newer { path, format },
            Self::Foreign => CatalogError::NotACatalog(path),
            Self::Sqlite(error) if is_damage(&error) => CatalogError::NotACatalog(path),
            cause => CatalogError::Store { path, cause: cause.into() },
        }
    }
}

/// Where downloads and past summaries are kept: `catalog.sqlite.files`.
pub(super) fn files_folder(catalog: &Path) -> PathBuf {
    catalog.with_added_extension("files")
}

impl Store {
    /// `None` if no sync has begun there.
    pub fn open(path: &Path) -> Result<Option<Self>, CatalogError> {
        let open = || {
            // Write access, where there is any, lets SQLite undo a commit that was killed.
            let store = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            Ok(has_tables(&store.connection)?.then_some(store))
        };
        if path.exists() { open().map_err(|failure: Failure| failure.at(path)) } else { Ok(None) }
    }

    pub fn open_or_create(path: &Path) -> Result<Self, CatalogError> {
        let create = || {
            let mut store = Self::connect(
                path,
                OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
            )?;
            let transaction =
                store.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if !has_tables(&transaction)? {
                transaction.execute_batch(SCHEMA)?;
                transaction.pragma_update(None, "application_id", APPLICATION)?;
                transaction.pragma_update(None, "user_version", FORMAT)?;
            }
            transaction.commit()?;
            Ok(store)
        };
        create().map_err(|failure: Failure| failure.at(path))
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self, Failure> {
        // SQLite gives names such as `:memory:` and `file:x` a meaning of their own.
        let connection = Connection::open_with_flags(
            Path::new(".").join(path),
            flags | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        connection.busy_timeout(PATIENCE)?;
        Ok(Self { connection, path: path.to_owned() })
    }

    /// Everything up to a stage.
    pub fn read(&mut self, stage: Stage) -> Result<Contents, CatalogError> {
        read(&mut self.connection, stage).map_err(|failure| match failure {
            Failure::Json(_) => Failure::Foreign.at(&self.path),
            failure => failure.at(&self.path),
        })
    }

    pub fn write(&mut self, batch: Batch) -> Result<(), CatalogError> {
        write(&mut self.connection, batch).map_err(|failure| failure.at(&self.path))
    }
}

fn has_tables(connection: &Connection) -> Result<bool, Failure> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
        FROM pragma_application_id, pragma_user_version";
    match connection.query_row(query, [], |row| <(i32, i32, i32)>::try_from(row))? {
        (APPLICATION, FORMAT, _) => Ok(true),
        (APPLICATION, format, _) if format > FORMAT => Err(Failure::Newer(format)),
        (0, 0, 0) => Ok(false),
        _ => Err(Failure::Foreign),
    }
}

fn text<'a>(row: &'a rusqlite::Row, column: usize) -> Result<&'a str, Failure> {
    row.get_ref(column)?.as_str().map_err(|_| Failure::Foreign)
}

fn read(connection: &mut Connection, stage: Stage) -> Result<Contents, Failure> {
    let transaction = connection.transaction()?;
    let mut contents = Contents::default();
    let mut query = transaction.prepare("SELECT letters, domains FROM sequence")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        contents.numbering.insert(text(row, 0)?.into(), serde_json::from_str(text(row, 1)?)?);
    }
    let mut query = transaction
        .prepare("SELECT pdb, origin, body FROM record WHERE pending <= ? ORDER BY pending")?;
    let mut rows = query.query([stage as u8])?;
    while let Some(row) = rows.next()? {
        let (Ok(id), Ok(origin)) = (text(row, 0)?.parse(), text(row, 1)?.parse()) else {
            return Err(Failure::Foreign);
        };
        let mut record: Record = serde_json::from_str(text(row, 2)?)?;
        for chain in &mut record.chains {
            let (shared, _) =
                contents.numbering.get_key_value(&chain.sequence).ok_or(Failure::Foreign)?;
            chain.sequence = shared.clone();
        }
        contents.records.entry(id).or_default().insert(origin, record);
    }
    let state: Option<String> =
        transaction.query_row("SELECT body FROM state", [], |row| row.get(0)).optional()?;
    contents.state = state.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default();
    Ok(contents)
}

fn write(connection: &mut Connection, batch: Batch) -> Result<(), Failure> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if let Some(state) = batch.state {
        transaction.execute("UPDATE OR REPLACE record SET pending = 0 WHERE pending = 1", [])?;
        transaction.execute("REPLACE INTO state VALUES (1, ?)", [serde_json::to_string(state)?])?;
    }
    for (letters, domains) in batch.numbered {
        let mut insert = transaction.prepare_cached("INSERT INTO sequence VALUES (?, ?)")?;
        insert.execute(params![letters, serde_json::to_string(domains)?])?;
    }
    for (id, origin, record) in batch.records {
        let mut insert = transaction.prepare_cached("REPLACE INTO record VALUES (?, ?, ?, ?)")?;
        insert.execute(params![
            id.as_str(),
            <&str>::from(origin),
            batch.stage as u8,
            serde_json::to_string(record)?
        ])?;
    }
    Ok(transaction.commit()?)
}
