//! A model with what its predictor expected of it.

use super::{Pae, PaeError, Tokens, plddt};
use crate::structure::{ChainKind, Structure};

/// A model to score: its structure, and its pLDDT and PAE where it has them.
///
/// Made from a [`Structure`], it takes the B column for pLDDT if it looks like that.
#[derive(Debug, Clone)]
pub struct Prediction {
    pub(crate) structure: Structure,
    /// What turns the B column into pLDDT from 0 to 100, if it is pLDDT.
    pub(crate) plddt_scale: Option<f32>,
    /// The matrix, and each protein residue's token.
    pub(crate) pae: Option<(Pae, Vec<usize>)>,
}

impl From<Structure> for Prediction {
    fn from(structure: Structure) -> Self {
        let mut prediction = Self::bare(structure);
        prediction.find_plddt(false);
        prediction
    }
}

impl Prediction {
    pub(crate) fn bare(mut structure: Structure) -> Self {
        structure.clean();
        Self { structure, plddt_scale: None, pae: None }
    }

    /// Adds a PAE matrix, whose tokens are the structure's residues in order, with one for each
    /// atom of a ligand. A modified residue may be one token, or one for each atom.
    pub fn with_pae(mut self, pae: Pae) -> Result<Self, PaeError> {
        self.set_pae(pae, Tokens::ALL)?;
        Ok(self)
    }

    pub(super) fn set_pae(&mut self, pae: Pae, ways: &[Tokens]) -> Result<(), PaeError> {
        let tokens = pae.tokens(&self.structure, ways)?;
        self.pae = Some((pae, tokens));
        Ok(())
    }

    pub(super) fn find_plddt(&mut self, is_expected: bool) {
        self.plddt_scale = plddt::scale(&self.structure)
            .filter(|&scale| is_expected || plddt::looks_predicted(&self.structure, scale));
    }

    /// Replaces the B column with one pLDDT from 0 to 1 for each token, if they fit.
    pub(super) fn set_plddt(&mut self, values: &[f32], ways: &[Tokens]) {
        let Ok(tokens) = Tokens::fitting(ways, &self.structure, values.len()) else { return };
        let proteins =
            self.structure.chains.iter_mut().filter(|chain| chain.kind == ChainKind::Protein);
        for (residue, token) in proteins.flat_map(|chain| &mut chain.residues).zip(tokens) {
            residue.atoms.iter_mut().for_each(|atom| atom.b_factor = values[token]);
        }
        self.plddt_scale = values.iter().all(|value| (0.0..=1.0).contains(value)).then_some(100.0);
    }
}
