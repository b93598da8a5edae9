//! The options that every command takes.

use std::{num::NonZeroU16, path::PathBuf};

use abag::base::Progress;
use anyhow::Context as _;

use super::terminal;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Context {
    /// The catalogue [default: abag/catalog.sqlite in the user's cache folder]
    #[arg(long, global = true, env = "ABAG_CATALOG", value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// Never use the network
    #[arg(long, global = true)]
    pub offline: bool,
    /// Show no progress and no notes, only results, warnings and errors
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

impl Context {
    /// A server logs JSON, for other programs to read.
    pub fn start(&self, is_server: bool) -> anyhow::Result<()> {
        terminal::start_logging(self.quiet, is_server);
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.get().into()).build_global()?;
        }
        Ok(())
    }

    pub fn catalog_path(&self) -> anyhow::Result<PathBuf> {
        let default = || Some(dirs::cache_dir()?.join("abag").join("catalog.sqlite"));
        self.catalog
            .clone()
            .or_else(default)
            .context("found no cache folder; name a catalogue with --catalog")
    }

    pub fn progress(&self) -> &'static dyn Progress {
        if self.quiet { &abag::base::Silent } else { &terminal::Bar }
    }
}
