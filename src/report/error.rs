//! Why there is no report.

use std::path::PathBuf;

use crate::{
    base::{file::FileError, table::TableError},
    plot::PlotError,
};

/// Why score tables cannot be reported on. Each message ends with the remedy.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A table, or one of its rows, is at fault.
    #[error(transparent)]
    Table(#[from] TableError),
    /// A figure or the page cannot be made.
    #[error(transparent)]
    Plot(#[from] PlotError),
    /// A score table lacks a column that every one needs.
    #[error("{cause}. Name the columns like this: --columns target=COLUMN,dockq=COLUMN")]
    Unmapped {
        /// What was looked for, and where.
        cause: TableError,
    },
    /// An option names a column that is nowhere.
    #[error("{option}: no table has a column {column:?}; the columns are {found}")]
    NoColumn {
        /// The option.
        option: &'static str,
        /// The absent column.
        column: String,
        /// The columns of all the tables.
        found: String,
    },
    /// An option makes no sense for these tables.
    #[error("{option}: {problem}")]
    Option {
        /// The option.
        option: &'static str,
        /// What is wrong.
        problem: String,
    },
    /// One model has two rows.
    #[error(
        "model {model:?} of target {target:?} and method {method:?} appears twice, in {tables}; \
         give each model once, give separate runs separate method names, or name the column that \
         tells models apart with --columns model=COLUMN"
    )]
    Duplicate {
        /// Its method.
        method: String,
        /// Its target.
        target: String,
        /// Its name.
        model: String,
        /// The one or two files that hold it.
        tables: String,
    },
    /// The tables were scored in different ways, or against different references.
    #[error("the scores do not compare: {0}")]
    Unlike(String),
    /// A method's shards do not make a whole.
    #[error("method {method:?} has an incomplete set of shards: {problem}")]
    Shards {
        /// The method.
        method: String,
        /// Which are absent, or at odds.
        problem: String,
    },
    /// Nothing is left to report on.
    #[error("nothing to report: {0}")]
    Empty(String),
    /// The tables pass a stated limit.
    #[error("the tables hold more than the limit of {limit} {what}; report on them in parts")]
    TooMany {
        /// The limit.
        limit: usize,
        /// What it counts.
        what: &'static str,
    },
    /// Writing would replace a file that is not as a report left it.
    #[error(
        "{} was not written by abag report, or has been edited since; move it, or choose another --out",
        .0.display()
    )]
    InTheWay(PathBuf),
}
