//! The predicted aligned error, and which of its tokens stands for which residue.

use itertools::Itertools;

use super::{json, numpy};
use crate::structure::{
    AtomName, Chain, ChainKind, Residue, Structure, contacts, is_nucleotide, standard_letter,
};

/// Twice what any predictor can hold today.
const MAX_TOKENS: usize = 12_000;
/// Atoms this close are covalently bound, in ångströms.
const BOND: f32 = 1.9;

/// Why a PAE matrix cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PaeError {
    /// The file ends inside the matrix.
    #[error("the PAE matrix is cut off; copy the file again")]
    CutOff,
    /// Its rows differ in length from each other, or from their number.
    #[error("the PAE is not a square matrix")]
    NotSquare,
    /// An entry is not a distance.
    #[error("the PAE has an entry {0:?}, which is not a distance")]
    Value(String),
    /// It is past the limit.
    #[error("the PAE has more than {MAX_TOKENS} tokens, which is the limit")]
    TooLarge,
    /// A NumPy file is damaged, or not of floats.
    #[error("{0}")]
    Array(String),
    /// It does not fit the structure.
    #[error(
        "the PAE has {matrix} tokens and the structure {structure}; score the structure as the predictor wrote it, ligands included"
    )]
    Size {
        /// The matrix's side.
        matrix: usize,
        /// The structure's tokens.
        structure: usize,
    },
}

pub(super) fn check_size(side: usize) -> Result<(), PaeError> {
    if side > MAX_TOKENS { Err(PaeError::TooLarge) } else { Ok(()) }
}

/// A file that may hold a model's PAE, and the key that it is under.
#[derive(Debug)]
pub(super) struct PaeFile {
    pub name: String,
    pub key: &'static str,
}

impl PaeFile {
    pub fn new(name: String, key: &'static str) -> Self {
        Self { name, key }
    }
}

/// How residues become tokens. A standard residue is always one, and a ligand one for each atom.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tokens {
    /// A modified residue is one token.
    ModifiedWhole,
    /// A modified residue is one token for each atom.
    ModifiedByAtom,
    /// So too, except for selenomethionine.
    AlphaFold3,
    /// So too, and so is a standard residue that is bound to a ligand.
    LinkedByAtom,
}

impl Tokens {
    pub const ALL: &[Self] = &[Self::ModifiedWhole, Self::AlphaFold3, Self::ModifiedByAtom];

    fn is_by_atom(self, chain: &Chain, residue: &Residue, ligands: &[&Residue]) -> bool {
        let is_standard = || {
            standard_letter(residue.name).is_some()
                || is_nucleotide(residue.name)
                || residue.name.as_str() == "UNK"
        };
        match self {
            _ if chain.kind == ChainKind::Ligand => true,
            Self::ModifiedWhole => false,
            Self::ModifiedByAtom => !is_standard(),
            Self::AlphaFold3 => !is_standard() && residue.name.as_str() != "MSE",
            Self::LinkedByAtom => !is_standard() || !contacts(&[residue], ligands, BOND).is_empty(),
        }
    }

    /// Each protein residue's token (its CA's, where it has several), and the number of tokens.
    fn count(self, structure: &Structure) -> (Vec<usize>, usize) {
        let ligands = structure.chains.iter().filter(|chain| chain.kind == ChainKind::Ligand);
        let ligands = ligands.flat_map(|chain| &chain.residues).collect_vec();
        let (mut tokens, mut next) = (Vec::new(), 0);
        for (chain, residue) in
            structure.chains.iter().flat_map(|c| c.residues.iter().map(move |r| (c, r)))
        {
            let by_atom = self.is_by_atom(chain, residue, &ligands);
            if chain.kind == ChainKind::Protein {
                tokens.push(next + if by_atom { alpha_index(residue) } else { 0 });
            }
            next += if by_atom { residue.atoms.len() } else { 1 };
        }
        (tokens, next)
    }

    /// Each protein residue's token, under the first of these ways that gives `size` tokens.
    pub fn fitting(
        ways: &[Self],
        structure: &Structure,
        size: usize,
    ) -> Result<Vec<usize>, PaeError> {
        let mismatch = || PaeError::Size {
            matrix: size,
            structure: ways.first().map_or(0, |way| way.count(structure).1),
        };
        ways.iter()
            .map(|way| way.count(structure))
            .find(|count| count.1 == size)
            .map(|count| count.0)
            .ok_or_else(mismatch)
    }
}

fn alpha_index(residue: &Residue) -> usize {
    residue.atoms.iter().position(|atom| atom.name == AtomName::CA).unwrap_or(0)
}

/// A matrix of predicted aligned errors, in ångströms. The row is the token whose frame is fixed,
/// and the column the token whose position is in doubt.
#[derive(Debug, Clone, PartialEq)]
pub struct Pae {
    size: usize,
    values: Vec<f32>,
    /// Each token's chain and residue number, where the file says.
    labels: Option<(Vec<String>, Vec<i32>)>,
}

impl Pae {
    /// A square matrix from its values, row after row.
    pub fn new(values: Vec<f32>) -> Result<Self, PaeError> {
        let size = values.len().isqrt();
        check_size(size)?;
        let is_distance = |value: &f32| (*value >= 0.0) & (*value < f32::INFINITY);
        // A fold has no early exit, and so is vectorised.
        if !values.iter().fold(true, |all, value| all & is_distance(value)) {
            return Err(PaeError::Value(
                values.iter().filter(|value| !is_distance(value)).take(1).join(""),
            ));
        }
        if size * size == values.len() {
            Ok(Self { size, values, labels: None })
        } else {
            Err(PaeError::NotSquare)
        }
    }

    /// The matrix under `key` in a JSON or `.npz` file, or that of a `.npy` file; `None` without the key.
    pub fn parse(bytes: &[u8], key: &str) -> Result<Option<Self>, PaeError> {
        if !bytes.starts_with(b"PK") && !bytes.starts_with(b"\x93NUMPY") {
            let Some((_, values)) = json::matrix(bytes, key)? else { return Ok(None) };
            let labels = json::value(bytes, "token_chain_ids")
                .and_then(|chains| Some((chains, json::value(bytes, "token_res_ids")?)));
            return Ok(Some(Self { labels, ..Self::new(values)? }));
        }
        let Some(array) = numpy::read(bytes, key).map_err(|e| PaeError::Array(e.to_string()))?
        else {
            return Ok(None);
        };
        match array.shape[..] {
            [n, m] if n == m && array.is_column_major => {
                Self::new((0..n * n).map(|i| array.values[i % n * n + i / n]).collect())
            }
            [n, m] if n == m => Self::new(array.values),
            _ => Err(PaeError::NotSquare),
        }
        .map(Some)
    }

    pub(crate) fn row(&self, token: usize) -> &[f32] {
        &self.values[token * self.size..][..self.size]
    }

    /// Each protein residue's token: by the file's own labels where they fit, else by counting.
    pub(super) fn tokens(
        &self,
        structure: &Structure,
        ways: &[Tokens],
    ) -> Result<Vec<usize>, PaeError> {
        self.labelled_tokens(structure)
            .map_or_else(|| Tokens::fitting(ways, structure, self.size), Ok)
    }

    fn labelled_tokens(&self, structure: &Structure) -> Option<Vec<usize>> {
        let (chains, numbers) =
            self.labels.as_ref().filter(|(c, n)| c.len() == self.size && n.len() == self.size)?;
        let mut tokens = Vec::new();
        for chain in structure.proteins() {
            let own = chains.iter().positions(|id| *id == chain.id).collect_vec();
            let groups = own.chunk_by(|&a, &b| numbers[a] == numbers[b]).collect_vec();
            if !groups
                .iter()
                .map(|group| numbers[group[0]])
                .eq(chain.residues.iter().map(|residue| residue.number))
            {
                return None;
            }
            tokens.extend(
                groups
                    .iter()
                    .zip(&chain.residues)
                    .map(|(group, r)| group[alpha_index(r).min(group.len() - 1)]),
            );
        }
        Some(tokens)
    }
}
