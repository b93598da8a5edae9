//! Why a structure cannot be read, and the limits on one.

use std::path::PathBuf;

use crate::base::file::FileError;

pub(crate) const MAX_STRUCTURE_BYTES: u64 = 512 << 20;
pub(super) const MAX_COORDINATE: f32 = 10_000.0;
pub(super) const MAX_ATOMS: usize = 5_000_000;
pub(super) const MAX_ATOMS_PER_RESIDUE: usize = 1_000;
pub(super) const MAX_CHAINS: usize = 20_000;
pub(super) const MAX_MODELS: usize = 20_000;
pub(super) const MAX_ASSEMBLY_COPIES: usize = 200_000;

/// A structure file that cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The file cannot be opened or unpacked.
    #[error(transparent)]
    File(#[from] FileError),
    /// Its contents are at fault.
    #[error("{}: {cause}", path.display())]
    Parse {
        /// The file.
        path: PathBuf,
        /// The fault.
        cause: ParseError,
    },
}

/// A fault in a structure's text.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}{problem}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct ParseError {
    /// The line, from 1, where one is to blame.
    pub line: Option<usize>,
    /// What is wrong.
    pub problem: Problem,
}

/// The ways in which a structure's text can be wrong.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// Nothing in it is an atom.
    #[error("no atoms; expected a PDB or mmCIF file with coordinates")]
    NoAtoms,
    /// An atom's record stops short.
    #[error("an atom's record is cut off; copy or write the file again")]
    Truncated,
    /// A coordinate is not a number, not finite, or absurd.
    #[error(
        "coordinate {0:?} is not a number between -{MAX_COORDINATE} and {MAX_COORDINATE}; write the model again"
    )]
    Coordinate(String),
    /// `_atom_site` lacks a column that nothing can replace.
    #[error("_atom_site has no {0} column; write the file with one")]
    MissingColumn(&'static str),
    /// A stated limit is passed.
    #[error("more than {1} {0}, which is the limit; keep only the part that you need")]
    TooMany(&'static str, usize),
}

impl Problem {
    /// This problem, on the line that holds byte `offset`.
    pub(super) fn at(self, text: &[u8], offset: usize) -> ParseError {
        let line = 1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count();
        ParseError { line: Some(line), problem: self }
    }
}

impl From<Problem> for ParseError {
    fn from(problem: Problem) -> Self {
        Self { line: None, problem }
    }
}
