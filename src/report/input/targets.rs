//! Which targets there are, and which of them a name means.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::runs::{Run, Runs};
use crate::{
    base::PdbId,
    release::Release,
    report::{
        ReportError,
        format::{counted, some_of},
        scores::Model,
    },
};

/// Every method has a result for every target, so this bounds the work.
const MAX_TRIALS: usize = 2_000_000;

#[derive(Debug)]
pub(super) struct Targets {
    /// In order.
    pub names: Vec<String>,
    by_lower_case: FxHashMap<String, Vec<usize>>,
    by_entry: FxHashMap<PdbId, Vec<usize>>,
}

/// The PDB id that a name such as `8ejj_h` or `8tuz-assembly1` starts with.
fn entry_of(name: &str) -> Option<PdbId> {
    [12, 4].into_iter().find_map(|length| {
        let (start, rest) = name.split_at_checked(length)?;
        start.parse().ok().filter(|_| !rest.starts_with(char::is_alphanumeric))
    })
}

/// The names in any run. Spellings that differ only in case are one target, unless some run
/// tells them apart, as it may chains `H` and `h`.
fn union(runs: &Runs<String>) -> Vec<String> {
    let own_twins = |run: &Run<String>| -> Vec<String> {
        run.models.keys().map(|name| name.to_lowercase()).duplicates().collect()
    };
    let told_apart: BTreeSet<String> = runs.values().flat_map(own_twins).collect();
    let names: BTreeSet<&String> = runs.values().flat_map(|run| run.models.keys()).collect();
    let key = |name: &&String| match name.to_lowercase() {
        lower if told_apart.contains(&lower) && lower.parse::<PdbId>().is_err() => name.to_string(),
        lower => lower,
    };
    names.into_iter().rev().unique_by(key).cloned().sorted().collect()
}

impl Targets {
    pub fn new(runs: &Runs<String>, release: Option<&Release>) -> Result<Self, ReportError> {
        if runs.values().all(|run| run.models.is_empty()) {
            return Err(ReportError::Empty("no row has both a target and a DockQ".into()));
        }
        let ids = |release: &Release| release.targets().iter().map(|t| t.id.clone()).collect();
        let names: Vec<String> = release.map_or_else(|| union(runs), ids);
        if names.len() * runs.len() > MAX_TRIALS {
            return Err(ReportError::TooMany { limit: MAX_TRIALS, what: "methods times targets" });
        }
        let (by_lower_case, by_entry) = Default::default();
        let mut targets = Self { names, by_lower_case, by_entry };
        for (index, name) in targets.names.iter().enumerate() {
            targets.by_lower_case.entry(name.to_lowercase()).or_default().push(index);
            if let Some(entry) = entry_of(name) {
                targets.by_entry.entry(entry).or_default().push(index);
            }
        }
        Ok(targets)
    }

    /// The target of this id in any letter case, or else the targets of this PDB entry.
    pub fn find(&self, name: &str) -> &[usize] {
        match self.by_lower_case.get(&name.to_lowercase()) {
            Some(found) => {
                let exact = found.iter().find(|&&index| self.names[index] == name);
                exact.map_or(found, std::slice::from_ref)
            }
            None => name.parse().ok().and_then(|id| self.by_entry.get(&id)).map_or(&[], |v| v),
        }
    }

    /// As [`Targets::find`], and `8ejj_h` also finds a target that is called plain `8ejj`.
    pub fn find_loosely(&self, name: &str) -> &[usize] {
        let plain = || self.by_lower_case.get(entry_of(name)?.as_str());
        match self.find(name) {
            [] => plain().map_or(&[], |found| found),
            found => found,
        }
    }

    /// Numbers each run's targets, puts its models in order, and refuses one that appears twice.
    pub fn place(
        &self,
        runs: Runs<String>,
        paths: &[&Path],
        notes: &mut Vec<String>,
    ) -> Result<Runs<usize>, ReportError> {
        let (mut placed, mut strangers) = (Runs::new(), BTreeSet::new());
        for (method, run) in runs {
            let mut by_number = BTreeMap::<usize, Vec<Model>>::new();
            if run.models.is_empty() {
                notes.push(format!(
                    "Left out the method {method}: none of its rows has a target and a DockQ."
                ));
                continue;
            }
            for (name, models) in run.models {
                match self.find(&name) {
                    [] => drop(strangers.insert(name)),
                    &[target] => by_number.entry(target).or_default().extend(models),
                    several => return Err(self.ambiguous(&name, several)),
                }
            }
            if by_number.is_empty() {
                let strangers = some_of(&strangers.iter().collect_vec());
                let problem =
                    format!("method {method:?} has no target of the release, only {strangers}");
                return Err(ReportError::Unlike(problem));
            }
            by_number.par_iter_mut().for_each(|(_, models)| models.sort_by(in_order));
            for (&target, models) in &by_number {
                check_unique(models, &method, &self.names[target], paths)?;
            }
            placed.insert(method, Run { models: by_number, counts: run.counts });
        }
        if !strangers.is_empty() {
            let (count, names) =
                (counted(strangers.len(), "target"), some_of(&Vec::from_iter(strangers)));
            notes.push(format!("Left out {count} that the release lacks: {names}."));
        }
        Ok(placed)
    }

    fn ambiguous(&self, name: &str, several: &[usize]) -> ReportError {
        let ids = several.iter().map(|&target| &self.names[target]).join(" or ");
        let problem = format!("target {name:?} could be {ids}; use those ids in the table");
        ReportError::Option { option: "--release", problem }
    }
}

/// A total order on all that counts, so that even sums round alike whatever the order of rows.
fn in_order(a: &Model, b: &Model) -> Ordering {
    (&a.name, &a.seed, &a.sample)
        .cmp(&(&b.name, &b.seed, &b.sample))
        .then(a.dockq.total_cmp(&b.dockq))
        .then_with(|| (a.status, a.capri, &a.labels).cmp(&(b.status, b.capri, &b.labels)))
        .then_with(|| {
            a.numbers.iter().map(|x| x.to_bits()).cmp(b.numbers.iter().map(|x| x.to_bits()))
        })
}

/// Models are told apart by name, seed and sample. Rows with neither name nor sample cannot be.
fn check_unique(
    sorted: &[Model],
    method: &str,
    target: &str,
    paths: &[&Path],
) -> Result<(), ReportError> {
    let named = sorted.iter().filter(|model| !model.name.is_empty() || !model.sample.is_empty());
    let are_twins =
        |(a, b): &(&Model, &Model)| a.name == b.name && a.sample == b.sample && a.seed == b.seed;
    let Some((a, b)) = named.tuple_windows().find(are_twins) else { return Ok(()) };
    Err(ReportError::Duplicate {
        method: method.to_owned(),
        target: target.to_owned(),
        model: match a.name.is_empty() {
            true => format!("seed {} sample {}", a.seed, a.sample),
            false => a.name.to_string(),
        },
        tables: [a, b]
            .map(|model| paths[model.table as usize].display().to_string())
            .iter()
            .dedup()
            .join(" and "),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn targets(runs: &[&[&str]]) -> Targets {
        let run = |names: &&[&str]| Run {
            models: names.iter().map(|name| (name.to_string(), Vec::new())).collect(),
            counts: Default::default(),
        };
        let runs = runs.iter().map(run).zip(0..).map(|(run, index)| (index.to_string(), run));
        Targets::new(&runs.collect(), None).unwrap()
    }

    #[test]
    fn letter_case_matters_only_where_a_run_shows_that_it_does() {
        let found = targets(&[&["7OX2", "8ejj_H", "8ejj_h"], &["7ox2"]]);
        assert_eq!(found.names, ["7ox2", "8ejj_H", "8ejj_h"]);
        assert_eq!([found.find("7Ox2"), found.find("8ejj_h")], [[0], [2]]);
    }

    #[test]
    fn a_pdb_id_finds_the_targets_of_its_entry() {
        let found = targets(&[&["7ox2", "8ejj_a", "8ejj_h", "8ejjx", "pdb_1000axyz_h"]]);
        assert_eq!(found.find("PDB_00008EJJ"), [1, 2]);
        assert_eq!(found.find("pdb_1000axyz"), [4]);
        assert!(found.find("7ox2_h").is_empty() && found.find_loosely("8ejj_z").is_empty());
        assert_eq!(found.find_loosely("7ox2_h"), [0]);
    }
}
