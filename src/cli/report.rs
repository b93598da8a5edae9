//! `abag report`

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use abag::{
    base::{Date, parse_cutoff},
    release::Release,
    report::{Options, Pool, Ranker, Report, Scores, read_subset},
    stats::Draw,
};

use super::{Context, Outcome};

/// Compare methods: a leaderboard, sampling curves and figures from score tables
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag report af3.csv boltz.csv --release r1 --out report
  abag report af3.csv boltz.csv --release r1 --after boltz-2 --budget 25 --out fair
  abag report theirs.tsv.gz --columns target=pdb,dockq=DockQ --rank-by=-pae_mean --out report
  abag report run*.csv --pool=massive --covariates msa.csv --group-by msa_depth --out report")]
pub struct Args {
    /// Score tables: from `abag score`, shards of them, or any CSV or TSV, packed or not
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,
    /// The folder for index.html, the figures and the numbers; an earlier report there is replaced
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Count its absent targets as 0, and join in the targets' properties
    #[arg(long, value_name = "RELEASE")]
    release: Option<PathBuf>,
    /// What another table calls our columns, such as target=pdb,dockq=DockQ,seed=Seed
    #[arg(long, value_name = "OURS=THEIRS,...", value_delimiter = ',', value_parser = column_pair)]
    columns: Vec<(String, String)>,
    /// The columns to rank models by, the main one first; a leading - means that lower is better
    /// [default: confidence, then the other confidence scores]
    #[arg(long, value_name = "[-]COLUMN,...", value_delimiter = ',', allow_hyphen_values = true)]
    rank_by: Vec<Ranker>,
    /// A table of your own columns, by target, or by target and model; may be repeated
    #[arg(long, value_name = "FILE")]
    covariates: Vec<PathBuf>,
    /// Split the results on these columns [default: the main target properties, and the covariates]
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    group_by: Vec<String>,
    /// Keep only these targets: a file of target ids or PDB ids, or the ids with commas between
    #[arg(long, value_name = "LIST")]
    subset: Option<PathBuf>,
    /// Keep only the targets released after this date, or this model's training cutoff
    #[arg(long, value_name = "DATE|MODEL", value_parser = parse_cutoff)]
    after: Option<Date>,
    /// Treat all runs as one method, or with --pool=NAME=RUN,RUN only some; may be repeated
    #[arg(long, value_name = "NAME[=RUN,...]", require_equals = true, num_args = 0..=1)]
    #[arg(default_missing_value = "pooled")]
    pool: Vec<Pool>,
    /// Rank the methods on K random models of each target [default: all their models]
    #[arg(long, value_name = "K")]
    budget: Option<NonZeroUsize>,
    /// Draw the figures' sampling curves with replacement, as Fromm et al. do
    #[arg(long)]
    with_replacement: bool,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

fn column_pair(text: &str) -> Result<(String, String), &'static str> {
    let (ours, theirs) = text.split_once('=').ok_or("write it like target=pdb")?;
    Ok((ours.trim().to_owned(), theirs.trim().to_owned()))
}

/// A list that is not a file, and does not look like the name of one, is the ids themselves.
fn subset(list: &Path) -> anyhow::Result<Vec<String>> {
    let text = list.to_string_lossy();
    match list.exists() || !text.contains(',') && text.contains(['.', '/', '\\']) {
        true => Ok(read_subset(list)?),
        false => Ok(text.split(',').map(|id| id.trim().to_owned()).collect()),
    }
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let options = Options {
            release: self.release.map(Release::open).transpose()?,
            columns: self.columns,
            rank_by: self.rank_by,
            covariates: self.covariates,
            group_by: self.group_by,
            subset: self.subset.as_deref().map(subset).transpose()?,
            after: self.after,
            pools: self.pool,
            budget: self.budget,
            draw: if self.with_replacement {
                Draw::WithReplacement
            } else {
                Draw::WithoutReplacement
            },
            seed: self.seed,
        };
        let scores = Scores::read(&self.tables, &options, context.progress())?;
        let report = Report::new(&scores, &options, context.progress())?;
        report.write(&self.out)?;
        report.notes().iter().for_each(|note| tracing::warn!("{note}"));
        say!("{}\n", report.leaderboard());
        say!("{}", report.leaderboard().verdict().join("\n"));
        tracing::info!("Wrote {}", self.out.join("index.html").display());
        Ok(Outcome::Done)
    }
}
