//! `abag publish`

use std::path::PathBuf;

use abag::release::{Publication, Release};
use tracing::warn;

use super::{Context, Outcome, registry};

/// Add a release to a registry, under its own name and version
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag publish bench --to registry

A registry is a plain folder, which `abag serve` or any static web server can host. A published
version never changes: build a new one with `abag build --version`.")]
pub struct Args {
    /// The release's folder
    release: PathBuf,
    /// The registry's folder, which is created if need be
    #[arg(long, value_name = "REGISTRY", env = "ABAG_REGISTRY", hide_env_values = true)]
    to: PathBuf,
    /// Publish it even if it was built from a catalogue with gaps
    #[arg(long)]
    allow_incomplete: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let (registry, release) = (registry::writable(&self.to)?, Release::open(&self.release)?);
        let Publication { entry, is_new } =
            registry.publish(&release, self.allow_incomplete, context.progress())?;
        super::terminal::clear_progress();
        let archive = self.to.join(&entry.archive);
        if is_new {
            say!("Published {} as {}.", entry.id(), archive.display());
            say!("{}", entry.changelog.first().map_or("", String::as_str));
        } else {
            say!("{} is already published with the same contents.", entry.id());
        }
        if is_new && release.manifest().credit.authors.is_empty() {
            warn!("its citation names no author; `abag build --author` gives the next version one");
        }
        if let Some(reason) = &entry.withdrawn {
            warn!("it stays withdrawn: {reason}");
        }
        Ok(Outcome::Done)
    }
}
