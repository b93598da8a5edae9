//! The complexes of the prior set, read once.

use itertools::Itertools;
use rayon::prelude::*;

use super::traced::Traced;
use crate::{
    base::Progress,
    catalog::{Entry, Instance, Lack},
    curate::{
        Gaps,
        antibody::Antibody,
        complex::{Site, Solved},
        judge,
        prior::{Prior, antigen_ids, chains, pairings},
        protocol::AssemblyRules,
        rules::assembly,
        subject::Subject,
    },
};

/// Every antibody of the prior set that is bound to a protein or a peptide, the earliest first.
#[derive(Debug, Default)]
pub(crate) struct PriorComplexes<'a> {
    pub(super) complexes: Vec<Traced<'a>>,
    /// The entries that could not be read, and why.
    lacking: Vec<(&'a Entry, Lack)>,
}

/// The entries whose coordinates the search needs.
pub(crate) fn prior_entries<'a>(prior: &Prior<'a>) -> Vec<&'a Entry> {
    let entries =
        prior.pool.members.iter().map(|member| member.entry).dedup_by(|a, b| a.id == b.id);
    entries
        .filter(|entry| {
            entry.instances.iter().any(|instance| antigen_ids(instance).next().is_some())
        })
        .collect()
}

impl<'a> PriorComplexes<'a> {
    pub fn read(prior: &Prior<'a>, rules: &AssemblyRules, progress: &dyn Progress) -> Self {
        let entries = prior_entries(prior);
        progress.stage("Reading the prior complexes", entries.len() as u64);
        // However slight its interface, a model may have seen it.
        let rules = AssemblyRules { min_contacts: 1, ..rules.clone() };
        let read = entries.into_par_iter().map(|entry| {
            progress.advance(1);
            let solved = judge::read(entry)
                .map_err(|failure| (entry, failure.lack.unwrap_or(Lack::Unsynced)))?;
            Ok(entry
                .instances
                .iter()
                .flat_map(|instance| complexes(&solved, instance, &rules))
                .collect_vec())
        });
        let (complexes, lacking): (Vec<_>, _) =
            read.collect::<Vec<Result<_, (&Entry, Lack)>>>().into_iter().partition_result();
        Self { complexes: complexes.into_iter().flatten().collect(), lacking }
    }

    pub fn note_gaps(&self, gaps: &mut Gaps) {
        gaps.prior_complexes_searched = self.complexes.len();
        for (entry, lack) in &self.lacking {
            match lack {
                Lack::Unsynced => gaps.prior_without_coordinates.push(entry.id.clone()),
                Lack::Absent => gaps.absent_from_pdb.push(entry.id.clone()),
            }
        }
        gaps.prior_without_coordinates.sort();
    }
}

/// An instance on its true antigen in the assembly, or failing that, as it was deposited.
fn complexes<'a>(
    solved: &Solved<'a>,
    instance: &Instance,
    rules: &AssemblyRules,
) -> Vec<Traced<'a>> {
    let (entry, subject) = (solved.entry, Subject::new(solved.entry, instance));
    let listed = antigen_ids(instance).filter_map(|id| entry.chain(id));
    let listed = listed.filter(|chain| !solved.is_fab_constant(chain)).collect_vec();
    if listed.is_empty() {
        return Vec::new();
    }
    let trace = |Antibody { heavy, light }: Antibody<'a>| {
        // A light domain alone binds as a single domain does.
        let mut domains = heavy.into_iter().chain(light);
        let antibody = Antibody { heavy: Some(domains.next()?), light: domains.next() };
        let survey = assembly::survey(solved, &subject, &antibody, &listed).ok();
        let assembled = survey
            .and_then(|survey| Some((survey.true_antigen(&listed, rules).ok()?, survey.light)));
        let deposited = || (listed.iter().map(|chain| Site::deposited(chain)).collect(), None);
        let (antigen, light) = assembled.unwrap_or_else(deposited);
        let domains = antibody.domains().zip([None, light]);
        let domains = domains.map(|(domain, site)| {
            (site.unwrap_or(Site::deposited(domain.chain)), domain.range.clone())
        });
        let antigen = antigen.into_iter().map(|site| (site.clone(), 0..site.chain.sequence.len()));
        Some(Traced::new(solved, &antibody, &domains.chain(antigen).collect_vec()))
            .filter(Traced::is_bound)
    };
    pairings(&chains(entry, instance)).into_iter().filter_map(trace).collect()
}
