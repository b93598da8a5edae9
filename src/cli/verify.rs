//! `abag verify`

use std::path::PathBuf;

use abag::release::Release;

use super::{Context, Outcome};

/// Check every hash of a release, and that its files agree with each other
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag verify bench

Each changed, missing or extra file is named, and the exit code is then 1.")]
pub struct Args {
    /// The release's folder
    release: PathBuf,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let release = Release::open(&self.release)?;
        let (flaws, manifest) = (release.verify(context.progress()), release.manifest());
        super::terminal::clear_progress();
        if flaws.is_empty() {
            let (targets, files) = (manifest.targets.len(), manifest.files.len() + 1);
            say!("{} is sound: {targets} targets, {files} files.", manifest.id());
            say!("Content hash: {}", manifest.content_hash);
            return Ok(Outcome::Done);
        }
        for flaw in &flaws {
            say!("{flaw}");
        }
        say!("{} is damaged or was altered; pull or build it again.", manifest.id());
        Ok(Outcome::Faults)
    }
}
