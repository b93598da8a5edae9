//! The rules, applied to somebody's list.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{
    CurateError, Decision, Gaps, Plan, Rule, TargetList,
    cluster::Ranking,
    judge::{Case, Judge},
};
use crate::{
    base::{PdbId, Progress},
    catalog::{Catalog, Lack},
};

/// What an audit found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Audit {
    /// How many complexes the list names.
    pub targets: usize,
    /// One row for each rule that a target fails, by entry.
    pub failures: Vec<Decision>,
    /// One row for each target that fails none.
    pub fair: Vec<Decision>,
    /// What the catalogue lacked.
    pub gaps: Gaps,
}

/// Applies every rule to every listed target, with its chains as they are given.
pub fn audit(
    catalog: &Catalog,
    list: &TargetList,
    plan: &Plan,
    progress: &dyn Progress,
) -> Result<Audit, CurateError> {
    let judge = Judge::new(catalog, plan, true)?;
    let mut cases = judge.screen(list.subjects(catalog), progress);
    judge.examine(&mut cases, progress)?;
    Audit::of(&judge, &cases, progress)
}

impl Audit {
    pub(super) fn of(
        judge: &Judge,
        cases: &[Case],
        progress: &dyn Progress,
    ) -> Result<Self, CurateError> {
        let gaps = judge.gaps(cases)?;
        // A target that fails another rule must not displace a fair one.
        let ranking =
            Ranking::in_tiers(cases, judge.plan, |case| Some(u8::from(!case.failures.is_empty())));
        let redundant = ranking.redundant(judge.plan, |_| true, progress);
        let redundant = redundant.into_iter().into_group_map();
        let (mut failures, mut fair) = (Vec::new(), Vec::new());
        for (place, Case { subject, failures: own, .. }) in cases.iter().enumerate() {
            let own = own.iter().chain(redundant.get(&place).into_iter().flatten());
            let rows = own
                .map(|failure| subject.excluded(failure))
                .unique_by(|row| row.rule)
                .collect_vec();
            fair.extend(rows.is_empty().then(|| subject.kept("it passes every rule".into())));
            failures.extend(rows);
        }
        Ok(Self { targets: cases.len(), failures, fair, gaps })
    }

    /// The failures under each rule that has any, in the order of the rules.
    pub fn by_rule(&self) -> Vec<(Rule, Vec<&Decision>)> {
        let rules = self.failures.iter().filter_map(|row| Some((row.rule?, row)));
        rules.into_group_map().into_iter().sorted_by_key(|(rule, _)| *rule).collect()
    }
}

impl Plan {
    /// The entries whose coordinates a build would need and a sync could supply: those that pass
    /// every rule that needs none. With a `list`, those that an audit or a frozen release would.
    pub fn lacking_coordinates(
        &self,
        catalog: &Catalog,
        list: Option<&TargetList>,
        progress: &dyn Progress,
    ) -> BTreeSet<PdbId> {
        let mut entries = match (list, Judge::new(catalog, self, false)) {
            (Some(list), _) => list.entries().filter_map(|id| catalog.entry(id)).collect_vec(),
            (None, Ok(judge)) => {
                let cases = judge.screen(self.candidates(catalog), progress);
                cases
                    .iter()
                    .filter(|case| case.failures.is_empty())
                    .filter_map(|case| case.subject.entry)
                    .collect()
            }
            (None, Err(_)) => Vec::new(),
        };
        if self.protocol.novelty.is_on() {
            entries.extend(super::novelty::prior_entries(&super::prior::Prior::new(catalog, self)));
        }
        let lacking =
            entries.into_iter().filter(|entry| entry.lacks_coordinates() == Some(Lack::Unsynced));
        lacking.map(|entry| entry.id.clone()).collect()
    }
}
