//! Sending a submission to a site, and following it there.

use std::{fs, pin::pin, time::Duration};

use futures_util::TryStreamExt;
use reqwest::{Body, Method, RequestBuilder, header};
use tokio::{sync::mpsc, time::timeout};
use tokio_util::io::ReaderStream;
use tracing::info;

use super::{Client, ClientError, Parcel};
use crate::{
    api::{Problem, Stage, Statement, Submitted},
    base::{
        Fault, HttpError, Progress,
        file::FileContext,
        http::{USER_AGENT, excerpt, join, without_password},
    },
    predictor::Metadata,
};

const SUBMISSIONS: &str = "api/v1/submissions";
const MAX_REPLY_BYTES: u64 = 1 << 20;
const BLOCK_BYTES: usize = 1 << 18;
/// How long a site may take no byte, or take to look through a whole archive.
const PATIENCE: Duration = Duration::from_secs(900);
const FIRST_POLL: Duration = Duration::from_millis(100);
const LAST_POLL: Duration = Duration::from_secs(2);
/// A site that restarts is waited for through this many failed requests.
const MAX_SILENT_ROUNDS: u32 = 60;

/// A site, as the owner of a token uses it.
pub struct Account<'a> {
    client: &'a Client,
    token: String,
}

impl Client {
    /// Nothing is sent yet.
    pub fn account(&self, token: &str) -> Account<'_> {
        Account { client: self, token: token.trim().into() }
    }
}

fn statement(release: &str, metadata: &Metadata, bytes: u64) -> Statement {
    Statement {
        release: release.into(),
        method: metadata.method.clone(),
        version: metadata.version.clone(),
        training_cutoff: metadata.training_cutoff.to_string(),
        description: Some(metadata.description.clone()),
        bytes: Some(bytes),
    }
}

impl Account<'_> {
    fn failure(&self, fault: Fault) -> ClientError {
        HttpError { url: without_password(&self.client.url), fault }.into()
    }

    /// Unlike a download, this is never repeated or redirected, and may take as long as it moves.
    fn request(&self, method: Method, path: &str) -> Result<RequestBuilder, ClientError> {
        let client = reqwest::Client::builder()
            .user_agent(USER_AGENT)
            .redirect(reqwest::redirect::Policy::none());
        let client = client
            .build()
            .map_err(|error| self.failure(Fault::of_transport(error, Fault::Invalid)))?;
        Ok(client
            .request(method, join(&self.client.url, &format!("{SUBMISSIONS}{path}")))
            .bearer_auth(&self.token))
    }

    async fn exchange(&self, request: RequestBuilder) -> Result<Vec<u8>, ClientError> {
        let response = request.send().await;
        let response = response
            .map_err(|error| self.failure(Fault::of_transport(error, Fault::Unreachable)))?;
        let status = response.status();
        let body = self
            .client
            .http
            .body(response, MAX_REPLY_BYTES)
            .await
            .map_err(|fault| self.failure(fault))?;
        match serde_json::from_slice(&body) {
            _ if status.is_success() => Ok(body),
            Ok(Problem { error }) => Err(ClientError::Refused(status.as_u16(), excerpt(&error))),
            Err(_) if status.is_server_error() => {
                Err(self.failure(Fault::Server(status.as_u16(), None)))
            }
            Err(_) => {
                let hint = "the answer is not from `abag serve`; check the address, and any proxy's limits";
                Err(ClientError::Refused(status.as_u16(), hint.into()))
            }
        }
    }

    fn submitted(&self, body: Vec<u8>) -> Result<Submitted, ClientError> {
        serde_json::from_slice(&body).map_err(|error| self.failure(error.into()))
    }

    fn call(&self, method: Method, id: &str, action: &str) -> Result<Submitted, ClientError> {
        if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(self.failure(Fault::Invalid(format!("{id:?} is not a submission's id"))));
        }
        let request = self.request(method, &format!("/{id}{action}"))?.timeout(super::TIMEOUT);
        self.submitted(self.client.runtime.block_on(self.exchange(request))?)
    }

    /// Asks whether the site would let in an upload of this size now. `release` is `NAME@VERSION`.
    pub fn check(&self, release: &str, metadata: &Metadata, bytes: u64) -> Result<(), ClientError> {
        let request =
            self.request(Method::POST, "/check")?.query(&statement(release, metadata, bytes));
        self.client.runtime.block_on(self.exchange(request.timeout(super::TIMEOUT))).map(drop)
    }

    /// Uploads a parcel. Sent again, it gives the same submission.
    pub fn submit(
        &self,
        release: &str,
        metadata: &Metadata,
        parcel: &Parcel,
        progress: &dyn Progress,
    ) -> Result<Submitted, ClientError> {
        self.check(release, metadata, parcel.bytes)?;
        let file = fs::File::open(parcel.path())
            .at("read", &parcel.path())
            .map_err(ClientError::Parcel)?;
        let (sender, mut sent) = mpsc::unbounded_channel();
        let blocks = ReaderStream::with_capacity(tokio::fs::File::from_std(file), BLOCK_BYTES);
        let body = Body::wrap_stream(blocks.inspect_ok(move |block| _ = sender.send(block.len())));
        let request =
            self.request(Method::POST, "")?.query(&statement(release, metadata, parcel.bytes));
        let mut reply =
            pin!(self.exchange(request.header(header::CONTENT_LENGTH, parcel.bytes).body(body)));
        progress.stage("Uploading", parcel.bytes);
        self.client.runtime.block_on(async {
            loop {
                let step = async {
                    tokio::select! {
                        reply = &mut reply => Err(reply),
                        Some(bytes) = sent.recv() => Ok(bytes),
                    }
                };
                match timeout(PATIENCE, step).await.map_err(|_| self.failure(Fault::TimedOut))? {
                    Ok(bytes) => progress.advance(bytes as u64),
                    Err(reply) => return self.submitted(reply?),
                }
            }
        })
    }

    /// Waits until a submission is neither queued nor being scored, also across a restart of the site.
    pub fn wait(&self, id: &str, progress: &dyn Progress) -> Result<Submitted, ClientError> {
        let (mut pause, mut silent, mut shown, mut held_up) =
            (FIRST_POLL, 0, (String::new(), 0), None);
        loop {
            match self.call(Method::GET, id, "") {
                Ok(found) if !matches!(found.status, Stage::Queued | Stage::Scoring) => {
                    return Ok(found);
                }
                Ok(Submitted { progress: Some(step), .. }) => {
                    if shown.0 != step.name {
                        progress
                            .stage(&format!("On the site: {}", excerpt(&step.name)), step.total);
                        shown = (step.name, 0);
                    }
                    progress.advance(step.done.saturating_sub(shown.1));
                    (shown.1, silent) = (step.done, 0);
                }
                Ok(Submitted { message, ahead, .. }) => {
                    let why = message
                        .unwrap_or_else(|| format!("{} ahead in the queue", ahead.unwrap_or(0)));
                    if held_up.replace(why.clone()).as_ref() != Some(&why) {
                        info!("Waiting: {}", excerpt(&why));
                    }
                    silent = 0;
                }
                Err(ClientError::Http(error))
                    if error.fault.may_pass() && silent < MAX_SILENT_ROUNDS =>
                {
                    silent += 1
                }
                Err(error) => return Err(error),
            }
            std::thread::sleep(pause);
            pause = (pause * 2).min(LAST_POLL);
        }
    }

    /// Puts a scored submission on the leaderboard.
    pub fn publish(&self, id: &str) -> Result<Submitted, ClientError> {
        self.call(Method::POST, id, "/publish")
    }

    /// Takes a submission off the site, and deletes its files there.
    pub fn withdraw(&self, id: &str) -> Result<Submitted, ClientError> {
        self.call(Method::DELETE, id, "")
    }

    /// The address of a submission's page.
    pub fn page(&self, id: &str) -> String {
        without_password(&join(&self.client.url, &format!("submissions/{id}")))
    }
}
