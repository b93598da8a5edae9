//! Single values and one matrix out of JSON files that run to many megabytes.
//!
//! A key is found by searching for it, and the rest of the file is never parsed. That also lets a
//! file through in which Python wrote `NaN` somewhere else.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64};
use fearless_simd_macros::simd;
use memchr::memmem;
use serde::de::DeserializeOwned;

use super::{PaeError, pae::check_size};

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
    let mut fields = Fields::default();
    let next = |at: &mut usize| {
        *at = text.len() - text[*at..].trim_ascii_start().len() + 1;
        text.get(*at - 1).copied().ok_or(PaeError::CutOff)
    };
    let mut separator =
        if next(&mut at)? == b'[' { b',' } else { return Err(PaeError::NotSquare) };
    while separator == b',' && next(&mut at)? == b'[' {
        let end = at + memchr::memchr(b']', &text[at..]).ok_or(PaeError::CutOff)?;
        let before = values.len();
        dispatch!(Level::new(), simd => read_row(simd, text, at, end, &mut fields, &mut values))?;
        let side = *side.get_or_insert(values.len());
        if values.len() - before != side || values.len() > side * side {
            return Err(PaeError::NotSquare);
        }
        if before == 0 {
            check_size(side)?;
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

/// Scratch space for one row.
#[derive(Debug, Default)]
struct Fields {
    /// Where each entry ends, after where the one before the first would.
    ends: Vec<usize>,
    /// Each entry's first seven bytes, under a byte for its length.
    words: Vec<u64>,
}

/// Appends the numbers between `start` and `end`. Each step is a loop of its own, with no branch
/// that depends on the digits.
#[simd]
fn read_row<S: Simd>(
    simd: S,
    text: &[u8],
    start: usize,
    end: usize,
    fields: &mut Fields,
    values: &mut Vec<f32>,
) -> Result<(), PaeError> {
    let Fields { ends, words } = fields;
    ends.clear();
    ends.push(start - 1);
    let (blocks, rest) = text[start..end].as_chunks::<64>();
    for (index, block) in blocks.iter().enumerate() {
        let mut commas = u8x64::from_slice(simd, block).simd_eq(b',').to_bitmask();
        let (count, mut found) = (ends.len() + commas.count_ones() as usize, [0; 16]);
        while ends.len() < count {
            for place in &mut found {
                *place = start + index * 64 + commas.trailing_zeros() as usize;
                commas &= commas.wrapping_sub(1);
            }
            ends.extend_from_slice(&found);
        }
        ends.truncate(count);
        check_size(count - 1)?;
    }
    ends.extend(memchr::memchr_iter(b',', rest).map(|at| end - rest.len() + at).chain([end]));

    let count = ends.len() - 1;
    words.resize(count, 0);
    for (word, field) in words.iter_mut().zip(ends.windows(2)) {
        let bytes =
            text[field[0] + 1..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
        *word = bytes << 8 >> 8 | ((field[1] - field[0] - 1).min(255) as u64) << 56;
    }
    let before = values.len();
    values.resize(before + count, 0.0);
    let mut all_usual = true;
    for (value, &word) in values[before..].iter_mut().zip(words.iter()) {
        *value = usual_entry(word);
        all_usual &= *value >= 0.0;
    }
    if !all_usual {
        for (value, field) in
            values[before..].iter_mut().zip(ends.windows(2)).filter(|(value, _)| **value < 0.0)
        {
            let entry = text[field[0] + 1..field[1]].trim_ascii();
            let fault =
                || PaeError::Value(String::from_utf8_lossy(&entry[..entry.len().min(20)]).into());
            *value = fast_float2::parse(entry).map_err(|_| fault())?;
        }
    }
    Ok(())
}

/// One or two digits on each side of a point, perhaps after a space, as nearly every predictor
/// writes them; -1 for anything else.
#[inline(always)]
fn usual_entry(word: u64) -> f32 {
    let (mut low, mut high, mut length) = (word as u32, (word >> 32) as u32, (word >> 56) as u32);
    if low & 0xff == u32::from(b' ') {
        (low, high, length) = (low >> 8 | high << 24, high >> 8, length.wrapping_sub(1));
    }
    if (low >> 8) & 0xff == u32::from(b'.') {
        (low, high, length) = (low << 8 | u32::from(b'0'), low >> 24, length.wrapping_add(1));
    }
    let digits = low ^ u32::from_le_bytes(*b"00.0");
    let last = if length == 5 { (high & 0xff) ^ u32::from(b'0') } else { 0 };
    let has_only_digits = (digits.wrapping_add(0x767f_7676) | digits) & 0x8080_8080 == 0;
    let hundredths =
        (digits & 0xff) * 1000 + ((digits >> 8) & 0xff) * 100 + (digits >> 24) * 10 + last;
    if has_only_digits & (last < 10) & (length.wrapping_sub(4) < 2) {
        hundredths as i32 as f32 / 100.0
    } else {
        -1.0
    }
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
    fn the_quick_way_is_exact_or_declines() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(6);
        let mut taken = 0;
        for _ in 0..200_000 {
            let mut bytes = [(); 8].map(|()| *b"0123456789.... -e/:\xff".choose(&mut rng).unwrap());
            bytes[7] = rng.random_range(0..8);
            let value = usual_entry(u64::from_le_bytes(bytes));
            if value >= 0.0 {
                assert_eq!(
                    str::from_utf8(&bytes[..bytes[7].into()]).unwrap().trim().parse(),
                    Ok(value)
                );
                taken += 1;
            }
        }
        assert!(taken > 1000);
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
