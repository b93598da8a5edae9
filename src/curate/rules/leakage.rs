//! A target must not be too like anything from before the cutoff.

use super::{Failure, Rule, Verdict};
use crate::{
    curate::{
        Region, percent,
        pool::{Link, Member, Part, Reach, Similarity, strongest},
        prior::Prior,
        protocol::{LeakageRules, Likeness, When},
    },
    sequence::Measure,
};

pub fn check(candidate: &Member, prior: &Prior, rules: &LeakageRules) -> Verdict {
    let test = Similarity { when: rules.when, antibody: &rules.antibody, antigen: &rules.antigen };
    let Some(link) = strongest(prior.pool.links(candidate, test, Reach::Nearest)) else {
        return if rules.when.reads_antibody() {
            check_unnumbered(candidate, prior, rules)
        } else {
            Ok(())
        };
    };
    let seen = &prior.pool.members[link.member];
    let date = seen.entry.date().map(|date| format!(" (dated {date})")).unwrap_or_default();
    let name = format!("{}{date}", seen.entry.id);
    Err(objection(Rule::Leakage, link, candidate, (seen, &name), test).near(&seen.entry.id))
}

pub fn check_unnumbered(candidate: &Member, prior: &Prior, rules: &LeakageRules) -> Verdict {
    let (heavy, limit) = (candidate.antibody.region(Region::Heavy), rules.unnumbered);
    let (index, chains) = &prior.unnumbered;
    let hits = index.all_from(&heavy, Measure::OverShorter, limit).into_iter().rev();
    let Some(hit) = hits.max_by_key(|hit| hit.count) else { return Ok(()) };
    // Over the domain's length, or a short fragment would match every antibody.
    let (identity, (entry, chain)) = (hit.count as f64 / heavy.len() as f64, chains[hit.id]);
    if identity <= limit {
        return Ok(());
    }
    let detail = format!(
        "its heavy domain is {} identical to part of chain {} of {}, which cannot be numbered; the limit is {}",
        percent(identity),
        chain.id,
        entry.id,
        percent(limit)
    );
    Err(Failure::new(Rule::Leakage, detail).measured(identity, limit).near(&entry.id))
}

/// Says which chains of two complexes are alike, and how much.
pub fn objection(
    rule: Rule,
    link: Link,
    own: &Member,
    (other, name): (&Member, &str),
    test: Similarity,
) -> Failure {
    let (what, own_chain, other_chain, measure, limit, inclusive) = match link.part {
        Part::Region(region) => {
            let [own, other] = [own, other].map(|member| member.antibody.chains_of(region));
            let test = test.antibody;
            (format!("{region} region"), own, other, test.measure, test.threshold, test.inclusive)
        }
        Part::Antigen => {
            let (own, other) = (own.antigens[link.chains.0].0, other.antigens[link.chains.1].0);
            let test = test.antigen;
            (
                "antigen".into(),
                own.into(),
                other.into(),
                test.measure,
                test.threshold,
                test.inclusive,
            )
        }
    };
    let limit_in_words = match (measure, inclusive) {
        (Likeness::Local, _) => format!("they align with an E-value under {limit}"),
        (_, true) => format!("it must be under {}", percent(limit)),
        (_, false) => format!("the limit is {}", percent(limit)),
    };
    let by = if measure == Likeness::Lcs { " by common subsequence" } else { "" };
    let also =
        if test.when == When::AntibodyAndAntigen { ", and their antigens match" } else { "" };
    let detail = format!(
        "its {what} (chain {own_chain}) is {} identical{by} to that of chain {other_chain} of {name}{also}; {limit_in_words}",
        percent(link.identity)
    );
    Failure::new(rule, detail).measured(link.identity, limit)
}
