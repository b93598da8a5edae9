//! One column's groups as numbers, as tests and as a figure.

use itertools::Itertools;

use super::{Group, MAX_SHOWN, Outcome};
use crate::{
    plot::{
        Axis, Figure, Key, Panel, Shape, Stroke,
        palette::{BLUE, RED},
    },
    report::{
        format::{decimal, interval, p_value, whole},
        sections::{
            charts::{dot_in_row, reach, rows_height},
            section::Grid,
        },
        sheet::{Sheet, row},
    },
    stats::holm,
};

pub(super) fn numbers(column: &str, names: &[String], all: &[Outcome]) -> Sheet {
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

pub(super) fn test_table(
    column: &str,
    names: &[String],
    all: &[Outcome],
    sheet: &mut Sheet,
) -> Grid {
    let numbers = ["Top-ranked", "95% interval", "The other", "95% interval", "p", "Corrected p"];
    let mut grid = Grid::new(&["Method", "Group", "Other group"], &numbers);
    for Outcome { method, groups, .. } in all {
        let pairs = (0..groups.len().min(MAX_SHOWN)).array_combinations();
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

pub(super) fn figure(column: &str, names: &[String], all: &[Outcome]) -> Figure {
    let estimates =
        all.iter().flat_map(|outcome| &outcome.groups).flat_map(|g| g.estimates.first_chunk());
    let x =
        Axis::from_zero("Mean DockQ", estimates.flat_map(|[top, best]| [reach(top)[1], best.mean]));
    let panel = |Outcome { method, groups, .. }: &Outcome| {
        let label = |(name, g): (&String, &Group)| format!("{name} ({})", whole(g.targets.len()));
        let mut panel =
            Panel::new(&method.name, x.clone(), Axis::rows(names.iter().zip(groups).map(label)));
        for (row, group) in groups.iter().enumerate().take(names.len()) {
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
