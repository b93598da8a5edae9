//! A candidate with its chains settled, and the coordinates that they come from.

use std::{cell::OnceCell, ops::Range};

use super::{
    Role,
    protocol::NonstandardRules,
    rules::{
        antigen,
        nonstandard::{self, Unusual},
    },
    subject::CopyId,
};
use crate::{
    catalog::{CatalogError, Chain, Entry},
    geometry::Transform,
    structure::{ChainCopy, Residue, Structure, residue_name, standard_letter},
};

/// A chain, and where it lies when the heavy chain is as deposited.
#[derive(Debug, Clone)]
pub(crate) struct Site<'a> {
    pub chain: &'a Chain,
    /// `None` where it too lies as deposited.
    pub operator: Option<(String, Box<Transform>)>,
}

impl<'a> Site<'a> {
    pub fn deposited(chain: &'a Chain) -> Self {
        Self { chain, operator: None }
    }

    pub fn of(chain: &'a Chain, copy: &ChainCopy) -> Self {
        let operator = copy.operator.filter(|_| !copy.is_unmoved());
        Self {
            chain,
            operator: operator.map(|operator| (operator.id.clone(), copy.transform.into())),
        }
    }

    pub fn id(&self) -> CopyId {
        CopyId {
            chain: self.chain.id.clone(),
            operator: self.operator.as_ref().map(|(id, _)| id.clone()),
        }
    }
}

/// How many of some residues have N, CA and C.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Coverage {
    pub resolved: usize,
    pub length: usize,
}

impl Coverage {
    pub fn resolved_share(self) -> f64 {
        self.resolved as f64 / self.length.max(1) as f64
    }

    pub fn missing_share(self) -> f64 {
        (self.length - self.resolved) as f64 / self.length.max(1) as f64
    }
}

/// The stretch of a chain that one FASTA record holds.
#[derive(Debug, Clone)]
pub(crate) struct Piece<'a> {
    pub role: Role,
    pub site: Site<'a>,
    pub range: Range<usize>,
    pub coverage: Coverage,
    pub chain_coverage: Coverage,
    /// The residues in the range that the protocol objects to.
    pub unusual: Unusual,
}

impl<'a> Piece<'a> {
    pub fn sequence(&self) -> &'a str {
        &self.site.chain.sequence[self.range.clone()]
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Complex<'a> {
    /// Heavy, light if any, then the antigen copies.
    pub pieces: Vec<Piece<'a>>,
    /// The place in the header of the assembly that it was judged in.
    pub assembly: Option<usize>,
    /// The contacts of each chain copy there, in words.
    pub tally: String,
    /// Whether its antigen differs from the listed one as deposited.
    pub repaired: bool,
    /// The assembly's antigen chains that have a copy which it lacks.
    pub left_out: Vec<&'a str>,
}

impl<'a> Complex<'a> {
    pub fn antigens(&self) -> impl Iterator<Item = &Piece<'a>> {
        self.pieces.iter().filter(|piece| piece.role == Role::Antigen)
    }

    pub fn antigen_length(&self) -> usize {
        self.antigens().map(|piece| piece.range.len()).sum()
    }
}

/// An entry with its cleaned coordinates.
pub(crate) struct Solved<'a> {
    pub entry: &'a Entry,
    pub structure: Structure,
    /// For each of the entry's chains, where its residues lie in its sequence.
    places: Vec<OnceCell<Vec<Option<usize>>>>,
    constant: Vec<OnceCell<bool>>,
}

impl<'a> Solved<'a> {
    pub fn read(entry: &'a Entry) -> Result<Self, CatalogError> {
        let mut structure = entry.structure()?;
        structure.clean();
        let count = entry.chains.len();
        Ok(Self {
            entry,
            structure,
            places: vec![OnceCell::new(); count],
            constant: vec![OnceCell::new(); count],
        })
    }

    fn slot(&self, chain: &Chain) -> usize {
        self.entry.chains.iter().position(|own| own.id == chain.id).unwrap_or(0)
    }

    pub fn is_fab_constant(&self, chain: &Chain) -> bool {
        *self.constant[self.slot(chain)]
            .get_or_init(|| antigen::is_fab_constant(chain, self.entry, &self.structure))
    }

    /// A chain's residues that have coordinates, each with its index in the sequence.
    fn placed(&self, chain: &Chain) -> impl Iterator<Item = (usize, &Residue)> {
        let own = self.structure.protein(&chain.id);
        let locate = || own.map(|own| own.locate(&chain.sequence)).unwrap_or_default();
        let places = self.places[self.slot(chain)].get_or_init(locate);
        let residues = own.into_iter().flat_map(|own| &own.residues).zip(places);
        residues.filter_map(|(residue, &place)| {
            let letter = chain.sequence.as_bytes()[place?];
            let is_other =
                standard_letter(residue.name).is_some_and(|own| own != letter && letter != b'X');
            (!is_other).then_some((place?, residue))
        })
    }

    /// The residues of a stretch where the site has them, numbered from 1 along it.
    pub fn residues(&self, site: &Site, range: Range<usize>) -> Vec<Residue> {
        let inside = self.placed(site.chain).filter(|(index, _)| range.contains(index));
        let moved = inside.map(|(index, residue)| {
            let (place, mut residue) = (index - range.start + 1, residue.clone());
            (residue.number, residue.label_number, residue.insertion) =
                (place as i32, Some(place as u32), None);
            for atom in &mut residue.atoms {
                atom.conformer = None;
                if let Some((_, transform)) = &site.operator {
                    atom.position = transform.transform_point3(atom.position);
                }
            }
            residue
        });
        moved.collect()
    }

    /// Whichever of the catalogue, the header and the atoms knows of a nonstandard residue.
    fn unusual(&self, chain: &Chain) -> Unusual {
        let letters = chain.sequence.bytes().enumerate();
        let unknown =
            letters.filter(|&(_, letter)| standard_letter(residue_name(letter)).is_none());
        let deposited = self.structure.header.deposited_residues(&chain.id);
        let deposited =
            deposited.filter(|names| names.len() == chain.sequence.len()).unwrap_or_default();
        let resolved = self.placed(chain).map(|(index, residue)| (index, residue.name));
        let named = deposited.iter().copied().enumerate().chain(resolved);
        let named = named.filter(|&(_, name)| standard_letter(name).is_none());
        let unusual = unknown.map(|(index, _)| (index, "UNK".to_owned()));
        let unusual = unusual.chain(named.map(|(index, name)| (index, name.to_string())));
        unusual.chain(chain.modified.clone().into_iter().flatten()).collect()
    }

    pub fn piece(
        &self,
        role: Role,
        site: Site<'a>,
        range: Range<usize>,
        rules: &NonstandardRules,
    ) -> Piece<'a> {
        let chain = site.chain;
        let mut unusual = nonstandard::objectionable(self.unusual(chain), rules);
        let coverage = |range: Range<usize>| {
            let inside = self.placed(chain).filter(|(index, _)| range.contains(index));
            let resolved = inside.filter(|(_, residue)| residue.backbone().is_some()).count();
            Coverage { resolved, length: range.len() }
        };
        let [range, whole] =
            [range, 0..chain.sequence.len()].map(|range| nonstandard::trimmed(range, &unusual));
        unusual.retain(|index, _| range.contains(index));
        Piece {
            role,
            site,
            coverage: coverage(range.clone()),
            chain_coverage: coverage(whole),
            range,
            unusual,
        }
    }
}
