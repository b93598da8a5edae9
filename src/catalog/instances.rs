//! From a summary's rows to antibodies under the PDB's chain ids.

use std::collections::BTreeMap;

use super::{Antigen, AntigenKind, Instance, record::Listing};
use crate::sequence::{DomainKind, Found};

/// SAbDab calls a shorter chain a peptide.
const SHORTEST_PROTEIN: usize = 50;

/// `chain` gives a protein chain's length and domains; `is_closed` says that it knows every chain.
pub(super) fn instances<'a>(
    rows: &[Listing],
    is_closed: bool,
    chain: impl Fn(&str) -> Option<(usize, &'a [Found])>,
) -> Vec<Instance> {
    let entry = Chains { chain, is_closed };
    let mut instances = BTreeMap::new();
    for row in rows {
        let (heavy, light) = entry.antibody(row);
        let is_gone = |id: &String| is_closed && (entry.chain)(id).is_none();
        if row.delisted && heavy.iter().chain(&light).any(is_gone) {
            continue;
        }
        let instance = instances.entry((heavy.clone(), light.clone()));
        let instance = instance.or_insert(Instance { heavy, light, antigens: vec![], scfv: false });
        instance.scfv |= row.scfv;
        instance
            .antigens
            .extend(row.antigens.iter().map(|(id, kinds)| entry.antigen(row, id, kinds)));
    }
    for instance in instances.values_mut() {
        instance.antigens.sort();
        instance.antigens.dedup_by(|later, kept| later.chain == kept.chain);
    }
    instances.into_values().collect()
}

/// `A` for `A1`: the chain of which SAbDab2 may mean one domain.
pub(super) fn without_domain_number(id: &str) -> Option<&str> {
    id.strip_suffix(|c: char| c.is_ascii_digit()).filter(|stem| !stem.is_empty())
}

struct Chains<F> {
    chain: F,
    is_closed: bool,
}

impl<'a, F: Fn(&str) -> Option<(usize, &'a [Found])>> Chains<F> {
    fn has(&self, id: &str, kind: DomainKind) -> bool {
        (self.chain)(id)
            .is_some_and(|(_, found)| found.iter().any(|found| found.domain.kind == kind))
    }

    /// Real ids can end in a digit too, so one goes only where the entry proves it a domain's number.
    fn author_id(&self, row: &Listing, id: &str) -> String {
        let is_split = |stem: &&str| {
            row.own_ids
                && (self.chain)(id).is_none()
                && (self.chain)(stem).is_some_and(|(_, found)| !found.is_empty())
        };
        without_domain_number(id).filter(is_split).unwrap_or(id).to_owned()
    }

    fn antibody(&self, row: &Listing) -> (Option<String>, Option<String>) {
        if let (true, Some(heavy), Some(light)) = (row.scfv, &row.heavy, &row.light)
            && let Some(id) = self.single_chain(heavy, light)
        {
            return (Some(id.clone()), Some(id.clone()));
        }
        let author_id = |id: &Option<String>| id.as_ref().map(|id| self.author_id(row, id));
        (author_id(&row.heavy), author_id(&row.light))
    }

    /// Classic SAbDab spells an scFv on chain `A` as `A` and `a`, in either order.
    fn single_chain<'b>(&self, heavy: &'b String, light: &'b String) -> Option<&'b String> {
        if !heavy.eq_ignore_ascii_case(light) {
            return None;
        }
        let upper_first = [heavy.min(light), heavy.max(light)];
        let is_fv =
            |id: &&String| self.has(id, DomainKind::Heavy) && self.has(id, DomainKind::Light);
        let is_pair = self.has(heavy, DomainKind::Heavy) && self.has(light, DomainKind::Light);
        upper_first.into_iter().find(is_fv).or_else(|| {
            let known = upper_first.into_iter().find(|id| (self.chain)(id).is_some());
            (!is_pair).then(|| known.unwrap_or(upper_first[0]))
        })
    }

    /// SAbDab2 names each kind once in a row, so the entry's chains settle which is which.
    fn antigen(&self, row: &Listing, id: &str, kinds: &[AntigenKind]) -> Antigen {
        let chain = self.author_id(row, id);
        let proven = match (self.chain)(&chain) {
            Some((length, _)) => {
                let by_length = if length < SHORTEST_PROTEIN {
                    AntigenKind::Peptide
                } else {
                    AntigenKind::Protein
                };
                let kinds = || kinds.iter().filter(|kind| kind.is_amino_acids());
                kinds().find(|&&kind| kind == by_length).or(kinds().next())
            }
            None => kinds.iter().find(|kind| self.is_closed && !kind.is_amino_acids()),
        };
        Antigen { chain, kind: proven.or(kinds.first()).copied().unwrap_or(AntigenKind::Other) }
    }
}
