//! Everything that is settled before a filter is built: cells, sampling, memory and provenance.

mod build;
mod cost;
mod expand;
mod replay;

pub use build::Plan;
pub use cost::Estimate;
pub use expand::{DEFAULT_BUDGET, QUICK_BUDGET, expand, resolve_defaults};
pub use replay::Replay;
