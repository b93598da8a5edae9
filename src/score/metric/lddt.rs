//! lDDT (Mariani et al. 2013, doi:10.1093/bioinformatics/btt473), over all pairs and across the sides.
//!
//! The reference's atoms are packed once into blocks of eight neighbours. For each model, an atom
//! then meets a whole block at a time, and no list of a million pairs is ever kept.

use fearless_simd::{Level, Simd, dispatch, f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;
use itertools::Itertools;

use super::{Comparison, Compute, Metric, Prepared, Values};
use crate::{
    geometry::{Grid, Point},
    structure::{AtomName, Complex, Side},
};

const RADIUS: f32 = 15.0;
const TOLERANCES: [f32; 4] = [0.5, 1.0, 2.0, 4.0];
const LANES: usize = 8;
/// Neighbours are listed ahead for a protein's density; a block with more meets every atom.
const MAX_LISTED: usize = 4096;

pub(super) const METRIC: Metric =
    Metric::new("lddt", &["lddt", "ilddt"], Compute::Prepare(prepare));

/// An atom in both structures. NaN fails every comparison: as a position it is never right, and as
/// a residue it takes its atom out of every pair.
#[derive(Debug, Clone, Copy)]
struct Slot {
    truth: Point,
    model: Point,
    residue: f32,
}

const EMPTY: Slot = Slot { truth: Point::NAN, model: Point::NAN, residue: f32::NAN };

struct Packed {
    /// The blocks, end to end, with no model yet. The antibody's come first.
    slots: Vec<Slot>,
    antibody_slots: u32,
    /// Each residue's atoms: index in the residue, and slot.
    atoms: Vec<Vec<(usize, usize)>>,
    /// For each block, the slots of earlier blocks that are near it, the antibody's first.
    neighbours: Vec<Option<Vec<u32>>>,
}

/// Halves along the longest axis, so that each run of eight is compact.
fn arrange<T>(atoms: &mut [(Point, T)]) {
    if atoms.len() > LANES {
        let (low, high) = atoms.iter().fold((Point::MAX, Point::MIN), |(low, high), atom| {
            (low.min(atom.0), high.max(atom.0))
        });
        let (axis, middle) = ((high - low).max_position(), atoms.len().div_ceil(2 * LANES) * LANES);
        atoms.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (before, after) = atoms.split_at_mut(middle);
        arrange(before);
        arrange(after);
    }
}

fn prepare(complex: &Complex) -> Prepared {
    let (mut slots, mut atoms) = (Vec::new(), vec![Vec::new(); complex.residues.len()]);
    let [antibody_slots, _] = [Side::Antibody, Side::Antigen].map(|side| {
        let of_residue = |r: usize| {
            // Few predictors write the last residue's second oxygen.
            let atoms = complex.residues[r]
                .atoms
                .iter()
                .enumerate()
                .filter(|(_, atom)| atom.name != AtomName::new("OXT"));
            atoms.map(move |(index, atom)| (atom.position, (r, index)))
        };
        let mut unpacked = complex.side(side).flat_map(of_residue).collect_vec();
        arrange(&mut unpacked);
        for (truth, (residue, index)) in unpacked {
            atoms[residue].push((index, slots.len()));
            slots.push(Slot { truth, ..EMPTY });
        }
        slots.resize(slots.len().next_multiple_of(LANES), EMPTY);
        slots.len() as u32
    });
    let packed = Packed { neighbours: neighbours(&slots), slots, antibody_slots, atoms };
    Box::new(move |comparison| packed.score(comparison))
}

fn neighbours(slots: &[Slot]) -> Vec<Option<Vec<u32>>> {
    let sphere = |block: &[Slot]| {
        let positions =
            || block.iter().map(|slot| slot.truth).filter(|position| position.is_finite());
        let centre = positions().sum::<Point>() / positions().count() as f32;
        (centre, positions().map(|position| position.distance(centre)).fold(0.0, f32::max) + 0.01)
    };
    let (centres, radii): (Vec<Point>, Vec<f32>) = slots.chunks(LANES).map(sphere).unzip();
    let (grid, widest) = (Grid::new(&centres, RADIUS), radii.iter().copied().fold(0.0, f32::max));
    let of_block = |block: usize| {
        let mut near = Vec::new();
        grid.for_each_within(centres[block], RADIUS + radii[block] + widest, |other, squared| {
            if other < block && squared < (RADIUS + radii[block] + radii[other]).powi(2) {
                near.push(other);
            }
        });
        near.sort_unstable();
        Some(dispatch!(Level::new(), simd => near_slots(simd, slots, block, &near)))
            .filter(|listed| listed.len() <= MAX_LISTED)
    };
    (0..centres.len()).map(of_block).collect()
}

/// One position of each slot of a block, as a vector for each axis.
#[inline(always)]
fn vectors<S: Simd>(simd: S, block: &[Slot], position: fn(&Slot) -> Point) -> [f32x8<S>; 3] {
    let mut axes = [[0.0; LANES]; 3];
    for (lane, slot) in block.iter().enumerate() {
        [axes[0][lane], axes[1][lane], axes[2][lane]] = position(slot).to_array();
    }
    [
        f32x8::load_array(simd, axes[0]),
        f32x8::load_array(simd, axes[1]),
        f32x8::load_array(simd, axes[2]),
    ]
}

#[inline(always)]
fn squares<S: Simd>(from: Point, [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
    let (x, y, z) = (x - from.x, y - from.y, z - from.z);
    x.mul_add(x, y.mul_add(y, z * z))
}

/// The slots of the `near` blocks that are within the radius of some atom of `block`.
#[simd]
fn near_slots<S: Simd>(simd: S, slots: &[Slot], block: usize, near: &[usize]) -> Vec<u32> {
    let own = vectors(simd, &slots[block * LANES..][..LANES], |slot| slot.truth);
    let (mut listed, mut count) = (vec![0; near.len() * LANES], 0);
    for &other in near {
        for (lane, slot) in slots[other * LANES..][..LANES].iter().enumerate() {
            listed[count] = (other * LANES + lane) as u32;
            count += usize::from(squares(slot.truth, own).simd_le(RADIUS * RADIUS).any_true());
        }
    }
    listed[..count].to_vec()
}

impl Packed {
    fn score(&self, comparison: &Comparison) -> Values {
        let mut slots = self.slots.clone();
        for residue in comparison.shared() {
            let (wanted, Some(found)) =
                (&comparison.complex().residues[residue], comparison.residues[residue])
            else {
                continue;
            };
            for &(index, slot) in &self.atoms[residue] {
                let name = wanted.atoms[index].name;
                let atom = found
                    .atoms
                    .get(index)
                    .filter(|atom| atom.name == name)
                    .or_else(|| found.atom(name));
                // An atom that the model should have and lacks is wrong, not left out.
                if atom.is_some() || found.name == wanted.name {
                    (slots[slot].model, slots[slot].residue) =
                        (atom.map_or(Point::NAN, |atom| atom.position), residue as f32);
                }
            }
        }
        let (mut all, mut across) = ([0; 2], [0; 2]);
        for (first, listed) in (0..).step_by(LANES).zip(&self.neighbours) {
            let everything = listed.is_none().then(|| (0..first).collect_vec());
            let earlier = listed.as_ref().or(everything.as_ref()).map_or(&[][..], Vec::as_slice);
            let other_side = earlier.partition_point(|&slot| {
                slot < self.antibody_slots && first >= self.antibody_slots
            });
            let own: [u32; LANES] = std::array::from_fn(|lane| first + lane as u32);
            let [opposite, beside, within] = [&earlier[..other_side], &earlier[other_side..], &own]
                .map(|others| dispatch!(Level::new(), simd => count(simd, &slots, first as usize, others)));
            for k in 0..2 {
                // A block meets itself from both ends of each pair.
                all[k] += within[k] + 2 * (beside[k] + opposite[k]);
                across[k] += opposite[k];
            }
        }
        [all, across]
            .map(|[pairs, kept]| {
                (pairs > 0).then(|| kept as f64 / (TOLERANCES.len() as u64 * pairs) as f64)
            })
            .into()
    }
}

/// The pairs of one block with some slots that are within the radius, and how many times one is
/// within a tolerance.
#[simd]
fn count<S: Simd>(simd: S, slots: &[Slot], first: usize, others: &[u32]) -> [u64; 2] {
    let block = &slots[first..][..LANES];
    let (truths, models) =
        (vectors(simd, block, |slot| slot.truth), vectors(simd, block, |slot| slot.model));
    let residues = f32x8::from_fn(simd, |lane| block[lane].residue);
    let (mut pairs, mut kept) = (i32x8::splat(simd, 0), i32x8::splat(simd, 0));
    for &other in others {
        let other = &slots[other as usize];
        let (truth, model) = (squares(other.truth, truths), squares(other.model, models));
        let counts = (truth.simd_le(RADIUS * RADIUS)
            & (residues - other.residue).abs().simd_gt(0.5))
        .to_vector();
        // The squared difference of the two distances, for one square root.
        let error = (truth * model).sqrt().mul_add(-2.0, truth + model);
        // A true lane is -1.
        let mut within = i32x8::splat(simd, 0);
        for tolerance in TOLERANCES {
            within -= error.simd_lt(tolerance * tolerance).to_vector();
        }
        (pairs, kept) = (pairs - counts, kept + (within & counts));
    }
    [pairs.reduce_sum() as u64, kept.reduce_sum() as u64]
}
