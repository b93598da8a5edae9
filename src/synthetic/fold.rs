//! Growing a compact, clash-free chain, one pair of backbone torsions at a time.

use std::sync::LazyLock;

use glam::{Mat3, Vec3A};
use itertools::iproduct;
use rand::prelude::*;

use super::{jitter, orientation};
use crate::{
    geometry::{Point, Transform},
    structure::{self, Atom, Residue},
};

/// No two atoms come closer, unless they are neighbours along the chain.
const CLASH: f32 = 3.0;
/// The distance within which two residues are in contact.
const CONTACT: f32 = 4.9;
/// Phi and psi of the helix, the strand, polyproline II and the left-handed turn.
const BASINS: [(f32, f32); 4] = [(-65.0, -38.0), (-120.0, 135.0), (-70.0, 145.0), (60.0, 40.0)];
const TRIES_PER_STEP: usize = 12;

/// Where a residue wants to be: anywhere within `radius` of `centre`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Goal {
    pub(super) centre: Point,
    pub(super) radius: f32,
}

impl Goal {
    /// A ball that holds `residues` at about a protein's density.
    pub(super) fn ball(centre: Point, residues: usize) -> Self {
        Self { centre, radius: 3.2 * (residues as f32).cbrt() }
    }
}

/// What a chain has to grow around.
#[derive(Debug, Default)]
pub(super) struct Surroundings {
    /// Residues to keep clear of.
    pub(super) obstacles: Vec<Group>,
    /// Those of them that it should touch.
    pub(super) partners: Vec<Group>,
    /// A half turn about z that makes a second copy, which it must not hit either.
    pub(super) twin: Option<Transform>,
}

/// Five atoms, all within [`GROUP_RADIUS`] of the first.
#[derive(Debug, Clone, Copy)]
pub(super) struct Group([Vec3A; 5]);

const GROUP_RADIUS: f32 = 2.6;

impl Group {
    pub(super) fn of(residue: &Residue) -> Self {
        let atom = |index: usize| residue.atoms[index.min(residue.atoms.len() - 1)].position.into();
        Self([1, 0, 2, 3, 4].map(atom))
    }

    pub(super) fn moved(&self, motion: &Transform) -> Self {
        let mut moved = *self;
        for atom in &mut moved.0 {
            *atom = motion.transform_point3a(*atom);
        }
        moved
    }

    /// Adds those of its atoms that are within `reach` of `centre`.
    #[inline]
    fn gather(&self, centre: Vec3A, reach: f32, near: &mut Vec<Vec3A>) {
        if self.0[0].distance_squared(centre) < (reach + GROUP_RADIUS) * (reach + GROUP_RADIUS) {
            near.extend(self.0.iter().filter(|atom| atom.distance_squared(centre) < reach * reach));
        }
    }

    #[inline]
    fn is_within(&self, distance: f32, of: Vec3A) -> bool {
        let [a, b, c, d, e] = self.0;
        let squared = |atom: Vec3A| atom.distance_squared(of);
        squared(a).min(squared(b)).min(squared(c)).min(squared(d)).min(squared(e))
            < distance * distance
    }
}

/// What one residue's torsions place.
#[derive(Debug, Clone, Copy)]
struct Step {
    /// Its C, O and CB, and the next N and CA.
    atoms: Group,
    /// The next residue's frame, about its CA.
    frame: Transform,
    basin: usize,
}

/// A peptide bond's C, N and CA, in the frame of that CA.
const PEPTIDE: [Point; 3] =
    [Point::new(-2.156, 1.131, 0.0), Point::new(-1.458, 0.0, 0.0), Point::ZERO];
/// How far a step's atoms lie from the CA that it starts at.
const STEP_REACH: f32 = 3.9;

/// Every step there is, in the frame of the one before: a grid of torsions in each basin.
static STEPS: LazyLock<[Vec<Step>; 4]> = LazyLock::new(|| {
    let spread = [-18.0, -9.0, 0.0, 9.0, 18.0];
    std::array::from_fn(|basin| {
        let ((phi, psi), [last_c, n, ca]) = (BASINS[basin], PEPTIDE);
        let step = |(more_phi, more_psi): (f32, f32)| {
            let c = place([last_c, n, ca], 1.525, 111.0, phi + more_phi);
            let next_n = place([n, ca, c], 1.329, 116.2, psi + more_psi);
            let next_ca = place([ca, c, next_n], 1.458, 121.7, 180.0);
            let o = c + ((c - ca).normalize() + (c - next_n).normalize()).normalize() * 1.231;
            let cb = place([c, n, ca], 1.53, 110.5, -122.5);
            let x = (next_ca - next_n).normalize();
            let y = (c - next_n).reject_from(x).normalize();
            let frame =
                Transform::from_mat3_translation(Mat3::from_cols(x, y, x.cross(y)), next_ca);
            Step { atoms: Group([c, o, cb, next_n, next_ca].map(Vec3A::from)), frame, basin }
        };
        iproduct!(spread, spread).map(step).collect()
    })
});

impl Step {
    fn start(at: Point, rng: &mut impl Rng) -> Self {
        let frame = Transform::from_rotation_translation(orientation(rng), at);
        let atoms = Group([1, 0, 0, 1, 2].map(|atom| PEPTIDE[atom].into())).moved(&frame);
        Self { atoms, frame, basin: 1 }
    }
}

/// The atom bonded to the last of three, by its length, and its angle and torsion in degrees.
fn place([a, b, c]: [Point; 3], length: f32, angle: f32, torsion: f32) -> Point {
    let along = (c - b).normalize();
    let normal = (b - a).cross(along).normalize();
    let ((sin, cos), (across, up)) = (angle.to_radians().sin_cos(), torsion.to_radians().sin_cos());
    c + (normal.cross(along) * (sin * up) + normal * (sin * across) - along * cos) * length
}

/// Folds `sequence`, whose residues each have a goal, unless the chain gets stuck or sprawls.
pub(super) fn fold(
    sequence: &str,
    goals: &[Goal],
    around: &Surroundings,
    rng: &mut impl Rng,
) -> Option<Vec<Residue>> {
    let mut steps: Vec<Step> = Vec::new();
    let (mut furthest, mut failures) = (0, 0);
    while steps.len() <= goals.len() {
        let step = match steps.len().checked_sub(1) {
            Some(residue) => best_step(&steps, goals[residue], around, rng),
            None => {
                let reach = goals[0].radius / 2.0 + failures as f32 / 20.0;
                let at = goals[0].centre + jitter(rng) * reach;
                let is_free = !around.obstacles.iter().any(|o| o.is_within(2.0 * CLASH, at.into()))
                    && (around.twin.is_none() || at.truncate().length() > 6.0);
                is_free.then(|| Step::start(at, rng))
            }
        };
        match step {
            Some(step) => steps.push(step),
            None if failures > 400 => return None,
            // The longer it is stuck, the further it backs out.
            None => {
                failures += 1;
                steps.truncate(steps.len().saturating_sub(2 + rng.random_range(0..=failures / 4)));
            }
        }
        if steps.len() > furthest {
            (furthest, failures) = (steps.len(), 0);
        }
    }
    let (count, tips) = (goals.len() as f32, steps[1..].iter().map(|step| step.frame.translation));
    let centre = tips.clone().sum::<Vec3A>() / count;
    let gyration = (tips.map(|tip| tip.distance_squared(centre)).sum::<f32>() / count).sqrt();
    let residues =
        steps.windows(2).zip(sequence.bytes()).zip(1..).map(|((pair, letter), number)| {
            let ([.., n, ca], [c, o, cb, ..]) = (pair[0].atoms.0, pair[1].atoms.0);
            let atoms = [("N", n), ("CA", ca), ("C", c), ("O", o), ("CB", cb)].into_iter();
            let atoms = atoms.take(if letter == b'G' { 4 } else { 5 });
            let atoms =
                atoms.map(|(name, at)| Atom { b_factor: 30.0, ..Atom::new(name, at.into()) });
            Residue::amino_acid(letter, number, atoms.collect())
        });
    (gyration < 3.8 * count.cbrt()).then(|| residues.collect())
}

fn best_step(
    steps: &[Step],
    goal: Goal,
    around: &Surroundings,
    rng: &mut impl Rng,
) -> Option<Step> {
    let (last, earlier) = steps.split_last()?;
    let (tip, mut near, mut partners) =
        (last.frame.translation, Vec::with_capacity(64), Vec::new());
    if let Some(twin) = around.twin {
        let image = twin.transform_point3a(tip);
        steps.iter().for_each(|step| step.atoms.gather(image, STEP_REACH + CLASH, &mut near));
        near.iter_mut().for_each(|atom| *atom = twin.transform_point3a(*atom));
    }
    earlier.iter().for_each(|step| step.atoms.gather(tip, STEP_REACH + CLASH, &mut near));
    around.obstacles.iter().for_each(|group| group.gather(tip, STEP_REACH + CLASH, &mut near));
    around.partners.iter().for_each(|group| group.gather(tip, STEP_REACH + CONTACT, &mut partners));
    let mut best: Option<(f32, &Step)> = None;
    for attempt in 0..TRIES_PER_STEP {
        let Some(step) = STEPS[attempt % BASINS.len()].choose(rng) else { continue };
        let atoms = step.atoms.moved(&last.frame);
        let touched = partners.iter().filter(|&&atom| atoms.is_within(CONTACT, atom)).count();
        // Where the chain is heading says more than where it is.
        let ahead = atoms.0[4] + 0.7 * (atoms.0[4] - tip);
        let cost = (ahead.distance(goal.centre.into()) - goal.radius).max(0.0)
            - if step.basin == last.basin && step.basin < 3 { 0.6 } else { 0.0 }
            - 0.4 * touched.min(8) as f32
            + rng.random::<f32>();
        let image = around.twin.map(|twin| atoms.moved(&twin).0);
        let mut others = near.iter().chain(image.iter().flatten());
        if best.is_none_or(|best| cost < best.0)
            && !others.any(|&atom| atoms.is_within(CLASH, atom))
        {
            best = Some((cost, step));
        }
    }
    best.map(|(_, step)| Step {
        atoms: step.atoms.moved(&last.frame),
        frame: last.frame * step.frame,
        ..*step
    })
}

/// The number of residue pairs in contact.
pub(super) fn contacts(a: &[Residue], b: &[Residue]) -> usize {
    structure::contacts(&Vec::from_iter(a), &Vec::from_iter(b), CONTACT).len()
}
