//! Build leak-free antibody-antigen benchmarks, score structure predictors against them, and
//! report how much sampling and ranking help.
//!
//! [`catalog`] holds what SAbDab and the PDB say. A [`curate::Plan`] chooses targets from it, and
//! they become a [`release::Release`]. A [`score::Scorer`] scores one model against a reference, and
//! a [`score::Run`] a whole [`predictor::Submission`]. [`report`] turns score tables into a page.
//!
//! This program builds a release and scores a model. It runs anywhere, because its entries and its
//! model are generated; with real ones, give [`catalog::SyncFrom`] your files or the live services,
//! and read the model with [`structure::Structure::read`].
//!
//! ```
//! use abag::{
//!     base::{Silent, parse_cutoff},
//!     catalog::{Catalog, SyncFrom},
//!     curate::Plan,
//!     release::{Recipe, Release},
//!     score::{Scorer, Settings},
//!     structure::{Complex, Selection},
//!     synthetic::{Model, Quality, Source},
//! };
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let folder = std::env::temp_dir().join(format!("abag-example-{}", std::process::id()));
//!     let files = Source::default().write(&folder.join("source"))?;
//!     let sync = SyncFrom {
//!         summary: Some(files.summary),
//!         structures: Some(files.structures),
//!         sequences: Some(files.sequences),
//!         services: None,
//!     };
//!     sync.run(&folder.join("catalog.sqlite"), &Silent)?;
//!
//!     let catalog = Catalog::open(folder.join("catalog.sqlite"))?;
//!     let recipe = Recipe::new(Plan::new(parse_cutoff("alphafold3")?));
//!     let release = Release::build(&catalog, &recipe, folder.join("bench"), &Silent)?;
//!
//!     let reference = release.reference(&release.targets()[0])?;
//!     let complex = Complex::new(reference.clone(), &Selection::default())?;
//!     let model = Model::new(&reference, &complex.antibody_chains(), Quality::displaced(2.0), 1);
//!     let scores = Scorer::new(complex, &Settings::default()).score(model.structure)?;
//!     println!("DockQ {:.2}", scores.get("dockq").ok_or("no DockQ")?);
//!     Ok(std::fs::remove_dir_all(folder)?)
//! }
//! ```
//!
//! The library never prints. Long work reports to a [`base::Progress`], notes and warnings go to
//! `tracing`, and threads are those of the current `rayon` pool. With `default-features = false` it
//! has no command, no network and no server.

pub mod base;
pub mod catalog;
pub mod curate;
pub mod geometry;
pub mod matching;
pub mod plot;
pub mod predictor;
pub mod release;
pub mod report;
pub mod schema;
pub mod score;
pub mod sequence;
pub mod stats;
pub mod structure;
pub mod synthetic;

#[cfg(any(feature = "network", feature = "server"))]
pub mod api;
#[cfg(feature = "network")]
pub mod client;
#[cfg(feature = "server")]
pub mod server;
