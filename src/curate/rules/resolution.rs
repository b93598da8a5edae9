//! The PDB's own resolution must be known, and good enough.

use super::{Failure, Rule, Verdict, facts};
use crate::{catalog::Entry, curate::protocol::EntryRules};

pub fn check(entry: &Entry, rules: &EntryRules) -> Verdict {
    let limit = rules.max_resolution;
    let (value, detail) = match facts(entry, Rule::Resolution)?.resolution {
        Some(value) if value <= limit => return Ok(()),
        Some(value) => (value.to_string(), format!("its resolution is {value} Å")),
        None => (String::new(), "the PDB gives no resolution for it".into()),
    };
    let detail = format!("{detail}, and the limit is {limit} Å");
    Err(Failure::new(Rule::Resolution, detail).measured(value, limit))
}
