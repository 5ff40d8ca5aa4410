//! The designs that backends are composed of: one Bloom array, a table of fingerprints, a chain
//! that grows, many small filters side by side, and a filter that cannot be seen into.

mod bloom;
mod chain;
mod cut;
mod fingerprint;
mod opaque;

pub use bloom::BloomDesign;
pub(crate) use bloom::{INDEX, Recipe, Site, by_index};
pub(crate) use chain::{Chain, Link, Links};
pub use cut::KEYS_PER_FILTER;
pub(crate) use cut::{LastFilter, cut, keys_per_filter};
pub(crate) use fingerprint::{Fingerprints, bits_of, digest_bits};
pub use opaque::OpaqueDesign;
