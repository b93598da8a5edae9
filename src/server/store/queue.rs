//! The queue. One scorer works on it, and each step is one statement, so a kill splits none.

use chrono::Utc;
use rusqlite::{Result, params};

use super::{
    Store,
    submissions::{select, to_json},
};
use crate::{
    api::{AtBudget, Submitted},
    report::Flag,
};

pub(super) const LAST_TURN: &str = "(SELECT coalesce(max(turn), 0) + 1 FROM submission)";
/// A submission is given up after the server has died this often without getting further in it.
const MAX_CRASHES: u32 = 5;
const GIVEN_UP: &str = "the server died each time that it scored this submission; tell its operator, or submit it again";

impl Store {
    /// Puts what a dead server was scoring at the back, so that it cannot hold up the rest.
    pub fn recover(&self) -> Result<()> {
        let writer = self.write();
        let fail = "UPDATE submission SET status = 'failed', message = ?
                    WHERE status = 'scoring' AND crashes + 1 >= ?";
        if writer.execute(fail, params![GIVEN_UP, MAX_CRASHES])? > 0 {
            tracing::error!("gave up a submission during which the server keeps dying");
        }
        writer.execute_batch(&format!(
            "UPDATE submission SET not_before = 0 WHERE status = 'queued' AND not_before > 0;
             UPDATE submission SET status = 'queued', crashes = crashes + 1, turn = {LAST_TURN}
             WHERE status = 'scoring';"
        ))
    }

    /// How many submissions wait or are being scored.
    pub fn pending(&self) -> Result<u64> {
        let count = "SELECT count(*) FROM submission WHERE status IN ('queued', 'scoring')";
        self.read().query_row(count, [], |row| row.get::<_, u32>(0)).map(u64::from)
    }

    /// The next submission to score, with the content hash that its release must have. One that is
    /// marked as being scored is one whose end could not be written.
    pub fn claim(&self) -> Result<Option<(Submitted, String)>> {
        let due = "status IN ('queued', 'scoring') AND not_before <= ? ORDER BY turn LIMIT 1";
        let writer = self.write();
        let Some(next) = select(&writer, due, [Utc::now().timestamp()])?.pop() else {
            return Ok(None);
        };
        let update = "UPDATE submission SET status = 'scoring', message = NULL
                      WHERE id = ? AND status != 'withdrawn' RETURNING content_hash";
        // Reading to the end commits the statement, and tells if that fails.
        let mut hashes: Vec<String> = writer
            .prepare(update)?
            .query_map([&next.id], |row| row.get(0))?
            .collect::<Result<_>>()?;
        Ok(hashes.pop().map(|hash| (next, hash)))
    }

    /// Notes how many rows are done, and tells whether the submission is still wanted.
    pub fn reach(&self, id: &str, rows: u32) -> Result<bool> {
        let update =
            "UPDATE submission SET reached = ?1, crashes = 0 WHERE id = ?2 AND reached < ?1";
        self.write().execute(update, params![rows, id])?;
        self.is_wanted(id)
    }

    pub fn is_wanted(&self, id: &str) -> Result<bool> {
        let query = "SELECT status != 'withdrawn' FROM submission WHERE id = ?";
        self.read().query_row(query, [id], |row| row.get(0))
    }

    /// Queues it again in its old place, to be tried in so many seconds.
    pub fn postpone(&self, id: &str, seconds: i64, why: Option<&str>) -> Result<()> {
        let update = "UPDATE submission SET status = 'queued', not_before = ?, message = ?
                      WHERE id = ? AND status = 'scoring'";
        self.write().execute(update, params![Utc::now().timestamp() + seconds, why, id]).map(drop)
    }

    pub fn fail(&self, id: &str, why: &str) -> Result<()> {
        let update = "UPDATE submission SET status = 'failed', message = ? WHERE id = ? AND status = 'scoring'";
        self.write().execute(update, [why, id]).map(drop)
    }

    /// The one step that makes a submission scored, once its files are on disk.
    pub fn finish(&self, id: &str, results: &[AtBudget], flags: &[Flag]) -> Result<()> {
        let update = "UPDATE submission SET status = 'scored', results = ?, flags = ?
                      WHERE id = ? AND status = 'scoring'";
        self.write().execute(update, params![to_json(&results)?, to_json(&flags)?, id]).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{api::Stage, server::Config};

    #[test]
    fn only_a_submission_that_never_gets_further_is_given_up() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::create_dir(dir.path().join("registry")).unwrap();
        let store = Store::open(&Config::new(&dir.path().join("registry"), None).unwrap()).unwrap();
        let insert = r#"INSERT INTO submission
            (id, turn, owner, release, content_hash, seen_targets, received, bytes, sha256, metadata)
            VALUES (?, ?, 'lab', 'a@1', '', 0, '2025-01-01 00:00:00+00:00', 1, '',
                    '{"format":1,"method":"m","version":"1","training_cutoff":"2021-09-30"}')"#;
        store.write().execute(insert, params!["poison", 1]).unwrap();
        store.write().execute(insert, params!["long", 2]).unwrap();
        let mut order = String::new();
        for start in 1..=20 {
            let (job, _) = store.claim().unwrap().unwrap();
            store.reach(&job.id, if job.id == "long" { start } else { 1 }).unwrap();
            order.push_str(&job.id[..1]);
            store.recover().unwrap();
        }
        assert_eq!(order, "plplplplplllllllllll");
        let status = |id| store.visible(id, Some("lab")).unwrap().unwrap().status;
        assert_eq!((status("poison"), status("long")), (Stage::Failed, Stage::Queued));
    }
}
