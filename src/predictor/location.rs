//! A structure file's place in a submission, and the files around it.

use std::{fmt::Display, sync::Arc};

use super::{Confidence, Submission, SubmissionError, json, ranking::Ranking};
use crate::{base::file::MAX_FILE_BYTES, structure::structure_file_stem};

/// How many predictors' tables are kept at once. Models are read job by job.
const REMEMBERED_TABLES: usize = 256;

/// Names given to its methods are relative to the file's folder, and may lead up with `../`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Location<'a> {
    submission: &'a Submission,
    path: &'a str,
    /// Empty, or ending in a slash.
    pub folder: &'a str,
    pub stem: &'a str,
}

/// The folder above one that is empty or ends in a slash.
fn parent(folder: &str) -> Option<&str> {
    let inner = folder.strip_suffix('/')?;
    Some(inner.rfind('/').map_or("", |slash| &folder[..=slash]))
}

/// A folder and each one above it, up to the submission's top.
pub(super) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |&folder| parent(folder))
}

impl<'a> Location<'a> {
    pub fn new(submission: &'a Submission, path: &'a str) -> Self {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        Self { submission, path, folder, stem: structure_file_stem(name).unwrap_or(name) }
    }

    /// The name of the folder `up` levels above the file's own, even above the submission's top.
    pub fn folder_name(&self, up: usize) -> &'a str {
        let inside = self.folder.rsplit('/').skip(1);
        inside.chain(self.submission.files.origin().rsplit('/').skip(1)).nth(up).unwrap_or_default()
    }

    fn join(&self, mut name: &str) -> String {
        let mut folder = self.folder;
        while let Some(up) = name.strip_prefix("../").zip(parent(folder)) {
            (name, folder) = up;
        }
        format!("{folder}{name}")
    }

    /// The path of a side file, packed or not, if it exists.
    pub fn find(&self, name: &str) -> Option<String> {
        let path = self.join(name);
        ["", ".zst", ".gz"]
            .into_iter()
            .map(|suffix| format!("{path}{suffix}"))
            .find(|path| self.submission.files.stamp(path).is_some())
            .inspect(|path| {
                if let Some(Ok(mut found)) = self.submission.watch.as_ref().map(|set| set.lock()) {
                    found.insert(path.clone());
                }
            })
    }

    pub fn exists(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// Whether some structure file's name begins like this.
    pub fn has_structure(&self, prefix: &str) -> bool {
        self.submission.files.first_structure(&self.join(prefix)).is_some()
    }

    /// Whether a file of the same stem sorts before this one, as `x.cif` does before `x.pdb`.
    pub fn has_twin_in_another_format(&self) -> bool {
        self.submission
            .files
            .first_structure(&self.join(&format!("{}.", self.stem)))
            .is_some_and(|first| first != self.path)
    }

    /// A side file's bytes; `None` when it is absent.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>, SubmissionError> {
        Ok(self
            .find(name)
            .map(|path| self.submission.files.read(&path, MAX_FILE_BYTES))
            .transpose()?)
    }

    pub fn fault(&self, name: &str, cause: impl Display) -> SubmissionError {
        SubmissionError::SideFile { file: self.join(name), cause: cause.to_string() }
    }

    /// Fills what is still unknown from a JSON file with `ptm`, `iptm` and a ranking score.
    pub fn read_summary(
        &self,
        name: &str,
        score: &str,
        into: &mut Confidence,
    ) -> Result<(), SubmissionError> {
        let Some(text) = self.read(name)? else { return Ok(()) };
        let [score, ptm, iptm] = [score, "ptm", "iptm"].map(|key| json::value(&text, key));
        *into = into.or(Confidence { score, ptm, iptm, ..Confidence::default() });
        match text.trim_ascii_end().ends_with(b"}") {
            true => Ok(()),
            false => Err(self.fault(name, "it is not whole JSON; copy the file again")),
        }
    }

    /// The first of these tables that exists, parsed once for all of its models.
    pub fn ranking(
        &self,
        names: &[impl AsRef<str>],
        parse: impl FnOnce(&str, &[u8]) -> Result<Ranking, SubmissionError>,
    ) -> Result<Option<Arc<Ranking>>, SubmissionError> {
        let Some(path) = names.iter().find_map(|name| self.find(name.as_ref())) else {
            return Ok(None);
        };
        let tables =
            || self.submission.tables.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(known) = tables().get(&path) {
            return Ok(Some(known.clone()));
        }
        let table = Arc::new(parse(&path, &self.submission.files.read(&path, MAX_FILE_BYTES)?)?);
        let mut tables = tables();
        if tables.len() >= REMEMBERED_TABLES {
            tables.clear();
        }
        tables.insert(path, table.clone());
        Ok(Some(table))
    }
}
