//! Build leak-free antibody-antigen benchmarks, score structure predictors against them, and
//! report how much sampling and ranking help.

pub mod base;

pub mod geometry;

pub mod sequence;

pub mod stats;

pub mod plot;

pub mod structure;

pub mod catalog;

pub mod curate;

pub mod release;

pub mod report;

pub mod matching;
pub mod synthetic;

pub mod predictor;

pub mod score;

#[cfg(any(feature = "network", feature = "server"))]
pub mod api;
#[cfg(feature = "network")]
pub mod client;

#[cfg(feature = "server")]
pub mod server;
