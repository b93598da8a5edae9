//! What `compare`, `score` and `rank` share: their options, and where their rows go.

use std::{
    io::{self, IsTerminal, Write},
    num::NonZeroU16,
    path::{Path, PathBuf},
};

use abag::{
    base::file::StagedFile,
    matching::{DEFAULT_MIN_IDENTITY, Mapping},
    predictor::Submission,
    score::{Metrics, Row, Run, Status, TableWriter, Totals},
    sequence::Scheme,
    structure::{Region, Selection, Side},
};
use itertools::Itertools;

use super::Outcome;

/// How many failed models are named on the terminal; the table has them all.
const FAILURES_SHOWN: usize = 5;

#[derive(Debug, clap::Args)]
pub struct Sides {
    /// The antibody's chains [default: found by their variable domains]
    #[arg(long, value_delimiter = ',', value_name = "CHAINS")]
    antibody: Vec<String>,
    /// The antigen's chains [default: the other protein chains]
    #[arg(long, value_delimiter = ',', value_name = "CHAINS")]
    antigen: Vec<String>,
    /// Score the antibody's variable domains, or its whole chains as DockQ does
    #[arg(long, default_value_t, value_name = "fv|chain")]
    region: Region,
}

impl Sides {
    pub fn selection(&self) -> Selection {
        let trimmed = |ids: &[String]| ids.iter().map(|id| id.trim().to_owned()).collect();
        Selection {
            antibody: trimmed(&self.antibody),
            antigen: trimmed(&self.antigen),
            region: self.region,
        }
    }
}

#[derive(Debug, clap::Args)]
pub struct Models {
    /// The method's name in the table [default: the folder's name]
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// A table of each model's confidence, energy or rank [default: ranking.csv among the models]
    #[arg(long, value_name = "FILE")]
    pub ranking: Option<PathBuf>,
    /// The most models of a target that consensus compares each one with
    #[arg(long, default_value = "500", value_name = "N")]
    consensus_peers: NonZeroU16,
}

impl Models {
    pub fn open(&self, path: &Path) -> anyhow::Result<Submission> {
        let submission = Submission::open(path)?;
        Ok(match &self.ranking {
            Some(table) => submission.with_ranking(table)?,
            None => submission,
        })
    }

    /// A run whose method is named, unless the user did, after the models at `path`.
    pub fn run(&self, path: &Path) -> Run {
        let name = || {
            let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let endings = [".gz", ".zst", ".zip", ".tar", ".tgz"];
            endings
                .iter()
                .fold(&name[..], |name, ending| name.strip_suffix(ending).unwrap_or(name))
                .to_owned()
        };
        let mut run = Run::new(self.method.clone().unwrap_or_else(name));
        run.settings.consensus_peers = self.consensus_peers.get().into();
        run
    }
}

pub fn note_layouts<'a>(submissions: impl IntoIterator<Item = &'a Submission>) {
    let counts = submissions.into_iter().flat_map(Submission::predictors).into_grouping_map().sum();
    if counts.keys().filter(|&&name| name != "plain files").count() > 1 {
        tracing::warn!("these are several predictors' models, and will be taken for one method's");
    }
    if !counts.is_empty() {
        tracing::info!(
            "Found {}",
            counts.iter().sorted().map(|(name, count)| format!("{name}: {count}")).join(", ")
        );
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("expected a number from 0 to 1")
}

#[derive(Debug, clap::Args)]
pub struct Measures {
    #[arg(long, default_value = "default", value_name = "LIST", help = format!(
        "What to compute: default (all but consensus), all, or some of {}", Metrics::names().join(", ")
    ))]
    metrics: Metrics,
    /// Whose CDR limits the CDR RMSDs use
    #[arg(long, default_value = "imgt", value_name = "imgt|kabat|chothia|aho")]
    scheme: Scheme,
    /// The side that lrmsd fits on [default: the one with more residues]
    #[arg(long, value_name = "antibody|antigen")]
    receptor: Option<Side>,
    /// Pair chains yourself, as REFERENCE:MODEL; heavy, light and antigen also name reference chains
    #[arg(long, value_name = "H:B,L:A")]
    mapping: Option<Mapping>,
    /// How alike a model's chain must be to the reference's, from 0 to 1
    #[arg(long, default_value_t = DEFAULT_MIN_IDENTITY, value_parser = share, value_name = "SHARE")]
    min_identity: f64,
    /// Also write DockQ for each pair of an antibody chain and an antigen chain
    #[arg(long, value_name = "FILE.csv")]
    pub per_chain: Option<PathBuf>,
}

impl Measures {
    pub fn apply(&self, run: &mut Run) {
        run.settings.metrics = self.metrics;
        run.settings.scheme = self.scheme;
        run.settings.receptor = self.receptor;
        run.settings.mapping = self.mapping.clone().unwrap_or_default();
        run.settings.min_identity = self.min_identity;
        run.settings.per_chain = self.per_chain.is_some();
    }
}

/// The tables that a command writes. Files appear only once they are whole.
pub struct Tables {
    files: Vec<(PathBuf, TableWriter<StagedFile>)>,
    printed: Option<TableWriter<io::Stdout>>,
    /// Whether the command is to show the rows itself.
    pub for_people: bool,
    failures: usize,
    /// How many scored models have a message, and the first of those.
    remarks: (usize, String),
}

impl Tables {
    /// With `-`, or with no file and no terminal, the score table goes to standard output.
    pub fn new(out: Option<&Path>, per_chain: Option<&Path>) -> anyhow::Result<Self> {
        let for_people = out.is_none() && io::stdout().is_terminal();
        let out =
            out.filter(|path| !["-", "/dev/stdout"].iter().any(|name| path.as_os_str() == *name));
        let mut files = Vec::new();
        if let Some(path) = out {
            files.push((path.to_owned(), TableWriter::new(StagedFile::new(path)?)?));
        }
        if let Some(path) = per_chain {
            files.push((path.to_owned(), TableWriter::per_chain(StagedFile::new(path)?)?));
        }
        Ok(Self {
            files,
            printed: (out.is_none() && !for_people)
                .then(|| TableWriter::new(io::stdout()))
                .transpose()?,
            for_people,
            failures: 0,
            remarks: Default::default(),
        })
    }

    pub fn is_printed(&self) -> bool {
        self.printed.is_some()
    }

    pub fn write(&mut self, row: &Row) -> io::Result<()> {
        if row.status == Status::Ok && !row.message.is_empty() {
            self.remarks.0 += 1;
            if self.remarks.1.is_empty() {
                self.remarks.1 = format!("{}: {}", row.model, row.message);
            }
        } else if !matches!(row.status, Status::Ok | Status::Missing) {
            self.failures += 1;
            if self.failures <= FAILURES_SHOWN {
                tracing::warn!("{} is {}: {}", row.model, row.status, row.message);
            }
        }
        self.files
            .iter_mut()
            .try_for_each(|(path, table)| table.write(row).map_err(|error| failed(path, error)))?;
        self.printed.iter_mut().try_for_each(|table| table.write(row))
    }

    pub fn finish(self, totals: &Totals) -> anyhow::Result<Outcome> {
        for (path, table) in self.files {
            table.finish().map_err(|error| failed(&path, error))?.commit()?;
        }
        self.printed.map(|table| table.finish()?.flush()).transpose()?;
        if let (count @ 1.., first) = self.remarks {
            tracing::warn!("{count} of the scored models have a `message`. The first is {first}");
        }
        let reused = if totals.reused > 0 {
            format!(" ({} files scored earlier)", totals.reused)
        } else {
            String::new()
        };
        tracing::info!(
            "Rows: {}{reused}",
            totals.rows.iter().map(|(status, count)| format!("{count} {status}")).join(", ")
        );
        Ok(if totals.all_ok() { Outcome::Done } else { Outcome::Partial })
    }
}

fn failed(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}
