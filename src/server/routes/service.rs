//! The site itself: its health, its description, and browser sessions.

use axum::http::{StatusCode, header};
use schemars::JsonSchema;
use serde::Serialize;

use crate::server::{
    Limits,
    call::{Answer, COOKIE, Call, Reply},
    error::Refusal,
    gate, openapi,
    tokens::SESSION_SECONDS,
};

/// A site whose registry and database can be read.
#[derive(Serialize, JsonSchema)]
pub(super) struct Health {
    /// The version of abag.
    version: &'static str,
    /// How many submissions wait or are being scored.
    pending: u64,
    /// Whether the disk has room for uploads.
    has_room: bool,
    limits: Limits,
}

pub(super) fn health(call: &Call) -> Answer {
    let site = &call.site;
    site.shelf.index()?;
    Reply::json(Health {
        version: env!("CARGO_PKG_VERSION"),
        pending: site.store.pending()?,
        has_room: gate::check_size(site, 0, 0).is_ok(),
        limits: site.config.limits,
    })
}

pub(super) fn description(_: &Call) -> Answer {
    Reply::json(openapi::document())
}

fn set_cookie(call: &Call, session: &str, seconds: i64) -> Answer {
    // The page's origin says so even behind a proxy that does not.
    let is_tls = [call.header(header::ORIGIN), call.header("x-forwarded-proto")];
    let secure =
        if is_tls.iter().flatten().any(|text| text.starts_with("https")) { "; Secure" } else { "" };
    let cookie =
        format!("{COOKIE}={session}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    Ok(Reply::of((StatusCode::NO_CONTENT, [(header::SET_COOKIE, cookie)])))
}

pub(super) fn sign_in(call: &Call) -> Answer {
    call.owner()?;
    let token = call.token().ok_or_else(|| Refusal::bad("a session starts from a token"))?;
    set_cookie(call, &call.site.store.start_session(token)?, SESSION_SECONDS)
}

pub(super) fn sign_out(call: &Call) -> Answer {
    if let Some(session) = call.session().filter(|_| call.viewer.is_some()) {
        call.site.store.end_session(session)?;
    }
    set_cookie(call, "", 0)
}
