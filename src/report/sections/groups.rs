//! Results split on a column: a property of the targets, or of the models.

mod split;

use itertools::Itertools;

use super::{
    Section, Study,
    charts::{dot_in_row, reach, rows_height},
    drawn,
    section::Grid,
};
use crate::{
    plot::{
        Axis, Figure, Key, Panel, Shape, Stroke,
        palette::{BLUE, RED},
    },
    report::{
        ReportError,
        format::{decimal, interval, p_value, slugs, whole},
        scores::{Method, Model, Property},
        sheet::{Sheet, row},
    },
    stats::{Estimate, holm, mean, rank_sum, signed_rank, spearman},
};

use split::{Split, number};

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
        let mut members = vec![Vec::new(); groups.len()];
        let mut last = ("", None);
        for (value, model) in valued.clone() {
            last = if last.0 == value { last } else { (value, split.group_of(value)) };
            last.1.inspect(|&group| members[group].push(model));
        }
        for (group, models) in groups.iter_mut().zip(members).filter(|(_, m)| !m.is_empty()) {
            group.add(study, target, &models);
        }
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
        return Ok((Source::Targets(property), Split::of(values)?));
    }
    let slot = study.scores.labels.iter().position(|label| label == column).ok_or("it is empty")?;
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
            Ok((_, split)) if !is_asked && split.names().len() < 2 => continue,
            Ok(prepared) => prepared,
            Err(_) if !is_asked => continue,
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
        let caption = format!(
            "Mean DockQ over {which}; their number is in brackets. Bars are 95% intervals."
        );
        section.heading(column);
        let (figure, numbers) =
            (figure(column, &names, drawn(&all)), numbers(column, &names, &all));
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

fn numbers(column: &str, names: &[String], all: &[Outcome]) -> Sheet {
    let mut sheet = Sheet::new(
        "column,group,method,targets,models,spearman,top_dockq,top_low,top_high,best_dockq,best_low,\
         best_high,mean_dockq,mean_low,mean_high,success,success_low,success_high",
    );
    for Outcome { method, groups, trend } in all {
        for (name, g) in names.iter().zip(groups) {
            sheet.push(row![
                column,
                name,
                method.name,
                g.targets.len(),
                g.models,
                trend,
                g.estimates
            ]);
        }
    }
    sheet
}

fn test_table(column: &str, names: &[String], all: &[Outcome], sheet: &mut Sheet) -> Grid {
    let numbers = ["Top-ranked", "95% interval", "Against", "95% interval", "p", "Corrected p"];
    let mut grid = Grid::new(&["Method", "Group", "Against"], &numbers);
    for Outcome { method, groups, .. } in all {
        let pairs = (0..groups.len()).array_combinations();
        let tests =
            pairs.filter_map(|[a, b]| Some(([a, b], groups[a].test(&groups[b])?))).collect_vec();
        let corrected = holm(&tests.iter().map(|(_, (_, p))| *p).collect_vec());
        for ((pair, (test, p)), p_holm) in tests.into_iter().zip(corrected) {
            let ([a, b], tops) = (pair.map(|g| &names[g]), pair.map(|g| groups[g].estimates[0]));
            sheet.push(row![
                column,
                method.name,
                a,
                b,
                tops[0].mean - tops[1].mean,
                test,
                p,
                p_holm
            ]);
            let mut row = vec![method.name.clone(), a.clone(), b.clone()];
            row.extend(tops.into_iter().flat_map(|top| [decimal(top.mean), interval(top)]));
            grid.rows.push([row, vec![p_value(p), p_value(p_holm)]].concat());
        }
    }
    grid
}

fn figure(column: &str, names: &[String], all: &[Outcome]) -> Figure {
    let estimates =
        all.iter().flat_map(|outcome| &outcome.groups).flat_map(|g| g.estimates.first_chunk());
    let x =
        Axis::from_zero("Mean DockQ", estimates.flat_map(|[top, best]| [reach(top)[1], best.mean]));
    let panel = |Outcome { method, groups, .. }: &Outcome| {
        let label = |(name, g): (&String, &Group)| format!("{name} ({})", whole(g.targets.len()));
        let mut panel =
            Panel::new(&method.name, x.clone(), Axis::rows(names.iter().zip(groups).map(label)));
        for (row, group) in groups.iter().enumerate() {
            let Some(&[top, best]) = group.estimates.first_chunk() else { continue };
            panel.points([(best.mean, row as f64)], Shape::Ring, RED);
            dot_in_row(&mut panel, row, top, BLUE);
        }
        panel
    };
    let pick =
        if all.iter().any(|outcome| outcome.method.is_ranked) { "Top-ranked" } else { "Random" };
    let width = if all.len() > 2 { 190.0 } else { 320.0 };
    Figure::new(all.iter().map(panel), (width, rows_height(names.len()))).legend([
        Key::text(&format!("By {column}:")),
        Key::line(&format!("{pick} model"), Stroke::Bold, BLUE).marked(Shape::Dot),
        Key::point("Best model", Shape::Ring, RED),
    ])
}
