//! A set of complexes, searched for those like a given one. The prior set is one pool, and the
//! candidates are another.

use std::{
    fmt,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use rustc_hash::{FxHashMap, FxHashSet};
use strum::EnumCount;

use super::{
    Region,
    antibody::{Antibody, Variable},
    protocol::{AntibodyTest, AntigenTest, Likeness, When},
};
use crate::{
    catalog::Entry,
    sequence::{Hit, Index, Measure},
};

/// Stands in for what an antibody's unresolved loops lack.
const LOST_RESIDUES: usize = 40;

/// A complex, as far as comparing it goes.
#[derive(Debug, Clone)]
pub(crate) struct Member<'a> {
    pub entry: &'a Entry,
    pub antibody: Antibody<'a>,
    /// The id and sequence of each antigen chain that is long enough to compare.
    pub antigens: Vec<(&'a str, &'a str)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Region(Region),
    Antigen,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Region(region) => region.fmt(f),
            Self::Antigen => f.write_str("antigen"),
        }
    }
}

/// A part that the query and a member have much alike.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Link {
    pub member: usize,
    pub part: Part,
    pub identity: f64,
    /// For antigens, which of the query's chains, and which of the member's.
    pub chains: (usize, usize),
}

/// Which members a search is after.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    /// For each of the query's sequences, the first of the nearest.
    Nearest,
    All,
    /// At least all that come after the query, which is itself a member.
    Later,
}

/// One search, short of its query.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Probe {
    pub part: Part,
    pub measure: Likeness,
    /// The least identity, or the highest E-value.
    pub floor: f64,
    pub reach: Reach,
}

/// A protocol's test of whether two complexes are similar.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Similarity<'a> {
    pub when: When,
    pub antibody: &'a AntibodyTest,
    pub antigen: &'a AntigenTest,
}

pub(crate) fn is_over(value: f64, threshold: f64, inclusive: bool) -> bool {
    value > threshold || (inclusive && value == threshold)
}

/// Members are in order of precedence. Each part is indexed when it is first searched.
#[derive(Debug)]
pub(crate) struct Pool<'a> {
    pub members: Vec<Member<'a>>,
    /// For each part, one for alignments and one for common subsequences.
    columns: [[OnceLock<Column>; 2]; Region::COUNT + 1],
}

type Question = (String, Likeness, u64, Reach);

/// One part of every member. The last member goes in first, so later members have lower ids.
#[derive(Debug, Default)]
struct Column {
    index: Index,
    /// For each distinct sequence, the members that have it and their chains, last to first.
    owners: Vec<Vec<(usize, usize)>>,
    /// For each, how many sequences there were once its first owner was in.
    ends: Vec<usize>,
    /// Entries repeat their chains, and each other's, so most questions come many times.
    answers: Mutex<FxHashMap<Question, Arc<OnceLock<Vec<Hit>>>>>,
}

impl Member<'_> {
    fn sequences(&self, part: Part, measure: Likeness) -> Vec<String> {
        match part {
            // Over the shorter length, the stumps of unresolved loops would match any antibody.
            Part::Region(region)
                if measure == Likeness::Lcs
                    && self.antibody.domains().any(Variable::lacks_loops) =>
            {
                vec![self.antibody.region(region) + &"X".repeat(LOST_RESIDUES)]
            }
            Part::Region(region) => vec![self.antibody.region(region)],
            Part::Antigen => self.antigens.iter().map(|&(_, sequence)| sequence.into()).collect(),
        }
    }
}

impl Column {
    fn new(members: &[Member], part: Part, measure: Likeness) -> Self {
        let mut column = Self::default();
        for (place, member) in members.iter().enumerate().rev() {
            for (chain, sequence) in member.sequences(part, measure).iter().enumerate().rev() {
                let id = column.index.insert(sequence);
                let count = column.owners.len().max(id + 1);
                column.owners.resize_with(count, Vec::new);
                column.ends.resize(count, 0);
                column.owners[id].push((place, chain));
                column.ends[id] = count;
            }
        }
        column
    }

    fn search(&self, query: &str, Probe { part, measure, floor, reach }: Probe) -> Vec<Hit> {
        let own = self.index.id(query).filter(|_| reach == Reach::Later);
        let end = own.map_or(usize::MAX, |id| self.ends[id]);
        let measure = match (measure, part) {
            (Likeness::Local, _) => return self.index.related_before(end, query, floor),
            (Likeness::Lcs, _) => Measure::Subsequence,
            (Likeness::Identity, Part::Antigen) => Measure::OverShorter,
            (Likeness::Identity, Part::Region(_)) => Measure::OverLonger,
        };
        if reach != Reach::Nearest {
            return self.index.all_before(end, query, measure, floor);
        }
        let tied = self.index.nearest_from(query, measure, floor);
        tied.into_iter().min_by_key(|hit| self.owners[hit.id].last()).into_iter().collect()
    }

    fn answer(&self, query: String, probe: Probe) -> Arc<OnceLock<Vec<Hit>>> {
        let question = (query.clone(), probe.measure, probe.floor.to_bits(), probe.reach);
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = answers.entry(question).or_default().clone();
        drop(answers);
        answer.get_or_init(|| self.search(&query, probe));
        answer
    }
}

impl<'a> Pool<'a> {
    pub fn new(members: Vec<Member<'a>>) -> Self {
        Self { members, columns: Default::default() }
    }

    /// The links that the probe finds and whose identity `counts`.
    pub fn search(&self, query: &Member, probe: Probe, counts: impl Fn(f64) -> bool) -> Vec<Link> {
        let Probe { part, measure, reach, .. } = probe;
        let slot = if let Part::Region(region) = part { region as usize } else { Region::COUNT };
        let column = self.columns[slot][usize::from(measure == Likeness::Lcs)]
            .get_or_init(|| Column::new(&self.members, part, measure));
        let most = if reach == Reach::Nearest { 1 } else { usize::MAX };
        let mut links = Vec::new();
        for (own, sequence) in query.sequences(part, measure).into_iter().enumerate() {
            let answer = column.answer(sequence, probe);
            for hit in answer.get().into_iter().flatten().filter(|hit| counts(hit.identity)) {
                let owners = column.owners[hit.id].iter().rev().take(most);
                links.extend(owners.map(|&(member, chain)| Link {
                    member,
                    part,
                    identity: hit.identity,
                    chains: (own, chain),
                }));
            }
        }
        links
    }

    /// The member whose part is most like the query's, the first among equals.
    pub fn nearest(&self, query: &Member, part: Part, measure: Likeness) -> Option<Link> {
        let probe = Probe { part, measure, floor: 0.0, reach: Reach::Nearest };
        strongest(self.search(query, probe, |_| true))
    }

    pub fn antibody_links(&self, query: &Member, test: &AntibodyTest, reach: Reach) -> Vec<Link> {
        // The analysis asks for every nearest region again, so find it whatever its identity.
        let floor = if reach == Reach::Nearest { 0.0 } else { test.threshold };
        let links = |&region| {
            let probe = Probe { part: Part::Region(region), measure: test.measure, floor, reach };
            self.search(query, probe, |identity| is_over(identity, test.threshold, test.inclusive))
        };
        test.regions.iter().flat_map(links).collect()
    }

    pub fn antigen_links(&self, query: &Member, test: &AntigenTest, reach: Reach) -> Vec<Link> {
        let &AntigenTest { measure, threshold, inclusive } = test;
        let probe = Probe { part: Part::Antigen, measure, floor: threshold, reach };
        self.search(query, probe, |x| {
            measure == Likeness::Local || is_over(x, threshold, inclusive)
        })
    }

    /// The links to the members that are similar to the query.
    pub fn links(&self, query: &Member, test: Similarity, reach: Reach) -> Vec<Link> {
        let Similarity { when, antibody, antigen } = test;
        if when == When::AntibodyAndAntigen {
            // The nearest antibody may bind something else, so all must be seen.
            let reach = if reach == Reach::Nearest { Reach::All } else { reach };
            let mut links = self.antibody_links(query, antibody, reach);
            if !links.is_empty() {
                let antigens = self.antigen_links(query, antigen, reach);
                let matching: FxHashSet<usize> = antigens.iter().map(|link| link.member).collect();
                links.retain(|link| matching.contains(&link.member));
            }
            return links;
        }
        let antibody = when.reads_antibody().then(|| self.antibody_links(query, antibody, reach));
        let antigen = when.reads_antigen().then(|| self.antigen_links(query, antigen, reach));
        antibody.into_iter().chain(antigen).flatten().collect()
    }
}

/// The link of highest identity, to the first member among equals.
pub(crate) fn strongest(links: impl IntoIterator<Item = Link>) -> Option<Link> {
    links.into_iter().min_by(|a, b| b.identity.total_cmp(&a.identity).then(a.member.cmp(&b.member)))
}
