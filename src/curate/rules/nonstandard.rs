//! What the FASTA file holds must be the twenty amino acids.

use std::{collections::BTreeMap, ops::Range};

use itertools::Itertools;

use super::{Failure, Rule, Verdict};
use crate::curate::{complex::Piece, protocol::NonstandardRules};

/// A chain's nonstandard residues, by index.
pub type Unusual = BTreeMap<usize, String>;

pub fn objectionable(mut unusual: Unusual, rules: &NonstandardRules) -> Unusual {
    unusual.retain(|_, name| {
        rules.check && !rules.allowed.iter().any(|allowed| allowed.eq_ignore_ascii_case(name))
    });
    unusual
}

/// The range less the nonstandard residues at its ends, unless it has no others.
pub fn trimmed(range: Range<usize>, unusual: &Unusual) -> Range<usize> {
    let standard = range.clone().filter(|index| !unusual.contains_key(index));
    standard.minmax().into_option().map_or(range, |(first, last)| first..last + 1)
}

pub fn check(pieces: &[Piece]) -> Verdict {
    let Some(worst) = pieces.iter().rev().max_by_key(|piece| piece.unusual.len()) else {
        return Ok(());
    };
    let count = worst.unusual.len();
    if count == 0 {
        return Ok(());
    }
    let named = worst
        .unusual
        .iter()
        .take(3)
        .map(|(index, name)| format!("{name} at {}", index + 1))
        .join(", ");
    let (plural, more) = (if count > 1 { "s" } else { "" }, if count > 3 { ", ..." } else { "" });
    let detail = format!(
        "{} chain {} has {count} nonstandard residue{plural} inside its sequence ({named}{more}), and may have none",
        worst.role, worst.site.chain.id
    );
    Err(Failure::new(Rule::Nonstandard, detail).measured(count, 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_ends_are_trimmed() {
        let unusual: Unusual = [2, 3, 5, 9].map(|index| (index, "UNK".into())).into();
        assert_eq!([2..10, 0..6, 2..4].map(|range| trimmed(range, &unusual)), [4..9, 0..5, 2..4]);
    }
}
