//! From a column's values to a few named groups.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Datelike;
use itertools::Itertools;

use crate::base::{DateOrder, parse_date};

/// Numbers with more distinct values than this are cut into ranges.
const MAX_NUMBERS: usize = 8;
const RANGES: usize = 3;
const MAX_GROUPS: usize = 1_000;

pub(super) const EMPTY: &str = "it is empty";

#[derive(Debug)]
pub(super) enum Split {
    /// Each in lower case and as written, in order.
    Words(Vec<(String, String)>),
    /// Of dates, in order.
    Years(Vec<i32>),
    /// The least and the greatest value of each group, in order.
    Ranges(Vec<(f64, f64)>),
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|x: &f64| x.is_finite())
}

/// Whether the day or the month comes first does not change the year.
fn year(text: &str) -> Option<i32> {
    let orders = [DateOrder::DayFirst, DateOrder::MonthFirst];
    orders.into_iter().find_map(|order| Some(parse_date(text, Some(order)).ok()?.year()))
}

/// Among values that are mostly numbers, one such as `12,500` or `#DIV/0!`; a plain word may stay.
fn damaged_number<'a>(values: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (numbers, words): (Vec<_>, Vec<_>) = values.partition(|value| number(value).is_some());
    let is_damaged = |word: &&str| word.contains(char::is_numeric) || word.parse::<f64>().is_ok();
    words.iter().copied().filter(|_| numbers.len() >= words.len()).filter(is_damaged).min()
}

impl Split {
    /// The error says why the values make no groups.
    pub fn of<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Result<Self, String> {
        let Some(word) = values.clone().find(|value| number(value).is_none()) else {
            return Self::of_numbers(values.filter_map(number).collect());
        };
        if values.clone().all(|value| year(value).is_some()) {
            let years: BTreeSet<i32> = values.filter_map(year).collect();
            return Ok(Self::Years(years.into_iter().collect()));
        }
        if let Some(damaged) = damaged_number(values.clone()) {
            return Err(format!(
                "{damaged:?} is not a number as the others are; write it like 1250.5"
            ));
        }
        let mut words = BTreeMap::new();
        for value in values.dedup() {
            let spelling = words.entry(value.to_lowercase()).or_insert(value);
            *spelling = value.max(spelling);
            if words.len() > MAX_GROUPS {
                return Err(format!(
                    "it has over {MAX_GROUPS} different values, and {word:?} is not a number"
                ));
            }
        }
        Ok(Self::Words(words.into_iter().map(|(key, word)| (key, word.to_owned())).collect()))
    }

    /// Each value alone, or else thirds as nearly equal as ties allow.
    fn of_numbers(mut numbers: Vec<f64>) -> Result<Self, String> {
        if numbers.is_empty() {
            return Err(EMPTY.into());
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

    /// Zero against all the rest, if zero is a group.
    pub fn by_presence(self) -> Self {
        match self {
            Self::Ranges(ranges) => match ranges[..] {
                [none @ (0.0, 0.0), (least, _), .., (_, most)] => {
                    Self::Ranges(vec![none, (least, most)])
                }
                _ => Self::Ranges(ranges),
            },
            other => other,
        }
    }

    pub fn names(&self) -> Vec<String> {
        let ranges = match self {
            Self::Words(words) => return words.iter().map(|(_, word)| word.clone()).collect(),
            Self::Years(years) => return years.iter().map(i32::to_string).collect(),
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
            Self::Words(words) => {
                let value = value.to_lowercase();
                words.binary_search_by_key(&&value, |(key, _)| key).ok()
            }
            Self::Years(years) => years.binary_search(&year(value)?).ok(),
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
        assert_eq!(
            Split::of("0 5 0 1 2".split(' ')).unwrap().by_presence().names(),
            ["0", "1 to 5"]
        );
        assert_eq!(names("9 8 7 6 5 4 3 2 0.12345"), ["0.123 to 3", "4 to 6", "7 to 9"]);
        assert_eq!(names("0 0 0 0 0 0 0 0 0 1 2 3 4 5 6 7 8"), ["0", "1 to 4", "5 to 8"]);
        assert_eq!(names(&format!("1 2 3 4 5 6 7 8 {}", ["9"; 20].join(" "))), ["1 to 8", "9"]);
    }

    #[test]
    fn words_group_in_any_letter_case_and_dates_by_year() {
        let split = Split::of(["paired", "Nanobody", "nanobody"].into_iter()).unwrap();
        assert_eq!((split.names().len(), split.group_of("NANOBODY")), (2, Some(0)));
        assert_eq!(names("3 10 auto"), ["10", "3", "auto"]);
        assert!(Split::of(["830", "12,500"].into_iter()).unwrap_err().contains("12,500"));
        assert_eq!(names("2023-01-05 30/09/2021 2023-12-01"), ["2021", "2023"]);
    }
}
