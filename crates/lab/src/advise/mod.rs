//! Recommends a filter: sizes each candidate by its design at the full n, then measures it.

mod advisor;
mod candidate;
mod check;
mod choice;
mod needs;
mod sizing;

pub use advisor::Advice;
pub(crate) use needs::MAX_ADVISED;
pub use needs::{Goal, Needs};
