//! Deciding which antibody-antigen complexes make a fair benchmark, and saying why.
//!
//! A [`Protocol`] holds the choices, and a [`Plan`] adds the dates. Each candidate meets the
//! [`Rule`]s in order and gets a [`Decision`]. [`Release::build`](crate::release::Release::build)
//! writes the outcome; [`audit`] applies the same rules to anyone's [`TargetList`].
//!
//! ```
//! use abag::{base::Silent, catalog::{Catalog, SyncFrom}, synthetic};
//! use abag::curate::{Plan, Rule, TargetList, audit};
//! # let folder = tempfile::tempdir()?;
//! # let source = synthetic::Source::default();
//! # let files = source.write(&folder.path().join("source"))?;
//! # let path = folder.path().join("catalog.sqlite");
//! # let (summary, structures, sequences) = (Some(files.summary), Some(files.structures), Some(files.sequences));
//! # SyncFrom { summary, structures, sequences, ..Default::default() }.run(&path, &Silent)?;
//! # let leaky = &files.planted.iter().find(|entry| entry.case == synthetic::Case::Leak).unwrap().pdb;
//! let list = TargetList::parse("mine", leaky.as_str())?;
//! let found = audit(&Catalog::open(&path)?, &list, &Plan::new(source.cutoff), &Silent)?;
//! assert_eq!(found.failures[0].rule, Some(Rule::Leakage));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod antibody;
mod audit;
mod cluster;
mod complex;
mod freeze;
mod funnel;
mod gaps;
mod judge;
mod ledger;
mod list;
mod novelty;
mod plan;
mod pool;
mod pose;
mod prior;
mod properties;
mod protocol;
mod record;
mod reference;
mod rules;
mod select;
mod settle;
mod subject;

pub(crate) use analysis::{Alternative, Nearest};
pub(crate) use antibody::Region;
pub use audit::{Audit, audit};
pub use funnel::Funnel;
pub use gaps::Gaps;
pub use ledger::{Decision, Outcome, Rule, read_ledger, write_ledger};
pub(crate) use ledger::{ledger_csv, percent};
pub use list::{ListError, TargetList};
pub use plan::{CurateError, Plan};
pub(crate) use properties::Properties;
pub use protocol::{Protocol, ProtocolError};
pub use record::{Kind, Record, Role};
pub(crate) use select::{Chosen, Selection};
