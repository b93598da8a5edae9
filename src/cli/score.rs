//! `abag score`

use std::path::PathBuf;

use abag::{release::Release, score::Shard};

use super::{
    Context, Outcome,
    outputs::keep_apart,
    scoring::{Measures, Models, Tables, note_layouts},
};

/// Score a predictor's raw output against a release
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag score bench af3_output --out af3.csv
  abag score bench boltz.tar.gz --method boltz-2 --metrics default,consensus --out boltz.csv
  abag score bench af3_output --shard 3/8 --out af3-3.csv

Scores are kept in FILE.csv.cache, so a second run scores only new and changed files.")]
pub struct Args {
    /// The release's folder
    release: PathBuf,
    /// A folder, zip or tar of models
    submission: PathBuf,
    /// The score table to write
    #[arg(long, value_name = "FILE.csv")]
    out: PathBuf,
    #[command(flatten)]
    models: Models,
    #[command(flatten)]
    measures: Measures,
    /// Score only the I-th of N shares of the targets, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Neither read nor write the cache of scores
    #[arg(long)]
    no_cache: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let inputs = [&self.release, &self.submission].into_iter().chain(&self.models.ranking);
        keep_apart([&self.out].into_iter().chain(&self.measures.per_chain), inputs)?;
        let release = Release::open(&self.release)?;
        let submission = self.models.open(&self.submission)?;
        note_layouts([&submission]);
        let mut tables = Tables::new(Some(&self.out), self.measures.per_chain.as_deref())?;
        let mut run = self.models.run(&self.submission);
        self.measures.apply(&mut run);
        run.shard = self.shard;
        run.cache = (!self.no_cache && !tables.is_printed())
            .then(|| self.out.with_added_extension("cache"));
        let totals =
            run.score(&release, &submission, context.progress(), &mut |row| tables.write(&row))?;
        tables.finish(&totals)
    }
}
