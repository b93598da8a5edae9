//! How near a target's structure is to any antibody complex from before the cutoff.

mod epitope;
mod judge;
mod prior;
mod search;
mod traced;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use prior::{PriorComplexes, prior_entries};

use super::{
    CurateError, Rule,
    complex::{Complex, Solved},
    ledger::Failure,
    pool::Member,
    rules::Verdict,
};
use crate::base::{PdbId, Progress};
use traced::{Extent, Traced};

/// Structural novelty: the `[novelty]` table of a protocol. A limit implies `measure`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoveltyRules {
    /// Whether `targets.csv` gives the values, which needs the prior complexes' coordinates.
    pub measure: bool,
    /// The highest TM-score of the whole complex to a prior one.
    pub max_complex_tm: Option<f64>,
    /// The highest TM-score of the interface to a prior one.
    pub max_interface_tm: Option<f64>,
    /// The highest share of the epitope that one prior antibody also binds.
    pub max_epitope_overlap: Option<f64>,
}

impl NoveltyRules {
    fn limits(&self) -> [Option<f64>; 3] {
        [self.max_complex_tm, self.max_interface_tm, self.max_epitope_overlap]
    }

    pub fn excludes(&self) -> bool {
        self.limits().iter().any(Option::is_some)
    }

    pub fn is_on(&self) -> bool {
        self.measure || self.excludes()
    }

    /// Objects to the value that is furthest over its limit.
    pub fn check(&self, novelty: &Novelty) -> Verdict {
        let values = [
            (&novelty.complex, "the TM-score of the whole complex to"),
            (&novelty.interface, "the TM-score of its interface to that of"),
            (&novelty.epitope, "the share of its epitope that is also bound in"),
        ];
        let judged = values
            .into_iter()
            .zip(self.limits())
            .filter_map(|((hit, what), limit)| Some((hit.as_ref()?, what, limit?)));
        let over = judged.filter(|(hit, _, limit)| hit.value > *limit);
        let Some((Hit { value, entry }, what, limit)) =
            over.max_by(|a, b| (a.0.value - a.2).total_cmp(&(b.0.value - b.2)))
        else {
            return Ok(());
        };
        let detail = format!("{what} {entry} is {value}, over the limit of {limit}");
        Err(Failure::new(Rule::Novelty, detail).measured(*value, limit).near(entry))
    }
}

/// The prior entry that is nearest by one measure.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Hit {
    /// From 0 to 1, to four decimals: the search is good for no more.
    pub value: f64,
    pub entry: PdbId,
}

/// What is nearest to one target. `None` where no prior complex has anything in common with it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Novelty {
    pub complex: Option<Hit>,
    pub interface: Option<Hit>,
    pub epitope: Option<Hit>,
}

impl Novelty {
    /// Each value with its entry, for a table. Nothing in common is 0.
    pub fn cells(&self) -> [(Option<f64>, Option<PdbId>); 3] {
        [&self.complex, &self.interface, &self.epitope].map(|hit| match hit {
            Some(Hit { value, entry }) => (Some(*value), Some(entry.clone())),
            None => (Some(0.0), None),
        })
    }
}

impl<'a> PriorComplexes<'a> {
    /// The novelty of each complex, whose entry it reads again.
    pub fn measure(
        &self,
        targets: &[(&Member<'a>, &Complex<'a>)],
        progress: &dyn Progress,
    ) -> Result<Vec<Novelty>, CurateError> {
        let entries = targets.par_chunk_by(|a, b| a.0.entry.id == b.0.entry.id).map(|same| {
            let solved = Solved::read(same[0].0.entry)?;
            Ok(same
                .iter()
                .map(|(member, complex)| Traced::of_target(&solved, &member.antibody, complex))
                .collect())
        });
        let targets = entries.collect::<Result<Vec<Vec<Traced>>, CurateError>>()?.concat();
        let [complexes, interfaces] = [Extent::Complex, Extent::Interface]
            .map(|extent| search::nearest(&targets, &self.complexes, extent, progress));
        let epitopes = epitope::nearest(&targets, &self.complexes, progress);
        let hit = |found: Option<(f64, usize)>| {
            found.map(|(value, place)| Hit {
                value: (value * 1e4).round() / 1e4,
                entry: self.complexes[place].entry.id.clone(),
            })
        };
        let all = itertools::izip!(complexes, interfaces, epitopes);
        Ok(all
            .map(|(a, b, c)| Novelty { complex: hit(a), interface: hit(b), epitope: hit(c) })
            .collect())
    }
}

/// The highest of some `(value, place in the prior set)`, the earliest among equals.
fn best(values: impl IntoIterator<Item = (f64, usize)>) -> Option<(f64, usize)> {
    values.into_iter().filter(|found| found.0 > 0.0).min_by(higher_first)
}

fn higher_first(a: &(f64, usize), b: &(f64, usize)) -> std::cmp::Ordering {
    b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
}
