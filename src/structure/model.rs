//! Structures, chains, residues and atoms.

use itertools::Itertools;

use super::{AtomName, Element, Header, ResidueName, residue_name};
use crate::geometry::{Point, Transform};

/// One model of a molecule, with its entry's metadata.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Structure {
    /// The metadata.
    pub header: Header,
    /// Polymers, ligands and waters, in file order. A ligand may share a polymer's author id.
    pub chains: Vec<Chain>,
}

/// What a chain is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChainKind {
    /// Amino acids.
    Protein,
    /// DNA or RNA.
    Nucleic,
    /// Small molecules, ions and glycans.
    Ligand,
    /// Solvent.
    Water,
}

/// A polymer, or a run of small molecules.
#[derive(Debug, Clone, PartialEq)]
pub struct Chain {
    /// The author's id (`auth_asym_id`).
    pub id: String,
    /// The archive's id (`label_asym_id`); in a PDB file, the author's.
    pub label: String,
    /// What it is made of.
    pub kind: ChainKind,
    /// In file order, which is sequence order.
    pub residues: Vec<Residue>,
}

/// An amino acid, a nucleotide or a small molecule.
#[derive(Debug, Clone, PartialEq)]
pub struct Residue {
    /// Its component code.
    pub name: ResidueName,
    /// Its one-letter code, or its parent's, else `X`.
    pub letter: u8,
    /// The author's number (`auth_seq_id`).
    pub number: i32,
    /// The author's insertion code.
    pub insertion: Option<u8>,
    /// Its place in the deposited sequence, from 1 (`label_seq_id`). PDB files have none.
    pub label_number: Option<u32>,
    /// Whether its atoms are `HETATM` records.
    pub hetero: bool,
    /// Its atoms, with every conformer until [`Structure::clean`].
    pub atoms: Vec<Atom>,
}

/// An atom.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Atom {
    /// Where it is.
    pub position: Point,
    /// Its name.
    pub name: AtomName,
    /// Its element.
    pub element: Element,
    /// Its conformer, if it is not in all of them.
    pub conformer: Option<u8>,
    /// Its occupancy; 1 where the file has none.
    pub occupancy: f32,
    /// Its B-factor, where predictors put pLDDT.
    pub b_factor: f32,
}

impl Structure {
    /// The protein chains.
    pub fn proteins(&self) -> impl Iterator<Item = &Chain> {
        self.chains.iter().filter(|chain| chain.kind == ChainKind::Protein)
    }

    /// The protein chain with this author id.
    pub fn protein(&self, id: &str) -> Option<&Chain> {
        self.proteins().find(|chain| chain.id == id)
    }

    /// Drops water, hydrogens, and all but each residue's most occupied conformer.
    pub fn clean(&mut self) {
        self.chains.retain(|chain| chain.kind != ChainKind::Water);
        self.chains.iter_mut().for_each(Chain::clean);
    }
}

impl Chain {
    /// A protein chain whose author and label ids are both `id`.
    pub fn protein(id: &str, residues: Vec<Residue>) -> Self {
        Self { id: id.to_owned(), label: id.to_owned(), kind: ChainKind::Protein, residues }
    }

    /// The letters of the residues that have coordinates.
    pub fn sequence(&self) -> String {
        self.residues.iter().map(|residue| residue.letter as char).collect()
    }

    /// Every atom, in order.
    pub fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.residues.iter().flat_map(|residue| &residue.atoms)
    }

    /// Moves every atom.
    pub fn transform(&mut self, transform: &Transform) {
        for atom in self.residues.iter_mut().flat_map(|residue| &mut residue.atoms) {
            atom.position = transform.transform_point3(atom.position);
        }
    }

    fn clean(&mut self) {
        self.residues.iter_mut().for_each(Residue::clean);
        // Conformers may be different amino acids at one position.
        self.residues.dedup_by(|later, kept| {
            let same_place = (later.number, later.insertion) == (kept.number, kept.insertion);
            let rivals =
                same_place.then(|| later.main_conformer().zip(kept.main_conformer())).flatten();
            if rivals.is_some_and(|(later, kept)| later.1 > kept.1) {
                std::mem::swap(later, kept);
            }
            rivals.is_some()
        });
        self.residues.retain(|residue| !residue.atoms.is_empty());
    }
}

impl Residue {
    /// A standard amino acid at place `number` of its sequence.
    pub fn amino_acid(letter: u8, number: u32, atoms: Vec<Atom>) -> Self {
        Self {
            name: residue_name(letter),
            letter,
            number: number as i32,
            insertion: None,
            label_number: Some(number),
            hetero: false,
            atoms,
        }
    }

    /// The first atom of this name.
    #[inline]
    pub fn atom(&self, name: AtomName) -> Option<&Atom> {
        self.atoms.iter().find(|atom| atom.name == name)
    }

    /// The positions of N, CA and C. A residue counts as resolved only if it has all three.
    #[inline]
    pub fn backbone(&self) -> Option<[Point; 3]> {
        let position = |name| self.atom(name).map(|atom| atom.position);
        Some([position(AtomName::N)?, position(AtomName::CA)?, position(AtomName::C)?])
    }

    /// The conformer with the highest mean occupancy, the first on a tie, and that occupancy.
    fn main_conformer(&self) -> Option<(u8, f32)> {
        let mean_occupancy = |conformer| {
            let atoms = self.atoms.iter().filter(|atom| atom.conformer == Some(conformer));
            let (count, sum) =
                atoms.fold((0.0, 0.0), |(count, sum), atom| (count + 1.0, sum + atom.occupancy));
            (conformer, sum / count)
        };
        let conformers = self.atoms.iter().filter_map(|atom| atom.conformer).unique();
        conformers
            .map(mean_occupancy)
            .reduce(|best, next| if next.1 > best.1 + 1e-4 { next } else { best })
    }

    fn clean(&mut self) {
        if self.atoms.iter().any(|atom| atom.conformer.is_some() || atom.is_hydrogen()) {
            let main = self.main_conformer().map(|(conformer, _)| conformer);
            // An atom that the main conformer lacks is taken from another.
            let mut taken: Vec<AtomName> =
                self.atoms.iter().filter(|a| a.conformer == main).map(|a| a.name).collect();
            self.atoms.retain(|atom| {
                let stand_in = atom.conformer.is_some() && !taken.contains(&atom.name);
                taken.extend(stand_in.then_some(atom.name));
                !atom.is_hydrogen()
                    && (atom.conformer.is_none() || atom.conformer == main || stand_in)
            });
        }
    }
}

impl Atom {
    /// A fully occupied atom of an amino acid, whose name starts with its element.
    pub fn new(name: &str, position: Point) -> Self {
        let element = Element::from_bytes(name.as_bytes().get(..1).unwrap_or_default());
        Self {
            position,
            name: AtomName::new(name),
            element,
            conformer: None,
            occupancy: 1.0,
            b_factor: 0.0,
        }
    }

    /// Whether it is hydrogen or deuterium.
    #[inline]
    pub fn is_hydrogen(&self) -> bool {
        matches!(self.element.0, [b'H' | b'D', 0])
    }
}
