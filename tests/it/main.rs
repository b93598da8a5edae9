//! Tests that use the command and the library as a user would, in one binary so as to link once.
//!
//! Those that need the real data or a peer tool are `#[ignore]`d, and `.ci/run` runs them.

mod support;

mod audit;
mod build;
mod command_line;
mod curation;
mod demo;
mod diff;
mod docs;
mod domains;
mod entries;
mod formats;
mod geometry;
mod identity;
mod inputs;
mod layers;
mod live;
mod matching;
mod mirror_build;
mod novelty;
mod predictors;
mod real_models;
mod registry;
mod report;
mod server;
mod services;
mod standards;
mod structures;
mod submissions;
mod sync;
