//! `abag why`

use std::path::PathBuf;

use abag::{base::PdbId, catalog::Catalog, release::Release};

use super::{Context, Outcome};

/// Say why an entry is in a release, or why it is not
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag why 8say --release bench")]
pub struct Args {
    /// The entry, or one of its targets
    #[arg(value_name = "PDB_ID", value_parser = PdbId::of_target)]
    pdb: PdbId,
    /// The release's folder
    #[arg(long, value_name = "RELEASE")]
    release: PathBuf,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let catalog = || Catalog::open(context.catalog_path().ok()?).ok();
        for sentence in Release::open(self.release)?.why(&self.pdb, catalog)? {
            say!("{sentence}");
        }
        Ok(Outcome::Done)
    }
}
