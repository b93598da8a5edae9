//! Adding, finding, publishing and withdrawing submissions.

use chrono::{SubsecRound, Utc};
use rusqlite::{Connection, Error, Params, Result, Row, params, types::Type};
use serde::{Serialize, de::DeserializeOwned};

use super::{Store, queue::LAST_TURN};
use crate::{api::Submitted, predictor::Metadata, release::Published};

/// An upload that has passed its checks.
pub(in crate::server) struct Accepted<'a> {
    pub id: &'a str,
    pub owner: &'a str,
    pub release: &'a Published,
    pub metadata: &'a Metadata,
    pub seen_targets: usize,
    pub bytes: u64,
    pub sha256: &'a str,
}

pub(super) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::ToSqlConversionFailure(error.into()))
}

fn submitted(row: &Row) -> Result<Submitted> {
    fn parse<T: DeserializeOwned>(text: String) -> Result<T> {
        serde_json::from_str(&text)
            .map_err(|e| Error::FromSqlConversionFailure(0, Type::Text, e.into()))
    }
    Ok(Submitted {
        id: row.get("id")?,
        owner: row.get("owner")?,
        release: row.get("release")?,
        metadata: parse(row.get("metadata")?)?,
        seen_targets: row.get::<_, u32>("seen_targets")? as usize,
        received: row.get("received")?,
        bytes: row.get::<_, i64>("bytes")? as u64,
        sha256: row.get("sha256")?,
        status: parse(row.get("quoted_status")?)?,
        published: row.get("published")?,
        message: row.get("message")?,
        ahead: row.get::<_, Option<u32>>("ahead")?.map(u64::from),
        progress: None,
        results: parse(row.get("results")?)?,
        flags: parse(row.get("flags")?)?,
    })
}

/// The submissions that meet a condition, which is always text of our own.
pub(super) fn select(
    connection: &Connection,
    condition: &'static str,
    values: impl Params,
) -> Result<Vec<Submitted>> {
    let query = format!(
        "SELECT *, json_quote(status) AS quoted_status, CASE status WHEN 'queued' THEN (
             SELECT count(*) FROM submission other
             WHERE other.status IN ('queued', 'scoring') AND other.turn < own.turn) END AS ahead
         FROM submission own WHERE {condition}"
    );
    connection.prepare_cached(&query)?.query_map(values, submitted)?.collect()
}

impl Store {
    /// Queues an upload and gives its id, or that of its live twin: a client that never heard the
    /// answer can send it again.
    pub fn accept(&self, new: &Accepted) -> Result<String> {
        let Accepted { id, owner, release, sha256, .. } = new;
        let (writer, metadata) = (self.write(), to_json(new.metadata)?);
        let same = "owner = ? AND release = ? AND content_hash = ? AND metadata = ? AND sha256 = ?
                    AND status NOT IN ('failed', 'withdrawn')";
        let values = params![owner, release.id(), release.content_hash, metadata, sha256];
        if let Some(twin) = select(&writer, same, values)?.pop() {
            return Ok(twin.id);
        }
        let (now, seen, bytes) =
            (Utc::now().trunc_subsecs(0), new.seen_targets as i64, new.bytes as i64);
        writer.execute(
            &format!(
                "INSERT INTO submission
                     (owner, release, content_hash, metadata, sha256, id, received, seen_targets, bytes, turn)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, {LAST_TURN})"
            ),
            &*[values, params![id, now, seen, bytes]].concat(),
        )?;
        Ok(id.to_string())
    }

    /// A submission, if it is published or is the viewer's own.
    pub fn visible(&self, id: &str, viewer: Option<&str>) -> Result<Option<Submitted>> {
        Ok(select(&self.read(), "id = ? AND (published OR owner = ?)", params![id, viewer])?.pop())
    }

    pub fn owned_by(&self, owner: &str) -> Result<Vec<Submitted>> {
        select(&self.read(), "owner = ? ORDER BY rowid DESC", [owner])
    }

    pub fn published_on(&self, release: &Published) -> Result<Vec<Submitted>> {
        let condition = "published AND release = ? AND content_hash = ? ORDER BY rowid";
        select(&self.read(), condition, params![release.id(), release.content_hash])
    }

    pub fn withdrawn(&self) -> Result<Vec<String>> {
        let found = select(&self.read(), "status = 'withdrawn'", [])?;
        Ok(found.into_iter().map(|submission| submission.id).collect())
    }

    /// Whether it was scored, and so could be published.
    pub fn publish(&self, id: &str) -> Result<bool> {
        let update = "UPDATE submission SET published = 1 WHERE id = ? AND status = 'scored'";
        Ok(self.write().execute(update, [id])? == 1)
    }

    pub fn withdraw(&self, id: &str) -> Result<()> {
        let update = "UPDATE submission SET status = 'withdrawn', published = 0, message = NULL,
                      results = '[]', flags = '[]' WHERE id = ?";
        self.write().execute(update, [id]).map(drop)
    }
}
