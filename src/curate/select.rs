//! From a catalogue to the targets of a release.

use itertools::Itertools;
use rayon::prelude::*;
use tracing::warn;

use super::{
    Alternative, Audit, CurateError, Decision, Gaps, Nearest, Plan, Rule, TargetList, analysis,
    cluster::Ranking,
    complex::Complex,
    freeze::freeze,
    judge::{Case, Judge},
    ledger::Failure,
    novelty::Novelty,
    percent,
    pool::Member,
    subject::Subject,
};
use crate::{
    base::{Date, Progress},
    catalog::Catalog,
};

/// A target, short of its coordinates.
#[derive(Debug)]
pub(crate) struct Chosen<'a> {
    pub id: String,
    pub released: Date,
    /// For each region and for the antigen.
    pub nearest: Vec<Nearest>,
    pub(super) member: Member<'a>,
    pub(super) complex: Complex<'a>,
    pub(super) antigen_cluster: String,
    pub(super) novelty: Option<Novelty>,
}

/// All that a release says.
#[derive(Debug)]
pub(crate) struct Selection<'a> {
    /// In order of id.
    pub targets: Vec<Chosen<'a>>,
    pub ledger: Vec<Decision>,
    pub alternatives: Vec<Alternative>,
    pub gaps: Gaps,
    /// For a frozen list.
    pub audit: Option<Audit>,
}

impl Plan {
    pub(super) fn candidates<'a>(&self, catalog: &'a Catalog) -> Vec<Subject<'a>> {
        let entries = catalog
            .entries()
            .iter()
            .filter(|entry| entry.date().is_some_and(|date| self.covers(date)));
        entries
            .flat_map(|entry| entry.instances.iter().map(|instance| Subject::new(entry, instance)))
            .collect()
    }
}

impl<'a> Selection<'a> {
    /// Applies the protocol to every SAbDab instance in the plan's window.
    pub fn curated(
        catalog: &'a Catalog,
        plan: &'a Plan,
        progress: &dyn Progress,
    ) -> Result<Self, CurateError> {
        let judge = Judge::new(catalog, plan, false)?;
        let mut cases = judge.screen(plan.candidates(catalog), progress);
        judge.examine(&mut cases, progress)?;
        let gaps = judge.gaps(&cases)?;
        let ranking = Ranking::new(&cases, plan, Case::passes_all_but_leakage);
        let mut verdicts = cases.iter().map(|case| case.failures.first().cloned()).collect_vec();
        for (place, failure) in ranking.redundant(plan, |case| case.failures.is_empty(), progress) {
            verdicts[place] = Some(failure);
        }
        let alternatives = analysis::alternatives(&judge, &cases, &ranking, progress);
        let targets = choose(&judge, &ranking, &verdicts, progress)?;
        let ledger = ledger(&cases, &verdicts, &targets, "it passes every rule");
        let lost = plan
            .keep
            .iter()
            .filter(|&id| targets.binary_search_by(|target| target.id.cmp(id)).is_err())
            .collect_vec();
        if !lost.is_empty() {
            warn!(
                "{} of the {} targets to keep no longer qualify: {}",
                lost.len(),
                plan.keep.len(),
                lost.iter().take(20).join(" ")
            );
        }
        Ok(Self { targets, ledger, alternatives, gaps, audit: None })
    }

    /// Takes a list as it is, and audits it.
    pub fn frozen(
        catalog: &'a Catalog,
        list: &TargetList,
        plan: &'a Plan,
        progress: &dyn Progress,
    ) -> Result<Self, CurateError> {
        let judge = Judge::new(catalog, plan, true)?;
        let mut cases = judge.screen(list.subjects(catalog), progress);
        judge.examine(&mut cases, progress)?;
        let audit = Audit::of(&judge, &cases, progress)?;
        let ranking = Ranking::new(&cases, plan, Case::passes_all_but_leakage);
        let alternatives = analysis::alternatives(&judge, &cases, &ranking, progress);

        let min_length = plan.protocol.antigen.min_length;
        let mut verdicts: Vec<_> =
            cases.par_iter_mut().map(|case| freeze(case, min_length).err()).collect();
        let buildable = (0..cases.len()).filter(|&place| verdicts[place].is_none());
        for places in
            buildable.into_group_map_by(|&place| cases[place].subject.target_id()).into_values()
        {
            for &place in &places[1..] {
                let detail = "an earlier row has the same heavy chain, and so the same target id";
                verdicts[place] = Some(
                    Failure::new(Rule::Redundant, detail).near(cases[place].subject.target_id()),
                );
            }
        }
        let unbuilt = cases.iter().zip(&verdicts).filter_map(|(case, verdict)| {
            Some(case.subject.excluded(verdict.as_ref()?).to_string())
        });
        let unbuilt = unbuilt.collect_vec();
        if !unbuilt.is_empty() && !plan.allow_incomplete {
            return Err(CurateError::Unbuildable(unbuilt));
        }
        unbuilt.iter().for_each(|reason| warn!("left out: {reason}"));
        let targets = choose(&judge, &Ranking::new(&cases, plan, |_| true), &verdicts, progress)?;
        let ledger = ledger(&cases, &verdicts, &targets, "it is listed, and no rule was applied");
        let gaps = Gaps { unbuilt_targets: unbuilt.len(), ..audit.gaps.clone() };
        Ok(Self { targets, ledger, alternatives, gaps, audit: Some(audit) })
    }
}

fn choose<'a>(
    judge: &Judge<'a>,
    ranking: &Ranking<'_, 'a>,
    verdicts: &[Option<Failure>],
    progress: &dyn Progress,
) -> Result<Vec<Chosen<'a>>, CurateError> {
    let kept =
        ranking.cases.iter().positions(|&(place, _)| verdicts[place].is_none()).collect_vec();
    let clusters = ranking.antigen_clusters(&kept);
    progress.stage("Finding the nearest prior entries", kept.len() as u64);
    let targets = kept.into_par_iter().zip(clusters).filter_map(|(rank, antigen_cluster)| {
        let (case, member) = (ranking.cases[rank].1, ranking.pool.members[rank].clone());
        let (id, released) = (case.subject.target_id(), member.entry.date()?);
        let nearest = analysis::nearest(&id, &member, &judge.prior);
        progress.advance(1);
        Some(Chosen {
            id,
            released,
            nearest,
            member,
            complex: case.complex.clone()?,
            antigen_cluster,
            novelty: case.novelty.clone(),
        })
    });
    let mut targets: Vec<Chosen> = targets.collect();
    targets.sort_by(|a, b| a.id.cmp(&b.id));
    judge.measure_novelty(&mut targets, progress)?;
    Ok(targets)
}

fn ledger(
    cases: &[Case],
    verdicts: &[Option<Failure>],
    targets: &[Chosen],
    why_kept: &str,
) -> Vec<Decision> {
    let decide = |(Case { subject, .. }, verdict): (&Case, &Option<Failure>)| match verdict {
        Some(failure) => subject.excluded(failure),
        None => {
            let target =
                targets.binary_search_by_key(&subject.target_id().as_str(), |target| &target.id);
            subject.kept(format!(
                "{why_kept}{}",
                target.map(|place| targets[place].remarks()).unwrap_or_default()
            ))
        }
    };
    cases.iter().zip(verdicts).map(decide).collect()
}

impl Chosen<'_> {
    pub(super) fn nearest_in(&self, region: &str) -> Option<&Nearest> {
        self.nearest.iter().find(|nearest| nearest.region == region)
    }

    fn remarks(&self) -> String {
        let nearest = ["heavy-cdrs", "all-cdrs", "antigen"].into_iter().filter_map(|region| {
            let Nearest { identity, nearest, .. } = self.nearest_in(region)?;
            Some(format!("{region} {} ({})", percent((*identity)?), nearest.as_ref()?))
        });
        let mut remarks = String::new();
        if self.complex.repaired {
            let antigen = self.complex.antigens().map(|piece| piece.site.id()).join("|");
            remarks += &format!(
                "; its antigen in the assembly is {antigen} (contacts: {})",
                self.complex.tally
            );
        }
        match nearest.collect_vec() {
            none if none.is_empty() => remarks,
            nearest => format!("{remarks}; nearest in the prior set: {}", nearest.join(", ")),
        }
    }
}
