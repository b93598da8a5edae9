//! `abag diff`

use std::path::PathBuf;

use abag::release::{Diff, Release};

use super::{Context, Outcome};

/// List the targets added, removed and changed between two releases, each with its cause
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag diff bench later
  abag diff bench later --json")]
pub struct Args {
    /// The older release's folder
    old: PathBuf,
    /// The newer release's folder
    new: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, _: &Context) -> anyhow::Result<Outcome> {
        let diff = Diff::new(&Release::open(self.old)?, &Release::open(self.new)?)?;
        say!("{}", if self.json { serde_json::to_string_pretty(&diff)? } else { diff.to_string() });
        Ok(Outcome::Done)
    }
}
