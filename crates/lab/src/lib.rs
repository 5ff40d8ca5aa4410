//! All that bloomlab does, as a library. The command line is a thin layer over [`Lab`].
//!
//! ```
//! use bloomlab_lab::{Axis, Grid, Lab, Resources, RunOptions, TargetMet};
//!
//! let lab = Lab::new(Resources::default())?;
//! let mut grid = Grid::default();
//! for (axis, value) in [(Axis::Backend, "parquet"), (Axis::N, "27k"), (Axis::Fpr, "1%")] {
//!     lab.set_axis(&mut grid, axis, &[value.into()])?;
//! }
//! let measured = lab.measure(grid, &RunOptions::default())?;
//! assert_eq!(measured.rows[0].judged.target_met, Some(TargetMet::No));
//! # Ok::<(), bloomlab_lab::Error>(())
//! ```
//!
//! `examples/third_party.rs` measures a filter from another crate.

#![forbid(unsafe_code)]

mod advise;
mod bench;
mod compare;
mod diagnose;
mod error;
mod event;
mod formulas;
mod gate;
mod hash_costs;
mod inspect;
mod job;
mod lab;
mod list;
mod lsm;
mod publish;
mod run_options;
mod tree_problem;
mod verify;

pub use advise::{Advice, Goal, Needs};
pub use bench::{Timings, median_and_quartiles, pool_size};
pub use bloomlab_experiments::Set;
pub use bloomlab_harness::{
    Control, Estimate, FilterFactory, HashFunction, Made, OwnFilter, OwnHash, Progress, Resources,
};
pub use bloomlab_keys::KeyColumn;
pub use bloomlab_results::{
    Allocation, Axis, Candidate, Grid, Level, LsmRow, Outlook, Row, TargetMet, Tree, Verdict,
};
pub use compare::{Comparison, compare};
pub use error::Error;
pub use event::Event;
pub use formulas::{Solution, Unknowns};
pub use gate::Gate;
pub use inspect::{InspectOptions, Inspected, StoredLevel};
pub use job::{Job, Measured};
pub use lab::Lab;
pub use list::Listed;
pub use lsm::LsmPlans;
pub use run_options::RunOptions;
pub use tree_problem::TreeProblem;
pub use verify::Verification;
