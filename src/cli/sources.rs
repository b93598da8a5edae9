//! The live sources' settings, and the catalogue as the commands that curate it open it.

use std::{num::NonZeroU32, time::Duration};

use abag::{
    base::{Date, PdbId},
    catalog::{Catalog, Services, SyncFrom, SyncReport},
};
use chrono::Utc;
use tracing::{info, warn};

use super::Context;

/// How many faults are shown one by one.
const FAULTS_SHOWN: usize = 20;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Live sources")]
pub struct Sources {
    /// The base of SAbDab2's API
    #[arg(long, env = "ABAG_SABDAB_URL", hide_env_values = true, hide_short_help = true, value_name = "URL", default_value_t = Services::default().sabdab)]
    sabdab_url: String,
    /// The base of RCSB's Data API
    #[arg(long, env = "ABAG_RCSB_URL", hide_env_values = true, hide_short_help = true, value_name = "URL", default_value_t = Services::default().rcsb)]
    rcsb_url: String,
    /// The folder that has <id>.cif.gz
    #[arg(long, env = "ABAG_FILES_URL", hide_env_values = true, hide_short_help = true, value_name = "URL", default_value_t = Services::default().files)]
    files_url: String,
    /// The root of the wwPDB's archive, for its list of obsolete entries
    #[arg(long, env = "ABAG_ARCHIVE_URL", hide_env_values = true, hide_short_help = true, value_name = "URL", default_value_t = Services::default().archive)]
    archive_url: String,
    /// The most requests in a second
    #[arg(long, env = "ABAG_RATE", hide_short_help = true, value_name = "N", default_value_t = Services::default().rate)]
    rate: NonZeroU32,
    /// How many times to repeat a request after a passing fault
    #[arg(long, env = "ABAG_RETRIES", hide_short_help = true, value_name = "N", default_value_t = Services::default().retries)]
    retries: u8,
    /// How long a server may stay silent
    #[arg(long, env = "ABAG_TIMEOUT", hide_short_help = true, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400), default_value_t = Services::default().timeout.as_secs())]
    timeout: u64,
}

impl Sources {
    /// `None` when offline.
    pub fn services(&self, context: &Context) -> Option<Services> {
        let Self { sabdab_url, rcsb_url, files_url, archive_url, rate, retries, timeout } =
            self.clone();
        let timeout = Duration::from_secs(timeout);
        let services = Services {
            sabdab: sabdab_url,
            rcsb: rcsb_url,
            files: files_url,
            archive: archive_url,
            rate,
            retries,
            timeout,
        };
        (cfg!(feature = "network") && !context.offline).then_some(services)
    }

    /// Opens the catalogue. Unless offline, it first syncs an empty one, and then downloads the
    /// coordinates that are `needed`.
    pub fn catalog(
        &self,
        context: &Context,
        needed: impl Fn(&Catalog) -> Vec<PdbId>,
    ) -> anyhow::Result<Catalog> {
        let path = context.catalog_path()?;
        let mut catalog = Catalog::open(&path)?;
        if catalog.is_empty() {
            let services = self.services(context);
            anyhow::ensure!(
                services.is_some(),
                "the catalogue {} is empty; run `abag sync` first",
                path.display()
            );
            info!("the catalogue is empty; syncing from SAbDab and the PDB");
            tell(&SyncFrom { services, ..SyncFrom::default() }.run(&path, context.progress())?);
            catalog = Catalog::open(&path)?;
        } else {
            info!("the catalogue was synced {}; `abag sync` refreshes it", age(&catalog));
        }
        match self.fetch(context, &catalog, needed)? {
            Some(report) => {
                tell(&report);
                Ok(Catalog::open(&path)?)
            }
            None => Ok(catalog),
        }
    }

    /// Downloads those of the `needed` coordinates that a sync could supply, if there are any.
    pub fn fetch(
        &self,
        context: &Context,
        catalog: &Catalog,
        needed: impl Fn(&Catalog) -> Vec<PdbId>,
    ) -> anyhow::Result<Option<SyncReport>> {
        let Some(services) = self.services(context) else { return Ok(None) };
        let mut ids = needed(catalog);
        ids.retain(|id| catalog.entry(id).is_some_and(|entry| entry.lacks_coordinates().is_some()));
        if ids.is_empty() {
            return Ok(None);
        }
        Ok(Some(services.fetch_coordinates(context.catalog_path()?, &ids, context.progress())?))
    }
}

/// The day of the last sync, and how long ago that was.
pub fn age(catalog: &Catalog) -> String {
    let Some(day): Option<Date> = catalog.synced().map(|time| time.date_naive()) else {
        return "never".into();
    };
    match (Utc::now().date_naive() - day).num_days() {
        ..=0 => format!("today ({day})"),
        1 => format!("yesterday ({day})"),
        days => format!("{days} days ago ({day})"),
    }
}

fn tell(report: &SyncReport) {
    warn_of_faults(report);
    traffic(report).inspect(|traffic| info!("{traffic}"));
}

pub fn warn_of_faults(report: &SyncReport) {
    report.faults.iter().take(FAULTS_SHOWN).for_each(|fault| warn!("{fault}"));
    if report.faults.len() > FAULTS_SHOWN {
        warn!("and {} more such faults", report.faults.len() - FAULTS_SHOWN);
    }
}

pub fn traffic(report: &SyncReport) -> Option<String> {
    let SyncReport { entries_fetched, files_fetched, requests, bytes, .. } = report;
    let size = indicatif::DecimalBytes(*bytes);
    (*requests > 0).then(|| format!("Entries fetched: {entries_fetched}. Files downloaded: {files_fetched}. Requests: {requests} ({size})."))
}
