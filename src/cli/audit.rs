//! `abag audit`

use std::path::PathBuf;

use abag::curate::{TargetList, audit, write_ledger};

use super::{
    Context, Outcome,
    outputs::keep_apart,
    plan::{self, PlanArgs},
    sources::Sources,
};

/// Apply a protocol's rules to any list of targets, and report every failure
#[derive(Debug, clap::Args)]
#[command(after_help = plan::help("Examples:
  abag audit fromm-2025 --cutoff alphafold3
  abag audit foldbench.csv --cutoff 2023-01-13 --out failures.csv
  abag audit bench --cutoff boltz-2 --fair still-fair.csv"))]
pub struct Args {
    /// PDB ids, a table of targets (ours, AADaM's, FoldBench's or AlphaFold 3's), a release, or fromm-2025
    list: PathBuf,
    #[command(flatten)]
    plan: PlanArgs,
    /// Write one row for each failed rule, in the ledger's columns
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Write the targets that fail no rule, as a list for `abag build --targets`
    #[arg(long, value_name = "FILE.csv")]
    fair: Option<PathBuf>,
    #[command(flatten)]
    sources: Sources,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        keep_apart(self.out.iter().chain(&self.fair), [&self.list])?;
        let (list, plan) = (TargetList::load(self.list)?, self.plan.plan()?);
        let catalog = self.sources.catalog(context, &plan, Some(&list))?;
        let found = audit(&catalog, &list, &plan, context.progress())?;
        plan::warn_if_incomplete(&found.gaps);
        for (path, rows) in [(self.out, &found.failures), (self.fair, &found.fair)] {
            path.map(|path| write_ledger(&path, rows)).transpose()?;
        }
        for (rule, rows) in found.by_rule() {
            say!("{rule} ({})", rows.len());
            for row in rows {
                say!("  {row}");
            }
        }
        let (fair, all, protocol) = (found.fair.len(), found.targets, plan.protocol.name());
        say!(
            "{fair} of {all} targets pass every rule of {protocol} at the cutoff {}.",
            plan.cutoff
        );
        Ok(if found.failures.is_empty() { Outcome::Done } else { Outcome::Faults })
    }
}
