//! Letters as small codes, and their scores.

use std::sync::LazyLock;

/// The codes of A to Z are 0 to 25.
pub(super) const LETTERS: usize = 26;
pub(super) const UNKNOWN: u8 = b'X' - b'A';
/// Fills a lane before its sequence starts. It scores 0, and so acts as a free end gap.
pub(super) const PADDING: u8 = LETTERS as u8;
/// Added to every score, so that it fits an unsigned byte.
pub(super) const BIAS: u8 = 4;

/// BLOSUM62 plus [`BIAS`], by code.
pub(super) static SCORES: LazyLock<[[u8; 32]; LETTERS]> = LazyLock::new(|| {
    std::array::from_fn(|a| {
        std::array::from_fn(|b| match b < LETTERS {
            true => (bio::scores::blosum62(b'A' + a as u8, b'A' + b as u8) + i32::from(BIAS)) as u8,
            false => BIAS,
        })
    })
});

/// The most that each code can score.
pub(super) static BEST_SCORES: LazyLock<[u8; LETTERS]> =
    LazyLock::new(|| SCORES.map(|row| row.into_iter().fold(BIAS, u8::max) - BIAS));

/// Letter case is ignored, and whatever is no letter is X.
pub(super) fn encode(sequence: &str) -> Vec<u8> {
    let code = |byte: u8| match byte.to_ascii_uppercase() {
        letter @ b'A'..=b'Z' => letter - b'A',
        _ => UNKNOWN,
    };
    sequence.bytes().map(code).collect()
}
