//! Alignment and identity; antibody domains, their numbering and their CDRs.

pub(crate) mod identity;
pub(crate) mod pairing;

mod domain;
mod numbering;
pub use domain::{Domain, DomainKind, Scheme};
pub(crate) use numbering::{Found, search as search_domains};
pub use numbering::{find_antibody_domains, find_domains};

pub use identity::{Alignment, Hit, Index, Measure, align, longest_common_subsequence};
mod words;
pub(crate) use words::shared_words;
