//! The metrics, in the order of their columns. To add one, write its file and list it in `METRICS`.

mod aetm;
mod cdr_rmsd;
mod dockq;
mod interface_plddt;
mod ipsae;
mod lddt;
mod lis;
mod pae_blocks;
mod pdockq;
mod side_rmsd;
mod site;
mod tm_score;

use std::{ops::Range, str::FromStr};

use itertools::Itertools;

pub(super) use dockq::values as dockq_values;

use super::{comparison::Comparison, interface::Interface};
use crate::structure::Complex;

pub(super) const METRICS: &[Metric] = &[
    dockq::METRIC,
    tm_score::METRIC,
    lddt::METRIC,
    site::METRIC,
    side_rmsd::METRIC,
    cdr_rmsd::METRIC,
    interface_plddt::METRIC,
    ipsae::METRIC,
    pdockq::METRIC,
    lis::METRIC,
    aetm::METRIC,
    CONSENSUS,
    pae_blocks::MEAN,
    pae_blocks::ERROR,
    COVERAGE,
];

/// A run fills this in, since it needs the target's other models.
const CONSENSUS: Metric = Metric::new("consensus", &["consensus"], Compute::Alone(|_| Vec::new()));
const COVERAGE: Metric =
    Metric::new("coverage", &["coverage"], Compute::Against(|c| vec![Some(c.coverage())]));

/// A value for each of a metric's columns; those left off are not available.
pub(super) type Values = Vec<Option<f64>>;
pub(super) type Prepared = Box<dyn Fn(&Comparison) -> Values + Send + Sync>;

pub(super) enum Compute {
    /// From the model alone, so that it can rank.
    Alone(fn(&Interface) -> Values),
    /// From the model and the reference.
    Against(fn(&Comparison) -> Values),
    /// Likewise, after some work on the reference that all models share.
    Prepare(fn(&Complex) -> Prepared),
}

pub(super) struct Metric {
    pub name: &'static str,
    pub columns: &'static [&'static str],
    pub compute: Compute,
    reads_plddt: bool,
    reads_pae: bool,
}

impl Metric {
    const fn new(name: &'static str, columns: &'static [&'static str], compute: Compute) -> Self {
        Self { name, columns, compute, reads_plddt: false, reads_pae: false }
    }

    const fn with_plddt(self) -> Self {
        Self { reads_plddt: true, ..self }
    }

    const fn with_pae(self) -> Self {
        Self { reads_pae: true, ..self }
    }
}

pub(super) fn columns() -> impl Iterator<Item = &'static str> {
    METRICS.iter().flat_map(|metric| metric.columns).copied()
}

/// A choice of metrics. The default is all but `consensus`.
///
/// ```
/// let metrics: abag::score::Metrics = "dockq,ipsae".parse()?;
/// # Ok::<(), abag::score::UnknownMetric>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Metrics(u64);

/// A name that is neither a metric's nor a column's.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("no metric is called {0:?}; choose from default, all, {names}, or name a column", names = Metrics::names().join(", "))]
pub struct UnknownMetric(String);

impl Default for Metrics {
    fn default() -> Self {
        Self::such_that(|metric| metric.name != CONSENSUS.name)
    }
}

impl FromStr for Metrics {
    type Err = UnknownMetric;

    /// Metrics or any of their columns, `default` or `all`, joined by commas.
    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let named = |name: &str| match name.trim().to_lowercase().replace('-', "_").as_str() {
            "all" => Ok(Self::all()),
            "default" => Ok(Self::default()),
            "capri" => Ok(Self::such_that(|metric| metric.name == dockq::METRIC.name)),
            key => {
                Some(Self::such_that(|metric| metric.name == key || metric.columns.contains(&key)))
                    .filter(|found| found.0 != 0)
                    .ok_or_else(|| UnknownMetric(name.to_owned()))
            }
        };
        list.split(',')
            .map(named)
            .fold_ok(Self::such_that(|metric| metric.name == COVERAGE.name), Self::and)
    }
}

impl Metrics {
    pub(super) const NONE: Self = Self(0);

    /// Every metric, `consensus` included.
    pub fn all() -> Self {
        Self::such_that(|_| true)
    }

    /// The name of every metric.
    pub fn names() -> Vec<&'static str> {
        METRICS.iter().map(|metric| metric.name).collect()
    }

    /// Those that need no reference, and so can rank; `consensus` only if these have it.
    pub(super) fn without_reference(self) -> Self {
        Self(self.0 & Self::such_that(|metric| matches!(metric.compute, Compute::Alone(_))).0)
    }

    /// These and those.
    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The columns that these fill.
    pub(super) fn columns(self) -> impl Iterator<Item = &'static str> {
        self.iter().flat_map(|(metric, _)| metric.columns).copied()
    }

    fn such_that(wanted: impl Fn(&Metric) -> bool) -> Self {
        Self(METRICS.iter().positions(wanted).map(|index| 1 << index).sum())
    }

    /// Each chosen metric, with its place among all the columns.
    pub(super) fn iter(self) -> impl Iterator<Item = (&'static Metric, Range<usize>)> {
        let placed = METRICS.iter().scan(0, |next, metric| {
            *next += metric.columns.len();
            Some((metric, *next - metric.columns.len()..*next))
        });
        placed
            .enumerate()
            .filter(move |(index, _)| self.0 >> index & 1 == 1)
            .map(|(_, placed)| placed)
    }

    pub(super) fn has_consensus(self) -> bool {
        self.iter().any(|(metric, _)| metric.name == CONSENSUS.name)
    }

    pub(super) fn reads_plddt(self) -> bool {
        self.iter().any(|(metric, _)| metric.reads_plddt)
    }

    pub(super) fn reads_pae(self) -> bool {
        self.iter().any(|(metric, _)| metric.reads_pae)
    }
}

/// The sum of a function of some values, in lanes that the compiler can vectorise.
#[inline(always)]
fn sum(values: &[f32], term: impl Fn(f32) -> f32) -> f64 {
    let (chunks, rest) = values.as_chunks::<16>();
    let mut lanes = [0.0; 16];
    for chunk in chunks {
        for lane in 0..16 {
            lanes[lane] += term(chunk[lane]);
        }
    }
    lanes.into_iter().chain(rest.iter().map(|&value| term(value))).map(f64::from).sum()
}

/// TM-score's distance scale for this many residues.
fn d0(length: f64) -> f32 {
    (1.24 * (length - 15.0).cbrt() - 1.8) as f32
}
