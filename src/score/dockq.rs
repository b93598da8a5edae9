//! DockQ (Basu and Wallner 2016, doi:10.1371/journal.pone.0161879), with the antibody as one side.
//!
//! Both structures are laid out along the reference's residues. The RMSDs then follow from sums
//! that add up part by part, which makes it cheap to try many orders of identical chains.

mod backbone;
mod order;

use std::ops::Range;

use itertools::Itertools;

pub(super) use backbone::{Backbone, moments};
pub(super) use order::{Candidate, best_order};

use crate::{
    geometry::Moments,
    structure::{CONTACT_DISTANCE, Residue, Side, contacts},
};

const INTERFACE_DISTANCE: f32 = 10.0;
const CLASH_DISTANCE: f32 = 2.0;

/// A model's class in the CAPRI assessment.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum Capri {
    /// None of the below.
    Incorrect,
    /// fnat of 0.1, with lrmsd within 10 Å or irmsd within 4 Å.
    Acceptable,
    /// fnat of 0.3, with lrmsd within 5 Å or irmsd within 2 Å.
    Medium,
    /// fnat of 0.5, with either RMSD within 1 Å.
    High,
}

impl Capri {
    pub(super) fn of(fnat: f64, irmsd: Option<f64>, lrmsd: Option<f64>) -> Self {
        let within = |rmsd: Option<f64>, limit| rmsd.is_some_and(|rmsd| rmsd <= limit);
        let classes = [
            (Self::High, 0.5, 1.0, 1.0),
            (Self::Medium, 0.3, 5.0, 2.0),
            (Self::Acceptable, 0.1, 10.0, 4.0),
        ];
        let reached = classes
            .into_iter()
            .find(|&(_, f, l, i)| fnat >= f && (within(lrmsd, l) || within(irmsd, i)));
        reached.map_or(Self::Incorrect, |class| class.0)
    }
}

/// DockQ's three terms. An RMSD is absent when no residue is left for it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Quality {
    pub fnat: f64,
    pub irmsd: Option<f64>,
    pub lrmsd: Option<f64>,
}

impl Quality {
    pub fn dockq(&self) -> f64 {
        let term = |rmsd: Option<f64>, scale: f64| {
            rmsd.map_or(0.0, |rmsd| 1.0 / (1.0 + (rmsd / scale).powi(2)))
        };
        (self.fnat + term(self.irmsd, 1.5) + term(self.lrmsd, 8.5)) / 3.0
    }
}

/// Residue pairs across the sides and closer than `cutoff`, sorted, with their distances.
fn pairs(
    residues: &[Option<&Residue>],
    antibody_length: usize,
    cutoff: f32,
) -> Vec<([usize; 2], f32)> {
    let side = |range: Range<usize>| {
        range.filter_map(|index| Some((index, residues[index]?))).unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let (antibody, antigen) = (side(0..antibody_length), side(antibody_length..residues.len()));
    let found = contacts(&antibody.1, &antigen.1, cutoff);
    found
        .iter()
        .map(|c| ([antibody.0[c.a], antigen.0[c.b]], c.distance))
        .sorted_unstable_by_key(|pair| pair.0)
        .collect()
}

/// A structure laid out along the reference's residues, the antibody's first.
#[derive(Debug)]
pub(super) struct Docked {
    pub backbone: Vec<Backbone>,
    /// Sorted.
    pub contacts: Vec<[usize; 2]>,
    pub clashes: usize,
}

impl Docked {
    pub fn new(residues: &[Option<&Residue>], antibody_length: usize) -> Self {
        let found = pairs(residues, antibody_length, CONTACT_DISTANCE);
        Self {
            backbone: residues.iter().map(|&residue| Backbone::new(residue)).collect(),
            contacts: found.iter().map(|pair| pair.0).collect(),
            clashes: found.iter().filter(|pair| pair.1 < CLASH_DISTANCE).count(),
        }
    }

    pub fn shared_contacts(&self, other: &Self) -> usize {
        self.contacts
            .iter()
            .merge_join_by(&other.contacts, Ord::cmp)
            .filter(|either| either.is_both())
            .count()
    }
}

/// The sums over one stretch of residues.
#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    all: Moments,
    interface: Moments,
    in_receptor: bool,
}

/// The structure that others are measured against.
#[derive(Debug)]
pub(super) struct Native {
    pub docked: Docked,
    antibody_length: usize,
    /// The side that `lrmsd` fits on.
    pub receptor: Side,
    near: Vec<[usize; 2]>,
    /// The residues in `near`, sorted.
    interface: Vec<usize>,
}

fn members<'a>(pairs: impl Iterator<Item = &'a [usize; 2]>) -> Vec<usize> {
    pairs.flatten().copied().sorted_unstable().dedup().collect()
}

impl Native {
    /// Unless named, the receptor is the side with more residues, and the antigen on a tie.
    pub fn new(
        residues: &[Option<&Residue>],
        antibody_length: usize,
        receptor: Option<Side>,
    ) -> Self {
        let near = pairs(residues, antibody_length, INTERFACE_DISTANCE)
            .into_iter()
            .map(|pair| pair.0)
            .collect_vec();
        let (antibody, antigen) = residues.split_at(antibody_length);
        let is_larger = antibody.iter().flatten().count() > antigen.iter().flatten().count();
        Self {
            docked: Docked::new(residues, antibody_length),
            antibody_length,
            receptor: receptor.unwrap_or(if is_larger { Side::Antibody } else { Side::Antigen }),
            interface: members(near.iter()),
            near,
        }
    }

    /// Sums a model's backbone against the residues from `start` on, all of one side.
    fn tally(&self, start: usize, model: &[Backbone], interface: &[usize]) -> Tally {
        let own = &self.docked.backbone[start..start + model.len()];
        let inside = &interface[interface.partition_point(|&i| i < start)
            ..interface.partition_point(|&i| i < start + model.len())];
        Tally {
            all: moments(model, own, 0..model.len()),
            interface: moments(model, own, inside.iter().map(|index| index - start)),
            in_receptor: (start < self.antibody_length) == (self.receptor == Side::Antibody),
        }
    }

    fn quality_from<'a>(
        &self,
        tallies: impl Iterator<Item = &'a Tally> + Clone,
        recovered: usize,
    ) -> Quality {
        let side = |receptor| {
            tallies
                .clone()
                .filter(|tally| tally.in_receptor == receptor)
                .map(|tally| tally.all)
                .sum::<Moments>()
        };
        Quality {
            fnat: recovered as f64 / self.docked.contacts.len().max(1) as f64,
            lrmsd: side(true).motion().and_then(|motion| side(false).rmsd_after(&motion)),
            irmsd: tallies.map(|tally| tally.interface).sum::<Moments>().least_rmsd(),
        }
    }

    pub fn quality(&self, model: &Docked) -> Quality {
        // As in DockQ, the interface is that of the residues that both structures have.
        let has = |&index: &usize| model.backbone[index].is_present();
        let cropped = (!self.interface.iter().all(has))
            .then(|| members(self.near.iter().filter(|pair| pair.iter().all(has))));
        let interface = cropped.as_ref().unwrap_or(&self.interface);
        let (antibody, antigen) = model.backbone.split_at(self.antibody_length);
        let tallies = [
            self.tally(0, antibody, interface),
            self.tally(self.antibody_length, antigen, interface),
        ];
        self.quality_from(tallies.iter(), self.docked.shared_contacts(model))
    }
}
