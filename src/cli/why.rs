//! `abag why`

use std::path::PathBuf;

use abag::{
    base::{PdbId, PdbIdError},
    catalog::Catalog,
    release::{Manifest, Release},
};
use itertools::Itertools;

use super::{Context, Outcome};

/// How many displaced candidates are named.
const NAMED: usize = 12;

/// Say why an entry is in a release, or why it is not
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag why 8say --release bench")]
pub struct Args {
    /// The entry, or one of its targets
    #[arg(value_name = "PDB_ID", value_parser = entry_of)]
    pdb: PdbId,
    /// The release's folder
    #[arg(long, value_name = "RELEASE")]
    release: PathBuf,
}

fn entry_of(text: &str) -> Result<PdbId, PdbIdError> {
    let mut stems = text.match_indices('_').filter_map(|(end, _)| text[..end].parse().ok());
    text.parse().or_else(|error| stems.next().ok_or(error))
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let (release, pdb) = (Release::open(self.release)?, self.pdb);
        let (ledger, audit) = (release.ledger()?, release.audit()?);
        let own = ledger.iter().filter(|row| row.pdb == pdb).collect_vec();
        if own.is_empty() {
            // The release stands by itself; a catalogue only sharpens the answer.
            let catalog = context.catalog_path().ok().and_then(|path| Catalog::open(path).ok());
            say!(
                "{pdb} is not a candidate: {}.",
                not_a_candidate(&pdb, release.manifest(), catalog)
            );
        }
        for row in &own {
            say!("{row}");
        }
        for row in audit.iter().filter(|row| row.pdb == pdb && !own.contains(row)) {
            say!("In the audit, {row}");
        }
        let is_near = |nearest: &str| entry_of(nearest).is_ok_and(|entry| entry == pdb);
        let others = ledger.iter().filter(|row| row.pdb != pdb && is_near(&row.nearest));
        let others = others.map(|row| &row.pdb).dedup().collect_vec();
        if !others.is_empty() {
            let more = if others.len() > NAMED {
                format!(" and {} more", others.len() - NAMED)
            } else {
                String::new()
            };
            say!(
                "It is the nearest entry in the exclusion of {}{more}.",
                others.iter().take(NAMED).join(", ")
            );
        }
        Ok(Outcome::Done)
    }
}

fn not_a_candidate(pdb: &PdbId, manifest: &Manifest, catalog: Option<Catalog>) -> String {
    let Manifest { cutoff, until, list, .. } = manifest;
    let entry = catalog.as_ref().and_then(|catalog| catalog.entry(pdb));
    let whose = if entry.is_some_and(|entry| entry.released().is_some()) {
        "it was released on"
    } else {
        "SAbDab dates it"
    };
    match (list, entry.and_then(|entry| entry.date()), until) {
        (Some(list), ..) => format!("the list {list} does not name it"),
        (_, Some(date), _) if date <= *cutoff => format!(
            "{whose} {date}, not after the cutoff of {cutoff}, so it is prior to the benchmark"
        ),
        (_, Some(date), Some(until)) if date > *until => {
            format!("{whose} {date}, after the window's end of {until}")
        }
        _ => {
            let window = until.map(|until| format!(" or after {until}")).unwrap_or_default();
            format!(
                "SAbDab did not list it when the release was built, or it dates from on or before the cutoff of {cutoff}{window}"
            )
        }
    }
}
