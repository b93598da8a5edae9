//! A predictor's raw output, as a list of models.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::{Arc, Mutex},
};

use rustc_hash::FxHashMap;

use super::{Confidence, Limits, Output, files::Files, location::ancestors, ranking::Ranking};
use crate::base::{
    file::{self, FileContext, FileError, MAX_FILE_BYTES},
    table::TableError,
};

/// Why a submission, or one of its side files, cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SubmissionError {
    /// A file, folder or archive cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// A ranking table is at fault.
    #[error(transparent)]
    Table(#[from] TableError),
    /// A ranking table doesn't say which way is better.
    #[error(
        "{0}: no column to rank by; call it confidence (higher is better), energy (lower is better) or rank"
    )]
    NoRanker(String),
    /// A JSON file lacks a key.
    #[error("{file}: no readable {key:?}; copy the file again")]
    NoKey {
        /// The file.
        file: String,
        /// The key.
        key: &'static str,
    },
    /// A confidence file is at fault.
    #[error("{file}: {cause}")]
    SideFile {
        /// The file.
        file: String,
        /// What is wrong with it.
        cause: String,
    },
    /// There is nothing to score.
    #[error("{0} holds no models; expected .cif or .pdb files, plain, gzip or zstd")]
    Empty(String),
}

/// A folder, zip or tar of models, or a single model, as a predictor or a docking program wrote it.
#[derive(Debug)]
pub struct Submission {
    pub(super) files: Files,
    /// The predictors' own tables, by path.
    pub(super) tables: Mutex<FxHashMap<String, Arc<Ranking>>>,
    /// The user's tables, by the folder that they cover.
    pub(super) rankings: BTreeMap<String, Ranking>,
    /// While it is set, it collects the side files that are found.
    pub(super) watch: Option<Mutex<BTreeSet<String>>>,
    /// The structure files that are models, in order.
    models: Vec<u32>,
    predictors: BTreeMap<&'static str, usize>,
}

/// A key that puts `model_2` before `model_10`.
fn natural(path: &str) -> impl Iterator<Item = (usize, &[u8])> {
    let runs = path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run))
}

impl Submission {
    /// Lists a submission's models, each once, and reads its `ranking.csv` tables.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SubmissionError> {
        Self::open_within(path, Limits::default())
    }

    /// As [`Submission::open`], refusing archives that unpack to more than `limits`.
    pub fn open_within(path: impl AsRef<Path>, limits: Limits) -> Result<Self, SubmissionError> {
        Self::list(path.as_ref(), Files::open(path.as_ref(), limits)?)
    }

    /// As [`Submission::open_within`], and packed files inside the archives count at their full
    /// size, which takes unpacking each once.
    pub fn open_untrusted(path: &Path, limits: Limits) -> Result<Self, SubmissionError> {
        let files = Files::open(path, limits)?;
        files.check_packed_members(limits).at("read", path)?;
        Self::list(path, files)
    }

    fn list(path: &Path, files: Files) -> Result<Self, SubmissionError> {
        let mut rankings = BTreeMap::new();
        for table in &files.ranking_tables {
            let folder = &table[..table.rfind('/').map_or(0, |slash| slash + 1)];
            rankings.insert(
                folder.to_owned(),
                Ranking::from_user(table, &files.read(table, MAX_FILE_BYTES)?)?,
            );
        }
        let submission = Self::with_files(files, rankings);
        match submission.models.is_empty() && submission.files.faults.is_empty() {
            true => Err(SubmissionError::Empty(path.display().to_string())),
            false => Ok(submission),
        }
    }

    /// A submission that could not be opened, as one unreadable model that keeps the reason.
    pub fn unreadable(path: &Path, why: &dyn std::fmt::Display) -> Self {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        let mut files = Files::default();
        files.faults.insert(name, why.to_string());
        files.is_one_file = true;
        Self::with_files(files, BTreeMap::new())
    }

    fn with_files(files: Files, rankings: BTreeMap<String, Ranking>) -> Self {
        let mut submission = Self {
            files,
            tables: Mutex::default(),
            rankings,
            watch: None,
            models: Vec::new(),
            predictors: BTreeMap::new(),
        };
        (submission.models, submission.predictors) = submission.find_models();
        submission
    }

    /// Whether it is a single structure file, whose path is then its name alone.
    pub fn is_one_file(&self) -> bool {
        self.files.is_one_file
    }

    /// Takes confidences from this table, before any other.
    pub fn with_ranking(mut self, table: &Path) -> Result<Self, SubmissionError> {
        self.rankings = [(
            String::new(),
            Ranking::from_user(&table.display().to_string(), &file::read(table)?)?,
        )]
        .into();
        Ok(self)
    }

    fn find_models(&self) -> (Vec<u32>, BTreeMap<&'static str, usize>) {
        let (mut models, mut plain, mut job_folders) = (Vec::new(), Vec::new(), BTreeSet::new());
        let mut predictors = BTreeMap::new();
        for (index, path) in (0..).zip(&self.files.structures) {
            let output = self.output(path);
            let Some(predictor) = output.predictor else {
                plain.push((index, output.at.folder));
                continue;
            };
            job_folders.insert(output.job().0);
            if !output.found.is_twin {
                models.push(index);
                *predictors.entry(predictor.name()).or_default() += 1;
            }
        }
        // Below a predictor's own output are its templates, and copies that users have edited.
        let is_below_a_job =
            |folder| ancestors(folder).skip(1).any(|above| job_folders.contains(above));
        let (aside, plain): (Vec<_>, Vec<_>) =
            plain.into_iter().partition(|&(_, folder)| is_below_a_job(folder));
        if let Some((_, folder)) = aside.first() {
            let count = aside.len();
            tracing::warn!(
                "{count} structure files below a predictor's output (as in {folder}) are not its models, and are left out"
            );
        }
        predictors.extend((!plain.is_empty()).then_some(("plain files", plain.len())));
        models.extend(plain.into_iter().map(|(index, _)| index));
        let path = |index: &u32| &*self.files.structures[*index as usize];
        models.sort_by(|a, b| natural(path(a)).cmp(natural(path(b))));
        (models, predictors)
    }

    /// The path of each model's file, in the order of the score table. A file may hold several models.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.models.iter().map(|&index| &*self.files.structures[index as usize])
    }

    /// The predictors that were recognised, each with its number of files.
    pub fn predictors(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.predictors.iter().map(|(&name, &count)| (name, count))
    }

    /// What the predictor, or the ranking table, says of the model at one of [`Submission::paths`].
    /// In a file with several models, `path#2` is the second.
    pub fn confidence(&self, model: &str) -> Confidence {
        let path = model
            .rsplit_once('#')
            .filter(|(_, n)| n.parse::<u32>().is_ok())
            .map_or(model, |(path, _)| path);
        self.output(path).confidence(model, "", &mut Vec::new())
    }

    /// Archives and folders that could not be opened. Reading one as a model says why.
    pub(crate) fn faulty_paths(&self) -> impl Iterator<Item = &str> {
        self.files.faults.keys().map(String::as_str)
    }

    /// The full path of the submission's top.
    pub(crate) fn origin(&self) -> &str {
        self.files.origin()
    }

    pub(crate) fn output<'a>(&'a self, path: &'a str) -> Output<'a> {
        Output::new(self, path)
    }
}
