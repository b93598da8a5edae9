//! How hard a search tries.

use Detail::{Sketched, Thinned, Whole};

/// The cost of a gap, while the pairing is still finding its register. On thinned traces nearly
/// every pair pays it, so only close pairs count.
const GAP: f32 = 0.6;

/// Each takes about ten times as long as the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Good for setting most of a library aside.
    Sketch,
    /// Seldom far below the thorough score.
    Quick,
    Thorough,
}

/// How thinly traces are sampled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detail {
    Whole,
    Thinned,
    Sketched,
}

impl Detail {
    pub(super) const ALL: [Self; 3] = [Self::Whole, Self::Thinned, Self::Sketched];

    /// Of the mobile and the fixed trace. The mobile one stays denser, so that each point of the
    /// fixed one still finds a near partner.
    pub(super) fn strides(self) -> [usize; 2] {
        match self {
            Self::Whole => [1, 1],
            Self::Thinned => [1, 3],
            Self::Sketched => [2, 6],
        }
    }
}

/// Which like fragments a search starts from.
pub(super) struct Fragments {
    /// Of each size, along each fixed chain.
    pub(super) queries: usize,
    /// The likest to each query, on each mobile chain.
    pub(super) each: usize,
    /// The likest of all those.
    pub(super) kept: usize,
}

/// Improves every superposition for some rounds, and keeps the best.
pub(super) struct Stage {
    pub(super) detail: Detail,
    pub(super) gap: f32,
    pub(super) rounds: usize,
    pub(super) kept: usize,
}

impl Effort {
    pub(super) fn fragments(self) -> Fragments {
        match self {
            Self::Sketch => Fragments { queries: 6, each: 1, kept: 3 },
            Self::Quick => Fragments { queries: 12, each: 2, kept: 12 },
            Self::Thorough => Fragments { queries: 20, each: 5, kept: 400 },
        }
    }

    pub(super) fn stages(self) -> &'static [Stage] {
        match self {
            Self::Sketch => &[
                Stage { detail: Sketched, gap: 0.0, rounds: 1, kept: 1 },
                Stage { detail: Thinned, gap: 0.0, rounds: 1, kept: 1 },
            ],
            Self::Quick => &[
                Stage { detail: Sketched, gap: 0.0, rounds: 1, kept: 4 },
                Stage { detail: Thinned, gap: 0.0, rounds: 3, kept: 1 },
                Stage { detail: Whole, gap: 0.0, rounds: 4, kept: 1 },
            ],
            Self::Thorough => &[
                Stage { detail: Sketched, gap: GAP, rounds: 1, kept: 48 },
                Stage { detail: Thinned, gap: GAP, rounds: 2, kept: 12 },
                Stage { detail: Whole, gap: GAP, rounds: 3, kept: 4 },
                Stage { detail: Whole, gap: 0.0, rounds: 20, kept: 1 },
            ],
        }
    }
}
