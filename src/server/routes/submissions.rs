//! Reading, publishing and withdrawing a submission.

use axum::http::StatusCode;

use crate::{
    api::{Stage, Submitted},
    server::{
        call::{Answer, Call, Reply},
        error::Refusal,
        gate,
    },
};

/// Somebody else's private submission answers exactly as one that does not exist.
pub(in crate::server) fn visible(call: &Call, id: &str) -> Result<Submitted, Refusal> {
    let found = call.site.store.visible(id, call.viewer.as_deref())?;
    let mut found = found.ok_or_else(|| {
        Refusal::absent("there is no such submission, or it is private to its owner")
    })?;
    found.progress = call.site.desk.progress_of(id).filter(|_| found.status == Stage::Scoring);
    Ok(found)
}

pub(super) fn scored(call: &Call, id: &str) -> Result<Submitted, Refusal> {
    match visible(call, id)? {
        found if found.status == Stage::Scored => Ok(found),
        found => {
            Err(Refusal::conflict(format!("the submission has no results: it is {}", found.status)))
        }
    }
}

fn owned(call: &Call) -> Result<Submitted, Refusal> {
    match (call.owner()?, visible(call, call.parameter("id"))?) {
        (owner, found) if found.owner == owner => Ok(found),
        _ => Err(Refusal::new(StatusCode::FORBIDDEN, "only its owner can change a submission")),
    }
}

pub(super) fn check(call: &Call) -> Answer {
    gate::admit(call, None, true)?;
    Ok(Reply::of(StatusCode::NO_CONTENT))
}

pub(super) fn own(call: &Call) -> Answer {
    Reply::json(call.site.store.owned_by(call.owner()?)?)
}

pub(super) fn status(call: &Call) -> Answer {
    Reply::json(visible(call, call.parameter("id"))?)
}

pub(super) fn file(call: &Call) -> Answer {
    let results = call.site.config.files_of(&scored(call, call.parameter("id"))?.id).results();
    // The path is one that the folder lists, never one that the caller spelled.
    let mut files = std::fs::read_dir(results)?.flatten();
    let found = files.find(|file| file.file_name() == call.parameter("file"));
    Ok(Reply::File(
        found.ok_or_else(|| Refusal::absent("the report has no such file"))?.path(),
        None,
    ))
}

pub(super) fn publish(call: &Call) -> Answer {
    let Submitted { id, owner, status: stage, .. } = owned(call)?;
    if !call.site.store.publish(&id)? {
        return Err(Refusal::conflict(format!(
            "only a scored submission can be published, and this one is {stage}"
        )));
    }
    tracing::info!(submission = id, owner, "published");
    status(call)
}

pub(super) fn withdraw(call: &Call) -> Answer {
    let Submitted { id, owner, .. } = owned(call)?;
    call.site.store.withdraw(&id)?;
    call.site.config.remove_files(&id);
    tracing::info!(submission = id, owner, "withdrawn");
    status(call)
}
