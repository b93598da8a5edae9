//! From score tables to a leaderboard, sampling curves, figures and one page.
//!
//! [`Scores`] reads and checks the tables. A [`Leaderboard`] compares their methods, and a
//! [`Report`] is every table and figure, ready to write or to serve.
//!
//! ```
//! use abag::{base::Silent, report::{Options, Report, Scores}};
//!
//! let dir = tempfile::tempdir()?;
//! let table = dir.path().join("mine.csv");
//! std::fs::write(&table, "target,model,dockq,confidence\n8ejj,a,0.8,0.5\n8ejj,b,0.4,0.9\n")?;
//!
//! let options = Options::default();
//! let scores = Scores::read(&[table], &options, &Silent)?;
//! let report = Report::new(&scores, &options, &Silent)?;
//! let leader = &report.leaderboard().standings[0];
//! assert_eq!((leader.method.as_str(), leader.top.mean, leader.best.mean), ("mine", 0.4, 0.8));
//! report.write(&dir.path().join("report"))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod entrant;
mod error;
mod flags;
mod folder;
pub(crate) mod format;
mod input;
mod leaderboard;
mod options;
mod page;
mod scores;
mod sections;
mod sheet;

pub use entrant::Entrant;
pub use error::ReportError;
pub use flags::{Flag, FlagKind};
pub use input::read_subset;
pub use leaderboard::{Comparison, Leaderboard, Standing};
pub use options::{Options, Pool, Ranker};
pub use page::Report;
pub use scores::{Classes, Counts, Scores};
