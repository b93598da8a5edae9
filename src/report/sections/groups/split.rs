//! From a column's values to a few named groups.

use std::collections::BTreeSet;

use itertools::Itertools;

/// Numbers with more distinct values than this are cut into ranges.
const MAX_NUMBERS: usize = 6;
const RANGES: usize = 3;
const MAX_GROUPS: usize = 24;

#[derive(Debug)]
pub(super) enum Split {
    /// In order.
    Words(Vec<String>),
    /// The least and the greatest value of each group, in order.
    Ranges(Vec<(f64, f64)>),
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|x: &f64| x.is_finite())
}

impl Split {
    /// The error says why the values make no groups.
    pub fn of<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Result<Self, String> {
        let Some(word) = values.clone().find(|value| number(value).is_none()) else {
            return Self::of_numbers(values.filter_map(number).collect());
        };
        let mut words = BTreeSet::new();
        for value in values.dedup() {
            words.insert(value.to_lowercase());
            if words.len() > MAX_GROUPS {
                return Err(format!(
                    "it has over {MAX_GROUPS} different values, and {word:?} is not a number"
                ));
            }
        }
        Ok(Self::Words(words.into_iter().collect()))
    }

    /// Each value alone, or else thirds as nearly equal as ties allow.
    fn of_numbers(mut numbers: Vec<f64>) -> Result<Self, String> {
        if numbers.is_empty() {
            return Err("it is empty".into());
        }
        numbers.sort_unstable_by(f64::total_cmp);
        if numbers.iter().dedup().nth(MAX_NUMBERS).is_none() {
            return Ok(Self::Ranges(numbers.iter().dedup().map(|&x| (x, x)).collect()));
        }
        let (mut ranges, mut rest) = (Vec::new(), &numbers[..]);
        for left in (1..=RANGES).rev() {
            let Some(&last) = rest.get(rest.len().div_ceil(left).saturating_sub(1)) else { break };
            // The last value of all must not swallow the group before it.
            let is_final = left == 1 || rest[0] == last || rest.last() != Some(&last);
            let end = rest.partition_point(|&x| x < last || is_final && x == last);
            ranges.push((rest[0], rest[end - 1]));
            rest = &rest[end..];
        }
        Ok(Self::Ranges(ranges))
    }

    pub fn names(&self) -> Vec<String> {
        let ranges = match self {
            Self::Words(words) => return words.clone(),
            Self::Ranges(ranges) => ranges,
        };
        let with_digits = |digits: usize| {
            let short = |x: f64| match x.fract() == 0.0 {
                true => x,
                false => format!("{x:.digits$e}").parse().unwrap_or(x),
            };
            let name = |&(low, high): &(f64, f64)| match low == high {
                true => short(low).to_string(),
                false => format!("{} to {}", short(low), short(high)),
            };
            ranges.iter().map(name).collect_vec()
        };
        (2..17).map(with_digits).find(|names| names.iter().all_unique()).unwrap_or_default()
    }

    /// The group of one of the values that made it.
    pub fn group_of(&self, value: &str) -> Option<usize> {
        match self {
            Self::Words(words) => words.binary_search(&value.to_lowercase()).ok(),
            Self::Ranges(ranges) => {
                number(value).and_then(|x| ranges.iter().position(|&(_, high)| x <= high))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(values: &str) -> Vec<String> {
        Split::of(values.split(' ')).unwrap().names()
    }

    #[test]
    fn many_numbers_are_cut_into_thirds_that_keep_ties_together() {
        assert_eq!(names("10 2 2.0"), ["2", "10"]);
        assert_eq!(names("9 8 7 6 5 4 3 2 0.12345"), ["0.123 to 3", "4 to 6", "7 to 9"]);
        assert_eq!(names("0 0 0 0 0 0 0 0 0 1 2 3 4 5 6"), ["0", "1 to 3", "4 to 6"]);
        assert_eq!(names(&format!("1 2 3 4 5 6 {}", ["9"; 20].join(" "))), ["1 to 6", "9"]);
    }

    #[test]
    fn words_group_in_any_letter_case() {
        let split = Split::of(["paired", "Nanobody", "nanobody"].into_iter()).unwrap();
        assert_eq!((split.names().len(), split.group_of("NANOBODY")), (2, Some(0)));
    }
}
