//! How each target's models spread.

use itertools::Itertools;

use super::{
    Section, Study,
    charts::{Cloud, multiples, unit_axis},
    drawn,
};
use crate::{
    plot::{
        Axis, Color, Figure, Key, Panel, Shape,
        palette::{GREY, RED, ramp},
    },
    report::{
        ReportError,
        format::slugs,
        scores::{BANDS, Method, Trial},
        sheet::{Sheet, row},
    },
    stats::standard_deviation,
};

const BINS: usize = 40;
/// The share of a target's models from which a bin takes each shade.
const SHADES: [(f64, &str); 4] = [
    (0.0, "under 3%"),
    (0.03, "3\u{2013}10%"),
    (0.1, "10\u{2013}30%"),
    (0.3, "30% of the models or more"),
];
const STRIPS_PER_PANEL: usize = 64;
const STRIP_WIDTH: f64 = 14.0;
/// The most strips for one method, and for all together; past them, evenly spaced targets are drawn.
const MAX_STRIPS: (usize, usize) = (448, 2_400);

struct Strip<'a> {
    target: &'a str,
    trial: &'a Trial,
    counts: [usize; BINS],
}

fn shade(level: usize) -> Color {
    ramp(0.2 + 0.22 * level as f64)
}

/// The easiest target first.
fn strips<'a>(study: &'a Study, method: &'a Method) -> Vec<Strip<'a>> {
    let means = method.per_target(Trial::mean);
    let order = (0..means.len()).sorted_by(|&a, &b| means[b].total_cmp(&means[a])).collect_vec();
    let count = order.len().min(MAX_STRIPS.0).min(MAX_STRIPS.1 / drawn(&study.methods).len());
    let strip = |place: usize| {
        let target = order[place * order.len() / count];
        let (trial, mut counts) = (&method.trials[target], [0; BINS]);
        trial.dockq.iter().for_each(|q| counts[((q * BINS as f64) as usize).min(BINS - 1)] += 1);
        Strip { target: &study.scores.targets[target], trial, counts }
    };
    (0..count).map(strip).collect()
}

fn panel(title: &str, strips: &[Strip], places: usize, is_ranked: bool) -> Panel {
    let names = strips.iter().map(|strip| strip.target).pad_using(places, |_| "");
    let mut panel = Panel::new(title, Axis::columns("", names), unit_axis("DockQ"));
    panel.level(BANDS[0], GREY);
    let places = || (0..).map(f64::from).zip(strips);
    for (x, Strip { trial, counts, .. }) in places() {
        let share = |count: usize| count as f64 / trial.dockq.len() as f64;
        let level =
            |count| SHADES.iter().rposition(|&(least, _)| count > 0 && share(count) >= least);
        let mut from = 0.0;
        for (bins, level) in counts.map(level).into_iter().dedup_with_count() {
            let to = from + bins as f64 / BINS as f64;
            level.inspect(|&level| panel.block((x - 0.4, from), (x + 0.4, to), shade(level)));
            from = to;
        }
    }
    if is_ranked {
        panel.points(places().map(|(x, strip)| (x, strip.trial.top())), Shape::Diamond, RED);
    }
    panel
}

fn figure(method: &Method, strips: &[Strip]) -> Figure {
    let places = strips.len().div_ceil(strips.len().div_ceil(STRIPS_PER_PANEL));
    let panels =
        strips.chunks(places).map(|part| panel(&method.name, part, places, method.is_ranked));
    let shades =
        SHADES.iter().enumerate().map(|(level, (_, label))| Key::block(label, shade(level)));
    let top = method.is_ranked.then(|| Key::point("Top-ranked", Shape::Diamond, RED));
    let width = (STRIP_WIDTH * places as f64).max(240.0);
    Figure::new(panels, (width, 180.0)).legend(top.into_iter().chain(shades))
}

fn numbers(method: &Method, strips: &[Strip]) -> Sheet {
    let mut sheet = Sheet::new("method,target,top_dockq,dockq_from,dockq_to,models");
    for Strip { target, trial, counts } in strips {
        let top = method.is_ranked.then(|| trial.top());
        for (bin, count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            let ends = [bin, bin + 1].map(|edge| edge as f64 / BINS as f64);
            sheet.push(row![method.name, target, top, ends, count]);
        }
    }
    sheet
}

pub(super) fn section(study: &Study) -> Result<Section, ReportError> {
    let mut section = Section::new("distributions", "Target by target");
    let methods = drawn(&study.methods);
    let names = slugs(methods.iter().map(|method| method.name.as_str()));
    for (place, (method, name)) in methods.iter().zip(names).enumerate() {
        let strips = strips(study, method);
        let which = match strips.len() < method.trials.len() {
            true => format!("{} evenly spaced targets", strips.len()),
            false => "each target".to_owned(),
        };
        let caption = format!(
            "The DockQ of the models of {which}, in order of the mean. A model is acceptable above \
             the dashed line."
        );
        let (figure, numbers) = (figure(method, &strips), numbers(method, &strips));
        section.figure(&format!("distribution_{name}"), figure, numbers, &caption)?;
        if place > 0 {
            section.fold(&method.name);
        }
    }
    spread(study, &mut section)?;
    Ok(section)
}

fn spread(study: &Study, section: &mut Section) -> Result<(), ReportError> {
    let mut sheet = Sheet::new("method,target,mean_dockq,sd_dockq");
    let mut all = Vec::new();
    for method in &study.methods {
        let mut points = Vec::new();
        for (target, trial) in study.scores.targets.iter().zip(&method.trials) {
            let point = standard_deviation(&trial.dockq).map(|spread| (trial.mean(), spread));
            point.inspect(|(mean, spread)| sheet.push(row![method.name, target, mean, spread]));
            points.extend(point);
        }
        all.extend((!points.is_empty()).then_some((&method.name, points)));
    }
    if all.is_empty() {
        return Ok(());
    }
    let spreads = drawn(&all).iter().flat_map(|(_, points)| points).map(|&(_, spread)| spread);
    let (y, mut clouds) = (Axis::from_zero("Standard deviation", spreads).padded(), Vec::new());
    let panel = |(name, points): &(&String, Vec<_>)| {
        let mut panel = Panel::new(name, unit_axis("Mean DockQ"), y.clone());
        clouds.push(Cloud::draw(&mut panel, points));
        panel
    };
    let figure = multiples(drawn(&all).iter().map(panel)).legend(Cloud::keys(&clouds, "targets"));
    section.heading("Spread against difficulty");
    let caption = "The standard deviation of each target's DockQ against its mean. Sampling can only \
                   help a target whose models differ.";
    Ok(section.figure("spread", figure, sheet, caption)?)
}
