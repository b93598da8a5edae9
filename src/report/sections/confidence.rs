//! The main ranker's score against DockQ.

use itertools::Itertools;

use super::{
    Section, Study,
    charts::{Cloud, multiples, unit_axis},
    drawn,
};
use crate::{
    plot::{Axis, Panel, palette::GREY},
    report::{
        ReportError,
        scores::BANDS,
        sheet::{Sheet, row},
    },
    stats::quantiles,
};

/// A score this many times the width of the middle 80% outside it is left off the axis.
const FAR: f64 = 30.0;

/// Drops the points that would squeeze the rest into a line, such as AlphaFold 3's scores of
/// about -100 for a clash, and counts them.
fn drop_far(points: &mut Vec<(f64, f64)>) -> usize {
    let before = points.len();
    let middle = quantiles(points.iter().map(|&(x, _)| x).collect(), [0.1, 0.9]);
    if let Some([low, high]) = middle.filter(|[low, high]| low < high) {
        let room = FAR * (high - low);
        points.retain(|(x, _)| (low - room..=high + room).contains(x));
    }
    before - points.len()
}

pub(super) fn section(study: &Study) -> Result<Section, ReportError> {
    let (mut section, ranker) =
        (Section::new("confidence", "Confidence"), &study.scores.rankers[0]);
    let mut sheet = Sheet::new("method,ranker,score,dockq,models");
    let (mut panels, mut clouds, mut far) = (Vec::new(), Vec::new(), 0);
    for method in drawn(&study.methods) {
        let points =
            method.models().filter(|m| m.is_ok()).map(|m| (m.number(ranker.slot), m.dockq));
        let mut points = points.filter(|(score, _)| !score.is_nan()).collect_vec();
        if points.is_empty() {
            continue;
        }
        far += drop_far(&mut points);
        let x = Axis::around(&ranker.name, points.iter().map(|&(score, _)| score));
        let mut panel = Panel::new(&method.name, x, unit_axis("DockQ"));
        let cloud = Cloud::draw(&mut panel, &points);
        for ((score, dockq), count) in &cloud.spots {
            sheet.push(row![method.name, ranker.name, score, dockq, count]);
        }
        panel.level(BANDS[0], GREY);
        panels.push(panel);
        clouds.push(cloud);
    }
    if !panels.is_empty() {
        let hidden =
            if far > 0 { format!(" Scores far off the axis: {far}.") } else { String::new() };
        let caption = format!(
            "Each scored model's DockQ against its {}. A model is acceptable above the dashed line.{hidden}",
            ranker.name
        );
        let figure = multiples(panels).legend(Cloud::keys(&clouds, "models"));
        section.figure("confidence", figure, sheet, &caption)?;
    }
    Ok(section)
}
