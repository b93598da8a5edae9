//! A request as a handler sees it, and the reply that it gives.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use axum::{
    Json,
    body::Body,
    extract::{FromRequestParts, Path, Query},
    http::{HeaderValue, Request, StatusCode, header, request::Parts},
    response::{Html, IntoResponse, Response},
};
use serde::{Serialize, de::DeserializeOwned};
use tower_http::services::ServeFile;

use super::{Site, error::Refusal};
use crate::{api::Problem, release::Published};

pub(super) const COOKIE: &str = "abag_session";
/// No other site can make a browser send this header, since we allow no cross-origin request.
const OWN_PAGE: &str = "x-abag-page";

pub(super) struct Call {
    pub site: Arc<Site>,
    pub request: Parts,
    parameters: HashMap<String, String>,
    /// Whose token or session came with it.
    pub viewer: Option<String>,
}

impl Call {
    pub async fn new(site: Arc<Site>, mut request: Parts) -> Self {
        let parameters = Path::from_request_parts(&mut request, &()).await;
        Self {
            site,
            request,
            parameters: parameters.map(|Path(all)| all).unwrap_or_default(),
            viewer: None,
        }
    }

    pub fn header(&self, name: impl header::AsHeaderName) -> Option<&str> {
        self.request.headers.get(name)?.to_str().ok()
    }

    pub fn token(&self) -> Option<&str> {
        let (scheme, token) = self.header(header::AUTHORIZATION)?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
    }

    pub fn session(&self) -> Option<&str> {
        let lines = self.request.headers.get_all(header::COOKIE).into_iter();
        let mut cookies = lines
            .filter_map(|line| str::from_utf8(line.as_bytes()).ok())
            .flat_map(|line| line.split(';'));
        cookies.find_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('='))
    }

    /// Finds the viewer. A wrong token is refused, and a session that has ended is no session.
    pub fn identify(&mut self) -> Result<(), Refusal> {
        let store = &self.site.store;
        self.viewer = match (self.token(), self.session()) {
            (Some(token), _) => Some(store.owner_of_token(token)?.ok_or_else(|| {
                let message = "the token is unknown or revoked; ask the site's operator for one";
                Refusal::new(StatusCode::UNAUTHORIZED, message)
            })?),
            (None, Some(_))
                if !self.request.method.is_safe() && self.header(OWN_PAGE).is_none() =>
            {
                let message = "a browser's session changes things only from this site's own pages";
                return Err(Refusal::new(StatusCode::FORBIDDEN, message));
            }
            (None, Some(session)) => store.owner_of_session(session)?,
            (None, None) => None,
        };
        Ok(())
    }

    pub fn owner(&self) -> Result<&str, Refusal> {
        let message =
            "this needs a token from the site's operator, sent as `Authorization: Bearer TOKEN`";
        self.viewer.as_deref().ok_or_else(|| Refusal::new(StatusCode::UNAUTHORIZED, message))
    }

    /// A part of the path, by its name in the route.
    pub fn parameter(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", String::as_str)
    }

    pub fn query<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        let Query(query) = Query::try_from_uri(&self.request.uri).map_err(Refusal::bad)?;
        Ok(query)
    }

    /// The release that the path names.
    pub fn release(&self) -> Result<Published, Refusal> {
        self.site.shelf.entry(&format!("{}@{}", self.parameter("name"), self.parameter("version")))
    }
}

pub(super) enum Reply {
    Ready(Box<Response>),
    /// Streamed from disk, with the name to save it under unless it is to be shown.
    File(PathBuf, Option<String>),
}

pub(super) type Answer = Result<Reply, Refusal>;

impl Reply {
    pub fn of(response: impl IntoResponse) -> Self {
        Self::Ready(response.into_response().into())
    }

    pub fn json(value: impl Serialize) -> Answer {
        Ok(Self::of(Json(value)))
    }

    pub fn html(status: StatusCode, page: String) -> Self {
        Self::of((status, Html(page)))
    }

    pub async fn send(self, request: Parts) -> Response {
        let (path, name) = match self {
            Self::Ready(response) => return *response,
            Self::File(path, name) => (path, name),
        };
        let served =
            ServeFile::new(path).try_call(Request::from_parts(request, Body::empty())).await;
        let mut response = match served {
            Ok(response) if response.status() != StatusCode::NOT_FOUND => response.map(Body::new),
            Ok(_) => return Refusal::absent("there is no such file").into_response(),
            Err(error) => return Refusal::from(error).into_response(),
        };
        let saved = name.map(|name| format!("attachment; filename=\"{name}\""));
        if let Some(Ok(value)) = saved.map(HeaderValue::try_from) {
            response.headers_mut().insert(header::CONTENT_DISPOSITION, value);
        }
        response
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let wait = self.retry_after.map(|seconds| [(header::RETRY_AFTER, seconds.to_string())]);
        let scheme = (self.status == StatusCode::UNAUTHORIZED)
            .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.status, wait, scheme, Json(Problem { error: self.message })).into_response()
    }
}
