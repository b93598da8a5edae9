//! The share of targets with a good model among the top few.

use itertools::{Itertools, iproduct};

use super::{Section, Study, charts::multiples, drawn};
use crate::{
    plot::{Axis, Color, Key, Panel, palette::ramp},
    report::{
        Classes, ReportError,
        scores::{BANDS, CLASSES, Method},
        sheet::{Sheet, row},
    },
    stats::Estimate,
};

const DEPTHS: [(&str, usize); 5] =
    [("1", 1), ("5", 5), ("10", 10), ("25", 25), ("all", usize::MAX)];

/// For each depth, and for acceptable, medium and high in turn, the share that reaches it.
fn rates(study: &Study, method: &Method, classes: Classes) -> Vec<Estimate> {
    let column = |((_, depth), least)| {
        method.per_target(|t| t.ranking.success(depth, |m| t.models[m].class(classes) >= least))
    };
    study.bootstrap.means(&iproduct!(DEPTHS, 1..CLASSES.len()).map(column).collect_vec())
}

fn color(band: usize) -> Color {
    ramp([0.25, 0.6, 1.0][band])
}

fn panel((method, rates): &(&Method, Vec<Estimate>)) -> Panel {
    let order = if method.is_ranked { "Top-ranked models" } else { "Random models" };
    let x = Axis::columns(order, DEPTHS.map(|(name, _)| name));
    let mut panel = Panel::new(&method.name, x, Axis::linear("Targets (%)", 0.0, 100.0));
    for (x, rates) in (0..).map(f64::from).zip(rates.chunks(BANDS.len())) {
        for (band, rate) in rates.iter().enumerate() {
            panel.block((x - 0.36, 0.0), (x + 0.36, 100.0 * rate.mean), color(band));
        }
    }
    panel
}

fn key(classes: Classes, band: usize) -> Key {
    let label = match classes {
        Classes::Capri => format!("CAPRI {}", CLASSES[band + 1]),
        Classes::DockqBands => format!("DockQ \u{2265} {:.2} ({})", BANDS[band], CLASSES[band + 1]),
    };
    Key::block(&label, color(band))
}

pub(super) fn section(study: &Study) -> Result<Section, ReportError> {
    let mut section = Section::new("success", "Success");
    for (name, classes) in
        [("success_capri", Classes::Capri), ("success_dockq", Classes::DockqBands)]
    {
        let is_known =
            |method: &Method| classes == Classes::DockqBands || method.classes == classes;
        let all =
            study.each(|method| is_known(method).then(|| (method, rates(study, method, classes))));
        let all = all.into_iter().flatten().collect_vec();
        if all.is_empty() {
            continue;
        }
        let mut sheet = Sheet::new("method,ranker,classes,top,at_least,success,low,high");
        for (method, rates) in &all {
            let ranker = study.scores.ranker_of(method);
            for (((depth, _), least), rate) in iproduct!(DEPTHS, &CLASSES[1..]).zip(rates) {
                sheet.push(row![method.name, ranker, classes, depth, least, rate]);
            }
        }
        let keys = (0..BANDS.len()).map(|band| key(classes, band));
        let caption = format!(
            "The share of targets with a model of each {} or better among the top 1, 5, 10, 25 and \
             all. Tied models count by their expectation.",
            classes.in_words()
        );
        section.figure(
            name,
            multiples(drawn(&all).iter().map(panel)).legend(keys),
            sheet,
            &caption,
        )?;
        if classes == Classes::DockqBands && study.board.classes == Classes::Capri {
            section.fold("By DockQ band");
        }
    }
    Ok(section)
}
