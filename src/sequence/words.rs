//! A quick look at whether a sequence is among some others.

use memchr::memmem;

/// Long enough that unrelated proteins share none, short enough to outlast point differences.
const WORD: usize = 6;

/// The share of a sequence's words of six letters that occur in `others`.
pub(crate) fn shared_words(sequence: &str, others: &[String]) -> f64 {
    let words = sequence.as_bytes().windows(WORD.min(sequence.len()).max(1));
    let count = words.len().max(1);
    let found = words
        .filter(|word| others.iter().any(|other| memmem::find(other.as_bytes(), word).is_some()));
    found.count() as f64 / count as f64
}
