//! Rankers side by side, and `summary.csv`.

mod quality;

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Section, Study,
    charts::{dot_in_row, reach, rows_height},
    drawn,
    section::Grid,
};
use crate::{
    plot::{
        Axis, Figure, Key, Panel, Shape, Stroke,
        palette::{self, AMBER, BLUE, GREY, RED},
    },
    report::{
        ReportError,
        format::{decimal, interval, whole},
        scores::{Method, RankColumn, Trial},
        sheet::{Sheet, row},
    },
    stats::{Estimate, mean},
};

use quality::{Pick, Quality};

struct Assessment<'a> {
    method: &'a Method,
    random: f64,
    oracle: Pick,
    /// For each ranker, if the method has it.
    qualities: Vec<(&'a RankColumn, Option<Quality>)>,
}

impl<'a> Assessment<'a> {
    fn of(study: &Study<'a>, method: &'a Method) -> Self {
        let rankers =
            study.scores.rankers.iter().sorted_by_key(|r| r.needs_reference).collect_vec();
        Self {
            method,
            random: mean(method.per_target(Trial::mean)).unwrap_or(0.0),
            oracle: Pick::of(study, method, None),
            qualities: rankers
                .into_par_iter()
                .map(|r| (r, Quality::of(study, method, r)))
                .collect(),
        }
    }

    /// Each available ranker with its row in the figures.
    fn available(&self) -> impl Iterator<Item = (usize, &'a RankColumn, &Quality)> {
        let rows = self.qualities.iter().enumerate();
        rows.filter_map(|(row, (ranker, quality))| Some((row, *ranker, quality.as_ref()?)))
    }

    fn axis(&self) -> Axis {
        Axis::rows(self.qualities.iter().map(|(ranker, _)| label(ranker)))
    }
}

fn label(ranker: &RankColumn) -> String {
    format!("{}{}", ranker.name, if ranker.needs_reference { " *" } else { "" })
}

pub(super) fn section(study: &Study) -> Result<Section, ReportError> {
    let mut section = Section::new("rankers", "Rankers");
    let all = study.each(|method| Assessment::of(study, method));
    section.sheet("summary", summary(&all));
    let ranked =
        all.iter().enumerate().filter(|(_, one)| one.available().next().is_some()).collect_vec();
    if ranked.is_empty() {
        section.text("The tables have no ranking score. Name one with --rank-by.");
        return Ok(section);
    }
    let bounds = match study.scores.rankers.iter().any(|ranker| ranker.needs_reference) {
        true => " Scores marked * need the reference: they are upper bounds, and no real rankers.",
        false => "",
    };
    let shown = drawn(&ranked);
    let numbers = || summary(shown.iter().map(|&(_, one)| one));
    let caption =
        format!("Mean DockQ of the model that each score picks, with its 95% interval.{bounds}");
    section.figure("rankers", picks(shown), numbers(), &caption)?;
    let caption = format!(
        "How each score follows DockQ. A pooled correlation mostly tells easy targets from hard \
         ones; choosing among one target's models takes a per-target one. The AUC is of acceptable \
         or better against incorrect.{bounds}"
    );
    section.figure("ranker_agreement", agreement(shown), numbers(), &caption)?;
    for (place, (_, one)) in shown.iter().enumerate() {
        let caption = format!(
            "{}. Correlations and AUC use the scored models. Each AUC is of that {} or better \
             against incorrect.{bounds}",
            one.method.name,
            one.method.classes.in_words()
        );
        section.table("summary", table(one), &caption);
        if place > 0 {
            section.fold(&one.method.name);
        }
    }
    Ok(section)
}

fn summary<'a>(all: impl IntoIterator<Item = &'a Assessment<'a>>) -> Sheet {
    let mut sheet = Sheet::new(
        "method,ranker,available,needs_reference,targets,ok,failed,missing,no_dockq,unmatched_files,\
         classes,mean_dockq,best_dockq,top_dockq,top_low,top_high,gap,gap_low,gap_high,\
         success_acceptable,success_medium,success_high,pooled_models,pooled_pearson,pooled_spearman,\
         correlated_targets,target_pearson,target_spearman,auc_acceptable,auc_medium,auc_high,\
         auc_multiclass",
    );
    for Assessment { method, random, oracle, qualities } in all {
        let c = method.counts;
        let counts =
            [method.trials.len(), c.ok, c.failed, c.missing, c.no_dockq, c.unmatched_files];
        let shared = row![counts, method.classes, random, oracle.top.mean];
        let picked = |pick: &Pick| row![pick.top, pick.gap, pick.success];
        for (ranker, quality) in qualities {
            let mut row = row![method.name, ranker.name, quality.is_some(), ranker.needs_reference];
            row.extend(shared.clone());
            if let Some(q) = quality {
                row.extend(picked(&q.pick));
                row.extend(row![
                    q.models,
                    q.pooled,
                    q.targets,
                    q.per_target,
                    q.auc,
                    q.multiclass_auc
                ]);
            }
            sheet.push(row);
        }
        sheet.push([row![method.name, "oracle", true, true], shared, picked(oracle)].concat());
    }
    sheet
}

fn table(one: &Assessment) -> Grid {
    let numbers = [
        "Top-ranked",
        "95% interval",
        "Gap to best",
        "Pooled Pearson",
        "Pooled Spearman",
        "Models",
        "Per-target Pearson",
        "Per-target Spearman",
        "Targets",
        "AUC acceptable",
        "AUC medium",
        "AUC high",
        "AUC multi-class",
    ];
    let mut grid = Grid::new(&["Ranker"], &numbers);
    for (ranker, quality) in &one.qualities {
        let mut row = vec![label(ranker)];
        match quality {
            Some(q) => {
                row.extend([
                    decimal(q.pick.top.mean),
                    interval(q.pick.top),
                    decimal(q.pick.gap.mean),
                ]);
                row.extend(q.pooled.map(decimal).into_iter().chain([whole(q.models)]));
                row.extend(q.per_target.map(decimal).into_iter().chain([whole(q.targets)]));
                row.extend(q.auc.into_iter().chain([q.multiclass_auc]).map(decimal));
            }
            None => row.push("not available".into()),
        }
        row.resize(1 + numbers.len(), String::new());
        grid.rows.push(row);
    }
    grid
}

fn picks(all: &[(usize, &Assessment)]) -> Figure {
    let extremes = |one: &Assessment| {
        let tops: Vec<Estimate> = one.available().map(|(.., quality)| quality.pick.top).collect();
        tops.iter().flat_map(reach).chain([one.random, one.oracle.top.mean]).collect_vec()
    };
    let x = Axis::around("Top-ranked DockQ", all.iter().flat_map(|(_, one)| extremes(one)));
    let panel = |(_, one): &(usize, &Assessment)| {
        let mut panel = Panel::new(&one.method.name, x.clone(), one.axis());
        panel.upright(one.random, GREY);
        panel.upright(one.oracle.top.mean, RED);
        for (row, ranker, quality) in one.available() {
            let color = if ranker.needs_reference { AMBER } else { BLUE };
            dot_in_row(&mut panel, row, quality.pick.top, color);
        }
        panel
    };
    let rankers = &all[0].1.qualities;
    let bound = rankers.iter().any(|(ranker, _)| ranker.needs_reference);
    let keys = [
        Some(Key::line("Random model", Stroke::Dashed, GREY)),
        Some(Key::line("Best model", Stroke::Dashed, RED)),
        bound.then(|| Key::point("* Needs the reference", Shape::Dot, AMBER)),
    ];
    let width = if all.len() > 2 { 210.0 } else { 340.0 };
    Figure::new(all.iter().map(panel), (width, rows_height(rankers.len())))
        .legend(keys.into_iter().flatten())
}

fn agreement(all: &[(usize, &Assessment)]) -> Figure {
    type Measure = fn(&Quality) -> Option<f64>;
    let measures: [(&str, f64, Measure); 3] = [
        ("Pooled Spearman", 0.0, |quality| quality.pooled[1]),
        ("Mean per-target Spearman", 0.0, |quality| quality.per_target[1]),
        ("ROC AUC", 0.5, |quality| quality.auc[0]),
    ];
    // Methods share a ranker's row, each a little lower than the last.
    let step = 0.6 / all.len() as f64;
    let panel = |(title, chance, measure): (&str, f64, Measure)| {
        let series = all.iter().zip(0..).map(|((_, one), order)| {
            let offset = step * (f64::from(order) + 0.5) - 0.3;
            one.available()
                .filter_map(|(row, _, q)| Some((measure(q)?, row as f64 + offset)))
                .collect_vec()
        });
        let series = series.collect_vec();
        let values = series.iter().flatten().map(|&(x, _)| x).chain([chance, 1.0]);
        let mut panel = Panel::new("", Axis::around(title, values), all[0].1.axis());
        panel.upright(chance, GREY);
        for (points, &(place, _)) in series.into_iter().zip(all) {
            panel.points(points, Shape::series(place), palette::series(place));
        }
        panel
    };
    let key = |&(place, one): &(usize, &Assessment)| {
        Key::point(&one.method.name, Shape::series(place), palette::series(place))
    };
    let height = rows_height(all[0].1.qualities.len()) * (1.0 + 0.08 * all.len() as f64);
    Figure::new(measures.map(panel), (210.0, height)).legend(all.iter().map(key))
}
