//! Best-of-k and top-ranked curves.

mod curves;

use super::{
    Section, Study,
    charts::{band, curve, curve_key, multiples, reach},
    drawn,
    section::Grid,
};
use crate::{
    plot::{
        Axis, Figure, Panel, Shape,
        palette::{self, BLUE, RED},
    },
    report::{
        ReportError,
        format::{ABSENT, decimal, interval, whole},
        sheet::{Sheet, row},
    },
    stats::Draw,
};

use curves::{Curve, Sampling};

/// Overlaid bands hide each other beyond this many methods.
const MAX_BANDS: usize = 3;

pub(super) fn section(study: &Study) -> Result<Section, ReportError> {
    let mut section = Section::new("sampling", "Sampling");
    let all = study.each(|method| Sampling::of(study, method));
    section.sheet("sampling", numbers(&all));
    section.sheet("slopes", slope_numbers(&all));
    if all.iter().all(|sampling| sampling.sizes.plotted.len() < 2) {
        section.text("Most targets have one model, so there is no sampling curve to draw.");
        return Ok(section);
    }
    let how = match study.options.draw {
        Draw::WithReplacement => "with replacement",
        Draw::WithoutReplacement => "without replacement; a target with fewer uses all that it has",
    };
    section.text(&format!(
        "What more models buy: the exact expected DockQ of the best and of the top-ranked among k \
         random models, drawn {how}. The gap between the two is what ranking loses."
    ));
    let shown = drawn(&all);
    if shown.len() > 1 {
        let bands = if shown.len() <= MAX_BANDS { " Bands are 95% intervals." } else { "" };
        let caption = format!("Mean DockQ over the targets.{bands}");
        section.figure("sampling_overview", overview(shown), plotted_numbers(shown), &caption)?;
    }
    let caption = "Mean DockQ over the targets. Bands are 95% intervals.";
    section.figure("sampling_curves", by_method(shown), plotted_numbers(shown), caption)?;
    section.heading("Gain per doubling");
    let caption = "DockQ gained by each doubling of the number of models: the least-squares slope \
                   against log\u{2082} k.";
    section.table("slopes", slope_table(&all), caption);
    Ok(section)
}

fn numbers(all: &[Sampling]) -> Sheet {
    let mut sheet = Sheet::new("method,ranker,replacement,k,dockq");
    for Sampling { method, sizes, curves } in all {
        for curve in curves {
            for (k, dockq) in sizes.written.iter().zip(&curve.means) {
                sheet.push(row![
                    method.name,
                    curve.ranker,
                    curve.draw == Draw::WithReplacement,
                    k,
                    dockq
                ]);
            }
        }
    }
    sheet
}

fn plotted_numbers(all: &[Sampling]) -> Sheet {
    let mut sheet = Sheet::new("method,ranker,replacement,k,dockq,low,high,short_targets");
    for Sampling { method, curves, .. } in all {
        for curve in curves {
            let replacement = curve.draw == Draw::WithReplacement;
            for (k, dockq) in &curve.plotted {
                sheet.push(row![
                    method.name,
                    curve.ranker,
                    replacement,
                    k,
                    dockq,
                    method.short_of(*k)
                ]);
            }
        }
    }
    sheet
}

fn slope_numbers(all: &[Sampling]) -> Sheet {
    let mut sheet = Sheet::new("method,ranker,replacement,up_to_k,short_targets,slope,low,high");
    for Sampling { method, curves, .. } in all {
        let (usual, short) = (method.usual_size(), method.short_of(method.usual_size()));
        for Curve { ranker, draw, slope, .. } in curves {
            sheet.push(row![
                method.name,
                ranker,
                *draw == Draw::WithReplacement,
                usual,
                short,
                slope
            ]);
        }
    }
    sheet
}

fn slope_table(all: &[Sampling]) -> Grid {
    let numbers = [
        "Best of k",
        "95% interval",
        "Top-ranked",
        "95% interval",
        "Up to k",
        "Targets with fewer",
    ];
    let mut grid = Grid::new(&["Method"], &numbers);
    for sampling in all {
        let (method, mut row) = (sampling.method, vec![sampling.method.name.clone()]);
        for slope in sampling.shown().map(|curve| curve?.slope) {
            row.extend([decimal(slope.map(|s| s.mean)), slope.map_or(ABSENT.into(), interval)]);
        }
        row.extend([method.usual_size(), method.short_of(method.usual_size())].map(whole));
        grid.rows.push(row);
    }
    grid
}

/// An empty panel that holds all these curves, and their bands if asked.
fn frame(title: &str, all: &[Sampling], with_bands: bool) -> Panel {
    let points = || all.iter().flat_map(|s| &s.curves).flat_map(|curve| &curve.plotted);
    let heights = points().flat_map(|(_, y)| if with_bands { reach(y) } else { [y.mean; 2] });
    let most = points().map(|&(k, _)| k).max().unwrap_or(1);
    Panel::new(title, Axis::counts("Models sampled, k", most), Axis::around("Mean DockQ", heights))
}

fn overview(all: &[Sampling]) -> Figure {
    let with_bands = all.len() <= MAX_BANDS;
    let panel = |(which, title): (usize, &str)| {
        let mut panel = frame(title, all, with_bands);
        let lines =
            all.iter().enumerate().filter_map(|(i, s)| Some((i, &s.shown()[which]?.plotted)));
        if with_bands {
            lines.clone().for_each(|(i, line)| band(&mut panel, line, palette::series(i)));
        }
        lines
            .rev()
            .for_each(|(i, line)| curve(&mut panel, line, Shape::series(i), palette::series(i)));
        panel
    };
    let count = if all.iter().any(|sampling| sampling.method.is_ranked) { 2 } else { 1 };
    let panels = ["Best of k", "Top-ranked of k"].into_iter().enumerate().take(count).map(panel);
    let key = |(i, s): (usize, &Sampling)| {
        curve_key(&s.method.name, Shape::series(i), palette::series(i))
    };
    Figure::new(panels, (400.0, 300.0)).legend(all.iter().enumerate().map(key))
}

fn by_method(all: &[Sampling]) -> Figure {
    let styles = [(Shape::Ring, RED), (Shape::Dot, BLUE)];
    let panel = |sampling: &Sampling| {
        let mut panel = frame(&sampling.method.name, all, true);
        let lines = sampling.shown().into_iter().flatten().zip(styles);
        lines.clone().for_each(|(line, (_, color))| band(&mut panel, &line.plotted, color));
        lines.for_each(|(line, (shape, color))| curve(&mut panel, &line.plotted, shape, color));
        panel
    };
    let ranker = all.iter().find_map(|sampling| sampling.shown()[1]);
    let labels =
        [Some("Best of k".into()), ranker.map(|c| format!("Top-ranked of k, by {}", c.ranker))];
    let keys = labels.into_iter().flatten().zip(styles);
    multiples(all.iter().map(panel))
        .legend(keys.map(|(label, (shape, color))| curve_key(&label, shape, color)))
}
