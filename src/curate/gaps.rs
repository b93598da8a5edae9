//! What the catalogue could not tell a build or an audit.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::PdbId;

/// How many ids a message gives as examples.
const EXAMPLES: usize = 5;

/// The size of the prior set, and what is unknown of it and of the candidates.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gaps {
    /// Entries in the prior set.
    pub prior_entries: usize,
    /// Those that are in it on SAbDab's date, for want of the PDB's.
    pub prior_dated_by_sabdab: usize,
    /// Prior antibody chains that cannot be numbered, and are compared whole.
    pub prior_unnumbered_chains: usize,
    /// Prior entries that lack a sequence which a sync could supply.
    pub prior_without_sequences: Vec<PdbId>,
    /// Prior complexes in the search for structural novelty; 0 without one.
    pub prior_complexes_searched: usize,
    /// Entries that this search lacked, and whose coordinates a sync could supply.
    pub prior_without_coordinates: Vec<PdbId>,
    /// Candidates' entries that lack facts or coordinates which a sync could supply.
    pub candidates_without_data: Vec<PdbId>,
    /// Rows of SAbDab's summary that could not be read, and may belong to the prior set.
    pub unread_summary_rows: usize,
    /// Listed targets that could not be built.
    pub unbuilt_targets: usize,
    /// Entries for which the PDB itself lacks something. They leave a result complete.
    pub absent_from_pdb: Vec<PdbId>,
}

impl Gaps {
    /// Whether nothing is lacking that a sync could supply.
    pub fn is_complete(&self) -> bool {
        self.shortfalls().is_empty()
    }

    /// What makes the result incomplete, in words.
    pub fn shortfalls(&self) -> Vec<String> {
        let examples = |ids: &[PdbId]| {
            let more = if ids.len() > EXAMPLES { ", ..." } else { "" };
            format!("({}{more})", ids.iter().take(EXAMPLES).join(", "))
        };
        let (prior, candidates) = (&self.prior_without_sequences, &self.candidates_without_data);
        let shortfalls = [
            (
                prior.len(),
                format!(
                    "of {} prior entries lack sequences {}",
                    self.prior_entries,
                    examples(prior)
                ),
            ),
            (
                candidates.len(),
                format!(
                    "candidate entries lack coordinates or other data from the PDB {}",
                    examples(candidates)
                ),
            ),
            (
                self.prior_without_coordinates.len(),
                format!(
                    "prior complexes' entries lack the coordinates that structural novelty needs {}",
                    examples(&self.prior_without_coordinates)
                ),
            ),
            (self.unread_summary_rows, "rows of the summary could not be read".into()),
            (self.unbuilt_targets, "of the listed targets could not be built".into()),
        ];
        shortfalls
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .collect()
    }
}
