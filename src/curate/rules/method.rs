//! One of the entry's methods must be among the protocol's.

use super::{Failure, Rule, Verdict, facts};
use crate::{base::table::fold, catalog::Entry, curate::protocol::EntryRules};

pub fn check(entry: &Entry, rules: &EntryRules) -> Verdict {
    if rules.methods.is_empty() {
        return Ok(());
    }
    let methods = &facts(entry, Rule::Method)?.methods;
    if methods.is_empty() {
        return Err(Failure::lacks(Rule::Method, entry.lack, "the entry's method"));
    }
    if methods.iter().any(|own| rules.methods.iter().any(|allowed| fold(allowed) == fold(own))) {
        return Ok(());
    }
    let detail =
        format!("its method is {}, not {}", methods.join(" and "), rules.methods.join(" or "));
    Err(Failure::new(Rule::Method, detail).measured(methods.join("|"), rules.methods.join("|")))
}
