//! What one source says of one entry. This is what the store holds.

use std::{collections::BTreeMap, ops::Range, path::PathBuf, sync::Arc};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{AntigenKind, Origin, coordinates::Coordinates};
use crate::{
    base::{Date, PdbId},
    structure::{self, Header, Structure, standard_letter},
};

pub(super) type Records = BTreeMap<PdbId, BTreeMap<Origin, Record>>;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// What a later sync compares to tell whether the source has changed.
    #[serde(skip_serializing_if = "is_default")]
    pub version: String,
    #[serde(skip_serializing_if = "is_default")]
    pub rows: Vec<Listing>,
    #[serde(skip_serializing_if = "is_default")]
    pub released: Option<Date>,
    #[serde(skip_serializing_if = "is_default")]
    pub deposited: Option<Date>,
    #[serde(skip_serializing_if = "is_default")]
    pub methods: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub resolution: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub supersedes: Vec<PdbId>,
    #[serde(skip_serializing_if = "is_default")]
    pub obsoleted_by: Option<Vec<PdbId>>,
    #[serde(skip_serializing_if = "is_default")]
    pub chains: Vec<ChainRecord>,
    /// A download's path is relative to the catalogue's folder of files.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<Coordinates>,
}

/// A row of a summary.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Listing {
    pub heavy: Option<String>,
    pub light: Option<String>,
    /// Each chain with the kinds that it may be, the likeliest first.
    pub antigens: Vec<(String, Vec<AntigenKind>)>,
    pub date: Option<Date>,
    #[serde(skip_serializing_if = "is_default")]
    pub scfv: bool,
    /// Whether its chain ids may be SAbDab2's own, such as `A1` for the first domain of chain `A`.
    #[serde(skip_serializing_if = "is_default")]
    pub own_ids: bool,
    /// Whether only an earlier summary had it.
    #[serde(skip_serializing_if = "is_default")]
    pub delisted: bool,
}

/// A [`Chain`](super::Chain), less its domains.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ChainRecord {
    pub id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    pub sequence: Arc<str>,
    pub whole: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub modified: Option<Vec<(usize, String)>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unobserved: Option<Vec<Range<usize>>>,
}

impl Listing {
    pub fn chains(&self) -> impl Iterator<Item = &String> {
        self.heavy.iter().chain(&self.light)
    }
}

impl Record {
    pub fn of_structure(mut structure: Structure, file: Coordinates, version: String) -> Self {
        structure.clean();
        let header = &structure.header;
        let resolved = structure.proteins().unique_by(|chain| &chain.id);
        let chains = resolved.map(|chain| ChainRecord::of_resolved(chain, header));
        let chains = chains
            .chain(ChainRecord::of_unresolved(&structure))
            .sorted_by(|a, b| a.id.cmp(&b.id))
            .collect();
        let Header { released, deposited, methods, resolution, supersedes, obsoleted_by, .. } =
            structure.header;
        Self {
            version,
            rows: vec![],
            released,
            deposited,
            methods,
            resolution,
            supersedes,
            obsoleted_by,
            chains,
            file: Some(file),
        }
    }

    pub fn path(&self) -> Option<&PathBuf> {
        self.file.as_ref().map(|file| &file.path)
    }

    /// Whether it is as the PDB gives it: dated, and with the deposited sequences.
    pub fn is_full(&self) -> bool {
        self.released.is_some() && self.chains.iter().all(|chain| chain.whole)
    }
}

impl ChainRecord {
    fn of_names(id: &str, names: &[structure::ResidueName], header: &Header) -> Self {
        let nonstandard =
            names.iter().enumerate().filter(|(_, name)| standard_letter(**name).is_none());
        Self {
            id: id.to_owned(),
            sequence: names
                .iter()
                .map(|&name| char::from(header.letter(name)))
                .collect::<String>()
                .into(),
            modified: Some(nonstandard.map(|(at, name)| (at, name.to_string())).collect()),
            ..Self::default()
        }
    }

    fn of_resolved(chain: &structure::Chain, header: &Header) -> Self {
        let label = Some(chain.label.clone());
        let Some(names) = header.deposited_residues(&chain.id) else {
            let names = chain.residues.iter().map(|residue| residue.name).collect_vec();
            return Self { label, ..Self::of_names(&chain.id, &names, header) };
        };
        let record = Self::of_names(&chain.id, names, header);
        let mut observed = vec![false; names.len()];
        chain.locate(&record.sequence).into_iter().flatten().for_each(|at| observed[at] = true);
        let gaps = observed.iter().positions(|seen| !seen).map(|at| at..at + 1);
        Self { label, whole: true, unobserved: Some(joined(gaps)), ..record }
    }

    /// Deposited proteins with no coordinates, as in a file that was cropped to one complex.
    fn of_unresolved(structure: &Structure) -> impl Iterator<Item = Self> {
        let deposited = structure.header.sequences.iter().filter(|deposited| {
            structure.protein(&deposited.chain).is_none()
                && deposited.residues.iter().any(|&name| standard_letter(name).is_some())
        });
        deposited.map(|deposited| Self {
            whole: true,
            unobserved: Some(joined(std::iter::once(0..deposited.residues.len()))),
            ..Self::of_names(&deposited.chain, &deposited.residues, &structure.header)
        })
    }
}

/// The same indices in the fewest ranges, in order.
pub(super) fn joined(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let ranges = ranges.filter(|range| !range.is_empty()).sorted_by_key(|range| range.start);
    ranges
        .coalesce(|a, b| if b.start <= a.end { Ok(a.start..a.end.max(b.end)) } else { Err((a, b)) })
        .collect()
}
