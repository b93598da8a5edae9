//! How good a model is: one model with a [`Scorer`], or a whole submission with a [`Run`].
//!
//! ```
//! use abag::score::{Scorer, Settings};
//! use abag::structure::{Complex, Selection};
//! use abag::synthetic::{self, Antibody, Antigen, Model, Quality};
//!
//! // With files: `Structure::read("native.cif")?` and `Structure::read("model.pdb")?`.
//! let native = synthetic::Complex::new(Antibody::Fv, Antigen::Monomer, 1).structure();
//! let model = Model::new(&native, &["H", "L"], Quality::displaced(2.0), 1).structure;
//!
//! let scorer = Scorer::new(Complex::new(native, &Selection::default())?, &Settings::default());
//! let scores = scorer.score(model)?;
//! assert!(scores.get("dockq").is_some_and(|dockq| dockq > 0.23 && dockq < 1.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aligned_error;
mod comparison;
mod consensus;
mod dockq;
mod interface;
mod metric;
mod ranker;
mod run;
mod scorer;
mod scores;
mod table;

pub use dockq::Capri;
pub use metric::{Metrics, UnknownMetric};
pub use ranker::{Ranker, RankerError};
pub use run::{Reference, Run, RunError, Shard, ShardError, Totals};
pub use scorer::{ScoreError, Scorer, Settings};
pub use scores::{ChainPair, Scores};
pub use table::{FORMAT, Row, Status, TableWriter, columns, pair_columns};
