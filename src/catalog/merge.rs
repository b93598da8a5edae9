//! From what each source says to one account of each entry.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Chain, Entry, Facts, Instance, Lack, Origin, Predecessor,
    coordinates::Coordinates,
    instances::instances,
    record::{ChainRecord, Record, Records},
    store::Numbering,
};
use crate::base::{Date, PdbId};

pub(super) fn entries(records: &Records, numbering: &Numbering, files: &Path) -> Vec<Entry> {
    let history = History::new(records);
    let listed =
        records.iter().filter(|(_, said)| said.contains_key(&Origin::Summary)).collect_vec();
    listed
        .into_par_iter()
        .map(|(id, said)| Said(said).entry(id, &history, numbering, files))
        .collect()
}

/// All that is said of one entry.
#[derive(Clone, Copy)]
struct Said<'a>(&'a BTreeMap<Origin, Record>);

impl<'a> Said<'a> {
    /// What these sources say, in this order. A download adds nothing to the Data API's account, so
    /// that an entry reads the same whether or not its coordinates are cached.
    fn by<const N: usize>(
        self,
        origins: [Origin; N],
    ) -> impl Iterator<Item = (Origin, &'a Record)> {
        let counts = move |origin: &Origin| {
            *origin != Origin::Download || !self.0.contains_key(&Origin::Rcsb)
        };
        origins
            .into_iter()
            .filter(counts)
            .filter_map(move |origin| Some((origin, self.0.get(&origin)?)))
    }

    fn by_pdb(self) -> impl Iterator<Item = (Origin, &'a Record)> {
        self.by([Origin::Rcsb, Origin::Download, Origin::Structures, Origin::Removed])
    }

    fn entry(self, id: &PdbId, history: &History, numbering: &Numbering, files: &Path) -> Entry {
        let settled = self.by([Origin::Rcsb, Origin::Download]).next().is_some()
            || self.0.get(&Origin::Structures).is_some_and(Record::is_full);
        let (instances, chains) = self.antibodies_and_chains(numbering);
        Entry {
            id: id.clone(),
            instances,
            listed: self.listed(),
            facts: self.facts(),
            predecessor: history.earliest_predecessor(id),
            obsoleted_by: history.obsoleted_by(id),
            chains,
            lack: if settled { Lack::Absent } else { Lack::Unsynced },
            coordinates: self.coordinates(files),
        }
    }

    fn listed(self) -> Option<Date> {
        self.0.get(&Origin::Summary)?.rows.iter().filter_map(|row| row.date).min()
    }

    fn facts(self) -> Option<Facts> {
        let has_any = |record: &Record| record.released.is_some() || !record.methods.is_empty();
        let telling = self.by_pdb().filter(|(_, record)| has_any(record));
        let (origin, record) = telling.find_or_first(|(_, record)| record.released.is_some())?;
        let Record { released, deposited, resolution, .. } = *record;
        Some(Facts { origin, released, deposited, methods: record.methods.clone(), resolution })
    }

    fn coordinates(self, files: &Path) -> Result<Coordinates, Lack> {
        let download = self.0.get(&Origin::Download);
        let held = self
            .0
            .get(&Origin::Structures)
            .into_iter()
            .chain(download)
            .filter_map(|record| record.file.as_ref());
        let mut held =
            held.map(|file| Coordinates { path: files.join(&file.path), ..file.clone() });
        let lack = if download.is_some_and(|record| record.file.is_none()) {
            Lack::Absent
        } else {
            Lack::Unsynced
        };
        held.find(|file| file.path.is_file()).ok_or(lack)
    }

    fn antibodies_and_chains(self, numbering: &Numbering) -> (Vec<Instance>, Vec<Chain>) {
        let of = |(origin, record): (Origin, &'a Record)| {
            record.chains.iter().map(move |chain| (origin, chain))
        };
        let files = [Origin::Structures, Origin::Rcsb, Origin::Download];
        let is_closed = self.by(files).any(|(_, record)| record.is_full());
        // A FASTA file may be of another version of the entry, so it only adds to an open list.
        let fasta = || self.by([Origin::Sequences]).flat_map(of);
        let mut chains = BTreeMap::new();
        let known = self.by(files).flat_map(of).chain(fasta().filter(|_| !is_closed));
        for (origin, chain) in known.sorted_by_key(|(_, chain)| !chain.whole) {
            chains.entry(chain.id.as_str()).or_insert((origin, chain));
        }
        let rows = self.0.get(&Origin::Summary).map_or(&[][..], |record| &record.rows);
        let instances = instances(rows, is_closed, |id| {
            chains.get(id).map(|(_, chain)| (chain.sequence.len(), &numbering[&chain.sequence][..]))
        });
        let antibodies: BTreeSet<&str> = instances.iter().flat_map(Instance::chains).collect();
        let stand_ins = fasta().chain(self.by([Origin::Summary]).flat_map(of));
        for (origin, chain) in stand_ins.filter(|(_, chain)| antibodies.contains(&*chain.id)) {
            chains.entry(&chain.id).or_insert((origin, chain));
        }
        let chains = chains.into_values().map(|(origin, chain)| {
            let ChainRecord { id, label, sequence, whole, modified, unobserved } = chain.clone();
            let found = numbering[&sequence]
                .iter()
                .filter(|found| found.confident || antibodies.contains(&*id));
            let domains = found.map(|found| found.domain.clone()).collect();
            Chain { id, label, sequence, whole, modified, unobserved, domains, origin }
        });
        let chains = chains.collect();
        (instances, chains)
    }
}

/// Which entries replace which.
pub(super) struct History<'a> {
    records: &'a Records,
    replaces: BTreeMap<&'a PdbId, BTreeSet<&'a PdbId>>,
    replaced_by: BTreeMap<&'a PdbId, BTreeSet<&'a PdbId>>,
}

impl<'a> History<'a> {
    pub fn new(records: &'a Records) -> Self {
        let mut history = Self { records, replaces: BTreeMap::new(), replaced_by: BTreeMap::new() };
        for (id, said) in records {
            for (_, record) in Said(said).by_pdb() {
                if record.obsoleted_by.is_some() {
                    history.replaced_by.entry(id).or_default();
                }
                let forward = record.obsoleted_by.iter().flatten().map(|new| (id, new));
                let backward = record.supersedes.iter().map(|old| (old, id));
                for (old, new) in forward.chain(backward).filter(|(old, new)| old != new) {
                    history.replaces.entry(new).or_default().insert(old);
                    history.replaced_by.entry(old).or_default().insert(new);
                }
            }
        }
        history
    }

    fn obsoleted_by(&self, id: &PdbId) -> Option<Vec<PdbId>> {
        Some(self.replaced_by.get(id)?.iter().copied().cloned().collect())
    }

    /// The entries that `id` replaces, directly or through others.
    pub fn predecessors(&self, id: &PdbId) -> BTreeSet<&'a PdbId> {
        let older = |id: &PdbId| self.replaces.get(id).into_iter().flatten().copied();
        let (mut found, mut open) = (BTreeSet::new(), older(id).collect_vec());
        while let Some(next) = open.pop() {
            if next != id && found.insert(next) {
                open.extend(older(next));
            }
        }
        found
    }

    pub fn released(&self, id: &PdbId) -> Option<Date> {
        Said(self.records.get(id)?).by_pdb().find_map(|(_, record)| record.released)
    }

    fn earliest_predecessor(&self, id: &PdbId) -> Option<Predecessor> {
        let date = |id| self.released(id).or_else(|| Said(self.records.get(id)?).listed());
        let dated = self
            .predecessors(id)
            .into_iter()
            .map(|id| Predecessor { id: id.clone(), date: date(id) });
        dated.min_by_key(|predecessor| (predecessor.date.is_none(), predecessor.date))
    }
}
