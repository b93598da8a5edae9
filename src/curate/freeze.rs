//! A listed target as it was given, whatever the rules say of it.

use itertools::Itertools;

use super::{
    Rule,
    complex::{Complex, Solved},
    judge::{self, Case},
    ledger::Failure,
    pool::Member,
    protocol::NonstandardRules,
    rules::{self, Verdict},
    settle,
    subject::{CopyId, Subject},
};
use crate::catalog::{Chain, Entry};

/// Gives a case the chains that its list names, untrimmed.
pub(super) fn freeze(case: &mut Case, min_length: usize) -> Verdict {
    let Some(Member { entry, .. }) = case.member else {
        let reasons = case.failures.iter().find_or_first(|failure| failure.rule == Rule::Antibody);
        return Err(reasons.cloned().unwrap_or(Failure::new(Rule::Antibody, "it has no antibody")));
    };
    let solved = judge::read(entry)?;
    entry
        .date()
        .ok_or_else(|| Failure::lacks(Rule::Date, entry.lack, "the entry's release date"))?;
    let subject = &case.subject;
    let listed = frozen_antigen(entry, subject)?;
    let antibody = rules::antibody::find(entry, subject)?;
    let survey = rules::assembly::survey(&solved, subject, &antibody, &listed).ok();
    let unchecked = NonstandardRules { check: false, allowed: Vec::new() };
    let complex = settle::as_given(
        &solved,
        &antibody,
        &listed,
        &subject.antigens,
        survey.as_ref(),
        &unchecked,
    );
    check_whole(&solved, &complex, &subject.antigens)?;
    let antigens = complex.antigens().map(|piece| (&*piece.site.chain.id, piece.sequence()));
    let antigens = antigens.filter(|(_, sequence)| sequence.len() >= min_length).collect();
    (case.member, case.complex) = (Some(Member { entry, antibody, antigens }), Some(complex));
    case.novelty = None;
    Ok(())
}

/// Every listed chain, even one that the antigen rule would set aside.
fn frozen_antigen<'a>(entry: &'a Entry, subject: &Subject) -> Verdict<Vec<&'a Chain>> {
    let listed: Option<Vec<&Chain>> =
        subject.antigens.iter().map(|copy| entry.chain(&copy.chain)).collect();
    match listed {
        Some(listed) if !listed.is_empty() => Ok(listed),
        _ => rules::antigen::find(entry, subject),
    }
}

fn check_whole(solved: &Solved, complex: &Complex, given: &[CopyId]) -> Verdict {
    if let Some(id) =
        given.iter().find(|&id| complex.antigens().all(|piece| piece.site.id() != *id))
    {
        return Err(Failure::new(
            Rule::Assembly,
            format!("{} has no chain copy {id}", solved.entry.id),
        ));
    }
    match complex.pieces.iter().find(|piece| piece.coverage.resolved == 0) {
        Some(piece) => Err(Failure::new(
            Rule::Missing,
            format!("chain {} has no coordinates", piece.site.chain.id),
        )),
        None => Ok(()),
    }
}
