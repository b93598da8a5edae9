//! An upload, from its first byte to the queue. It is acknowledged only once all of it is on disk.

use std::{
    fs,
    io::{self, Write},
    sync::Arc,
    time::Duration,
};

use axum::{
    Json,
    body::{Body, BodyDataStream},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::StreamExt;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tokio::{
    sync::Semaphore,
    task::spawn_blocking,
    time::{Instant, timeout, timeout_at},
};

use super::{
    Site,
    call::Call,
    config::{Files, sync_folder},
    error::Refusal,
    gate::{self, Pass},
    store::Accepted,
};
use crate::{
    api::Submitted,
    predictor::{Submission, SubmissionError},
};

/// How much is held in memory between writes.
const BLOCK_BYTES: usize = 1 << 20;
/// An upload that averages less than this is as good as stalled.
const LEAST_BYTES_A_SECOND: u64 = 16 << 10;
/// A client that is still sending hears a refusal only if we go on reading for a moment.
const LINGER: Duration = Duration::from_secs(3);

/// Opening an archive takes a core, and perhaps as much disk as it unpacks to.
static OPENING: Semaphore = Semaphore::const_new(2);

/// An upload's folder in the scratch space, which is removed unless it is accepted.
struct Arrival {
    site: Arc<Site>,
    pass: Pass,
    file: fs::File,
    folder: TempDir,
    hash: Sha256,
    bytes: u64,
}

pub(super) async fn receive(call: Call, body: Body) -> Response {
    let (waits, mut body) = (call.header(header::EXPECT).is_some(), body.into_data_stream());
    let started = spawn_blocking(|| Arrival::start(call)).await;
    let refusal = match started.map_err(Refusal::from).flatten() {
        // Reading would tell this client to go ahead.
        Err(refusal) if waits => return refusal.into_response(),
        Err(refusal) => refusal,
        Ok(arrival) => match take_in(arrival, &mut body).await {
            Ok((status, submitted)) => {
                let place = [(header::LOCATION, format!("/api/v1/submissions/{}", submitted.id))];
                return (status, place, Json(submitted)).into_response();
            }
            Err(refusal) => refusal,
        },
    };
    tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = body.next().await {} }));
    refusal.into_response()
}

async fn take_in(
    mut arrival: Arrival,
    body: &mut BodyDataStream,
) -> Result<(StatusCode, Submitted), Refusal> {
    let patience = Duration::from_secs(arrival.site.config.limits.stall_seconds);
    let (start, mut block, mut has_more) = (Instant::now(), Vec::new(), true);
    while has_more {
        let earned =
            Duration::from_secs((arrival.bytes + block.len() as u64) / LEAST_BYTES_A_SECOND);
        match timeout_at(Instant::now().min(start + earned) + patience, body.next()).await {
            Ok(Some(Ok(chunk))) => block.extend_from_slice(&chunk),
            Ok(None) => has_more = false,
            Ok(Some(Err(_))) => return Err(Refusal::bad("the upload was cut off; send it again")),
            Err(_) => {
                return Err(Refusal::new(
                    StatusCode::REQUEST_TIMEOUT,
                    "the upload stalled; send it again",
                ));
            }
        }
        if block.len() >= BLOCK_BYTES || !has_more {
            let block = std::mem::take(&mut block);
            arrival = spawn_blocking(move || arrival.append(&block)).await??;
        }
    }
    let turn = OPENING.acquire().await;
    spawn_blocking(move || (arrival.accept(), turn).0).await?
}

/// Whether the system failed, and not the archive. A false offset in one is an invalid argument.
pub(super) fn is_ours(cause: &io::Error) -> bool {
    cause.raw_os_error().is_some() && cause.kind() != io::ErrorKind::InvalidInput
}

impl Arrival {
    fn start(mut call: Call) -> Result<Self, Refusal> {
        call.identify()?;
        let length = call.header(header::CONTENT_LENGTH).and_then(|text| text.parse().ok());
        let pass = gate::admit(&call, length, false)?;
        let folder = TempDir::new_in(call.site.config.scratch())?;
        let file = fs::File::create(Files(folder.path().into()).upload())?;
        Ok(Self { site: call.site, pass, file, folder, hash: Sha256::new(), bytes: 0 })
    }

    fn append(mut self, block: &[u8]) -> Result<Self, Refusal> {
        self.bytes += block.len() as u64;
        gate::check_size(&self.site, self.bytes, block.len() as u64)?;
        self.hash.update(block);
        self.file.write_all(block)?;
        Ok(self)
    }

    fn check_archive(&self) -> Result<(), Refusal> {
        let (files, limits) =
            (Files(self.folder.path().into()), self.site.config.limits.of_archives());
        let Err(error) = Submission::open_untrusted(&files.upload(), limits) else { return Ok(()) };
        let (status, message) = match error {
            SubmissionError::File(file) if is_ours(&file.cause) => return Err(file.into()),
            SubmissionError::File(file) if file.cause.kind() == io::ErrorKind::FileTooLarge => {
                (StatusCode::PAYLOAD_TOO_LARGE, file.to_string())
            }
            SubmissionError::File(file) if file.path == files.upload() => {
                let message = "the upload is not a whole zip or tar; pack the models again";
                (StatusCode::UNPROCESSABLE_ENTITY, message.into())
            }
            other => (StatusCode::UNPROCESSABLE_ENTITY, other.to_string()),
        };
        Err(Refusal::new(status, files.without_paths(message)))
    }

    /// The files are in their place before the row is, so no row is ever without them.
    fn accept(self) -> Result<(StatusCode, Submitted), Refusal> {
        self.check_archive()?;
        let Self { site, pass, file, folder, hash, bytes } = self;
        let Pass { owner, release, metadata, .. } = &pass;
        let seen_targets = site.shelf.unpacked(release)?.release.seen_by(metadata.training_cutoff);
        let (id, sha256) = (&hex::encode(rand::random::<[u8; 8]>()), &hex::encode(hash.finalize()));

        file.sync_all()?;
        drop(file);
        fs::create_dir_all(site.config.submissions())?;
        let home = site.config.files_of(id).0;
        fs::rename(folder.path(), &home)?;
        let queue = || {
            home.ancestors().take(3).try_for_each(sync_folder)?;
            let new = Accepted { id, owner, release, metadata, seen_targets, bytes, sha256 };
            Ok::<_, Refusal>(site.store.accept(&new)?)
        };
        let queued = queue();
        let is_new = queued.as_ref().is_ok_and(|queued| queued == id);
        if is_new {
            tracing::info!(submission = id, owner, release = release.id(), bytes, "accepted");
            site.desk.wake();
        } else {
            site.config.remove_files(id);
        }
        let submitted = site.store.visible(&queued?, Some(owner))?;
        let submitted =
            submitted.ok_or_else(|| Refusal::internal("a new submission has no row"))?;
        Ok((if is_new { StatusCode::ACCEPTED } else { StatusCode::OK }, submitted))
    }
}
