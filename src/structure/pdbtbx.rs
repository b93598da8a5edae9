//! Structures that `pdbtbx` has read.

use super::{
    Atom, AtomName, Element, Header, ParseError, Problem, ResidueName, Structure,
    builder::{Builder, Site},
    error::MAX_COORDINATE,
};
use crate::geometry::Point;

/// Takes the first model's atoms, ready for [`Scorer::score`](crate::score::Scorer::score) or
/// [`Complex::new`](super::Complex::new).
impl TryFrom<&pdbtbx::PDB> for Structure {
    type Error = ParseError;

    fn try_from(pdb: &pdbtbx::PDB) -> Result<Self, ParseError> {
        let mut builder = Builder::new(false);
        for chain in pdb.models().take(1).flat_map(pdbtbx::Model::chains) {
            for residue in chain.residues() {
                for conformer in residue.conformers() {
                    builder.site(Site {
                        chain: chain.id().as_bytes(),
                        label: chain.id().as_bytes(),
                        name: ResidueName::new(conformer.name()),
                        number: residue.serial_number() as i32,
                        insertion: residue.insertion_code().and_then(|code| code.bytes().next()),
                        label_number: None,
                        hetero: conformer.atoms().all(pdbtbx::Atom::hetero),
                    })?;
                    let letter = conformer.alternative_location().and_then(|id| id.bytes().next());
                    conformer.atoms().try_for_each(|atom| builder.atom(convert(atom, letter)?))?;
                }
            }
        }
        builder.finish(|_| Ok(Header::default()))?.pop().ok_or(Problem::NoAtoms.into())
    }
}

fn convert(atom: &pdbtbx::Atom, conformer: Option<u8>) -> Result<Atom, Problem> {
    let position = Point::new(atom.x() as f32, atom.y() as f32, atom.z() as f32);
    if !position.abs().cmplt(Point::splat(MAX_COORDINATE)).all() {
        return Err(Problem::Coordinate(position.to_string()));
    }
    Ok(Atom {
        position,
        name: AtomName::new(atom.name()),
        element: Element::new(
            &atom.element().map_or("", |element| element.symbol()).to_uppercase(),
        ),
        conformer,
        occupancy: atom.occupancy() as f32,
        b_factor: atom.b_factor() as f32,
    })
}
