//! A leaderboard as sentences, and as a table for the terminal.

use std::fmt;

use itertools::Itertools;

use super::{Comparison, Leaderboard, Standing};
use crate::{
    report::format::{ABSENT, counted, decimal, interval, p_value, percent, whole},
    stats::Estimate,
};

impl Leaderboard {
    /// The answer in a few sentences: who leads, how surely, and what ranking loses.
    pub fn verdict(&self) -> Vec<String> {
        let Some(leader) = self.standings.first() else { return Vec::new() };
        let Standing { method, top, best, gap, random, .. } = leader;
        let pick = if leader.ranker.is_some() { "top-ranked" } else { "random" };
        let budget = self
            .budget
            .map(|size| format!(", from up to {} of each", counted(size.get(), "model")));
        let targets = counted(self.targets, "target") + &budget.unwrap_or_default();
        let mut sentences = vec![format!(
            "The {pick} model of {method} has a mean DockQ of {} on {targets}.",
            in_words(*top)
        )];
        sentences.extend(self.top_comparisons.first().map(Comparison::in_words));
        let (best, random) = (decimal(best.mean), decimal(random.mean));
        sentences.push(match leader.ranker {
            _ if best == random => {
                "Its models of a target do not differ, so ranking loses nothing.".into()
            }
            Some(_) => format!(
                "Ranking loses {}: its best model would give {best}, and a random one {random}.",
                in_words(*gap)
            ),
            None => format!("It has no ranking score; a perfect one would give {best}."),
        });
        sentences
    }
}

fn in_words(estimate: Estimate) -> String {
    let range = estimate.interval.map(|_| format!(" (95% interval {})", interval(estimate)));
    decimal(estimate.mean) + &range.unwrap_or_default()
}

impl Comparison {
    fn in_words(&self) -> String {
        let Self { second, wins, losses, .. } = self;
        if wins + losses == 0 {
            return format!("It ties with {second} on every target.");
        }
        let sureness =
            if self.is_clear() { "The lead is clear" } else { "The lead could be chance" };
        format!(
            "It leads {second} by {}, and is better on {} and worse on {losses}. {sureness} \
             (corrected p {}).",
            in_words(self.difference),
            counted(*wins, "target"),
            format!("= {}", p_value(self.p_holm)).replace("= <", "< ")
        )
    }
}

impl fmt::Display for Leaderboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = [
            "method",
            "ranker",
            "top-ranked",
            "95% interval",
            "best",
            "random",
            "success",
            "p (Holm)",
            "scored",
            "failed",
            "missing",
        ];
        let against_leader = |place: usize| self.top_comparisons.get(place.checked_sub(1)?);
        let row = |(place, standing): (usize, &Standing)| {
            let Standing { method, ranker, top, best, random, success, counts, .. } = standing;
            [
                method.clone(),
                ranker.clone().unwrap_or("random".into()),
                decimal(top.mean),
                interval(*top),
                decimal(best.mean),
                decimal(random.mean),
                percent(success.mean),
                against_leader(place).map_or(ABSENT.into(), |pair| p_value(pair.p_holm)),
                whole(counts.ok),
                whole(counts.failed),
                whole(counts.missing),
            ]
        };
        let rows = self.standings.iter().enumerate().map(row);
        let rows = std::iter::once(headings.map(String::from)).chain(rows).collect_vec();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let cell =
            |(column, text): (usize, &String)| match (column, width(column).unwrap_or(0).min(80)) {
                (0 | 1, width) => format!("{text:<width$}"),
                (_, width) => format!("{text:>width$}"),
            };
        write!(
            f,
            "{}",
            rows.iter().map(|row| row.iter().enumerate().map(cell).join("  ")).join("\n")
        )
    }
}
