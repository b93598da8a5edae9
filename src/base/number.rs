//! The short numbers that fill large files, read and written without the general machinery.

use std::fmt;

const ONES: u64 = 0x0101_0101_0101_0101;
const POWERS_OF_TEN: [f32; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

/// The first eight bytes of `text[start..end]`, padded with zeros.
#[inline(always)]
pub(crate) fn word(text: &[u8], start: usize, end: usize) -> u64 {
    let length = (end - start).min(8);
    let whole = match text[start..].first_chunk() {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => text[start..].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    whole & u64::MAX.checked_shr(64 - 8 * length as u32).unwrap_or(0)
}

/// The number in `text[start..end]`, exactly as the standard library would parse it.
#[inline(always)]
pub(crate) fn decimal(text: &[u8], start: usize, end: usize) -> Option<f32> {
    match short_decimal(text, start, end) {
        None => any_decimal(&text[start..end]),
        short => short,
    }
}

#[inline(never)]
fn any_decimal(text: &[u8]) -> Option<f32> {
    fast_float2::parse(text).ok()
}

/// Up to seven digits with a point among them: the digits and the power of ten are both exact
/// in an `f32`, so one division rounds correctly.
#[inline(always)]
fn short_decimal(text: &[u8], start: usize, end: usize) -> Option<f32> {
    let negative = *text.get(start)? == b'-';
    let length =
        end.checked_sub(start + usize::from(negative)).filter(|length| (2..=8).contains(length))?;
    let bytes = u64::from_le_bytes(*text[..end].last_chunk()?);
    // Digits become their values, and the bytes before the field become leading zeros.
    let values = (bytes ^ (ONES * 0x30)) & (u64::MAX << (64 - 8 * length));
    let not_digits = (values.wrapping_add(ONES * 0x76) | values) & (ONES * 0x80);
    let point = not_digits.trailing_zeros() & 56;
    if !not_digits.is_power_of_two() || (bytes >> point) as u8 != b'.' {
        return None;
    }
    let before = (1 << point) - 1;
    let digits = (values & before) << 8 | values & (!before << 8);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let whole = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i32;
    let value = whole as f32 / POWERS_OF_TEN[7 - (point / 8) as usize];
    Some(f32::from_bits(value.to_bits() | u32::from(negative) << 31))
}

/// Any value that parses from these bytes, spaces aside.
pub(crate) fn parse<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text.trim_ascii()).ok()?.parse().ok()
}

/// A number with one to four decimals, as `{:.N}` writes it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fixed<const DECIMALS: usize>(pub f32);

impl<const DECIMALS: usize> fmt::Display for Fixed<DECIMALS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The product is exact in an `f64`, so this rounds once.
        let scaled =
            (f64::from(self.0.abs()) * f64::from(POWERS_OF_TEN[DECIMALS])).round_ties_even();
        if !(0.0..1e9).contains(&scaled) {
            return write!(f, "{:.DECIMALS$}", self.0);
        }
        let (mut text, mut rest, mut start) = ([b'.'; 10], scaled as u32, 10);
        while rest > 0 || text.len() - start < DECIMALS + 2 {
            start -= 1;
            if text.len() - start != DECIMALS + 1 {
                (text[start], rest) = (b'0' + (rest % 10) as u8, rest / 10);
            }
        }
        f.pad_integral(
            self.0.is_sign_positive(),
            "",
            str::from_utf8(&text[start..]).map_err(|_| fmt::Error)?,
        )
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn fixed_numbers_are_written_as_the_standard_library_writes_them() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(3);
        let random = (0..50_000).map(|i| rng.random_range(-1.0..1.0) * 10f32.powi(i % 12 - 4));
        for value in random.chain([0.0, -0.0, 0.0625, 0.125, 999_999.94, f32::NAN, f32::INFINITY]) {
            assert_eq!(
                format!("{} {}", Fixed::<3>(value), Fixed::<2>(value)),
                format!("{value:.3} {value:.2}")
            );
        }
    }

    #[test]
    fn it_agrees_with_the_standard_library() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(3);
        let alphabet = b"01234567890123456789...-e /:\xff";
        for _ in 0..200_000 {
            let text: Vec<u8> =
                (0..rng.random_range(0..20)).map(|_| *alphabet.choose(&mut rng).unwrap()).collect();
            let start = rng.random_range(0..=text.len());
            let expected = str::from_utf8(&text[start..]).ok().and_then(|t| t.parse::<f32>().ok());
            assert_eq!(
                decimal(&text, start, text.len()).map(f32::to_bits),
                expected.map(f32::to_bits),
                "{text:?} {start}"
            );
        }
    }
}
