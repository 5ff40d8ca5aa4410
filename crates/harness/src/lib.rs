//! The measuring engine.
//!
//! An [`Experiment`](bloomlab_results::Experiment) becomes a [`Plan`] of [`Cell`]s, which an [`Engine`]
//! measures into rows. Most callers want the `bloomlab-lab` crate, which adds the studies and reports.
//!
//! ```
//! use bloomlab_harness::{Catalog, Engine, KeyFiles, Ledger, Plan, Resources, input};
//! use bloomlab_results::Verdict;
//!
//! let text = "[[grid]]\nbackend = 'simd-blocked'\nkeys = 'url'\nn = '10k'\nfpr = '1%'";
//! let catalog = Catalog::default();
//! let mut experiment = input::parse_experiment("urls", text, ".".as_ref(), &catalog)?;
//! let engine = Engine::new(Resources::default())?;
//! let files = KeyFiles::take_from(&mut experiment);
//! let plan = Plan::new(&experiment, &files, &catalog, &engine)?;
//! let rows = plan.measure(&engine, &Ledger::unsaved())?;
//! assert_eq!(rows[0].judged.verdict, Verdict::Matches);
//! # Ok::<(), bloomlab_harness::Error>(())
//! ```

#![forbid(unsafe_code)]

mod catalog;
mod cell;
mod control;
mod engine;
mod error;
mod exec;
mod foreign;
pub mod input;
mod key_files;
mod memory;
mod note;
mod own_filter;
mod own_hash;
mod plan;
mod run;
mod setup;

pub use catalog::{Catalog, Chosen};
pub use cell::{Cell, Conditions, Refusal};
pub use control::{Control, Progress};
pub use engine::{Engine, Resources};
pub use error::{Error, MAX_CELLS, MAX_N, Mistake};
pub use exec::{EXEC_BACKEND, Program};
pub use key_files::{KeyFiles, NamedSource, Reader};
pub use note::Note;
pub use own_filter::{FilterFactory, Made, OwnFilter};
pub use own_hash::{HashFunction, OwnHash};
pub use plan::{DEFAULT_BUDGET, Estimate, Plan, QUICK_BUDGET, Replay, expand, resolve_defaults};
pub use run::{Ledger, hash_seed, measure, parts};
pub use setup::Setup;
