//! A benchmark on disk: its targets, their inputs and references, and the account of how they were
//! chosen.
//!
//! ```
//! use abag::{base::{Silent, parse_cutoff}, catalog::Catalog, curate::Plan, release::{Recipe, Release}};
//! # let folder = tempfile::tempdir()?;
//! # let files = abag::synthetic::Source::default().write(&folder.path().join("source"))?;
//! # let (path, out) = (folder.path().join("catalog.sqlite"), folder.path().join("bench"));
//! # let (summary, structures, sequences) = (Some(files.summary), Some(files.structures), Some(files.sequences));
//! # abag::catalog::SyncFrom { summary, structures, sequences, ..Default::default() }.run(&path, &Silent)?;
//! let recipe = Recipe::new(Plan::new(parse_cutoff("alphafold3")?));
//! let release = Release::build(&Catalog::open(path)?, &recipe, out, &Silent)?;
//! for target in release.targets() {
//!     assert_eq!(release.reference(target)?.chains.len(), target.records.len());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod build;
mod card;
mod diff;
mod error;
mod inputs;
mod label;
mod manifest;
mod metadata;
mod open;
mod page;
mod registry;
mod verify;
mod why;

pub use crate::curate::{Kind, Record, Role};
pub use build::Recipe;
pub use diff::{Cause, Change, Diff, Setting};
pub use error::ReleaseError;
pub use inputs::{InputError, InputOptions, Inputs, Seen};
pub use manifest::{FORMAT, Manifest, Target};
pub(crate) use metadata::tables;
pub use metadata::{Credit, CreditError};
pub use open::Release;
#[cfg(feature = "server")]
pub(crate) use page::funnel as funnel_figure;
pub use registry::{Index, Publication, Published, Registry, RegistryError};
pub use verify::Flaw;
