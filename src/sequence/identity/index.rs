//! Searching many sequences for those most like one.
//!
//! Two upper bounds on the identical pairs spare most alignments, and change no result: the longest
//! common subsequence, and, for long sequences, how far in their best alignment ends.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    Measure,
    alphabet::encode,
    kernel::{self, BATCH},
    subsequence::Table,
};

/// Unrelated proteins score less than this, so a pair that does not is worth aligning at once.
const RELATED_SCORE: i64 = 100;
const RELATED_IDENTITY: f64 = 0.5;

/// The Karlin-Altschul parameters of BLOSUM62 with our gap costs.
const LAMBDA: f64 = 0.243;
const K: f64 = 0.024;

/// A sequence that a search found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// What [`Index::insert`] gave for it.
    pub id: usize,
    /// Its identical pairs with the query, or the length of their common subsequence.
    pub count: usize,
    /// The measure, from 0 to 1.
    pub identity: f64,
}

/// Distinct sequences, ready for exact searches from any number of threads.
///
/// ```
/// use abag::sequence::{Index, Measure};
/// let index: Index = ["GFTFSSYA", "GYTFTSYG", "GGSISSGGYY"].into_iter().collect();
/// let hit = index.nearest("GYTFTDYG", Measure::OverLonger).unwrap();
/// assert_eq!((hit.id, hit.identity), (1, 0.875));
/// ```
#[derive(Debug, Clone, Default)]
pub struct Index {
    sequences: Vec<Arc<[u8]>>,
    ids: FxHashMap<Arc<[u8]>, usize>,
    table: Table,
}

impl<T: AsRef<str>> FromIterator<T> for Index {
    fn from_iter<I: IntoIterator<Item = T>>(sequences: I) -> Self {
        let mut index = Self::default();
        sequences.into_iter().for_each(|sequence| _ = index.insert(sequence.as_ref()));
        index
    }
}

impl Index {
    /// Adds a sequence unless it is there, and gives its id. Ids count up from 0.
    pub fn insert(&mut self, sequence: &str) -> usize {
        let codes: Arc<[u8]> = encode(sequence).into();
        *self.ids.entry(codes).or_insert_with_key(|codes| {
            if !codes.is_empty() {
                self.table.push(self.sequences.len(), codes);
            }
            self.sequences.push(codes.clone());
            self.sequences.len() - 1
        })
    }

    /// The id of exactly this sequence.
    pub fn id(&self, sequence: &str) -> Option<usize> {
        self.ids.get(&encode(sequence)[..]).copied()
    }

    /// The most similar sequence, the first inserted among equals. An empty one matches nothing.
    pub fn nearest(&self, query: &str, measure: Measure) -> Option<Hit> {
        self.nearest_from(query, measure, 0.0).first().copied()
    }

    /// The sequences that tie for the most similar, if they reach `floor`, in order of id.
    pub fn nearest_from(&self, query: &str, measure: Measure, floor: f64) -> Vec<Hit> {
        Search::new(self, query, measure, floor, true).run(usize::MAX)
    }

    /// Every sequence that reaches `floor`, in order of id.
    pub fn all_from(&self, query: &str, measure: Measure, floor: f64) -> Vec<Hit> {
        self.all_before(usize::MAX, query, measure, floor)
    }

    /// As [`Index::all_from`], among the ids under `end`.
    pub(crate) fn all_before(
        &self,
        end: usize,
        query: &str,
        measure: Measure,
        floor: f64,
    ) -> Vec<Hit> {
        Search::new(self, query, measure, floor, false).run(end)
    }

    /// The sequences with an id under `end` whose best local alignment with the query would arise
    /// by chance at most `evalue` times. Their identity is over the shorter length.
    pub(crate) fn related_before(&self, end: usize, query: &str, evalue: f64) -> Vec<Hit> {
        let mut search = Search::new(self, query, Measure::OverShorter, 0.0, false);
        let mut all: Vec<Bounded> =
            self.sequences.iter().map(|codes| codes.len()).enumerate().take(end).collect();
        all.sort_unstable_by_key(|&(_, length)| length);
        for batch in all.chunks(BATCH) {
            let scores = kernel::local_scores(&search.query, &search.sequences(batch));
            let significant = batch.iter().zip(scores).filter(|&(&(_, length), score)| {
                score > 0
                    && K * (query.len() * length) as f64 * (-LAMBDA * score as f64).exp() <= evalue
            });
            search.to_align.extend(significant.map(|(&bounded, _)| bounded));
        }
        search.finish()
    }
}

/// A sequence, and the most that its count can be.
type Bounded = (usize, usize);

struct Search<'a> {
    index: &'a Index,
    query: Vec<u8>,
    measure: Measure,
    floor: f64,
    /// Whether the floor rises to the best hit.
    best_only: bool,
    to_align: Vec<Bounded>,
    hits: Vec<Hit>,
}

impl<'a> Search<'a> {
    fn new(index: &'a Index, query: &str, measure: Measure, floor: f64, best_only: bool) -> Self {
        let (query, to_align, hits) = (encode(query), Vec::new(), Vec::new());
        Self { index, query, measure, floor, best_only, to_align, hits }
    }

    fn run(mut self, end: usize) -> Vec<Hit> {
        if self.query.is_empty() {
            return Vec::new();
        }
        let mut waiting = Vec::new();
        for block in self.index.table.blocks_from_nearest(self.query.len(), end) {
            block.reaching(&self.query, self.measure, self.floor, |id, most| {
                waiting.extend((id < end).then_some((id, most)))
            });
            while waiting.len() >= BATCH {
                self.screen(waiting.drain(..BATCH).collect());
            }
        }
        self.screen(waiting);
        self.finish()
    }

    fn finish(mut self) -> Vec<Hit> {
        self.align();
        self.hits.sort_unstable_by_key(|hit| hit.id);
        self.hits
    }

    fn share(&self, (id, count): Bounded) -> f64 {
        self.measure.share(count, self.query.len(), self.index.sequences[id].len())
    }

    fn sequences(&self, batch: &[Bounded]) -> Vec<&'a [u8]> {
        batch.iter().map(|&(id, _)| &self.index.sequences[id][..]).collect()
    }

    /// Takes sequences whose common subsequence is long enough.
    fn screen(&mut self, batch: Vec<Bounded>) {
        if self.measure == Measure::Subsequence {
            return batch.into_iter().for_each(|found| self.record(found));
        }
        let others = self.sequences(&batch);
        // What could reach such a floor aligns from end to end, so its end would bound nothing.
        let are_related = self.measure == Measure::OverLonger && self.floor > RELATED_IDENTITY;
        if are_related || kernel::counts_for_free(&self.query, &others) {
            self.to_align.extend(batch);
            return self.align();
        }
        let mut related = false;
        for ((id, most), end) in batch.into_iter().zip(kernel::scores(&self.query, &others)) {
            let bounded = (id, most.min(end.most_pairs));
            if self.share(bounded) >= self.floor {
                related |= end.score >= RELATED_SCORE;
                self.to_align.push(bounded);
            }
        }
        if (related && self.best_only) || self.to_align.len() >= BATCH / 2 {
            self.align();
        }
    }

    fn align(&mut self) {
        let mut batch = std::mem::take(&mut self.to_align);
        batch.retain(|&bounded| self.share(bounded) >= self.floor);
        batch.sort_unstable_by_key(|&(id, _)| self.index.sequences[id].len());
        let alignments = kernel::alignments(&self.query, &self.sequences(&batch));
        for ((id, _), alignment) in batch.into_iter().zip(alignments) {
            self.record((id, alignment.identical));
        }
    }

    fn record(&mut self, (id, count): Bounded) {
        let identity = self.share((id, count));
        if self.best_only && identity > self.floor {
            self.floor = identity;
            self.hits.clear();
        }
        if identity >= self.floor {
            self.hits.push(Hit { id, count, identity });
        }
    }
}
