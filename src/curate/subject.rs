//! A complex as SAbDab or a list names it, before any rule has looked at it.

use std::fmt;

use itertools::Itertools;

use super::{Decision, Outcome, Rule, ledger::Failure};
use crate::{
    base::PdbId,
    catalog::{Entry, Instance},
};

/// A chain, or a symmetry copy of it. It is spelled `A`, or `A-2` for operator 2.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CopyId {
    pub chain: String,
    pub operator: Option<String>,
}

impl From<&str> for CopyId {
    fn from(text: &str) -> Self {
        match text.split_once('-').filter(|(chain, _)| !chain.is_empty()) {
            Some((chain, operator)) => {
                Self { chain: chain.into(), operator: Some(operator.into()) }
            }
            None => Self { chain: text.into(), operator: None },
        }
    }
}

impl fmt::Display for CopyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.chain)?;
        self.operator.iter().try_for_each(|operator| write!(f, "-{operator}"))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Subject<'a> {
    pub pdb: PdbId,
    /// `None` for a listed entry that the catalogue does not have.
    pub entry: Option<&'a Entry>,
    pub heavy: Option<String>,
    pub light: Option<String>,
    /// The listed chains of amino acids.
    pub antigens: Vec<CopyId>,
    /// The ids of whatever else is listed as bound.
    pub other_antigens: Vec<String>,
}

impl<'a> Subject<'a> {
    pub fn new(entry: &'a Entry, instance: &Instance) -> Self {
        let (antigens, other_antigens) = instance.antigens.iter().partition_map(|antigen| {
            let chain = antigen.chain.clone();
            match antigen.kind.is_amino_acids() {
                true => itertools::Either::Left(CopyId { chain, operator: None }),
                false => itertools::Either::Right(chain),
            }
        });
        let (heavy, light) = (instance.heavy.clone(), instance.light.clone());
        Self { pdb: entry.id.clone(), entry: Some(entry), heavy, light, antigens, other_antigens }
    }

    pub fn target_id(&self) -> String {
        self.heavy.as_ref().map_or_else(String::new, |heavy| target_id(&self.pdb, heavy))
    }

    pub fn kept(&self, detail: String) -> Decision {
        let antigens =
            self.antigens.iter().map(CopyId::to_string).chain(self.other_antigens.clone());
        let (value, threshold, nearest) = Default::default();
        Decision {
            pdb: self.pdb.clone(),
            heavy: self.heavy.clone().unwrap_or_default(),
            light: self.light.clone().unwrap_or_default(),
            antigen: antigens.sorted().join("|"),
            outcome: Outcome::Kept,
            rule: None,
            value,
            threshold,
            nearest,
            target: self.target_id(),
            detail,
        }
    }

    pub fn excluded(&self, failure: &Failure) -> Decision {
        let Failure { rule, lack, value, threshold, nearest, detail } = failure.clone();
        let rule = Some(if lack.is_some() { Rule::NoData } else { rule });
        Decision {
            outcome: Outcome::Excluded,
            rule,
            value,
            threshold,
            nearest,
            ..self.kept(detail)
        }
    }
}

/// Predictors and some file systems fold case, so the id is in lower case and says where the
/// chain's was.
pub(crate) fn target_id(pdb: &PdbId, heavy: &str) -> String {
    if heavy.is_empty() || !heavy.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return format!("{pdb}_{}_hex", hex::encode(heavy));
    }
    let lower = heavy.bytes().positions(|byte| byte.is_ascii_lowercase()).map(|i| i + 1).join("");
    let suffix = match (lower.is_empty(), heavy.len()) {
        (true, _) => String::new(),
        (false, 1) => "_lc".into(),
        (false, _) => format!("_lc{lower}"),
    };
    format!("{pdb}_{}{suffix}", heavy.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    #[test]
    fn chains_that_differ_in_case_get_different_ids() {
        let ids = ["H", "h", "AB", "Ab", "ab", "1", "/"]
            .map(|chain| super::target_id(&"8EJJ".parse().unwrap(), chain));
        assert_eq!(
            ids,
            [
                "8ejj_h",
                "8ejj_h_lc",
                "8ejj_ab",
                "8ejj_ab_lc2",
                "8ejj_ab_lc12",
                "8ejj_1",
                "8ejj_2f_hex"
            ]
        );
    }
}
