//! `abag compare`

use std::{
    io,
    path::{Path, PathBuf},
};

use abag::{
    base::file,
    predictor::Submission,
    score::{Reference, Row},
};

use super::{
    Context, Outcome, display,
    outputs::keep_apart,
    scoring::{Measures, Models, Sides, Tables, note_layouts},
};

const SHOWN: [&str; 12] = [
    "dockq",
    "capri",
    "fnat",
    "irmsd",
    "lrmsd",
    "tm_score",
    "cdr_h3_rmsd",
    "confidence",
    "ipsae",
    "coverage",
    "mapping",
    "model",
];

/// Score models against one reference structure
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  abag compare fold_job.zip --reference 4g6m.cif
  abag compare models/ --reference 7vyr.pdb --antibody H,L --antigen R --region chain --out scores.csv
  abag compare fold_job_model_0.cif --reference 5b8c.cif --plot error.svg

A terminal gets the main columns; a pipe or --out gets the whole table, as CSV.")]
pub struct Args {
    /// Model files, or folders, zips or tars of them
    #[arg(required = true, value_name = "MODEL_OR_FOLDER")]
    inputs: Vec<PathBuf>,
    /// The experimental structure
    #[arg(long, value_name = "FILE")]
    reference: PathBuf,
    /// The score table to write
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    #[command(flatten)]
    sides: Sides,
    #[command(flatten)]
    models: Models,
    #[command(flatten)]
    measures: Measures,
    /// Draw the PAE beside the true aligned error: into an .svg file for one model, else into a folder
    #[arg(long, num_args = 0..=1, default_missing_value = "aligned-error", value_name = "PATH")]
    plot: Option<PathBuf>,
}

impl Args {
    /// Each input, with what tells its models' names from the other inputs'.
    fn open(&self) -> anyhow::Result<Vec<(String, Submission)>> {
        let open = |path: &PathBuf| {
            let submission = match self.models.open(path) {
                Err(error) if self.inputs.len() > 1 => Submission::unreadable(path, &error),
                opened => opened?,
            };
            let top = if submission.is_one_file() { path.parent().unwrap_or(path) } else { path };
            let is_named = self.inputs.len() > 1 || submission.is_one_file();
            Ok((
                if is_named { top.join("").display().to_string() } else { String::new() },
                submission,
            ))
        };
        self.inputs.iter().map(open).collect()
    }

    pub fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        let inputs = self.inputs.iter().chain([&self.reference]).chain(&self.models.ranking);
        keep_apart(self.out.iter().chain(&self.measures.per_chain), inputs)?;
        let models = self.open()?;
        note_layouts(models.iter().map(|(_, submission)| submission));
        let reference = Reference::read(&self.reference, &self.sides.selection(), &models)?;
        let complex = &reference.complex;
        tracing::info!(
            "Reference: antibody {}, antigen {}",
            complex.antibody_chains().join(","),
            complex.antigen_chains().join(",")
        );

        let first = &self.inputs[0];
        let mut run = self.models.run(if models[0].1.is_one_file() {
            first.parent().filter(|p| p.is_dir()).unwrap_or(".".as_ref())
        } else {
            first
        });
        self.measures.apply(&mut run);
        run.settings.figure = self.plot.is_some();
        let mut tables = Tables::new(self.out.as_deref(), self.measures.per_chain.as_deref())?;
        let for_people = tables.for_people;
        let (mut shown, mut figures) = (Vec::new(), 0);
        let totals = run.compare(&reference, &models, context.progress(), &mut |mut row| {
            if let Some((place, svg)) = self.plot.as_ref().zip(row.scores.figure.take()) {
                let path = figure_path(place, &row, figures);
                figures += 1;
                file::write(&path, svg).map_err(io::Error::other)?;
                tracing::info!("Wrote {}", path.display());
            }
            tables.write(&row)?;
            shown.extend(for_people.then_some(row));
            Ok(())
        })?;
        if for_people {
            display::print(&shown, &SHOWN)?;
        }
        tables.finish(&totals)
    }
}

/// Where the figure goes that `earlier` others came before.
fn figure_path(place: &Path, row: &Row, earlier: usize) -> PathBuf {
    let is_file = place.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    let name = row
        .model
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    match (is_file, earlier) {
        (true, 0) => place.to_owned(),
        (true, _) => place.with_extension(format!("{}.svg", earlier + 1)),
        (false, _) => place.join(format!("{}-{name}.svg", earlier + 1)),
    }
}
