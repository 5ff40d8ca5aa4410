//! Batch-first Bloom filters and hashes behind one trait.
//!
//! For a filter to use, take [`StandardFilter`], [`SimdBlockedFilter`] or [`CountingFilter`]:
//!
//! ```
//! use bloomlab_filters::{Filter, Keys, StandardFilter};
//!
//! let mut seen = StandardFilter::with_rate(10_000, 0.01)?;
//! assert!(!seen.insert("https://example.com/"));
//! assert!(seen.insert("https://example.com/"), "insert says whether the key was present");
//!
//! // Batches are several times faster than single calls.
//! seen.insert_batch(Keys::Unsigned(&[1, 2, 3]));
//! assert_eq!(seen.count(Keys::Unsigned(&[1, 2, 3])), 3);
//! # Ok::<(), bloomlab_filters::Error>(())
//! ```
//!
//! To choose by name at run time, look in [`BACKENDS`] and [`HASHES`]. Several of those are weak on
//! purpose, since they reproduce code that people really run.

mod backend;
mod backends;
mod bits;
mod engine;
mod filter;
mod hash;
mod hashed;
mod raw;

pub use backend::{Accepts, Backend, Builtin, Erasing, Hashing, Info, Limits, Sizes, Spec};
pub use backends::{BACKENDS, CountingFilter, SimdBlockedFilter, StandardFilter, backend};
pub use bits::BitArray;
pub use bloomlab_keys::{Key, KeyBuf, KeyKind, Keys};
pub use bloomlab_simd::SimdLevel;
pub use bloomlab_theory::{Formula, Geometry, Model, Request, Shape, Size, SizingError};
pub use filter::{Filter, Layout, Region};
pub use hash::{DEFAULT_HASH, Digest, Digests, HASHES, Hash, Hasher, hash};
pub use hashed::{Hashed, SoundLayout};

/// Why a filter could not be built or used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No filter has the size asked for.
    #[error(transparent)]
    Sizing(#[from] SizingError),
    /// The system refused the memory.
    #[error("could not allocate {bytes} bytes for a filter: {source}")]
    Memory {
        /// The size asked for.
        bytes: u64,
        /// The system's answer.
        source: std::io::Error,
    },
    /// Two filters place keys differently, so their union would lose keys.
    #[error("the filters differ in size, k, hash or seed")]
    Mismatch,
    /// The filter itself failed, for example because it is another program and that stopped.
    #[error("{0}")]
    Failed(String),
}
