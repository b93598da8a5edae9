//! A reference, spoiled by a chosen amount, with the confidences that a predictor might give it.

use glam::Quat;
use rand::prelude::*;

use super::{direction, jitter, orientation, stream};
use crate::{
    geometry::{Grid, Point, Transform},
    structure::{AtomName, Chain, Residue, Structure},
};

/// How wrong a model is, in ångströms. The default is a perfect model.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Quality {
    /// About how far the antibody moves as a whole.
    pub displacement: f32,
    /// The amplitude of a smooth deformation of everything.
    pub deformation: f32,
    /// The most by which each coordinate then moves on its own.
    pub noise: f32,
}

impl Quality {
    /// Good folds, docked this far off. DockQ is about 0.95 at 0, 0.5 at 6 and under 0.1 at 25.
    pub fn displaced(displacement: f32) -> Self {
        Self { displacement, deformation: 0.5, noise: 0.1 }
    }
}

/// A generated prediction. Its confidences follow its quality, loosely.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// The reference's protein chains in order, named `A`, `B` and so on and numbered from 1, in
    /// another frame, with pLDDT in the B column.
    pub structure: Structure,
    /// The predicted TM-score.
    pub ptm: f64,
    /// The predicted TM-score of the interfaces.
    pub iptm: f64,
    /// Whether each chain is the antibody's.
    pub(super) is_antibody: Vec<bool>,
    /// How far off it believes its docking to be.
    doubt: f32,
    seed: u64,
}

impl Model {
    /// A model of `reference`, whose chains with these ids are the antibody.
    pub fn new(reference: &Structure, antibody: &[&str], quality: Quality, seed: u64) -> Self {
        let rng = &mut stream(seed, 0);
        let mut structure = Structure::default();
        structure.header.id = "synthetic".into();
        structure.chains = reference.proteins().cloned().collect();
        structure.clean();
        let is_antibody: Vec<bool> =
            structure.chains.iter().map(|chain| antibody.contains(&chain.id.as_str())).collect();
        let [moved, fixed] = [true, false].map(|side| {
            let chains = structure.chains.iter().zip(&is_antibody).filter(|(_, is)| **is == side);
            chains.flat_map(|(chain, _)| chain.atoms()).map(|a| a.position).collect::<Vec<_>>()
        });
        let motion = misdock(&moved, &fixed, quality.displacement, &mut stream(seed, 2));
        let frame = Transform::from_rotation_translation(orientation(rng), jitter(rng) * 20.0);
        let waves = [(); 3].map(|()| (direction(rng) * 0.15, rng.random_range(0.0..6.0f32)));
        let doubt = (quality.displacement + 1.0) * (0.6 * (jitter(rng).element_sum())).exp();
        for (index, chain) in structure.chains.iter_mut().enumerate() {
            let id = chain_name(index);
            (chain.id, chain.label) = (id.clone(), id);
            for (residue, number) in chain.residues.iter_mut().zip(1..) {
                (residue.number, residue.insertion) = (number as i32, None);
                residue.label_number = Some(number);
                let wobble = (number as f32 / 5.0).sin() * 4.0 + rng.random_range(-2.0..2.0);
                let plddt = 92.0 - 25.0 * doubt / (doubt + 15.0) + wobble;
                for atom in &mut residue.atoms {
                    let bend = waves.map(|(wave, phase)| (wave.dot(atom.position) + phase).sin());
                    atom.position += Point::from_array(bend) * quality.deformation;
                    atom.position += jitter(rng) * quality.noise;
                    (atom.b_factor, atom.occupancy, atom.conformer) = (plddt, 1.0, None);
                }
            }
            chain.transform(&if is_antibody[index] { frame * motion } else { frame });
        }
        let iptm = 0.1 + 0.85 / (1.0 + f64::from(doubt / 7.0).powi(2));
        Self { structure, ptm: 0.55 + 0.4 * iptm, iptm, is_antibody, doubt, seed }
    }

    /// The ranking score, as AlphaFold blends it.
    pub fn confidence(&self) -> f64 {
        0.8 * self.iptm + 0.2 * self.ptm
    }

    /// The predicted aligned error in ångströms, to one decimal, with a row for each residue.
    pub fn pae(&self) -> Vec<Vec<f32>> {
        let rng = &mut stream(self.seed, 1);
        let sided = self.structure.chains.iter().zip(&self.is_antibody);
        let residues: Vec<(Point, bool, f32)> = sided
            .flat_map(|(chain, &side)| chain.residues.iter().map(move |r| (centre_of(r), side)))
            .map(|(at, side)| (at, side, rng.random_range(0.7..1.3)))
            .collect();
        let row = |&(from, side, frame): &(Point, bool, f32)| {
            let error = |&(to, other, own): &(Point, bool, f32)| {
                let docking = if side == other { 0.0 } else { self.doubt };
                let error = (0.08 * from.distance(to) * own + docking) * frame;
                (8.0 + 309.0 * error / (error + 20.0).max(error * 1.02)).round() / 10.0
            };
            residues.iter().map(error).collect()
        };
        residues.iter().map(row).collect()
    }

    pub(super) fn chains(&self) -> &[Chain] {
        &self.structure.chains
    }
}

pub(super) fn centre_of(residue: &Residue) -> Point {
    residue.atom(AtomName::CA).or(residue.atoms.first()).map_or(Point::ZERO, |atom| atom.position)
}

fn chain_name(index: usize) -> String {
    let letter = char::from(b'A' + (index % 26) as u8);
    if index < 26 { letter.into() } else { format!("{letter}{}", chain_name(index / 26 - 1)) }
}

/// Slides the antibody around the antigen, twists it, and backs it off until few atoms collide.
fn misdock(moved: &[Point], fixed: &[Point], distance: f32, rng: &mut impl Rng) -> Transform {
    if moved.is_empty() || fixed.is_empty() || distance <= 0.0 {
        return Transform::IDENTITY;
    }
    let [own, other] = [moved, fixed].map(|side| side.iter().sum::<Point>() / side.len() as f32);
    let about = |centre: Point, turn: Quat| {
        Transform::from_rotation_translation(turn, centre - turn * centre)
    };
    let axis = (own - other).cross(direction(rng)).normalize_or(Point::X);
    let slide = Quat::from_axis_angle(axis, (distance / own.distance(other).max(1.0)).min(3.0));
    let twist = Quat::from_axis_angle(direction(rng), distance / 30.0);
    let mut motion = about(other, slide) * about(own, twist);
    let away = Transform::from_translation((slide * (own - other)).normalize_or(Point::X) * 0.5);
    let grid = Grid::new(fixed, 4.0);
    for _ in 0..(2.0 * distance.min(50.0)) as usize {
        let mut collisions = 0;
        for &atom in moved {
            grid.for_each_within(motion.transform_point3(atom), 2.0, |_, _| collisions += 1);
        }
        if collisions <= 10 {
            break;
        }
        motion = away * motion;
    }
    motion
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        geometry::superpose,
        synthetic::{Antibody, Antigen, Complex},
    };

    #[test]
    fn error_grows_and_confidence_falls_with_displacement() {
        let reference = Complex::new(Antibody::Fv, Antigen::Monomer, 3).structure();
        let points = |s: &Structure| {
            s.chains.iter().flat_map(Chain::atoms).map(|a| a.position).collect::<Vec<_>>()
        };
        let qualities = [Quality::default(), Quality::displaced(3.0), Quality::displaced(30.0)];
        let [perfect, near, far] = qualities.map(|quality| {
            let model = Model::new(&reference, &["H", "L"], quality, 5);
            let fit = superpose(points(&model.structure).into_iter().zip(points(&reference)));
            let pae = model.pae();
            assert!(pae.iter().flatten().all(|error| (0.8..=31.75).contains(error)));
            (fit.unwrap().rmsd, model.confidence(), pae[0][pae.len() - 1])
        });
        assert!(perfect.0 < 1e-3 && near.0 > 0.5 && far.0 > 2.0 * near.0);
        assert!(perfect.1 > near.1 && near.1 > far.1);
        assert!(perfect.2 < near.2 && near.2 < far.2);
    }
}
