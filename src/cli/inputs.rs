//! `abag inputs`

use std::{num::NonZeroU16, path::PathBuf};

use abag::{
    base::{Date, parse_cutoff},
    predictor::InputFormat,
    release::{InputOptions, Release, Seen},
};
use itertools::Itertools;
use tracing::warn;

use super::{Context, Outcome};

/// Write a release's targets as ready jobs for a predictor
#[derive(Debug, clap::Args)]
#[command(after_help = help())]
pub struct Args {
    /// The release's folder
    release: PathBuf,
    /// The predictor, or one of its models
    #[arg(long = "for", value_name = "PREDICTOR")]
    format: InputFormat,
    /// How many seeds to run for each target
    #[arg(long, value_name = "N", default_value_t = InputOptions::default().seeds)]
    seeds: NonZeroU16,
    /// The most jobs in one file for AlphaFold Server
    #[arg(long, value_name = "N", default_value_t = InputOptions::default().jobs_per_file)]
    jobs_per_file: NonZeroU16,
    /// The training cutoff, if you run other weights than the named model's
    #[arg(long, value_name = "DATE|MODEL", value_parser = parse_cutoff)]
    training_cutoff: Option<Date>,
    /// Leave out the targets that the model may have been trained on
    #[arg(long, conflicts_with = "allow_seen")]
    skip_seen: bool,
    /// Write jobs even for targets that the model may have been trained on
    #[arg(long)]
    allow_seen: bool,
    /// The folder to create
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

fn help() -> String {
    let line = |format: InputFormat| format!("  {:24}{}", format.id(), format.training_cutoff());
    format!(
        "Predictors and models, with their training cutoffs:
{}

Examples:
  abag inputs bench --for alphafold3 --seeds 5 --out jobs
  abag inputs bench --for boltz-2 --skip-seen --out jobs",
        InputFormat::models().map(line).sorted().join("\n")
    )
}

impl Args {
    pub fn run(self, _: &Context) -> anyhow::Result<Outcome> {
        let Self { format, seeds, jobs_per_file, training_cutoff, out, .. } = self;
        let seen = match (self.skip_seen, self.allow_seen) {
            (true, _) => Seen::LeaveOut,
            (_, true) => Seen::Keep,
            _ => Seen::Refuse,
        };
        let options =
            InputOptions { seeds, jobs_per_file, training_cutoff, seen, folder: out.clone() };
        let inputs = Release::open(self.release)?.inputs(format, &options)?;
        inputs.write(&out)?;
        inputs.notes.iter().for_each(|note| warn!("{note}"));
        let (count, title) = (inputs.targets, format.title());
        say!("Wrote {title} jobs for {count} targets to {}. Next:", out.display());
        for command in &inputs.commands {
            say!("  {command}");
        }
        Ok(Outcome::Done)
    }
}
