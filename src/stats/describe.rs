//! Means, spreads, quantiles and ranks.

/// The mean. That of equal values is exactly their value, so that it ties with them in a test.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = values.into_iter();
    let first = values.next()?;
    let (count, excess) = values.fold((1.0, 0.0), |(n, sum), x| (n + 1.0, sum + (x - first)));
    Some(first + excess / count)
}

/// The sample standard deviation, of two values or more.
pub fn standard_deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied())?;
    let squares: f64 = values.iter().map(|x| (x - centre).powi(2)).sum();
    (values.len() > 1).then(|| (squares / (values.len() - 1) as f64).sqrt())
}

/// The quantiles at some shares from 0 to 1, interpolated linearly as NumPy does by default.
pub fn quantiles<const N: usize>(mut values: Vec<f64>, shares: [f64; N]) -> Option<[f64; N]> {
    let last = values.len().checked_sub(1)?;
    Some(shares.map(|share| {
        let place = share.clamp(0.0, 1.0) * last as f64;
        let (_, &mut below, rest) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
        let above = rest.iter().copied().reduce(f64::min).unwrap_or(below);
        below + (above - below) * place.fract()
    }))
}

/// An integer that orders as the number does, with both zeros equal and NaN lowest.
pub(super) fn order_key(x: f64) -> i64 {
    let bits = (x + 0.0).to_bits() as i64;
    match x.is_nan() {
        true => i64::MIN,
        false => bits ^ ((bits >> 63) & i64::MAX),
    }
}

/// Ranks from 1, equal values sharing their mean rank.
pub(super) struct Ranks {
    pub ranks: Vec<f64>,
    /// The sum of t³ − t over the groups of t equal values, which tests correct their variance by.
    pub ties: f64,
}

impl Ranks {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted: Vec<(i64, usize)> = values.into_iter().map(order_key).zip(0..).collect();
        sorted.sort_unstable_by_key(|&(key, _)| key);
        let (mut ranks, mut ties, mut below) = (vec![0.0; sorted.len()], 0.0, 0.0);
        for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
            let size = equal.len() as f64;
            equal.iter().for_each(|&(_, index)| ranks[index] = below + (size + 1.0) / 2.0);
            ties += size.powi(3) - size;
            below += size;
        }
        Self { ranks, ties }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_samples_give_the_textbook_values() {
        assert_eq!(mean([0.1; 7]), Some(0.1));
        assert_eq!(standard_deviation(&[1.0, 3.0, 5.0]), Some(2.0));
        assert_eq!(quantiles(vec![4.0, 1.0, 2.0], [0.0, 0.75, 1.0]), Some([1.0, 3.0, 4.0]));
        assert_eq!(Ranks::of([0.0, -2.0, -0.0, -1.0]).ranks, [3.5, 1.0, 3.5, 2.0]);
    }

    #[test]
    fn too_few_values_define_nothing() {
        assert_eq!(mean([]), None);
        assert_eq!(standard_deviation(&[1.0]), None);
        assert_eq!(quantiles(vec![], [0.5]), None);
    }
}
