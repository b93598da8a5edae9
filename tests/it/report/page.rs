//! The page and its figures.

use std::process::Command;

use super::generated;
use crate::support::{Scratch, rows};

const HOSTILE: [&str; 3] = ["<script>console.error(1)</script>", "=1+1", "../{{ x }}&amp;'"];

#[test]
fn every_figure_has_its_numbers_and_every_link_its_file() {
    let scratch = Scratch::new();
    scratch.write("t.csv", generated(&["a", "b"], 30, 25));
    let printed = scratch.run("report t.csv --out out").out;
    assert!(printed.contains("It leads b by") && printed.contains("Ranking loses"), "{printed}");
    let files = scratch.texts("out");
    let figures: Vec<&str> = files.keys().filter_map(|name| name.strip_suffix(".svg")).collect();
    let expected = "by_kind cdr_rmsd confidence distribution_a distribution_b epitope head_to_head \
                    leaderboard ranker_agreement rankers sampling_curves sampling_overview seeds \
                    spread success_capri success_dockq";
    assert_eq!(figures.join(" "), expected);
    assert!(figures.iter().all(|name| !rows(scratch.path(format!("out/{name}.csv"))).is_empty()));
    for link in
        files["index.html"].split("href=\"").skip(1).filter_map(|rest| rest.split('"').next())
    {
        assert!(link.starts_with('#') || link == "data:," || files.contains_key(link), "{link}");
    }
    assert!(files["index.html"].contains("ae_confidence *"));
    assert!(files["sampling.csv"].starts_with("method,ranker,replacement,k,dockq\n"));
}

#[test]
fn the_least_of_tables_give_a_sensible_page() {
    for (rows, sentence) in [
        ("a,t,ok,0.5,", "random model of a has a mean DockQ of 0.500 on 1 target."),
        ("a,t,ok,0.5,1\na,u,ok,0.1,2", "ranking loses nothing"),
        ("a,t,ok,0.5,\na,t,ok,0.1,", "a perfect one would give 0.500"),
        ("a,t,ok,0.5,7\na,t,ok,0.1,7", "Ranking loses 0.200"),
        ("a,t,ok,0,0\na,t,ok,0,0\nb,t,ok,0,0", "It ties with b on every target."),
        ("a,t,missing,,\nb,u,unreadable,,", "mean DockQ of 0.000"),
        ("a,t,ok,1,1e308\na,t,ok,0,-1e308\na,u,ok,1,1e-320", "mean DockQ of 1.000"),
    ] {
        let scratch = Scratch::new();
        scratch.write("t.csv", format!("method,target,status,dockq,confidence\n{rows}\n"));
        scratch.run("report t.csv --out out");
        let files = scratch.texts("out");
        assert!(files["index.html"].contains(sentence), "{rows}");
        let has_no_number =
            |text: &String| text.contains(",NaN") || text.contains(">NaN") || text.contains(",inf");
        assert!(!files.values().any(has_no_number), "{rows}");
    }
}

#[test]
fn names_stay_text() {
    let scratch = Scratch::new();
    scratch.write(
        "t.csv",
        generated(&HOSTILE, 6, 10).replace("8x01_h", "@<b>").replace("paired", "+<b>"),
    );
    scratch.run("report t.csv --out out");
    for (name, text) in scratch.texts("out") {
        if name.ends_with(".csv") {
            for cell in rows(scratch.path("out").join(&name)).iter().flat_map(|row| row.values()) {
                assert!(!cell.starts_with(['=', '+', '@']), "{name}: {cell}");
            }
        } else {
            assert_eq!(
                text.matches("<script").count(),
                usize::from(name == "index.html"),
                "{name}"
            );
            assert!(
                !text.contains("<b>,") && !text.contains("@<b>") && !text.contains("+<b>"),
                "{name}"
            );
        }
    }
    assert_eq!(scratch.row("leaderboard", "method='=1+1")["targets"], "6");
}

/// Under this policy, any request is an error on the console.
const NO_REQUESTS: &str = "<head><meta http-equiv=\"Content-Security-Policy\" content=\"default-src \
                           'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">";

/// Uses the page as a reader would, and logs one line about what it saw.
const READER: &str = r##"<script>
const table = document.getElementById("target-table"), rows = () => [...table.tBodies[0].rows];
const last = () => rows().map((row) => Number(row.lastChild.textContent)).filter(isFinite);
table.tHead.rows[0].lastChild.click();
const sorted = last().every((value, i, all) => i === 0 || all[i - 1] >= value);
const filter = document.querySelector("[data-filter]");
filter.value = "8X0 paired";
filter.dispatchEvent(new Event("input"));
const shown = rows().filter((row) => !row.hidden).length;
const leader = document.querySelector("#leaderboard td").textContent;
document.querySelectorAll("details").forEach((fold) => (fold.open = true));
const inside = (text) => {
  const [own, frame] = [text, text.closest("svg")].map((part) => part.getBoundingClientRect());
  return !text.textContent || (own.left >= frame.left - 1 && own.right <= frame.right + 1);
};
const cut = [...document.querySelectorAll("svg text")].filter((text) => !inside(text)).length;
const fits = document.documentElement.scrollWidth <= innerWidth;
console.log(`sorted ${sorted}, shown ${shown}, cut ${cut}, fits ${fits}, leader ${leader}`);
</script></body>"##;

#[test]
#[ignore = "needs Chromium"]
fn chromium_opens_sorts_and_filters_the_page_with_no_error_and_no_request() {
    let scratch = Scratch::new();
    scratch.write("t.csv", generated(&HOSTILE, 40, 25));
    scratch.run("report t.csv --out out");
    let page = scratch.texts("out")["index.html"].replace("<head>", NO_REQUESTS);
    let page = scratch.write("alone.html", page.replace("</body>", READER));
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    for width in [1280, 500] {
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
                     --disable-background-networking --disable-component-update \
                     --enable-logging=stderr --dump-dom";
        let output = Command::new("chromium")
            .args(flags.split_whitespace().chain(is_root.then_some("--no-sandbox")))
            .arg(format!("--window-size={width},900"))
            .arg(format!("--user-data-dir={}", scratch.path(format!("profile{width}")).display()))
            .arg(&page)
            .output()
            .expect("chromium is on the PATH");
        let log = String::from_utf8_lossy(&output.stderr);
        let console: Vec<&str> = log.lines().filter(|line| line.contains("CONSOLE")).collect();
        let expected = format!("sorted true, shown 3, cut 0, fits true, leader {}", HOSTILE[0]);
        assert!(console.len() == 1 && console[0].contains(&expected), "{log}");
    }
}
