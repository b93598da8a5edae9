//! The live sources: SAbDab2, RCSB's Data API and files, and the wwPDB's list of removed entries.

mod download;
mod rcsb;
#[cfg(test)]
mod recorded;
mod removed;
mod sabdab;

use std::collections::BTreeSet;

use futures_util::{StreamExt, stream};
use tokio::runtime::{Builder, Runtime};

use super::{CatalogError, Services, update::Update};
use crate::base::{Fault, HttpError, PdbId, Progress, http::Http};

/// The most that a table or a JSON reply may hold: over ten times SAbDab's summary.
const MAX_REPLY_BYTES: u64 = 256 << 20;

pub(super) struct Live<'a> {
    services: &'a Services,
    progress: &'a dyn Progress,
    http: Http,
    runtime: Runtime,
}

impl<'a> Live<'a> {
    pub fn new(services: &'a Services, progress: &'a dyn Progress) -> Result<Self, CatalogError> {
        let unable = |fault| HttpError { url: "the network".into(), fault };
        // Its own threads keep connections alive while this one numbers sequences and saves.
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
        Ok(Self {
            services,
            progress,
            http: Http::new(services.rate, services.retries, services.timeout).map_err(unable)?,
            runtime: runtime.map_err(|error| unable(Fault::Invalid(error.to_string())))?,
        })
    }

    /// Brings what the PDB says of these entries up to date.
    pub fn refresh(
        &self,
        listed: &BTreeSet<PdbId>,
        update: &mut Update,
    ) -> Result<(), CatalogError> {
        self.removed_entries(update)?;
        self.current_entries(listed, update)?;
        self.outstanding_files(listed, update)
    }

    /// Counts the traffic and tidies the cache, once all is committed.
    pub fn finish(&self, update: &mut Update) {
        (update.report.requests, update.report.bytes) = self.http.traffic();
        download::remove_unused_files(update);
    }

    /// Runs jobs, `at_once` at a time, and hands over each result as it comes. The first error stops all.
    fn each<T>(
        &self,
        jobs: impl Iterator<Item = impl Future<Output = Result<T, HttpError>>>,
        at_once: usize,
        mut take: impl FnMut(T) -> Result<(), CatalogError>,
    ) -> Result<(), CatalogError> {
        self.runtime.block_on(async {
            let mut results = stream::iter(jobs).buffer_unordered(at_once);
            while let Some(result) = results.next().await {
                take(result?)?;
            }
            Ok(())
        })
    }
}
