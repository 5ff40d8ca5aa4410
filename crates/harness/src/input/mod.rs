//! What people type: grid flags and experiment files.

mod experiment;
mod grid;

pub use experiment::{MAX_EXPERIMENT_BYTES, parse_built_in, parse_experiment, read_experiment};
pub use grid::set_axis;
