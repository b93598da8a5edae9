//! Growing a compact, clash-free chain, one pair of backbone torsions at a time.

use rand::prelude::*;

use super::{jitter, orientation};
use crate::{
    geometry::{Point, Transform},
    structure::{Atom, Residue},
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
        Self { centre, radius: 2.6 * (residues as f32).cbrt() }
    }
}

/// What a chain has to grow around.
#[derive(Debug, Default)]
pub(super) struct Surroundings {
    /// Atoms to keep clear of.
    pub(super) obstacles: Vec<Point>,
    /// Those of them that it should touch.
    pub(super) partners: Vec<Point>,
    /// A half turn about z that makes a second copy, which it must not hit either.
    pub(super) twin: Option<Transform>,
}

/// The atoms that one residue's torsions place: its C, O and CB, and the next N and CA.
#[derive(Debug, Clone, Copy)]
struct Step {
    atoms: [Point; 5],
    basin: usize,
}

impl Step {
    fn start(at: Point, rng: &mut impl Rng) -> Self {
        let turn = orientation(rng);
        let [c, n, ca] =
            [(0.0, 0.0), (1.33, 0.0), (2.1, 1.24)].map(|(x, y)| at + turn * Point::new(x, y, 0.0));
        Self { atoms: [c, c, c, n, ca], basin: 1 }
    }

    fn next(&self, rng: &mut impl Rng) -> Self {
        let basin = if rng.random_bool(0.3) { self.basin } else { rng.random_range(0..4) };
        let (spread, (phi, psi)) = (jitter(rng) * 18.0, BASINS[basin]);
        let [last_c, _, _, n, ca] = self.atoms;
        let c = place([last_c, n, ca], 1.525, 111.0, phi + spread.x);
        let next_n = place([n, ca, c], 1.329, 116.2, psi + spread.y);
        let o = c + ((c - ca).normalize() + (c - next_n).normalize()).normalize() * 1.231;
        let cb = place([c, n, ca], 1.53, 110.5, -122.5);
        Self { atoms: [c, o, cb, next_n, place([ca, c, next_n], 1.458, 121.7, 180.0)], basin }
    }

    fn tip(&self) -> Point {
        self.atoms[4]
    }

    fn is_within(&self, distance: f32, of: &[Point]) -> bool {
        let limit = distance * distance;
        of.iter().any(|&other| self.atoms.iter().any(|atom| atom.distance_squared(other) < limit))
    }
}

/// The atom bonded to the last of three, by its length, and its angle and torsion in degrees.
fn place([a, b, c]: [Point; 3], length: f32, angle: f32, torsion: f32) -> Point {
    let along = (c - b).normalize();
    let normal = (b - a).cross(along).normalize();
    let ((sin, cos), (across, up)) = (angle.to_radians().sin_cos(), torsion.to_radians().sin_cos());
    c + (normal.cross(along) * (sin * up) + normal * (sin * across) - along * cos) * length
}

/// Folds `sequence`, whose residues each have a goal.
pub(super) fn fold(
    sequence: &str,
    goals: &[Goal],
    around: &Surroundings,
    rng: &mut impl Rng,
) -> Vec<Residue> {
    let mut steps: Vec<Step> = Vec::new();
    let (mut furthest, mut failures) = (0, 0);
    while steps.len() <= goals.len() {
        let step = match steps.len().checked_sub(1) {
            Some(residue) => best_step(&steps, goals[residue], around, rng),
            None => {
                let reach = goals[0].radius / 2.0 + failures as f32 / 4.0;
                Some(Step::start(goals[0].centre + jitter(rng) * reach, rng))
                    .filter(|start| !start.is_within(2.0 * CLASH, &around.obstacles))
                    .filter(|start| around.twin.is_none() || start.tip().truncate().length() > 6.0)
            }
        };
        match step {
            Some(step) => steps.push(step),
            // The longer it is stuck, the further it backs out.
            None => {
                failures += 1;
                steps.truncate(steps.len().saturating_sub(1 + failures / 3));
            }
        }
        if steps.len() > furthest {
            (furthest, failures) = (steps.len(), 0);
        }
    }
    let residues =
        steps.windows(2).zip(sequence.bytes()).zip(1..).map(|((pair, letter), number)| {
            let ([.., n, ca], [c, o, cb, ..]) = (pair[0].atoms, pair[1].atoms);
            let atoms = [("N", n), ("CA", ca), ("C", c), ("O", o), ("CB", cb)].into_iter();
            let atoms = atoms.take(if letter == b'G' { 4 } else { 5 });
            let atoms = atoms.map(|(name, at)| Atom { b_factor: 30.0, ..Atom::new(name, at) });
            Residue::amino_acid(letter, number, atoms.collect())
        });
    residues.collect()
}

fn best_step(
    steps: &[Step],
    goal: Goal,
    around: &Surroundings,
    rng: &mut impl Rng,
) -> Option<Step> {
    let (last, earlier) = steps.split_last()?;
    let is_near = |atom: &Point, reach: f32| atom.distance_squared(last.tip()) < reach * reach;
    let mut near: Vec<Point> = earlier.iter().flat_map(|step| step.atoms).collect();
    if let Some(twin) = around.twin {
        near.extend(steps.iter().flat_map(|step| step.atoms.map(|p| twin.transform_point3(p))));
    }
    near.extend(&around.obstacles);
    near.retain(|atom| is_near(atom, 3.9 + CLASH));
    let partners: Vec<Point> =
        around.partners.iter().copied().filter(|atom| is_near(atom, 3.9 + CONTACT)).collect();
    let hits_twin = |step: &Step| {
        around
            .twin
            .is_some_and(|t| step.is_within(CLASH, &step.atoms.map(|p| t.transform_point3(p))))
    };
    let cost = |step: &Step| {
        let touched = partners.iter().filter(|&&atom| step.is_within(CONTACT, &[atom])).count();
        (step.tip().distance(goal.centre) - goal.radius).max(0.0)
            - if step.basin == last.basin && step.basin < 3 { 0.5 } else { 0.0 }
            - 0.4 * touched.min(8) as f32
    };
    let tries = (0..TRIES_PER_STEP).map(|_| last.next(rng));
    let free = tries.filter(|step| !step.is_within(CLASH, &near) && !hits_twin(step));
    free.map(|step| (cost(&step), step)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

/// The number of residue pairs in contact.
pub(super) fn contacts<'a>(a: impl IntoIterator<Item = &'a Residue>, b: &[Residue]) -> usize {
    let touch = |a: &Residue, b: &Residue| {
        let within = |a: &Atom, b: &Atom, limit: f32| a.position.distance(b.position) < limit;
        within(&a.atoms[1], &b.atoms[1], CONTACT + 5.0)
            && a.atoms.iter().any(|a| b.atoms.iter().any(|b| within(a, b, CONTACT)))
    };
    a.into_iter().map(|a| b.iter().filter(|b| touch(a, b)).count()).sum()
}
