//! The prior complex of highest TM-score, found by three passes of rising cost.

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    best, higher_first,
    traced::{ANTIGEN, Extent, Traced},
};
use crate::{
    base::Progress,
    geometry::{Effort, Shape},
};

/// Targets are sketched against the whole prior set this many at a time, which bounds the memory.
const BATCH: usize = 64;

/// Which prior complexes go on to a pass: those within `margin` of the best so far, but at least
/// and at most so many.
#[derive(Debug, Clone, Copy)]
struct Shortlist {
    effort: Effort,
    margin: f64,
    least: usize,
    most: usize,
}

const PASSES: [Shortlist; 2] = [
    Shortlist { effort: Effort::Quick, margin: 0.1, least: 32, most: 400 },
    Shortlist { effort: Effort::Thorough, margin: 0.02, least: 6, most: 24 },
];

/// A complex with its shape made ready.
struct Ready<'c, 'a>(&'c Traced<'a>, Shape);

impl<'c, 'a> Ready<'c, 'a> {
    fn new(complex: &'c Traced<'a>, extent: Extent) -> Self {
        Self(complex, complex.shape(extent))
    }

    /// The TM-score of a prior complex, normalised by this one's length.
    fn score(&self, prior: &Self, effort: Effort) -> f64 {
        self.1.score(&prior.1, &prior.0.antibody_fits(self.0), ANTIGEN, effort)
    }
}

/// For each target, the highest TM-score and the place of the prior complex that has it.
pub fn nearest(
    targets: &[Traced],
    prior: &[Traced],
    extent: Extent,
    progress: &dyn Progress,
) -> Vec<Option<(f64, usize)>> {
    let stage = if extent == Extent::Complex {
        "Searching for like complexes"
    } else {
        "Searching for like interfaces"
    };
    progress.stage(stage, targets.len() as u64);
    let batches = targets.chunks(BATCH).flat_map(|batch| {
        let batch = batch.iter().map(|target| Ready::new(target, extent)).collect_vec();
        let sketches = sketch(&batch, prior, extent);
        let hits = batch.par_iter().enumerate().map(|(index, target)| {
            let scores = sketches.iter().map(|row| row[index]).zip(0..).collect();
            let scores =
                PASSES.iter().fold(scores, |scores, pass| pass.run(target, prior, extent, scores));
            progress.advance(1);
            best(scores)
        });
        hits.collect::<Vec<_>>()
    });
    batches.collect()
}

/// A row of rough scores for each prior complex.
fn sketch(targets: &[Ready], prior: &[Traced], extent: Extent) -> Vec<Vec<f64>> {
    let row =
        |prior: Ready| targets.iter().map(|target| target.score(&prior, Effort::Sketch)).collect();
    prior.par_iter().map(|complex| row(Ready::new(complex, extent))).collect()
}

impl Shortlist {
    fn run(
        &self,
        target: &Ready,
        prior: &[Traced],
        extent: Extent,
        mut scores: Vec<(f64, usize)>,
    ) -> Vec<(f64, usize)> {
        scores.sort_unstable_by(higher_first);
        let near = scores.partition_point(|found| found.0 >= scores[0].0 - self.margin);
        scores.truncate(near.clamp(self.least, self.most));
        let score =
            |(_, place)| (target.score(&Ready::new(&prior[place], extent), self.effort), place);
        scores.into_par_iter().map(score).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use itertools::iproduct;

    use super::*;
    use crate::{
        base::{Silent, parse_cutoff},
        catalog::{Catalog, SyncFrom},
        curate::{Plan, novelty::PriorComplexes, prior::Prior},
    };

    #[test]
    #[ignore = "needs the real data, and aligns thousands of pairs in full"]
    fn the_filter_loses_no_good_hit_that_an_exhaustive_search_finds() {
        let data =
            std::env::var_os("ABAG_TEST_DATA").map_or("../shared/data".into(), PathBuf::from);
        let [summary, structures] =
            ["summary.tsv.gz", "structures"].map(|name| Some(data.join("mirror").join(name)));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("catalog.sqlite");
        SyncFrom { summary, structures, ..Default::default() }.run(&path, &Silent).unwrap();
        let (catalog, plan) =
            (Catalog::open(&path).unwrap(), Plan::new(parse_cutoff("2026-01-01").unwrap()));
        let all =
            PriorComplexes::read(&Prior::new(&catalog, &plan), &plan.protocol.assembly, &Silent)
                .complexes;
        // The later a cutoff, the more the filter has to set aside.
        let cutoff = parse_cutoff("2024-03-01").ok();
        let (prior, later) =
            all.split_at(all.partition_point(|complex| complex.entry.date() <= cutoff));
        let targets =
            later.iter().unique_by(|complex| &complex.entry.id).step_by(3).cloned().collect_vec();
        assert!(
            prior.len() > 3 * PASSES[0].least && targets.len() >= 8,
            "{} {}",
            prior.len(),
            targets.len()
        );
        let mut good_hits = 0;
        for (target, extent) in iproduct!(targets.chunks(1), [Extent::Complex, Extent::Interface]) {
            let everything = Shortlist {
                effort: Effort::Thorough,
                margin: 0.0,
                least: usize::MAX,
                most: usize::MAX,
            };
            let places = (0..prior.len()).map(|place| (0.0, place)).collect();
            let exhaustive =
                best(everything.run(&Ready::new(&target[0], extent), prior, extent, places));
            if exhaustive.unwrap().0 > 0.6 {
                good_hits += 1;
                assert_eq!(
                    nearest(target, prior, extent, &Silent),
                    [exhaustive],
                    "{}",
                    target[0].entry.id
                );
            }
        }
        assert!(good_hits >= 3, "{good_hits}");
    }
}
