//! The antigen is what the variable domains touch in the biological assembly.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Failure, Rule, Verdict, antigen};
use crate::{
    catalog::Chain,
    curate::{
        antibody::Antibody,
        complex::{Site, Solved},
        percent,
        protocol::AssemblyRules,
        subject::{CopyId, Subject},
    },
    structure::{Assembly, CONTACT_DISTANCE, ChainCopy, ChainKind, Residue, contacts},
};

/// An antibody in an assembly, and every chain copy around it that could be antigen.
#[derive(Debug)]
pub struct Surroundings<'a> {
    /// The assembly's place in the header; `None` when the entry names none.
    pub assembly: Option<usize>,
    /// Its id, for messages.
    name: String,
    /// Whether it has a listed antigen chain.
    holds_antigen: bool,
    /// The light chain, where another operator than the heavy chain's places it.
    pub light: Option<Site<'a>>,
    /// The copies that the antibody touches and their contacts, the most first.
    pub touched: Vec<(Site<'a>, usize)>,
    /// Every chain of the assembly that could be antigen, with its number of copies.
    pub chains: Vec<(&'a Chain, usize)>,
    /// The copies that a list names by operator.
    pub named: Vec<Site<'a>>,
}

/// The copies of an assembly, moved so that the heavy chain lies as deposited.
pub fn around<'s>(
    copies: Vec<ChainCopy<'s>>,
    heavy: &str,
) -> Option<(ChainCopy<'s>, Vec<ChainCopy<'s>>)> {
    let own = copies
        .iter()
        .filter(|copy| copy.chain.kind == ChainKind::Protein && copy.chain.id == heavy);
    let heavy = *own.find_or_first(|copy| copy.is_unmoved())?;
    Some((heavy.seen_from(&heavy), copies.into_iter().map(|copy| copy.seen_from(&heavy)).collect()))
}

/// The first assembly that holds the antibody and a listed chain, else the first with the antibody.
fn choose(
    solved: &Solved,
    antibody: &Antibody,
    listed: &[&Chain],
) -> Verdict<(Option<usize>, bool)> {
    let assemblies = &solved.structure.header.assemblies;
    let holds = |assembly: &Assembly, chain: &Chain| {
        let mut parts = assembly.parts.iter().filter(|part| !part.operators.is_empty());
        solved
            .structure
            .protein(&chain.id)
            .is_some_and(|own| parts.any(|part| part.labels.contains(&own.label)))
    };
    let with_antibody = assemblies
        .iter()
        .enumerate()
        .filter(|(_, a)| antibody.domains().all(|v| holds(a, v.chain)));
    let found =
        with_antibody.map(|(place, a)| (Some(place), listed.iter().any(|chain| holds(a, chain))));
    match found.find_or_first(|&(_, holds_antigen)| holds_antigen) {
        Some(found) => Ok(found),
        None if assemblies.is_empty() => Ok((None, true)),
        None => Err(Failure::new(Rule::Assembly, "no biological assembly holds its antibody")),
    }
}

pub fn survey<'a>(
    solved: &Solved<'a>,
    subject: &Subject,
    antibody: &Antibody<'a>,
    listed: &[&Chain],
) -> Verdict<Surroundings<'a>> {
    let Solved { entry, structure, .. } = solved;
    let (place, holds_antigen) = choose(solved, antibody, listed)?;
    let assembly = place.map(|place| &structure.header.assemblies[place]);
    let unseen = || Failure::new(Rule::Assembly, "its antibody has no coordinates");
    let own = antibody.heavy.as_ref().ok_or_else(unseen)?;
    let (heavy, mut copies) =
        around(structure.copies(assembly), &own.chain.id).ok_or_else(unseen)?;
    copies.retain(|copy| copy.chain.kind == ChainKind::Protein);
    let mut paratope = solved.residues(&Site::deposited(own.chain), own.range.clone());
    let (mut light, mut holders) = (None, vec![heavy]);
    if let Some(domain) = &antibody.light {
        let residues =
            |copy: &ChainCopy| solved.residues(&Site::of(domain.chain, copy), domain.range.clone());
        let own = copies.iter().filter(|copy| copy.chain.id == domain.chain.id).collect_vec();
        let pairing =
            |copy: &ChainCopy| match copy.could_reach(&heavy, CONTACT_DISTANCE) && own.len() > 1 {
                true => count(&paratope, &residues(copy)),
                false => 0,
            };
        // Where a capsid's antibodies overlap, another copy of the light chain may touch more.
        let preference = |copy: &&&ChainCopy| {
            let contacts = pairing(copy);
            (contacts > 0 && copy.is_unmoved(), contacts, copy.is_unmoved())
        };
        let copy = own.iter().max_by_key(preference).ok_or_else(unseen)?;
        paratope.extend(residues(copy));
        light = Some(Site::of(domain.chain, copy));
        holders.push(**copy);
    }
    let by_chain = copies.iter().into_group_map_by(|copy| &copy.chain.id);
    let (mut touched, mut chains, mut named) = (Vec::new(), Vec::new(), Vec::new());
    for chain in entry.chains.iter().filter(|chain| !antigen::is_antibody(chain, subject)) {
        let Some(copies) = by_chain.get(&chain.id).filter(|_| !solved.is_fab_constant(chain))
        else {
            continue;
        };
        chains.push((chain, copies.len()));
        for copy in copies {
            let site = Site::of(chain, copy);
            if holders.iter().any(|holder| copy.could_reach(holder, CONTACT_DISTANCE)) {
                touched.push((site.clone(), count(&paratope, &copy.to_chain().residues)));
            }
            named.extend(subject.antigens.iter().any(|given| *given == site.id()).then_some(site));
        }
    }
    touched.retain(|&(_, contacts)| contacts > 0);
    touched.sort_by_key(|(site, contacts)| (Reverse(*contacts), site.operator.is_some()));
    let name = assembly.map_or("the deposited structure".into(), |a| format!("assembly {}", a.id));
    Ok(Surroundings { assembly: place, name, holds_antigen, light, touched, chains, named })
}

fn count(a: &[Residue], b: &[Residue]) -> usize {
    contacts(&a.iter().collect_vec(), &b.iter().collect_vec(), CONTACT_DISTANCE).len()
}

impl<'a> Surroundings<'a> {
    /// The most-contacted copy of each listed chain, then the other copies with a large share.
    pub fn true_antigen(&self, listed: &[&Chain], rules: &AssemblyRules) -> Verdict<Vec<Site<'a>>> {
        let best =
            |chain: &&Chain| self.touched.iter().position(|(site, _)| site.chain.id == chain.id);
        let own = listed.iter().filter_map(best).collect_vec();
        let (contacts, needed) =
            (own.iter().map(|&i| self.touched[i].1).sum::<usize>(), rules.min_contacts.max(1));
        if contacts < needed {
            let name = &self.name;
            let detail = match self.holds_antigen {
                true => format!(
                    "its listed antigen has {contacts} contacts in {name}, and needs {needed}"
                ),
                false => format!(
                    "its antibody is in {name}, and its listed antigen is not, so it has 0 contacts of the {needed} needed"
                ),
            };
            return Err(self.failure(detail).measured(contacts, needed));
        }
        let others = (0..self.touched.len())
            .filter(|i| !own.contains(i) && self.share(*i) >= rules.min_share);
        Ok(own.iter().copied().chain(others).map(|i| self.touched[i].0.clone()).collect())
    }

    /// Fails unless the antigen as it was given is the true one.
    pub fn needs_no_repair(
        &self,
        given: &[CopyId],
        antigen: &[Site],
        rules: &AssemblyRules,
    ) -> Verdict {
        let (name, is_true) =
            (&self.name, |id: &CopyId| antigen.iter().any(|site| site.id() == *id));
        let left_out = self
            .touched
            .iter()
            .position(|(site, _)| is_true(&site.id()) && !given.contains(&site.id()));
        if let Some(place) = left_out {
            let (id, share) = (self.touched[place].0.id(), self.share(place));
            let copy = id
                .operator
                .iter()
                .map(|operator| format!("operator {operator}'s copy of "))
                .join("");
            let detail = format!(
                "in {name}, {copy}chain {} has {} of the contacts, and is not listed",
                id.chain,
                percent(share)
            );
            return Err(self.failure(detail).measured(share, rules.min_share));
        }
        match given.iter().find(|id| !is_true(id)) {
            Some(id) => Err(self.failure(format!(
                "in {name}, listed chain {id} is no part of what the antibody binds"
            ))),
            None => Ok(()),
        }
    }

    fn share(&self, place: usize) -> f64 {
        self.touched[place].1 as f64
            / self.touched.iter().map(|(_, count)| count).sum::<usize>() as f64
    }

    /// Such as `A=58 A-2=36`.
    pub fn tally(&self) -> String {
        self.touched.iter().map(|(site, count)| format!("{}={count}", site.id())).join(" ")
    }

    fn failure(&self, detail: String) -> Failure {
        let tally = if self.touched.is_empty() { "none".into() } else { self.tally() };
        Failure::new(Rule::Assembly, format!("{detail} (contacts: {tally})"))
    }
}
