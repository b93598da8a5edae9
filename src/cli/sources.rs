//! The live sources' settings, and the catalogue as the commands that curate it open it.

use std::{num::NonZeroU32, time::Duration};

use abag::{
    catalog::{Catalog, Services, SyncFrom, SyncReport},
    curate::{Plan, TargetList},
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
    /// coordinates that the plan, or the list, needs.
    pub fn catalog(
        &self,
        context: &Context,
        plan: &Plan,
        list: Option<&TargetList>,
    ) -> anyhow::Result<Catalog> {
        let path = context.catalog_path()?;
        let mut catalog = Catalog::open(&path)?;
        if !catalog.is_empty() {
            info!("The catalogue is {}; `abag sync` refreshes it.", age(&catalog));
        }
        let Some(services) = self.services(context) else { return Ok(catalog) };
        if catalog.is_empty() {
            info!("The catalogue is empty; syncing from SAbDab and the PDB.");
            let from = SyncFrom { services: Some(services.clone()), ..SyncFrom::default() };
            tell(&from.run(&path, context.progress())?);
            catalog = Catalog::open(&path)?;
        }
        let needed = Vec::from_iter(plan.lacking_coordinates(&catalog, list, context.progress()));
        if needed.is_empty() {
            return Ok(catalog);
        }
        tell(&services.fetch_coordinates(&path, &needed, context.progress())?);
        Ok(Catalog::open(&path)?)
    }
}

/// How old it is, and the day of the last sync.
pub fn age(catalog: &Catalog) -> String {
    let Some(synced) = catalog.synced() else { return "of unknown age".into() };
    let age = match (Utc::now() - synced).num_days() {
        ..=0 => "less than a day".into(),
        1 => "1 day".into(),
        days => format!("{days} days"),
    };
    format!("{age} old (synced {})", synced.date_naive())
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
