//! The leaderboard's numbers and rules.

use std::num::NonZeroUsize;

use abag::{
    base::Silent,
    report::{Leaderboard, Options, Scores},
    synthetic::Layout,
};
use serde_json::json;

use super::harness::{RELEASE, Site, bearer, zip};

fn published(site: &Site, query: &str, archive: &[u8]) -> String {
    let request = format!("POST /api/v1/submissions?release=bench@1&version=1&{query}");
    let id = site.send(&request, &bearer(&site.token), archive).id();
    site.finished(&id);
    site.call(&format!("POST /api/v1/submissions/{id}/publish")).id()
}

#[test]
fn the_numbers_are_those_of_score_and_report() {
    let site = Site::running("");
    let ids = [("a", 1), ("b", 4)].map(|(name, seed)| {
        let id = published(
            &site,
            &format!("method={name}&training_cutoff=alphafold3"),
            &site.models(name, seed, Layout::Plain),
        );
        assert_eq!(site.table(&id), site.own_table(name, name, 0));
        id
    });
    let options = Options { release: Some(site.release()), ..Options::default() };
    let scores =
        Scores::read(&["a.csv", "b.csv"].map(|name| site.scratch.path(name)), &options, &Silent)
            .unwrap();
    for budget in [1, 5, 25, 200] {
        let expected = Leaderboard::new(&scores, NonZeroUsize::new(budget));
        let board = site.get(&format!("{RELEASE}/leaderboard?budget={budget}")).json();
        for (place, standing) in expected.standings.iter().enumerate() {
            let found = &board["ranked"][place];
            assert_eq!(
                (&found["standing"], &found["rank"], &found["flags"]),
                (&json!(standing), &json!(place + 1), &json!([]))
            );
            // Each target has four models.
            assert_eq!(standing.short_targets, if budget > 4 { 3 } else { 0 });
        }
        let pair = site
            .get(&format!("/api/v1/compare?first={}&second={}&budget={budget}", ids[1], ids[0]))
            .json();
        assert_eq!(
            (&pair["top"], &pair["best"]),
            (&json!(expected.top_comparisons[0]), &json!(expected.best_comparisons[0]))
        );
    }
    site.get(&format!("{RELEASE}/leaderboard?budget=7")).is(400, "one of [1, 5, 25, 200]");
}

#[test]
fn a_late_cutoff_is_listed_apart_and_a_copied_reference_is_flagged() {
    let site = Site::running("");
    let (release, models) = (site.release(), site.models("models", 1, Layout::Plain));
    let first = release.targets().iter().map(|target| target.released).min().unwrap();
    let before = published(
        &site,
        &format!("method=before&training_cutoff={}", first.pred_opt().unwrap()),
        &models,
    );
    let on = published(&site, &format!("method=on&training_cutoff={first}"), &models);
    let target = &release.targets()[0];
    let copy = zip([(
        target.reference_path(),
        std::fs::read(release.dir().join(target.reference_path())).unwrap(),
    )]);
    let copied = published(&site, "method=copy&training_cutoff=2021-09-30", &copy);

    let board = site.get(&format!("{RELEASE}/leaderboard")).json();
    let find = |list: &str, id: &str| {
        board[list].as_array().unwrap().iter().find(|place| place["id"] == id)
    };
    assert!(find("ranked", &before).is_some() && find("ranked", &on).is_none());
    assert_eq!(find("apart", &on).unwrap()["rank"], json!(null));
    let copied = find("ranked", &copied).unwrap();
    assert_eq!(copied["flags"][0]["kind"], "near_reference");
    // The two targets that it lacks stay in the mean.
    assert!((copied["standing"]["top"]["mean"].as_f64().unwrap() - 1.0 / 3.0).abs() < 1e-6);
    let page = site.get("/releases/bench/1/leaderboard");
    ["self-reported", "Listed apart", "near the reference", "2 missing"]
        .iter()
        .for_each(|words| page.is(200, words));
}

#[test]
#[ignore = "needs the real data"]
fn real_predictors_are_not_flagged() {
    for (table, columns, ranker) in [
        ("fromm_af3_models", [("target", "complex_id"), ("model", "sample")], "-pae_mean"),
        ("af3_abnb_models", [("target", "PDB_short"), ("model", "AF3_PDB")], "Rank"),
    ] {
        let columns = columns.map(|(ours, theirs)| (ours.into(), theirs.into())).into();
        let options =
            Options { columns, rank_by: vec![ranker.parse().unwrap()], ..Options::default() };
        let scores = Scores::read(
            &[crate::support::data(&format!("scores/{table}.csv.gz"))],
            &options,
            &Silent,
        );
        assert_eq!(abag::report::Entrant::all(&scores.unwrap(), &[None])[0].flags(), []);
    }
}
