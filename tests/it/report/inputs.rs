//! Other people's tables, tables that must be refused, and the output folder.

use crate::support::Scratch;

const HEADER: &str =
    "method,target,model,status,dockq,region,scheme,release,target_hash,shard,format";

fn with_tables(tables: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    tables.iter().for_each(|(name, rows)| drop(scratch.write(name, format!("{HEADER}\n{rows}\n"))));
    scratch
}

#[test]
fn another_table_is_read_through_its_own_names() {
    let scratch = Scratch::new();
    let table = "My run\nPDB;File;Model;Q;Rank\n7OX2;x.pdb;1;0,25;0,9\n7OX2;y.pdb;1;0,75;0,5\n\n8ejj;z;1;NA;1\n";
    scratch.write("v1/scores.tsv", table);
    scratch.write("v2/scores.csv", "target,dockq\n7ox2,0.5\n7ox2,0.5\n");
    let tables = "v1/scores.tsv v2/scores.csv --columns target=pdb,model=file,dockq=Q";
    let printed = scratch.run(&format!("report {tables} --rank-by Rank --out out"));
    assert!(printed.err.contains("1 row with no DockQ") && printed.err.contains("not available"));
    let expected = [("targets", 1.0), ("top_dockq", 0.25), ("no_dockq", 1.0)];
    scratch.expect("summary", "method=v1/scores ranker=Rank", &expected);

    // Read as places from 1, that column would turn the ranking upside down.
    assert!(scratch.run(&format!("report {tables} --out out")).err.contains("holds fractions"));
    assert_eq!(scratch.row("leaderboard", "method=v1/scores")["ranker"], "random");

    scratch.refuses("v1/scores.tsv", "--columns target=COLUMN");
    scratch.refuses("v1/scores.tsv --columns target=pdb,dockq=Q", "appears twice");
    scratch.refuses(&format!("{tables} --rank-by iptm"), "no table has a column \"iptm\"");
    scratch.refuses(&format!("{tables} --group-by kinds"), "no table has a column \"kinds\"");
    scratch.refuses(&format!("{tables},sead=Model"), "\"sead\" is none of");
}

#[test]
fn faulty_rows_are_named() {
    for (rows, message) in [
        (
            "a,t,m,ok,0.5,,,,,,1\na,t,m,ok,0.6,,,,,,1",
            "model \"m\" of target \"t\" and method \"a\" appears twice",
        ),
        ("a,t,m,ok,0.5,,,,,,2", "line 2: the table has format 2"),
        ("a,t,m,ok,0.5,,,,,,1\na,t,n,ok,0.", "line 3: the row is cut short"),
        ("a,t,m,ok,57,,,,,,1", "line 2: a DockQ of 57"),
        ("a,,m,ok,0.5,,,,,,1", "line 2: a DockQ with no target"),
        ("a,6E+063,m,ok,0.5,,,,,,1", "spreadsheet"),
        ("a,t,m,ok,0.5,,,,,4-Jan,1", "is not like 1/4"),
        ("a,t,m,ok,0.5,,,,,,1\na,Average,,,0.5,,,,,,", "line 3: \"Average\" is no target"),
        ("", "no row has both"),
    ] {
        with_tables(&[("t.csv", rows)]).refuses("t.csv", message);
    }
}

#[test]
fn unlike_tables_are_refused() {
    let first = "a,t1,m,ok,0.5,fv,imgt,r1,h1,,1\na,t2,m,ok,0.5,fv,imgt,r1,h2,,1";
    for (second, message, compares_on_t1) in [
        (
            "b,t1,m,ok,0.5,chain,imgt,r1,h1,,1",
            "the region is chain in b.csv, but fv in a.csv",
            false,
        ),
        ("b,t1,m,ok,0.5,fv,kabat,r1,h1,,1", "the scheme is", false),
        ("b,t1,m,ok,0.5,fv,imgt,r2,h1,,1", "another release (r2), which lacks t2", true),
        (
            "b,t1,m,ok,0.5,fv,imgt,r2,h1,,1\nb,t2,m,ok,0.5,fv,imgt,r2,h3,,1",
            "t2 has the hash h2",
            true,
        ),
    ] {
        let scratch = with_tables(&[("a.csv", first), ("b.csv", second)]);
        scratch.refuses("a.csv b.csv", message);
        let code = if compares_on_t1 { 0 } else { 1 };
        let printed = scratch.exits(code, "report a.csv b.csv --subset t1 --out out");
        assert_eq!(printed.err.contains("different releases"), compares_on_t1);
    }
}

#[test]
fn shards_must_be_complete_though_the_last_may_be_empty() {
    let [one, two] = ["a,t1,m,ok,0.5,,,,,1/3,1", "a,t2,m,ok,0.3,,,,,2/3,1"];
    let scratch = with_tables(&[
        ("1.csv", one),
        ("2.csv", two),
        ("3.csv", ""),
        ("copy.csv", one),
        ("4.csv", ""),
    ]);
    scratch.refuses("1.csv 2.csv", "incomplete set of shards: missing 3/3");
    scratch.refuses("2.csv 3.csv 4.csv", "missing 1/3");
    scratch.refuses("1.csv 3.csv 3.csv", "given twice");
    scratch.refuses("1.csv 2.csv 3.csv copy.csv", "appears twice, in 1.csv and copy.csv");
    scratch.run("report 1.csv 2.csv 3.csv --out out");
    scratch.expect("leaderboard", "method=a", &[("top_dockq", 0.4)]);
}

#[test]
fn a_subset_takes_target_ids_and_pdb_ids_in_any_form() {
    let rows = ["8ejj_h", "8ejj_a", "7ox2_h", "7n0a_b"].map(|t| format!("a,{t},m,ok,0.5,,,,,,1"));
    let scratch = with_tables(&[("t.csv", &rows.join("\n"))]);
    for list in [
        "# mine\r\n8EJJ\r\n\r\n7ox2_h, 1abc\r\n",
        "note\tPDB ID\nx\tpdb_00008ejj\ny\t7OX2\nz\t1abc\n",
    ] {
        scratch.write("list.txt", list);
        assert!(scratch.run("report t.csv --subset list.txt --out out").err.contains("1abc"));
        scratch.expect("leaderboard", "method=a", &[("targets", 3.0)]);
    }
    scratch.refuses("t.csv --subset 1abc", "it names no target");
    scratch.refuses("t.csv --subset 8ejj,5.00E+03", "spreadsheet");
    scratch.refuses("t.csv --subset absent.txt", "cannot read absent.txt");
}

#[test]
fn a_second_report_replaces_the_first_and_nothing_else() {
    let scratch =
        with_tables(&[("a.csv", "a,t,m,ok,0.5,,,,,,1"), ("b.csv", "b,t,m,ok,0.3,,,,,,1")]);
    scratch.run("report a.csv b.csv --out out");
    scratch.write("out/notes.txt", "mine");
    scratch.write("out/head_to_head.svg", "retouched");
    scratch.run("report a.csv --out out");
    scratch.run("report a.csv --out fresh");
    let mut expected = scratch.texts("fresh");
    expected.extend(
        [("notes.txt", "mine"), ("head_to_head.svg", "retouched")]
            .map(|(n, t)| (n.into(), t.into())),
    );
    assert!(scratch.texts("out") == expected);

    assert!(scratch.exits(1, "report a.csv b.csv --out out").err.contains("head_to_head.svg"));
    assert!(scratch.texts("out") == expected);
}
