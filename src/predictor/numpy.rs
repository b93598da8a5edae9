//! Arrays of floats from `.npy` and `.npz` files. Object arrays, which are pickles, are refused.

use std::io::{self, Cursor};

use npyz::{NpyFile, Order, half::f16};
use zip::{ZipArchive, result::ZipError};

use crate::base::file::{self, MAX_FILE_BYTES};

/// NumPy itself reads no longer header by default.
const MAX_HEADER_BYTES: usize = 10_000;

#[derive(Debug)]
pub(super) struct Array {
    /// Without axes of length 1.
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
    pub is_column_major: bool,
}

/// The array of a `.npy` file, or the one of this name in a `.npz` file.
pub(super) fn read(bytes: &[u8], name: &str) -> io::Result<Option<Array>> {
    if !bytes.starts_with(b"PK") {
        return read_npy(bytes).map(Some);
    }
    match ZipArchive::new(Cursor::new(bytes))?.by_name(&format!("{name}.npy")) {
        Err(ZipError::FileNotFound) => Ok(None),
        member => {
            let member = member?;
            let size = member.size();
            read_npy(&file::read_to_limit(member, size, MAX_FILE_BYTES)?).map(Some)
        }
    }
}

fn read_npy(bytes: &[u8]) -> io::Result<Array> {
    // The header's parser recurses on brackets, and allocates whatever length it is told.
    let header = bytes.split(|&byte| byte == b'}').next().unwrap_or_default();
    let brackets = header.iter().filter(|byte| b"([{".contains(byte)).count();
    let declared = match bytes {
        [_, _, _, _, _, _, 1, _, a, b, ..] => u32::from_le_bytes([*a, *b, 0, 0]),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => u32::from_le_bytes([*a, *b, *c, *d]),
        _ => 0,
    } as usize;
    let rest = bytes.get(header.len()..declared + 10).unwrap_or_default();
    let has_long_number =
        header.split(|byte| !byte.is_ascii_digit()).any(|digits| digits.len() > 6);
    let axes = header.iter().filter(|&&byte| byte == b',').count();
    if declared > MAX_HEADER_BYTES
        || brackets > 4
        || axes > 5
        || has_long_number
        || !rest.trim_ascii().iter().all(|&b| b == b'}')
    {
        return Err(io::Error::other("it is not a plain NumPy array of floats"));
    }
    let array = NpyFile::new(bytes)?;
    if array.len() > bytes.len() as u64 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let shape =
        array.shape().iter().map(|&length| length as usize).filter(|&length| length != 1).collect();
    let is_column_major = array.order() == Order::Fortran;
    let values = match array.try_data::<f32>().map_err(NpyFile::try_data::<f16>) {
        Ok(values) => values.collect::<io::Result<_>>(),
        Err(Ok(values)) => values.map(|value| value.map(f16::to_f32)).collect(),
        Err(Err(array)) => array
            .data::<f64>()
            .map_err(io::Error::other)?
            .map(|value| value.map(|v| v as f32))
            .collect(),
    };
    Ok(Array { shape, values: values?, is_column_major })
}
