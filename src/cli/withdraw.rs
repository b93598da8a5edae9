//! `abag withdraw`

use std::path::PathBuf;

use super::{Context, Outcome, Usage, registry};

/// Mark a published version as withdrawn; it can still be pulled by its full name
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag withdraw abag-standard@2021-09-30 --from registry --reason \"8abc has the wrong antigen\"")]
pub struct Args {
    /// The version
    #[arg(value_name = "NAME@VERSION")]
    release: String,
    /// The registry's folder
    #[arg(
        long,
        alias = "registry",
        value_name = "REGISTRY",
        env = "ABAG_REGISTRY",
        hide_env_values = true
    )]
    from: PathBuf,
    /// Why, for those who list or pull it
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

impl Args {
    pub fn run(self, _: &Context) -> anyhow::Result<Outcome> {
        let usage = || Usage("name the version to withdraw, as NAME@VERSION".into());
        let (name, version) = self.release.split_once('@').ok_or_else(usage)?;
        let entry = registry::writable(&self.from)?.withdraw(name, version, &self.reason)?;
        say!("Withdrew {}. It can still be pulled by that name.", entry.id());
        Ok(Outcome::Done)
    }
}
