//! What a file says about its entry, beside the coordinates.

use std::collections::BTreeMap;

use super::{ResidueName, parent_letter, standard_letter};
use crate::{
    base::{Date, PdbId},
    geometry::Transform,
};

/// An entry's metadata. Whatever the file lacks, or garbles, is empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Header {
    /// The entry's name in the file; for a PDB entry, its id.
    pub id: String,
    /// The day of deposition.
    pub deposited: Option<Date>,
    /// The day of first release.
    pub released: Option<Date>,
    /// The day of the latest revision.
    pub revised: Option<Date>,
    /// Experimental methods as the PDB spells them, such as `X-RAY DIFFRACTION`.
    pub methods: Vec<String>,
    /// In ångströms; never 0.
    pub resolution: Option<f64>,
    /// The entries that this one replaces.
    pub supersedes: Vec<PdbId>,
    /// For an obsolete entry, those that replace it, which may be none.
    pub obsoleted_by: Option<Vec<PdbId>>,
    /// The deposited sequence of each polymer chain.
    pub sequences: Vec<DepositedChain>,
    /// The parent of each modified residue that the file declares.
    pub parents: BTreeMap<ResidueName, ResidueName>,
    /// The biological assemblies, in deposited order.
    pub assemblies: Vec<Assembly>,
}

/// A polymer as it was in the experiment, resolved or not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DepositedChain {
    /// The author's chain id.
    pub chain: String,
    /// Its residues, modified ones under their own names.
    pub residues: Vec<ResidueName>,
}

/// A recipe for a biological assembly.
#[derive(Debug, Clone, PartialEq)]
pub struct Assembly {
    /// Its id, such as `1`.
    pub id: String,
    /// The assembly is the union of these.
    pub parts: Vec<AssemblyPart>,
}

/// Some chains, each copied once by each operator.
#[derive(Debug, Clone, PartialEq)]
pub struct AssemblyPart {
    /// The chains, by [`Chain::label`](super::Chain::label).
    pub labels: Vec<String>,
    /// The operators, with products already multiplied out.
    pub operators: Vec<Operator>,
}

/// A symmetry operator.
#[derive(Debug, Clone, PartialEq)]
pub struct Operator {
    /// Its id, such as `2`, or `1x5` for a product.
    pub id: String,
    /// The motion.
    pub transform: Transform,
}

impl Header {
    /// The letter of a residue or of its parent, else `X`.
    pub fn letter(&self, name: ResidueName) -> u8 {
        let declared = || standard_letter(*self.parents.get(&name)?);
        standard_letter(name).or_else(declared).or_else(|| parent_letter(name)).unwrap_or(b'X')
    }

    /// The deposited residues of the chain with this author id.
    pub fn deposited_residues(&self, chain: &str) -> Option<&[ResidueName]> {
        self.sequences.iter().find(|s| s.chain == chain).map(|s| &s.residues[..])
    }

    /// The deposited sequence of a chain, with modified residues as their parents.
    pub fn deposited_sequence(&self, chain: &str) -> Option<String> {
        Some(
            self.deposited_residues(chain)?.iter().map(|&name| self.letter(name) as char).collect(),
        )
    }
}
