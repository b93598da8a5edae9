//! `abag sync` from the live services' stand-in.

use std::{fs, process::Stdio, sync::mpsc};

use abag::{
    base::{PdbId, Silent},
    catalog::{Catalog, Lack},
    synthetic::{Case, Source, SourceFiles},
};
use itertools::Itertools;
use serde_json::json;

use crate::{
    services::{Archive, Fault, Request, Services},
    support::{Scratch, data, exits, oracle, rows},
    sync::{SYNC, SYNC_MIRROR, catalog, with_source},
};

const ALWAYS: std::ops::Range<usize> = 0..usize::MAX;
const BUILD: &str = "build --cutoff alphafold3 --out bench";
const IN_FULL: &str = "polymer_entities";

/// Generated entries, synced from files in `local` and served to `user`.
struct World {
    local: Scratch,
    files: SourceFiles,
    services: Services,
    user: Scratch,
}

impl World {
    fn new(prior: usize) -> Self {
        let (local, files) =
            with_source(Source { prior, prior_structures: 2, ..Source::default() });
        local.run(SYNC);
        let services = Services::start(Archive::of(&catalog(&local)));
        Self { local, files, services, user: Scratch::new() }
    }

    #[track_caller]
    fn exits(&self, code: i32, words: &str) -> crate::support::Printed {
        self.services.exits(&self.user, code, words)
    }

    fn candidate(&self, index: usize) -> PdbId {
        self.files.planted[index].pdb.clone()
    }

    fn fetch(&self, ids: &[PdbId]) -> Result<(), String> {
        let (url, rate) = (self.services.url(), 100_000.try_into().unwrap());
        let files = format!("{url}/download");
        let (sabdab, rcsb, archive) = (url.clone(), url.clone(), url);
        let services = abag::catalog::Services {
            sabdab,
            rcsb,
            files,
            archive,
            rate,
            retries: 0,
            ..Default::default()
        };
        services
            .fetch_coordinates(self.user.path("catalog.sqlite"), ids, &Silent)
            .map(drop)
            .map_err(|error| error.to_string())
    }

    /// Everything but the candidate that SAbDab will list next week.
    fn synced_but(&self, late: &PdbId) -> Catalog {
        self.services.state().archive.held(late).listed = false;
        self.exits(0, "sync");
        self.services.state().archive.held(late).listed = true;
        self.services.requests();
        catalog(&self.user)
    }

    #[track_caller]
    fn assert_whole(&self) {
        let essence = |catalog: Catalog| {
            let chains = |entry: &abag::catalog::Entry| {
                entry
                    .chains
                    .iter()
                    .map(|chain| (chain.id.clone(), chain.sequence.clone(), chain.domains.clone()))
                    .collect_vec()
            };
            catalog
                .entries()
                .iter()
                .map(|entry| {
                    (entry.id.clone(), entry.date(), entry.instances.clone(), chains(entry))
                })
                .collect_vec()
        };
        assert_eq!(essence(catalog(&self.user)), essence(catalog(&self.local)));
    }
}

fn count(requests: &[Request], pattern: &str) -> usize {
    requests.iter().filter(|request| request.text.contains(pattern)).count()
}

#[test]
fn a_live_sync_matches_the_local_one_and_later_ones_fetch_only_changes() {
    let world = World::new(20);
    let (late, revised) = (world.candidate(0), world.candidate(1));
    world.synced_but(&late);
    world.fetch(std::slice::from_ref(&revised)).unwrap();
    world.services.state().archive.held(&revised).revision += 1;
    assert!(world.exits(0, "sync").out.contains("Entries fetched: 2. Files downloaded: 1."));
    world.assert_whole();
    assert_eq!(
        fs::read_dir(world.user.path("catalog.sqlite.files/structures")).unwrap().count(),
        1
    );
    let [live, local] = [&world.user, &world.local]
        .map(|scratch| catalog(scratch).entry(&revised).unwrap().structure().unwrap());
    assert_eq!(live, local);

    world.services.requests();
    assert!(
        world
            .exits(0, "sync")
            .out
            .contains("Entries fetched: 0. Files downloaded: 0. Requests: 3 ")
    );
    let agent = format!("user-agent: abag/{}", env!("CARGO_PKG_VERSION"));
    assert!(world.services.requests().iter().all(|request| request.headers.contains(&agent)));
    assert!(world.exits(0, "status").out.contains("as of Wed 11 Nov 2026"));
}

#[track_caller]
fn assert_same_targets(live: &Scratch, local: &Scratch) {
    let hashes = |scratch: &Scratch| {
        let release = abag::release::Release::open(scratch.path("bench")).unwrap();
        release
            .targets()
            .iter()
            .map(|target| (target.id.clone(), target.hash.clone()))
            .collect_vec()
    };
    assert!(!hashes(local).is_empty());
    assert_eq!(hashes(live), hashes(local));
}

#[test]
fn a_cold_build_syncs_by_itself_and_downloads_only_what_passes_the_cheap_rules() {
    let world = World::new(20);
    world.local.run(&format!("{BUILD} --offline"));
    world.exits(1, &format!("{BUILD} --offline"));
    world.services.fail(".cif.gz", 2..3, Fault::reply(500, ""));
    world.exits(1, &format!("{BUILD} --allow-incomplete"));
    assert!(!world.user.path("bench").exists());
    world.exits(0, BUILD);
    assert_same_targets(&world.user, &world.local);
    let requests = world.services.requests();
    for planted in &world.files.planted {
        let fails_early = matches!(
            planted.case,
            Case::Leak | Case::PoorResolution | Case::Nmr | Case::Unbound | Case::PeptideAntigen
        );
        assert_eq!(
            count(&requests, &format!("{}.cif", planted.pdb)) == 0,
            fails_early,
            "{planted:?}"
        );
    }
    world.exits(0, "build --cutoff 2021-09-30 --out again");
    assert!(world.services.requests().is_empty());
}

#[test]
fn a_sync_with_a_cutoff_prepares_an_offline_build_that_can_be_moved() {
    let (world, elsewhere) = (World::new(20), Scratch::new());
    let folder = world.user.path("mine");
    fs::create_dir(&folder).unwrap();
    let name = format!("{}.cif", world.candidate(0));
    fs::copy(world.files.structures.join(&name), folder.join(&name)).unwrap();
    world.exits(0, "sync --cutoff alphafold3 --structures mine");
    assert_eq!(count(&world.services.requests(), &name), 0);
    for name in ["catalog.sqlite", "catalog.sqlite.files"] {
        fs::rename(world.user.path(name), elsewhere.path(name)).unwrap();
    }
    for scratch in [&elsewhere, &world.local] {
        scratch.run(&format!("{BUILD} --offline"));
    }
    assert_same_targets(&elsewhere, &world.local);
}

/// With `--nocapture` it prints the traffic that `docs/catalogue.md` gives.
#[test]
#[ignore = "needs the real data"]
fn a_cold_build_from_the_served_mirror_has_the_local_targets() {
    let (local, user) = (Scratch::new(), Scratch::new());
    local.run(SYNC_MIRROR);
    local.run(&format!("{BUILD} --offline --allow-incomplete"));
    let mut archive = Archive::of(&catalog(&local));
    for row in rows(data("mirror/summary.tsv.gz")) {
        let resolution = row["resolution"].parse().ok();
        archive.held(&row["pdb"].parse().unwrap()).stand_in = (row["method"].clone(), resolution);
    }
    let services = Services::start(archive);
    let traffic = |words| {
        services.exits(&user, 0, words);
        let requests = services.requests();
        for pattern in ["", "/api/", "holdings", "graphql", IN_FULL, ".cif.gz"] {
            let bytes: usize =
                requests.iter().filter(|r| r.text.contains(pattern)).map(|r| r.reply_bytes).sum();
            println!("{words}: {pattern:?} {} requests, {bytes} bytes", count(&requests, pattern));
        }
        requests
    };
    traffic(BUILD);
    assert_same_targets(&user, &local);
    let unchanged = traffic("sync");
    assert_eq!(count(&unchanged, IN_FULL) + count(&unchanged, "all-summary"), 0);
}

#[test]
fn each_fault_is_named_and_leaves_the_last_good_catalogue() {
    let world = World::new(20);
    let before = world.synced_but(&world.candidate(0));
    let page = "<!doctype html><html><title>SAbDab2</title></html>";
    let rows =
        |bytes: Vec<u8>| bytes.split_inclusive(|&b| b == b'\n').take(9).collect_vec().concat();
    let half = |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec();
    let partial = r#"{"data":{"entries":[]},"errors":[{"message":"shard down"}]}"#;
    for (pattern, fault, cause) in [
        ("all-summary", Fault::reply(200, page), "a web page, not data"),
        ("all-summary", Fault::Hangup, "was cut off"),
        ("all-summary", Fault::Edit(rows), "was cut off: it has 8 rows"),
        (
            "all-summary",
            Fault::Edit(|bytes| bytes[..bytes.len() - 12].to_vec()),
            "its last row lacks cells",
        ),
        ("all-summary", Fault::reply(200, "PDB,heavy,light\n1abc,H,L\n"), "unknown layout"),
        (
            "all-summary",
            Fault::reply(404, r#"{"detail":"No such route"}"#),
            r#"not found (404): {"detail""#,
        ),
        ("stats", Fault::reply(404, page), "under maintenance"),
        ("annotations", Fault::Edit(half), "was cut off"),
        ("annotations", Fault::reply(403, "no"), "refused the request (403): no"),
        ("holdings", Fault::Edit(half), "was cut off"),
        ("holdings", Fault::reply(500, ""), "the server failed (500)"),
        ("graphql", Fault::reply(429, ""), "limits the rate of requests (429)"),
        ("graphql", Fault::reply(200, r#"{"data":{"entries":null}}"#), "it knows none of the"),
        (IN_FULL, Fault::reply(200, partial), "the GraphQL query failed: shard down"),
        (IN_FULL, Fault::reply(200, r#"{"data":{"entries":[null]}}"#), "left out 1 entries"),
        (IN_FULL, Fault::Stall(mpsc::channel().0), "did not answer in time"),
    ] {
        let timeout = if matches!(fault, Fault::Stall(_)) { "--timeout 2" } else { "" };
        world.services.fail(pattern, ALWAYS, fault);
        let error = world.exits(1, &format!("sync {timeout}")).err;
        assert!(error.contains(cause), "{pattern}: {error}");
        let after = catalog(&world.user);
        assert_eq!(
            (after.entries(), after.sources()),
            (before.entries(), before.sources()),
            "{cause}"
        );
    }
    world.services.mend();
    world.exits(0, "sync");
    world.assert_whole();
}

#[test]
fn passing_faults_are_tried_again_and_lasting_ones_are_not() {
    let world = World::new(20);
    for (fault, code, tries) in [
        (Fault::reply(404, "{}"), 1, 1),
        (Fault::reply(429, ""), 0, 4),
        (Fault::reply(503, ""), 0, 4),
    ] {
        world.services.fail("stats", 0..3, fault);
        world.exits(code, "sync --retries 3");
        assert_eq!(count(&world.services.requests(), "stats"), tries);
    }
    world.services.fail("holdings", 0..1, Fault::Hangup);
    assert!(world.exits(0, "sync --retries 1").err.contains("trying again"));
    world.assert_whole();
}

#[test]
fn a_missing_file_is_told_from_a_failing_server() {
    let world = World::new(20);
    world.exits(0, "sync");
    let ids = (0..5).map(|index| world.candidate(index)).collect_vec();
    let lacks = || {
        ids.iter()
            .map(|id| catalog(&world.user).entry(id).unwrap().lacks_coordinates())
            .collect_vec()
    };
    for (fault, cause) in [
        (Fault::reply(404, "<html>"), "404 to every file"),
        (Fault::reply(500, ""), "failed (500)"),
        (Fault::reply(200, "<html>"), "web page"),
        (Fault::reply(200, "{}"), "unknown layout"),
        (Fault::Edit(|bytes| bytes[..bytes.len() - 9].to_vec()), "cut off"),
    ] {
        world.services.fail(".cif.gz", ALWAYS, fault);
        assert!(world.fetch(&ids).unwrap_err().contains(cause), "{cause}");
        assert_eq!(lacks(), [Some(Lack::Unsynced); 5]);
    }
    world.services.fail(&format!("{}.cif", ids[0]), ALWAYS, Fault::reply(404, "<html>"));
    world.fetch(&ids[..4]).unwrap();
    world.services.fail(".cif.gz", ALWAYS, Fault::reply(404, "<html>"));
    assert!(world.fetch(&ids).unwrap_err().contains("404 to every file"));
    assert_eq!(lacks(), [Some(Lack::Absent), None, None, None, Some(Lack::Unsynced)]);
}

#[test]
fn obsolete_entries_stay_and_their_successors_take_their_dates() {
    let world = World::new(20);
    let [old, undated] = [0, 1].map(|index| catalog(&world.local).entries()[index].clone());
    let successors = [0, 1, 2].map(|index| world.candidate(index));
    let mut state = world.services.state();
    state.archive.held(&undated.id).listed = false;
    for (id, removal) in [
        (old.id.as_str(), json!({"superseded_by": successors[0]})),
        (undated.id.as_str(), json!({"superseded_by": [successors[1]]})),
        ("1abc", json!({"superseded_by": "2ABC", "release_date": "1999-03-03T00:00:00+0000"})),
        ("2abc", json!({"superseded_by": [successors[2]], "release_date": "2005-03-02"})),
    ] {
        state.archive.removed.insert(id.to_uppercase(), removal);
    }
    drop(state);
    world.exits(0, "sync");
    let synced = catalog(&world.user);
    let kept = synced.entry(&old.id).unwrap();
    assert_eq!(
        (&kept.obsoleted_by, &kept.chains[0].sequence),
        (&Some(successors[..1].to_vec()), &old.chains[0].sequence)
    );
    let dates = successors.map(|id| synced.entry(&id).unwrap().released());
    assert_eq!(dates, [old.released(), undated.released(), "1999-03-03".parse().ok()]);
}

#[test]
fn a_killed_sync_shows_nothing_and_the_next_resumes() {
    // Five batches, of which the last starts only once another is saved.
    let world = World::new(220);
    let (sender, stalled) = mpsc::channel();
    world.services.fail(IN_FULL, 4..usize::MAX, Fault::Stall(sender));
    let mut child = world.services.command(&world.user, "sync").spawn().unwrap();
    stalled.recv().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(catalog(&world.user).is_empty());
    world.services.mend();
    world.services.requests();
    world.exits(0, "sync");
    assert!((1..5).contains(&count(&world.services.requests(), IN_FULL)));
    world.assert_whole();
}

#[test]
fn syncs_at_once_take_turns() {
    let world = World::new(20);
    let start = |_| {
        world.services.command(&world.user, "sync --quiet").stdout(Stdio::null()).spawn().unwrap()
    };
    for mut child in [(); 3].map(start) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(count(&world.services.requests(), IN_FULL), 1);
    world.assert_whole();
}

#[test]
fn a_proxy_is_used_and_offline_means_no_request() {
    let world = World::new(20);
    let proxy = Services::start(Archive::of(&catalog(&world.local)));
    let mut command = world.services.command(&world.user, "sync");
    command.env("HTTP_PROXY", proxy.url()).env_remove("NO_PROXY").env_remove("no_proxy");
    exits(0, command);
    world.services.exits(&world.local, 0, SYNC);
    assert!(world.services.requests().is_empty() && !proxy.requests().is_empty());
}

#[test]
#[ignore = "needs the real data and graphql-core"]
fn every_query_fits_the_recorded_schema() {
    let world = World::new(20);
    world.exits(0, "sync");
    let requests = world.services.requests();
    let bodies = requests.iter().filter_map(|request| request.text.strip_prefix("/graphql "));
    let wrong = r#"{"query": "{ entry(entry_id: \"1ABC\") { no_such_field } }"}"#;
    let sent = world.user.write("sent.jsonl", bodies.chain([wrong]).join("\n"));
    let verdicts = oracle(
        "graphql_schema.py",
        [data("service-replies/rcsb/graphql_introspection.2026-04.json.gz"), sent],
    );
    assert_eq!(
        verdicts.lines().collect_vec(),
        ["valid", "valid", "Cannot query field 'no_such_field' on type 'CoreEntry'."]
    );
}

#[test]
#[ignore = "needs the real data"]
fn recorded_failures_are_told_apart() {
    let world = World::new(20);
    for (pattern, status, name, cause) in [
        ("all-summary", 200, "sabdab2/old-url-app-page.trimmed.html", "a web page, not data"),
        ("stats", 404, "sabdab2/pdb_not_found.404.json", "No PDB entry found"),
        (
            "graphql",
            200,
            "rcsb/graphql_undefined_field.200.json",
            "the GraphQL query failed: Validation error",
        ),
        ("graphql", 404, "rcsb/rest_entry_not_found.404.json", "No data found"),
        ("holdings", 404, "rcsb/download_not_found.404.html", "not found (404), in a web page"),
    ] {
        world.services.fail(
            pattern,
            ALWAYS,
            Fault::reply(status, fs::read(data(&format!("service-replies/{name}"))).unwrap()),
        );
        assert!(world.exits(1, "sync").err.contains(cause), "{name}");
    }
}
