//! More seeds, or more samples of one seed?

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{
    Section, Study,
    charts::{band, curve, curve_key, multiples, reach},
    drawn,
};
use crate::{
    plot::{
        Axis, Panel, Shape,
        palette::{AMBER, GREEN},
    },
    report::{
        ReportError,
        scores::{Method, Trial},
        sheet::{Sheet, row},
    },
    stats::{Estimate, best_across_seeds, best_within_seed, quantiles},
};

/// The cost grows with the square of this.
const MAX_SIZE: usize = 25;

struct Seeds<'a> {
    method: &'a Method,
    targets: usize,
    /// One model from each of k seeds, and k samples of one seed.
    curves: [Vec<(usize, Estimate)>; 2],
}

/// The DockQ of the models whose seed is known. Pooled runs have different seeds.
fn by_seed(trial: &Trial) -> Vec<Vec<f64>> {
    let mut seeds = BTreeMap::<_, Vec<f64>>::new();
    for model in trial.models.iter().filter(|model| !model.seed.is_empty()) {
        seeds.entry((model.run, &model.seed)).or_default().push(model.dockq);
    }
    seeds.into_values().collect()
}

fn analyse<'a>(study: &Study, method: &'a Method) -> Option<Seeds<'a>> {
    // A target with nothing scored counts as 0 whatever its seeds were.
    let counts = |(target, trial): (usize, &Trial)| {
        let seeds = by_seed(trial);
        (!seeds.is_empty() || !trial.models.iter().any(|m| m.is_ok())).then_some((target, seeds))
    };
    let (targets, seeds): (Vec<_>, Vec<_>) =
        method.trials.iter().enumerate().filter_map(counts).unzip();
    let usual = |sizes: Vec<f64>| Some((quantiles(sizes, [0.5])?[0].ceil() as usize).min(MAX_SIZE));
    let known = seeds.iter().filter(|seeds| !seeds.is_empty());
    let seed_count = usual(known.map(|seeds| seeds.len() as f64).collect())?;
    let sample_count = usual(seeds.iter().flatten().map(|samples| samples.len() as f64).collect())?;
    let bootstrap = study.scores.bootstrap_of(targets);
    let estimate = |best: fn(&[Vec<f64>], usize) -> Vec<f64>, most: usize| {
        let rows = seeds.iter().map(|seeds| best(seeds, most)).collect_vec();
        let columns = (0..most).map(|k| rows.iter().map(|row| row[k]).collect_vec()).collect_vec();
        (1..).zip(bootstrap.means(&columns)).collect()
    };
    (seed_count.min(sample_count) > 1).then(|| Seeds {
        method,
        targets: seeds.len(),
        curves: [estimate(best_across_seeds, seed_count), estimate(best_within_seed, sample_count)],
    })
}

pub(super) fn section(study: &Study) -> Result<Section, ReportError> {
    let mut section = Section::new("seeds", "Seeds against samples");
    let all = study.each(|method| analyse(study, method)).into_iter().flatten().collect_vec();
    if all.is_empty() {
        return Ok(section);
    }
    let mut sheet = Sheet::new("method,varying,k,dockq,low,high,targets");
    for Seeds { method, targets, curves } in &all {
        for (varying, curve) in ["seeds", "samples"].iter().zip(curves) {
            curve.iter().for_each(|(k, y)| sheet.push(row![method.name, varying, k, y, targets]));
        }
    }
    let points = || drawn(&all).iter().flat_map(|seeds| seeds.curves.iter().flatten());
    let x = Axis::counts("Models sampled, k", points().map(|&(k, _)| k).max().unwrap_or(1));
    let y = Axis::around("Mean best DockQ", points().flat_map(|(_, y)| reach(y)));
    let styles = [(Shape::Dot, GREEN), (Shape::Square, AMBER)];
    let panel = |seeds: &Seeds| {
        let mut panel = Panel::new(&seeds.method.name, x.clone(), y.clone());
        for (line, (shape, color)) in seeds.curves.iter().zip(styles) {
            let spaced =
                line.iter().filter(|(k, _)| *k <= 5 || *k == 7 || k % 5 == 0 || *k == line.len());
            band(&mut panel, line, color);
            curve(&mut panel, &spaced.copied().collect_vec(), shape, color);
        }
        panel
    };
    let labels = ["One model from each of k seeds", "k samples of one seed"];
    let keys =
        labels.iter().zip(styles).map(|(label, (shape, color))| curve_key(label, shape, color));
    let caption = "The exact expected DockQ of the best of k models, where the seeds are known. Bands \
                   are 95% intervals.";
    section.figure(
        "seeds",
        multiples(drawn(&all).iter().map(panel)).legend(keys),
        sheet,
        caption,
    )?;
    Ok(section)
}
