//! From a file or its bytes to structures, in whichever format they are.

use std::{borrow::Cow, path::Path};

use super::{
    ParseError, Problem, ReadError, Structure, builder::Builder, error::MAX_STRUCTURE_BYTES, mmcif,
    pdb,
};
use crate::base::file;

impl Structure {
    /// Reads the first model of a PDB or mmCIF file, plain, gzip or zstd.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let path = path.as_ref();
        let bytes = file::read_limited(path, MAX_STRUCTURE_BYTES)?;
        Self::parse(&bytes).map_err(|cause| ReadError::Parse { path: path.to_owned(), cause })
    }

    /// Parses the first model of PDB or mmCIF text.
    ///
    /// ```
    /// let line = b"ATOM      1  CA  GLY H  52A      1.000   2.000   3.000\n";
    /// let structure = abag::structure::Structure::parse(line)?;
    /// assert_eq!(structure.protein("H").unwrap().residues[0].insertion, Some(b'A'));
    /// # Ok::<(), abag::structure::ParseError>(())
    /// ```
    pub fn parse(text: &[u8]) -> Result<Self, ParseError> {
        parse(text, Builder::new(false))?.pop().ok_or(Problem::NoAtoms.into())
    }

    /// Parses every model, of which there is at least one. Only the first has the header.
    pub fn parse_models(text: &[u8]) -> Result<Vec<Self>, ParseError> {
        parse(text, Builder::new(true))
    }
}

fn parse(text: &[u8], mut builder: Builder) -> Result<Vec<Structure>, ParseError> {
    let text = normalised(text);
    let mut lines = text.split(|&b| b == b'\n').map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"#")).unwrap_or_default();
    if mmcif::starts_item(first) {
        mmcif::read(&text, builder)
    } else {
        let header = pdb::read(&text, &mut builder)?;
        builder.finish(|_| Ok(header))
    }
}

/// Without a byte-order mark, and with a line feed in each line end.
fn normalised(text: &[u8]) -> Cow<'_, [u8]> {
    if encoding_rs::Encoding::for_bom(text).is_some() {
        file::decode(text).replace("\r\n", "\n").replace('\r', "\n").into_bytes().into()
    } else if memchr::memchr(b'\n', text).is_none() {
        text.iter().map(|&b| if b == b'\r' { b'\n' } else { b }).collect()
    } else {
        text.into()
    }
}

/// A file's name without its extensions, if they are those of a structure file.
///
/// ```
/// use abag::structure::structure_file_stem;
/// assert_eq!(structure_file_stem("pred.rank_0.CIF.gz"), Some("pred.rank_0"));
/// assert_eq!(structure_file_stem("scores.json"), None);
/// ```
pub fn structure_file_stem(name: &str) -> Option<&str> {
    let (stem, extension) = file::without_packing(name).rsplit_once('.')?;
    let extension = extension.trim_end_matches(|c: char| c.is_ascii_digit());
    ["cif", "mmcif", "pdb", "ent"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
        .then_some(stem)
}
