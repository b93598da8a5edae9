//! The antibody must have exactly one heavy domain, and at most one light domain.

use itertools::Itertools;

use super::{Failure, Rule, Verdict, listed_chain};
use crate::{
    catalog::{Chain, Entry},
    curate::{
        antibody::{Antibody, Variable},
        protocol::AntibodyRules,
        subject::Subject,
    },
    sequence::DomainKind,
};

pub fn find<'a>(entry: &'a Entry, subject: &Subject) -> Verdict<Antibody<'a>> {
    let id = subject.heavy.as_ref();
    let id =
        id.ok_or_else(|| Failure::new(Rule::Antibody, "no heavy chain is listed").measured(0, 1))?;
    let heavy = listed_chain(entry, id, Rule::Antibody)?;
    let light = match &subject.light {
        Some(id) => Some(listed_chain(entry, id, Rule::Antibody)?),
        // An scFv may be listed as a heavy chain alone.
        None => Variable::on(heavy, DomainKind::Light).next().map(|_| heavy),
    };
    Ok(Antibody {
        heavy: Some(only(heavy, DomainKind::Heavy)?),
        light: light.map(|chain| only(chain, DomainKind::Light)).transpose()?,
    })
}

fn only(chain: &Chain, kind: DomainKind) -> Verdict<Variable<'_>> {
    Variable::on(chain, kind).exactly_one().map_err(|domains| {
        let (count, kind) =
            (domains.count(), if kind == DomainKind::Heavy { "heavy" } else { "light" });
        let detail =
            format!("chain {} has {count} {kind} variable domains, and needs exactly 1", chain.id);
        Failure::new(Rule::Antibody, detail).measured(count, 1)
    })
}

pub fn check(antibody: &Antibody, rules: &AntibodyRules) -> Verdict {
    let kind = antibody.kind();
    if rules.kinds.contains(&kind) {
        return Ok(());
    }
    let detail = format!("its kind is {kind}, not {}", rules.kinds.iter().join(" or "));
    Err(Failure::new(Rule::Antibody, detail).measured(kind, rules.kinds.iter().join("|")))
}
