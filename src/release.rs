//! A benchmark on disk: its targets, their inputs and references, and the account of how they were
//! chosen.

mod error;
mod manifest;
mod open;

pub use crate::curate::{Kind, Record, Role};
pub use error::ReleaseError;
pub use manifest::{FORMAT, Manifest, Target};
pub use open::Release;
