//! Keeping only some targets.

use std::{collections::BTreeSet, path::Path};

use super::{Targets, rows::check_id};
use crate::{
    base::{
        Date, DateOrder, file, parse_date,
        table::{Table, TableError},
    },
    report::{
        Options, ReportError,
        format::{counted, some_of},
        scores::Property,
    },
};

/// What a column of target ids or PDB ids may be called.
pub(super) const ID_COLUMNS: [&str; 6] =
    ["target", "target_id", "pdb", "pdb_id", "complex_id", "id"];

/// Reads target ids or PDB ids for [`Options::subset`]: a table's `target` or `pdb` column, or
/// else all the words of the file. A `#` starts a comment.
pub fn read_subset(path: &Path) -> Result<Vec<String>, ReportError> {
    let text = file::read_text(path)?;
    let lines = text.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or(line));
    match Table::parse(path.display().to_string(), text.clone(), &ID_COLUMNS) {
        Ok(table) => {
            let column = table.any_column(&ID_COLUMNS);
            let cells = table.rows().map(|row| Ok(row?.raw(column).to_owned()));
            let ids: Vec<String> = cells.collect::<Result<_, TableError>>()?;
            Ok(ids.into_iter().filter(|id| !id.is_empty() && !id.starts_with('#')).collect())
        }
        Err(TableError::NoHeader { .. }) => {
            let is_gap = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '|' | '"' | '\'');
            let words = lines.flat_map(|line| line.split(is_gap)).filter(|word| !word.is_empty());
            Ok(words.map(str::to_owned).collect())
        }
        Err(error) => Err(error.into()),
    }
}

/// The numbers of the targets to report on, in order.
pub(super) fn select(
    targets: &Targets,
    properties: &[Property],
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Vec<usize>, ReportError> {
    let mut kept = match &options.subset {
        Some(ids) => listed(targets, ids, notes)?,
        None => (0..targets.names.len()).collect(),
    };
    if let Some(after) = options.after {
        kept = released_after(targets, properties, kept, after)?;
    }
    Ok(kept)
}

fn listed(
    targets: &Targets,
    ids: &[String],
    notes: &mut Vec<String>,
) -> Result<Vec<usize>, ReportError> {
    let error = |problem| ReportError::Option { option: "--subset", problem };
    let unknown: Vec<_> = ids.iter().filter(|id| targets.find_loosely(id).is_empty()).collect();
    unknown.iter().try_for_each(|id| check_id(id)).map_err(|cause| error(cause.to_string()))?;
    if unknown.len() == ids.len() {
        let (listed, known) = (some_of(ids), some_of(&targets.names));
        return Err(error(format!(
            "it names no target: it has {listed}, and the targets are {known}"
        )));
    }
    if !unknown.is_empty() {
        let count = counted(unknown.len(), "id");
        notes.push(format!("The subset has {count} of no target here: {}.", some_of(&unknown)));
    }
    let kept: BTreeSet<usize> =
        ids.iter().flat_map(|id| targets.find_loosely(id)).copied().collect();
    Ok(kept.into_iter().collect())
}

fn released_after(
    targets: &Targets,
    properties: &[Property],
    candidates: Vec<usize>,
    after: Date,
) -> Result<Vec<usize>, ReportError> {
    let dates = Property::find(properties, "released").map_or(&[][..], |dates| &dates.values);
    let order = DateOrder::shown_by(dates.iter().flatten());
    let mut kept = Vec::new();
    for target in candidates {
        let date = match dates.get(target).and_then(Option::as_ref) {
            Some(text) => parse_date(text, order).map_err(|error| error.to_string()),
            None => Err("its release date is unknown; add --release, or --covariates with the \
                         columns target and released"
                .to_owned()),
        };
        let date = date.map_err(|problem| ReportError::Option {
            option: "--after",
            problem: format!("target {}: {problem}", targets.names[target]),
        })?;
        kept.extend((date > after).then_some(target));
    }
    match kept.is_empty() {
        true => Err(ReportError::Empty(format!("no target was released after {after}"))),
        false => Ok(kept),
    }
}

/// A sentence on the selection, if one was made.
pub(super) fn describe(options: &Options, kept: usize, all: usize) -> Option<String> {
    let listed = options.subset.as_ref().map(|_| "in the subset".to_owned());
    let late = options.after.map(|date| format!("released after {date}"));
    let reasons: Vec<String> = listed.into_iter().chain(late).collect();
    (!reasons.is_empty())
        .then(|| format!("Kept {kept} of {all} targets: those {}.", reasons.join(" and ")))
}
