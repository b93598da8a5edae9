//! From runs to methods that each have every target, ranked.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Layout,
    runs::{Run, Runs},
};
use crate::{
    report::{
        Classes, Counts, Options, Pool, ReportError,
        format::{counted, some_of},
        scores::{Method, Model, RANK, RankColumn, Status, Trial},
    },
    stats::Ranking,
};

/// The methods, and the rankers to show for them with the main one first.
pub(super) fn assemble(
    mut runs: Runs<usize>,
    kept: &[usize],
    layout: &Layout,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<(Vec<Method>, Vec<RankColumn>), ReportError> {
    if layout.rankers.iter().any(|ranker| ranker.is_own) {
        runs.iter_mut().for_each(|(name, run)| drop_false_ranks(name, run, notes));
    }
    let pooled = pool(runs, &options.pools, notes)?;
    let mut methods: Vec<Method> =
        pooled.into_iter().map(|(name, runs)| method(name, runs, kept)).collect();

    let mut rankers = layout.rankers.clone();
    let is_anywhere = |ranker: &RankColumn| methods.iter().any(|m| ranker.is_available(m));
    if options.rank_by.is_empty() {
        rankers.retain(|ranker| ranker.is_own || is_anywhere(ranker));
        let main = rankers.iter().position(|ranker| !ranker.needs_reference && is_anywhere(ranker));
        rankers[..=main.unwrap_or(0)].rotate_right(1);
    }
    for method in &mut methods {
        method.is_ranked = rankers[0].is_available(method);
        method
            .trials
            .par_iter_mut()
            .for_each(|trial| trial.ranking = rankers[0].rank(&trial.models));
        notes.extend(left_out(method));
    }
    let unranked = methods.iter().filter(|method| !method.is_ranked && method.counts.ok > 0);
    let unranked = unranked.map(|method| &method.name).collect_vec();
    if !unranked.is_empty() {
        notes.push(format!(
            "The ranker {} is not available for {}, so a random model stands in for the top-ranked \
             one. Name a ranking column with --rank-by.",
            rankers[0].name,
            some_of(&unranked)
        ));
    }
    if rankers[0].needs_reference {
        let name = &rankers[0].name;
        notes.push(format!(
            "{name} needs the reference, so its results are an upper bound on ranking."
        ));
    }
    Ok((methods, rankers))
}

/// Some tables call their ranking score `rank`, and it runs the other way.
fn drop_false_ranks(name: &str, run: &mut Run<usize>, notes: &mut Vec<String>) {
    if run.models.values().flatten().any(|model| model.number(RANK).fract().abs() > 0.0) {
        run.models.values_mut().flatten().for_each(|model| model.numbers[RANK] = f64::NAN);
        notes.push(format!(
            "The rank column of {name} holds fractions, so it was not read as places from 1. If it is a \
             score, name it with --rank-by."
        ));
    }
}

fn pool(
    runs: Runs<usize>,
    pools: &[Pool],
    notes: &mut Vec<String>,
) -> Result<BTreeMap<String, Vec<Run<usize>>>, ReportError> {
    let error = |problem| Err(ReportError::Option { option: "--pool", problem });
    let mut pool_of = BTreeMap::<String, &String>::new();
    for pool in pools {
        let members = if pool.runs.is_empty() {
            runs.keys().collect_vec()
        } else {
            pool.runs.iter().collect()
        };
        for &member in &members {
            if !runs.contains_key(member) {
                return error(format!(
                    "no run is called {member:?}; they are {}",
                    runs.keys().join(", ")
                ));
            }
            if pool_of.insert(member.clone(), &pool.name).is_some() {
                return error(format!("run {member:?} is named twice; put it in one pool"));
            }
        }
        notes.push(format!("{} pools {}.", pool.name, some_of(&members)));
    }
    if let Some(pool) =
        pools.iter().find(|p| runs.contains_key(&p.name) && !pool_of.contains_key(&p.name))
    {
        return error(format!(
            "{:?} is the name of a method outside the pool; choose another",
            pool.name
        ));
    }
    let mut methods = BTreeMap::<String, Vec<_>>::new();
    for (name, run) in runs {
        methods.entry(pool_of.get(&name).map_or(name, |&pool| pool.clone())).or_default().push(run);
    }
    Ok(methods)
}

fn method(name: String, mut runs: Vec<Run<usize>>, kept: &[usize]) -> Method {
    let trial = |target: &usize| {
        let mut models = Vec::new();
        for (run, index) in runs.iter_mut().zip(0..) {
            let own = run.models.remove(target).unwrap_or_default();
            models.extend(own.into_iter().map(|model| Model { run: index, ..model }));
        }
        let placeholder = models.extract_if(.., |model| model.is_placeholder()).last();
        if models.is_empty() {
            models.push(placeholder.unwrap_or_default());
        }
        models.shrink_to_fit();
        let dockq = models.iter().map(|model| model.dockq).collect();
        Trial { models, dockq, ranking: Ranking::by_score(&[]) }
    };
    let trials: Vec<Trial> = kept.iter().map(trial).collect();
    let models = || trials.iter().flat_map(|trial| &trial.models);
    let count = |status| models().filter(|model| model.status == status).count();
    let counts = Counts {
        ok: count(Status::Ok),
        failed: count(Status::Failed),
        missing: count(Status::Missing),
        no_dockq: runs.iter().map(|run| run.counts.no_dockq).sum(),
        unmatched_files: runs.iter().map(|run| run.counts.unmatched_files).sum(),
    };
    let has_capri = counts.ok > 0 && models().all(|model| !model.is_ok() || model.capri.is_some());
    let classes = if has_capri { Classes::Capri } else { Classes::DockqBands };
    Method { name, trials, counts, classes, is_ranked: false }
}

fn left_out(method: &Method) -> impl Iterator<Item = String> {
    let (rows, files) = (method.counts.no_dockq, method.counts.unmatched_files);
    let kinds = [(rows, "row", "with no DockQ"), (files, "file", "of no target")];
    kinds.into_iter().filter(|&(count, ..)| count > 0).map(|(count, noun, why)| {
        format!("Left out {} {why} from {}.", counted(count, noun), method.name)
    })
}
