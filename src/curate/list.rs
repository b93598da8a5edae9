//! Other people's lists of targets.

mod parse;
mod resolve;

use std::path::Path;

use itertools::Itertools;

use super::subject::CopyId;
use crate::base::{
    PdbId,
    file::{self, FileError},
    table::{TableError, fold},
};

const PUBLISHED: [(&str, &str); 1] =
    [("fromm-2025", include_str!("../../datasets/fromm-2025.tsv"))];
const MAX_BYTES: u64 = 256 << 20;

/// Why a list of targets cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ListError {
    /// Its file.
    #[error(transparent)]
    File(#[from] FileError),
    /// One of its lines or columns.
    #[error(transparent)]
    Table(#[from] TableError),
    /// The name is of nothing.
    #[error("{0:?} is not a file, a release or a published list ({names})", names = TargetList::published().join(", "))]
    Unknown(String),
    /// It holds no list.
    #[error(
        "{name}: {problem}; expected PDB ids, or a table with the columns pdb, heavy, light and antigen"
    )]
    NoTargets {
        /// The file.
        name: String,
        /// What it holds instead.
        problem: String,
    },
}

/// Complexes, named by entry and by as many of their chains as the list's format gives.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TargetList {
    name: String,
    /// Sorted, each once.
    items: Vec<(PdbId, Chains)>,
}

/// What a row says of its entry's chains.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Chains {
    /// Nothing: each distinct antibody that SAbDab lists is meant.
    Unstated,
    /// One of our target ids.
    Target(String),
    /// Author ids. SAbDab supplies what the list has no column for.
    Roles { heavy: String, light: Option<Option<String>>, antigens: Option<Vec<CopyId>> },
    /// The label ids of two chains that touch, in either order.
    Interface([CopyId; 2]),
}

impl TargetList {
    /// The names of the built-in lists.
    pub fn published() -> impl Iterator<Item = &'static str> {
        PUBLISHED.iter().map(|list| list.0)
    }

    /// A published list by its name, a release by its folder, or a file: PDB ids, target ids, our
    /// `targets.csv`, or a list in the layout of AADaM, FoldBench or AlphaFold 3.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, ListError> {
        let path = name_or_path.as_ref();
        let typed = path.to_string_lossy();
        let published = PUBLISHED
            .iter()
            .find(|list| list.0 == typed || (fold(list.0) == fold(&typed) && !path.exists()));
        if let Some((name, text)) = published {
            return Self::parse(name, text);
        }
        let file = if path.is_dir() { path.join("targets.csv") } else { path.to_owned() };
        if !file.exists() {
            return Err(ListError::Unknown(typed.into()));
        }
        let list = Self::parse(
            &file.display().to_string(),
            &file::decode(&file::read_limited(&file, MAX_BYTES)?),
        )?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.split('.').next().unwrap_or_default().to_owned();
        Ok(Self { name, ..list })
    }

    /// A list from text, which messages call `name`.
    ///
    /// ```
    /// let list = abag::curate::TargetList::parse("mine", "8EJJ, 7unz\n8ejj_h")?;
    /// assert_eq!(list.entries().map(|id| id.as_str()).collect::<Vec<_>>(), ["7unz", "8ejj"]);
    /// # Ok::<(), abag::curate::ListError>(())
    /// ```
    pub fn parse(name: &str, text: &str) -> Result<Self, ListError> {
        let items = parse::items(name, text)?.into_iter().sorted().dedup().collect_vec();
        match items.is_empty() {
            true => {
                Err(ListError::NoTargets { name: name.into(), problem: "it names no entry".into() })
            }
            false => Ok(Self { name: name.into(), items }),
        }
    }

    /// The published list's name, or the file's without its extensions.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its entries, in order, each once.
    pub fn entries(&self) -> impl Iterator<Item = &PdbId> {
        self.items.iter().map(|(pdb, _)| pdb).dedup()
    }
}
