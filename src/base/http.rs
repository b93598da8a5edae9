//! Polite HTTP: one client with a rate, time-outs and back-off, that tells faults apart.

use std::{
    error::Error,
    num::NonZeroU32,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use backon::{ExponentialBuilder, Retryable};
use chrono::{DateTime, Utc};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, header};
use tracing::info;

pub(crate) const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A server that asks for a longer pause than this is as good as down.
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
/// If no server has ever answered, a long wait would only delay the news.
const TRIES_WITH_NO_NETWORK: u32 = 3;
/// How much of a server's own explanation is shown.
const EXCERPT_CHARACTERS: usize = 300;

/// A request that failed for good.
#[derive(Debug, thiserror::Error)]
#[error("{url}: {fault}")]
pub struct HttpError {
    /// What was asked for, without any password.
    pub url: String,
    /// What went wrong the last time.
    pub fault: Fault,
}

/// The ways in which a request fails.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The address is no URL, or the client cannot be set up.
    #[error("cannot make the request: {0}")]
    Invalid(String),
    /// No connection, or no reply on it.
    #[error("cannot reach the server: {0}")]
    Unreachable(String),
    /// The server stayed silent.
    #[error("the server did not answer in time")]
    TimedOut,
    /// The body ended early.
    #[error("the reply was cut off: {0}")]
    CutOff(String),
    /// Status 429, with the pause that the server asked for.
    #[error("the server limits the rate of requests (429)")]
    RateLimited(Option<Duration>),
    /// A status from 500 up, with the pause that the server asked for.
    #[error("the server failed ({0})")]
    Server(u16, Option<Duration>),
    /// Status 404 or 410, with the server's explanation unless that is a web page.
    #[error("not found (404){}", .0.as_ref().map_or(", in a web page: the service may be under maintenance, or have moved".into(), |text| format!(": {text}")))]
    NotFound(Option<String>),
    /// Any other status but success, with the server's explanation.
    #[error("the server refused the request ({0}): {1}")]
    Refused(u16, String),
    /// Success, but with HTML in place of the data.
    #[error(
        "the reply is a web page, not data: the service may be under maintenance, or have moved"
    )]
    WebPage,
    /// Success, but with GraphQL's errors in place of the data.
    #[error("the GraphQL query failed: {0}")]
    Query(String),
    /// The body is whole, but not what was asked for.
    #[error("the reply has an unknown layout: {0}")]
    Layout(String),
    /// The body is over the limit, in bytes.
    #[error("the reply holds more than the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
}

impl Fault {
    pub(crate) fn may_pass(&self) -> bool {
        match self {
            Self::Unreachable(_) | Self::TimedOut | Self::CutOff(_) => true,
            Self::RateLimited(_) | Self::Server(..) => {
                self.pause().is_none_or(|pause| pause <= LONGEST_PAUSE)
            }
            Self::Query(message) => !message.contains("Validation error"),
            _ => false,
        }
    }

    fn pause(&self) -> Option<Duration> {
        match self {
            Self::RateLimited(pause) | Self::Server(_, pause) => *pause,
            _ => None,
        }
    }

    pub(crate) fn of_transport(error: reqwest::Error, otherwise: fn(String) -> Self) -> Self {
        let root =
            std::iter::successors(Some(&error as &dyn Error), |&error| error.source()).last();
        let cause = root.map(ToString::to_string).unwrap_or_default();
        match (error.is_timeout(), error.is_builder()) {
            (true, _) => Self::TimedOut,
            (_, true) => Self::Invalid(cause),
            _ => otherwise(cause),
        }
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        let text = excerpt(&error.to_string());
        if error.is_eof() { Self::CutOff(text) } else { Self::Layout(text) }
    }
}

pub(crate) struct Http {
    client: Client,
    limiter: DefaultDirectRateLimiter,
    retries: u8,
    requests: AtomicU64,
    bytes: AtomicU64,
}

impl Http {
    /// `rate` is in requests a second, and `timeout` is how long a server may stay silent.
    pub fn new(rate: NonZeroU32, retries: u8, timeout: Duration) -> Result<Self, Fault> {
        let client = Client::builder()
            .user_agent(USER_AGENT)
            .connect_timeout(CONNECT_TIMEOUT.min(timeout))
            .read_timeout(timeout);
        Ok(Self {
            client: client.build().map_err(|error| Fault::of_transport(error, Fault::Invalid))?,
            limiter: RateLimiter::direct(Quota::per_second(rate).allow_burst(NonZeroU32::MIN)),
            retries,
            requests: 0.into(),
            bytes: 0.into(),
        })
    }

    /// The requests made, and the bytes of the bodies received.
    pub fn traffic(&self) -> (u64, u64) {
        (self.requests.load(Relaxed), self.bytes.load(Relaxed))
    }

    /// Gets a body of at most `limit` bytes and reads it, starting again after a passing fault.
    pub async fn get<T>(
        &self,
        url: &str,
        limit: u64,
        read: impl Fn(Vec<u8>) -> Result<T, Fault>,
    ) -> Result<T, HttpError> {
        self.fetch(Method::GET, url, |request| request, limit, read).await
    }

    /// As [`Http::get`], for any request that is safe to repeat.
    pub async fn fetch<T>(
        &self,
        method: Method,
        url: &str,
        build: impl Fn(RequestBuilder) -> RequestBuilder,
        limit: u64,
        read: impl Fn(Vec<u8>) -> Result<T, Fault>,
    ) -> Result<T, HttpError> {
        let attempt = || async {
            let response = self.send(build(self.client.request(method.clone(), url))).await?;
            let body = self.body(response, limit).await?;
            if is_web_page(&body) { Err(Fault::WebPage) } else { read(body) }
        };
        let mut tries = 0;
        let is_worth_another = |fault: &Fault| {
            tries += 1;
            let has_no_network =
                matches!(fault, Fault::Unreachable(_)) && self.bytes.load(Relaxed) == 0;
            fault.may_pass() && !(has_no_network && tries >= TRIES_WITH_NO_NETWORK)
        };
        attempt
            .retry(ExponentialBuilder::new().with_jitter().with_max_times(self.retries.into()))
            .when(is_worth_another)
            .adjust(|fault, backoff| backoff.map(|backoff| fault.pause().unwrap_or(backoff)))
            .notify(|fault, pause| {
                info!(
                    "{}: {fault}; trying again in {:.0} s",
                    without_password(url),
                    pause.as_secs_f64()
                )
            })
            .await
            .map_err(|fault| HttpError { url: without_password(url), fault })
    }

    /// Sends a request once, and gives the reply if its status is a success.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, Fault> {
        self.limiter.until_ready().await;
        self.requests.fetch_add(1, Relaxed);
        let response =
            request.send().await.map_err(|error| Fault::of_transport(error, Fault::Unreachable))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let pause = response
            .headers()
            .get(header::RETRY_AFTER)
            .and_then(|value| pause(value.to_str().ok()?));
        let body = self.body(response, 1 << 20).await.unwrap_or_default();
        let explanation = (!is_web_page(&body)).then(|| excerpt(&String::from_utf8_lossy(&body)));
        Err(match status {
            StatusCode::TOO_MANY_REQUESTS => Fault::RateLimited(pause),
            StatusCode::REQUEST_TIMEOUT => Fault::TimedOut,
            StatusCode::NOT_FOUND | StatusCode::GONE => Fault::NotFound(explanation),
            _ if status.is_server_error() => Fault::Server(status.as_u16(), pause),
            _ => Fault::Refused(status.as_u16(), explanation.unwrap_or("a web page".into())),
        })
    }

    pub async fn body(&self, mut response: Response, limit: u64) -> Result<Vec<u8>, Fault> {
        let mut body = Vec::new();
        while let Some(chunk) =
            response.chunk().await.map_err(|error| Fault::of_transport(error, Fault::CutOff))?
        {
            self.bytes.fetch_add(chunk.len() as u64, Relaxed);
            if (body.len() + chunk.len()) as u64 > limit {
                return Err(Fault::TooLarge(limit));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }
}

/// `path` under `base`, whether or not that ends in a slash.
pub(crate) fn join(base: &str, path: &str) -> String {
    format!("{}/{path}", base.trim_end_matches('/'))
}

/// `Retry-After` holds seconds or a date.
fn pause(text: &str) -> Option<Duration> {
    let until = || {
        Some(
            (DateTime::parse_from_rfc2822(text).ok()?.to_utc() - Utc::now())
                .to_std()
                .unwrap_or_default(),
        )
    };
    text.trim().parse().ok().map(Duration::from_secs).or_else(until)
}

fn is_web_page(body: &[u8]) -> bool {
    body.trim_ascii_start().starts_with(b"<")
}

/// The start of a server's text, with nothing in it that a terminal would act on.
pub(crate) fn excerpt(text: &str) -> String {
    text.trim()
        .chars()
        .take(EXCERPT_CHARACTERS)
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}

pub(crate) fn without_password(url: &str) -> String {
    let Ok(mut parsed) = reqwest::Url::parse(url) else { return url.to_owned() };
    _ = parsed.set_password(None);
    parsed.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_seconds_or_a_date() {
        assert_eq!(pause("7"), Some(Duration::from_secs(7)));
        assert_eq!(pause("Wed, 21 Oct 2015 07:28:00 GMT"), Some(Duration::ZERO));
        assert!(!Fault::RateLimited(pause("Fri, 01 Jan 2100 00:00:00 GMT")).may_pass());
        assert_eq!(pause("soon"), None);
    }

    #[test]
    fn messages_hold_no_password_and_no_escape_code() {
        assert_eq!(without_password("http://me:secret@localhost/a"), "http://me@localhost/a");
        assert_eq!(excerpt("\x1b[2Jgone\n"), " [2Jgone");
    }
}
