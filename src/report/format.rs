//! Numbers and lists as people read them. Only the page and the terminal round.

use std::fmt::Display;

use itertools::Itertools;

use crate::stats::Estimate;

/// What stands where there is no value.
pub(super) const ABSENT: &str = "\u{2013}";
/// How many of a list's items are named.
const MAX_NAMED: usize = 6;

/// Three decimals.
pub(crate) fn decimal(value: impl Into<Option<f64>>) -> String {
    match value.into().map(|value| format!("{value:.3}")) {
        Some(text) if text == "-0.000" => "0.000".into(),
        Some(text) => text.replace('-', "\u{2212}"),
        None => ABSENT.into(),
    }
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".into() } else { decimal(p) }
}

/// The ends of the interval.
pub(super) fn interval(estimate: Estimate) -> String {
    let ends = |(low, high)| format!("{} to {}", decimal(low), decimal(high));
    estimate.interval.map_or(ABSENT.into(), ends)
}

/// With commas between thousands.
pub(super) fn whole(count: usize) -> String {
    let digits = count.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// "1 row", "2 rows".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", whole(count), if count == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are.
pub(super) fn some_of(items: &[impl Display]) -> String {
    let named = items.iter().take(MAX_NAMED).map(|item| format!("{item:.80}")).join(", ");
    match items.len() {
        0 => "nothing".into(),
        1..=MAX_NAMED => named,
        count => format!("{named} and {} more", whole(count - MAX_NAMED)),
    }
}

/// A file name for each text, safe on any system and distinct in any letter case.
pub(super) fn slugs<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut slugs = Vec::new();
    for text in texts {
        let words =
            text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let plain = format!("{:.40}", words.map(str::to_ascii_lowercase).join("_"));
        let candidates = (1..).map(|n| if n == 1 { plain.clone() } else { format!("{plain}-{n}") });
        let free = candidates.into_iter().find(|slug| !slug.is_empty() && !slugs.contains(slug));
        slugs.extend(free);
    }
    slugs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([decimal(-0.0001), decimal(-0.25)], ["0.000", "\u{2212}0.250"]);
        assert_eq!([counted(1, "row"), counted(1_234_567, "row")], ["1 row", "1,234,567 rows"]);
    }

    #[test]
    fn names_become_distinct_file_names() {
        assert_eq!(slugs(["../AF 3", "af_3", "<>", "模型"]), ["af_3", "af_3-2", "-2", "-3"]);
    }
}
