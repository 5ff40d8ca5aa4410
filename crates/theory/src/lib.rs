//! Exact false-positive rates of Bloom filters, with intervals and verdicts.

mod verdict;

pub use verdict::{TOLERANCE, TargetMet, Verdict};
