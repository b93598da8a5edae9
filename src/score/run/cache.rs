//! Scores from earlier runs, so that an interrupted or extended one does only what is left.
//!
//! The cache holds nothing that cannot be computed again, so a fault in it only turns it off.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension};
use sha2::{Digest, Sha256};

use super::file::Scored;

/// A file's place in the cache, and a digest of all that its scores depend on.
#[derive(Debug)]
pub(super) struct Key {
    name: String,
    version: [u8; 32],
}

impl Key {
    pub fn new(target: &str, file: &str, context: &str, stamps: &[[u64; 3]]) -> Self {
        let mut digest = Sha256::new_with_prefix(context);
        stamps.as_flattened().iter().for_each(|number| digest.update(number.to_le_bytes()));
        Self { name: format!("{target}\n{file}"), version: digest.finalize().into() }
    }
}

#[derive(Debug)]
pub(super) struct Cache(Option<Connection>);

impl Cache {
    pub fn open(path: Option<&Path>) -> Self {
        let open = |path: &Path| {
            let connection = Connection::open(path)?;
            // The journal is enough to survive a kill, and waiting for the disk would stall every batch.
            connection.execute_batch(
                "PRAGMA synchronous = OFF;
                 CREATE TABLE IF NOT EXISTS scored (name TEXT PRIMARY KEY, version BLOB NOT NULL, models TEXT NOT NULL);",
            )?;
            Ok(connection)
        };
        Self(
            path.and_then(|path| {
                open(path).inspect_err(|error| give_up(&path.display(), error)).ok()
            }),
        )
    }

    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    fn attempt<T>(
        &mut self,
        work: impl FnOnce(&rusqlite::Transaction) -> rusqlite::Result<T>,
    ) -> Option<T> {
        let connection = self.0.as_mut()?;
        let path = connection.path().unwrap_or_default().to_owned();
        let result = connection.transaction().and_then(|transaction| {
            let value = work(&transaction)?;
            transaction.commit().map(|()| value)
        });
        if let Err(error) = &result {
            give_up(&path, error);
            self.0 = None;
        }
        result.ok()
    }

    pub fn get(&mut self, keys: &[Option<Key>]) -> Vec<Option<Vec<Scored>>> {
        let found = self.attempt(|transaction| {
            let mut select = transaction
                .prepare("SELECT models FROM scored WHERE name = ?1 AND version = ?2")?;
            let mut get = |key: &Key| {
                select.query_row((&key.name, key.version), |row| row.get::<_, String>(0)).optional()
            };
            keys.iter()
                .map(|key| {
                    Ok(key
                        .as_ref()
                        .map(&mut get)
                        .transpose()?
                        .flatten()
                        .and_then(|text| serde_json::from_str(&text).ok()))
                })
                .collect()
        });
        found.unwrap_or_else(|| vec![None; keys.len()])
    }

    /// The text to keep for a file's models, if they are worth keeping.
    pub fn encode(models: &[Scored]) -> Option<String> {
        models.iter().all(Scored::is_lasting).then(|| serde_json::to_string(models).ok()).flatten()
    }

    pub fn put<'a>(&mut self, mut entries: impl Iterator<Item = (&'a Key, &'a str)>) {
        self.attempt(|transaction| {
            let mut insert =
                transaction.prepare("INSERT OR REPLACE INTO scored VALUES (?1, ?2, ?3)")?;
            entries.try_for_each(|(key, models)| {
                insert.execute((&key.name, key.version, models)).map(drop)
            })
        });
    }
}

fn give_up(path: &dyn std::fmt::Display, error: &rusqlite::Error) {
    tracing::warn!("{path}: {error}; scoring goes on without this cache, which is safe to delete");
}
