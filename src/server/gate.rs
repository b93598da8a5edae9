//! Whether an upload may start: its statement, its size, its owner's rate, the queue and the disk.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::http::StatusCode;

use super::{Site, call::Call, error::Refusal, lock};
use crate::{api::Statement, base::size::in_units, predictor::Metadata, release::Published};

const HOUR: Duration = Duration::from_secs(3600);
const QUEUE_RETRY_SECONDS: u64 = 60;

#[derive(Default)]
pub(super) struct Gate {
    /// When each owner's uploads of the last hour began.
    starts: Mutex<HashMap<String, VecDeque<Instant>>>,
    /// Each upload under way holds a clone.
    arriving: Arc<()>,
}

/// An upload that may go ahead. It keeps its place in the queue until it is dropped.
pub(super) struct Pass {
    pub owner: String,
    pub release: Published,
    pub metadata: Metadata,
    _place: Arc<()>,
}

/// Refuses an upload that is to reach `total` bytes, of which `more` are not on disk yet.
pub(super) fn check_size(site: &Site, total: u64, more: u64) -> Result<(), Refusal> {
    let limits = &site.config.limits;
    if total > limits.upload_bytes {
        let message = format!(
            "the upload is over this site's limit of {}; leave out the PAE files, as `abag submit` does",
            in_units(limits.upload_bytes)
        );
        return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message));
    }
    match fs4::available_space(&site.config.state)? < limits.free_bytes.saturating_add(more) {
        true => Err(Refusal::disk_full()),
        false => Ok(()),
    }
}

/// Checks an upload of some size. Unless it is only a trial, it counts against the owner's rate.
pub(super) fn admit(call: &Call, bytes: Option<u64>, is_trial: bool) -> Result<Pass, Refusal> {
    let (site, owner) = (&*call.site, call.owner()?.to_owned());
    let stated: Statement = call.query()?;
    let metadata = Metadata::from_fields([
        ("method", stated.method),
        ("version", stated.version),
        ("training_cutoff", stated.training_cutoff),
        ("description", stated.description.unwrap_or_default()),
    ]);
    let (metadata, release) = (metadata.map_err(Refusal::bad)?, site.shelf.entry(&stated.release)?);
    if let Some(why) = &release.withdrawn {
        let id = release.id();
        return Err(Refusal::conflict(format!(
            "{id} was withdrawn, and takes no submissions: {why}"
        )));
    }
    let bytes = bytes.or(stated.bytes).unwrap_or(0);
    check_size(site, bytes, bytes)?;

    let (limits, mut starts) = (&site.config.limits, lock(&site.gate.starts));
    let own = starts.entry(owner.clone()).or_default();
    own.retain(|start| start.elapsed() < HOUR);
    if own.len() as u64 >= limits.uploads_per_hour {
        let wait =
            HOUR.saturating_sub(own.front().map_or(Duration::ZERO, Instant::elapsed)).as_secs() + 1;
        let message = format!(
            "you have reached this site's limit of {} uploads an hour; try again in {} min",
            limits.uploads_per_hour,
            wait.div_ceil(60)
        );
        return Err(Refusal {
            retry_after: Some(wait),
            ..Refusal::new(StatusCode::TOO_MANY_REQUESTS, message)
        });
    }
    let arriving = Arc::strong_count(&site.gate.arriving) as u64 - 1;
    if arriving + site.store.pending()? >= limits.queue {
        let message =
            format!("the queue is at its limit of {} submissions; try again later", limits.queue);
        let full = Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message);
        return Err(Refusal { retry_after: Some(QUEUE_RETRY_SECONDS), ..full });
    }
    own.extend((!is_trial).then(Instant::now));
    Ok(Pass { owner, release, metadata, _place: site.gate.arriving.clone() })
}
