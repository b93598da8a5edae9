//! Seeded percentile intervals for means over targets.

use std::{collections::HashMap, hash::Hash};

use rand::{distr::Uniform, prelude::*};
use rand_chacha::ChaCha8Rng;

use super::{mean, quantiles};

/// The most resamples, and the fewest, which very many clusters get.
const RESAMPLES: (usize, usize) = (10_000, 1_000);
/// Between those, resamples times clusters is held to this.
const DRAWS: usize = 10_000_000;
/// How many columns share one pass over the random draws.
const BATCH: usize = 16;

/// A mean, with its uncertainty.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Estimate {
    /// The mean over the items; 0 if there are none.
    pub mean: f64,
    /// The ends of its 95% interval, which takes two clusters or more.
    pub interval: Option<(f64, f64)>,
}

/// Resamples whole clusters of items. Every column sees the same resamples.
///
/// ```
/// let bootstrap = abag::stats::Bootstrap::new(["spike", "spike", "lysozyme", "CD3"], 0);
/// let estimate = bootstrap.means(&[[0.2, 0.4, 0.9, 0.1]])[0];
/// assert_eq!(estimate.interval, Some((0.1, 0.9)));
/// ```
#[derive(Debug, Clone)]
pub struct Bootstrap {
    cluster_of: Vec<usize>,
    sizes: Vec<f64>,
    seed: u64,
}

impl Bootstrap {
    /// From each item's cluster. Give independent items different clusters, such as `0..n`.
    pub fn new(clusters: impl IntoIterator<Item = impl Hash + Eq>, seed: u64) -> Self {
        let (mut numbers, mut sizes) = (HashMap::new(), Vec::new());
        let number = |cluster| {
            let number = *numbers.entry(cluster).or_insert(sizes.len());
            sizes.resize(numbers.len(), 0.0);
            sizes[number] += 1.0;
            number
        };
        let cluster_of = clusters.into_iter().map(number).collect();
        Self { cluster_of, sizes, seed }
    }

    /// How many clusters there are.
    pub fn clusters(&self) -> usize {
        self.sizes.len()
    }

    /// How many resamples an interval rests on: 10,000 up to 1,000 clusters, and at least 1,000.
    pub fn resamples(&self) -> usize {
        (DRAWS / self.clusters().max(1)).clamp(RESAMPLES.1, RESAMPLES.0)
    }

    /// The mean of each column, which holds one value for each item.
    pub fn means(&self, columns: &[impl AsRef<[f64]>]) -> Vec<Estimate> {
        let batch = |columns: &[_]| {
            let columns: Vec<&[f64]> = columns.iter().map(AsRef::as_ref).collect();
            let resampled = self.resample(&columns);
            let estimate = |(index, column): (usize, &&[f64])| Estimate {
                mean: mean(column.iter().copied()).unwrap_or(0.0),
                interval: quantiles(resampled.iter().map(|x| x[index]).collect(), [0.025, 0.975])
                    .map(Into::into),
            };
            columns.iter().enumerate().map(estimate).collect::<Vec<_>>()
        };
        columns.chunks(BATCH).flat_map(batch).collect()
    }

    /// Each resample's mean of each column.
    fn resample(&self, columns: &[&[f64]]) -> Vec<[f64; BATCH]> {
        let clusters = self.clusters();
        let (2.., Ok(any_cluster)) = (clusters, Uniform::new(0, clusters as u32)) else {
            return Vec::new();
        };
        let mut totals = vec![[0.0; BATCH]; clusters];
        for (index, column) in columns.iter().enumerate() {
            column.iter().zip(&self.cluster_of).for_each(|(x, &c)| totals[c][index] += x);
        }
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let one = |_| {
            let (mut sums, mut size) = ([0.0; BATCH], 0.0);
            for _ in 0..clusters {
                let cluster = any_cluster.sample(&mut rng) as usize;
                sums.iter_mut().zip(&totals[cluster]).for_each(|(sum, x)| *sum += x);
                size += self.sizes[cluster];
            }
            sums.map(|sum| sum / size)
        };
        (0..self.resamples()).map(one).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn width(bootstrap: &Bootstrap, values: &[f64]) -> f64 {
        let (low, high) = bootstrap.means(&[values])[0].interval.unwrap();
        high - low
    }

    #[test]
    fn copies_within_a_cluster_buy_no_certainty() {
        let values: Vec<f64> = (0..100).map(|i| f64::from(i % 2)).collect();
        let alone = width(&Bootstrap::new(0..100, 1), &values);
        assert!((alone - 2.0 * 1.96 * 0.05).abs() < 0.015, "{alone}");
        let copies = values.repeat(4);
        assert_eq!(width(&Bootstrap::new((0..400).map(|i| i % 100), 1), &copies), alone);
        assert!(width(&Bootstrap::new(0..400, 1), &copies) < 0.6 * alone);
    }

    #[test]
    fn one_cluster_gives_no_interval() {
        let estimate = Bootstrap::new([7, 7], 0).means(&[[0.25, 0.75]])[0];
        assert_eq!(estimate, Estimate { mean: 0.5, interval: None });
    }
}
