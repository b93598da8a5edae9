//! Dates as people and spreadsheets spell them.

use chrono::Month;

use super::Date;

/// Which of day and month comes first in a date such as `01/02/2024`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    /// `31/12/2024`
    DayFirst,
    /// `12/31/2024`
    MonthFirst,
}

/// Why some text is not a date.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    /// Day and month could be either way round.
    #[error("{0:?} could have the day or the month first; write it as YYYY-MM-DD")]
    Ambiguous(String),
    /// No known spelling fits.
    #[error("{0:?} is not a date; write it as YYYY-MM-DD")]
    Malformed(String),
    /// Neither a date nor the name of a model.
    #[error("{0:?} is neither a date (YYYY-MM-DD) nor a known model ({1})")]
    UnknownModel(String, String),
}

/// Two-digit years from this one on are in the twentieth century, when the PDB began.
const CENTURY_PIVOT: i32 = 70;

/// Reads a date in any usual spelling, ignoring a time of day. Without an `order`, a date that
/// reads two ways is an error.
///
/// ```
/// use abag::base::parse_date;
/// assert_eq!(parse_date("30-SEP-21", None), parse_date("2021/09/30", None));
/// assert!(parse_date("01/02/2024", None).is_err());
/// ```
pub fn parse_date(text: &str, order: Option<DateOrder>) -> Result<Date, DateError> {
    match (readings(text), order) {
        ([Some(date), _], Some(DateOrder::DayFirst))
        | ([_, Some(date)], Some(DateOrder::MonthFirst)) => Ok(date),
        ([Some(a), Some(b)], None) if a != b => Err(DateError::Ambiguous(text.to_owned())),
        ([Some(date), _] | [_, Some(date)], None) => Ok(date),
        _ => Err(DateError::Malformed(text.to_owned())),
    }
}

impl DateOrder {
    /// The order that a column of dates proves, by the first date that reads only one way.
    pub fn shown_by(dates: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Self> {
        dates.into_iter().find_map(|text| match readings(text.as_ref()) {
            [Some(_), None] => Some(Self::DayFirst),
            [None, Some(_)] => Some(Self::MonthFirst),
            _ => None,
        })
    }
}

/// The date with the day first, and with the month first.
fn readings(text: &str) -> [Option<Date>; 2] {
    let words: Vec<&str> =
        text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
    match words[..] {
        [compact] if compact.len() == 8 => [date(&compact[..4], &compact[4..6], &compact[6..]); 2],
        [year, month, day, ..] if year.len() == 4 && year.parse::<u16>().is_ok() => {
            [date(year, month, day.split('T').next().unwrap_or(day)); 2]
        }
        [a, b, year, ..] if a.parse::<Month>().is_ok() || b.parse::<Month>().is_ok() => {
            [date(year, b, a).or(date(year, a, b)); 2]
        }
        [a, b, year, ..] => [date(year, b, a), date(year, a, b)],
        _ => [None; 2],
    }
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let year = match (year.len(), year.parse::<i32>().ok()?) {
        (4, year) => year,
        (2, year @ CENTURY_PIVOT..) => 1900 + year,
        (2, year) => 2000 + year,
        _ => return None,
    };
    let month =
        month.parse().ok().or_else(|| Some(month.parse::<Month>().ok()?.number_from_month()))?;
    Date::from_ymd_opt(year, month, day.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_agree() {
        for text in [
            "2021-09-30",
            "20210930",
            "09/30/21",
            "30.9.2021",
            "Sep 30, 2021",
            "30 September 2021",
            "2021-09-30T00:00:00Z",
            "9/30/2021 0:00",
        ] {
            assert_eq!(parse_date(text, None).ok(), Date::from_ymd_opt(2021, 9, 30), "{text}");
        }
    }

    #[test]
    fn a_column_settles_what_one_date_cannot() {
        assert!(matches!(parse_date("01/08/09", None), Err(DateError::Ambiguous(_))));
        let order = DateOrder::shown_by(["01/08/09", "03/14/98"]);
        assert_eq!(parse_date("01/08/09", order).ok(), Date::from_ymd_opt(2009, 1, 8));
        assert!(parse_date("14/03/98", order).is_err());
    }
}
