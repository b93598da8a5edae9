//! Values that can be worked out on paper.

use itertools::Itertools;
use rand::prelude::*;

use super::generated;
use crate::support::Scratch;

const TABLE: &str = "\
method,target,model,status,seed,rank,confidence,iptm,dockq,capri,epitope_f1,format
a,t1,m1,ok,1,2,0.9,0.5,0.2,incorrect,0.7,1
a,t1,m2,ok,1,1,0.9,0.5,0.6,medium,0.9,1
a,t1,m3,ok,2,3,0.4,,0.9,high,1,1
a,t2,m1,unreadable,1,1,0.8,0.1,,,,1
a,t2,m2,ok,2,2,0.7,0.3,0.3,incorrect,0.2,1
a,t3,,missing,,,,,,,,1
a,,stray,unmatched,,,,,,,,1
b,t1,m1,ok,,2,,,0.8,high,0.9,1
b,t1,m2,ok,,1,,,0.1,incorrect,0.6,1
";

fn reported(arguments: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("t.csv", TABLE);
    scratch.run(&format!("report t.csv {arguments} --out out"));
    scratch
}

#[test]
fn failed_and_missing_models_count_as_zero_except_in_correlations() {
    let out = reported("");
    let counts = [("targets", 3.0), ("ok", 4.0), ("failed", 1.0), ("missing", 1.0)];
    out.expect("summary", "method=a ranker=confidence", &counts);
    let means = [("top_dockq", 0.2), ("best_dockq", 0.4), ("mean_dockq", (1.7 / 3.0 + 0.15) / 3.0)];
    out.expect("summary", "method=a ranker=confidence", &means);
    let rest = [("unmatched_files", 1.0), ("pooled_models", 4.0), ("correlated_targets", 1.0)];
    out.expect("summary", "method=a ranker=confidence", &rest);
    out.expect("summary", "method=b ranker=oracle", &[("missing", 2.0), ("top_dockq", 0.8 / 3.0)]);
    out.expect("epitope", "method=b outcome=wrong_pose", &[("share", 1.0 / 3.0)]);
    out.expect("epitope", "method=a outcome=unscored", &[("share", 2.0 / 3.0)]);
}

#[test]
fn rank_breaks_ties_in_confidence_or_stands_alone_and_other_ties_are_shared() {
    let out = reported("");
    assert_eq!(out.row("per_target", "method=a target=t1")["top_model"], "m2");
    out.expect("summary", "method=b ranker=confidence", &[("top_dockq", 0.1 / 3.0)]);
    out.expect("summary", "method=a ranker=iptm", &[("top_dockq", (0.4 + 0.3) / 3.0)]);
    let absent = out.row("summary", "method=b ranker=iptm");
    assert_eq!((&*absent["available"], &*absent["top_dockq"]), ("false", ""));
    let lowest = reported("--rank-by -iptm");
    lowest.expect("summary", "method=a ranker=iptm", &[("top_dockq", 0.4 / 3.0)]);
    assert_eq!(lowest.row("leaderboard", "method=b")["ranker"], "random");
}

#[test]
fn curves_and_budgets_use_all_of_a_short_target() {
    let out = reported("--budget 2");
    let at =
        |key: &str, dockq| out.expect("sampling", &format!("method=a {key}"), &[("dockq", dockq)]);
    at("ranker=oracle replacement=false k=2", (0.8 + 0.3) / 3.0);
    at("ranker=oracle replacement=false k=3", 0.4);
    at("ranker=oracle replacement=true k=2", ((0.2 + 3.0 * 0.6 + 5.0 * 0.9) / 9.0 + 0.225) / 3.0);
    at("ranker=confidence replacement=false k=2", 1.4 / 9.0);
    out.expect("leaderboard", "method=a", &[("top_dockq", 1.4 / 9.0), ("best_dockq", 1.1 / 3.0)]);
    out.expect("sampling_curves", "method=a ranker=oracle k=3", &[("short_targets", 1.0)]);
    out.expect("slopes", "method=b ranker=oracle replacement=false", &[("slope", 0.35 / 3.0)]);
}

#[test]
fn pooled_runs_have_different_seeds() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "target,seed,dockq\nt,1,0.1\nt,1,0.2\n");
    scratch.write("b.csv", "target,seed,dockq\nt,1,0.5\nt,1,0.9\n");
    scratch.run("report --pool a.csv b.csv --out out");
    scratch.expect("seeds", "varying=seeds k=2", &[("dockq", 0.7)]);
    scratch.expect("seeds", "varying=samples k=2", &[("dockq", 0.55)]);
}

#[test]
fn success_is_given_by_class_and_by_band() {
    let out = reported("");
    let key = "method=a top=5 at_least=acceptable";
    out.expect("success_capri", key, &[("success", 1.0 / 3.0)]);
    out.expect("success_dockq", key, &[("success", 2.0 / 3.0)]);
    out.expect("success_capri", "method=a top=1 at_least=high", &[("success", 0.0)]);
}

#[test]
fn a_pool_ranks_its_runs_together_and_lacks_only_what_they_all_lack() {
    let out = reported("--pool");
    let expected = [("ok", 6.0), ("missing", 1.0), ("top_dockq", 0.2), ("gap", 0.2)];
    out.expect("leaderboard", "method=pooled", &expected);
    out.expect("per_target", "target=t2", &[("models", 2.0)]);
    reported("--pool=renamed=b").expect("leaderboard", "method=renamed", &[("place", 2.0)]);
    out.refuses("t.csv --pool=x=a,c", "no run is called \"c\"");
    out.refuses("t.csv --pool=a=b", "outside the pool");
}

#[test]
fn covariates_rank_group_select_and_cluster() {
    let scratch = Scratch::new();
    scratch.write("t.csv", TABLE);
    scratch.write(
        "models.tsv",
        "method\ttarget\tmodel\tEnergy\trecycles\na\tt1\tm3\t-9\t3\na\tt1\tm1\t-2\t10\n",
    );
    let targets = "Target;depth;released;antigen_cluster\nT1;0,5;2022-01-01;x\nt2;8;30/06/2023;x\nt3;8;2024-01-01;x\n";
    scratch.write("targets.csv", targets);
    let base = "report t.csv --covariates models.tsv --covariates targets.csv --out out";

    scratch.run(&format!("{base} --rank-by=-energy --group-by depth,recycles"));
    scratch.expect("summary", "method=a ranker=energy", &[("top_dockq", (0.9 + 0.15) / 3.0)]);
    scratch.expect("by_depth", "method=a group=0.5", &[("targets", 1.0), ("top_dockq", 0.9)]);
    scratch.expect("by_depth", "method=b group=8", &[("targets", 2.0), ("top_dockq", 0.0)]);
    scratch.expect("by_recycles", "method=a group=10", &[("models", 1.0), ("best_dockq", 0.2)]);
    assert_eq!(
        scratch.row("leaderboard", "method=a")["top_low"],
        "",
        "one cluster has no interval"
    );

    scratch.run(&format!("{base} --after boltz-2"));
    scratch.expect("leaderboard", "method=a", &[("targets", 2.0), ("best_dockq", 0.15)]);
    scratch.run(&format!("{base} --after 2022-01-01 --subset t1,T2"));
    scratch.expect("leaderboard", "method=a", &[("targets", 1.0), ("best_dockq", 0.3)]);
    scratch.refuses("t.csv --after 2022-01-01", "release date is unknown");
}

#[test]
fn the_order_of_rows_and_tables_and_the_thread_count_change_no_byte() {
    let (scratch, table) = (Scratch::new(), generated(&["a", "b", "c"], 12, 10));
    scratch.write("whole.csv", &table);
    let (header, mut lines) = (table.lines().next().unwrap(), table.lines().skip(1).collect_vec());
    lines.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(1));
    let part = |lines: &[&str]| format!("{header}\n{}", lines.join("\n"));
    scratch.write("one.csv", part(&lines[..100]));
    scratch.write("two.csv.zst", zstd::encode_all(part(&lines[100..]).as_bytes(), 1).unwrap());
    let first = scratch.run("report whole.csv --out first").out;
    assert_eq!(scratch.run("report two.csv.zst one.csv --threads 1 --out second").out, first);
    assert!(scratch.texts("first") == scratch.texts("second"));
}
