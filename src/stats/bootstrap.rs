//! Seeded percentile intervals for means over targets.

use std::{collections::HashMap, hash::Hash};

use rand::{distr::Uniform, prelude::*};
use rand_chacha::ChaCha8Rng;

use super::{mean, quantiles};

/// The most resamples, and the fewest, which very many clusters get.
const RESAMPLES: (usize, usize) = (10_000, 1_000);
/// Between those, resamples times clusters is held to this.
const DRAWS: usize = 10_000_000;
/// This many columns and this many resamples are summed at once, which fills the registers.
const BLOCK: usize = 4;

/// A mean, with its uncertainty.
#[derive(
    Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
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
/// let (low, high) = estimate.interval.unwrap();
/// assert!((low - 0.1).abs() < 1e-12 && (high - 0.9).abs() < 1e-12);
/// ```
#[derive(Debug, Clone)]
pub struct Bootstrap {
    cluster_of: Vec<usize>,
    clusters: usize,
    blocks: Vec<Resamples>,
}

/// A few resamples, side by side.
#[derive(Debug, Clone)]
struct Resamples {
    /// How often each drew each cluster.
    counts: Vec<[u8; BLOCK]>,
    /// How many items each holds.
    sizes: [f64; BLOCK],
}

impl Resamples {
    fn draw(cluster_sizes: &[f64], any_cluster: Uniform<u32>, rng: &mut ChaCha8Rng) -> Self {
        let (mut counts, mut sizes) = (vec![[0u8; BLOCK]; cluster_sizes.len()], [0.0; BLOCK]);
        for _ in cluster_sizes {
            for (resample, size) in sizes.iter_mut().enumerate() {
                let cluster = any_cluster.sample(rng) as usize;
                counts[cluster][resample] = counts[cluster][resample].saturating_add(1);
                *size += cluster_sizes[cluster];
            }
        }
        Self { counts, sizes }
    }

    /// Each resample's mean of each column, from the columns' totals in each cluster.
    fn means(&self, totals: &[[f64; BLOCK]]) -> [[f64; BLOCK]; BLOCK] {
        let mut sums = [[0.0; BLOCK]; BLOCK];
        for (counts, totals) in self.counts.iter().zip(totals) {
            for (sums, &count) in sums.iter_mut().zip(counts) {
                sums.iter_mut()
                    .zip(totals)
                    .for_each(|(sum, total)| *sum += f64::from(count) * total);
            }
        }
        std::array::from_fn(|resample| sums[resample].map(|sum| sum / self.sizes[resample]))
    }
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
        let (clusters, mut rng) = (sizes.len(), ChaCha8Rng::seed_from_u64(seed));
        let blocks = match Uniform::new(0, clusters as u32) {
            Ok(any_cluster) if clusters > 1 => {
                let resamples = (DRAWS / clusters).clamp(RESAMPLES.1, RESAMPLES.0);
                (0..resamples / BLOCK)
                    .map(|_| Resamples::draw(&sizes, any_cluster, &mut rng))
                    .collect()
            }
            _ => Vec::new(),
        };
        Self { cluster_of, clusters, blocks }
    }

    /// How many clusters there are.
    pub fn clusters(&self) -> usize {
        self.clusters
    }

    /// How many resamples an interval rests on: 10,000 for 2 to 1,000 clusters, falling to 1,000.
    pub fn resamples(&self) -> usize {
        self.blocks.len() * BLOCK
    }

    /// The mean of each column, which holds one value for each item.
    pub fn means(&self, columns: &[impl AsRef<[f64]>]) -> Vec<Estimate> {
        let columns: Vec<&[f64]> = columns.iter().map(AsRef::as_ref).collect();
        columns.chunks(BLOCK).flat_map(|columns| self.means_of_block(columns)).collect()
    }

    fn means_of_block(&self, columns: &[&[f64]]) -> Vec<Estimate> {
        let mut totals = vec![[0.0; BLOCK]; self.clusters];
        for (index, column) in columns.iter().enumerate() {
            column.iter().zip(&self.cluster_of).for_each(|(x, &c)| totals[c][index] += x);
        }
        let resampled: Vec<_> = self.blocks.iter().map(|block| block.means(&totals)).collect();
        let estimate = |(index, column): (usize, &&[f64])| {
            let means = resampled.as_flattened().iter().map(|means| means[index]).collect();
            Estimate {
                mean: mean(column.iter().copied()).unwrap_or(0.0),
                interval: quantiles(means, [0.025, 0.975]).map(Into::into),
            }
        };
        columns.iter().enumerate().map(estimate).collect()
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
