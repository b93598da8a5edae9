//! `abag pull`

use std::path::PathBuf;

use tracing::warn;

use super::{Context, Outcome, registry::Source};

/// Fetch a release from a registry, and verify it
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag pull abag-standard --from registry --out bench
  abag pull abag-standard@2021-09-30 --from http://localhost:8000 --out bench

A bare name means the version published last, among those that are not withdrawn.")]
pub struct Args {
    /// The benchmark, and the version
    #[arg(value_name = "NAME[@VERSION]")]
    release: String,
    /// The registry's folder or address
    #[arg(long, value_name = "REGISTRY_OR_URL", env = "ABAG_REGISTRY", hide_env_values = true)]
    from: PathBuf,
    /// The folder to create
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let source = Source::new(&self.from, context)?;
        let index = source.index()?;
        let entry = index.resolve(&self.release)?;
        let release = source.pull(entry, &self.out, context.progress())?;
        super::terminal::clear_progress();
        if let Some(reason) = &entry.withdrawn {
            warn!("{} was withdrawn: {reason}", entry.id());
        }
        super::plan::warn_if_incomplete(&release.manifest().gaps);
        let (id, count) = (entry.id(), entry.targets);
        say!("Pulled {id} to {}, and verified its {count} targets.", self.out.display());
        Ok(Outcome::Done)
    }
}
