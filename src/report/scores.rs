//! Every method's models of every target, checked and in a fixed order.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    base::table::fold,
    stats::{Bootstrap, Ranking, mean},
};

/// The least DockQ of an acceptable, a medium and a high-quality model.
pub(super) const BANDS: [f64; 3] = [0.23, 0.49, 0.80];
pub(super) const CLASSES: [&str; 4] = ["incorrect", "acceptable", "medium", "high"];
/// The columns that start [`Model::numbers`]; the rankers follow them.
pub(super) const MEASURES: [&str; 8] = [
    "rank",
    "epitope_f1",
    "cdr_h1_rmsd",
    "cdr_h2_rmsd",
    "cdr_h3_rmsd",
    "cdr_l1_rmsd",
    "cdr_l2_rmsd",
    "cdr_l3_rmsd",
];
pub(super) const RANK: usize = 0;
pub(super) const EPITOPE: usize = 1;
pub(super) const FIRST_LOOP: usize = 2;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Ok,
    Failed,
    #[default]
    Missing,
}

/// One row of a score table. The default stands for a target with no model.
#[derive(Debug, Clone, Default)]
pub(super) struct Model {
    pub name: Box<str>,
    pub seed: Box<str>,
    pub sample: Box<str>,
    /// Which of the tables it came from.
    pub table: u32,
    /// Which run of a pool it belongs to.
    pub run: u16,
    pub status: Status,
    pub capri: Option<u8>,
    /// 0 unless the status is `Ok`.
    pub dockq: f64,
    /// NaN where a cell is empty.
    pub numbers: Box<[f64]>,
    /// The cells of [`Scores::labels`]. Neighbouring rows mostly share them.
    pub labels: Arc<[Box<str>]>,
}

impl Model {
    pub fn number(&self, slot: usize) -> f64 {
        self.numbers.get(slot).copied().unwrap_or(f64::NAN)
    }

    pub fn label(&self, slot: usize) -> Option<&str> {
        self.labels.get(slot).map(|label| &**label).filter(|label| !label.is_empty())
    }

    pub fn is_ok(&self) -> bool {
        self.status == Status::Ok
    }

    /// Whether it only says that its target has no model.
    pub fn is_placeholder(&self) -> bool {
        self.status == Status::Missing && self.name.is_empty()
    }

    /// Its place in [`CLASSES`].
    pub fn class(&self, classes: Classes) -> usize {
        match classes {
            Classes::Capri => self.capri.unwrap_or(0).into(),
            Classes::DockqBands => BANDS.iter().filter(|&&least| self.dockq >= least).count(),
        }
    }
}

/// What makes a model incorrect, acceptable, medium or high.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Classes {
    /// The table's `capri` column.
    Capri,
    /// DockQ from 0.23, 0.49 and 0.80.
    DockqBands,
}

impl Classes {
    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::Capri => "CAPRI class",
            Self::DockqBands => "DockQ band",
        }
    }
}

/// A column that ranks models.
#[derive(Debug, Clone)]
pub(super) struct RankColumn {
    pub name: String,
    /// Its place in [`Model::numbers`].
    pub slot: usize,
    pub lower_is_better: bool,
    /// Whether it is the predictor's own confidence, whose ties `rank` breaks.
    pub is_own: bool,
    pub needs_reference: bool,
}

impl RankColumn {
    /// Higher is better, and NaN is absent.
    pub fn score(&self, model: &Model) -> f64 {
        if self.lower_is_better { -model.number(self.slot) } else { model.number(self.slot) }
    }

    /// What breaks ties in the score, or stands in for it.
    pub fn second_score(&self, model: &Model) -> f64 {
        if self.is_own { -model.number(RANK) } else { f64::NAN }
    }

    pub fn rank<'a>(&self, models: impl IntoIterator<Item = &'a Model>) -> Ranking {
        Ranking::by_scores(models.into_iter().map(|m| (self.score(m), self.second_score(m))))
    }

    pub fn is_available(&self, method: &Method) -> bool {
        method.models().any(|m| !self.score(m).is_nan() || !self.second_score(m).is_nan())
    }
}

/// One method's models of one target: at least one, if only a placeholder.
#[derive(Debug)]
pub(super) struct Trial {
    pub models: Vec<Model>,
    pub dockq: Vec<f64>,
    /// By the main ranker; where the method lacks it, all tie.
    pub ranking: Ranking,
}

impl Trial {
    /// How many models there are, failed ones included.
    pub fn size(&self) -> usize {
        if self.models[0].is_placeholder() { 0 } else { self.models.len() }
    }

    pub fn top(&self) -> f64 {
        self.ranking.top(&self.dockq).unwrap_or(0.0)
    }

    pub fn best(&self) -> f64 {
        self.dockq.iter().copied().fold(0.0, f64::max)
    }

    pub fn mean(&self) -> f64 {
        mean(self.dockq.iter().copied()).unwrap_or(0.0)
    }

    /// The models that tie for first place.
    pub fn leaders(&self) -> impl Iterator<Item = &Model> {
        self.ranking.leaders().iter().map(|&index| &self.models[index])
    }
}

/// What became of a method's rows.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct Counts {
    /// Models that were scored.
    pub ok: usize,
    /// Models that were unreadable, unmatched or incomplete, and count as DockQ 0.
    pub failed: usize,
    /// Targets with no model, and named models with no file, which count as DockQ 0.
    pub missing: usize,
    /// Rows with no DockQ and no status to explain it, which are left out.
    pub no_dockq: usize,
    /// Files that belong to no target, which are left out.
    pub unmatched_files: usize,
}

#[derive(Debug)]
pub(super) struct Method {
    pub name: String,
    /// One for each target, in their order.
    pub trials: Vec<Trial>,
    pub counts: Counts,
    /// CAPRI's, if every scored model has one.
    pub classes: Classes,
    /// Whether it has the main ranker.
    pub is_ranked: bool,
}

impl Method {
    pub fn models(&self) -> impl Iterator<Item = &Model> {
        self.trials.iter().flat_map(|trial| &trial.models)
    }

    pub fn per_target(&self, value: impl Fn(&Trial) -> f64) -> Vec<f64> {
        self.trials.iter().map(value).collect()
    }

    /// The most models that at least half of its attempted targets have.
    pub fn usual_size(&self) -> usize {
        let mut sizes: Vec<usize> =
            self.trials.iter().map(Trial::size).filter(|&n| n > 0).collect();
        sizes.sort_unstable();
        sizes.get(sizes.len() / 2).copied().unwrap_or(1)
    }

    /// How many targets have some models, but fewer than `size`.
    pub fn short_of(&self, size: usize) -> usize {
        self.trials.iter().filter(|trial| (1..size).contains(&trial.size())).count()
    }
}

/// A column with one value for each target.
#[derive(Debug, Clone)]
pub(super) struct Property {
    pub name: String,
    pub values: Vec<Option<String>>,
}

impl Property {
    pub fn find<'a>(properties: &'a [Self], name: &str) -> Option<&'a Self> {
        properties.iter().find(|property| fold(&property.name) == fold(name))
    }
}

/// Score tables, read and found to compare: the same targets for every method.
#[derive(Debug)]
pub struct Scores {
    pub(super) targets: Vec<String>,
    pub(super) properties: Vec<Property>,
    /// The names of [`Model::labels`].
    pub(super) labels: Vec<String>,
    /// The columns to split results on.
    pub(super) groupings: Vec<String>,
    pub(super) methods: Vec<Method>,
    /// The main one first.
    pub(super) rankers: Vec<RankColumn>,
    /// What the scores were made from, as sentences.
    pub(super) origin: Vec<String>,
    pub(super) notes: Vec<String>,
    pub(super) seed: u64,
}

impl Scores {
    /// The targets' ids, in order.
    pub fn targets(&self) -> &[String] {
        &self.targets
    }

    /// What was left out or assumed in reading, which the page also says.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A target's antigen cluster where that is known, or else the target itself.
    pub(super) fn cluster_of(&self, target: usize) -> Result<&String, usize> {
        let clusters = Property::find(&self.properties, "antigen_cluster");
        clusters.and_then(|clusters| clusters.values[target].as_ref()).ok_or(target)
    }

    /// Resamples these targets, or their antigen clusters where those are known.
    pub(super) fn bootstrap_of(&self, targets: impl IntoIterator<Item = usize>) -> Bootstrap {
        Bootstrap::new(targets.into_iter().map(|target| self.cluster_of(target)), self.seed)
    }

    pub(super) fn bootstrap(&self) -> Bootstrap {
        self.bootstrap_of(0..self.targets.len())
    }

    /// The name of what picks this method's top-ranked model.
    pub(super) fn ranker_of(&self, method: &Method) -> &str {
        if method.is_ranked { &self.rankers[0].name } else { "random" }
    }

    /// The classes that every method has.
    pub(super) fn shared_classes(&self) -> Classes {
        match self.methods.iter().all(|method| method.classes == Classes::Capri) {
            true => Classes::Capri,
            false => Classes::DockqBands,
        }
    }
}
