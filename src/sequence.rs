//! Alignment and identity; antibody domains, their numbering and their CDRs.

pub(crate) mod pairing;
