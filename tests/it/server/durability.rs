//! Kills, stops, full disks and stored states.

use std::{fs, path::Path, process::Command};

use abag::synthetic::Layout;

use super::harness::{RELEASE, Site, files, until, zip};

/// Enough copies of some models that scoring can be caught in the middle.
fn many_models(site: &Site) -> Vec<u8> {
    site.models("models", 1, Layout::Plain);
    let models = files(&site.scratch.path("models"));
    let models = models.iter().filter(|(name, _)| name.ends_with(".cif"));
    let archive = zip(itertools::iproduct!(0..25, models)
        .map(|(copy, (name, bytes))| (format!("{copy}/{name}"), bytes)));
    site.scratch.write("many.zip", &archive);
    archive
}

fn catch_scoring(site: &Site, id: &str) {
    let caught = until(|| Some(site.status(id)).filter(|found| found["status"] != "queued"));
    assert_eq!(caught["status"], "scoring");
}

#[test]
fn after_a_kill_each_acknowledged_submission_is_scored_exactly_once() {
    let mut site = Site::running("--threads 1");
    let (large, small) = (many_models(&site), site.models("small", 2, Layout::Plain));
    let first = site.upload("first", &large).id();
    let second = site.upload("second", &small).id();
    until(|| {
        site.status(&first)["progress"]["name"].as_str().filter(|&name| name == "Scoring").map(drop)
    });
    site.kill();
    assert!(!site.log().contains("\"scored\""));

    site.start("");
    assert_eq!(site.upload("first", &large).id(), first);
    assert_eq!(site.table(&first), site.own_table("many.zip", "first", 0));
    assert_eq!(site.table(&second), site.own_table("small", "second", 0));
    site.kill();
    site.start("");
    assert_eq!(site.call("GET /api/v1/submissions").json().as_array().unwrap().len(), 2);
    site.get("/api/v1/health").is(200, "\"pending\":0");
    assert_eq!((site.log().matches("\"scored\"").count(), site.uploads()), (2, 2));
}

#[cfg(unix)]
#[test]
fn a_stop_or_a_withdrawal_during_scoring_is_clean() {
    let mut site = Site::running("--threads 1");
    let archive = many_models(&site);
    let withdrawn = site.upload("withdrawn", &archive).id();
    catch_scoring(&site, &withdrawn);
    site.call(&format!("DELETE /api/v1/submissions/{withdrawn}")).is(200, "withdrawn");
    let kept = site.upload("kept", &archive).id();
    catch_scoring(&site, &kept);
    assert!(!site.scratch.path("registry.state/submissions").join(&withdrawn).exists());

    let mut process = site.process.take().unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill {}", process.id())])
            .status()
            .unwrap()
            .success()
    );
    assert!(process.wait().unwrap().success() && site.log().contains("stopped"));
    site.start("");
    assert_eq!(site.table(&kept).lines().count(), 301);
    assert_eq!(site.status(&withdrawn)["status"], "withdrawn");
}

#[test]
fn uploads_leave_room_on_the_disk() {
    let site = Site::running("--min-free 100000T");
    site.upload("m", b"any").is(507, "disk is full");
    site.get("/api/v1/health").is(200, "\"has_room\":false");
}

#[test]
#[ignore = "needs Linux's unshare, to mount a small disk that only the server sees"]
fn a_full_disk_refuses_uploads_and_loses_nothing_accepted() {
    let mut site = Site::prepared(3);
    let script = "mkdir disk && mount -t tmpfs -o size=64m none disk && cp -r registry.state disk/state && \
                  exec \"$0\" serve --registry registry --state disk/state --listen 0 --min-free 0 --threads 1";
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_abag")]);
    command.current_dir(site.scratch.path(""));
    site.launch(command);
    let (large, small) = (many_models(&site), site.models("small", 2, Layout::Plain));
    let ids = [site.upload("first", &large).id(), site.upload("second", &small).id()];

    let filler = format!("/proc/{}/cwd/disk/filler", site.process.as_ref().unwrap().id());
    assert_eq!(
        fs::write(&filler, vec![1; 64 << 20]).unwrap_err().kind(),
        std::io::ErrorKind::StorageFull
    );
    site.upload("third", &large).is(507, "disk is full");
    until(|| site.log().contains("\"ERROR\"").then_some(()));
    site.get("/releases/bench/1/leaderboard").is(200, "self-reported");

    fs::remove_file(filler).unwrap();
    assert_eq!(site.table(&ids[0]), site.own_table("many.zip", "first", 0));
    assert_eq!(site.table(&ids[1]), site.own_table("small", "second", 0));
    site.upload("third", &small).is(202, "");
}

#[test]
fn a_stored_state_of_format_1_opens_and_a_newer_one_is_named() {
    let mut site = Site::prepared(3);
    fs::remove_dir_all(site.scratch.path("registry.state")).unwrap();
    for (name, bytes) in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/site-1"))
    {
        site.scratch.write(&format!("registry.state/{name}"), bytes);
    }
    // It has the hash of this token, one published submission, and one that waits. The release and
    // the models are made anew.
    site.token = "stored".into();
    let database =
        rusqlite::Connection::open(site.scratch.path("registry.state/state.sqlite")).unwrap();
    let update = "UPDATE submission SET content_hash = ?";
    database.execute(update, [&site.release().manifest().content_hash]).unwrap();
    let waiting = "SELECT id FROM submission WHERE status != 'scored'";
    let waiting: String = database.query_row(waiting, [], |row| row.get(0)).unwrap();
    let upload = site.models("models", 1, Layout::Plain);
    site.scratch.write(&format!("registry.state/submissions/{waiting}/upload.zip"), upload);
    site.start("");
    let own = site.call("GET /api/v1/submissions").json();
    let published = own[1]["id"].as_str().unwrap();
    assert_eq!(site.get(&format!("{RELEASE}/leaderboard")).json()["ranked"][0]["id"], published);
    assert_eq!(site.finished(&waiting)["status"], "scored");
    site.call(&format!("GET /compare?first={waiting}&second={published}")).is(200, "leads by");

    site.kill();
    database.pragma_update(None, "user_version", 2).unwrap();
    assert!(site.scratch.exits(1, "serve --registry registry --listen 0").err.contains("format 2"));
}
