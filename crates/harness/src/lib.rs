//! Plans and runs bloomlab's measurements.
//!
//! An [`Experiment`](bloomlab_results::Experiment) becomes a [`Plan`] of cells, which an [`Engine`]
//! measures into rows. `examples/third_party.rs` does so for a filter from another crate.
//!
//! ```
//! use bloomlab_harness::{Catalog, Engine, KeyFiles, Ledger, Plan, Settings, input};
//! use bloomlab_results::Verdict;
//!
//! let text = "[[grid]]\nbackend = 'simd-blocked'\nkeys = 'url'\nn = '10k'\nfpr = '1%'";
//! let catalog = Catalog::default();
//! let mut experiment = input::parse_experiment("urls", text, ".".as_ref(), &catalog)?;
//! let engine = Engine::new(Settings::default())?;
//! let files = KeyFiles::take_from(&mut experiment);
//! let plan = Plan::new(&experiment, &files, &catalog, &engine)?;
//! let rows = engine.run(&plan, &Ledger::unsaved())?;
//! assert_eq!(rows[0].verdict, Verdict::Matches);
//! # Ok::<(), bloomlab_harness::Error>(())
//! ```

mod advise;
mod bench;
mod catalog;
mod diagnose;
mod engine;
mod exec;
pub mod input;
mod key_files;
mod memory;
mod plan;
mod run;

pub use advise::{Advice, Candidate, Goal, Needs};
pub use bench::{Bench, median_and_quartiles, pool_size};
pub use catalog::Catalog;
pub use engine::{Engine, Settings};
pub use exec::{EXEC_BACKEND, Program, stop_all_programs};
pub use key_files::KeyFiles;
pub use plan::{DEFAULT_BUDGET, Estimate, MAX_CELLS, MAX_N, Plan, QUICK_BUDGET, settle_budgets};
pub use run::Ledger;

/// Why a measurement could not be planned or made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A flag or an experiment asks for something impossible.
    #[error("{0}")]
    Input(String),
    /// A key file or key set cannot supply the keys.
    #[error(transparent)]
    Keys(#[from] bloomlab_keys::KeyError),
    /// A key file is not the one that a saved run measured.
    #[error("the key file {0} has changed: its keys are not those that were measured")]
    KeyFileChanged(String),
    /// A filter could not be built, or failed.
    #[error(transparent)]
    Filter(#[from] bloomlab_filters::Error),
    /// Progress could not be saved.
    #[error(transparent)]
    Results(#[from] bloomlab_results::Error),
}

/// Returns early with [`Error::Input`].
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Input(format!($($message)*)))
    };
}
pub(crate) use refuse;
