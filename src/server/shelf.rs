//! The registry's releases, each verified and unpacked when it is first needed.

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    sync::{Arc, Mutex},
};

use super::{Config, error::Refusal, lock};
use crate::{
    base::{Silent, table::Table},
    release::{Index, Published, Registry, RegistryError, Release},
};

/// A row of `targets.csv`, by column.
pub(super) type Properties = BTreeMap<String, String>;

pub(super) struct Unpacked {
    pub release: Release,
    /// By target id.
    pub properties: HashMap<String, Properties>,
    /// Held while a download is made from it, so that each is made once.
    pub making: Mutex<()>,
}

type Slot = Arc<Mutex<Option<Arc<Unpacked>>>>;

pub(super) struct Shelf {
    pub registry: Registry,
    scratch: PathBuf,
    /// By the archive's hash.
    slots: Mutex<HashMap<String, Slot>>,
}

fn properties(release: &Release) -> Result<HashMap<String, Properties>, Refusal> {
    let table = Table::read(&release.dir().join("targets.csv"), &["target"])?;
    let id = table.require("target")?;
    let rows = table.rows().map(|row| {
        let row = row?;
        let cells = table.columns().iter().enumerate();
        let cells = cells.map(|(column, name)| (name.clone(), row.raw(column).to_owned()));
        Ok((row.raw(id).to_owned(), cells.collect()))
    });
    rows.collect()
}

impl Shelf {
    pub fn new(config: &Config) -> Result<Self, RegistryError> {
        let registry = Registry::new(&config.registry);
        registry.index()?;
        Ok(Self { registry, scratch: config.scratch(), slots: Mutex::default() })
    }

    /// Read for each request, so that a new release shows at once.
    pub fn index(&self) -> Result<Index, Refusal> {
        Ok(self.registry.index()?)
    }

    /// `NAME@VERSION`, or the latest version of `NAME`.
    pub fn entry(&self, wanted: &str) -> Result<Published, Refusal> {
        Ok(self.index()?.resolve(wanted)?.clone())
    }

    pub fn unpacked(&self, entry: &Published) -> Result<Arc<Unpacked>, Refusal> {
        let slot = lock(&self.slots).entry(entry.sha256.clone()).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(unpacked) = &*slot {
            return Ok(unpacked.clone());
        }
        let folder = self.scratch.join(&entry.sha256);
        _ = std::fs::remove_dir_all(&folder);
        let release = self.registry.pull(entry, folder, &Silent)?;
        let unpacked =
            Unpacked { properties: properties(&release)?, release, making: Mutex::default() };
        Ok(slot.insert(unpacked.into()).clone())
    }
}
