//! A target must be from after the cutoff.

use super::{Failure, Rule, Verdict};
use crate::{catalog::Entry, curate::Plan};

pub fn check(entry: &Entry, plan: &Plan) -> Verdict {
    let Some(date) = entry.date().filter(|&date| !plan.covers(date)) else { return Ok(()) };
    let earlier = entry.predecessor.as_ref().filter(|earlier| earlier.date == Some(date));
    let released = match (earlier, entry.released()) {
        (Some(earlier), _) => format!("it replaces {}, which dates from {date}", earlier.id),
        (None, Some(_)) => format!("it was released on {date}"),
        (None, None) => format!("the catalogue has only SAbDab's date for it, {date}"),
    };
    let (limit, side) = match plan.until.filter(|_| date > plan.cutoff) {
        Some(until) => (until, "after the window's end"),
        None => (plan.cutoff, "not after the cutoff"),
    };
    Err(Failure::new(Rule::Date, format!("{released}, {side} of {limit}")).measured(date, limit))
}
