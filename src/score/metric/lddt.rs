//! lDDT (Mariani et al. 2013, doi:10.1093/bioinformatics/btt473), over all pairs and across the sides.
//!
//! The reference's atoms are packed once into blocks of sixteen neighbours. For each model, an atom
//! then meets a whole block at a time, and no list of a million pairs is ever kept.

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use itertools::Itertools;

use super::{Comparison, Compute, Metric, Prepared, Values};
use crate::{
    geometry::{Grid, Point},
    structure::{AtomName, Complex, Side},
};

const RADIUS: f32 = 15.0;
const TOLERANCES: [f32; 4] = [0.5, 1.0, 2.0, 4.0];
const LANES: usize = 16;

pub(super) const METRIC: Metric =
    Metric::new("lddt", &["lddt", "ilddt"], Compute::Prepare(prepare));

/// Sixteen atoms. NaN fails every comparison: as a position it is never right, and as a residue it
/// takes its atom out of every pair.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Block {
    axes: [[f32; LANES]; 3],
    residues: [f32; LANES],
}

const EMPTY: Block = Block { axes: [[f32::NAN; LANES]; 3], residues: [f32::NAN; LANES] };

impl Block {
    fn set(&mut self, lane: usize, position: Point, residue: usize) {
        (0..3).for_each(|axis| self.axes[axis][lane] = position[axis]);
        self.residues[lane] = residue as f32;
    }

    #[inline(always)]
    fn vectors<S: Simd>(&self, simd: S) -> [f32x16<S>; 3] {
        [
            f32x16::load_array(simd, self.axes[0]),
            f32x16::load_array(simd, self.axes[1]),
            f32x16::load_array(simd, self.axes[2]),
        ]
    }

    /// The squared distances from one of these atoms to sixteen others.
    #[inline(always)]
    fn squares<S: Simd>(&self, lane: usize, [x, y, z]: [f32x16<S>; 3]) -> f32x16<S> {
        let (x, y, z) = (x - self.axes[0][lane], y - self.axes[1][lane], z - self.axes[2][lane]);
        x * x + y * y + z * z
    }
}

/// Two blocks, and which of the first one's atoms are within the radius of some in the second.
#[derive(Debug, Clone, Copy)]
struct Meeting {
    blocks: [u32; 2],
    lanes: u16,
}

struct Packed {
    blocks: Vec<Block>,
    /// Each residue's atoms: index in the residue, and slot in the blocks.
    slots: Vec<Vec<(usize, usize)>>,
    /// Of a block with itself, of two on one side, and across the sides.
    meetings: [Vec<Meeting>; 3],
}

/// Halves along the longest axis, so that each run of sixteen is compact.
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
    let (mut blocks, mut slots, mut spheres) =
        (Vec::new(), vec![Vec::new(); complex.residues.len()], Vec::new());
    for side in [Side::Antibody, Side::Antigen] {
        let of_residue = |r: usize| {
            // Few predictors write the last residue's second oxygen.
            let atoms = complex.residues[r]
                .atoms
                .iter()
                .enumerate()
                .filter(|(_, atom)| atom.name != AtomName::new("OXT"));
            atoms.map(move |(index, atom)| (atom.position, (r, index)))
        };
        let mut atoms = complex.side(side).flat_map(of_residue).collect_vec();
        arrange(&mut atoms);
        for run in atoms.chunks(LANES) {
            let mut block = EMPTY;
            for (lane, &(position, (residue, index))) in run.iter().enumerate() {
                block.set(lane, position, residue);
                slots[residue].push((index, blocks.len() * LANES + lane));
            }
            let centre = run.iter().map(|atom| atom.0).sum::<Point>() / run.len() as f32;
            spheres.push((
                side,
                centre,
                run.iter().map(|atom| atom.0.distance(centre)).fold(0.0, f32::max) + 0.01,
            ));
            blocks.push(block);
        }
    }
    let grid = Grid::new(&spheres.iter().map(|sphere| sphere.1).collect_vec(), RADIUS);
    let widest = spheres.iter().map(|sphere| sphere.2).fold(0.0, f32::max);
    let mut meetings = [const { Vec::new() }; 3];
    for (a, &(side, centre, radius)) in spheres.iter().enumerate() {
        grid.for_each_within(centre, RADIUS + radius + widest, |b, squared| {
            if b >= a && squared < (RADIUS + radius + spheres[b].2).powi(2) {
                let kind = if a == b { 0 } else { 1 + usize::from(side != spheres[b].0) };
                meetings[kind].push(Meeting { blocks: [a as u32, b as u32], lanes: 0 });
            }
        });
    }
    for list in &mut meetings {
        dispatch!(Level::new(), simd => find_lanes(simd, &blocks, list));
        list.retain(|meeting| meeting.lanes != 0);
    }
    let packed = Packed { blocks, slots, meetings };
    Box::new(move |comparison| packed.score(comparison))
}

#[simd]
fn find_lanes<S: Simd>(simd: S, blocks: &[Block], meetings: &mut [Meeting]) {
    for meeting in meetings {
        let (a, b) =
            (&blocks[meeting.blocks[0] as usize], blocks[meeting.blocks[1] as usize].vectors(simd));
        for lane in 0..LANES {
            meeting.lanes |=
                u16::from(a.squares(lane, b).simd_le(RADIUS * RADIUS).any_true()) << lane;
        }
    }
}

impl Packed {
    fn score(&self, comparison: &Comparison) -> Values {
        let mut model = vec![EMPTY; self.blocks.len()];
        for residue in comparison.shared() {
            let (wanted, Some(found)) =
                (&comparison.complex().residues[residue], comparison.residues[residue])
            else {
                continue;
            };
            for &(index, slot) in &self.slots[residue] {
                let name = wanted.atoms[index].name;
                // An atom that the model should have and lacks is wrong, not left out.
                match found
                    .atoms
                    .get(index)
                    .filter(|atom| atom.name == name)
                    .or_else(|| found.atom(name))
                {
                    Some(atom) => model[slot / LANES].set(slot % LANES, atom.position, residue),
                    None if found.name == wanted.name => {
                        model[slot / LANES].set(slot % LANES, Point::NAN, residue)
                    }
                    None => {}
                }
            }
        }
        let [own, within, across] = self
            .meetings
            .each_ref()
            .map(|list| dispatch!(Level::new(), simd => count(simd, &self.blocks, &model, list)));
        let share = |[pairs, kept]: [u64; 2]| {
            (pairs > 0).then(|| kept as f64 / (TOLERANCES.len() as u64 * pairs) as f64)
        };
        // A block meets itself from both ends of each pair.
        vec![share([0, 1].map(|k| own[k] + 2 * (within[k] + across[k]))), share(across)]
    }
}

/// The pairs within the radius, and how many times one is within a tolerance.
#[simd]
fn count<S: Simd>(simd: S, reference: &[Block], model: &[Block], meetings: &[Meeting]) -> [u64; 2] {
    let (mut pairs, mut kept) = (0, 0);
    for &Meeting { blocks: [a, b], mut lanes } in meetings {
        let (a, b) = (a as usize, b as usize);
        let (true_a, true_b, model_a, model_b) =
            (&reference[a], reference[b].vectors(simd), &model[a], model[b].vectors(simd));
        let residues = f32x16::load_array(simd, model[b].residues);
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            let (true_square, model_square) =
                (true_a.squares(lane, true_b), model_a.squares(lane, model_b));
            let counts = true_square.simd_le(RADIUS * RADIUS)
                & (residues - model_a.residues[lane]).abs().simd_gt(0.5);
            // The squared difference of the two distances, for one square root.
            let error = true_square + model_square - (true_square * model_square).sqrt() * 2.0;
            pairs += u64::from(counts.to_bitmask().count_ones());
            for tolerance in TOLERANCES {
                kept += u64::from(
                    (counts & error.simd_lt(tolerance * tolerance)).to_bitmask().count_ones(),
                );
            }
        }
    }
    [pairs, kept]
}
