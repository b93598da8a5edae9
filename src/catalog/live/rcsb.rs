//! RCSB's Data API: dates, methods, resolutions and sequences, in batches.

pub(super) mod reply;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use reqwest::Method;
use serde_json::json;

use super::{Live, MAX_REPLY_BYTES};
use crate::{
    base::{HttpError, PdbId, http::join},
    catalog::{
        CatalogError, Origin, Source, record::Record, store::Stage, sync::digest, update::Update,
    },
};

const QUERIES_AT_ONCE: usize = 4;
/// If the API knows none of this many entries, the fault is its own.
const TOO_MANY_TO_BE_UNKNOWN: usize = 20;

struct Query {
    text: &'static str,
    batch: usize,
}

const REVISIONS: Query = Query { text: include_str!("revisions.graphql"), batch: 300 };
/// Unobserved residues come with every other feature of a chain, so these batches are small.
const ENTRIES: Query = Query { text: include_str!("entries.graphql"), batch: 50 };

impl Live<'_> {
    /// Fetches the entries that are new or revised. One that the API no longer knows keeps its record.
    pub(super) fn current_entries(
        &self,
        listed: &BTreeSet<PdbId>,
        update: &mut Update,
    ) -> Result<(), CatalogError> {
        let current =
            listed.iter().filter(|id| update.get(id, Origin::Removed).is_none()).collect_vec();
        let mut versions = BTreeMap::new();
        self.ask("Checking revisions", &REVISIONS, &current, |records| {
            versions.extend(records.into_iter().map(|(id, record)| (id, record.version)));
            Ok(())
        })?;
        if versions.is_empty() && current.len() >= TOO_MANY_TO_BE_UNKNOWN {
            return Err(unusable(format!(
                "it knows none of the {} entries asked for",
                current.len()
            )));
        }
        let is_stale = |update: &Update, id: &PdbId| {
            update.get(id, Origin::Rcsb).is_none_or(|known| known.version != versions[id])
        };
        let wanted = versions.keys().filter(|id| is_stale(update, id)).collect_vec();
        let mut awaited: BTreeSet<_> = wanted.iter().copied().collect();
        self.ask("Fetching entries", &ENTRIES, &wanted, |records| {
            for (id, record) in records {
                update.report.entries_fetched += usize::from(awaited.remove(&id));
                update.put(id, Origin::Rcsb, record);
            }
            update.save(Stage::Pending)
        })?;
        if let Some(first) = awaited.first() {
            return Err(unusable(format!(
                "it left out {} entries that it lists as current, such as {first}",
                awaited.len()
            )));
        }
        let sha256 = digest(update.from(Origin::Rcsb).map(|(id, record)| (id, &record.version)));
        let updated = update
            .from(Origin::Rcsb)
            .filter_map(|(_, record)| record.released)
            .max()
            .map(|date| date.to_string());
        update.state.sources.insert(
            Origin::Rcsb,
            Source { origin: Origin::Rcsb, name: "RCSB Data API".into(), sha256, updated },
        );
        Ok(())
    }

    fn ask(
        &self,
        stage: &str,
        query: &Query,
        ids: &[&PdbId],
        mut take: impl FnMut(Vec<(PdbId, Record)>) -> Result<(), CatalogError>,
    ) -> Result<(), CatalogError> {
        self.progress.stage(stage, ids.len() as u64);
        self.each(
            ids.chunks(query.batch).map(|batch| self.batch(query, batch)),
            QUERIES_AT_ONCE,
            &mut take,
        )
    }

    async fn batch(
        &self,
        query: &Query,
        ids: &[&PdbId],
    ) -> Result<Vec<(PdbId, Record)>, HttpError> {
        // The API spells short ids in upper case; the wwPDB spells extended ones in lower case.
        let spell = |id: &str| if id.len() == 4 { id.to_ascii_uppercase() } else { id.to_owned() };
        let names = ids.iter().map(|id| spell(id.as_str())).collect_vec();
        let body = json!({ "query": query.text, "variables": { "ids": names } });
        let url = join(&self.services.rcsb, "graphql");
        let read = |body: Vec<u8>| reply::records(&body);
        let mut records = self
            .http
            .fetch(Method::POST, &url, |request| request.json(&body), MAX_REPLY_BYTES, read)
            .await?;
        records.retain(|(id, _)| ids.contains(&id));
        self.progress.advance(ids.len() as u64);
        Ok(records)
    }
}

fn unusable(problem: String) -> CatalogError {
    CatalogError::Unusable {
        name: "RCSB's Data API".into(),
        problem: format!("{problem}; try again later"),
    }
}
