//! Deciding which antibody-antigen complexes make a fair benchmark.

mod record;

pub use record::{Kind, Record, Role};
