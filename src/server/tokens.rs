//! Who may submit. Only hashes of tokens and of browser sessions are stored.

use chrono::{DateTime, SubsecRound, Utc};
use rusqlite::{OptionalExtension, params};

use super::{Config, ServerError, store::Store};
use crate::base::file::sha256;

pub(super) const SESSION_SECONDS: i64 = 7 * 24 * 3600;
const MAX_NAME: usize = 40;
/// Signing in once more ends the oldest session.
const SESSIONS_PER_TOKEN: u32 = 20;

/// With 256 random bits, a quick hash is enough to keep it.
fn secret(prefix: &str) -> String {
    format!("{prefix}_{}", hex::encode(rand::random::<[u8; 32]>()))
}

/// What is known of a token.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TokenRecord {
    /// Whose it is.
    pub owner: String,
    /// When it was made.
    pub created: DateTime<Utc>,
    /// When it was revoked.
    pub revoked: Option<DateTime<Utc>>,
}

/// The operator's view of a site's tokens. Changes take effect at once, also on a running server.
pub struct Tokens {
    config: Config,
    store: Store,
}

impl Tokens {
    /// Opens a site's state, making it if need be.
    pub fn open(config: &Config) -> Result<Self, ServerError> {
        crate::release::Registry::new(&config.registry).index()?;
        Ok(Self { config: config.clone(), store: Store::open(config)? })
    }

    /// A new token, which cannot be had again. All tokens of one name, in any letter case, share
    /// their submissions.
    pub fn create(&self, owner: &str) -> Result<String, ServerError> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if !(1..=MAX_NAME).contains(&owner.len()) || !owner.chars().all(is_plain) {
            return Err(ServerError::Name(owner.into()));
        }
        let (token, now) = (secret("abag"), Utc::now().trunc_subsecs(0));
        let insert = "INSERT INTO token (hash, owner, created) VALUES (?, lower(?), ?)";
        self.store.write().execute(insert, params![sha256(&token), owner, now])?;
        Ok(token)
    }

    /// Every token, oldest first.
    pub fn list(&self) -> Result<Vec<TokenRecord>, ServerError> {
        let reader = self.store.read();
        let mut query =
            reader.prepare("SELECT owner, created, revoked FROM token ORDER BY rowid")?;
        let records = query.query_map([], |row| {
            Ok(TokenRecord { owner: row.get(0)?, created: row.get(1)?, revoked: row.get(2)? })
        })?;
        Ok(records.collect::<Result<_, _>>()?)
    }

    /// Revokes an owner's tokens and browser sessions. Their submissions stay.
    pub fn revoke(&self, owner: &str) -> Result<(), ServerError> {
        let update = "UPDATE token SET revoked = coalesce(revoked, ?) WHERE owner = lower(?)";
        match self.store.write().execute(update, params![Utc::now().trunc_subsecs(0), owner])? {
            0 => Err(ServerError::UnknownOwner(owner.into())),
            _ => Ok(()),
        }
    }

    /// Withdraws all of an owner's submissions, and tells how many there were.
    pub fn withdraw_all(&self, owner: &str) -> Result<usize, ServerError> {
        let submissions = self.store.owned_by(&owner.to_ascii_lowercase())?;
        for submission in &submissions {
            self.store.withdraw(&submission.id)?;
            self.config.remove_files(&submission.id);
        }
        Ok(submissions.len())
    }
}

impl Store {
    pub(super) fn owner_of_token(&self, token: &str) -> rusqlite::Result<Option<String>> {
        let query = "SELECT owner FROM token WHERE hash = ? AND revoked IS NULL";
        self.read().query_row(query, [sha256(token)], |row| row.get(0)).optional()
    }

    pub(super) fn owner_of_session(&self, session: &str) -> rusqlite::Result<Option<String>> {
        let query = "SELECT owner FROM session JOIN token ON token.hash = session.token
                     WHERE session.hash = ? AND expires > ? AND revoked IS NULL";
        let values = params![sha256(session), Utc::now().timestamp()];
        self.read().query_row(query, values, |row| row.get(0)).optional()
    }

    /// A browser keeps this in place of the token.
    pub(super) fn start_session(&self, token: &str) -> rusqlite::Result<String> {
        let (session, token, writer) = (secret("session"), sha256(token), self.write());
        let values = params![sha256(&session), token, Utc::now().timestamp() + SESSION_SECONDS];
        writer.execute("INSERT INTO session VALUES (?, ?, ?)", values)?;
        let trim = "DELETE FROM session WHERE rowid IN (
                        SELECT rowid FROM session WHERE token = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)";
        writer.execute(trim, params![token, SESSIONS_PER_TOKEN])?;
        Ok(session)
    }

    pub(super) fn end_session(&self, session: &str) -> rusqlite::Result<()> {
        self.write().execute("DELETE FROM session WHERE hash = ?", [sha256(session)]).map(drop)
    }
}
