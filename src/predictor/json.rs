//! Single values and one matrix out of JSON files that run to many megabytes.
//!
//! A key is found by searching for it, and the rest of the file is never parsed. That also lets a
//! file through in which Python wrote `NaN` somewhere else.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64};
use fearless_simd_macros::simd;
use memchr::memmem;
use serde::de::DeserializeOwned;

use super::PaeError;
use crate::base::number;

/// The text from a key's value on.
fn after<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let quoted = format!("\"{key}\"");
    let mut rests =
        memmem::find_iter(text, &quoted).map(|at| text[at + quoted.len()..].trim_ascii_start());
    rests.find_map(|rest| Some(rest.strip_prefix(b":")?.trim_ascii_start()))
}

/// The first value under this key, if it is whole and of this type.
pub(super) fn value<T: DeserializeOwned>(text: &[u8], key: &str) -> Option<T> {
    let rest = after(text, key)?;
    let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
    let value = values.next()?.ok()?;
    // A number at the very end may have lost digits.
    (values.byte_offset() < rest.len()).then_some(value)
}

/// The side and the values of the square matrix under this key; `None` without the key.
pub(super) fn matrix(text: &[u8], key: &str) -> Result<Option<(usize, Vec<f32>)>, PaeError> {
    let Some(rest) = after(text, key).filter(|rest| !rest.starts_with(b"null")) else {
        return Ok(None);
    };
    let (mut at, mut values, mut side) = (text.len() - rest.len(), Vec::new(), None);
    let next = |at: &mut usize| {
        *at = text.len() - text[*at..].trim_ascii_start().len() + 1;
        text.get(*at - 1).copied().ok_or(PaeError::CutOff)
    };
    let mut separator =
        if next(&mut at)? == b'[' { b',' } else { return Err(PaeError::NotSquare) };
    while separator == b',' && next(&mut at)? == b'[' {
        let end = at + memchr::memchr(b']', &text[at..]).ok_or(PaeError::CutOff)?;
        let before = values.len();
        dispatch!(Level::new(), simd => read_row(simd, text, at, end, &mut values))?;
        let side = *side.get_or_insert(values.len());
        if values.len() - before != side || values.len() > side * side {
            return Err(PaeError::NotSquare);
        }
        if before == 0 {
            super::pae::check_size(side)?;
            values.reserve((side * side).min(text.len() / 2));
        }
        at = end + 1;
        separator = next(&mut at)?;
    }
    match side {
        Some(side) if separator == b']' && values.len() == side * side => Ok(Some((side, values))),
        _ => Err(PaeError::NotSquare),
    }
}

/// Appends the numbers between `start` and `end`, finding their commas 64 bytes at a time.
#[simd]
fn read_row<S: Simd>(
    simd: S,
    text: &[u8],
    start: usize,
    end: usize,
    values: &mut Vec<f32>,
) -> Result<(), PaeError> {
    let mut from = start;
    for block in (start..end).step_by(64) {
        let mut commas = match text[block..end].first_chunk::<64>() {
            Some(bytes) => u8x64::from_slice(simd, bytes).simd_eq(b',').to_bitmask(),
            None => text[block..end]
                .iter()
                .rev()
                .fold(0, |mask, &byte| mask << 1 | u64::from(byte == b',')),
        };
        while commas != 0 {
            let comma = block + commas.trailing_zeros() as usize;
            values.push(entry(text, from, comma)?);
            (from, commas) = (comma + 1, commas & (commas - 1));
        }
    }
    values.push(entry(text, from, end)?);
    Ok(())
}

#[inline(always)]
fn entry(text: &[u8], start: usize, end: usize) -> Result<f32, PaeError> {
    let start = (start + usize::from(text[start] == b' ')).min(end);
    number::decimal(text, start, end).map_or_else(|| padded_entry(&text[start..end]), Ok)
}

#[inline(never)]
fn padded_entry(text: &[u8]) -> Result<f32, PaeError> {
    let text = text.trim_ascii();
    number::decimal(text, 0, text.len())
        .ok_or_else(|| PaeError::Value(String::from_utf8_lossy(&text[..text.len().min(20)]).into()))
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn matrices_read_as_serde_reads_them() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(5);
        for side in 1..40 {
            let scale = 10f64.powi(side as i32 % 9);
            let mut entry = || (rng.random_range(0.0..32.0) * scale).round() / scale;
            let rows: Vec<Vec<f64>> =
                (0..side).map(|_| (0..side).map(|_| entry()).collect()).collect();
            let document =
                serde_json::json!({"max_pae": 1, "note": "pae", "pae": rows, "ptm": 0.5});
            let compact = document.to_string();
            for text in [
                compact.replace(',', ", "),
                serde_json::to_string_pretty(&document).unwrap(),
                compact,
            ] {
                let expected = value::<Vec<Vec<f32>>>(text.as_bytes(), "pae").unwrap().concat();
                assert_eq!(matrix(text.as_bytes(), "pae"), Ok(Some((side, expected))));
                assert_eq!(value(text.as_bytes(), "ptm"), Some(0.5));
            }
        }
    }

    #[test]
    fn damage_is_never_a_matrix() {
        let text = br#"{"pae": [[0.5, 1.5], [2.5, 3.5]], "ptm": 0.85}"#;
        for cut in 8..32 {
            assert_eq!(matrix(&text[..cut], "pae"), Err(PaeError::CutOff), "{cut}");
        }
        assert_eq!(value::<f64>(&text[..text.len() - 2], "ptm"), None);
        for rows in ["[[1,2],[3]]", "[[1,2]]", "[[1],[2]]", "[1,2]", "[]", "7"] {
            assert_eq!(
                matrix(format!("{{\"pae\":{rows}}}").as_bytes(), "pae"),
                Err(PaeError::NotSquare),
                "{rows}"
            );
        }
        assert_eq!(matrix(br#"{"pae":[[null]]}"#, "pae"), Err(PaeError::Value("null".into())));
    }
}
