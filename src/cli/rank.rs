//! `abag rank`

use std::path::PathBuf;

use abag::score::{Metrics, Ranker};
use itertools::Itertools;

use super::{
    Context, Outcome, display,
    outputs::keep_apart,
    scoring::{Models, Sides, Tables, note_layouts},
};

const SHOWN: [&str; 8] =
    ["confidence", "rank", "iptm", "interface_plddt", "ipsae", "pdockq2", "consensus", "model"];

/// Order models by confidence or by consensus, with no reference
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag rank af3_output
  abag rank fold_job.zip --by ipsae
  abag rank docked/ --by consensus --out ranked.csv

A terminal gets the main columns; a pipe or --out gets the whole table, as CSV.")]
pub struct Args {
    /// A folder, zip or tar of models
    #[arg(value_name = "FOLDER")]
    input: PathBuf,
    #[arg(long, visible_alias = "rank-by", value_name = "COLUMN", help = format!(
        "What to order by: {} [default: the predictor's own order, else consensus]", Ranker::names().join(", ")
    ))]
    by: Option<Ranker>,
    /// The table to write, best model first
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    #[command(flatten)]
    sides: Sides,
    #[command(flatten)]
    models: Models,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        keep_apart(&self.out, [&self.input].into_iter().chain(&self.models.ranking))?;
        let submission = self.models.open(&self.input)?;
        note_layouts([&submission]);
        let ranker = self.by.unwrap_or_else(|| Ranker::default_for(&submission));
        let mut run = self.models.run(&self.input);
        run.settings.metrics = ranker
            .name()
            .parse()
            .map_or(Metrics::default(), |needed| Metrics::default().and(needed));
        let mut rows = Vec::new();
        let totals =
            run.rank(&submission, &self.sides.selection(), context.progress(), &mut |row| {
                rows.push(row);
                Ok(())
            })?;
        ranker.sort(&mut rows)?;
        let has_values = rows.iter().any(|row| row.get(ranker.name()).is_some());
        tracing::info!(
            "Ordered by {}, best first",
            if has_values { ranker.name() } else { "rank" }
        );

        let mut tables = Tables::new(self.out.as_deref(), None)?;
        if tables.for_people {
            for target in rows.chunk_by(|a, b| a.target() == b.target()) {
                say!("\n{}", target[0].target().escape_debug());
                display::print(target, &[ranker.name()].into_iter().chain(SHOWN).collect_vec())?;
            }
        }
        rows.iter().try_for_each(|row| tables.write(row))?;
        tables.finish(&totals)
    }
}
