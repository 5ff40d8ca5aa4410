//! Readers of the filters that other systems store: from a path to the raw bits.
//!
//! [`list`] finds the files of a path without opening them. Each [`Entry`] can then be opened on
//! any thread, and yields its [`StoredFilter`]s one at a time.
//!
//! ```
//! use bloomlab_stored::Content;
//!
//! let listing = bloomlab_stored::list("tests/files/rocksdb/db".as_ref())?;
//! let mut bits = 0;
//! for entry in &listing.files {
//!     for stored in entry.open()? {
//!         if let Content::Present(filter) = &stored.content {
//!             bits += filter.m();
//!         }
//!     }
//! }
//! assert_eq!(bits, 142_336);
//! # Ok::<(), bloomlab_stored::StoredError>(())
//! ```
//!
//! Nothing here hashes a key. To query, ask [`Filter::router`] which parts a key goes to, and hand
//! their bits to the filter that their [`Kind`] names.
//!
//! Files are opened read-only, are neither locked nor mapped, and only their metadata and filters
//! are read. No error or `Debug` output holds a key, a statistic of values or an absolute path.

#![forbid(unsafe_code)]

mod cursor;
mod database;
mod error;
mod facts;
mod filter;
mod input;
mod java;
mod listing;
mod parquet;
mod reader;
mod redis;
mod route;
mod table;

pub use database::{ColumnFamily, Database};
pub use error::{Problem, StoredError};
pub use facts::{ChainFacts, ChunkFacts, Facts, LogicalType, PhysicalType, TableFacts, TimeUnit};
pub use filter::{Content, Filter, Format, GuavaStrategy, Kind, Part, Place, StoredFilter};
pub use listing::{Entry, Listing, list};
pub use parquet::parquet_metadata;
pub use reader::Reader;
pub use route::{KeyRange, Route, Router};
