//! The designs that backends are composed of: one Bloom array, a chain that grows, and many small
//! filters side by side.

mod bloom;
mod chain;
mod cut;

pub use bloom::BloomDesign;
pub(crate) use bloom::{INDEX, Recipe, Site, by_index};
pub(crate) use chain::{Chain, Link};
pub use cut::KEYS_PER_FILTER;
pub(crate) use cut::{LastFilter, cut, keys_per_filter};
