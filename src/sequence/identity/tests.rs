//! The vector kernels against bio's aligner and rapidfuzz, which are slow and plainly right.

use bio::{
    alignment::pairwise::{Aligner, Scoring},
    scores::blosum62,
};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::*;

fn slow_align(a: &str, b: &str) -> Alignment {
    let scale = a.len().min(b.len()) as i32 + 1;
    let pair = |x: u8, y: u8| blosum62(x, y) * scale + i32::from(x == y && x != b'X');
    // bio may clip both sequences at one end, so try the four ways to clip one at each.
    let best = [(true, true), (true, false), (false, true), (false, false)].map(|(start, end)| {
        let scoring = Scoring::new(-11 * scale, -scale, pair);
        let scoring = if start { scoring.xclip_prefix(0) } else { scoring.yclip_prefix(0) };
        let scoring = if end { scoring.xclip_suffix(0) } else { scoring.yclip_suffix(0) };
        Aligner::with_scoring(scoring).custom(a.as_bytes(), b.as_bytes()).score
    });
    let best = best.into_iter().fold(0, i32::max);
    Alignment { score: (best / scale).into(), identical: (best % scale) as usize }
}

fn slow_subsequence(a: &str, b: &str) -> usize {
    rapidfuzz::distance::lcs_seq::similarity(a.replace('X', "?").bytes(), b.bytes())
}

/// Mutants, fragments and strangers of a few ancestors.
fn family(rng: &mut ChaCha8Rng, count: usize, length: usize) -> Vec<String> {
    let letter =
        |rng: &mut ChaCha8Rng| *b"ACDEFGHIKLMNPQRSTVWYGGSSYXBU".choose(rng).unwrap() as char;
    let ancestors: Vec<String> =
        (0..4).map(|_| (0..length).map(|_| letter(rng)).collect()).collect();
    let descendant = |_| {
        let (ancestor, rate) = (ancestors.choose(rng).unwrap(), rng.random::<f64>().powi(2));
        let start = if rng.random_bool(0.3) { rng.random_range(0..length) } else { 0 };
        let mutate = |old: char| match rng.random_bool(rate).then(|| rng.random_range(0..8)) {
            None => vec![old],
            Some(0) => vec![],
            Some(1) => vec![old, letter(rng), letter(rng)],
            Some(_) => vec![letter(rng)],
        };
        ancestor[start..].chars().flat_map(mutate).collect()
    };
    (0..count).map(descendant).collect()
}

#[test]
fn pairs_agree_with_the_slow_twins() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (count, length) in [(40, 3), (40, 30), (35, 62), (12, 130), (5, 300)] {
        let sequences = family(&mut rng, count, length);
        for a in sequences.iter().filter(|a| !a.is_empty()) {
            for (b, found) in sequences.iter().zip(align(a, &sequences)) {
                assert_eq!(found, slow_align(a, b), "{a} {b}");
                assert_eq!(longest_common_subsequence(a, b), slow_subsequence(a, b), "{a} {b}");
                let local = Aligner::new(-11, -1, blosum62).local(a.as_bytes(), b.as_bytes());
                assert_eq!(
                    kernel::local_scores(&encode(a), &[&encode(b)]),
                    [i64::from(local.score)]
                );
            }
        }
    }
}

#[test]
fn no_length_overflows_a_lane() {
    for length in (0..70).chain([2_500, 2_600, 13_000]) {
        let richest = "W".repeat(length);
        let expected = Alignment { score: 11 * length as i64, identical: length };
        assert_eq!(align(&richest, &[&richest]), [expected]);
        assert_eq!(
            kernel::scores(&encode(&richest), &[&encode(&richest)])[0].score,
            expected.score
        );
    }
}

#[test]
fn pruning_changes_no_search() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for (count, length) in [(300, 8), (300, 31), (150, 120), (90, 260)] {
        let mut sequences = family(&mut rng, count, length);
        sequences.extend(family(&mut rng, 20, length * 2));
        let queries = [sequences.split_off(count + 10), sequences.drain(..15).collect()].concat();
        let sequences: Vec<String> =
            itertools::Itertools::unique(sequences.into_iter().filter(|s| !s.is_empty())).collect();
        let index: Index = sequences.iter().collect();
        for query in queries.iter().filter(|query| !query.is_empty()) {
            let aligned = align(query, &sequences);
            for measure in [Measure::OverLonger, Measure::OverShorter, Measure::Subsequence] {
                let hit = |(id, other): (usize, &String)| {
                    let count = match measure {
                        Measure::Subsequence => slow_subsequence(query, other),
                        _ => aligned[id].identical,
                    };
                    Hit { id, count, identity: measure.share(count, query.len(), other.len()) }
                };
                let all: Vec<Hit> = sequences.iter().enumerate().map(hit).collect();
                let best = all.iter().reduce(|a, b| if b.identity > a.identity { b } else { a });
                assert_eq!(index.nearest(query, measure).as_ref(), best);
                for floor in [0.1, 0.5, 0.8, all[0].identity] {
                    let over: Vec<Hit> =
                        all.iter().filter(|hit| hit.identity >= floor).copied().collect();
                    assert_eq!(index.all_from(query, measure, floor), over);
                }
            }
        }
    }
}

#[test]
fn an_empty_sequence_matches_nothing() {
    let index: Index = ["", "ARDY"].into_iter().collect();
    assert_eq!(index.nearest("", Measure::OverShorter), None);
    assert_eq!(index.nearest("WWW", Measure::OverShorter).map(|hit| hit.id), Some(1));
}
