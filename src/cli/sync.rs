//! `abag sync`

use std::path::PathBuf;

use abag::catalog::{SyncFrom, SyncReport};

use super::{
    Context, Outcome, Usage,
    sources::{Sources, traffic, warn_of_faults},
};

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
    #[command(flatten)]
    sources: Sources,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let Self { summary, structures, sequences, sources } = self;
        let from = SyncFrom { summary, structures, sequences, services: sources.services(context) };
        if from.services.is_none()
            && [&from.summary, &from.structures, &from.sequences] == [&None; 3]
        {
            return Err(Usage(
                "offline, a sync needs --summary, --structures or --sequences".into(),
            )
            .into());
        }
        let report = from.run(context.catalog_path()?, context.progress())?;
        warn_of_faults(&report);
        let SyncReport { entries, new_entries, files_read, sequences_numbered, .. } = report;
        say!(
            "Entries: {entries} ({new_entries} new). Local files read: {files_read}. Sequences numbered: {sequences_numbered}."
        );
        if let Some(traffic) = traffic(&report) {
            say!("{traffic}");
        }
        Ok(if report.faults.is_empty() { Outcome::Done } else { Outcome::Partial })
    }
}
