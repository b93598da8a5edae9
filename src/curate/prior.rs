//! Everything that a model may have seen.

use itertools::Itertools;

use super::{
    Gaps, Plan,
    antibody::{Antibody, Variable},
    pool::{Member, Pool},
    protocol::PriorSet,
};
use crate::{
    catalog::{Catalog, Chain, Entry, Instance, Lack},
    sequence::{DomainKind, Index},
};

#[derive(Debug)]
pub(crate) struct Prior<'a> {
    /// The earliest released comes first, then the lowest id.
    pub pool: Pool<'a>,
    /// Antibody chains that cannot be numbered, and the first entry that has each.
    pub unnumbered: (Index, Vec<(&'a Entry, &'a Chain)>),
    pub gaps: Gaps,
}

impl<'a> Prior<'a> {
    pub fn new(catalog: &'a Catalog, plan: &Plan) -> Self {
        let rules = &plan.protocol.prior;
        // What is not known to be later, or to be too blurred, counts as seen.
        let is_seen = |entry: &&Entry| {
            let resolution = entry.facts.as_ref().and_then(|facts| facts.resolution);
            entry.date().is_none_or(|date| date <= plan.cutoff)
                && resolution.zip(rules.max_resolution).is_none_or(|(own, limit)| own <= limit)
        };
        let counts = |instance: &&Instance| {
            rules.set == PriorSet::All || instance.antigens.iter().any(|a| a.kind.is_amino_acids())
        };
        let (mut members, mut gaps) = (Vec::new(), Gaps::default());
        let (mut index, mut unnumbered) = (Index::default(), Vec::new());
        let entries = catalog.entries().iter().filter(is_seen);
        for entry in entries.sorted_by_key(|entry| (entry.date().is_none(), entry.date())) {
            let instances = entry.instances.iter().filter(counts).collect_vec();
            if instances.is_empty() && rules.set == PriorSet::Bound {
                continue;
            }
            gaps.note_prior(entry, &instances);
            let min_length = plan.protocol.antigen.min_length;
            members
                .extend(instances.iter().flat_map(|instance| listed(entry, instance, min_length)));
            members.extend(unlisted(entry, min_length));
            for chain in
                instances.iter().flat_map(|i| unnumbered_chains(entry, i)).unique_by(|c| &c.id)
            {
                gaps.prior_unnumbered_chains += 1;
                if index.insert(&chain.sequence) == unnumbered.len() {
                    unnumbered.push((entry, chain));
                }
            }
        }
        let unread = catalog.unread_rows().iter();
        gaps.unread_summary_rows =
            unread.filter(|row| row.listed.is_none_or(|date| date <= plan.cutoff)).count();
        gaps.prior_without_sequences.sort();
        Self { pool: Pool::new(members), unnumbered: (index, unnumbered), gaps }
    }
}

impl Gaps {
    fn note_prior(&mut self, entry: &Entry, instances: &[&Instance]) {
        self.prior_entries += 1;
        self.prior_dated_by_sabdab += usize::from(entry.released().is_none());
        let mut ids = instances.iter().flat_map(|i| i.chains().chain(antigen_ids(i)));
        let is_gapped = |chain| {
            let mut domains = Variable::on(chain, DomainKind::Heavy)
                .chain(Variable::on(chain, DomainKind::Light));
            domains.any(|domain| domain.lacks_loops())
        };
        if ids.any(|id| entry.chain(id).is_none_or(is_gapped)) {
            match entry.lack {
                Lack::Unsynced => self.prior_without_sequences.push(entry.id.clone()),
                Lack::Absent => self.absent_from_pdb.push(entry.id.clone()),
            }
        }
    }
}

pub(super) fn antigen_ids(instance: &Instance) -> impl Iterator<Item = &str> {
    let antigens = instance.antigens.iter().filter(|antigen| antigen.kind.is_amino_acids());
    antigens
        .map(|antigen| antigen.chain.as_str())
        .filter(|&id| instance.chains().all(|own| own != id))
}

fn antigens<'a>(
    entry: &'a Entry,
    instance: &Instance,
    min_length: usize,
) -> Vec<(&'a str, &'a str)> {
    let chains = antigen_ids(instance).filter_map(|id| entry.chain(id));
    chains
        .filter(|chain| chain.sequence.len() >= min_length)
        .map(|c| (&*c.id, &*c.sequence))
        .collect()
}

pub(super) fn chains<'a>(entry: &'a Entry, instance: &Instance) -> Vec<&'a Chain> {
    instance.chains().filter_map(|id| entry.chain(id)).collect()
}

/// Every heavy domain with every light domain, or each alone where there is only one kind.
pub(super) fn pairings<'a>(chains: &[&'a Chain]) -> Vec<Antibody<'a>> {
    let side = |kind| {
        let domains = chains.iter().flat_map(|chain| Variable::on(chain, kind));
        domains.unique_by(Variable::sequence).map(Some).pad_using(1, |_| None).collect_vec()
    };
    let pairs = side(DomainKind::Heavy).into_iter().cartesian_product(side(DomainKind::Light));
    pairs.map(|(heavy, light)| Antibody { heavy, light }).collect()
}

/// An instance with no known domain still brings its antigen.
fn listed<'a>(entry: &'a Entry, instance: &Instance, min_length: usize) -> Vec<Member<'a>> {
    let antigens = antigens(entry, instance, min_length);
    let member = |antibody| Member { entry, antibody, antigens: antigens.clone() };
    pairings(&chains(entry, instance)).into_iter().map(member).collect()
}

/// The domains on chains that SAbDab does not list, with the partners that they may have. They may
/// bind any of the entry's antigens.
fn unlisted<'a>(entry: &'a Entry, min_length: usize) -> Vec<Member<'a>> {
    let is_listed =
        |chain: &Chain| entry.instances.iter().any(|i| i.chains().any(|id| id == chain.id));
    let mut loose =
        entry.chains.iter().filter(|c| !c.domains.is_empty() && !is_listed(c)).collect_vec();
    let halves = entry.instances.iter().filter(|i| i.heavy.is_none() || i.light.is_none());
    let has_lone_light = halves.clone().any(|instance| instance.heavy.is_none());
    if loose.is_empty() && !has_lone_light {
        return Vec::new();
    }
    let alone = loose.iter().flat_map(|&chain| pairings(&[chain])).collect_vec();
    loose.extend(halves.flat_map(|instance| chains(entry, instance)));
    let antigens = entry.instances.iter().flat_map(|i| antigens(entry, i, min_length));
    let antigens = antigens.unique_by(|antigen| antigen.1).collect_vec();
    let member = |antibody| Member { entry, antibody, antigens: antigens.clone() };
    alone.into_iter().chain(pairings(&loose)).map(member).collect()
}

fn unnumbered_chains<'a>(entry: &'a Entry, instance: &Instance) -> Vec<&'a Chain> {
    let mut chains = chains(entry, instance);
    let has_heavy =
        chains.iter().any(|chain| Variable::on(chain, DomainKind::Heavy).next().is_some());
    chains
        .retain(|c| c.domains.is_empty() || (!has_heavy && instance.heavy.as_ref() == Some(&c.id)));
    chains
}
