//! A complex, reduced to what a search by structure needs.

use std::ops::Range;

use itertools::{Itertools, iproduct};

use crate::{
    catalog::Entry,
    curate::{
        antibody::{Antibody, Variable},
        complex::{Complex, Site, Solved},
    },
    geometry::{Point, Shape, Transform, superpose},
    structure::{AtomName, CONTACT_DISTANCE, Residue, contacts},
};

/// The interface is the residues with an atom this near the other side, in ångströms.
const INTERFACE_DISTANCE: f32 = 12.0;
/// How many framework residues on each side of a CDR lie alike in all variable domains.
const FLANK: usize = 4;

/// A variable domain aligns only with a variable domain, and an antigen with an antigen.
const ANTIBODY: u8 = 0;
pub const ANTIGEN: u8 = 1;

/// How much of a complex is compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Complex,
    Interface,
}

/// The Cα atoms of a domain or a chain, by [`Extent`].
type Traces = [Vec<Point>; 2];

#[derive(Debug, Clone)]
struct Domain {
    traces: Traces,
    /// The Cα atoms that flank its CDRs, where they are resolved.
    anchors: Vec<Option<Point>>,
}

#[derive(Debug, Clone)]
pub struct Antigen<'a> {
    traces: Traces,
    pub sequence: &'a str,
    /// The indices in that sequence of the residues that the antibody touches, in order.
    pub epitope: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct Traced<'a> {
    pub entry: &'a Entry,
    domains: Vec<Domain>,
    pub antigens: Vec<Antigen<'a>>,
}

/// A stretch of a chain copy.
pub type Stretch<'a> = (Site<'a>, Range<usize>);

fn alpha(residue: &Residue) -> Option<Point> {
    Some(residue.atom(AtomName::CA)?.position)
}

impl<'a> Traced<'a> {
    pub fn of_target(solved: &Solved<'a>, antibody: &Antibody<'a>, complex: &Complex<'a>) -> Self {
        let pieces = complex.pieces.iter().map(|piece| (piece.site.clone(), piece.range.clone()));
        Self::new(solved, antibody, &pieces.collect_vec())
    }

    /// From a stretch for each of the antibody's domains, and then the antigen's.
    pub fn new(solved: &Solved<'a>, antibody: &Antibody<'a>, stretches: &[Stretch<'a>]) -> Self {
        let chains = stretches
            .iter()
            .map(|(site, range)| solved.residues(site, range.clone()))
            .collect_vec();
        let count = antibody.domains().count();
        let [paratope, bound] =
            <[_; 2]>::from(chains.split_at(count)).map(|side| side.iter().flatten().collect_vec());
        let mut gaps = vec![f32::INFINITY; paratope.len() + bound.len()];
        for contact in contacts(&paratope, &bound, INTERFACE_DISTANCE) {
            for residue in [contact.a, paratope.len() + contact.b] {
                gaps[residue] = gaps[residue].min(contact.distance);
            }
        }
        let (mut domains, mut antigens) = (Vec::new(), Vec::new());
        let (mut gaps, mut variables) = (gaps.into_iter(), antibody.domains());
        for (residues, (site, range)) in chains.iter().zip(stretches) {
            let gaps = gaps.by_ref().take(residues.len()).collect_vec();
            let within = |limit: f32| {
                residues.iter().zip(&gaps).filter(move |(_, gap)| **gap < limit).map(|(r, _)| r)
            };
            let traces = [
                residues.iter().filter_map(alpha).collect(),
                within(INTERFACE_DISTANCE).filter_map(alpha).collect(),
            ];
            match variables.next() {
                Some(variable) => domains
                    .push(Domain { traces, anchors: anchors(variable, residues, range.start) }),
                None => antigens.push(Antigen {
                    traces,
                    sequence: &site.chain.sequence[range.clone()],
                    epitope: within(CONTACT_DISTANCE)
                        .map(|residue| residue.number as usize - 1)
                        .collect(),
                }),
            }
        }
        Self { entry: solved.entry, domains, antigens }
    }

    pub fn is_bound(&self) -> bool {
        self.antigens.iter().any(|antigen| !antigen.epitope.is_empty())
    }

    pub fn shape(&self, extent: Extent) -> Shape {
        let domains = self.domains.iter().map(|domain| (ANTIBODY, &domain.traces));
        let antigens = self.antigens.iter().map(|antigen| (ANTIGEN, &antigen.traces));
        Shape::new(
            domains.chain(antigens).map(|(group, traces)| (group, &traces[extent as usize][..])),
        )
    }

    /// The ways to lay this antibody on the other. Heavy and light domains are so alike in shape
    /// that they may change places.
    pub fn antibody_fits(&self, fixed: &Self) -> Vec<Transform> {
        let fit = |domains: &[(&Domain, &Domain)]| {
            let anchors = domains.iter().flat_map(|(a, b)| a.anchors.iter().zip(&b.anchors));
            Some(superpose(anchors.filter_map(|(a, b)| a.zip(*b)))?.transform)
        };
        match (&self.domains[..], &fixed.domains[..]) {
            ([a, b], [c, d]) => {
                [[(a, c), (b, d)], [(a, d), (b, c)]].iter().filter_map(|both| fit(both)).collect()
            }
            (own, other) => iproduct!(own, other).filter_map(|pair| fit(&[pair])).collect(),
        }
    }
}

/// `residues` are numbered from 1 at index `start` of the chain.
fn anchors(variable: &Variable, residues: &[Residue], start: usize) -> Vec<Option<Point>> {
    // A light chain's CDR2 is followed by a loop where a heavy chain has a strand.
    let [first, second, third] = &variable.domain.cdrs;
    let before = |end: usize| end.wrapping_sub(FLANK);
    let flanks =
        [before(first.start), first.end, before(second.start), before(third.start), third.end];
    let indices =
        flanks.into_iter().flat_map(|from| (0..FLANK).map(move |step| from.wrapping_add(step)));
    let anchor = |index: usize| {
        let place =
            residues.binary_search_by_key(&index, |residue| start + residue.number as usize - 1);
        alpha(&residues[place.ok()?])
    };
    indices.map(anchor).collect()
}
