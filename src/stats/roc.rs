//! The area under the ROC curve between any sets of classes, from one sort.

use super::{describe::order_key, mean};

/// How well one score tells `N` ordered classes apart, class 0 being the worst.
///
/// ```
/// let roc = abag::stats::Roc::<3>::new([(0.1, 0), (0.4, 2), (0.6, 1), (0.6, 0)]);
/// assert_eq!(roc.auc(|class| class > 0, |class| class == 0), Some(0.625));
/// ```
#[derive(Debug, Clone)]
pub struct Roc<const N: usize> {
    sizes: [f64; N],
    /// The pairs in which the first class outscores the second; a tie counts half.
    wins: [[f64; N]; N],
}

impl<const N: usize> Roc<N> {
    /// From each item's score and class. Items of no class below `N` are ignored.
    pub fn new(items: impl IntoIterator<Item = (f64, usize)>) -> Self {
        let known = items.into_iter().filter(|&(_, class)| class < N);
        let mut sorted: Vec<_> = known.map(|(score, class)| (order_key(score), class)).collect();
        sorted.sort_unstable_by_key(|&(key, _)| key);
        let (mut below, mut wins) = ([0.0; N], [[0.0; N]; N]);
        for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
            let mut tied = [0.0; N];
            equal.iter().for_each(|&(_, class)| tied[class] += 1.0);
            for &(_, class) in equal {
                (0..N).for_each(|other| wins[class][other] += below[other] + tied[other] / 2.0);
            }
            (0..N).for_each(|class| below[class] += tied[class]);
        }
        Self { sizes: below, wins }
    }

    /// The chance that a positive item outscores a negative one, if there are both.
    pub fn auc(
        &self,
        positive: impl Fn(usize) -> bool,
        negative: impl Fn(usize) -> bool,
    ) -> Option<f64> {
        let (mut wins, mut pairs) = (0.0, 0.0);
        for (a, b) in itertools::iproduct!(0..N, 0..N).filter(|&(a, b)| positive(a) && negative(b))
        {
            wins += self.wins[a][b];
            pairs += self.sizes[a] * self.sizes[b];
        }
        (pairs > 0.0).then(|| wins / pairs)
    }

    /// The mean AUC of each class that occurs against the rest. A low score predicts the worst
    /// of them, and a high score each of the others.
    pub fn one_against_rest(&self) -> Option<f64> {
        let worst = self.sizes.iter().position(|&size| size > 0.0)?;
        mean((0..N).filter_map(|one| {
            let auc = self.auc(|class| class == one, |class| class != one)?;
            Some(if one == worst { 1.0 - auc } else { auc })
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_middle_class_is_no_better_than_chance_against_both_ends() {
        let roc = Roc::<4>::new([(0.1, 0), (0.5, 1), (0.9, 3)]);
        assert_eq!(roc.auc(|class| class == 1, |class| class != 1), Some(0.5));
        assert!((roc.one_against_rest().unwrap() - 2.5 / 3.0).abs() < 1e-12);
        assert_eq!(roc.auc(|class| class == 2, |class| class == 0), None);
        assert_eq!(Roc::<4>::new([(0.1, 2)]).one_against_rest(), None);
    }
}
