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
//! [`CuckooFilter`] removes keys in less memory, [`RibbonFilter`] is the smallest for a set that
//! never changes, and [`ScalableFilter`] grows.
//!
//! To choose by name at run time, look in [`BACKENDS`] and [`HASHES`]. Several of those are weak on
//! purpose, since they reproduce code that people really run. A [`Backend`] turns an [`Order`] into
//! a [`Design`], which says what to expect and gives a [`Builder`]; that becomes a [`Query`].
//!
//! ```
//! use bloomlab_filters::{Backend, Job, Keyed, Keys, Order, Settings, SimdLevel, Size, backend};
//!
//! let redis = backend("redis").expect("it is built in");
//! let settings = Settings::parse(redis.info().settings, "scaling=false").expect("it is valid");
//! let design = redis.design(&Order { capacity: Some(2), ..Order::new(3, Size::Rate(1e-6), settings) })?;
//! let mut filter = Keyed::new(&*design, Job { keys: 3, seed: 0, simd: SimdLevel::best() })?;
//! assert_eq!(filter.add(Keys::Unsigned(&[7, 8, 9]))?, [2], "the third key is refused");
//! assert_eq!(filter.finish()?.lookup(Keys::Unsigned(&[7, 8, 9]), None)?, 2);
//! # Ok::<(), bloomlab_filters::Error>(())
//! ```

mod backends;
mod bits;
mod design;
mod designs;
mod engine;
mod error;
mod families;
mod filter;
mod hash;
mod info;
mod keyed;
mod library;
mod order;
mod raw;
mod settings;
mod traits;

pub use backends::{BACKENDS, CountingFilter, SimdBlockedFilter, StandardFilter, backend};
pub use backends::{StoredArray, StoredLayout};
pub use bits::BitArray;
pub use bloomlab_keys::{Key, KeyBuf, KeyType, Keys};
pub use bloomlab_simd::SimdLevel;
pub use bloomlab_theory::{Formula, Geometry, Model, Rate, Request, Shape, Size, SizingError};
pub use design::{Backend, Builtin, Design, Job};
pub use designs::{BloomDesign, KEYS_PER_FILTER, OpaqueDesign};
pub use error::Error;
pub use families::{CuckooFilter, RibbonFilter, ScalableFilter};
pub use filter::Filter;
pub use hash::{DEFAULT_HASH, Digest, Digests, HASHES, Hash, Hasher, hash};
pub use info::{Accepts, Erasing, FINGERPRINT_BITS, Hashing, Info, Pace, Sizes, System};
pub use keyed::Keyed;
pub use library::Hashed;
pub use order::Order;
pub use raw::Reuse;
pub use settings::{Numbers, Setting, Settings, Value};
pub use traits::{Batch, Builder, Fill, Item, Query, Region};
