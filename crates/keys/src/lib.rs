//! Key batches, key generators and key files.
//!
//! A [`Source`] is where keys come from. With a member count it gives a [`Population`], and each
//! trial takes a [`Draw`] of members and probes from that, a batch at a time.
//!
//! ```
//! use bloomlab_keys::{Absent, KeyBuf, KeySet, Source};
//!
//! let urls = KeySet::parse("url").expect("a key set's name")?;
//! let population = Source::generated(urls).population(1_000, Absent::Next)?;
//! let draw = population.draw(1, 0);
//! let mut buffer = KeyBuf::default();
//! assert_eq!(draw.probes(0..4_096, &mut buffer).len(), 4_096);
//! # Ok::<(), bloomlab_keys::KeyError>(())
//! ```
//!
//! The feature `files` adds `KeyFile`, and `parquet` lets it read Parquet.

#![forbid(unsafe_code)]

mod absent;
mod batch;
mod error;
#[cfg(feature = "files")]
mod file;
mod key_type;
mod mix;
mod permutation;
mod population;
mod sets;
mod shuffle;
mod source;
mod write;

pub use absent::Absent;
pub use batch::{ByteKeys, Key, KeyBuf, Keys, MixedKeys};
pub use error::KeyError;
#[cfg(feature = "files")]
pub use file::{
    FileProblem, KeyColumn, KeyFile, MAX_KEY_BYTES, MAX_ROW_BYTES, ReadCounts, ReadOptions,
};
pub use key_type::KeyType;
pub use population::{Draw, Population};
pub use sets::KeySet;
pub use source::Source;
