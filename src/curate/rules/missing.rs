//! Enough of each chain must have coordinates.

use super::{Failure, Rule, Verdict};
use crate::{
    catalog::Entry,
    curate::{
        Role,
        complex::{Coverage, Piece},
        percent,
        protocol::{MissingRules, MissingScope},
    },
};

/// What the rule looks at, each with its name.
fn parts(pieces: &[Piece], scope: MissingScope) -> Vec<(String, Coverage)> {
    let part = |piece: &Piece| match (scope, piece.role, &piece.site.chain.id) {
        (MissingScope::Chains, role, id) => (format!("{role} chain {id}"), piece.chain_coverage),
        (_, Role::Antigen, id) => (format!("antigen chain {id}"), piece.coverage),
        (_, role, id) => (format!("the {role} domain of chain {id}"), piece.coverage),
    };
    if scope != MissingScope::Antigen {
        return pieces.iter().map(part).collect();
    }
    let antigen =
        || pieces.iter().filter(|piece| piece.role == Role::Antigen).map(|piece| piece.coverage);
    let (resolved, length) =
        (antigen().map(|c| c.resolved).sum(), antigen().map(|c| c.length).sum());
    vec![("its antigen".into(), Coverage { resolved, length })]
}

/// The lowest resolved share, by which candidates are ranked.
pub fn least_resolved(pieces: &[Piece], scope: MissingScope) -> f64 {
    let scope = if scope == MissingScope::Antigen { MissingScope::Domains } else { scope };
    parts(pieces, scope).iter().map(|(_, coverage)| coverage.resolved_share()).fold(1.0, f64::min)
}

pub fn check(entry: &Entry, pieces: &[Piece], rules: &MissingRules) -> Verdict {
    if let Some(piece) = pieces.iter().find(|piece| !piece.site.chain.whole) {
        let what = format!("the deposited sequence of chain {}", piece.site.chain.id);
        return Err(Failure::lacks(Rule::Missing, entry.lack, what));
    }
    let judged = parts(pieces, rules.scope).into_iter().map(|(name, coverage)| {
        let large = rules.large.as_ref().filter(|large| coverage.resolved > large.resolved);
        (
            name,
            coverage,
            coverage.missing_share(),
            large.map_or(rules.max_share, |large| large.max_share),
        )
    });
    let over = judged.filter(|(_, _, share, limit)| share > limit);
    let Some((name, Coverage { resolved, length }, share, limit)) =
        over.max_by(|a, b| a.2.total_cmp(&b.2))
    else {
        return Ok(());
    };
    let detail = format!(
        "{name} lacks coordinates for {} of {length} residues ({}), and the limit is {}",
        length - resolved,
        percent(share),
        percent(limit)
    );
    Err(Failure::new(Rule::Missing, detail).measured(share, limit))
}
