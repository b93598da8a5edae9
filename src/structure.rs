//! The molecular model, and its files.
//!
//! [`Structure::read`] takes PDB and mmCIF, plain, gzip or zstd, and tells them apart by content.
//! It keeps every atom; [`Structure::clean`] leaves the heavy atoms of the main conformer.

mod assembly;
mod builder;
mod complex;
mod contacts;
mod error;
mod header;
mod locate;
mod mmcif;
mod model;
mod name;
mod pdb;
#[cfg(feature = "pdbtbx")]
mod pdbtbx;
mod read;
mod residue_code;
mod surface;

pub use assembly::ChainCopy;
pub use complex::{Complex, ComplexError, Region, Selection, Side};
pub(crate) use complex::{MAX_COMPLEX_CHAINS, Part};
pub(crate) use contacts::{CONTACT_DISTANCE, contacts};
pub(crate) use error::MAX_STRUCTURE_BYTES;
pub use error::{ParseError, Problem, ReadError};
pub use header::{Assembly, AssemblyPart, DepositedChain, Header, Operator};
pub use model::{Atom, Chain, ChainKind, Residue, Structure};
pub use name::{AtomName, Element, Name, ResidueName};
pub use read::structure_file_stem;
pub(crate) use residue_code::is_nucleotide;
pub use residue_code::{parent_letter, residue_name, standard_letter};
pub use surface::buried_area;
