//! What people type: numbers, names, grid flags and experiment files.

mod experiment;
mod grid;
mod list;
mod names;
pub mod numbers;

pub use experiment::{MAX_EXPERIMENT_BYTES, parse_experiment, read_experiment};
pub use grid::set_grid_field;
pub use list::number_list;
pub use names::{choose, unknown};
