//! The scorer: one submission at a time, on threads that no page needs.

use std::{
    fs, io,
    num::NonZeroUsize,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Condvar, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use tracing::{error, info};

use super::{
    Site,
    config::{Files, sync_folder},
    error::Refusal,
    lock, upload,
};
use crate::{
    api::{AtBudget, Step, Submitted},
    base::{
        Progress,
        file::{self, FileError, StagedFile},
    },
    predictor::{Submission, SubmissionError},
    release::Release,
    report::{Entrant, Options, Report, Scores},
    score::{Row, Run, RunError, Status, TableWriter},
};

/// The numbers of models of each target at which methods are ranked.
pub(super) const BUDGETS: [usize; 4] = [1, 5, 25, 200];
const RETRY_SECONDS: i64 = 5;
const IDLE: Duration = Duration::from_secs(1);
const ROWS_BETWEEN_NOTES: u32 = 128;

/// Where the scorer and the requests meet.
#[derive(Default)]
pub(super) struct Desk {
    is_closed: AtomicBool,
    has_news: Mutex<bool>,
    bell: Condvar,
    /// The submission in hand.
    current: Mutex<(String, Step)>,
}

impl Desk {
    pub fn wake(&self) {
        *lock(&self.has_news) = true;
        self.bell.notify_one();
    }

    pub fn close(&self) {
        self.is_closed.store(true, Relaxed);
        self.wake();
    }

    fn rest(&self) {
        if let Ok((mut news, _)) =
            self.bell.wait_timeout_while(lock(&self.has_news), IDLE, |news| !*news)
        {
            *news = false;
        }
    }

    pub fn progress_of(&self, id: &str) -> Option<Step> {
        let current = lock(&self.current);
        (current.0 == id).then(|| current.1.clone())
    }
}

impl Progress for Desk {
    fn stage(&self, name: &str, total: u64) {
        lock(&self.current).1 = Step { name: name.into(), done: 0, total };
    }

    fn advance(&self, steps: u64) {
        lock(&self.current).1.done += steps;
    }
}

/// Why scoring ended early.
enum Halt {
    /// The submission is at fault.
    Failed(String),
    /// The server is, so the submission waits.
    Postponed(Refusal),
    /// The server is stopping, or the submission was withdrawn.
    Unwanted,
}

impl<E: Into<Refusal>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Postponed(error.into())
    }
}

pub(super) fn start(site: Arc<Site>) -> io::Result<JoinHandle<()>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    let pool = pool.build().map_err(io::Error::other)?;
    thread::Builder::new().name("scorer".into()).spawn(move || {
        while !site.desk.is_closed.load(Relaxed) {
            match pool.install(|| work_on_next(&site)) {
                Ok(true) => {}
                Ok(false) => site.desk.rest(),
                Err(cause) => {
                    error!(%cause, "cannot update the queue");
                    site.desk.rest();
                }
            }
        }
    })
}

/// Whether there was a submission to work on.
fn work_on_next(site: &Site) -> rusqlite::Result<bool> {
    let Some((job, content_hash)) = site.store.claim()? else { return Ok(false) };
    let (id, start) = (job.id.as_str(), Instant::now());
    let files = site.config.files_of(id);
    *lock(&site.desk.current) = (id.into(), Step { name: "Opening".into(), ..Step::default() });
    info!(submission = id, "scoring");
    let outcome = catch_unwind(AssertUnwindSafe(|| score(site, &job, &content_hash, &files)));
    let panicked = |_| Err(Halt::Failed("scoring it crashed; tell the site's operator".into()));
    match outcome.unwrap_or_else(panicked) {
        Ok(entrant) => {
            let results = entrant
                .standings()
                .map(|(budget, standing)| AtBudget { budget, standing: standing.clone() });
            site.store.finish(id, &results.collect::<Vec<_>>(), entrant.flags())?;
            _ = fs::remove_file(files.cache());
            info!(submission = id, seconds = start.elapsed().as_secs_f64(), "scored");
        }
        Err(Halt::Failed(why)) => {
            site.store.fail(id, &files.without_paths(&why))?;
            info!(submission = id, why, "failed");
        }
        Err(Halt::Postponed(Refusal { message, .. })) => {
            error!(submission = id, why = message, "postponed");
            let why = format!("it is kept, and will be tried again: {message}");
            site.store.postpone(id, RETRY_SECONDS, Some(&why))?;
        }
        Err(Halt::Unwanted) => site.store.postpone(id, 0, None)?,
    }
    if !site.store.is_wanted(id)? {
        site.config.remove_files(id);
    }
    Ok(true)
}

fn score(site: &Site, job: &Submitted, content_hash: &str, files: &Files) -> Result<Entrant, Halt> {
    let entry = site.shelf.entry(&job.release)?;
    if entry.content_hash != content_hash {
        return Err(Halt::Failed(format!("the registry now has other targets as {}", job.release)));
    }
    let release = site.shelf.unpacked(&entry)?.release.clone();
    _ = fs::remove_dir_all(files.results());
    write_table(site, job, &release, files)?;

    let options = Options { release: Some(release), ..Options::default() };
    let failed = |error| Halt::Failed(format!("its report cannot be made: {error}"));
    let scores = Scores::read(&[files.results().join(Files::TABLE)], &options, &site.desk)
        .map_err(failed)?;
    for (name, text) in Report::new(&scores, &options, &site.desk).map_err(failed)?.files() {
        file::write(&files.results().join(name), text)?;
    }
    let budgets: Vec<_> = BUDGETS.into_iter().map(NonZeroUsize::new).chain([None]).collect();
    let entrant =
        Entrant::all(&scores, &budgets).pop().ok_or(Halt::Failed("it has no scores".into()))?;
    file::write(&files.entrant(), serde_json::to_vec(&entrant)?)?;
    files.results().ancestors().take(2).try_for_each(sync_folder)?;
    Ok(entrant)
}

fn write_table(site: &Site, job: &Submitted, release: &Release, files: &Files) -> Result<(), Halt> {
    // It passed the limits when it was accepted, whatever they are now.
    let submission = Submission::open(files.upload()).map_err(|error| match error {
        SubmissionError::File(FileError { cause, .. }) if upload::is_ours(&cause) => cause.into(),
        other => Halt::Failed(other.to_string()),
    })?;
    let mut run = Run::new(job.metadata.label());
    run.cache = Some(files.cache());
    let mut table = TableWriter::new(StagedFile::new(&files.results().join(Files::TABLE))?)?;
    let (mut rows, mut first_fault) = (0, None);
    let mut write = |row: Row| {
        let is_wanted = || site.store.reach(&job.id, rows + 1).unwrap_or(true);
        if site.desk.is_closed.load(Relaxed) || rows % ROWS_BETWEEN_NOTES == 0 && !is_wanted() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        rows += 1;
        if !matches!(row.status, Status::Ok | Status::Missing) {
            first_fault.get_or_insert_with(|| {
                format!("; {} is {}: {}", row.model, row.status, row.message)
            });
        }
        table.write(&row)
    };
    let totals =
        run.score(release, &submission, &site.desk, &mut write).map_err(|error| match error {
            RunError::Rows(cause) if cause.kind() == io::ErrorKind::Interrupted => Halt::Unwanted,
            RunError::Rows(cause) => cause.into(),
            other => Refusal::internal(other).into(),
        })?;
    if !totals.rows.contains_key(&Status::Ok) {
        let example = first_fault.unwrap_or_default();
        return Err(Halt::Failed(format!(
            "none of its models can be scored against {}{example}",
            job.release
        )));
    }
    Ok(table.finish()?.commit()?)
}
