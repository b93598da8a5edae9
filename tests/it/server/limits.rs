//! Each limit, and archives and uploads that are not as they should be.

use std::{io::Write, net::Shutdown};

use abag::synthetic::Layout;

use super::harness::{Reply, STATED, Site, bearer, files, until, zip};

fn begin_upload(site: &Site, framing: &str) -> std::net::TcpStream {
    let request = format!("POST /api/v1/submissions?{STATED}&method=m");
    site.begin(&request, &format!("{}{framing}\r\n", bearer(&site.token)))
}

#[test]
fn size_unpacked_size_and_file_count_are_limited() {
    let site = Site::running("--max-upload 100K --max-unpacked 1M --max-files 10");
    Reply::read(begin_upload(&site, "Content-Length: 9999999999\r\nExpect: 100-continue"))
        .is(413, "limit of 100 KiB");
    let mut unannounced = begin_upload(&site, "Transfer-Encoding: chunked");
    unannounced.write_all(&[b"20000\r\n", &[0; 0x20000][..], b"\r\n0\r\n\r\n"].concat()).unwrap();
    Reply::read(unannounced).is(413, "limit of 100 KiB");

    let zeros = vec![0; 2 << 20];
    site.upload("m", &zip([("a.cif", &zeros)])).is(413, "10 files or 1 MiB");
    site.upload("m", &zip([("a.zip", zip([("a.cif", &zeros)]))])).is(413, "1 MiB");
    site.upload("m", &zip([("a.cif", zstd::encode_all(&zeros[..], 1).unwrap())])).is(413, "1 MiB");
    site.upload("m", &zip((0..11).map(|n| (format!("{n}.cif"), "")))).is(413, "10 files");
    assert_eq!(site.uploads(), 0);
    site.upload("m", &zip((0..10).map(|n| (format!("{n}.cif"), "")))).is(202, "");
}

#[test]
fn the_rate_is_limited_for_each_owner() {
    let site = Site::running("--max-rate 2");
    (0..3).for_each(|_| {
        site.call(&format!("POST /api/v1/submissions/check?{STATED}&method=m")).is(204, "")
    });
    (0..2).for_each(|_| site.upload("m", b"no archive").is(422, "not a whole zip or tar"));
    let third = site.upload("m", b"no archive");
    third.is(429, "2 uploads an hour");
    assert!(third.head.contains("retry-after: "));
    let theirs = bearer(&site.token_for("theirs"));
    site.send(&format!("POST /api/v1/submissions/check?{STATED}&method=m"), &theirs, b"")
        .is(204, "");
}

#[test]
fn an_upload_holds_a_place_in_the_queue_until_it_is_cut_off() {
    let site = Site::running("--max-queue 1 --max-stall 600");
    let models = site.models("models", 1, Layout::Plain);
    let mut half = begin_upload(&site, &format!("Content-Length: {}", models.len()));
    half.write_all(&models[..models.len() / 2]).unwrap();
    until(|| (site.uploads() == 1).then_some(()));
    site.upload("m", &models).is(503, "queue is at its limit of 1");

    half.shutdown(Shutdown::Write).unwrap();
    until(|| (site.uploads() == 0).then_some(()));
    site.call("GET /api/v1/submissions").is(200, "[]");
    site.upload("m", &models[..models.len() / 2]).is(422, "not a whole zip");
    site.upload("m", &models).is(202, "");
}

#[test]
fn a_stalled_or_trickling_upload_is_dropped() {
    let site = Site::running("--max-stall 1");
    Reply::read(begin_upload(&site, "Content-Length: 1000")).is(408, "stalled");
    let mut trickle = begin_upload(&site, "Content-Length: 1000000");
    until(|| {
        (site.log().matches("408").count() > 1 || trickle.write_all(b"x").is_err()).then_some(())
    });
    until(|| (site.uploads() == 0).then_some(()));
}

#[test]
fn no_name_or_link_in_an_archive_reaches_outside() {
    let site = Site::running("");
    site.models("models", 1, Layout::Plain);
    let (name, model) = files(&site.scratch.path("models")).swap_remove(0);
    let (target, outside) =
        (name.split('/').next().unwrap(), site.scratch.path("models").join(&name));
    let mut tar = tar::Builder::new(Vec::new());
    for (index, kind) in [tar::EntryType::Symlink, tar::EntryType::Link].into_iter().enumerate() {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(kind);
        header.set_size(0);
        tar.append_link(&mut header, format!("{target}/link{index}.cif"), &outside).unwrap();
    }
    // A hidden folder's files would be passed over, and the scratch folder is one.
    let elsewhere = tempfile::TempDir::with_prefix("elsewhere").unwrap();
    let escapes =
        ["../../../escaped.cif".into(), elsewhere.path().join("a.cif").display().to_string()];
    let marked_up = format!("{target}/<script>alert(1)<\\script>.cif");
    let models = escapes.into_iter().chain([marked_up]).map(|name| (name, model.clone()));
    let archive = zip(models.chain([("links.tar".into(), tar.into_inner().unwrap())]));

    let id = site.upload("%3D%3Cscript%3Ealert(2)", &archive).id();
    let rows = crate::support::parse_rows(&site.table(&id));
    let links = rows.iter().filter(|row| row["model"].contains("link"));
    assert_eq!(links.map(|row| &row["status"]).collect::<Vec<_>>(), ["unreadable"; 2]);
    assert_eq!(rows.iter().filter(|row| row["status"] == "ok").count(), 3);
    assert!(rows[0]["method"].starts_with("'="));
    assert!(!files(&site.scratch.path("")).iter().any(|(name, _)| name.contains("escaped")));
    assert_eq!(files(elsewhere.path()), []);
    site.call(&format!("POST /api/v1/submissions/{id}/publish")).json();
    let pages = [
        format!("/submissions/{id}"),
        format!("/api/v1/submissions/{id}/files/index.html"),
        format!("/compare?first={id}&second={id}"),
        "/releases/bench/1/leaderboard".into(),
        "/releases/bench/1/targets?q=%22%3E%3Cscript%3Ealert&why=%3Cscript%3Ealert".into(),
    ];
    for page in pages.map(|path| site.get(&path)) {
        page.is(200, "&lt;script&gt;alert");
        assert!(!page.text().contains("<script>alert"));
    }
}

#[test]
fn what_cannot_be_scored_says_why_without_the_servers_paths() {
    let site = Site::running("");
    site.upload("m", &zip([("notes.txt", "")])).is(422, "\"the archive holds no models");
    site.upload("m", &zip([("a.cif", ""), ("ranking.csv", "model,size\na,1")]))
        .is(422, "no column to rank by");
    site.upload("", b"").is(400, "method is not stated");
    site.call("POST /api/v1/submissions?release=bench&method=m&version=1")
        .is(400, "training_cutoff");
    let failed = site.finished(&site.upload("m", &zip([("a.cif", "junk")])).id());
    assert!(
        failed["status"] == "failed"
            && failed["message"].as_str().unwrap().contains("a.cif is unreadable")
    );
    site.call(&format!("GET /submissions/{}", failed["id"].as_str().unwrap()))
        .is(200, "None of its models");
}
