//! What a model's sequences alone say: which of its stretches can stand for which parts.

use itertools::Itertools;

use super::{
    LayoutKey, Matcher,
    occurrence::{self, Occurrence, Strand},
};
use crate::{
    sequence::pairing::Fragments,
    structure::{Part, Side},
};

/// A stretch that lacks more than this share of a part comes after any that has it all.
const FRAGMENT: f64 = 0.3;

/// Parts of the reference that are interchangeable, and the model's segments for them.
#[derive(Debug)]
pub(crate) struct Class {
    pub side: Side,
    pub parts: Vec<usize>,
    pub segments: Vec<usize>,
}

#[derive(Debug)]
struct Edge {
    segment: usize,
    /// Whether it is a fragment, and its point differences.
    cost: (bool, usize),
    /// The model's residue for each resolved residue of the part.
    residues: Vec<Option<usize>>,
}

#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// The residues of each stretch of the model that matches something, rising.
    pub segments: Vec<Vec<usize>>,
    pub classes: Vec<Class>,
    /// For each part, the segments that match it.
    edges: Vec<Vec<Edge>>,
    pub(super) has_gaps: bool,
}

impl Layout {
    pub(super) fn new(matcher: &Matcher, chains: &LayoutKey) -> Self {
        let starts = chains
            .iter()
            .scan(0, |next, chain| Some(std::mem::replace(next, *next + chain.1.len())));
        let strands = chains.iter().zip(starts).map(|((id, letters, breaks), start)| {
            (id, Strand { start, fragments: Fragments { letters: letters.as_bytes(), breaks } })
        });
        let (strands, parts) = (strands.collect_vec(), &matcher.complex.parts);
        let mut layout = Self::default();
        let mut owner = vec![None; chains.iter().map(|chain| chain.1.len()).sum()];
        let mut searched: Vec<(&Part, Vec<usize>, Vec<Occurrence>)> = Vec::new();
        for part in parts {
            let allowed =
                strands.iter().positions(|(id, _)| matcher.mapping.allows(part, id)).collect_vec();
            let is_alike =
                |other: &Part| (&other.sequence, &other.breaks) == (&part.sequence, &part.breaks);
            let index = searched
                .iter()
                .position(|(other, chains, _)| is_alike(other) && *chains == allowed)
                .unwrap_or_else(|| {
                    let candidates = allowed.iter().map(|&chain| strands[chain].1).collect_vec();
                    let mut found = occurrence::exact(part, &candidates);
                    if found.len() < parts.iter().filter(|other| is_alike(other)).count()
                        || !part.breaks.is_empty()
                    {
                        found = occurrence::similar(part, &candidates, matcher.min_identity);
                    }
                    searched.push((part, allowed, found));
                    searched.len() - 1
                });
            let edges = searched[index]
                .2
                .iter()
                .map(|found| layout.edge(part, found, &mut owner))
                .collect();
            layout.edges.push(edges);
        }
        layout.form_classes(parts);
        layout.widen_segments(
            parts,
            strands
                .iter()
                .map(|(_, strand)| strand.start..strand.start + strand.fragments.letters.len()),
        );
        layout
    }

    /// Files an occurrence under the segment that has most of it, or under a new one.
    fn edge(&mut self, part: &Part, found: &Occurrence, owner: &mut [Option<usize>]) -> Edge {
        let owners = found.pairs.iter().filter_map(|pair| owner[pair.1]).counts();
        let shared = owners.into_iter().filter(|&(segment, count)| {
            2 * count > found.pairs.len().min(self.segments[segment].len())
        });
        let segment = shared.map(|(segment, _)| segment).min().unwrap_or(self.segments.len());
        self.segments.resize(self.segments.len().max(segment + 1), Vec::new());
        for &(_, residue) in &found.pairs {
            if owner[residue].is_none() {
                owner[residue] = Some(segment);
                self.segments[segment].push(residue);
            }
        }
        self.segments[segment].sort_unstable();
        self.has_gaps |= found.has_gaps;
        let paired = |place| {
            Some(found.pairs[found.pairs.binary_search_by_key(place, |pair| pair.0).ok()?].1)
        };
        let residues = part.places.iter().map(paired).collect_vec();
        let is_fragment = residues.iter().filter(|residue| residue.is_none()).count() as f64
            > FRAGMENT * residues.len() as f64;
        Edge { segment, cost: (is_fragment, found.differences), residues }
    }

    /// Parts that have the same best segments are a class. The surest classes choose first, and
    /// one that is then short takes its next best from what is left.
    fn form_classes(&mut self, parts: &[Part]) {
        let best = |part: usize| self.edges[part].iter().min_set_by_key(|edge| edge.cost);
        let key = |&part: &usize| {
            (
                parts[part].side == Side::Antigen,
                best(part).iter().map(|edge| edge.segment).sorted().collect_vec(),
            )
        };
        let groups = (0..parts.len()).sorted_by_cached_key(key).chunk_by(key);
        let class = |((_, segments), members): ((bool, Vec<usize>), _)| {
            let members: Vec<usize> = Iterator::collect(members);
            Class { side: parts[members[0]].side, parts: members, segments }
        };
        let mut classes = groups.into_iter().map(class).collect_vec();
        classes.sort_by_cached_key(|class| {
            (best(class.parts[0]).first().map(|edge| edge.cost), class.segments.len())
        });
        let mut taken = vec![false; self.segments.len()];
        let mut take = |segment: &usize| !std::mem::replace(&mut taken[*segment], true);
        let offered =
            classes.iter_mut().map(|class| std::mem::take(&mut class.segments)).collect_vec();
        // Every class gets what it needs before any gets spare copies.
        for spares in [false, true] {
            for (class, offered) in classes.iter_mut().zip(&offered) {
                let most = if spares { usize::MAX } else { class.parts.len() };
                class.segments.extend(offered.iter().copied().filter(&mut take).take(most));
            }
        }
        for class in &mut classes {
            let next_best = self.edges[class.parts[0]]
                .iter()
                .sorted_by_key(|edge| edge.cost)
                .map(|edge| edge.segment);
            let short = class.parts.len().saturating_sub(class.segments.len());
            class.segments.extend(next_best.filter(&mut take).take(short));
        }
        classes.sort_by_key(|class| class.parts[0]);
        self.classes = classes;
    }

    /// Confidence is about all that was modelled, so a segment grows to the whole of a chain that
    /// it has to itself. One for a variable domain alone only closes its gaps.
    fn widen_segments(
        &mut self,
        parts: &[Part],
        chains: impl Iterator<Item = std::ops::Range<usize>>,
    ) {
        let chains = chains.collect_vec();
        let used = self.classes.iter().flat_map(|class| {
            class.segments.iter().map(|&segment| (segment, &parts[class.parts[0]]))
        });
        let used = used.collect_vec();
        let span = |segment: usize, chain: &std::ops::Range<usize>| {
            self.segments[segment]
                .iter()
                .copied()
                .filter(|residue| chain.contains(residue))
                .minmax()
                .into_option()
        };
        let tenants = chains
            .iter()
            .map(|chain| used.iter().filter(|(s, _)| span(*s, chain).is_some()).count())
            .collect_vec();
        let widen = |&(segment, part): &(usize, &Part)| {
            let stretches = chains.iter().zip(&tenants).filter_map(|(chain, &tenants)| {
                let (first, last) = span(segment, chain)?;
                Some(if tenants == 1 && !part.is_domain_only {
                    chain.clone()
                } else {
                    first..last + 1
                })
            });
            (segment, stretches.flatten().collect_vec())
        };
        for (segment, residues) in used.iter().map(widen).collect_vec() {
            self.segments[segment] = residues;
        }
    }

    /// The model's residue for each resolved residue of a part, if `segment` stands for it.
    pub fn residues(&self, part: usize, segment: Option<usize>) -> Option<&[Option<usize>]> {
        let edges = self.edges[part].iter().filter(|edge| Some(edge.segment) == segment);
        edges.min_by_key(|edge| edge.cost).map(|edge| &edge.residues[..])
    }
}
