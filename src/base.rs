//! What every other module shares: ids, dates, files, tables and progress.

mod cutoff;
pub(crate) mod date;
pub mod file;
#[cfg(feature = "network")]
pub(crate) mod http;
pub(crate) mod number;
mod pdb_id;
mod progress;
pub mod size;
pub mod table;

pub use chrono::NaiveDate as Date;
pub use cutoff::{TRAINING_CUTOFFS, TrainingCutoff, parse_cutoff};
pub use date::{DateError, DateOrder, parse_date};
#[cfg(feature = "network")]
pub use http::{Fault, HttpError};
pub use pdb_id::{PdbId, PdbIdError};
pub use progress::{Progress, Silent};
