//! More columns for targets or for models: the release's, and the user's own.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Layout, Targets, rows::check_id, runs::Runs, selection::ID_COLUMNS};
use crate::{
    base::table::{Row, Table, TableError, fold},
    release::Release,
    report::{
        Options, ReportError,
        format::{counted, some_of},
        scores::{Model, Property},
    },
};

#[derive(Debug)]
pub(super) struct Covariates {
    table: Table,
    pub is_release: bool,
    target: usize,
    model: Option<usize>,
    method: Option<usize>,
}

/// Which columns of a table go to which of a model's numbers and labels.
struct Slots {
    numbers: Vec<(usize, usize)>,
    labels: Vec<(usize, usize)>,
    seed: Option<usize>,
}

impl Covariates {
    pub fn of_release(release: &Release) -> Result<Self, ReportError> {
        let table = Table::read(&release.dir().join("targets.csv"), &["target"])?;
        Ok(Self {
            target: table.require("target")?,
            table,
            is_release: true,
            model: None,
            method: None,
        })
    }

    /// Its keys may have our names, or those that `--columns` gives them.
    pub fn read(path: &Path, options: &Options) -> Result<Self, ReportError> {
        let names = |ours: &[&'static str]| -> Vec<&str> {
            let given =
                options.columns.iter().filter(|(key, to)| fold(key) == ours[0] && !to.is_empty());
            given.map(|(_, theirs)| theirs.as_str()).chain(ours.iter().copied()).collect()
        };
        let (target, model, method) = (names(&ID_COLUMNS), names(&["model"]), names(&["method"]));
        let table = Table::read(path, &[&target[..], &model, &method].concat())?;
        Ok(Self {
            target: table.any_column(&target).map_or_else(|| table.require("target"), Ok)?,
            model: table.any_column(&model),
            method: table.any_column(&method),
            table,
            is_release: false,
        })
    }

    pub fn columns(&self) -> &[String] {
        self.table.columns()
    }

    /// The named columns other than `keys`.
    fn others(&self, keys: [Option<usize>; 3]) -> impl Iterator<Item = (usize, &str)> {
        let named = self.columns().iter().map(String::as_str).enumerate();
        named.filter(move |(column, name)| !name.is_empty() && !keys.contains(&Some(*column)))
    }

    /// The names of the columns that it adds.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.others([Some(self.target), self.model, self.method]).map(|(_, name)| name)
    }

    /// Gives its cells to the targets and the models that its rows name. They replace others.
    pub fn join(
        &self,
        targets: &Targets,
        layout: &Layout,
        runs: &mut Runs<usize>,
        properties: &mut Vec<Property>,
        notes: &mut Vec<String>,
    ) -> Result<(), ReportError> {
        // In a table of targets, `method` may well be how the structure was solved.
        let names_a_run = |row: Row| runs.contains_key(row.raw(self.method));
        let method = self
            .method
            .filter(|_| self.model.is_some() || self.table.rows().flatten().any(names_a_run));
        let per_target = self.model.is_none() && method.is_none();
        let columns = self.others([Some(self.target), self.model, method]).filter(|_| per_target);
        let columns: Vec<(usize, usize)> =
            columns.map(|(column, name)| (column, property(properties, name, targets))).collect();
        let slots = self.slots(layout, per_target);

        let (mut seen, mut unmatched, mut matched) = (FxHashSet::default(), BTreeSet::new(), 0);
        for row in self.table.rows() {
            let row = row?;
            let [run, name, model] = [method, Some(self.target), self.model].map(|c| row.raw(c));
            check_id(name).map_err(|error| row.error(error))?;
            let mut found = false;
            for &target in targets.find_loosely(name) {
                if !seen.insert((run.to_owned(), target, model.to_owned())) {
                    let key = [run, &targets.names[target], model].join(" ");
                    return Err(row
                        .error(format_args!("a second row for {}; keep one", key.trim()))
                        .into());
                }
                for &(column, property) in &columns {
                    let value = &mut properties[property].values[target];
                    *value = row.value(column).map(String::from).or(value.take());
                }
                let chosen = runs.iter_mut().filter(|(name, _)| run.is_empty() || *name == run);
                for models in chosen.filter_map(|(_, run)| run.models.get_mut(&target)) {
                    for model in named(models, self.model.map(|_| model)) {
                        slots.fill(model, &row)?;
                        found = true;
                    }
                }
                found |= per_target;
            }
            match found {
                true => matched += 1,
                false => drop(unmatched.insert([run, name, model].join(" ").trim().to_owned())),
            }
        }
        self.account(matched, Vec::from_iter(unmatched), notes)
    }

    fn slots(&self, layout: &Layout, per_target: bool) -> Slots {
        let find = |names: &[String], wanted: bool| {
            let found =
                |(slot, name): (usize, &String)| Some((slot, layout.find(&self.table, name)?));
            names.iter().enumerate().filter(|_| wanted).filter_map(found).collect()
        };
        Slots {
            numbers: find(&layout.numbers, !self.is_release),
            labels: find(&layout.labels, !per_target),
            seed: layout.find(&self.table, "seed").filter(|_| self.model.is_some()),
        }
    }

    fn account(
        &self,
        matched: usize,
        unmatched: Vec<String>,
        notes: &mut Vec<String>,
    ) -> Result<(), ReportError> {
        let (count, names) = (counted(unmatched.len(), "row"), some_of(&unmatched));
        if matched == 0 && !self.is_release {
            let table = self.table.name();
            let problem = format!("no row of {table} matches the score tables; it has {names}");
            return Err(ReportError::Option { option: "--covariates", problem });
        }
        if !unmatched.is_empty() {
            notes.push(format!("Left out {count} of covariates that match no score: {names}."));
        }
        Ok(())
    }
}

impl Slots {
    fn fill(&self, model: &mut Model, row: &Row) -> Result<(), TableError> {
        for &(slot, column) in &self.numbers {
            model.numbers[slot] = row.number(column)?.unwrap_or(model.numbers[slot]);
        }
        for &(slot, column) in &self.labels {
            if let Some(value) = row.value(column) {
                Arc::make_mut(&mut model.labels)[slot] = value.into();
            }
        }
        if let Some(seed) = row.text(self.seed) {
            model.seed = seed.into();
        }
        Ok(())
    }
}

/// Of models in order of name, those of this name; or all, given none.
fn named<'a>(models: &'a mut [Model], name: Option<&str>) -> &'a mut [Model] {
    let Some(name) = name else { return models };
    let start = models.partition_point(|model| *model.name < *name);
    let end = models.partition_point(|model| *model.name <= *name);
    &mut models[start..end]
}

/// The place of the property of this name, which is added if it is new.
fn property(properties: &mut Vec<Property>, name: &str, targets: &Targets) -> usize {
    properties.iter().position(|known| fold(&known.name) == fold(name)).unwrap_or_else(|| {
        properties
            .push(Property { name: name.to_owned(), values: vec![None; targets.names.len()] });
        properties.len() - 1
    })
}

/// A label on which all of each target's models agree is a property of the targets, and so
/// holds for their failed and missing models too.
pub(super) fn add_constant_labels(
    targets: &Targets,
    layout: &Layout,
    runs: &Runs<usize>,
    properties: &mut Vec<Property>,
) {
    for (slot, name) in layout.labels.iter().enumerate() {
        if Property::find(properties, name).is_some() {
            continue;
        }
        let only_label = |target: usize| {
            let models = runs.values().filter_map(|run| run.models.get(&target)).flatten();
            let label = models.filter_map(|model| model.label(slot)).dedup().at_most_one().ok()?;
            Some(label.map(str::to_owned))
        };
        let values: Option<Vec<_>> = (0..targets.names.len()).map(only_label).collect();
        let values = values.filter(|values| values.iter().any(Option::is_some));
        properties.extend(values.map(|values| Property { name: name.clone(), values }));
    }
}
