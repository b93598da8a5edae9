//! `abag protocol`

use std::path::PathBuf;

use abag::curate::Protocol;

use super::{Context, Outcome};

/// Print a protocol with every key explained, or list the presets
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag protocol
  abag protocol standard > mine.toml")]
pub struct Args {
    /// A preset, or a TOML file to check and resolve
    name: Option<PathBuf>,
}

impl Args {
    pub fn run(self, _: &Context) -> anyhow::Result<Outcome> {
        if let Some(name) = self.name {
            say!("{}", Protocol::load(name)?.to_toml().trim_end());
        } else {
            for name in Protocol::presets() {
                say!("{name:<12} {}", Protocol::load(name)?.description());
            }
        }
        Ok(Outcome::Done)
    }
}
