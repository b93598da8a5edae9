//! How well one score ranks one method's models.

use itertools::Itertools;

use crate::{
    report::{
        scores::{CLASSES, Method, Model, RankColumn},
        sections::Study,
    },
    stats::{Estimate, Ranking, Roc, mean, pearson, spearman},
};

/// What the top-ranked model gives.
pub(super) struct Pick {
    pub top: Estimate,
    pub gap: Estimate,
    /// The share of targets where it is acceptable, medium and high, or better.
    pub success: [f64; 3],
}

impl Pick {
    /// With no ranker, the pick is the model of the highest DockQ.
    pub fn of(study: &Study, method: &Method, ranker: Option<&RankColumn>) -> Self {
        let (mut top, mut gap, mut success) = (Vec::new(), Vec::new(), [0.0; 3]);
        for trial in &method.trials {
            let ranking =
                ranker.map_or_else(|| Ranking::by_score(&trial.dockq), |r| r.rank(&trial.models));
            let dockq = ranking.top(&trial.dockq).unwrap_or(0.0);
            top.push(dockq);
            gap.push(trial.best() - dockq);
            for (sum, below) in success.iter_mut().zip(0..) {
                *sum += ranking.success(1, |m| trial.models[m].class(method.classes) > below);
            }
        }
        let means = study.bootstrap.means(&[top, gap]);
        Self {
            top: means[0],
            gap: means[1],
            success: success.map(|sum| sum / method.trials.len() as f64),
        }
    }
}

/// Correlations come as Pearson's and then Spearman's, of the score turned so that higher is better.
pub(super) struct Quality {
    pub pick: Pick,
    /// The scored models that have the score.
    pub models: usize,
    pub pooled: [Option<f64>; 2],
    /// The targets where a correlation is defined.
    pub targets: usize,
    pub per_target: [Option<f64>; 2],
    /// Of acceptable, medium and high, or better, against incorrect.
    pub auc: [Option<f64>; 3],
    pub multiclass_auc: Option<f64>,
}

impl Quality {
    pub fn of(study: &Study, method: &Method, ranker: &RankColumn) -> Option<Self> {
        if !ranker.is_available(method) {
            return None;
        }
        let has_score = method.models().any(|model| !ranker.score(model).is_nan());
        let score = |m: &Model| if has_score { ranker.score(m) } else { ranker.second_score(m) };
        let (mut scores, mut dockq, mut classes, mut each) = (vec![], vec![], vec![], vec![]);
        for trial in &method.trials {
            let start = scores.len();
            for model in trial.models.iter().filter(|m| m.is_ok() && !score(m).is_nan()) {
                scores.push(score(model));
                dockq.push(model.dockq);
                classes.push(model.class(method.classes));
            }
            let (x, y) = (&scores[start..], &dockq[start..]);
            each.extend(pearson(x, y).zip(spearman(x, y)));
        }
        let roc = Roc::<{ CLASSES.len() }>::new(scores.iter().copied().zip_eq(classes));
        Some(Self {
            pick: Pick::of(study, method, Some(ranker)),
            models: scores.len(),
            pooled: [pearson(&scores, &dockq), spearman(&scores, &dockq)],
            targets: each.len(),
            per_target: [mean(each.iter().map(|r| r.0)), mean(each.iter().map(|r| r.1))],
            auc: [1, 2, 3].map(|least| roc.auc(|class| class >= least, |class| class == 0)),
            multiclass_auc: roc.one_against_rest(),
        })
    }
}
