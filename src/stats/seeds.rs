//! Whether new seeds buy more than new samples of one seed. Values are grouped by seed.

use super::{Draw, Ranking};

/// The expected best of k samples of one random seed, for k from 1 to `most`. A seed with fewer
/// than k samples uses all that it has. With no values it is 0.
pub fn best_within_seed(seeds: &[Vec<f64>], most: usize) -> Vec<f64> {
    let sizes: Vec<usize> = (1..=most).collect();
    let seeds: Vec<_> = seeds.iter().filter(|samples| !samples.is_empty()).collect();
    let mut means = vec![0.0; most];
    for samples in &seeds {
        let curve = Ranking::by_score(samples).curve(samples, &sizes, Draw::WithoutReplacement);
        means.iter_mut().zip(curve).for_each(|(mean, best)| *mean += best / seeds.len() as f64);
    }
    means
}

/// The expected best of one random sample from each of k different seeds, for k from 1 to `most`.
/// Where there are fewer than k seeds, all are used. With no values it is 0.
///
/// All k picks are at most x with probability e_k(F_1(x), F_2(x), ...) / C(seeds, k), where F is a
/// seed's distribution and e_k the elementary symmetric polynomial. The cost is
/// O(values × log seeds × most²).
pub fn best_across_seeds(seeds: &[Vec<f64>], most: usize) -> Vec<f64> {
    let seeds: Vec<_> = seeds.iter().filter(|samples| !samples.is_empty()).collect();
    let mut values: Vec<(f64, usize)> = (seeds.iter().zip(0..))
        .flat_map(|(samples, seed)| samples.iter().map(move |&value| (value, seed)))
        .collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let degree = most.min(seeds.len());
    let mut product = Product::new(seeds.len(), degree);
    let (mut passed, mut losses) = (vec![0.0; seeds.len()], vec![0.0; degree + 1]);
    for pair in values.windows(2) {
        let ((value, seed), (next, _)) = (pair[0], pair[1]);
        passed[seed] += 1.0;
        product.set(seed, passed[seed] / seeds[seed].len() as f64);
        for (loss, ways) in losses.iter_mut().zip(product.coefficients()) {
            *loss += (next - value) * ways;
        }
    }
    let best = values.last().map_or(0.0, |&(value, _)| value);
    let mut choices = 1.0;
    let at = |k: usize| {
        if k <= degree {
            choices *= (seeds.len() + 1 - k) as f64 / k as f64;
        }
        best - losses[k.min(degree)] / choices
    };
    (1..=most).map(at).collect()
}

/// The first coefficients of the product of (1 + share × t) over the seeds. A tree of partial
/// products lets one share change without a division, which would lose precision.
struct Product {
    /// Node i is the product of nodes 2i and 2i + 1; the second half are the leaves.
    nodes: Vec<Vec<f64>>,
    degree: usize,
}

impl Product {
    fn new(seeds: usize, degree: usize) -> Self {
        Self { nodes: vec![vec![1.0]; 2 * seeds], degree }
    }

    fn set(&mut self, seed: usize, share: f64) {
        let mut node = self.nodes.len() / 2 + seed;
        self.nodes[node].resize(2, 0.0);
        self.nodes[node][1] = share;
        while node > 1 {
            node /= 2;
            let (parents, children) = self.nodes.split_at_mut(2 * node);
            let (product, left, right) = (&mut parents[node], &children[0], &children[1]);
            product.clear();
            product.resize((left.len() + right.len() - 1).min(self.degree + 1), 0.0);
            for (power, a) in left.iter().enumerate() {
                product[power..].iter_mut().zip(right).for_each(|(sum, b)| *sum += a * b);
            }
        }
    }

    fn coefficients(&self) -> &[f64] {
        &self.nodes[1]
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::prelude::*;

    use super::{super::mean, *};

    fn best(values: Vec<&f64>) -> f64 {
        values.into_iter().copied().fold(0.0, f64::max)
    }

    #[test]
    fn both_curves_equal_the_mean_over_every_sample() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(8);
        for _ in 0..100 {
            let seeds: Vec<Vec<f64>> = (0..rng.random_range(1..=6))
                .map(|_| {
                    let samples = 0..rng.random_range(1..=4);
                    samples.map(|_| f64::from(rng.random_range(0..9)) / 8.0).collect()
                })
                .collect();
            let (across, within) = (best_across_seeds(&seeds, 4), best_within_seed(&seeds, 4));
            for k in 1..=4 {
                let one_each = seeds.iter().combinations(k.min(seeds.len())).map(|chosen| {
                    mean(chosen.into_iter().multi_cartesian_product().map(best)).unwrap()
                });
                let one_seed = seeds.iter().map(|samples| {
                    mean(samples.iter().combinations(k.min(samples.len())).map(best)).unwrap()
                });
                assert!((across[k - 1] - mean(one_each).unwrap()).abs() < 1e-12, "{seeds:?}");
                assert!((within[k - 1] - mean(one_seed).unwrap()).abs() < 1e-12, "{seeds:?}");
            }
        }
    }

    #[test]
    fn no_values_give_zero() {
        assert_eq!(best_across_seeds(&[vec![]], 2), [0.0; 2]);
        assert_eq!(best_within_seed(&[], 2), [0.0; 2]);
    }
}
