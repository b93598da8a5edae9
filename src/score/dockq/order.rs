//! The order of interchangeable chains that has the best DockQ.
//!
//! Up to 720 orders (six copies) are all tried. Past that, each copy in turn is laid on each of its
//! kind, the other chains go to their nearest places, and the best of those orders are improved by
//! swapping pairs. No step looks at names or at the order in the file.

use std::borrow::Cow;

use glam::DAffine3;
use itertools::Itertools;

use super::{Backbone, Native, Quality, Tally};
use crate::structure::Complex;

const MAX_TRIED_IN_FULL: usize = 720;
/// How many of the reference's parts, those with the largest interfaces, are laid on each copy.
const ANCHORS: usize = 4;
const ORDERS_IMPROVED: usize = 4;
const MAX_SWAPS_TRIED: usize = 10_000;

/// A model whose stretches may be moved. A `source` is the part that a stretch now stands for.
pub(in crate::score) trait Candidate {
    /// The backbone of `source`'s stretch, laid out along `part`.
    fn backbone(&self, part: usize, source: usize) -> Cow<'_, [Backbone]>;

    /// Whether two residues touch, each given as a part, an index in it, and its source.
    fn touch(&self, antibody: [usize; 3], antigen: [usize; 3]) -> bool;
}

/// Each part's source.
type Order = Vec<usize>;

struct Search<'a, C> {
    native: &'a Native,
    candidate: &'a C,
    /// Sets of two or more parts that may trade sources.
    classes: &'a [Vec<usize>],
    /// By part, then by source.
    tallies: Vec<Vec<Tally>>,
    /// The native contacts, each residue as a part and an index in it.
    contacts: Vec<[(usize, usize); 2]>,
}

/// Each part's source in the best order, and that order's quality.
pub(in crate::score) fn best_order(
    native: &Native,
    complex: &Complex,
    classes: &[Vec<usize>],
    candidate: &impl Candidate,
) -> (Order, Quality) {
    let count = complex.parts.len();
    let tally = |part: usize, source: usize| match part == source
        || classes.iter().any(|c| c.contains(&part) && c.contains(&source))
    {
        true => native.tally(
            complex.parts[part].residues.start,
            &candidate.backbone(part, source),
            &native.interface,
        ),
        false => Tally::default(),
    };
    let in_part = |residue| {
        (complex.part_of(residue), residue - complex.parts[complex.part_of(residue)].residues.start)
    };
    let search = Search {
        native,
        candidate,
        classes,
        tallies: (0..count)
            .map(|part| (0..count).map(|source| tally(part, source)).collect())
            .collect(),
        contacts: native.docked.contacts.iter().map(|pair| pair.map(in_part)).collect(),
    };
    let orders = classes.iter().flat_map(|class| 1..=class.len()).try_fold(1, usize::checked_mul);
    let best = if orders.is_some_and(|orders| orders <= MAX_TRIED_IN_FULL) {
        search.try_all()
    } else {
        search.climb()
    };
    best.unwrap_or_else(|| search.rate(search.unchanged()))
}

fn better(best: (Order, Quality), next: (Order, Quality)) -> (Order, Quality) {
    if next.1.dockq() > best.1.dockq() { next } else { best }
}

impl<C: Candidate> Search<'_, C> {
    fn unchanged(&self) -> Order {
        (0..self.tallies.len()).collect()
    }

    fn rate(&self, order: Order) -> (Order, Quality) {
        let placed = |(part, index): (usize, usize)| [part, index, order[part]];
        let recovered = self
            .contacts
            .iter()
            .filter(|&&[a, b]| self.candidate.touch(placed(a), placed(b)))
            .count();
        let quality = self.native.quality_from(
            self.tallies.iter().zip(&order).map(|(tallies, &source)| &tallies[source]),
            recovered,
        );
        (order, quality)
    }

    fn try_all(&self) -> Option<(Order, Quality)> {
        let choices = self
            .classes
            .iter()
            .map(|class| class.iter().permutations(class.len()))
            .multi_cartesian_product();
        let orders = choices.map(|sources| {
            let mut order = self.unchanged();
            self.classes
                .iter()
                .flatten()
                .zip(sources.into_iter().flatten())
                .for_each(|(&part, &source)| order[part] = source);
            order
        });
        orders.map(|order| self.rate(order)).reduce(better)
    }

    fn climb(&self) -> Option<(Order, Quality)> {
        let interface =
            |tallies: &&Vec<Tally>| tallies.iter().map(|tally| tally.interface.weight as u64).max();
        let anchors = self.tallies.iter().sorted_by_key(interface).rev().take(ANCHORS);
        let seeds = anchors
            .flatten()
            .filter_map(|tally| tally.all.motion())
            .map(|motion| self.nearest(&motion))
            .unique();
        let rated = seeds
            .map(|order| self.rate(order))
            .sorted_by(|a, b| b.1.dockq().total_cmp(&a.1.dockq()));
        rated.take(ORDERS_IMPROVED).map(|start| self.improve(start)).reduce(better)
    }

    /// Gives each part the source that `motion` brings nearest, the nearest pairs first.
    fn nearest(&self, motion: &DAffine3) -> Order {
        let mut order = self.unchanged();
        for class in self.classes {
            let distance = |part: usize, source: usize| {
                self.tallies[part][source].all.rmsd_after(motion).unwrap_or(f64::MAX)
            };
            let pairs = class
                .iter()
                .cartesian_product(class)
                .map(|(&part, &source)| (distance(part, source).to_bits(), part, source));
            let (mut filled, mut used) = (vec![false; order.len()], vec![false; order.len()]);
            for (_, part, source) in pairs.sorted_unstable() {
                if !filled[part] && !used[source] {
                    (order[part], filled[part], used[source]) = (source, true, true);
                }
            }
        }
        order
    }

    /// Takes the best swap until none helps, within a fixed amount of work.
    fn improve(&self, mut best: (Order, Quality)) -> (Order, Quality) {
        let swaps = self
            .classes
            .iter()
            .flat_map(|class| class.iter().copied().array_combinations::<2>())
            .collect_vec();
        for _ in 0..MAX_SWAPS_TRIED / swaps.len().max(1) {
            let swapped = swaps.iter().map(|&[a, b]| {
                let mut order = best.0.clone();
                order.swap(a, b);
                self.rate(order)
            });
            match swapped.reduce(better) {
                Some(next) if next.1.dockq() > best.1.dockq() + 1e-9 => best = next,
                _ => break,
            }
        }
        best
    }
}
