//! SAbDab2's summary, and its own map from its chain ids to the PDB's.

use serde::Deserialize;

use super::{Live, MAX_REPLY_BYTES};
use crate::{
    base::{
        Fault, PdbId, file,
        http::{excerpt, join},
    },
    catalog::{
        AntigenKind, CatalogError, Origin, Source,
        summary::{ChainMap, Summary, columns::antigen_kind},
        sync::keep_summary,
        update::Update,
    },
};

const NAME: &str = "SAbDab2 all-summary";
/// The summary is exported apart from the counts, so it may trail them by a week's additions.
const LEAST_SHARE_OF_ROWS: f64 = 0.99;

#[derive(Debug, PartialEq, Deserialize)]
pub(super) struct Statistics {
    pub antibody_instances: usize,
    pub last_update: String,
}

#[derive(Deserialize)]
struct Annotation {
    #[serde(rename = "PDB ID")]
    pdb: String,
    #[serde(rename = "heavy chain")]
    heavy: Option<AnnotatedChain>,
    #[serde(rename = "light chain")]
    light: Option<AnnotatedChain>,
    antigen_instances: Option<Vec<AnnotatedChain>>,
}

#[derive(Deserialize)]
struct AnnotatedChain {
    #[serde(rename = "SAbDab auth_asym_id")]
    own: Option<String>,
    #[serde(rename = "PDB auth_asym_id")]
    author: Option<String>,
    #[serde(rename = "entity type")]
    kind: Option<String>,
}

impl Live<'_> {
    /// The current summary, or `None` if the catalogue has it already.
    pub fn summary(&self, update: &mut Update) -> Result<Option<Summary>, CatalogError> {
        let url = |path| join(&self.services.sabdab, path);
        self.runtime.block_on(async {
            self.progress.stage("Fetching SAbDab's summary", 3);
            let read = |body: Vec<u8>| Ok(serde_json::from_slice::<Statistics>(&body)?);
            let Statistics { antibody_instances: expected, last_update } =
                self.http.get(&url("stats/summary"), MAX_REPLY_BYTES, read).await?;
            let stamp = format!("{expected} {last_update}");
            if update.state.stamps.get(&Origin::Summary) == Some(&stamp) {
                return Ok(None);
            }
            self.progress.advance(1);
            let map = self
                .http
                .get(&url("rcsb-pdb-annotations"), MAX_REPLY_BYTES, |body| chain_map(&body))
                .await?;
            self.progress.advance(1);
            let read = |body: Vec<u8>| Ok((whole_summary(&body, &map, expected)?, body));
            let (summary, body) =
                self.http.get(&url("download/all-summary"), MAX_REPLY_BYTES, read).await?;
            let updated = Some(excerpt(&last_update));
            keep_summary(
                Source {
                    origin: Origin::Summary,
                    name: NAME.into(),
                    sha256: file::sha256(&body),
                    updated,
                },
                &body,
                update,
            )?;
            // A summary that trails the counts is asked for again by the next sync.
            update.state.stamps.remove(&Origin::Summary);
            update
                .state
                .stamps
                .extend((summary.rows >= expected).then_some((Origin::Summary, stamp)));
            Ok(Some(summary))
        })
    }
}

/// A body that was cut off under an intact HTTP frame shows only in its last row, or in its count.
fn whole_summary(body: &[u8], map: &ChainMap, expected: usize) -> Result<Summary, Fault> {
    if body.is_empty() {
        return Err(Fault::CutOff("it is empty".into()));
    }
    let summary = Summary::parse(NAME, body, map)
        .map_err(|error| Fault::Layout(excerpt(&error.to_string())))?;
    if summary.ends_early {
        Err(Fault::CutOff("its last row lacks cells".into()))
    } else if (summary.rows as f64) < LEAST_SHARE_OF_ROWS * expected as f64 {
        Err(Fault::CutOff(format!(
            "it has {} rows, and SAbDab counts {expected} antibodies",
            summary.rows
        )))
    } else {
        Ok(summary)
    }
}

pub(super) fn chain_map(body: &[u8]) -> Result<ChainMap, Fault> {
    let mut map = ChainMap::new();
    for Annotation { pdb, heavy, light, antigen_instances } in
        serde_json::from_slice::<Vec<_>>(body)?
    {
        let Ok(id) = pdb.parse::<PdbId>() else { continue };
        for chain in heavy.into_iter().chain(light).chain(antigen_instances.into_iter().flatten()) {
            let (Some(own), Some(author)) = (chain.own, chain.author) else { continue };
            let kind =
                chain.kind.as_deref().map(|name| antigen_kind(name).unwrap_or(AntigenKind::Other));
            // A small molecule has the author id of a polymer near it, and must not pass for that.
            let author = if kind
                .is_none_or(|kind| kind.is_amino_acids() || kind == AntigenKind::NucleicAcid)
            {
                author
            } else {
                own.clone()
            };
            let known = map.entry((id.clone(), own)).or_insert((author, kind));
            known.1 = known.1.or(kind);
        }
    }
    Ok(map)
}
