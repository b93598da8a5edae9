//! What goes wrong in the top-ranked models: the site, the pose, or the loops.

use itertools::Itertools;

use super::{
    Section, Study,
    charts::{multiples, rows_height},
    drawn,
};
use crate::{
    plot::{
        Axis, Color, Figure, Key, Panel,
        palette::{AMBER, BLUE, PALE, RED},
    },
    report::{
        ReportError,
        scores::{BANDS, EPITOPE, FIRST_LOOP, Method, Model, Trial},
        sheet::{Sheet, row},
    },
    stats::{mean, quantiles},
};

/// The least epitope F1 of a model on the right site.
const RIGHT_EPITOPE: f64 = 0.5;
const OUTCOMES: [(&str, &str, Color); 4] = [
    ("acceptable", "Acceptable or better", BLUE),
    ("wrong_pose", "Right epitope, wrong pose", AMBER),
    ("wrong_epitope", "Wrong epitope", RED),
    ("unscored", "Failed or missing", PALE),
];
const LOOPS: [&str; 6] = ["H1", "H2", "H3", "L1", "L2", "L3"];

pub(super) fn section(study: &Study) -> Result<Section, ReportError> {
    let mut section = Section::new("mistakes", "What goes wrong");
    epitopes(study, &mut section)?;
    loops(study, &mut section)?;
    Ok(section)
}

/// Its place in [`OUTCOMES`].
fn outcome(model: &Model) -> usize {
    match model.is_ok() {
        true if model.dockq >= BANDS[0] => 0,
        true if model.number(EPITOPE) >= RIGHT_EPITOPE => 1,
        true => 2,
        false => 3,
    }
}

fn epitopes(study: &Study, section: &mut Section) -> Result<(), ReportError> {
    let is_known = |method: &Method| {
        let mut wrong = method.models().filter(|model| model.is_ok() && model.dockq < BANDS[0]);
        method.models().any(|m| !m.number(EPITOPE).is_nan())
            && wrong.all(|m| !m.number(EPITOPE).is_nan())
    };
    let shares = |method: &Method| {
        let share =
            |trial: &Trial, which| mean(trial.leaders().map(|m| f64::from(outcome(m) == which)));
        let column = |which| method.per_target(|trial| share(trial, which).unwrap_or(0.0));
        study.bootstrap.means(&(0..OUTCOMES.len()).map(column).collect_vec())
    };
    let all = study.each(|method| is_known(method).then(|| (method, shares(method))));
    let all = all.into_iter().flatten().collect_vec();
    if all.is_empty() {
        return Ok(());
    }
    let mut sheet = Sheet::new("method,ranker,outcome,share,low,high");
    for (method, shares) in &all {
        for ((name, ..), share) in OUTCOMES.iter().zip(shares) {
            sheet.push(row![method.name, study.scores.ranker_of(method), name, share]);
        }
    }
    let names = Axis::rows(drawn(&all).iter().map(|(method, _)| &method.name));
    let mut panel = Panel::new("", Axis::linear("Targets (%)", 0.0, 100.0), names);
    for (y, (_, shares)) in (0..).map(f64::from).zip(drawn(&all)) {
        shares.iter().zip(OUTCOMES).fold(0.0, |from, (share, (.., color))| {
            panel.block((from, y - 0.38), (from + 100.0 * share.mean, y + 0.38), color);
            from + 100.0 * share.mean
        });
    }
    let keys = OUTCOMES.map(|(_, label, color)| Key::block(label, color));
    let figure = Figure::new([panel], (380.0, rows_height(drawn(&all).len()))).legend(keys);
    let caption = format!(
        "Each target's top-ranked model. Below a DockQ of {}, it is on the right epitope if its \
         epitope F1 is at least {RIGHT_EPITOPE}.",
        BANDS[0]
    );
    Ok(section.figure("epitope", figure, sheet, &caption)?)
}

/// One loop's RMSD over the targets that have it.
struct LoopError {
    /// Its place in [`LOOPS`].
    index: usize,
    targets: usize,
    quantiles: [f64; 5],
}

fn loop_errors(method: &Method) -> Vec<LoopError> {
    let describe = |index: usize| {
        let of_top = |trial: &Trial| {
            let scored = trial.leaders().filter(|model| model.is_ok());
            mean(scored.map(|model| model.number(FIRST_LOOP + index)).filter(|x| !x.is_nan()))
        };
        let errors = method.trials.iter().filter_map(of_top).collect_vec();
        let targets = errors.len();
        Some(LoopError {
            index,
            targets,
            quantiles: quantiles(errors, [0.05, 0.25, 0.5, 0.75, 0.95])?,
        })
    };
    (0..LOOPS.len()).filter_map(describe).collect()
}

fn loops(study: &Study, section: &mut Section) -> Result<(), ReportError> {
    let mut all = study.each(|method| (method, loop_errors(method)));
    all.retain(|(_, loops)| !loops.is_empty());
    if all.is_empty() {
        return Ok(());
    }
    let mut sheet = Sheet::new("method,ranker,cdr,targets,q05,q25,median,q75,q95");
    for (method, loops) in &all {
        for LoopError { index, targets, quantiles } in loops {
            let ranker = study.scores.ranker_of(method);
            sheet.push(row![method.name, ranker, LOOPS[*index], targets, quantiles]);
        }
    }
    let worst = drawn(&all).iter().flat_map(|(_, loops)| loops).map(|error| error.quantiles[4]);
    let y = Axis::from_zero("Backbone RMSD (\u{c5})", worst);
    let panel = |(method, loops): &(&Method, Vec<LoopError>)| {
        let mut panel = Panel::new(&method.name, Axis::columns("CDR", LOOPS), y.clone());
        loops.iter().for_each(|error| panel.whiskers(error.index as f64, error.quantiles));
        panel
    };
    let caption = "Each CDR's RMSD in the targets' top-ranked models: the median, the quartiles, and \
                   the 5th and 95th percentiles.";
    Ok(section.figure("cdr_rmsd", multiples(drawn(&all).iter().map(panel)), sheet, caption)?)
}
