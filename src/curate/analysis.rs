//! How near each target is to the prior set, and how large the set would be under other tests.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use strum::VariantArray;

use super::{
    Region, Rule,
    cluster::{Ranking, Tie},
    judge::{Case, Judge},
    pool::{Member, Part, Probe, Reach, is_over},
    prior::Prior,
    protocol::Likeness,
    rules::leakage,
};
use crate::base::{PdbId, Progress, Silent};

/// The regions on which leakage and redundancy might be judged instead.
const ALTERNATIVES: [(&str, &[Region]); 4] = [
    ("variable-domains", &[Region::Heavy, Region::Light]),
    ("heavy-cdrs", &[Region::HeavyCdrs]),
    ("all-cdrs", &[Region::AllCdrs]),
    ("cdr-h3", &[Region::CdrH3]),
];
/// A search from one of these serves every threshold up to the next.
const FLOORS: [f64; 2] = [0.5, 0.8];

/// One row of `identity.csv`: the prior entry that is nearest to a target in one region.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Nearest {
    pub target: String,
    /// An antibody region, or `antigen`.
    pub region: String,
    /// From 0 to 1; empty where the target or the whole prior set lacks the region.
    pub identity: Option<f64>,
    pub nearest: Option<PdbId>,
}

/// One row of `alternatives.csv`: the size of the set under another test of similarity.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Alternative {
    /// What leakage and redundancy are judged on.
    pub regions: &'static str,
    /// Whether similar antigens are redundant too, by the protocol's own test.
    pub antigen_redundancy: bool,
    /// The antibody's threshold, from 0 to 1.
    pub threshold: f64,
    pub targets: usize,
    /// Candidates that would not leak, but whose coordinates the catalogue lacks.
    pub unjudged: usize,
}

pub(super) fn nearest(target: &str, member: &Member, prior: &Prior) -> Vec<Nearest> {
    let parts = Region::VARIANTS.iter().map(|&region| Part::Region(region)).chain([Part::Antigen]);
    let row = |part: Part| {
        let link = prior.pool.nearest(member, part, Likeness::Identity);
        Nearest {
            target: target.into(),
            region: part.to_string(),
            identity: link.map(|link| link.identity),
            nearest: link.map(|link| prior.pool.members[link.member].entry.id.clone()),
        }
    };
    parts.map(row).collect()
}

/// A candidate's highest likeness to the prior set, for each alternative and each of its regions.
/// `None` when it leaks under all of them.
type Seen = Option<[Vec<f64>; ALTERNATIVES.len()]>;

fn seen(member: &Member, judge: &Judge) -> Seen {
    let rules = &judge.plan.protocol.leakage;
    leakage::check_unnumbered(member, &judge.prior, rules).ok()?;
    let highest = |&region| {
        let link = judge.prior.pool.nearest(member, Part::Region(region), rules.antibody.measure);
        link.map_or(0.0, |link| link.identity)
    };
    Some(ALTERNATIVES.map(|(_, regions)| regions.iter().map(highest).collect()))
}

/// `ranking` must hold every case that passes all rules but leakage.
pub(super) fn alternatives(
    judge: &Judge,
    cases: &[Case],
    ranking: &Ranking,
    progress: &dyn Progress,
) -> Vec<Alternative> {
    let (protocol, members) = (&judge.plan.protocol, &ranking.pool.members);
    let lacks_only_coordinates = |case: &&Case| {
        let mut failures = case.failures.iter().filter(|failure| failure.rule != Rule::Leakage);
        failures
            .next()
            .is_some_and(|failure| failure.rule == Rule::Assembly && failure.lack.is_some())
    };
    let unjudged =
        cases.iter().filter(lacks_only_coordinates).filter_map(|case| case.member.as_ref());
    let everyone = members.iter().chain(unjudged).collect_vec();
    progress.stage("Comparing other regions", everyone.len() as u64);
    let all: Vec<Seen> = everyone
        .par_iter()
        .map(|member| seen(member, judge))
        .inspect(|_| progress.advance(1))
        .collect();

    let thresholds = (50..=100).step_by(5).map(|percent| f64::from(percent) / 100.0);
    let choices = iproduct!(0..ALTERNATIVES.len(), [true, false], thresholds).collect_vec();
    progress.stage("Counting alternatives", choices.len() as u64);
    let count = |(choice, antigen_redundancy, threshold): (usize, bool, f64)| {
        let leaks =
            |&highest: &f64| is_over(highest, threshold, protocol.leakage.antibody.inclusive);
        let unseen = all
            .iter()
            .map(|seen| seen.as_ref().is_some_and(|seen| !seen[choice].iter().any(leaks)))
            .collect_vec();
        let ((name, regions), (in_play, unjudged)) =
            (ALTERNATIVES[choice], unseen.split_at(members.len()));
        let test = &protocol.redundancy.antibody;
        let shared_floor =
            FLOORS.into_iter().rfind(|&floor| floor <= threshold).unwrap_or(threshold);
        let ties = |rank: usize| {
            // A candidate is in play only at thresholds above its likeness to the prior set.
            let own = all[rank]
                .iter()
                .flat_map(|seen| &seen[choice])
                .copied()
                .fold(shared_floor, f64::max);
            let antibody = regions.iter().flat_map(|&region| {
                let probe = Probe {
                    part: Part::Region(region),
                    measure: test.measure,
                    floor: own,
                    reach: Reach::Later,
                };
                ranking.pool.search(&members[rank], probe, |identity| {
                    is_over(identity, threshold, test.inclusive)
                })
            });
            let antigen = antigen_redundancy.then(|| {
                ranking.pool.antigen_links(
                    &members[rank],
                    &protocol.redundancy.antigen,
                    Reach::Later,
                )
            });
            antibody.chain(antigen.into_iter().flatten()).map(Tie::from).collect()
        };
        let displaced = ranking.sweep(in_play, ties, &Silent).iter().flatten().count();
        let [in_play, unjudged] =
            [in_play, unjudged].map(|flags| flags.iter().filter(|&&flag| flag).count());
        progress.advance(1);
        Alternative {
            regions: name,
            antigen_redundancy,
            threshold,
            targets: in_play - displaced,
            unjudged,
        }
    };
    choices.into_iter().map(count).collect()
}
