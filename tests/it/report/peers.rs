//! Against published values, SciPy and scikit-learn.

use abag::stats::{Bootstrap, rank_sum, signed_rank, standard_deviation};
use itertools::{Itertools, iproduct};
use rand::prelude::*;

use super::generated;
use crate::support::{Scratch, data, oracle, parse_rows, rows};

/// The number that a row of the expected statistics describes in words.
fn statistic(out: &Scratch, ranker: &str, words: &str) -> f64 {
    let summary = |column| out.number("summary", &format!("ranker={ranker}"), column);
    match words.split([' ', ',']).filter(|word| !word.is_empty()).collect_vec()[..] {
        ["best", "of", "all"] => summary("best_dockq"),
        ["top-ranked", "of", "all", ..] => summary("top_dockq"),
        [pick, "of", k, with, "replacement"] => {
            let ranker = if pick == "best" { "oracle" } else { ranker };
            out.number(
                "sampling",
                &format!("ranker={ranker} replacement={} k={k}", with == "with"),
                "dockq",
            )
        }
        ["pooled", "Pearson"] => summary("pooled_pearson"),
        ["pooled", "Spearman"] => summary("pooled_spearman"),
        ["mean", "per-target", "Spearman", count, ..] => {
            assert_eq!(format!("({}", summary("correlated_targets")), count);
            summary("target_spearman")
        }
        ["ROC", "AUC", ..] => summary("auc_acceptable"),
        _ => panic!("{words}"),
    }
}

#[test]
#[ignore = "needs the real data"]
fn real_tables_give_the_expected_statistics_and_the_published_curve() {
    let [fromm, abnb] = [
        "fromm_af3_models.csv.gz --columns target=complex_id,model=sample,dockq=dockq --rank-by=-pae_mean",
        "af3_abnb_models.csv.gz --columns target=PDB_short,model=AF3_PDB,dockq=DockQ,seed=Seed --rank-by Rank",
    ]
    .map(|arguments| {
        let scratch = Scratch::new();
        scratch.run(&format!("report data:scores/{arguments} --out out"));
        scratch
    });
    let expected = rows(data("expected/statistics.tsv"));
    assert_eq!(expected.len(), 38);
    for row in expected {
        let out = if row["table"].starts_with("fromm") { &fromm } else { &abnb };
        let found = statistic(out, &row["ranker"], &row["statistic"]);
        assert!((found - row["value"].parse::<f64>().unwrap()).abs() <= 1e-5, "{row:?}: {found}");
    }
    let published = rows(data("scores/fromm_published_curves.csv"));
    for k in ["1", "5", "20", "100", "200"] {
        let row =
            published.iter().find(|row| row["method"] == "alphafold3" && row["k"] == k).unwrap();
        let found = statistic(&fromm, "", &format!("best of {k}, with replacement"));
        assert!((found - row["best"].parse::<f64>().unwrap()).abs() < 0.005, "{k}: {found}");
    }
}

#[test]
#[ignore = "needs SciPy"]
fn tests_and_intervals_agree_with_scipy() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(2);
    // Sizes on both sides of each turn from exact to approximate, with and without ties and zeros.
    let sizes = [(6, 300), (8, 9), (9, 9), (13, 3), (14, 20), (50, 8), (51, 40), (110, 110)];
    let case = |((a, b), steps): ((usize, usize), f64)| {
        let mut value = |_| (rng.random_range(-0.7..1.0) * steps).round() / steps;
        ((0..a).map(&mut value).collect_vec(), (0..b).map(&mut value).collect_vec())
    };
    let cases = iproduct!(sizes, [4.0, 50.0, 1e9]).map(case).collect_vec();
    let scratch = Scratch::new();
    let input = scratch.write("cases.json", serde_json::to_string(&cases).unwrap());
    let expected: Vec<[f64; 4]> = serde_json::from_str(&oracle("rank_tests.py", [input])).unwrap();
    for ((a, b), [paired, unpaired, low, high]) in cases.iter().zip_eq(expected) {
        assert!((signed_rank(a) / paired - 1.0).abs() < 1e-8, "{a:?}");
        assert!((rank_sum(a, b).unwrap() / unpaired - 1.0).abs() < 1e-8, "{a:?} {b:?}");
        // Two bootstraps differ by chance, and by one step where the values are coarse.
        let error = standard_deviation(a).unwrap() / (a.len() as f64).sqrt();
        let step =
            if a.iter().all(|x| (4.0 * x).fract() == 0.0) { 0.25 / a.len() as f64 } else { 0.0 };
        let found = Bootstrap::new(0..a.len(), 0).means(&[a])[0].interval.unwrap();
        assert!((found.0 - low).abs().max((found.1 - high).abs()) < 0.1 * error + step, "{a:?}");
    }
}

#[test]
#[ignore = "needs SciPy and scikit-learn"]
fn a_whole_report_agrees_with_scipy_and_scikit_learn() {
    let scratch = Scratch::new();
    let table = scratch.write("t.csv", generated(&["a", "b", "c"], 60, 20));
    scratch.run("report t.csv --out out");
    let expected = parse_rows(&oracle("score_table.py", [table]));
    assert_eq!(expected.len(), 36);
    for row in expected {
        scratch.expect(
            &row["file"],
            &row["key"],
            &[(&row["column"], row["value"].parse().unwrap())],
        );
    }
}
