//! Exact sampling curves, correlations, ROC AUC, intervals and tests, as pure functions on slices.
//!
//! A statistic that its input does not define is `None`. Values must be finite, except where a
//! function says what NaN means.
//!
//! ```
//! use abag::stats::{Draw, Ranking};
//!
//! let dockq = [0.1, 0.8, 0.3];
//! let confidence = [0.5, 0.6, 0.9];
//! let ranking = Ranking::by_score(&confidence);
//! assert_eq!(ranking.top(&dockq), Some(0.3));
//!
//! // Of the three pairs of models, two give the third model and one gives the second.
//! let of_two = ranking.curve(&dockq, &[2], Draw::WithoutReplacement)[0];
//! assert!((of_two - (0.3 + 0.3 + 0.8) / 3.0).abs() < 1e-12);
//! ```

mod bootstrap;
mod correlation;
mod describe;
mod ranking;
mod roc;
mod seeds;
mod significance;

pub use bootstrap::{Bootstrap, Estimate};
pub use correlation::{pearson, slope, spearman};
pub use describe::{mean, quantiles, standard_deviation};
pub use ranking::{Draw, Ranking};
pub use roc::Roc;
pub use seeds::{best_across_seeds, best_within_seed};
pub use significance::{holm, rank_sum, signed_rank};
