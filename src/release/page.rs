//! The release's own page.

use itertools::Itertools;
use minijinja::{context, value::Serde};

use super::{Manifest, card};
use crate::{
    curate::{Nearest, Properties, Selection},
    plot::{Axis, Figure, Key, Panel, PlotError, Shape, Stroke, page, palette},
};

/// The page lists no more targets than this; `targets.csv` has them all.
const MAX_ROWS: usize = 5000;

pub(super) fn html(
    manifest: &Manifest,
    selection: &Selection,
    rows: &[Properties],
) -> Result<String, PlotError> {
    let values = context!(
        facts => card::facts(manifest, selection, rows),
        funnel => funnel(manifest).html()?,
        identities => identities(manifest, selection).html()?,
        sizes => sizes(selection).html()?,
        rows => Serde(&rows[..rows.len().min(MAX_ROWS)]),
    );
    page::render(include_str!("page.html"), values)
}

pub(crate) fn funnel(manifest: &Manifest) -> Figure {
    let steps = manifest
        .funnel
        .steps()
        .map(|(rule, count, left)| (format!("{rule} (−{count})"), left as f64));
    let bars = [("candidates".to_owned(), manifest.funnel.candidates as f64)]
        .into_iter()
        .chain(steps)
        .collect_vec();
    Figure::new(
        [Panel::bars("Left after each rule", "Candidates", &bars)],
        (520.0, 24.0 * bars.len() as f64),
    )
}

fn identities(manifest: &Manifest, selection: &Selection) -> Figure {
    let columns = selection.targets.first().map_or(0, |target| target.nearest.len());
    let panels = (0..columns).filter_map(|column| {
        let rows: Vec<&Nearest> =
            selection.targets.iter().map(|target| &target.nearest[column]).collect();
        let values = rows.iter().filter_map(|row| Some(row.identity? * 100.0)).collect_vec();
        let (region, axis) = (&rows[0].region, Axis::linear("Highest identity (%)", 0.0, 100.0));
        let mut panel = Panel::histogram(region, axis, "Targets", &values, 20);
        if let Some(threshold) = manifest.protocol.leakage_threshold(region) {
            panel.upright(threshold * 100.0, palette::RED);
        }
        (!values.is_empty()).then_some(panel)
    });
    Figure::new(panels, (190.0, 110.0))
}

fn sizes(selection: &Selection) -> Figure {
    let names = selection.alternatives.iter().map(|row| row.regions).dedup().collect_vec();
    let panels = [(true, "Distinct antigens"), (false, "Any antigens")].map(|(distinct, title)| {
        let most = selection.alternatives.iter().map(|row| row.targets as f64).chain([1.0]);
        let mut panel = Panel::new(
            title,
            Axis::linear("Threshold (%)", 50.0, 100.0).padded(),
            Axis::from_zero("Targets", most),
        );
        panel.level(selection.targets.len() as f64, palette::GREY);
        for (series, &name) in names.iter().enumerate() {
            let rows = selection
                .alternatives
                .iter()
                .filter(|row| row.regions == name && row.antigen_redundancy == distinct);
            let points = rows.map(|row| (row.threshold * 100.0, row.targets as f64));
            panel.line(points.clone(), Stroke::Bold, palette::series(series));
            panel.points(points, Shape::series(series), palette::series(series));
        }
        panel
    });
    let keys = names.iter().enumerate().map(|(i, name)| {
        Key::line(name, Stroke::Bold, palette::series(i)).marked(Shape::series(i))
    });
    Figure::new(panels, (400.0, 240.0)).legend(keys.chain([Key::line(
        "this release",
        Stroke::Dashed,
        palette::GREY,
    )]))
}
