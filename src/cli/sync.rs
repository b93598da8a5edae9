//! `abag sync`

use std::path::PathBuf;

use abag::{
    base::{Date, parse_cutoff, parse_date},
    catalog::{Catalog, SyncFrom, SyncReport},
};
use tracing::warn;

use super::{
    Context, Outcome, Usage,
    plan::{self, PlanArgs},
    sources::{Sources, traffic, warn_of_faults},
};

/// Fill or refresh the catalogue, from SAbDab and the PDB or from local files
#[derive(Debug, clap::Args)]
#[command(after_help = plan::help("Examples:
  abag sync
  abag sync --cutoff alphafold3 --structures /data/pdb_mmcif
  abag sync --offline --summary sabdab.tsv --structures /data/pdb_mmcif --sequences pdb_seqres.txt"))]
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
    /// Also download the coordinates that an offline build at this cutoff will need
    #[arg(long, value_name = "DATE|MODEL", value_parser = parse_cutoff)]
    cutoff: Option<Date>,
    /// That build's last release date
    #[arg(long, value_name = "DATE", requires = "cutoff", value_parser = |text: &str| parse_date(text, None))]
    until: Option<Date>,
    /// That build's protocol
    #[arg(long, value_name = "NAME|FILE", requires = "cutoff", default_value = "standard")]
    protocol: PathBuf,
    /// That build measures structural novelty, so it needs the prior complexes too
    #[arg(long, requires = "cutoff")]
    novelty: bool,
    #[command(flatten)]
    sources: Sources,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let Self { summary, structures, sequences, cutoff, until, protocol, novelty, sources } =
            self;
        let plan = cutoff
            .map(|cutoff| PlanArgs { cutoff, until, protocol, allow_incomplete: false }.plan())
            .transpose()?;
        let from = SyncFrom { summary, structures, sequences, services: sources.services(context) };
        if from.services.is_none()
            && [&from.summary, &from.structures, &from.sequences] == [&None; 3]
        {
            return Err(Usage(
                "offline, a sync needs --summary, --structures or --sequences".into(),
            )
            .into());
        }
        let path = context.catalog_path()?;
        let mut report = from.run(&path, context.progress())?;
        warn_of_faults(&report);
        let SyncReport { entries, new_entries, files_read, sequences_numbered, .. } = report;
        say!(
            "Entries: {entries} ({new_entries} new). Local files read: {files_read}. Sequences numbered: {sequences_numbered}."
        );
        if let Some(mut plan) = plan {
            if novelty {
                plan.protocol.measure_novelty();
            }
            let needed = Vec::from_iter(plan.lacking_coordinates(
                &Catalog::open(&path)?,
                None,
                context.progress(),
            ));
            match &from.services {
                _ if needed.is_empty() => {}
                Some(services) => {
                    let downloads =
                        services.fetch_coordinates(&path, &needed, context.progress())?;
                    warn_of_faults(&downloads);
                    report.files_fetched += downloads.files_fetched;
                    report.requests += downloads.requests;
                    report.bytes += downloads.bytes;
                    report.faults.extend(downloads.faults);
                }
                None => warn!(
                    "{} candidates lack coordinates, which an offline sync cannot download",
                    needed.len()
                ),
            }
        }
        if let Some(traffic) = traffic(&report) {
            say!("{traffic}");
        }
        Ok(if report.faults.is_empty() { Outcome::Done } else { Outcome::Partial })
    }
}
