//! Identity against Biopython and parasail.

use abag::sequence::{align, longest_common_subsequence};

use crate::support::{data, rows};

#[test]
#[ignore = "needs the real data"]
fn scores_and_counts_equal_those_of_biopython_and_parasail() {
    let pairs = rows(data("expected/identity_pairs.tsv"));
    assert!(pairs.len() > 100);
    for row in pairs {
        for (a, b) in [(&row["a"], &row["b"]), (&row["b"], &row["a"])] {
            let found = align(a, &[b])[0];
            let found =
                [found.score, found.identical as i64, longest_common_subsequence(a, b) as i64];
            assert_eq!(
                found,
                ["score", "identical", "lcs"].map(|c| row[c].parse::<i64>().unwrap()),
                "{row:?}"
            );
        }
    }
}
