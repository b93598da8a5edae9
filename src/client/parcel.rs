//! A submission, checked on this machine and packed for a site.

use std::{collections::BTreeMap, fs, path::PathBuf};

use tempfile::TempDir;
use tracing::warn;

use crate::{
    base::{
        Progress,
        file::{FileContext, FileError},
    },
    predictor::{Packed, Submission, SubmissionError},
    release::Release,
    score::{Metrics, Run, RunError, Status},
};

const FAULTS_SHOWN: usize = 5;

/// Why a submission is not sent.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ParcelError {
    /// It cannot be packed.
    #[error(transparent)]
    Submission(#[from] SubmissionError),
    /// It cannot be checked.
    #[error(transparent)]
    Run(#[from] RunError),
    /// The temporary folder.
    #[error(transparent)]
    File(#[from] FileError),
    /// Every model fails the check.
    #[error(
        "none of the models can be scored against {0}, so nothing was sent; is it the right release?"
    )]
    NoModel(String),
}

/// A submission that has been checked against a release, and packed for a site.
#[derive(Debug)]
pub struct Parcel {
    folder: TempDir,
    /// The size of the archive.
    pub bytes: u64,
    /// How many rows of its score table have each status.
    pub rows: BTreeMap<Status, usize>,
}

impl Parcel {
    /// Scores every model's DockQ, and packs the coordinates and confidences of those that belong
    /// to a target. Nothing else in the submission leaves the machine, unless the PAE is asked for.
    pub fn new(
        submission: Submission,
        release: &Release,
        with_pae: bool,
        progress: &dyn Progress,
    ) -> Result<Self, ParcelError> {
        let (mut run, mut models, mut faults) = (Run::new(""), Vec::new(), 0..FAULTS_SHOWN);
        run.settings.metrics = "dockq".parse().unwrap_or_else(|_| Metrics::default());
        let totals = run.score(release, &submission, progress, &mut |row| {
            if !matches!(row.status, Status::Ok | Status::Missing) && faults.next().is_some() {
                warn!("{} is {}: {}", row.model, row.status, row.message);
            }
            if !row.target().is_empty() && row.status != Status::Missing {
                models.push(Packed {
                    target: row.target().into(),
                    model: row.model,
                    confidence: row.confidence,
                });
            }
            Ok(())
        })?;
        if !totals.rows.contains_key(&Status::Ok) {
            let manifest = release.manifest();
            return Err(ParcelError::NoModel(format!("{}@{}", manifest.name, manifest.version)));
        }
        let folder = TempDir::new().at("write in", &tempfile::env::temp_dir())?;
        let mut parcel = Self { folder, bytes: 0, rows: totals.rows };
        submission.pack(&models, with_pae, &parcel.path(), progress)?;
        parcel.bytes = fs::metadata(parcel.path()).at("read", &parcel.path())?.len();
        Ok(parcel)
    }

    /// The zip, which is removed with the parcel.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("models.zip")
    }
}
