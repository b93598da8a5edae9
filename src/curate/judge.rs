//! Running the rules on each candidate, cheapest first.

use std::sync::OnceLock;

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    CurateError, Gaps, Plan, Rule,
    complex::{Complex, Solved},
    ledger::Failure,
    novelty::{Novelty, PriorComplexes},
    pool::Member,
    pose::Pose,
    prior::Prior,
    rules::{self, Verdict},
    subject::Subject,
};
use crate::{
    base::Progress,
    catalog::{Catalog, Chain, Entry, Lack},
};

/// A subject, and what the rules have found.
#[derive(Debug, Clone)]
pub(crate) struct Case<'a> {
    pub subject: Subject<'a>,
    /// In the order of the rules, at most one for each.
    pub failures: Vec<Failure>,
    /// Its sequences, once it has an antibody.
    pub member: Option<Member<'a>>,
    /// The listed chains that could be antigen.
    pub listed: Vec<&'a Chain>,
    pub complex: Option<Complex<'a>>,
    /// Only where the protocol compares poses.
    pub pose: Option<Pose<'a>>,
    /// Only where the protocol limits it.
    pub novelty: Option<Novelty>,
}

impl Case<'_> {
    pub(super) fn note<T>(&mut self, verdict: Verdict<T>) -> Option<T> {
        verdict.map_err(|failure| self.fail(failure)).ok()
    }

    fn fail(&mut self, failure: Failure) {
        match self.failures.binary_search_by_key(&failure.rule, |known| known.rule) {
            Ok(place) => self.failures[place] = failure,
            Err(place) => self.failures.insert(place, failure),
        }
    }

    /// Whether it is in the running under some other test of leakage.
    pub fn passes_all_but_leakage(&self) -> bool {
        self.failures.iter().all(|failure| failure.rule == Rule::Leakage)
    }
}

pub(crate) struct Judge<'a> {
    pub plan: &'a Plan,
    pub prior: Prior<'a>,
    /// Read only for structural novelty.
    pub complexes: OnceLock<PriorComplexes<'a>>,
    /// An audit looks for every failure, and takes the chains as they were given.
    pub is_audit: bool,
}

impl<'a> Judge<'a> {
    pub fn new(catalog: &'a Catalog, plan: &'a Plan, is_audit: bool) -> Result<Self, CurateError> {
        match catalog.is_empty() {
            true => Err(CurateError::EmptyCatalog),
            false => Ok(Self {
                plan,
                prior: Prior::new(catalog, plan),
                complexes: OnceLock::new(),
                is_audit,
            }),
        }
    }

    /// The rules that need no coordinates.
    pub fn screen(&self, subjects: Vec<Subject<'a>>, progress: &dyn Progress) -> Vec<Case<'a>> {
        progress.stage("Checking for leakage", subjects.len() as u64);
        subjects
            .into_par_iter()
            .map(|subject| self.screen_one(subject))
            .inspect(|_| progress.advance(1))
            .collect()
    }

    fn screen_one(&self, subject: Subject<'a>) -> Case<'a> {
        let (failures, listed) = Default::default();
        let mut case = Case {
            subject,
            failures,
            member: None,
            listed,
            complex: None,
            pose: None,
            novelty: None,
        };
        let Some(entry) = case.subject.entry else {
            let detail = "the catalogue has no such entry: SAbDab does not list it, or did not at the last sync";
            case.failures
                .push(Failure { lack: Some(Lack::Absent), ..Failure::new(Rule::Date, detail) });
            return case;
        };
        let protocol = &self.plan.protocol;
        case.note(rules::date::check(entry, self.plan));
        case.note(rules::obsolete::check(entry));
        case.note(rules::method::check(entry, &protocol.entry));
        case.note(rules::resolution::check(entry, &protocol.entry));
        let antibody = case.note(rules::antibody::find(entry, &case.subject));
        if let Some(listed) = case.note(rules::antigen::find(entry, &case.subject)) {
            case.note(rules::antigen::check(&listed, &protocol.antigen));
            case.listed = listed;
        }
        if let Some(antibody) = antibody {
            case.note(rules::antibody::check(&antibody, &protocol.antibody));
            let antigens = case.listed.iter().map(|chain| (&*chain.id, &*chain.sequence)).collect();
            self.compare_with_prior(&mut case, Member { entry, antibody, antigens });
        }
        case
    }

    fn compare_with_prior(&self, case: &mut Case<'a>, mut member: Member<'a>) {
        let protocol = &self.plan.protocol;
        member.antigens.retain(|(_, sequence)| sequence.len() >= protocol.antigen.min_length);
        member.antigens =
            member.antigens.into_iter().unique_by(|&(_, sequence)| sequence).collect();
        if self.is_audit || case.failures.is_empty() {
            case.note(rules::leakage::check(&member, &self.prior, &protocol.leakage));
        }
        case.member = Some(member);
    }

    /// Whether the rules that read coordinates are worth running on it.
    pub(super) fn goes_on(&self, case: &Case) -> bool {
        case.member.is_some()
            && !case.listed.is_empty()
            && (self.is_audit || case.passes_all_but_leakage())
    }

    /// The rules that read coordinates. Each entry is read once, so its cases must be adjacent.
    pub fn examine(
        &self,
        cases: &mut [Case<'a>],
        progress: &dyn Progress,
    ) -> Result<(), CurateError> {
        let mut entries = cases.chunk_by_mut(|a, b| a.subject.pdb == b.subject.pdb).collect_vec();
        entries.retain(|cases| cases.iter().any(|case| self.goes_on(case)));
        progress.stage("Reading coordinates", entries.len() as u64);
        entries.into_par_iter().for_each(|cases| {
            let solved = cases[0].subject.entry.map(read);
            for case in cases.iter_mut().filter(|case| self.goes_on(case)) {
                match &solved {
                    Some(Ok(solved)) => self.examine_one(case, solved),
                    Some(Err(failure)) => case.fail(failure.clone()),
                    None => {}
                }
            }
            progress.advance(1);
        });
        self.limit_novelty(cases, progress)
    }

    fn examine_one(&self, case: &mut Case<'a>, solved: &Solved<'a>) {
        let (protocol, entry) = (&self.plan.protocol, solved.entry);
        let Some(Member { mut antibody, .. }) = case.member.clone() else { return };
        let mut listed = case.listed.clone();
        listed.retain(|chain| !solved.is_fab_constant(chain));
        if listed.is_empty() {
            let detail = "its listed antigen is an antibody's own constant domain";
            return case.fail(Failure::new(Rule::Antigen, detail));
        }
        let complex = self.settle(case, solved, &antibody, &listed);
        for (domain, piece) in
            antibody.heavy.iter_mut().chain(&mut antibody.light).zip(&complex.pieces)
        {
            domain.range = piece.range.clone();
        }
        // The assembly may have added or dropped chains, and their ends may have been trimmed.
        let chains = complex.antigens().map(|piece| piece.site.chain).collect_vec();
        case.note(rules::antigen::check(&chains, &protocol.antigen));
        let antigens =
            complex.antigens().map(|piece| (&*piece.site.chain.id, piece.sequence())).collect();
        self.compare_with_prior(case, Member { entry, antibody, antigens });
        case.note(rules::nonstandard::check(&complex.pieces));
        case.note(rules::missing::check(entry, &complex.pieces, &protocol.missing));
        case.pose = protocol
            .redundancy
            .pose
            .as_ref()
            .map(|_| Pose::new(solved, &complex, protocol.antigen.min_length));
        case.complex = Some(complex);
    }

    /// What the catalogue lacked; an error if that makes the result incomplete against the plan.
    pub fn gaps(&self, cases: &[Case]) -> Result<Gaps, CurateError> {
        let mut gaps = self.prior.gaps.clone();
        self.complexes.get().inspect(|complexes| complexes.note_gaps(&mut gaps));
        for case in cases {
            // A build has no need of the data for a rule after one that has failed.
            let decisive = case.failures.iter().take(if self.is_audit { usize::MAX } else { 1 });
            match decisive
                .filter_map(|failure| failure.lack)
                .find_or_first(|&lack| lack == Lack::Unsynced)
            {
                Some(Lack::Unsynced) => gaps.candidates_without_data.push(case.subject.pdb.clone()),
                Some(Lack::Absent) => gaps.absent_from_pdb.push(case.subject.pdb.clone()),
                None => {}
            }
        }
        for ids in [&mut gaps.candidates_without_data, &mut gaps.absent_from_pdb] {
            ids.sort();
            ids.dedup();
        }
        match gaps.is_complete() || self.plan.allow_incomplete {
            true => Ok(gaps),
            false => Err(CurateError::Incomplete(gaps.into())),
        }
    }
}

pub(crate) fn read(entry: &Entry) -> Verdict<Solved<'_>> {
    if let Some(lack) = entry.lacks_coordinates() {
        return Err(Failure::lacks(Rule::Assembly, lack, "the entry's coordinates"));
    }
    Solved::read(entry).map_err(|error| {
        tracing::warn!("{error}");
        // The error names a path, which must not get into a release.
        Failure::lacks(
            Rule::Assembly,
            Lack::Unsynced,
            "a readable, unchanged file of the entry's coordinates",
        )
    })
}
