//! `abag sync`

use std::path::PathBuf;

use abag::catalog::{SyncFrom, SyncReport};
use tracing::warn;

use super::{Context, Outcome};

/// How many faults are shown one by one.
const FAULTS_SHOWN: usize = 20;

/// Fill or refresh the catalogue, from SAbDab and the PDB or from local files
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag sync
  abag sync --cutoff alphafold3 --structures /data/pdb_mmcif
  abag sync --offline --summary sabdab.tsv --structures /data/pdb_mmcif --sequences pdb_seqres.txt")]
pub struct Args {
    /// A SAbDab summary to read instead of the current one, classic or SAbDab2's
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// A folder of PDB entries, flat or a wwPDB tree, to use before downloading any
    #[arg(long, value_name = "DIR")]
    structures: Option<PathBuf>,
    /// The wwPDB's pdb_seqres.txt, for entries with no other source of sequences
    #[arg(long, value_name = "FASTA")]
    sequences: Option<PathBuf>,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let Self { summary, structures, sequences } = self;
        let from = SyncFrom { summary, structures, sequences, services: None };
        let report = from.run(context.catalog_path()?, context.progress())?;
        warn_of_faults(&report);
        say!("{}", describe(&report));
        Ok(if report.faults.is_empty() { Outcome::Done } else { Outcome::Partial })
    }
}

fn warn_of_faults(report: &SyncReport) {
    report.faults.iter().take(FAULTS_SHOWN).for_each(|fault| warn!("{fault}"));
    if report.faults.len() > FAULTS_SHOWN {
        warn!("and {} more such faults", report.faults.len() - FAULTS_SHOWN);
    }
}

fn describe(report: &SyncReport) -> String {
    format!(
        "The catalogue has {} entries ({} new). Structure files read: {}. Sequences numbered: {}.",
        report.entries, report.new_entries, report.files_read, report.sequences_numbered
    )
}
