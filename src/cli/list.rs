//! `abag list`

use std::path::PathBuf;

use abag::release::{Index, Published};
use itertools::Itertools;

use super::{Context, Outcome, Usage, registry::Source};

/// List the releases in a registry
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag list registry
  abag list --from http://localhost:8000 --json")]
pub struct Args {
    /// The registry's folder or address
    #[arg(value_name = "REGISTRY_OR_URL")]
    place: Option<PathBuf>,
    /// The same, as an option
    #[arg(
        long,
        alias = "registry",
        value_name = "REGISTRY_OR_URL",
        env = "ABAG_REGISTRY",
        hide_env_values = true
    )]
    from: Option<PathBuf>,
    /// Print the whole index as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let usage = || Usage("name a registry's folder or address, or set ABAG_REGISTRY".into());
        let index = Source::new(&self.place.or(self.from).ok_or_else(usage)?, context)?.index()?;
        if self.json {
            say!("{}", serde_json::to_string_pretty(&index)?);
            return Ok(Outcome::Done);
        }
        let ids = index.releases.iter().map(|release| release.id().len());
        let width = ids.fold("release".len(), usize::max);
        say!("{:width$}  cutoff      targets  content       status", "release");
        for release in index.releases.iter().sorted_by_key(|release| &release.name) {
            let Published { cutoff, targets, content_hash, .. } = release;
            let (id, status) = (release.id(), status(&index, release));
            let line = format!("{id:width$}  {cutoff}  {targets:>7}  {content_hash:.12}  {status}");
            say!("{}", line.trim_end());
        }
        Ok(Outcome::Done)
    }
}

fn status(index: &Index, release: &Published) -> String {
    let words = [
        (index.latest(&release.name) == Some(release)).then(|| "latest".into()),
        (!release.complete).then(|| "incomplete".into()),
        release.withdrawn.as_ref().map(|reason| format!("withdrawn: {reason}")),
    ];
    words.into_iter().flatten().join(", ")
}
