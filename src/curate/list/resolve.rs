//! From a list's rows to chains of the catalogue's entries.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;
use tracing::warn;

use super::{Chains, CopyId, TargetList};
use crate::{
    base::PdbId,
    catalog::{Catalog, Chain, Entry, Instance},
    curate::subject::Subject,
    sequence::DomainKind,
};

impl TargetList {
    /// In order of entry. Each entry has at least one.
    pub(in crate::curate) fn subjects<'a>(&self, catalog: &'a Catalog) -> Vec<Subject<'a>> {
        let entries = self.items.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(|rows| {
            let (pdb, rows) = (&rows[0].0, rows.iter().map(|(_, chains)| chains).collect_vec());
            let entry = catalog.entry(pdb);
            let (antigens, other_antigens) = Default::default();
            let blank = Subject {
                pdb: pdb.clone(),
                entry,
                heavy: None,
                light: None,
                antigens,
                other_antigens,
            };
            let mut subjects = rows.iter().flat_map(|chains| named(&blank, chains)).collect_vec();
            subjects.extend(entry.map(|entry| joined(entry, &rows)).unwrap_or_default());
            let subjects = subjects.into_iter().pad_using(1, move |_| blank.clone());
            subjects.unique_by(|s| {
                (
                    s.heavy.clone(),
                    s.light.clone(),
                    s.antigens.iter().cloned().sorted().collect_vec(),
                )
            })
        });
        entries.collect()
    }
}

fn named<'a>(blank: &Subject<'a>, chains: &Chains) -> Vec<Subject<'a>> {
    let instances = || {
        blank
            .entry
            .into_iter()
            .flat_map(|entry| entry.instances.iter().map(|i| Subject::new(entry, i)))
    };
    match chains {
        Chains::Interface(_) => Vec::new(),
        Chains::Unstated => blank.entry.map(distinct).unwrap_or_default(),
        Chains::Target(chain) => {
            let id = format!("{}_{chain}", blank.pdb);
            let unlisted = || Subject { heavy: Some(chain.to_uppercase()), ..blank.clone() };
            vec![instances().find(|subject| subject.target_id() == id).unwrap_or_else(unlisted)]
        }
        Chains::Roles { heavy, light, antigens } => {
            let mut subject = instances()
                .find(|subject| subject.heavy.as_ref() == Some(heavy))
                .unwrap_or(blank.clone());
            subject.heavy = Some(heavy.clone());
            subject.light = light.clone().unwrap_or(subject.light);
            // Classic SAbDab spells an scFv's light domain as its chain in the other case.
            let is_absent = |id: &str| blank.entry.is_some_and(|entry| entry.chain(id).is_none());
            if let Some(light) =
                subject.light.clone().filter(|light| light.eq_ignore_ascii_case(heavy))
            {
                let present = [heavy, &light]
                    .into_iter()
                    .filter(|id| !is_absent(id))
                    .exactly_one()
                    .ok()
                    .cloned();
                (subject.heavy, subject.light) =
                    (present.clone().or(subject.heavy), present.or(subject.light));
            }
            if let Some(antigens) = antigens {
                (subject.antigens, subject.other_antigens) = (antigens.clone(), Vec::new());
            }
            vec![subject]
        }
    }
}

/// One copy of each antibody that has a protein antigen, or of each antibody if none has.
fn distinct(entry: &Entry) -> Vec<Subject<'_>> {
    let subjects = entry.instances.iter().map(|instance| Subject::new(entry, instance));
    let subjects = subjects.sorted_by_key(|subject| subject.antigens.is_empty()).collect_vec();
    let any_bound = subjects.first().is_some_and(|subject| !subject.antigens.is_empty());
    let sequence = |id: &Option<String>| {
        id.as_ref().map(|id| entry.chain(id).map(|c| &c.sequence).ok_or(id.clone()))
    };
    let bound = subjects.into_iter().filter(|subject| !any_bound || !subject.antigens.is_empty());
    bound.unique_by(|subject| [sequence(&subject.heavy), sequence(&subject.light)]).collect()
}

/// Gathers the pairs of chains that belong to each antibody.
fn joined<'a>(entry: &'a Entry, rows: &[&Chains]) -> Vec<Subject<'a>> {
    let pairs = rows
        .iter()
        .filter_map(|row| if let Chains::Interface(pair) = row { Some(pair) } else { None })
        .collect_vec();
    if pairs.is_empty() {
        return Vec::new();
    }
    let labels = labels(entry);
    let sides = |pair: &[CopyId; 2]| {
        let [a, b] = pair.each_ref().map(|id| {
            Some((labels.iter().find(|(label, _)| *label == id.chain)?.1, id.operator.clone()))
        });
        let mut sides = [a?, b?];
        sides.sort_by_key(|(chain, _)| Reverse(instance_of(entry, chain).is_some()));
        let [(antibody, own), (antigen, other)] = sides;
        // Each copy of an antibody sees the same surroundings, so only a different operator matters.
        let operator = other.clone().or(own.clone()).filter(|_| own != other);
        Some((instance_of(entry, antibody)?, CopyId { chain: antigen.id.clone(), operator }))
    };
    let Some(pairs) = pairs.into_iter().map(sides).collect::<Option<Vec<_>>>() else {
        unmatched(&entry.id, entry.facts.is_some());
        return distinct(entry);
    };
    let groups = pairs
        .into_iter()
        .filter(|(instance, antigen)| instance.chains().all(|id| id != antigen.chain))
        .into_group_map_by(|(i, _)| (&i.heavy, &i.light));
    let subjects = groups.into_iter().sorted().map(|(_, pairs)| {
        let antigens = pairs.iter().map(|(_, antigen)| antigen.clone()).sorted().dedup().collect();
        Subject { antigens, other_antigens: Vec::new(), ..Subject::new(entry, pairs[0].0) }
    });
    subjects.collect()
}

fn unmatched(pdb: &PdbId, is_known: bool) {
    if is_known {
        warn!(
            "{pdb}: the listed label ids name no antibody of the entry, so SAbDab's chains are judged instead"
        );
    }
}

fn instance_of<'a>(entry: &'a Entry, chain: &Chain) -> Option<&'a Instance> {
    let holding =
        entry.instances.iter().filter(|instance| instance.chains().any(|id| id == chain.id));
    let is_heavy = chain.domains.iter().any(|domain| domain.kind == DomainKind::Heavy);
    holding.find_or_first(|instance| is_heavy == (instance.heavy.as_ref() == Some(&chain.id)))
}

/// Each protein chain's label id. A file in PDB format has none, but lists its sequences in the
/// order in which the archive letters them.
fn labels(entry: &Entry) -> Vec<(String, &Chain)> {
    let stated = || {
        entry.chains.iter().filter_map(|chain| Some((chain.label.clone()?, chain))).collect_vec()
    };
    let may_be_pdb = stated().iter().all(|(label, chain)| *label == chain.id);
    let structure = may_be_pdb.then(|| entry.structure().ok()).flatten();
    match structure
        .filter(|s| s.proteins().flat_map(|c| &c.residues).all(|r| r.label_number.is_none()))
    {
        Some(structure) => {
            let lettered = ('A'..='Z').map(String::from).zip(structure.header.sequences);
            lettered
                .filter_map(|(label, sequence)| Some((label, entry.chain(&sequence.chain)?)))
                .collect()
        }
        None => stated(),
    }
}
