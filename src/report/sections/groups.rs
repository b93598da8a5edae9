//! Results split on a column: a property of the targets, or of the models.

mod show;
mod split;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Section, Study, drawn};
use crate::{
    report::{
        ReportError,
        format::slugs,
        scores::{Method, Model, Property},
        sheet::Sheet,
    },
    stats::{Estimate, mean, rank_sum, signed_rank, spearman},
};

use show::{figure, numbers, test_table};
use split::{Split, number};

/// Only this many groups are drawn and tested; the numbers cover all.
const MAX_SHOWN: usize = 24;

/// Where a column's values are.
#[derive(Clone, Copy)]
enum Source<'a> {
    Targets(&'a Property),
    /// This label of each model.
    Models(usize),
}

impl<'a> Source<'a> {
    fn value(self, target: usize, model: &'a Model) -> Option<&'a str> {
        match self {
            Self::Targets(property) => property.values[target].as_deref(),
            Self::Models(slot) => model.label(slot),
        }
    }
}

/// One method's models in one group, and the targets that they are of.
#[derive(Default, Clone)]
struct Group {
    targets: Vec<usize>,
    models: usize,
    /// Each target's top-ranked, best and mean DockQ, and its chance of an acceptable top model.
    columns: [Vec<f64>; 4],
    /// Their means; none if the group is empty.
    estimates: Vec<Estimate>,
}

struct Outcome<'a> {
    method: &'a Method,
    groups: Vec<Group>,
    /// Spearman's correlation of a numeric column with DockQ.
    trend: Option<f64>,
}

fn outcome<'a>(study: &Study, method: &'a Method, source: Source, split: &Split) -> Outcome<'a> {
    let mut groups = vec![Group::default(); split.names().len()];
    let (mut values, mut dockqs) = (Vec::new(), Vec::new());
    for (target, trial) in method.trials.iter().enumerate() {
        let valued = trial.models.iter().filter_map(|m| Some((source.value(target, m)?, m)));
        let mut members = BTreeMap::<usize, Vec<&Model>>::new();
        let mut last = ("", None);
        for (value, model) in valued.clone() {
            last = if last.0 == value { last } else { (value, split.group_of(value)) };
            last.1.inspect(|&group| members.entry(group).or_default().push(model));
        }
        members.iter().for_each(|(&group, models)| groups[group].add(study, target, models));
        let pairs = match source {
            Source::Targets(_) => {
                valued.take(1).map(|(value, _)| (value, trial.top())).collect_vec()
            }
            Source::Models(_) => {
                valued.filter(|(_, m)| m.is_ok()).map(|(v, m)| (v, m.dockq)).collect()
            }
        };
        for (value, dockq) in pairs.into_iter().filter_map(|(v, dockq)| Some((number(v)?, dockq))) {
            values.push(value);
            dockqs.push(dockq);
        }
    }
    for group in groups.iter_mut().filter(|group| !group.targets.is_empty()) {
        group.estimates =
            study.scores.bootstrap_of(group.targets.iter().copied()).means(&group.columns);
    }
    let trend = matches!(split, Split::Ranges(_)).then(|| spearman(&values, &dockqs)).flatten();
    Outcome { method, groups, trend }
}

impl Group {
    fn add(&mut self, study: &Study, target: usize, models: &[&Model]) {
        let ranking = study.scores.rankers[0].rank(models.iter().copied());
        let dockq = models.iter().map(|model| model.dockq).collect_vec();
        let success = ranking.success(1, |m| models[m].class(study.board.classes) > 0);
        let best = dockq.iter().copied().reduce(f64::max);
        let results = [ranking.top(&dockq), best, mean(dockq.iter().copied()), Some(success)];
        self.columns.iter_mut().zip(results).for_each(|(column, result)| column.extend(result));
        self.targets.push(target);
        self.models += models.iter().filter(|model| !model.is_placeholder()).count();
    }

    /// The test of top-ranked DockQ against another group, and its p-value. Groups of models that
    /// mostly share their targets are paired on them.
    fn test(&self, other: &Self) -> Option<(&'static str, f64)> {
        let (ours, theirs) = (&self.columns[0], &other.columns[0]);
        let difference =
            |(t, top): (&usize, &f64)| Some(top - theirs[other.targets.binary_search(t).ok()?]);
        let differences = self.targets.iter().zip(ours).filter_map(difference).collect_vec();
        match 2 * differences.len() > ours.len().min(theirs.len()) {
            true => Some(("signed_rank", signed_rank(&differences))),
            false => Some(("rank_sum", rank_sum(ours, theirs)?)),
        }
    }
}

/// The column's source and its groups, or why it has none.
fn prepare<'a>(study: &Study<'a>, column: &str) -> Result<(Source<'a>, Split), String> {
    if let Some(property) = Property::find(&study.scores.properties, column) {
        let values = property.values.iter().flatten().map(String::as_str);
        let split = Split::of(values)?;
        // Few targets have any, so each count alone would make a tiny group.
        let split = if column == "interface_glycans" { split.by_presence() } else { split };
        return Ok((Source::Targets(property), split));
    }
    let slot = study.scores.labels.iter().position(|label| label == column).ok_or(split::EMPTY)?;
    let models =
        study.methods.iter().flat_map(|method| &method.trials).flat_map(|trial| &trial.models);
    Ok((Source::Models(slot), Split::of(models.filter_map(|model| model.label(slot)))?))
}

pub(super) fn section(study: &Study) -> Result<Section, ReportError> {
    let mut section = Section::new("groups", "By property");
    let mut tests = Sheet::new("column,method,first,second,difference,test,p,p_holm");
    let (columns, is_asked) = (&study.scores.groupings, !study.options.group_by.is_empty());
    let mut any = false;
    for (column, slug) in columns.iter().zip(slugs(columns.iter().map(String::as_str))) {
        let (source, split) = match prepare(study, column) {
            Ok((_, split)) if !is_asked && !(2..=MAX_SHOWN).contains(&split.names().len()) => {
                continue;
            }
            Ok(prepared) => prepared,
            Err(why) if !is_asked => {
                let is_there = why != split::EMPTY;
                section.notes.extend(is_there.then(|| format!("Cannot split on {column}: {why}.")));
                continue;
            }
            Err(why) => {
                let problem = format!("cannot split on {column:?}: {why}");
                return Err(ReportError::Option { option: "--group-by", problem });
            }
        };
        let (all, names) =
            (study.each(|method| outcome(study, method, source, &split)), split.names());
        let which = match source {
            Source::Targets(_) => "the targets of each group",
            Source::Models(_) => "the targets, each with only its models of that group",
        };
        let shown = &names[..names.len().min(MAX_SHOWN)];
        let mut caption = format!(
            "Mean DockQ over {which}; their number is in brackets. Bars are 95% intervals."
        );
        if shown.len() < names.len() {
            caption += &format!(" These are the first {MAX_SHOWN} of {} groups.", names.len());
        }
        section.heading(column);
        let (figure, numbers) = (figure(column, shown, drawn(&all)), numbers(column, &names, &all));
        section.figure(&format!("by_{slug}"), figure, numbers, &caption)?;
        let caption = "Rank-sum tests of top-ranked DockQ, or signed-rank tests where the groups share \
                       their targets. Holm's correction is for each method's pairs.";
        section.table("group_tests", test_table(column, &names, &all, &mut tests), caption);
        section.fold("Tests between the groups");
        any = true;
    }
    if any {
        section.sheet("group_tests", tests);
    }
    Ok(section)
}
