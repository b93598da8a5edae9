//! Tokens, sessions, and who sees what.

use abag::synthetic::Layout;

use super::harness::{RELEASE, STATED, Site, bearer, files};

#[test]
fn submitting_needs_a_live_token_which_is_never_stored_or_logged() {
    let site = Site::running("");
    let (models, upload) = (
        site.models("models", 1, Layout::Plain),
        format!("POST /api/v1/submissions?{STATED}&method=m"),
    );
    site.send(&upload, "", &models).is(401, "needs a token");
    site.send(&upload, &bearer("abag_guess"), &models).is(401, "unknown or revoked");
    site.send(&format!("{upload}&token={}", site.token), "", &models).is(401, "needs a token");
    site.get(&format!("/submissions/{}", site.token)).is(404, "no such submission");
    assert_eq!(site.uploads(), 0);

    let id = site.upload("m", &models).id();
    site.finished(&id);
    site.scratch.run("token revoke OURS --registry registry");
    site.upload("n", &models).is(401, "unknown or revoked");
    assert!(site.submit(1, &format!("--id {id}")).err.contains("unknown or revoked"));
    assert!(!site.scratch.run("token list --registry registry").out.contains(" no"));
    assert!(
        site.scratch.exits(1, "token revoke theirs --registry registry").err.contains("nobody")
    );

    let renewed = bearer(&site.token_for("ours"));
    site.send(&format!("POST /api/v1/submissions/{id}/publish"), &renewed, b"").is(200, "scored");
    site.scratch.run("token revoke ours --withdraw --registry registry");
    assert_eq!((site.get(&format!("/submissions/{id}")).status, site.uploads()), (404, 0));

    let secret = &site.token.as_bytes()[5..];
    for (name, bytes) in files(&site.scratch.path("")) {
        assert!(memchr::memmem::find(&bytes, secret).is_none(), "{name}");
    }
    let log = site.log();
    let events = log.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    assert_eq!(
        events.filter(|event| event["message"] == "accepted" && event["owner"] == "ours").count(),
        1
    );
}

#[test]
fn a_submission_is_private_until_published_and_gone_once_withdrawn() {
    let site = Site::running("");
    let id = site.upload("secret", &site.models("models", 1, Layout::Plain)).id();
    site.finished(&id);
    let (theirs, api) = (bearer(&site.token_for("theirs")), format!("/api/v1/submissions/{id}"));
    let views = [
        api.clone(),
        format!("{api}/files/index.html"),
        format!("{api}/files/scores.csv"),
        format!("/submissions/{id}"),
        format!("/compare?first={id}&second={id}"),
        format!("/api/v1/compare?first={id}&second={id}"),
    ];
    let is_hidden = || {
        for (path, headers) in itertools::iproduct!(&views, ["", &theirs]) {
            let [real, none] = [path.clone(), path.replace(&id, "0")]
                .map(|path| site.send(&format!("GET {path}"), headers, b""));
            assert_eq!((real.status, real.body), (404, none.body), "{path}");
        }
        for path in
            [format!("{RELEASE}/leaderboard"), "/api/v1/submissions".into(), "/submissions".into()]
        {
            assert!(!site.send(&format!("GET {path}"), &theirs, b"").text().contains("secret"));
        }
    };
    is_hidden();
    for path in &views {
        let reply = site.call(&format!("GET {path}"));
        reply.is(200, "secret");
        assert!(
            reply.head.contains("cache-control: no-store")
                && reply.head.contains("default-src 'none'")
        );
    }
    site.send(&format!("POST {api}/publish"), &theirs, b"").is(404, "no such");

    site.call(&format!("POST {api}/publish")).is(200, "\"published\":true");
    views.iter().for_each(|path| site.get(path).is(200, "secret"));
    site.send(&format!("DELETE {api}"), &theirs, b"").is(403, "only its owner");
    for name in ["upload.zip", "..%2Fupload.zip", "..%2F..%2F..%2Fstate.sqlite"] {
        site.get(&format!("{api}/files/{name}")).is(404, "no such file");
    }

    site.call(&format!("DELETE {api}")).is(200, "withdrawn");
    is_hidden();
    site.call(&format!("POST {api}/publish")).is(409, "withdrawn");
    assert_eq!(files(&site.scratch.path("registry.state/submissions")), []);
}

#[test]
fn a_session_serves_only_our_own_pages_and_ends_with_its_token() {
    let site = Site::running("");
    let sign_in = |more: &str| {
        let head = site.send("POST /api/v1/session", &(bearer(&site.token) + more), b"").head;
        head.lines().find_map(|line| line.strip_prefix("set-cookie: ")).unwrap().to_owned()
    };
    let cookie = |set: &str| format!("Cookie: other=1; {}\r\n", set.split(';').next().unwrap());
    let (plain, secure) = (sign_in(""), sign_in("Origin: https://localhost\r\n"));
    assert!(plain.ends_with("httponly; samesite=lax") && secure.ends_with("; secure"));
    assert!(!plain.contains(&site.token[5..]));

    let (check, own_page) =
        (format!("POST /api/v1/submissions/check?{STATED}&method=m"), "X-Abag-Page: 1\r\n");
    site.send(&check, &cookie(&plain), b"").is(403, "own pages");
    site.send(&check, &(cookie(&plain) + own_page), b"").is(204, "");
    let preflight = site.send("OPTIONS /api/v1/submissions", "Origin: http://localhost:1\r\n", b"");
    assert!(preflight.status == 405 && !preflight.head.contains("access-control"));

    site.send("DELETE /api/v1/session", &(cookie(&plain) + own_page), b"").is(204, "");
    site.send("GET /api/v1/submissions", &cookie(&plain), b"").is(401, "");
    site.send("GET /api/v1/submissions", &cookie(&secure), b"").is(200, "[]");
    site.scratch.run("token revoke ours --registry registry");
    site.send("GET /api/v1/submissions", &cookie(&secure), b"").is(401, "");
}

#[test]
fn the_state_is_one_servers_own_and_outside_the_registry() {
    let site = Site::running("");
    let refuses = |flags: &str, words: &str| {
        let printed = site.scratch.exits(1, &format!("serve --listen 0 --registry {flags}"));
        assert!(printed.err.contains(words), "{}", printed.err);
    };
    refuses("registry", "another server is using");
    refuses("registry --state registry/private", "could expose");
    refuses("registry --state bench/../registry/a/b", "could expose");
    refuses("registry --state bench", "not a server's state");
    refuses("bench", "not a registry");
    assert!(site.address.starts_with("127.0.0.1:") && !site.scratch.path("bench.state").exists());
    assert!(site.scratch.run("serve --help").out.contains("127.0.0.1:8000"));
    site.get("/api/v1/health").is(200, "\"pending\":0");
}
