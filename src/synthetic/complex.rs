//! One antibody on its antigen.

use std::{f32::consts::PI, iter::repeat_n};

use rand::prelude::*;

use super::{
    fold::{Goal, Group, Surroundings, contacts, fold},
    germline::{self, Variable},
    stream,
};
use crate::{
    base::Date,
    geometry::{Point, Transform},
    structure::{
        Assembly, AssemblyPart, Chain, DepositedChain, Header, Operator, Residue, Structure,
        residue_name,
    },
};

/// An antibody's format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Antibody {
    /// Variable domains `H` and `L`.
    Fv,
    /// Chains `H` and `L`, each with a constant domain.
    Fab,
    /// A single domain, `H`.
    Nanobody,
    /// Both variable domains on chain `H`, with a linker.
    Scfv,
}

/// What it binds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Antigen {
    /// Chain `A`.
    Monomer,
    /// Different chains `A` and `B`, both touched.
    Heterodimer,
    /// Chain `A` and its image `B` under a half turn about z, both touched.
    Homodimer,
    /// Chain `A`, of 14 residues.
    Peptide,
    /// Nothing.
    Unbound,
}

/// The sequences of a complex, and the seed of its shape.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Complex {
    pub(super) antibody: Antibody,
    pub(super) antigen: Antigen,
    pub(super) heavy: Variable,
    pub(super) light: Variable,
    pub(super) antigens: [String; 2],
    seed: u64,
}

/// The paratope is about the origin, with the antibody below it and the antigen above.
const DOMAIN_CENTRE: Point = Point::new(8.5, 0.0, -19.0);

pub(super) fn half_turn() -> Transform {
    Transform::from_rotation_z(PI)
}

impl Complex {
    /// A complex with random CDRs, and antigen chains of 60 to 140 random residues.
    pub fn new(antibody: Antibody, antigen: Antigen, seed: u64) -> Self {
        let rng = &mut stream(seed, 0);
        let family =
            if antibody == Antibody::Nanobody { germline::SINGLE } else { germline::HEAVY };
        let (heavy, light) = (Variable::new(family, rng), Variable::new(germline::LIGHT, rng));
        let lengths = if antigen == Antigen::Peptide { 14..=14 } else { 60..=140 };
        let antigens = [(); 2].map(|()| germline::antigen(rng.random_range(lengths.clone()), rng));
        Self { antibody, antigen, heavy, light, antigens, seed }
    }

    /// The same antibody on antigen chains of this length, held within 30 to 2,000.
    pub fn with_antigen_length(mut self, length: usize) -> Self {
        let rng = &mut stream(self.seed, 1);
        self.antigens = [(); 2].map(|()| germline::antigen(length.clamp(30, 2000), rng));
        self
    }

    /// The ids of the antibody's chains.
    pub fn antibody_chains(&self) -> &'static [&'static str] {
        match self.antibody {
            Antibody::Fv | Antibody::Fab => &["H", "L"],
            Antibody::Nanobody | Antibody::Scfv => &["H"],
        }
    }

    /// The ids of the antigen's chains.
    pub fn antigen_chains(&self) -> &'static [&'static str] {
        match self.antigen {
            Antigen::Monomer | Antigen::Peptide => &["A"],
            Antigen::Heterodimer | Antigen::Homodimer => &["A", "B"],
            Antigen::Unbound => &[],
        }
    }

    /// Each chain's id and sequence, the antibody's first.
    pub fn sequences(&self) -> Vec<(&'static str, String)> {
        let (heavy, light) = (self.heavy.sequence.clone(), self.light.sequence.clone());
        let antibody = match self.antibody {
            Antibody::Fv | Antibody::Nanobody => [heavy, light],
            Antibody::Fab => [heavy + germline::HEAVY_CONSTANT, light + germline::LIGHT_CONSTANT],
            Antibody::Scfv => [heavy + germline::LINKER + &light, light],
        };
        let second = usize::from(self.antigen == Antigen::Heterodimer);
        let antigen = [0, second].map(|index| self.antigens[index].clone());
        let antibody = self.antibody_chains().iter().copied().zip(antibody);
        antibody.chain(self.antigen_chains().iter().copied().zip(antigen)).collect()
    }

    /// Its N, CA, C, O and CB atoms, numbered from 1, as a 2 Å crystal structure of 2023.
    pub fn structure(&self) -> Structure {
        let (rng, sequences) = (&mut stream(self.seed, 2), self.sequences());
        let (antibody, antigen) = sequences.split_at(self.antibody_chains().len());
        // Most attempts give a good interface.
        let chains = loop {
            let Some((mut chains, cdrs)) = self.fold_antibody(antibody, rng) else { continue };
            if let Some(bound) =
                (0..6).find_map(|_| self.fold_antigen(antigen, &chains, &cdrs, rng))
            {
                chains.extend(bound);
                break chains;
            }
        };
        let identity = Operator { id: "1".into(), transform: Transform::IDENTITY };
        let labels = chains.iter().map(|chain| chain.label.clone()).collect();
        let parts = vec![AssemblyPart { labels, operators: vec![identity] }];
        let deposited = sequences.iter().map(|(id, sequence)| DepositedChain {
            chain: (*id).to_owned(),
            residues: sequence.bytes().map(residue_name).collect(),
        });
        let header = Header {
            id: "synthetic".into(),
            deposited: Date::from_ymd_opt(2023, 1, 9),
            released: Date::from_ymd_opt(2023, 6, 7),
            revised: Date::from_ymd_opt(2023, 6, 7),
            methods: vec!["X-RAY DIFFRACTION".into()],
            resolution: Some(2.0),
            sequences: deposited.collect(),
            assemblies: vec![Assembly { id: "1".into(), parts }],
            ..Header::default()
        };
        Structure { header, chains }
    }

    /// The chains and their CDRs' residues, unless the two domains fail to touch.
    fn fold_antibody(
        &self,
        sequences: &[(&str, String)],
        rng: &mut impl Rng,
    ) -> Option<(Vec<Chain>, Vec<Residue>)> {
        let side = if self.antibody == Antibody::Nanobody { 0.0 } else { 1.0 };
        let mut goals = domain_goals(&self.heavy, -side);
        let constant = |side: f32| Goal::ball(Point::new(side * 11.0, 0.0, -44.0), 105);
        match self.antibody {
            Antibody::Fab => goals.extend(repeat_n(constant(-1.0), germline::HEAVY_CONSTANT.len())),
            Antibody::Scfv => goals.extend(repeat_n(constant(1.0), germline::LINKER.len())),
            Antibody::Fv | Antibody::Nanobody => {}
        }
        let light_start = goals.len();
        goals.extend(domain_goals(&self.light, 1.0));
        goals.extend(repeat_n(constant(1.0), germline::LIGHT_CONSTANT.len()));

        let (mut chains, mut around, mut rest) = (Vec::new(), Surroundings::default(), &goals[..]);
        for (id, sequence) in sequences {
            let goals = rest.split_off(..sequence.len())?;
            let chain = Chain::protein(id, fold(sequence, goals, &around, rng)?);
            around.obstacles.extend(chain.residues.iter().map(Group::of));
            chains.push(chain);
        }
        let residues: Vec<Residue> = chains.iter().flat_map(|c| c.residues.clone()).collect();
        let (heavy, light) = residues.split_at(light_start);
        let light = &light[..light.len().min(self.light.sequence.len())];
        let cdrs =
            [(heavy, &self.heavy), (light, &self.light)].into_iter().flat_map(|(all, domain)| {
                domain.cdrs.iter().filter_map(|cdr| all.get(cdr.clone())).flatten().cloned()
            });
        let paired = light.is_empty() || contacts(&heavy[..self.heavy.sequence.len()], light) >= 15;
        paired.then(|| (chains, cdrs.collect()))
    }

    /// The antigen's chains, unless they touch the CDRs too little.
    fn fold_antigen(
        &self,
        sequences: &[(&str, String)],
        antibody: &[Chain],
        cdrs: &[Residue],
        rng: &mut impl Rng,
    ) -> Option<Vec<Chain>> {
        let mut around = Surroundings {
            obstacles: antibody.iter().flat_map(|c| &c.residues).map(Group::of).collect(),
            partners: cdrs.iter().map(Group::of).collect(),
            twin: (self.antigen == Antigen::Homodimer).then(half_turn),
        };
        if let Some(twin) = around.twin {
            for groups in [&mut around.obstacles, &mut around.partners] {
                groups.extend(groups.iter().map(|group| group.moved(&twin)).collect::<Vec<_>>());
            }
        }
        let mut chains: Vec<Chain> = Vec::new();
        for ((id, sequence), side) in sequences.iter().zip([1.0, -1.0]) {
            let offset = if sequences.len() == 2 { 0.8 * side } else { 0.0 };
            let mut body = Goal::ball(Point::ZERO, sequence.len());
            body.centre = Point::new(0.0, offset, 1.0) * body.radius - 4.0 * Point::Z;
            let epitope = Goal { centre: Point::new(0.0, 5.0 * offset, 3.0), radius: 7.0 };
            let goals = (0..sequence.len()).map(|i| if i < 24 { epitope } else { body });
            let mut chain = match (chains.first(), around.twin) {
                (Some(first), Some(_)) => Chain::protein(id, first.residues.clone()),
                _ => Chain::protein(id, fold(sequence, &goals.collect::<Vec<_>>(), &around, rng)?),
            };
            around.twin.iter().filter(|_| side < 0.0).for_each(|twin| chain.transform(twin));
            let enough = if sequences.len() == 2 || sequence.len() < 30 { 14 } else { 25 };
            if contacts(cdrs, &chain.residues) < enough {
                return None;
            }
            around.obstacles.extend(chain.residues.iter().map(Group::of));
            chains.push(chain);
        }
        Some(chains)
    }
}

/// The CDRs, and the residues that lead to them, head for the paratope.
fn domain_goals(domain: &Variable, side: f32) -> Vec<Goal> {
    let body = Goal::ball(DOMAIN_CENTRE * Point::new(side, 1.0, 1.0), domain.sequence.len());
    let mut goals = vec![body; domain.sequence.len()];
    for (cdr, y) in domain.cdrs.iter().zip([-7.0, 7.0, 0.0]) {
        goals[cdr.start - 5..cdr.end - 2]
            .fill(Goal { centre: Point::new(6.0 * side, y, 0.0), radius: 3.0 });
    }
    goals
}

#[cfg(test)]
mod tests {
    use itertools::{Itertools, iproduct};

    use super::*;
    use crate::{geometry::Grid, sequence::find_domains};

    #[test]
    fn every_kind_is_bonded_compact_and_free_of_clashes() {
        let antibodies = [Antibody::Fv, Antibody::Fab, Antibody::Nanobody, Antibody::Scfv];
        let antigens =
            [Antigen::Monomer, Antigen::Heterodimer, Antigen::Homodimer, Antigen::Peptide];
        for ((antibody, antigen), seed) in iproduct!(antibodies, antigens).zip(0..) {
            let complex = Complex::new(antibody, antigen, seed);
            let structure = complex.structure();
            for (chain, (id, sequence)) in structure.chains.iter().zip_eq(complex.sequences()) {
                assert_eq!((chain.id.as_str(), chain.sequence()), (id, sequence));
                let backbone = chain.residues.iter().map(|r| r.backbone().unwrap()).collect_vec();
                for (a, b) in backbone.iter().tuple_windows() {
                    assert!((a[2].distance(b[0]) - 1.33).abs() < 0.01);
                    assert!((a[1].distance(b[1]) - 3.8).abs() < 0.03);
                }
                let count = backbone.len() as f32;
                let centre = backbone.iter().map(|r| r[1]).sum::<Point>() / count;
                let spread = backbone.iter().map(|r| r[1].distance_squared(centre)).sum::<f32>();
                assert!((spread / count).sqrt() < 4.2 * count.cbrt(), "seed {seed}, chain {id}");
            }
            let residues = structure.chains.iter().flat_map(|chain| &chain.residues).enumerate();
            let (owners, points): (Vec<usize>, Vec<Point>) =
                residues.flat_map(|(i, r)| r.atoms.iter().map(move |a| (i, a.position))).unzip();
            let grid = Grid::new(&points, 3.0);
            for (owner, &point) in owners.iter().zip(&points) {
                grid.for_each_within(point, 2.99, |other, _| {
                    assert!(owner.abs_diff(owners[other]) <= 2, "seed {seed}");
                });
            }
            let (antibody, antigen) = structure.chains.split_at(complex.antibody_chains().len());
            let touching =
                iproduct!(antibody, antigen).map(|(a, b)| contacts(&a.residues, &b.residues));
            let touching = touching.collect_vec();
            assert!((14..150).contains(&touching.iter().sum::<usize>()), "seed {seed}");
        }
    }

    #[test]
    fn domains_are_found_where_they_were_put() {
        for seed in 0..60 {
            let complex = Complex::new(
                [Antibody::Scfv, Antibody::Nanobody][seed as usize % 2],
                Antigen::Monomer,
                seed,
            );
            let [antibody, antigen] =
                [0, 1].map(|chain| find_domains(&complex.sequences()[chain].1));
            assert_eq!((antibody.len(), antigen.len()), (2 - seed as usize % 2, 0), "seed {seed}");
            assert_eq!(antibody[0].cdrs, complex.heavy.cdrs, "seed {seed}");
        }
    }

    #[test]
    fn long_antigens_fold_too() {
        for (antigen, length) in
            [(Antigen::Homodimer, 30), (Antigen::Homodimer, 600), (Antigen::Monomer, 2000)]
        {
            let complex = Complex::new(Antibody::Nanobody, antigen, 1).with_antigen_length(length);
            assert_eq!(complex.structure().chains[1].residues.len(), length);
        }
    }

    #[test]
    fn the_seed_decides_everything() {
        let structure = |seed| Complex::new(Antibody::Nanobody, Antigen::Monomer, seed).structure();
        assert!(structure(1) == structure(1) && structure(1) != structure(2));
    }
}
