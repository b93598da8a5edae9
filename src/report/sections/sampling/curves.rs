//! One method's sampling curves, averaged over the targets.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use crate::{
    report::{
        scores::{Method, RankColumn, Trial},
        sections::Study,
    },
    stats::{Draw, Estimate, Ranking, slope},
};

/// Every k up to this is written; beyond it, round ones.
const EVERY_SIZE_UP_TO: usize = 1_000;
const DRAWS: [Draw; 2] = [Draw::WithoutReplacement, Draw::WithReplacement];
const ORACLE: &str = "oracle";

/// One method's sample sizes, each ascending.
pub(super) struct Sizes {
    pub written: Vec<usize>,
    /// These two stop at the usual number of models, past which a curve is flat for want of them.
    pub plotted: Vec<usize>,
    doublings: Vec<usize>,
}

impl Sizes {
    fn of(method: &Method) -> Self {
        let most = method.trials.iter().map(|trial| trial.models.len()).max().unwrap_or(1);
        let usual = method.usual_size();
        let decades =
            |steps: Vec<usize>| iproduct!(0..8, steps).map(|(d, step)| step * 10usize.pow(d));
        let up_to = |end: usize, sizes: Vec<usize>| -> Vec<usize> {
            sizes.into_iter().filter(|&k| k < end).chain([end]).sorted().dedup().collect()
        };
        let plotted = up_to(
            usual,
            decades(vec![1, 2, 3, 5]).chain([4].into_iter().filter(|_| usual < 10)).collect(),
        );
        let doublings = up_to(usual, (0..30).map(|power| 1 << power).collect());
        let round = decades((10..100).collect()).chain(doublings.iter().copied());
        Self {
            written: up_to(most, (1..=EVERY_SIZE_UP_TO).chain(round).collect()),
            plotted,
            doublings,
        }
    }
}

/// The mean over targets for one ranker and one way to draw.
pub(super) struct Curve<'a> {
    pub ranker: &'a str,
    pub draw: Draw,
    /// At the written sizes.
    pub means: Vec<f64>,
    /// Only for the curves that are drawn.
    pub plotted: Vec<(usize, Estimate)>,
    pub slope: Option<Estimate>,
}

pub(super) struct Sampling<'a> {
    pub method: &'a Method,
    pub sizes: Sizes,
    pub curves: Vec<Curve<'a>>,
}

impl<'a> Sampling<'a> {
    pub fn of(study: &Study<'a>, method: &'a Method) -> Self {
        let sizes = Sizes::of(method);
        let rankers = study.scores.rankers.iter().filter(|ranker| ranker.is_available(method));
        let rankers = std::iter::once(None).chain(rankers.map(Some)).collect_vec();
        let curves =
            rankers.into_par_iter().flat_map_iter(|r| curves(study, method, &sizes, r)).collect();
        Self { method, sizes, curves }
    }

    /// The best-of-k curve and the main ranker's, as the figures draw them.
    pub fn shown(&self) -> [Option<&Curve<'a>>; 2] {
        let mut shown = self.curves.iter().filter(|curve| !curve.plotted.is_empty());
        [shown.next(), shown.next()]
    }
}

/// Both curves of a ranker, or of the oracle.
fn curves<'a>(
    study: &Study,
    method: &Method,
    sizes: &Sizes,
    ranker: Option<&'a RankColumn>,
) -> [Curve<'a>; 2] {
    let rank = |trial: &Trial| match ranker {
        Some(ranker) => ranker.rank(&trial.models),
        None => Ranking::by_score(&trial.dockq),
    };
    let rankings = method.trials.iter().map(rank).collect_vec();
    let logs = sizes.doublings.iter().map(|&k| (k as f64).log2()).collect_vec();
    DRAWS.map(|draw| {
        let is_main = ranker.is_none_or(|ranker| ranker.slot == study.scores.rankers[0].slot);
        let plotted = if is_main && draw == study.options.draw { &sizes.plotted[..] } else { &[] };
        let (mut sums, mut slopes) = (vec![0.0; sizes.written.len()], Vec::new());
        let mut columns = vec![Vec::new(); plotted.len()];
        for (trial, ranking) in method.trials.iter().zip(&rankings) {
            let values = ranking.curve(&trial.dockq, &sizes.written, draw);
            let at = |k: &usize| values[sizes.written.partition_point(|size| size < k)];
            sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += value);
            columns.iter_mut().zip(plotted).for_each(|(column, k)| column.push(at(k)));
            slopes.extend(slope(&logs, &sizes.doublings.iter().map(at).collect_vec()));
        }
        columns.extend((!slopes.is_empty()).then_some(slopes));
        let estimates = study.bootstrap.means(&columns);
        Curve {
            ranker: ranker.map_or(ORACLE, |ranker| &ranker.name),
            draw,
            means: sums.iter().map(|sum| sum / method.trials.len() as f64).collect(),
            slope: estimates.get(plotted.len()).copied(),
            plotted: plotted.iter().copied().zip(estimates).collect(),
        }
    })
}
