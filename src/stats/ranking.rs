//! What a ranker picks from a random sample of one target's models, as an exact expectation.
//!
//! The pick among k models lies in the worst c of n with probability C(c, k) / C(n, k), or
//! (c / n)^k with replacement. Each k follows from the one before by one multiplication for each
//! group of tied models, and groups whose probability has vanished are dropped, so that a whole
//! curve costs O(n log n).

use super::{describe::order_key, mean};

/// A probability that can no longer change a sum of values near 1.
const NEGLIGIBLE: f64 = 1e-17;

/// How a sample of k models is drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Draw {
    /// k different models, or all of them where there are fewer.
    #[default]
    WithoutReplacement,
    /// k independent draws.
    WithReplacement,
}

/// The order that a ranker puts some models in. Tied models are equally likely to be picked.
///
/// Methods take one value for each model, in the order of the scores, and panic given fewer.
#[derive(Debug, Clone)]
pub struct Ranking {
    /// The models, worst first.
    order: Vec<usize>,
    /// Where each group of tied models starts in `order`, and where the last one ends.
    bounds: Vec<usize>,
}

impl Ranking {
    /// Ranks higher scores first, and NaN last.
    pub fn by_score(scores: &[f64]) -> Self {
        Self::by_scores(scores.iter().map(|&score| (score, 0.0)))
    }

    /// As [`Ranking::by_score`], with a second score that breaks ties in the first.
    pub fn by_scores(scores: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let keys = scores.into_iter().map(|(first, second)| (order_key(first), order_key(second)));
        let mut sorted: Vec<((i64, i64), usize)> = keys.zip(0..).collect();
        sorted.sort_unstable();
        let mut bounds = vec![0];
        for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
            bounds.push(bounds[bounds.len() - 1] + tied.len());
        }
        Self { order: sorted.iter().map(|&(_, model)| model).collect(), bounds }
    }

    /// The groups of tied models, worst first.
    fn groups(&self) -> impl DoubleEndedIterator<Item = &[usize]> {
        self.bounds.windows(2).map(|ends| &self.order[ends[0]..ends[1]])
    }

    /// The models that tie for first place.
    pub fn leaders(&self) -> &[usize] {
        self.groups().next_back().unwrap_or_default()
    }

    /// The expected value of the top-ranked model of all.
    pub fn top(&self, values: &[f64]) -> Option<f64> {
        mean(self.leaders().iter().map(|&model| values[model]))
    }

    /// The expected value of the top-ranked among k random models, for each of `sizes`, which
    /// must ascend from 1 or more. With no models it is 0.
    pub fn curve(&self, values: &[f64], sizes: &[usize], draw: Draw) -> Vec<f64> {
        let means: Vec<f64> =
            self.groups().filter_map(|tied| mean(tied.iter().map(|&m| values[m]))).collect();
        let top = means.last().copied().unwrap_or(0.0);
        let least = means.iter().copied().fold(top, f64::min);
        // For each boundary between groups: the models below it, and what falling below it costs,
        // times the chance that the whole sample does.
        let below: Vec<f64> = self.bounds[1..].iter().map(|&count| count as f64).collect();
        let mut losses: Vec<f64> = means.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let scale = losses.iter().fold(0.0, |most: f64, loss| most.max(loss.abs()));
        let (mut first, mut drawn) = (0, 0);
        let at = |&size: &usize| {
            while drawn < size && first < losses.len() {
                let gone = if draw == Draw::WithoutReplacement { drawn as f64 } else { 0.0 };
                let per_model = 1.0 / (self.order.len() as f64 - gone);
                for (loss, below) in losses[first..].iter_mut().zip(&below[first..]) {
                    *loss *= (below - gone) * per_model;
                }
                first +=
                    losses[first..].iter().take_while(|x| x.abs() <= NEGLIGIBLE * scale).count();
                drawn += 1;
            }
            (top - sum(&losses[first..])).max(least)
        };
        sizes.iter().map(at).collect()
    }

    /// The chance that the `depth` top-ranked models include a hit.
    pub fn success(&self, depth: usize, is_hit: impl Fn(usize) -> bool) -> f64 {
        let mut left = depth;
        for tied in self.groups().rev() {
            if left == 0 {
                break;
            }
            let misses = tied.iter().filter(|&&model| !is_hit(model)).count();
            if misses < tied.len() {
                let miss = |drawn| (misses - drawn) as f64 / (tied.len() - drawn) as f64;
                return 1.0 - (0..left.min(misses + 1)).map(miss).product::<f64>();
            }
            left = left.saturating_sub(tied.len());
        }
        0.0
    }
}

/// A sum in lanes, which the compiler vectorises.
fn sum(values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes = chunks.iter().fold([0.0; 8], |sums, x| std::array::from_fn(|i| sums[i] + x[i]));
    lanes.iter().chain(rest).sum()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::prelude::*;

    use super::*;

    /// Few models, with many ties and some absent scores.
    fn cases() -> impl Iterator<Item = (Vec<f64>, Vec<f64>)> {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(5);
        (0..120).map(move |_| {
            let models = 0..rng.random_range(1..=5);
            let mut model = |_| {
                let score = *[f64::NAN, -1.0, 0.0, 0.5, 2.0].choose(&mut rng).unwrap();
                (score, f64::from(rng.random_range(0..5)) / 4.0)
            };
            models.map(&mut model).unzip()
        })
    }

    fn comparable(score: f64) -> f64 {
        if score.is_nan() { f64::NEG_INFINITY } else { score }
    }

    #[test]
    fn curves_equal_the_mean_over_every_sample() {
        for (scores, values) in cases() {
            let n = scores.len();
            let pick = |sample: Vec<usize>| {
                let score = |&&model: &&usize| order_key(comparable(scores[model]));
                mean(sample.iter().max_set_by_key(score).into_iter().map(|&m| values[m])).unwrap()
            };
            let (ranking, sizes) = (Ranking::by_score(&scores), [1, 2, 4, 5]);
            let without = ranking.curve(&values, &sizes, Draw::WithoutReplacement);
            let with = ranking.curve(&values, &sizes, Draw::WithReplacement);
            for (index, k) in sizes.into_iter().enumerate() {
                let subsets = (0..n).combinations(k.min(n));
                let sequences = (0..k).map(|_| 0..n).multi_cartesian_product();
                assert!((without[index] - mean(subsets.map(pick)).unwrap()).abs() < 1e-12);
                assert!((with[index] - mean(sequences.map(pick)).unwrap()).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn success_equals_the_mean_over_every_way_to_break_ties() {
        for (scores, values) in cases() {
            let n = scores.len();
            for depth in [1, 2, 3, usize::MAX] {
                let hits = (0..n).permutations(n).map(|mut order| {
                    order.sort_by(|&a, &b| comparable(scores[b]).total_cmp(&comparable(scores[a])));
                    f64::from(order.iter().take(depth).any(|&model| values[model] > 0.6))
                });
                let found = Ranking::by_score(&scores).success(depth, |model| values[model] > 0.6);
                assert!((found - mean(hits).unwrap()).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn a_long_curve_matches_the_closed_form_for_evenly_spaced_values() {
        let n = 100_000;
        let values: Vec<f64> = (1..=n).map(|i| i as f64 / (n + 1) as f64).collect();
        let sizes = [1, 7, 1000, 60_000, n];
        let curve = Ranking::by_score(&values).curve(&values, &sizes, Draw::WithoutReplacement);
        for (k, found) in sizes.into_iter().zip(curve) {
            assert!((found - k as f64 / (k + 1) as f64).abs() < 1e-10, "{k}");
        }
    }

    #[test]
    fn a_second_score_only_breaks_ties() {
        let ranking = Ranking::by_scores([(0.5, -2.0), (0.5, -1.0), (f64::NAN, 0.0)]);
        assert_eq!(ranking.leaders(), [1]);
        assert_eq!(Ranking::by_score(&[]).curve(&[], &[1], Draw::WithReplacement), [0.0]);
    }
}
