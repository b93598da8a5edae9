//! The options that `build` and `audit` share.

use std::path::PathBuf;

use abag::{
    base::{Date, TRAINING_CUTOFFS, parse_cutoff},
    curate::{Gaps, Plan, Protocol},
};
use itertools::Itertools;
use tracing::warn;

use super::Usage;

#[derive(Debug, clap::Args)]
pub struct PlanArgs {
    /// The last PDB release date that counts as seen, or a model's name for its training cutoff
    #[arg(long, value_name = "DATE|MODEL", value_parser = parse_cutoff)]
    pub cutoff: Date,
    /// The last release date of a target, or a model's name for its training cutoff
    #[arg(long, value_name = "DATE", value_parser = parse_cutoff)]
    pub until: Option<Date>,
    /// A preset (standard, diverse, strict, fromm-2025, yin-2024) or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = "standard")]
    pub protocol: PathBuf,
    /// Go on when the catalogue lacks sequences or coordinates, and mark the result incomplete
    #[arg(long)]
    pub allow_incomplete: bool,
}

impl PlanArgs {
    pub fn plan(self) -> anyhow::Result<Plan> {
        let Self { cutoff, until, protocol, allow_incomplete } = self;
        if let Some(until) = until.filter(|&until| until <= cutoff) {
            return Err(
                Usage(format!("--until {until} must be later than the cutoff, {cutoff}")).into()
            );
        }
        Ok(Plan {
            until,
            protocol: Protocol::load(protocol)?,
            allow_incomplete,
            ..Plan::new(cutoff)
        })
    }
}

/// The examples, followed by the names that `--cutoff` takes.
pub fn help(examples: &str) -> String {
    let by_date =
        TRAINING_CUTOFFS.iter().sorted_by_key(|known| known.date).chunk_by(|known| known.date);
    let mut lines = by_date
        .into_iter()
        .map(|(date, models)| format!("  {date}  {}", models.map(|known| known.model).join(", ")));
    format!("Named cutoffs:\n{}\n\n{examples}", lines.join("\n"))
}

pub fn warn_if_incomplete(gaps: &Gaps) {
    if !gaps.is_complete() {
        warn!("the result is incomplete, and may hide leakage: {}", gaps.shortfalls().join("; "));
    }
}
