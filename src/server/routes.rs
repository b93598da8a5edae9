//! Every route of the API in one table, from which both the router and its description are made.

pub(super) mod board;
pub(super) mod downloads;
pub(super) mod releases;
mod service;
pub(super) mod submissions;

use std::{sync::Arc, time::Instant};

use axum::{
    Router,
    extract::{MatchedPath, Request, State},
    http::{HeaderName, HeaderValue, StatusCode, header},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
    routing::{MethodFilter, MethodRouter, on},
};

use super::{
    Site,
    call::{Answer, Call},
    error::Refusal,
    openapi::{Access, Operation},
    pages, upload,
};
use crate::{
    api::{Statement, Submitted},
    release::Index,
};

pub(super) type Handler = fn(&Call) -> Answer;

#[rustfmt::skip]
pub(super) fn operations() -> Vec<Operation> {
    use Access::{OwnerOrPublished, Token};
    let get = |path, summary, handler: Handler| Operation::new("get", path, summary, Some(handler));
    let post = |path, summary, handler: Handler| Operation::new("post", path, summary, Some(handler));
    let delete = |path, summary, handler: Handler| Operation::new("delete", path, summary, Some(handler));
    vec![
        get("/index.json", "The registry's index, which `abag pull` and `abag list` read", downloads::index).json::<Index>(),
        get("/CHANGELOG.md", "The registry's changelog", downloads::changelog).file("text/markdown"),
        get("/archives/{*path}", "A release's archive, at the path that the index gives", downloads::archive).file("application/gzip"),
        get("/api/v1/openapi.json", "This description", service::description).json::<serde_json::Value>(),
        get("/api/v1/health", "Whether the site works, its queue and its limits", service::health).json::<service::Health>(),
        post("/api/v1/session", "Trade a token for a browser's session cookie", service::sign_in).access(Token),
        delete("/api/v1/session", "End a browser's session", service::sign_out),
        get("/api/v1/releases", "Every release", downloads::index).json::<Index>(),
        get("/api/v1/releases/{name}/{version}", "A release's entry, changelog and downloads", releases::release).json::<releases::Card>(),
        get("/api/v1/releases/{name}/{version}/targets", "A release's targets", releases::targets).query::<releases::Search>().json::<Vec<releases::Described>>(),
        get("/api/v1/releases/{name}/{version}/why/{pdb}", "Why an entry is in a release, or why it is not", releases::why).json::<releases::Why>(),
        get("/api/v1/releases/{name}/{version}/files/{*path}", "One file of a release", downloads::file).file("*/*"),
        get("/api/v1/releases/{name}/{version}/fasta", "Every target's sequences", downloads::fasta).file("text/plain"),
        get("/api/v1/releases/{name}/{version}/inputs/{predictor}", "A predictor's input files, as a zip", downloads::inputs).file("application/zip"),
        get("/api/v1/releases/{name}/{version}/leaderboard", "The published submissions in order", board::leaderboard).query::<board::Budget>().json::<board::Board>(),
        get("/api/v1/compare", "Two submissions, paired by target", board::compare).access(OwnerOrPublished).query::<board::Pair>().json::<board::Duel>(),
        post("/api/v1/submissions/check", "Whether an upload would be let in now", submissions::check).access(Token).query::<Statement>(),
        Operation::new("post", "/api/v1/submissions", "Upload a zip or a tar of models: 202 once it is safe on disk, 200 if it was sent before", None).access(Token).query::<Statement>().json::<Submitted>(),
        get("/api/v1/submissions", "The token's own submissions, newest first", submissions::own).access(Token).json::<Vec<Submitted>>(),
        get("/api/v1/submissions/{id}", "A submission's status and results", submissions::status).access(OwnerOrPublished).json::<Submitted>(),
        get("/api/v1/submissions/{id}/files/{file}", "scores.csv, the report's index.html, or a file that it links to", submissions::file).access(OwnerOrPublished).file("*/*"),
        post("/api/v1/submissions/{id}/publish", "Put a scored submission on the leaderboard", submissions::publish).access(Token).json::<Submitted>(),
        delete("/api/v1/submissions/{id}", "Withdraw a submission, and delete its files", submissions::withdraw).access(Token).json::<Submitted>(),
    ]
}

/// Handlers read the disk and the database, so each runs on a thread that may block.
async fn answer(site: Arc<Site>, request: Request, handler: Handler, is_page: bool) -> Response {
    let mut call = Call::new(site, request.into_parts().0).await;
    let answered = tokio::task::spawn_blocking(move || {
        let answer = call.identify().and_then(|()| handler(&call));
        let answer = answer
            .or_else(|refusal| if is_page { pages::refusal(&call, refusal) } else { Err(refusal) });
        answer.map(|reply| (reply, call.request))
    });
    match answered.await.map_err(Refusal::from).flatten() {
        Ok((reply, request)) => reply.send(request).await,
        Err(refusal) => refusal.into_response(),
    }
}

fn route(method: MethodFilter, handler: Option<Handler>, is_page: bool) -> MethodRouter<Arc<Site>> {
    on(method, move |State(site): State<Arc<Site>>, request: Request| async move {
        match handler {
            Some(handler) => answer(site, request, handler, is_page).await,
            None => {
                let (parts, body) = request.into_parts();
                upload::receive(Call::new(site, parts).await, body).await
            }
        }
    })
}

pub(super) fn router(site: &Arc<Site>) -> Router {
    let api = operations().into_iter().map(|Operation { method, path, handler, .. }| {
        let method = match method {
            "get" => MethodFilter::GET,
            "post" => MethodFilter::POST,
            _ => MethodFilter::DELETE,
        };
        (path, route(method, handler, false))
    });
    let pages =
        pages::ALL.iter().map(|&(path, page)| (path, route(MethodFilter::GET, Some(page), true)));
    let nowhere = |State(site): State<Arc<Site>>, request: Request| {
        let is_page = !request.uri().path().starts_with("/api/");
        answer(site, request, |_| Err(Refusal::absent("there is nothing at this address")), is_page)
    };
    let wrong_method = || async {
        Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "this address takes another method")
    };
    api.chain(pages)
        .fold(Router::new(), |router, (path, route)| router.route(path, route))
        .fallback(nowhere)
        .method_not_allowed_fallback(wrong_method)
        .layer(from_fn_with_state(site.clone(), guard_and_log))
        .with_state(site.clone())
}

/// The log names the route and never the address, into which a user could have pasted anything.
async fn guard_and_log(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let (start, method) = (Instant::now(), request.method().clone());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let mut response = next.run(request).await;
    response.headers_mut().extend([
        (header::CONTENT_SECURITY_POLICY, site.templates.policy.clone()),
        (header::CACHE_CONTROL, HeaderValue::from_static("no-store")),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
        (header::REFERRER_POLICY, HeaderValue::from_static("same-origin")),
        (
            HeaderName::from_static("cross-origin-resource-policy"),
            HeaderValue::from_static("same-origin"),
        ),
    ]);
    let (route, status) =
        (route.as_ref().map_or("", MatchedPath::as_str), response.status().as_u16());
    tracing::info!(%method, route, status, ms = start.elapsed().as_millis() as u64, "request");
    response
}
