//! How much of an epitope a prior antibody already binds, on a homologous antigen.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{best, traced::Traced};
use crate::{base::Progress, curate::pose::aligned, sequence::Index};

/// Two chains are homologous when their local alignment has at most this E-value, as a pair.
const HOMOLOGOUS: f64 = 1e-6;

/// The prior set's antigens that have an epitope.
#[derive(Default)]
struct Epitopes<'c> {
    index: Index,
    /// By id in the index.
    antigens: Vec<Bound<'c>>,
}

/// A sequence, and each epitope on it with its complex's place in the prior set.
struct Bound<'c> {
    sequence: &'c str,
    epitopes: Vec<(usize, &'c [usize])>,
}

/// For each prior complex, the indices of a sequence that correspond to its epitope, in order.
type Covered = FxHashMap<usize, Vec<usize>>;

impl<'c> Epitopes<'c> {
    fn new(prior: &'c [Traced]) -> Self {
        let mut all = Self::default();
        for (place, complex) in prior.iter().enumerate() {
            for antigen in complex.antigens.iter().filter(|antigen| !antigen.epitope.is_empty()) {
                let id = all.index.insert(antigen.sequence);
                if id == all.antigens.len() {
                    all.antigens.push(Bound { sequence: antigen.sequence, epitopes: Vec::new() });
                }
                all.antigens[id].epitopes.push((place, &antigen.epitope));
            }
        }
        all
    }

    /// What the prior complexes cover of the `wanted` indices of a sequence.
    fn cover(&self, sequence: &str, wanted: &[usize]) -> Covered {
        let hits = self.index.related_before(usize::MAX, sequence, HOMOLOGOUS);
        let homologues = hits.par_iter().map(|hit| &self.antigens[hit.id]).map(|bound| {
            let pairs = aligned(sequence, bound.sequence);
            (bound, pairs.iter().copied().filter(|(own, _)| wanted.contains(own)).collect_vec())
        });
        let mut covered = Covered::default();
        for (bound, pairs) in homologues.collect::<Vec<_>>() {
            for (place, epitope) in &bound.epitopes {
                let shared = pairs.iter().filter(|(_, other)| epitope.binary_search(other).is_ok());
                shared.for_each(|&(own, _)| covered.entry(*place).or_default().push(own));
            }
        }
        covered.values_mut().for_each(|indices| indices.sort_unstable());
        covered
    }
}

/// For each target, the highest share of its epitope and the place of the prior complex that has it.
pub fn nearest(
    targets: &[Traced],
    prior: &[Traced],
    progress: &dyn Progress,
) -> Vec<Option<(f64, usize)>> {
    let epitopes = Epitopes::new(prior);
    let antigens = targets.iter().flat_map(|target| &target.antigens);
    let wanted =
        antigens.flat_map(|antigen| antigen.epitope.iter().map(|&index| (antigen.sequence, index)));
    let wanted = wanted.unique().into_group_map();
    progress.stage("Comparing epitopes", wanted.len() as u64);
    let covered =
        wanted.par_iter().map(|(&sequence, wanted)| (sequence, epitopes.cover(sequence, wanted)));
    let covered: FxHashMap<&str, Covered> = covered.inspect(|_| progress.advance(1)).collect();
    let nearest = |target: &Traced| {
        let mut counts = FxHashMap::<usize, usize>::default();
        for antigen in &target.antigens {
            for (&place, indices) in covered.get(antigen.sequence).into_iter().flatten() {
                let shared =
                    antigen.epitope.iter().filter(|index| indices.binary_search(index).is_ok());
                *counts.entry(place).or_default() += shared.count();
            }
        }
        let size: usize = target.antigens.iter().map(|antigen| antigen.epitope.len()).sum();
        best(counts.into_iter().map(|(place, count)| (count as f64 / size.max(1) as f64, place)))
    };
    targets.par_iter().map(nearest).collect()
}
