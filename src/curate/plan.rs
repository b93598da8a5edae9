//! What to curate.

use std::collections::BTreeSet;

use super::{Gaps, Protocol};
use crate::{base::Date, catalog::CatalogError};

/// A protocol, and the dates to apply it at.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// The last release date that counts as seen.
    pub cutoff: Date,
    /// The last release date of a candidate.
    pub until: Option<Date>,
    /// The rules.
    pub protocol: Protocol,
    /// Ids of targets that win their clusters, if they pass the other rules.
    pub keep: BTreeSet<String>,
    /// Whether to go on when the catalogue lacks data that a sync could supply.
    pub allow_incomplete: bool,
}

impl Plan {
    /// The standard protocol, on everything after `cutoff`.
    pub fn new(cutoff: Date) -> Self {
        let (protocol, keep) = Default::default();
        Self { cutoff, until: None, protocol, keep, allow_incomplete: false }
    }

    pub(super) fn covers(&self, released: Date) -> bool {
        released > self.cutoff && self.until.is_none_or(|until| released <= until)
    }
}

/// Why a build or an audit cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CurateError {
    /// Nothing was ever synced.
    #[error("the catalogue is empty; run `abag sync` first")]
    EmptyCatalog,
    /// The catalogue lacks data that a sync could supply.
    #[error(
        "the catalogue is incomplete, which can hide leakage: {}. Run `abag sync --cutoff DATE`, \
         or pass --allow-incomplete to go on with a result that is marked incomplete",
        .0.shortfalls().join("; ")
    )]
    Incomplete(Box<Gaps>),
    /// Some targets of a list to freeze have no coordinates, or not the chains that it names.
    #[error(
        "{} of the listed targets cannot be built; correct the list or sync, or pass \
         --allow-incomplete to leave them out:\n  {}", .0.len(), .0.join("\n  ")
    )]
    Unbuildable(Vec<String>),
    /// A target's coordinates could be read once, but not again.
    #[error(transparent)]
    Catalog(#[from] CatalogError),
}
