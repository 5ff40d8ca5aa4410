//! Key batches, key generators and key files.
//!
//! A [`Source`] is where keys come from. With a member count it gives a [`Population`], and each
//! trial takes a [`Draw`] of members and probes from that, a batch at a time.
//!
//! ```
//! use bloomlab_keys::{KeyBuf, KeySet, Source};
//!
//! let urls = KeySet::parse("url").expect("a key set's name")?;
//! let population = Source::generated(urls).population(1_000)?;
//! let draw = population.draw(1, 0);
//! let mut buffer = KeyBuf::default();
//! assert_eq!(draw.probes(0..4_096, &mut buffer).len(), 4_096);
//! # Ok::<(), bloomlab_keys::KeyError>(())
//! ```
//!
//! The feature `files` adds `KeyFile`, and `parquet` lets it read Parquet.

mod batch;
mod error;
#[cfg(feature = "files")]
mod file;
mod mix;
mod permutation;
mod population;
mod sets;
mod source;

pub use batch::{ByteKeys, Key, KeyBuf, KeyKind, Keys};
pub use error::KeyError;
#[cfg(feature = "files")]
pub use file::{FileProblem, KeyFile, MAX_KEY_BYTES, MAX_ROW_BYTES, ReadCounts, ReadOptions};
pub use population::{Draw, Population};
pub use sets::KeySet;
pub use source::Source;
