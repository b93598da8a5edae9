//! The score table: one row for each model, and one for each target without any.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{Scores, Shard};
use crate::{base::table::escape, predictor::Confidence, sequence::Scheme, structure::Region};

/// The version of the score table's format, which is in every row.
pub const FORMAT: u32 = 1;

const FIRST: [&str; 11] = [
    "method",
    "target",
    "model",
    "status",
    "message",
    "seed",
    "sample",
    "rank",
    "confidence",
    "ptm",
    "iptm",
];
const LAST: [&str; 7] =
    ["mapping", "region", "scheme", "release", "target_hash", "shard", "format"];
const PAIR_FIRST: [&str; 6] =
    ["method", "target", "model", "antibody_chain", "antigen_chain", "status"];
/// How many of the metrics' columns are the DockQ family, with `capri`.
const PAIR_VALUES: usize = 7;

/// Whether a model could be scored. Any status but `Ok` counts as DockQ 0.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// It was.
    Ok,
    /// The target has no model.
    Missing,
    /// The file is not a whole structure.
    Unreadable,
    /// Its sequences are not the target's.
    Unmatched,
    /// It leaves out residues that the reference has.
    Incomplete,
}

/// What the rows of one target were made from.
#[derive(Debug)]
pub(super) struct Origin {
    pub method: String,
    pub target: String,
    pub region: Region,
    pub scheme: Scheme,
    pub release: String,
    pub target_hash: String,
    pub shard: Option<Shard>,
}

/// A row of the score table.
#[derive(Debug, Clone)]
pub struct Row {
    pub(super) origin: Arc<Origin>,
    /// The model's path inside the submission, with `#N` for the N-th of a file that has several.
    pub model: String,
    /// Whether it was scored.
    pub status: Status,
    /// Why not, or why some cells are empty.
    pub message: String,
    /// What its predictor said of it.
    pub confidence: Confidence,
    /// Its values.
    pub scores: Scores,
}

impl Row {
    /// The target's id; empty for a file that matches none.
    pub fn target(&self) -> &str {
        &self.origin.target
    }

    /// The number in one of the table's columns, the predictor's own included.
    pub fn get(&self, column: &str) -> Option<f64> {
        match column {
            "rank" => self.confidence.rank.map(|rank| rank as f64),
            "confidence" => self.confidence.score,
            "ptm" => self.confidence.ptm,
            "iptm" => self.confidence.iptm,
            _ => self.scores.get(column),
        }
    }
}

/// The metrics' cells, with the two columns of words that stand among them.
fn value_cells(scores: &Scores) -> impl Iterator<Item = (&'static str, String)> {
    let with_words = |(column, value)| {
        let before = (column == "coverage").then(|| ("receptor", cell(scores.receptor)));
        [
            before,
            Some((column, cell(value))),
            (column == "lrmsd").then(|| ("capri", cell(scores.capri()))),
        ]
    };
    scores.iter().flat_map(with_words).flatten()
}

fn value_columns() -> impl Iterator<Item = &'static str> {
    value_cells(&Scores::default()).map(|(column, _)| column).collect::<Vec<_>>().into_iter()
}

/// The score table's columns, in order.
pub fn columns() -> Vec<&'static str> {
    FIRST.into_iter().chain(value_columns()).chain(LAST).collect()
}

/// The columns of the table of chain pairs, in order.
pub fn pair_columns() -> Vec<&'static str> {
    PAIR_FIRST
        .into_iter()
        .chain(value_columns().take(PAIR_VALUES))
        .chain(LAST[3..].iter().copied())
        .collect()
}

fn cell(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn text(text: &str) -> String {
    escape(text).into_owned()
}

impl Origin {
    fn cells(&self) -> [String; 4] {
        [self.release.clone(), self.target_hash.clone(), cell(self.shard), FORMAT.to_string()]
    }
}

/// Writes rows as CSV, at full precision.
#[derive(Debug)]
pub struct TableWriter<W: Write> {
    csv: csv::Writer<W>,
    by_pair: bool,
}

/// Keeps the kind of an I/O error, so that a closed pipe is known for one.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

impl<W: Write> TableWriter<W> {
    /// Starts a score table.
    pub fn new(out: W) -> io::Result<Self> {
        Self::start(out, false)
    }

    /// Starts a table with a row for each pair of an antibody chain and an antigen chain. A pair
    /// that doesn't touch in the reference has the status `no-contact`.
    pub fn per_chain(out: W) -> io::Result<Self> {
        Self::start(out, true)
    }

    fn start(out: W, by_pair: bool) -> io::Result<Self> {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(if by_pair { pair_columns() } else { columns() }).map_err(io_error)?;
        Ok(Self { csv, by_pair })
    }

    /// Adds a model.
    pub fn write(&mut self, row: &Row) -> io::Result<()> {
        let (origin, Confidence { seed, sample, rank, score, ptm, iptm }) =
            (&row.origin, row.confidence);
        let names =
            || [&origin.method, &origin.target, &row.model].map(|name| text(name)).into_iter();
        if !self.by_pair {
            let cells = names()
                .chain([row.status.to_string(), text(&row.message)])
                .chain([seed, sample, rank].map(cell))
                .chain([score, ptm, iptm].map(cell))
                .chain(value_cells(&row.scores).map(|(_, cell)| cell))
                .chain([
                    text(&row.scores.mapping),
                    origin.region.to_string(),
                    origin.scheme.to_string(),
                ]);
            return self.csv.write_record(cells.chain(origin.cells())).map_err(io_error);
        }
        let no_scores = Scores::default();
        for pair in &row.scores.pairs {
            let status = if pair.scores.is_some() {
                row.status.to_string()
            } else {
                "no-contact".to_owned()
            };
            let values = value_cells(pair.scores.as_ref().unwrap_or(&no_scores))
                .map(|(_, cell)| cell)
                .take(PAIR_VALUES);
            let cells =
                names().chain([text(&pair.antibody), text(&pair.antigen), status]).chain(values);
            self.csv.write_record(cells.chain(origin.cells())).map_err(io_error)?;
        }
        Ok(())
    }

    /// Flushes the table, and gives back what it was written to.
    pub fn finish(self) -> io::Result<W> {
        self.csv.into_inner().map_err(|error| error.into_error())
    }
}
