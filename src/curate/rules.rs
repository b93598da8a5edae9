//! One file for each rule. A rule gives what it found, or its objection.

pub(super) mod antibody;
pub(super) mod antigen;
pub(super) mod assembly;
pub(super) mod date;
pub(super) mod leakage;
pub(super) mod method;
pub(super) mod missing;
pub(super) mod nonstandard;
pub(super) mod obsolete;
pub(super) mod resolution;

use super::{Rule, ledger::Failure};
use crate::catalog::{Chain, Entry, Facts, Lack};

pub(super) type Verdict<T = ()> = Result<T, Failure>;

fn facts(entry: &Entry, rule: Rule) -> Verdict<&Facts> {
    entry.facts.as_ref().ok_or_else(|| Failure::lacks(rule, entry.lack, "the entry's record"))
}

fn listed_chain<'a>(entry: &'a Entry, id: &str, rule: Rule) -> Verdict<&'a Chain> {
    entry.chain(id).ok_or_else(|| match entry.lack {
        Lack::Unsynced => Failure::lacks(rule, entry.lack, format!("the sequence of chain {id}")),
        Lack::Absent => Failure::new(
            rule,
            format!("chain {id} is listed, but the entry has no such protein chain"),
        ),
    })
}
