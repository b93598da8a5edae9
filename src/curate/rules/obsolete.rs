//! A target must be a current entry whose first release is known.

use itertools::Itertools;

use super::{Failure, Rule, Verdict, facts};
use crate::catalog::{Entry, Lack, Origin};

pub fn check(entry: &Entry) -> Verdict {
    if let Some(successors) = &entry.obsoleted_by {
        let detail = match successors.iter().join(" and ") {
            none if none.is_empty() => "the PDB has withdrawn it".into(),
            successors => format!("the PDB has replaced it with {successors}"),
        };
        return Err(Failure::new(Rule::Obsolete, detail).near(successors.iter().join("|")));
    }
    let facts = facts(entry, Rule::Obsolete)?;
    let lack = if facts.origin == Origin::Rcsb { Lack::Absent } else { Lack::Unsynced };
    let unknown = match &entry.predecessor {
        _ if facts.released.is_none() => "the entry's release date".into(),
        // The structure may have been public long before this entry was.
        Some(earlier) if earlier.date.is_none() => {
            format!("the release date of the entry that it replaces ({})", earlier.id)
        }
        _ => return Ok(()),
    };
    Err(Failure::lacks(Rule::Obsolete, lack, unknown))
}
