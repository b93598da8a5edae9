//! How two columns of equal length move together.

use super::{describe::Ranks, mean};

/// The centred sums of x², xy and y².
fn moments(x: &[f64], y: &[f64]) -> Option<[f64; 3]> {
    let (centre_x, centre_y) = (mean(x.iter().copied())?, mean(y.iter().copied())?);
    Some(x.iter().zip(y).fold([0.0; 3], |[xx, xy, yy], (x, y)| {
        let (x, y) = (x - centre_x, y - centre_y);
        [xx + x * x, xy + x * y, yy + y * y]
    }))
}

/// Pearson's correlation, unless either column is constant.
pub fn pearson(x: &[f64], y: &[f64]) -> Option<f64> {
    let [xx, xy, yy] = moments(x, y)?;
    let scale = (xx * yy).sqrt();
    scale.is_normal().then(|| (xy / scale).clamp(-1.0, 1.0))
}

/// Spearman's correlation, with ties at their mean rank, unless either column is constant.
pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    let ranks = |values: &[f64]| Ranks::of(values.iter().copied()).ranks;
    pearson(&ranks(x), &ranks(y))
}

/// The slope of the least-squares line of `y` on `x`, unless `x` is constant.
pub fn slope(x: &[f64], y: &[f64]) -> Option<f64> {
    let [xx, xy, _] = moments(x, y)?;
    xx.is_normal().then(|| xy / xx)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rising_curve_is_perfect_by_rank_alone() {
        let (x, y) = ([1.0, 2.0, 3.0], [1.0, 2.0, 9.0]);
        assert_eq!((spearman(&x, &y), slope(&x, &y)), (Some(1.0), Some(4.0)));
        assert!((pearson(&x, &y).unwrap() - 8.0 / 76f64.sqrt()).abs() < 1e-12);
    }

    #[test]
    fn a_constant_correlates_with_nothing() {
        assert_eq!(pearson(&[0.1; 3], &[1.0, 2.0, 3.0]), None);
        assert_eq!(spearman(&[1.0], &[1.0]), None);
        assert_eq!(slope(&[], &[]), None);
    }
}
