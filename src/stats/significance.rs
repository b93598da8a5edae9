//! Two-sided rank tests. They turn from exact to approximate where SciPy's defaults do.

use statrs::function::erf::erfc;

use super::describe::Ranks;

/// The most pairs that get an exact test: without ties or zeros, and with them.
const EXACT_PAIRS: (usize, usize) = (50, 13);
/// The largest smaller group that gets an exact test, without ties.
const EXACT_GROUP: usize = 8;

fn normal_p(distance: f64, variance: f64) -> f64 {
    match variance > 0.0 {
        true => erfc(distance / (2.0 * variance).sqrt()).min(1.0),
        false => 1.0,
    }
}

/// The p-value of Wilcoxon's signed-rank test of paired differences. Zeros are dropped, and
/// nothing but zeros gives 1.
pub fn signed_rank(differences: &[f64]) -> f64 {
    let nonzero: Vec<f64> = differences.iter().copied().filter(|&d| d != 0.0).collect();
    let Ranks { ranks, ties } = Ranks::of(nonzero.iter().map(|d| d.abs()));
    let n = nonzero.len() as f64;
    let total = n * (n + 1.0) / 2.0;
    let positive: f64 = ranks.iter().zip(&nonzero).filter(|(_, d)| **d > 0.0).map(|(r, _)| r).sum();
    let lesser = positive.min(total - positive);
    let plain = ties == 0.0 && nonzero.len() == differences.len();
    if differences.len() > if plain { EXACT_PAIRS.0 } else { EXACT_PAIRS.1 } {
        return normal_p(total / 2.0 - lesser, total * (2.0 * n + 1.0) / 12.0 - ties / 48.0);
    }
    // The ways to reach each sum of ranks, in halves, since tied ranks may end in .5.
    let mut ways = vec![0.0; (2.0 * lesser) as usize + 1];
    ways[0] = 1.0;
    for halves in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        (halves..ways.len()).rev().for_each(|sum| ways[sum] += ways[sum - halves]);
    }
    (2.0 * ways.iter().sum::<f64>() / n.exp2()).min(1.0)
}

/// The p-value of the Wilcoxon-Mann-Whitney rank-sum test, if neither group is empty. The
/// approximation corrects for ties and for continuity.
pub fn rank_sum(a: &[f64], b: &[f64]) -> Option<f64> {
    let (small, large) = (a.len().min(b.len()), a.len().max(b.len()));
    if small == 0 {
        return None;
    }
    let Ranks { ranks, ties } = Ranks::of(a.iter().chain(b).copied());
    let (pairs, n) = (small as f64 * large as f64, ranks.len() as f64);
    let wins = ranks[..a.len()].iter().zip(1..).map(|(r, i)| r - f64::from(i)).sum::<f64>();
    let lesser = wins.min(pairs - wins);
    if small > EXACT_GROUP || ties > 0.0 {
        let variance = pairs / 12.0 * (n + 1.0 - ties / (n * (n - 1.0)));
        return Some(normal_p(pairs / 2.0 - lesser - 0.5, variance));
    }
    // The ways to reach each count of wins are the coefficients of a Gaussian binomial.
    let (mut ways, mut all) = (vec![0.0; lesser as usize + 1], 1.0);
    ways[0] = 1.0;
    for i in 1..=small {
        (large + i..ways.len()).rev().for_each(|u| ways[u] -= ways[u - large - i]);
        (i..ways.len()).for_each(|u| ways[u] += ways[u - i]);
        all *= (large + i) as f64 / i as f64;
    }
    Some((2.0 * ways.iter().sum::<f64>() / all).min(1.0))
}

/// Holm's correction of a family of p-values, in their own order.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut floor) = (p_values.to_vec(), 0.0);
    for (step, index) in order.into_iter().enumerate() {
        floor = (p_values[index] * (p_values.len() - step) as f64).clamp(floor, 1.0);
        corrected[index] = floor;
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extreme_orders_have_their_counted_chance() {
        assert_eq!(signed_rank(&[1.0, 2.0, 3.0, 4.0, 5.0]), 2.0 / 32.0);
        assert_eq!(signed_rank(&[-1.0, -1.0, 0.0, -3.0]), 2.0 / 8.0);
        assert_eq!(rank_sum(&[1.0, 2.0], &[3.0, 4.0, 5.0]), Some(2.0 / 10.0));
    }

    #[test]
    fn no_difference_is_no_evidence() {
        assert_eq!([signed_rank(&[]), signed_rank(&[0.0; 5]), signed_rank(&[0.0; 60])], [1.0; 3]);
        assert_eq!(rank_sum(&[1.0; 3], &[1.0; 4]), Some(1.0));
        assert_eq!(rank_sum(&[], &[1.0]), None);
    }

    #[test]
    fn corrected_values_keep_their_order() {
        assert_eq!(holm(&[0.25, 0.0625, 0.75, 0.078125]), [0.5, 0.25, 0.75, 0.25]);
    }
}
