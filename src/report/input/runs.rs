//! All the score tables, gathered by method and target.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Layout,
    origin::Origins,
    rows::{Batch, batches},
};
use crate::{
    base::{
        Progress,
        file::without_packing,
        table::{Table, TableError},
    },
    report::{Counts, ReportError, scores::Model},
};

const MAX_ROWS: usize = 20_000_000;
const MAX_RUNS: usize = 500;
/// Parts held as text at once, so that memory does not grow with the number of cores.
const MAX_PARTS_AT_ONCE: usize = 16;

/// The rows of one method name, by the name or the number of their target.
#[derive(Debug, Default)]
pub(super) struct Run<Target> {
    pub models: BTreeMap<Target, Vec<Model>>,
    /// So far, only of the rows that are left out.
    pub counts: Counts,
}

pub(super) type Runs<Target> = BTreeMap<String, Run<Target>>;

#[derive(Debug, Default)]
pub(super) struct Tables {
    pub runs: Runs<String>,
    pub origins: Origins,
    /// The columns of any table.
    pub columns: BTreeSet<String>,
}

/// What to call the method of a table that names none: its file's name, with the folder where
/// another table has the same name.
fn method_name(path: &Path, all: &[&Path]) -> String {
    let stem = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = without_packing(&name);
        name.rsplit_once('.')
            .filter(|(stem, _)| !stem.is_empty())
            .map_or(name, |(s, _)| s)
            .to_owned()
    };
    let folder = |path: &Path| Some(path.canonicalize().ok()?.parent()?.file_name()?.to_owned());
    let mut namesakes = all.iter().filter(|&&other| other != path && stem(other) == stem(path));
    match folder(path).filter(|own| namesakes.any(|other| folder(other).as_ref() != Some(own))) {
        Some(folder) => format!("{}/{}", folder.to_string_lossy(), stem(path)),
        None => stem(path),
    }
}

impl Tables {
    pub fn read(
        paths: &[&Path],
        layout: &Layout,
        progress: &dyn Progress,
    ) -> Result<Self, ReportError> {
        if let Some(path) = paths.iter().duplicates_by(|p| p.canonicalize().map_err(|_| **p)).next()
        {
            let problem = format!("{} is given twice; give each table once", path.display());
            return Err(ReportError::Option { option: "tables", problem });
        }
        let (mut tables, mut rows) = (Self::default(), 0);
        let at_once = (2 * rayon::current_num_threads()).min(MAX_PARTS_AT_ONCE);
        progress.stage("Reading scores", paths.len() as u64);
        for (&path, index) in paths.iter().zip(0..) {
            let parts =
                Table::read_parts(path, &layout.expected()).map_err(|cause| match cause {
                    TableError::NoHeader { .. } => ReportError::Unmapped { cause },
                    other => other.into(),
                })?;
            let (unnamed, rows_before) = (method_name(path, paths), rows);
            for parts in &parts.chunks(at_once) {
                let parts: Vec<Table> = parts.try_collect()?;
                tables.columns.extend(parts[0].columns().iter().cloned());
                let read: Vec<_> =
                    parts.par_iter().map(|part| batches(part, index, layout)).collect();
                for batch in read.into_iter().flatten_ok() {
                    let batch = batch?;
                    rows += batch.models.len() + batch.no_dockq;
                    tables.add(batch, path, &unnamed)?;
                }
                if rows > MAX_ROWS {
                    return Err(ReportError::TooMany { limit: MAX_ROWS, what: "rows" });
                }
            }
            tables.origins.empty_tables += usize::from(rows == rows_before);
            progress.advance(1);
        }
        Ok(tables)
    }

    fn add(&mut self, batch: Batch, path: &Path, unnamed: &str) -> Result<(), ReportError> {
        let Batch { method, target, origin, models, no_dockq } = batch;
        let method = if method.is_empty() { unnamed.to_owned() } else { method };
        self.origins.add(origin, &method, &target, path);
        let run = self.runs.entry(method).or_default();
        run.counts.no_dockq += no_dockq;
        if target.is_empty() {
            run.counts.unmatched_files += models.len();
        } else if !models.is_empty() {
            run.models.entry(target).or_default().extend(models);
        }
        match self.runs.len() > MAX_RUNS {
            true => Err(ReportError::TooMany { limit: MAX_RUNS, what: "methods" }),
            false => Ok(()),
        }
    }
}
