//! The SQLite file: tokens, browser sessions, and submissions, whose rows are also the queue.

mod queue;
mod submissions;

use std::{
    sync::{Mutex, MutexGuard},
    time::Duration,
};

use rusqlite::{Connection, TransactionBehavior};

pub(super) use submissions::Accepted;

use super::{Config, ServerError, lock};

pub(super) const FORMAT: i32 = 1;
const APPLICATION: i32 = i32::from_be_bytes(*b"abas");
/// How long the server and a token command wait for each other.
const PATIENCE: Duration = Duration::from_secs(30);

const SCHEMA: &str = "
    CREATE TABLE token (hash TEXT PRIMARY KEY, owner TEXT NOT NULL, created TEXT NOT NULL, revoked TEXT);
    CREATE TABLE session (hash TEXT PRIMARY KEY, token TEXT NOT NULL, expires INTEGER NOT NULL);
    CREATE TABLE submission (
        id TEXT PRIMARY KEY, owner TEXT NOT NULL, release TEXT NOT NULL, content_hash TEXT NOT NULL,
        metadata TEXT NOT NULL, seen_targets INTEGER NOT NULL, received TEXT NOT NULL,
        bytes INTEGER NOT NULL, sha256 TEXT NOT NULL,
        status TEXT NOT NULL DEFAULT 'queued', published INTEGER NOT NULL DEFAULT 0, message TEXT,
        turn INTEGER NOT NULL, not_before INTEGER NOT NULL DEFAULT 0,
        crashes INTEGER NOT NULL DEFAULT 0, reached INTEGER NOT NULL DEFAULT 0,
        results TEXT NOT NULL DEFAULT '[]', flags TEXT NOT NULL DEFAULT '[]');
    CREATE INDEX by_status ON submission (status, turn);
    CREATE INDEX by_owner ON submission (owner);";

/// Readers have a connection of their own, so that no page waits for the disk to confirm a write.
pub(super) struct Store {
    writer: Mutex<Connection>,
    reader: Mutex<Connection>,
}

impl Store {
    pub fn open(config: &Config) -> Result<Self, ServerError> {
        config.create_state()?;
        let connect = || {
            let connection = Connection::open(config.database())?;
            connection.busy_timeout(PATIENCE)?;
            Ok::<_, rusqlite::Error>(connection)
        };
        let mut writer = connect()?;
        let first = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let pragma = |name| first.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        match (pragma("application_id")?, pragma("user_version")?, pragma("schema_version")?) {
            (0, 0, 0) => first.execute_batch(&format!(
                "{SCHEMA} PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};"
            ))?,
            (APPLICATION, FORMAT, _) => {}
            (APPLICATION, newer, _) => {
                return Err(ServerError::NewerFormat(config.database(), newer));
            }
            _ => return Err(ServerError::NotAState(config.state.clone())),
        }
        first.commit()?;
        writer.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")?;
        Ok(Self { writer: writer.into(), reader: connect()?.into() })
    }

    pub fn read(&self) -> MutexGuard<'_, Connection> {
        lock(&self.reader)
    }

    pub fn write(&self) -> MutexGuard<'_, Connection> {
        lock(&self.writer)
    }
}
