//! Charts as plain values: what to show, in the data's own units. `draw` decides where it goes.
//!
//! `plan` chooses the charts, and `arrange` shares the settings out among their series and panels.
//! `measure` takes the points from rows, `formula` traces the lines, and `claim` words the title.

mod arrange;
mod claim;
mod forest;
mod formula;
mod heat_map;
mod lines;
mod measure;
mod model;
mod plan;
pub mod style;

pub use model::*;
pub use plan::for_rows;
