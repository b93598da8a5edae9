//! The rows of one part of a score table, as models.

use std::sync::Arc;

use super::{Layout, origin::Origin};
use crate::{
    base::{
        PdbId, PdbIdError,
        table::{Row, Table, TableError},
    },
    report::{
        ReportError,
        scores::{CLASSES, Model, Status},
    },
    score::FORMAT,
};

/// Rounding may carry a perfect score just past 1.
const MAX_DOCKQ: f64 = 1.000_1;
const FAILURES: [&str; 3] = ["unreadable", "unmatched", "incomplete"];
/// What a spreadsheet's last row may be called.
const FOOTERS: [&str; 5] = ["total", "sum", "mean", "average", "median"];
/// The columns that neighbouring rows mostly share.
pub(super) const KEYS: [&str; 7] =
    ["method", "target", "region", "scheme", "release", "target_hash", "shard"];

/// Neighbouring rows of one method, one target and one origin.
#[derive(Debug)]
pub(super) struct Batch {
    /// Empty where the table names none.
    pub method: String,
    /// Empty for files that match no target.
    pub target: String,
    pub origin: Origin,
    pub models: Vec<Model>,
    pub no_dockq: usize,
}

/// Where one table has each column.
struct Columns {
    keys: [Option<usize>; KEYS.len()],
    dockq: usize,
    model: Option<usize>,
    status: Option<usize>,
    seed: Option<usize>,
    sample: Option<usize>,
    capri: Option<usize>,
    format: Option<usize>,
    numbers: Vec<Option<usize>>,
    labels: Vec<Option<usize>>,
}

impl Columns {
    fn of(table: &Table, layout: &Layout) -> Result<Self, ReportError> {
        let find = |name: &str| layout.find(table, name);
        let require = |column: &str| {
            let (table, found) = (table.name().to_owned(), table.columns().join(", "));
            let cause = TableError::NoColumn { table, column: column.to_owned(), found };
            find(column).ok_or(ReportError::Unmapped { cause })
        };
        // Another table's `region` or `format` would mean something else.
        let is_ours = find("target_hash").is_some() || find("status").is_some();
        let mut keys = KEYS.map(|name| find(name).filter(|_| is_ours));
        (keys[0], keys[1]) = (find("method"), Some(require("target")?));
        Ok(Self {
            keys,
            dockq: require("dockq")?,
            model: find("model"),
            status: find("status"),
            seed: find("seed"),
            sample: find("sample"),
            capri: find("capri"),
            format: find("format").filter(|_| is_ours),
            numbers: layout.numbers.iter().map(|name| find(name)).collect(),
            labels: layout.labels.iter().map(|name| find(name)).collect(),
        })
    }

    /// Whether the row is of a table that `abag` wrote.
    fn is_ours(&self, row: &Row) -> Result<bool, TableError> {
        if self.format.is_some_and(|format| row.width() <= format) {
            return Err(row.error("the row is cut short; copy or score the table again"));
        }
        match row.raw(self.format).parse::<u32>() {
            Ok(format) if format > FORMAT => Err(row.error(format_args!(
                "the table has format {format}, and this abag reads up to {FORMAT}; update abag"
            ))),
            format => Ok(format.is_ok()),
        }
    }

    /// The status and the DockQ that counts; none for a row to leave out.
    fn outcome(&self, row: &Row) -> Result<Option<(Status, f64)>, TableError> {
        let (is_ours, status) = (self.is_ours(row)?, row.raw(self.status));
        let says = |word: &str| status.eq_ignore_ascii_case(word);
        if says("missing") {
            return Ok(Some((Status::Missing, 0.0)));
        }
        if FAILURES.into_iter().any(says) || is_ours && !says("ok") {
            return Ok(Some((Status::Failed, 0.0)));
        }
        match row.number(self.dockq)? {
            Some(dockq) if !(0.0..=MAX_DOCKQ).contains(&dockq) => Err(row.error(format_args!(
                "a DockQ of {dockq} is not between 0 and 1; leave the cell empty where there is none"
            ))),
            dockq => Ok(dockq.map(|dockq| (Status::Ok, dockq + 0.0))),
        }
    }

    fn capri(&self, row: &Row) -> Result<Option<u8>, TableError> {
        let Some(cell) = row.text(self.capri) else { return Ok(None) };
        let word = cell.split([' ', '_', '-']).next().unwrap_or(cell);
        match CLASSES.iter().position(|class| class.eq_ignore_ascii_case(word)) {
            Some(class) => Ok(Some(class as u8)),
            None => Err(row.error(format_args!(
                "{cell:?} is not a CAPRI class ({}); to ignore the column, add --columns capri=",
                CLASSES.join(", ")
            ))),
        }
    }

    /// The row's labels, shared with the row before if they are the same.
    fn labels(&self, row: &Row, last: &mut Arc<[Box<str>]>) -> Arc<[Box<str>]> {
        let cells = || self.labels.iter().map(|&column| row.value(column).unwrap_or_default());
        if last.is_empty() || !cells().zip(last.iter()).all(|(cell, label)| *cell == **label) {
            *last = cells().map(Box::from).collect();
        }
        Arc::clone(last)
    }

    fn model(
        &self,
        row: &Row,
        table: u32,
        labels: &mut Arc<[Box<str>]>,
    ) -> Result<Option<Model>, TableError> {
        let Some((status, dockq)) = self.outcome(row)? else { return Ok(None) };
        let mut numbers = Vec::with_capacity(self.numbers.len());
        for &column in &self.numbers {
            numbers.push(row.number(column)?.unwrap_or(f64::NAN));
        }
        // In our tables the path alone tells models apart.
        let sample = if self.format.is_some() { "" } else { row.raw(self.sample) };
        Ok(Some(Model {
            name: row.raw(self.model).into(),
            seed: row.text(self.seed).unwrap_or_default().into(),
            sample: sample.into(),
            table,
            run: 0,
            status,
            capri: if status == Status::Ok { self.capri(row)? } else { None },
            dockq,
            numbers: numbers.into(),
            labels: self.labels(row, labels),
        }))
    }
}

/// Refuses a name that a spreadsheet turned into a number or a date. Plain counting numbers pass.
pub(super) fn check_id(id: &str) -> Result<(), PdbIdError> {
    match id.parse::<PdbId>() {
        Err(error @ PdbIdError::Mangled(_)) if id.contains(['+', '-']) => Err(error),
        _ => Ok(()),
    }
}

/// Names go to terminals, which would obey control characters.
fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}

pub(super) fn batches(
    part: &Table,
    table: u32,
    layout: &Layout,
) -> Result<Vec<Batch>, ReportError> {
    let columns = Columns::of(part, layout)?;
    let (mut batches, mut labels) = (Vec::<Batch>::new(), Arc::default());
    let mut last_keys: Option<[String; KEYS.len()]> = None;
    for row in part.rows() {
        let row = row?;
        let model = columns.model(&row, table, &mut labels)?;
        let keys = columns.keys.map(|column| row.raw(column));
        let [method, target, region, scheme, release, hash, shard] = keys;
        if target.is_empty() && model.as_ref().is_some_and(Model::is_ok) {
            return Err(row
                .error("a DockQ with no target; fill the target in on every row")
                .into());
        }
        if last_keys.as_ref().is_none_or(|last| *last != keys) {
            check_id(target).map_err(|error| row.error(error))?;
            if FOOTERS.iter().any(|footer| target.eq_ignore_ascii_case(footer)) {
                return Err(row
                    .error(format_args!("{target:?} is no target; remove the row"))
                    .into());
            }
            let origin =
                Origin::new(region, scheme, release, hash, shard).map_err(|e| row.error(e))?;
            let (method, target) = (printable(method), printable(target));
            batches.push(Batch { method, target, origin, models: Vec::new(), no_dockq: 0 });
            last_keys = Some(keys.map(str::to_owned));
        }
        if let Some(batch) = batches.last_mut() {
            batch.no_dockq += usize::from(model.is_none());
            batch.models.extend(model);
        }
    }
    Ok(batches)
}
