//! Alignment by shape alone, after TM-align (Zhang and Skolnick 2005, doi:10.1093/nar/gki524).
//!
//! From a starting superposition, pairing the points in order and superposing the pairs take turns
//! until the TM-score stops rising. Hundreds of starts are tried on thinned traces, and the best
//! few on whole ones. Where there are several chains, each pairs with at most one other.

mod effort;
mod pairing;
mod starts;

use itertools::{Itertools, iproduct};

use super::{
    Point, Transform, tm_scale,
    tm_score::{Pairs, Pose, keep_distinct},
};
pub(crate) use effort::Effort;
use effort::{Detail, Fragments, Stage};
use pairing::{Columns, Scoring};
use starts::Descriptions;

/// The best alignment found.
#[derive(Debug, Clone, PartialEq)]
pub struct TmAlignment {
    /// The TM-score, normalised by the length of the fixed trace.
    pub score: f64,
    /// Moves the mobile trace onto the fixed one.
    pub transform: Transform,
    /// The aligned `(mobile, fixed)` indices.
    pub pairs: Vec<(usize, usize)>,
}

/// Aligns two Cα traces without regard to their sequences. Time grows with the product of their
/// lengths. As in TM-align, pairs that end up far apart are left out of the score.
///
/// ```
/// use abag::geometry::{Point, tm_align};
/// let knot: Vec<Point> =
///     (0..90).map(|i| i as f32 / 5.0).map(|t| Point::new(t.sin(), (1.3 * t).cos(), (0.7 * t).sin()) * 15.0).collect();
/// let tail: Vec<Point> = knot[30..].iter().map(|p| Point::new(p.y, p.z, p.x + 40.0)).collect();
/// let alignment = tm_align(&knot, &tail);
/// assert!(alignment.score > 0.999 && alignment.pairs[0] == (30, 0));
/// ```
pub fn tm_align(mobile: &[Point], fixed: &[Point]) -> TmAlignment {
    let [mobile, fixed] = [mobile, fixed].map(|points| Shape::new([(0, points)]));
    Search::new(&mobile, &fixed).align(&[], 0, Effort::Thorough)
}

/// A chain, which pairs only with those of its group.
#[derive(Debug, Clone)]
struct Trace {
    group: u8,
    /// How many points the chains before it have.
    offset: usize,
    /// Its points at each [`Detail`], for when it is mobile.
    columns: [Columns; 3],
    descriptions: Descriptions,
    length: usize,
}

/// One or more chains, made ready to align with many others.
#[derive(Debug, Clone, Default)]
pub(crate) struct Shape {
    points: Vec<Point>,
    traces: Vec<Trace>,
}

impl Shape {
    /// From each chain's group and points.
    pub(crate) fn new<'a>(chains: impl IntoIterator<Item = (u8, &'a [Point])>) -> Self {
        let mut shape = Self::default();
        for (group, points) in chains.into_iter().filter(|(_, points)| !points.is_empty()) {
            let thin =
                |detail: Detail| points.iter().copied().step_by(detail.strides()[0]).collect_vec();
            shape.traces.push(Trace {
                group,
                offset: shape.points.len(),
                columns: Detail::ALL.map(|detail| Columns::new(&thin(detail))),
                descriptions: Descriptions::new(points),
                length: points.len(),
            });
            shape.points.extend(points);
        }
        shape
    }

    fn points_of(&self, trace: &Trace) -> &[Point] {
        &self.points[trace.offset..trace.offset + trace.length]
    }

    /// The TM-score of `mobile` on this shape. The search starts from `hints`, and from whatever
    /// looks alike in the chains of group `sought`.
    pub(crate) fn score(
        &self,
        mobile: &Self,
        hints: &[Transform],
        sought: u8,
        effort: Effort,
    ) -> f64 {
        let search = Search::new(mobile, self);
        match effort {
            Effort::Sketch => {
                let stride = search.limit(Detail::Thinned).strides()[1];
                let sum = search.run(hints, sought, effort).sum;
                f64::from(sum) * stride as f64 / self.points.len().max(1) as f64
            }
            Effort::Quick => search.align(hints, sought, effort).score,
            // The quick search favours loose fits of the whole, which the thorough one may drop.
            Effort::Thorough => f64::max(
                search.align(hints, sought, Effort::Quick).score,
                search.align(hints, sought, effort).score,
            ),
        }
    }
}

struct Search<'a> {
    mobile: &'a Shape,
    fixed: &'a Shape,
    scale: f32,
}

impl<'a> Search<'a> {
    fn new(mobile: &'a Shape, fixed: &'a Shape) -> Self {
        Self { mobile, fixed, scale: tm_scale(fixed.points.len()) as f32 }
    }

    /// The mobile and fixed chains that may pair.
    fn partners(&self) -> impl Iterator<Item = (&'a Trace, &'a Trace)> {
        iproduct!(&self.mobile.traces, &self.fixed.traces).filter(|(a, b)| a.group == b.group)
    }

    /// Short traces have too few points to thin.
    fn limit(&self, detail: Detail) -> Detail {
        match self.fixed.points.len().min(self.mobile.points.len()) {
            0..40 => Detail::Whole,
            40..80 => detail.min(Detail::Thinned),
            _ => detail,
        }
    }

    fn run(&self, hints: &[Transform], sought: u8, effort: Effort) -> Pose {
        let starts = hints.iter().copied().chain(self.starts(sought, effort));
        let mut poses = starts.map(|motion| Pose { motion, sum: 0.0 }).collect_vec();
        for &Stage { detail, gap, rounds, kept } in effort.stages() {
            poses.iter_mut().for_each(|pose| {
                *pose = self.improve(pose.motion, self.limit(detail), gap, rounds)
            });
            keep_distinct(&mut poses, kept);
        }
        poses.first().copied().unwrap_or(Pose { motion: Transform::IDENTITY, sum: 0.0 })
    }

    fn starts(&self, sought: u8, effort: Effort) -> Vec<Transform> {
        let Fragments { queries, each, kept } = effort.fragments();
        let (mut starts, mut matches) = (Vec::new(), Vec::new());
        for (from, to) in self.partners().filter(|(from, _)| from.group == sought) {
            let (mobile, fixed) = (self.mobile.points_of(from), self.fixed.points_of(to));
            let found = from.descriptions.matches(&to.descriptions, queries, each);
            matches.extend(found.into_iter().map(|found| (found, mobile, fixed)));
            if effort == Effort::Thorough {
                starts.extend(starts::threadings(mobile, fixed));
            }
        }
        matches.sort_by(|a, b| a.0.difference.total_cmp(&b.0.difference));
        starts.extend(
            matches
                .iter()
                .take(kept)
                .filter_map(|(found, mobile, fixed)| found.motion(mobile, fixed)),
        );
        starts
    }

    /// The best `(mobile, fixed)` pairs under `motion`. The chains that score most pair first.
    fn pair(&self, motion: &Transform, detail: Detail, gap: f32) -> Vec<(usize, usize)> {
        let ([across, down], back) = (detail.strides(), motion.inverse());
        let scoring = Scoring { scale: self.scale, gap };
        let pairings = self.partners().map(|(from, to)| {
            let rows = self.fixed.points_of(to).iter().step_by(down);
            let rows = rows.map(|&point| back.transform_point3(point)).collect_vec();
            (pairing::pair(&rows, &from.columns[detail as usize], scoring), from.offset, to.offset)
        });
        let (mut pairs, mut taken) = (Vec::new(), Vec::new());
        for ((_, found), from, to) in pairings.sorted_by(|a, b| b.0.0.total_cmp(&a.0.0)) {
            if taken.iter().all(|&(mobile, fixed)| mobile != from && fixed != to) {
                taken.push((from, to));
                pairs.extend(
                    found.iter().map(|(row, column)| (from + column * across, to + row * down)),
                );
            }
        }
        pairs
    }

    fn points(&self, &(mobile, fixed): &(usize, usize)) -> (Point, Point) {
        (self.mobile.points[mobile], self.fixed.points[fixed])
    }

    /// Pairs and superposes in turn, until that gains nothing or the rounds are up.
    fn improve(&self, motion: Transform, detail: Detail, gap: f32, rounds: usize) -> Pose {
        let mut best = Pose { motion, sum: 0.0 };
        for _ in 0..rounds {
            let pairs = self.pair(&best.motion, detail, gap);
            let steps = if matches!(detail, Detail::Whole) { 8 } else { 2 };
            let next = Pairs::new(pairs.iter().map(|pair| self.points(pair))).climb(
                best.motion,
                self.scale,
                steps,
            );
            if next.sum <= best.sum * 1.0001 {
                break;
            }
            best = next;
        }
        best
    }

    fn align(&self, hints: &[Transform], sought: u8, effort: Effort) -> TmAlignment {
        let motion = self.run(hints, sought, effort).motion;
        let length = self.fixed.points.len().max(1);
        let too_far = 1.5 * (length.min(self.mobile.points.len()) as f32).powf(0.3) + 3.5;
        let mut pairs = self.pair(&motion, Detail::Whole, 0.0);
        pairs.retain(|pair| {
            let (mobile, fixed) = self.points(pair);
            motion.transform_point3(mobile).distance(fixed) <= too_far
        });
        pairs.sort_unstable_by_key(|pair| pair.1);
        let pose =
            Pairs::new(pairs.iter().map(|pair| self.points(pair))).climb(motion, self.scale, 100);
        TmAlignment {
            score: (f64::from(pose.sum) / length as f64).min(1.0),
            transform: pose.motion,
            pairs,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::{Antibody, Antigen, Complex, Model, Quality};

    fn traces(structure: &crate::structure::Structure) -> Vec<Vec<Point>> {
        let trace = |chain: &crate::structure::Chain| {
            chain.residues.iter().map(|r| r.atoms[1].position).collect()
        };
        structure.chains.iter().map(trace).collect()
    }

    #[test]
    fn free_pairing_does_as_well_as_the_true_one_despite_gaps_and_chain_order() {
        for seed in 0..5 {
            let reference = Complex::new(Antibody::Fv, Antigen::Heterodimer, seed).structure();
            let model = Model::new(&reference, &["H", "L"], Quality::displaced(seed as f32), seed);
            let (fixed, mut mobile) = (traces(&reference), traces(&model.structure));
            let mut kept = fixed.clone();
            mobile.iter_mut().chain(&mut kept).for_each(|chain| drop(chain.drain(20..31)));
            let known =
                crate::geometry::tm_score(&mobile.concat(), &kept.concat(), fixed.concat().len());
            mobile.reverse();
            let [mobile, fixed] =
                [mobile, fixed].map(|chains| Shape::new(chains.iter().map(|c| (0, &c[..]))));
            let found = fixed.score(&mobile, &[], 0, Effort::Thorough);
            assert!(
                found > known - 0.002 && found < known + 0.03,
                "seed {seed}: {found} against {known}"
            );
        }
    }

    #[test]
    fn unrelated_and_tiny_traces_score_little() {
        let [a, b] = [1, 2].map(|seed| {
            traces(&Complex::new(Antibody::Nanobody, Antigen::Unbound, seed).structure()).concat()
        });
        assert!(tm_align(&a, &b).score < 0.45);
        for length in 0..20 {
            assert!(tm_align(&a[..length], &b).score <= length as f64 / b.len() as f64 + 1e-6);
            assert!(length == 0 || tm_align(&a[..length], &a[..length]).score > 0.999);
        }
    }
}
