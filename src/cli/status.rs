//! `abag status`

use abag::catalog::{Catalog, Entry, Lack};
use itertools::Itertools;

use super::{Context, Outcome, sources::age};

/// Show what the catalogue holds, what it lacks, and how old it is
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag status
  abag status --catalog project/catalog.sqlite")]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let path = context.catalog_path()?;
        let catalog = Catalog::open(&path)?;
        say!("{:<13}{}", "Catalogue", path.display());
        if catalog.is_empty() {
            say!("It is empty. `abag sync` fills it.");
            return Ok(Outcome::Done);
        }
        for (name, value) in holdings(&catalog) {
            say!("{name:<13}{value}");
        }
        say!("\nSources");
        for source in catalog.sources() {
            let updated =
                source.updated.as_ref().map(|when| format!(", as of {when}")).unwrap_or_default();
            say!("  {:<11}{}{updated} (sha256 {:.12})", source.origin, source.name, source.sha256);
        }
        if !catalog.unread_rows().is_empty() {
            say!("\nSummary rows that could not be read");
            for row in catalog.unread_rows() {
                say!("  {}", row.message);
            }
        }
        Ok(Outcome::Done)
    }
}

fn holdings(catalog: &Catalog) -> Vec<(&'static str, String)> {
    let entries = catalog.entries();
    let dates = entries.iter().filter_map(Entry::date).minmax().into_option();
    let span = dates.map(|(first, last)| format!(", dated {first} to {last}")).unwrap_or_default();
    let obsolete = entries.iter().filter(|entry| entry.obsoleted_by.is_some()).count();
    let instances = || entries.iter().flat_map(|entry| &entry.instances);
    let bound = instances()
        .filter(|instance| instance.antigens.iter().any(|antigen| antigen.kind.is_amino_acids()));
    let has_sequences = |entry: &Entry| {
        entry
            .instances
            .iter()
            .flat_map(|instance| instance.chains())
            .all(|id| entry.chain(id).is_some())
    };
    let coverage = |lack: &dyn Fn(&Entry) -> Option<Lack>| {
        let lacks = entries.iter().filter_map(lack).collect_vec();
        let absent = lacks.iter().filter(|&&lack| lack == Lack::Absent).count();
        let absent = (absent > 0).then(|| format!("{absent} that the PDB lacks"));
        let unsynced = lacks.iter().filter(|&&lack| lack == Lack::Unsynced).count();
        let unsynced = (unsynced > 0).then(|| format!("{unsynced} not synced"));
        [Some(format!("{} entries", entries.len() - lacks.len())), unsynced, absent]
            .into_iter()
            .flatten()
            .join("; ")
    };
    vec![
        ("Age", age(catalog)),
        ("Entries", format!("{}{span}; {obsolete} obsolete", entries.len())),
        (
            "Antibodies",
            format!(
                "{}, of which {} bind a protein or peptide",
                instances().count(),
                bound.count()
            ),
        ),
        ("PDB dates", coverage(&|entry| entry.released().is_none().then_some(entry.lack))),
        ("Sequences", coverage(&|entry| (!has_sequences(entry)).then_some(entry.lack))),
        ("Coordinates", coverage(&Entry::lacks_coordinates)),
    ]
}
