//! The site in Chromium, as a new user goes through it.

use abag::{
    base::Silent,
    report::{Leaderboard, Options, Scores},
    synthetic::Layout,
};
use serde_json::{Value, json};

use super::harness::{Site, bearer, files, zip};

/// Screenshots of every page go to `ABAG_TEST_SCREENSHOTS`, if that is set.
#[test]
#[ignore = "needs Chromium and Playwright"]
fn a_new_user_browses_downloads_uploads_publishes_and_compares() {
    let mut site = Site::prepared(12);
    site.start("");
    let theirs = bearer(&site.token_for("other-lab"));
    let references = zip(files(&site.scratch.path("bench/references")).into_iter().take(5));
    for (method, cutoff, archive) in [
        ("Docker", "2021-09-30", site.models("a", 9, Layout::Plain)),
        ("LateFold", "2040-01-01", site.models("b", 2, Layout::Plain)),
        ("Lookup", "2021-09-30", references),
    ] {
        let request = format!(
            "POST /api/v1/submissions?release=bench&version=2.0&method={method}&training_cutoff={cutoff}"
        );
        let id = site.send(&request, &theirs, &archive).id();
        super::harness::until(|| {
            (site.send(&format!("POST /api/v1/submissions/{id}/publish"), &theirs, b"").status
                == 200)
                .then_some(())
        });
    }
    site.scratch.write("models.zip", site.models("models", 1, Layout::AlphaFold3));
    site.scratch.write("token", &site.token);
    let seen =
        crate::support::oracle("site_browser.py", [site.url().into(), site.scratch.path("")]);

    let table = site.own_table("models.zip", "MyFold", 0);
    assert_eq!(std::fs::read_to_string(site.scratch.path("downloads/scores.csv")).unwrap(), table);
    let [fetched, archive] = ["downloads", "registry/archives/bench"]
        .map(|folder| std::fs::read(site.scratch.path(folder).join("bench-1.tar.gz")).unwrap());
    assert!(fetched == archive);
    let options = Options { release: Some(site.release()), ..Options::default() };
    let scores = Scores::read(&[site.scratch.path("MyFold.csv")], &options, &Silent).unwrap();
    let top = |budget: usize| {
        format!("{:.3}", Leaderboard::new(&scores, budget.try_into().ok()).standings[0].top.mean)
    };
    assert_eq!(
        serde_json::from_str::<Value>(&seen).unwrap(),
        json!({"all": top(0), "5": top(5), "1": top(1)})
    );
}
