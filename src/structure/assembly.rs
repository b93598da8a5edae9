//! Biological assemblies, as copies of chains whose atoms move only on request.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Assembly, Chain, Operator, Structure};
use crate::geometry::{Point, Transform};

/// Operators are printed to a few decimals, and may be products of several.
const SAME_MOTION: f32 = 2e-3;

/// One copy of a chain in an assembly.
#[derive(Debug, Clone, Copy)]
pub struct ChainCopy<'a> {
    /// The chain as deposited.
    pub chain: &'a Chain,
    /// What places the copy; `None` outside any assembly.
    pub operator: Option<&'a Operator>,
    /// Where its atoms go.
    pub transform: Transform,
    centre: Point,
    radius: f32,
}

impl Structure {
    /// The chain copies of an assembly, or with `None` the chains as deposited. No atom is copied,
    /// so a whole capsid costs little more than its recipe.
    ///
    /// ```
    /// use abag::structure::Structure;
    /// let structure = Structure::parse(b"ATOM      1  CA  GLY A   1       1.000   2.000   3.000\n")?;
    /// let copies = structure.copies(structure.header.assemblies.first());
    /// assert_eq!(copies[0].to_chain(), structure.chains[0]);
    /// # Ok::<(), abag::structure::ParseError>(())
    /// ```
    pub fn copies<'a>(&'a self, assembly: Option<&'a Assembly>) -> Vec<ChainCopy<'a>> {
        let deposited = self.chains.iter().map(ChainCopy::deposited);
        let Some(assembly) = assembly else { return deposited.collect() };
        let mut by_label = FxHashMap::<&str, Vec<ChainCopy>>::default();
        deposited.for_each(|copy| by_label.entry(&copy.chain.label).or_default().push(copy));
        let placed = assembly
            .parts
            .iter()
            .flat_map(|part| part.operators.iter().cartesian_product(&part.labels));
        let placed = placed.unique_by(|(operator, label)| {
            (operator.transform.to_cols_array().map(|x| (x + 0.0).to_bits()), *label)
        });
        let copies = placed.flat_map(|(operator, label)| {
            by_label.get(label.as_str()).into_iter().flatten().map(move |copy| ChainCopy {
                operator: Some(operator),
                transform: operator.transform,
                ..*copy
            })
        });
        copies.collect()
    }
}

impl<'a> ChainCopy<'a> {
    fn deposited(chain: &'a Chain) -> Self {
        let positions = || chain.atoms().map(|atom| atom.position);
        let (centre, radius) = bounding_sphere(positions);
        Self { chain, operator: None, transform: Transform::IDENTITY, centre, radius }
    }

    /// Whether it lies as deposited.
    pub fn is_unmoved(&self) -> bool {
        self.transform.abs_diff_eq(Transform::IDENTITY, SAME_MOTION)
    }

    /// This copy once the whole assembly is moved so that `other` lies as deposited.
    pub fn seen_from(self, other: &Self) -> Self {
        let moved = Self { transform: other.transform.inverse() * self.transform, ..self };
        // Rounding must not shift a chain that shares the other's operator.
        match self.transform == other.transform || moved.is_unmoved() {
            true => Self { transform: Transform::IDENTITY, ..self },
            false => moved,
        }
    }

    /// Whether any of its atoms could lie within `distance` of any of the other's.
    pub fn could_reach(&self, other: &Self, distance: f32) -> bool {
        let centre = |copy: &Self| copy.transform.transform_point3(copy.centre);
        centre(self).distance(centre(other)) < self.radius + other.radius + distance
    }

    /// The chain, with its atoms where this copy has them.
    pub fn to_chain(&self) -> Chain {
        let mut chain = self.chain.clone();
        chain.transform(&self.transform);
        chain
    }
}

fn bounding_sphere<I: Iterator<Item = Point>>(points: impl Fn() -> I) -> (Point, f32) {
    let centre = points().sum::<Point>() / points().count().max(1) as f32;
    (centre, points().map(|point| point.distance_squared(centre)).fold(0.0, f32::max).sqrt() + 0.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::structure::{AssemblyPart, Atom, Residue};

    #[test]
    fn copies_follow_the_recipe_once_each() {
        let chain = |id, x| {
            let atoms = vec![Atom::new("CA", Point::X * x)];
            Chain::protein(id, vec![Residue::amino_acid(b'G', 1, atoms)])
        };
        let structure =
            Structure { chains: vec![chain("A", 1.0), chain("B", 3.0)], ..Default::default() };
        let shift = |id: &str, y| Operator {
            id: id.into(),
            transform: Transform::from_translation(Point::Y * y),
        };
        let part = |label: &str, operators| AssemblyPart { labels: vec![label.into()], operators };
        let parts = vec![
            part("A", vec![shift("1", 10.0), shift("2", 50.0)]),
            part("B", vec![shift("1", 10.0)]),
            part("A", vec![shift("3", 10.0)]),
        ];
        let assembly = Assembly { id: "1".into(), parts };
        let [a, far, b] = structure.copies(Some(&assembly))[..] else { panic!("three copies") };
        assert!(a.could_reach(&b, 5.0) && !far.could_reach(&b, 5.0));
        assert!(!a.is_unmoved() && a.seen_from(&b).is_unmoved());
        let moved = far.seen_from(&b).to_chain();
        assert_eq!(moved.residues[0].atoms[0].position, Point::new(1.0, 40.0, 0.0));
    }
}
