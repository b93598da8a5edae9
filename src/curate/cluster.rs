//! The `redundant` rule: from best to worst, a candidate is kept unless it is too like one that is.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Plan, Rule,
    judge::Case,
    ledger::Failure,
    percent,
    pool::{Link, Member, Pool, Reach, Similarity, strongest},
    pose::Poses,
    protocol::{AntibodyTest, AntigenTest, Likeness, PoseTest},
    rules::{leakage, missing},
};
use crate::base::Progress;

/// The E-value at which two antigens are related enough to superpose.
const RELATED: AntigenTest =
    AntigenTest { measure: Likeness::Local, threshold: 1e-3, inclusive: true };
/// Antigens over this identity share a cluster, whatever the protocol.
const SAME_ANTIGEN: AntigenTest =
    AntigenTest { measure: Likeness::Identity, threshold: 0.8, inclusive: false };
/// How many candidates are searched at once, for each thread, in the hope that they will be kept.
const LOOKAHEAD: usize = 16;

/// Why a later candidate, `link.member`, is redundant with a kept one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tie {
    pub link: Link,
    /// Set when the two are alike only in pose.
    pub rmsd: Option<f64>,
}

impl From<Link> for Tie {
    fn from(link: Link) -> Self {
        Self { link, rmsd: None }
    }
}

/// The cases that can be compared, from best to worst.
pub(crate) struct Ranking<'c, 'a> {
    /// Each with its place among all cases.
    pub cases: Vec<(usize, &'c Case<'a>)>,
    pub pool: Pool<'a>,
    /// For each, the best of those that have its target id.
    namesakes: Vec<usize>,
}

impl<'c, 'a> Ranking<'c, 'a> {
    pub fn new(cases: &'c [Case<'a>], plan: &Plan, enters: impl Fn(&Case<'a>) -> bool) -> Self {
        Self::in_tiers(cases, plan, |case| enters(case).then_some(0))
    }

    /// Lower tiers come first, and a case with none stays out.
    pub fn in_tiers(
        cases: &'c [Case<'a>],
        plan: &Plan,
        tier: impl Fn(&Case<'a>) -> Option<u8>,
    ) -> Self {
        // The bits of a float that is not negative sort as it does.
        let key = |case: &Case| {
            let complex = case.complex.as_ref();
            let resolved = complex
                .map_or(0.0, |c| missing::least_resolved(&c.pieces, plan.protocol.missing.scope));
            let resolution = case.subject.entry.and_then(|entry| entry.facts.as_ref()?.resolution);
            (
                !plan.keep.contains(&case.subject.target_id()),
                std::cmp::Reverse(resolved.to_bits()),
                complex.map(|complex| complex.antigen_length()),
                resolution.unwrap_or(f64::INFINITY).to_bits(),
                case.subject.pdb.clone(),
                case.subject.heavy.clone(),
            )
        };
        let cases = cases
            .iter()
            .enumerate()
            .filter(|(_, case)| case.member.is_some() && tier(case).is_some());
        let cases = cases.sorted_by_cached_key(|(_, case)| (tier(case), key(case))).collect_vec();
        let mut firsts = FxHashMap::default();
        let namesakes = cases
            .iter()
            .enumerate()
            .map(|(rank, (_, case))| *firsts.entry(case.subject.target_id()).or_insert(rank));
        let pool = Pool::new(cases.iter().filter_map(|(_, case)| case.member.clone()).collect());
        Self { namesakes: namesakes.collect(), cases, pool }
    }

    /// For each rank that is `in_play`, the kept rank that displaces it, if any does. `ties` gives
    /// at least the ties of a rank to later ones.
    pub fn sweep(
        &self,
        in_play: &[bool],
        ties: impl Fn(usize) -> Vec<Tie> + Sync,
        progress: &dyn Progress,
    ) -> Vec<Option<(usize, Option<Tie>)>> {
        let mut displaced: Vec<Option<(usize, Option<Tie>)>> = vec![None; in_play.len()];
        let (mut next, mut holders) = (0, FxHashMap::default());
        while next < in_play.len() {
            let open =
                (next..in_play.len()).filter(|&rank| in_play[rank] && displaced[rank].is_none());
            let open = open.take(LOOKAHEAD * rayon::current_num_threads()).collect_vec();
            let found: Vec<Vec<Tie>> = open.par_iter().map(|&rank| ties(rank)).collect();
            for (&rank, ties) in open.iter().zip(found) {
                if displaced[rank].is_some() {
                    continue;
                }
                let holder = *holders.entry(self.namesakes[rank]).or_insert(rank);
                if holder != rank {
                    displaced[rank] = Some((holder, None));
                    continue;
                }
                for tie in ties
                    .into_iter()
                    .filter(|tie| tie.link.member > rank && in_play[tie.link.member])
                {
                    let slot = &mut displaced[tie.link.member];
                    if slot.is_none_or(|(kept, old)| {
                        old.is_some_and(|old| self.closeness(rank, tie) < self.closeness(kept, old))
                    }) {
                        *slot = Some((rank, Some(tie)));
                    }
                }
            }
            let end = open.last().map_or(in_play.len(), |last| last + 1);
            progress.advance((end - next) as u64);
            next = end;
        }
        displaced
    }

    /// Lower is closer: by sequence before pose, then the earliest released, then the lowest id.
    fn closeness(&self, kept: usize, tie: Tie) -> impl PartialOrd {
        let entry = self.pool.members[kept].entry;
        (tie.rmsd.unwrap_or(-tie.link.identity), entry.date(), &entry.id)
    }

    /// The protocol's objections to those that are `in_play`, by their places among all cases.
    pub fn redundant(
        &self,
        plan: &Plan,
        in_play: impl Fn(&Case) -> bool,
        progress: &dyn Progress,
    ) -> Vec<(usize, Failure)> {
        let (rules, poses) = (&plan.protocol.redundancy, Poses::default());
        let test =
            Similarity { when: rules.when, antibody: &rules.antibody, antigen: &rules.antigen };
        let in_play = self.cases.iter().map(|(_, case)| in_play(case)).collect_vec();
        let ties = |rank: usize| {
            let links = self.pool.links(&self.pool.members[rank], test, Reach::Later);
            let in_pose =
                rules.pose.iter().flat_map(|pose| self.same_pose(rank, pose, &in_play, &poses));
            links.into_iter().map(Tie::from).chain(in_pose).collect()
        };
        progress.stage("Clustering", in_play.len() as u64);
        let displaced = self.sweep(&in_play, ties, progress).into_iter().enumerate();
        let objections = displaced.filter_map(|(rank, by)| {
            let (kept, tie) = by?;
            let name = self.cases[kept].1.subject.target_id();
            let (own, other) = (&self.pool.members[rank], &self.pool.members[kept]);
            let failure = match tie {
                None => Failure::new(Rule::Redundant, format!("it has the heavy chain of {name}")),
                Some(Tie { link, rmsd: Some(rmsd) }) => {
                    in_one_pose(link, rmsd, &name, rules.pose.as_ref()?)
                }
                Some(Tie { link, .. }) => {
                    let link = Link { chains: (link.chains.1, link.chains.0), ..link };
                    leakage::objection(Rule::Redundant, link, own, (other, &name), test)
                }
            };
            Some((self.cases[rank].0, failure.near(name)))
        });
        objections.collect()
    }

    fn same_pose(
        &self,
        rank: usize,
        test: &PoseTest,
        in_play: &[bool],
        poses: &Poses<'a>,
    ) -> Vec<Tie> {
        let (members, PoseTest { regions, threshold, max_rmsd }) =
            (&self.pool.members, test.clone());
        let antibody =
            AntibodyTest { regions, measure: Likeness::Identity, threshold, inclusive: false };
        let alike = self.pool.antibody_links(&members[rank], &antibody, Reach::Later);
        let alike = alike
            .into_iter()
            .filter(|link| link.member > rank && in_play[link.member])
            .into_group_map_by(|link| link.member);
        let related = self.pool.antigen_links(&members[rank], &RELATED, Reach::Later);
        let tie = |Link { member, chains, .. }| {
            let link = strongest(alike.get(&member)?.iter().copied())?;
            let antigens =
                (members[rank].antigens[chains.0].1, members[member].antigens[chains.1].1);
            let rmsd = poses.distance(
                self.cases[rank].1.pose.as_ref()?,
                self.cases[member].1.pose.as_ref()?,
                antigens,
            )?;
            (rmsd < max_rmsd).then_some(Tie { link, rmsd: Some(rmsd) })
        };
        related.into_iter().filter_map(tie).collect()
    }

    /// For each of these ranks, the lowest target id among those that a chain of similar antigens
    /// joins it to.
    pub fn antigen_clusters(&self, ranks: &[usize]) -> Vec<String> {
        let places: FxHashMap<usize, usize> = ranks.iter().copied().zip(0..).collect();
        let later = |member: &Member| -> BTreeSet<usize> {
            let links = self.pool.antigen_links(member, &SAME_ANTIGEN, Reach::Later);
            links.iter().filter_map(|link| places.get(&link.member).copied()).collect()
        };
        let edges: Vec<_> = ranks.par_iter().map(|&rank| later(&self.pool.members[rank])).collect();
        let ids = ranks.iter().map(|&rank| self.cases[rank].1.subject.target_id()).collect_vec();
        let mut parents = (0..ranks.len()).collect_vec();
        let root = |parents: &mut [usize], mut place: usize| {
            while parents[place] != place {
                parents[place] = parents[parents[place]];
                place = parents[place];
            }
            place
        };
        for (a, others) in edges.into_iter().enumerate() {
            for b in others {
                let (a, b) = (root(&mut parents, a), root(&mut parents, b));
                let (first, second) = if ids[a] <= ids[b] { (a, b) } else { (b, a) };
                parents[second] = first;
            }
        }
        (0..ranks.len()).map(|place| ids[root(&mut parents, place)].clone()).collect()
    }
}

fn in_one_pose(link: Link, rmsd: f64, name: &str, test: &PoseTest) -> Failure {
    let detail = format!(
        "with their antigens superposed, its heavy domain lies {rmsd:.1} Å from that of {name}, and their {} regions are {} identical; the limits are {} Å and {}",
        link.part,
        percent(link.identity),
        test.max_rmsd,
        percent(test.threshold)
    );
    Failure::new(Rule::Redundant, detail).measured(rmsd, test.max_rmsd)
}
