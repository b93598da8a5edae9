//! The wwPDB's list of removed entries, with their dates and successors.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Live, MAX_REPLY_BYTES, download::unpack};
use crate::{
    base::{Fault, PdbId, http::join, parse_date},
    catalog::{CatalogError, Origin, Source, record::Record, sync::digest, update::Update},
};

const NAME: &str = "all_removed_entries.json.gz";

#[derive(Deserialize)]
struct Removal {
    release_date: Option<String>,
    deposit_date: Option<String>,
    superseded_by: Option<Successors>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Successors {
    One(String),
    Many(Vec<String>),
}

impl Live<'_> {
    pub(super) fn removed_entries(&self, update: &mut Update) -> Result<(), CatalogError> {
        let url = join(&self.services.archive, &format!("holdings/{NAME}"));
        let read = |body| removals(&unpack(body, MAX_REPLY_BYTES)?);
        for (id, record) in self.runtime.block_on(self.http.get(&url, MAX_REPLY_BYTES, read))? {
            update.put(id, Origin::Removed, record);
        }
        let sha256 = digest(update.from(Origin::Removed).map(|(id, record)| (id, &record.version)));
        update.state.sources.insert(
            Origin::Removed,
            Source { origin: Origin::Removed, name: NAME.into(), sha256, updated: None },
        );
        Ok(())
    }
}

fn removals(body: &[u8]) -> Result<Vec<(PdbId, Record)>, Fault> {
    let removals: BTreeMap<String, Removal> = serde_json::from_slice(body)?;
    Ok(removals
        .into_iter()
        .filter_map(|(id, removal)| Some((id.parse().ok()?, removal.record())))
        .collect())
}

impl Removal {
    fn record(self) -> Record {
        let successors = match self.superseded_by {
            Some(Successors::One(text)) => text,
            Some(Successors::Many(ids)) => ids.join(" "),
            None => String::new(),
        };
        let date = |text: Option<String>| parse_date(&text?, None).ok();
        Record {
            released: date(self.release_date),
            deposited: date(self.deposit_date),
            obsoleted_by: Some(
                successors.split([' ', ',']).filter_map(|id| id.parse().ok()).collect(),
            ),
            version: successors,
            ..Record::default()
        }
    }
}
