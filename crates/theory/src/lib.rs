//! Exact false-positive rates of Bloom filters, with intervals and verdicts.
//!
//! ```
//! use bloomlab_theory::{Formula, Model};
//!
//! let exact = Formula::new(Model::Exact, 128, 9).rate(10);
//! let textbook = Formula::new(Model::Textbook, 128, 9).rate(10);
//! assert!(exact > 1.1 * textbook);
//! ```
//!
//! All arithmetic goes through `libm`, so results have the same bits on every platform.

#![forbid(unsafe_code)]

mod cuckoo_chain;
mod effects;
mod fingerprint;
mod floors;
mod formula;
mod interval;
pub mod lsm;
mod occupancy;
mod sampling;
mod scalable;
mod sizing;
mod traffic;
mod variance;
mod verdict;

pub use cuckoo_chain::{CuckooChain, CuckooCourse};
pub use effects::{
    double_hashing_excess, hash_floor, implied_hash_bits, lost_by_clearing, with_hash_floor,
    wrongly_dropped,
};
pub use fingerprint::{BUCKET_SLOTS, Family, RIBBON_WIDTH, Table};
pub use floors::{Floors, Rate};
pub use formula::{Formula, MAX_BITS, MAX_K, Model};
pub use interval::{Confidence, Counts, Interval};
pub use sampling::{LOOKS, MIN_TRIALS, Sampling, SamplingRequest};
pub use scalable::Scalable;
pub use sizing::{Geometry, Request, Shape, Size, SizingError, bits_for, first_where};
pub use traffic::{UNLUCKY, UNLUCKY_Z, unlucky_share};
pub use verdict::{TOLERANCE, TargetMet, Verdict};
