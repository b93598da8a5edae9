//! Finds the antibody and the antigen among a structure's chains.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Complex, ComplexError, Located, MAX_COMPLEX_CHAINS, Region, Selection, Side};
use crate::{
    sequence::{Domain, DomainKind, find_antibody_domains, find_domains, shared_words},
    structure::{CONTACT_DISTANCE, Residue, Structure, contacts},
};

/// In a crystal with several antibodies, a chain with under this share of the contacts is packing.
const LEAST_CONTACT_SHARE: f64 = 0.1;
/// Copies of one antibody share at least this much, whatever each has resolved.
const SAME_ANTIBODY: f64 = 0.8;

/// An antibody, as indices of chains.
type Antibody = Vec<usize>;

pub(super) struct Finder<'a> {
    selection: &'a Selection,
    chains: Vec<Located>,
    domains: Vec<Vec<Domain>>,
    named_antibody: Vec<usize>,
    named_antigen: Vec<usize>,
}

impl<'a> Finder<'a> {
    pub fn new(structure: &Structure, selection: &'a Selection) -> Result<Self, ComplexError> {
        let named = || selection.antibody.iter().chain(&selection.antigen);
        if let Some(id) = named().duplicates().next() {
            return Err(ComplexError::Repeated(id.clone()));
        }
        let all_named = !selection.antibody.is_empty() && !selection.antigen.is_empty();
        let wanted = structure
            .proteins()
            .filter(|chain| !all_named || named().contains(&chain.id))
            .collect_vec();
        if wanted.len() > MAX_COMPLEX_CHAINS {
            return Err(ComplexError::TooManyChains(wanted.len()));
        }
        let located = wanted.iter().map(|chain| Located::new(chain, &structure.header));
        let chains = located.filter(|chain| !chain.residues.is_empty()).collect_vec();
        let index = |id: &String| {
            let absent = || {
                ComplexError::NoChain(
                    id.clone(),
                    structure.proteins().map(|chain| &chain.id).join(", "),
                )
            };
            chains.iter().position(|chain| chain.id == *id).ok_or_else(absent)
        };
        let named_antibody = selection.antibody.iter().map(index).try_collect()?;
        let named_antigen = selection.antigen.iter().map(index).try_collect()?;
        let mut numbered = FxHashMap::default();
        let domains = chains.iter().map(|chain| {
            if selection.antigen.contains(&chain.id) {
                return Vec::new();
            }
            let domains =
                numbered.entry(&chain.sequence).or_insert_with(|| find_domains(&chain.sequence));
            let overlooked = domains.is_empty() && selection.antibody.contains(&chain.id);
            if overlooked { find_antibody_domains(&chain.sequence) } else { domains.clone() }
        });
        Ok(Self { selection, domains: domains.collect(), chains, named_antibody, named_antigen })
    }

    /// The residues of these chains' variable domains; of whole chains where they have none.
    fn binding_residues(&self, chains: &[usize]) -> Vec<&Residue> {
        let of_chain = |&c: &usize| {
            let binds = move |place| {
                self.domains[c].is_empty()
                    || self.domains[c].iter().any(|d| d.range.contains(place))
            };
            self.chains[c]
                .residues
                .iter()
                .filter(move |(place, _)| binds(place))
                .map(|(_, residue)| residue)
        };
        chains.iter().flat_map(of_chain).collect()
    }

    fn contact_count(&self, a: &[usize], b: &[usize]) -> usize {
        contacts(&self.binding_residues(a), &self.binding_residues(b), CONTACT_DISTANCE).len()
    }

    fn names(&self, chains: &[usize]) -> String {
        chains.iter().map(|&chain| &self.chains[chain].id).join(",")
    }

    /// Every antibody: each heavy chain with the lone light chain that it touches most.
    fn antibodies(&self) -> Vec<Antibody> {
        let has = |chain: usize, kind| self.domains[chain].iter().any(|domain| domain.kind == kind);
        let only = |kind, other| {
            (0..self.chains.len()).filter(|&c| has(c, kind) && !has(c, other)).collect_vec()
        };
        let (heavy, mut light) = (
            only(DomainKind::Heavy, DomainKind::Light),
            only(DomainKind::Light, DomainKind::Heavy),
        );
        let mut antibodies = (0..self.chains.len())
            .filter(|&c| has(c, DomainKind::Heavy))
            .map(|c| vec![c])
            .collect_vec();
        let pairs = heavy
            .iter()
            .cartesian_product(&light)
            .map(|(&h, &l)| (self.contact_count(&[h], &[l]), h, l));
        let is_only_pair = heavy.len() == 1 && light.len() == 1;
        let touching =
            pairs.filter(|pair| pair.0 > 0 || is_only_pair).sorted_by_key(|pair| Reverse(pair.0));
        for (_, h, l) in touching {
            if let Some(antibody) = antibodies.iter_mut().find(|a| **a == [h] && light.contains(&l))
            {
                antibody.push(l);
                light.retain(|&other| other != l);
            }
        }
        antibodies.extend(light.into_iter().map(|chain| vec![chain]));
        antibodies
    }

    /// The chains that could be the antigen.
    fn others(&self, antibody: &[usize]) -> Vec<usize> {
        match self.named_antigen.is_empty() {
            true => (0..self.chains.len())
                .filter(|c| self.domains[*c].is_empty() && !antibody.contains(c))
                .collect(),
            false => self.named_antigen.clone(),
        }
    }

    /// The share of an antibody's variable domains that some sequences hold.
    fn likeness(&self, antibody: &[usize], sequences: &[String]) -> f64 {
        let domains = antibody.iter().flat_map(|&c| {
            self.domains[c].iter().map(move |d| &self.chains[c].sequence[d.range.clone()])
        });
        domains.map(|domain| shared_words(domain, sequences)).fold(1.0, f64::min)
    }

    pub fn antibody(&self, model: &[String]) -> Result<Antibody, ComplexError> {
        if !self.named_antibody.is_empty() {
            return Ok(self.named_antibody.clone());
        }
        let mut found = self
            .antibodies()
            .into_iter()
            .map(|a| (self.contact_count(&a, &self.others(&a)), a))
            .collect_vec();
        if found.iter().any(|(_, antibody)| self.likeness(antibody, model) > SAME_ANTIBODY) {
            found.retain(|(_, antibody)| self.likeness(antibody, model) > SAME_ANTIBODY);
        }
        if found.iter().any(|&(count, _)| count > 0) {
            found.retain(|&(count, _)| count > 0);
        }
        let Some((_, best)) = found.iter().min_by_key(|(count, _)| Reverse(*count)) else {
            return Err(ComplexError::NoAntibody(
                self.names(&(0..self.chains.len()).collect_vec()),
            ));
        };
        let sequences = best.iter().map(|&chain| self.chains[chain].sequence.clone()).collect_vec();
        if found.iter().any(|(_, other)| self.likeness(other, &sequences) < SAME_ANTIBODY) {
            return Err(ComplexError::SeveralAntibodies(
                found.iter().map(|(_, a)| self.names(a)).join(" and "),
            ));
        }
        Ok(best.clone())
    }

    pub fn antigen_anywhere(&self, antibody: &[usize]) -> Result<Vec<usize>, ComplexError> {
        Some(self.others(antibody))
            .filter(|chains| !chains.is_empty())
            .ok_or_else(|| ComplexError::NoAntigen(self.names(antibody)))
    }

    pub fn antigen_touching(&self, antibody: &[usize]) -> Result<Vec<usize>, ComplexError> {
        if !self.named_antigen.is_empty() {
            return Ok(self.named_antigen.clone());
        }
        let counts = self
            .others(antibody)
            .into_iter()
            .map(|c| (c, self.contact_count(antibody, &[c]) as f64))
            .collect_vec();
        let alone =
            (0..self.chains.len()).all(|c| self.domains[c].is_empty() || antibody.contains(&c));
        let least = if alone {
            0.0
        } else {
            LEAST_CONTACT_SHARE * counts.iter().map(|pair| pair.1).sum::<f64>()
        };
        let antigen = counts
            .into_iter()
            .filter(|&(_, count)| count >= least.max(1.0))
            .map(|pair| pair.0)
            .collect_vec();
        if antigen.is_empty() {
            Err(ComplexError::NoAntigen(self.names(antibody)))
        } else {
            Ok(antigen)
        }
    }

    pub fn complex(&self, antibody: &[usize], antigen: &[usize]) -> Result<Complex, ComplexError> {
        let mut complex = Complex { region: self.selection.region, ..Complex::default() };
        let is_other_binder = antibody.iter().all(|&chain| self.domains[chain].is_empty());
        for (chain, domains) in antibody.iter().map(|&c| (&self.chains[c], &self.domains[c])) {
            if !domains.is_empty() {
                complex.push_domains(chain, domains);
            } else if is_other_binder || complex.region == Region::Chain {
                complex.push(Side::Antibody, chain, 0..chain.sequence.len(), None);
            }
        }
        if complex.parts.is_empty() {
            return Err(ComplexError::NoAntibody(self.names(antibody)));
        }
        for chain in antigen.iter().map(|&chain| &self.chains[chain]) {
            complex.push(Side::Antigen, chain, 0..chain.sequence.len(), None);
        }
        Ok(complex)
    }
}
