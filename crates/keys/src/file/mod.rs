//! Key files.
//!
//! Reading is a pipeline: [`input`] unpacks and decodes, [`foreign`] refuses what is not keys,
//! [`lines`] splits, [`layout`] decides between lines and a table, [`rows`] and [`table`] pick out
//! a column, [`value`] gives each key its type, and [`collect`] stores the keys and removes repeats.

mod collect;
mod column;
mod foreign;
mod furniture;
mod in_memory;
mod index;
mod input;
mod key_file;
mod layout;
mod lines;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod problem;
mod read;
mod rows;
mod source;
mod store;
mod table;
mod value;

pub use in_memory::KeyColumn;
pub use key_file::KeyFile;
pub use options::ReadOptions;
pub use problem::FileProblem;
pub(crate) use source::{FileSource, NonMembers};
pub use store::ReadCounts;

/// The longest key: 1 MiB.
pub const MAX_KEY_BYTES: usize = 1 << 20;

/// The longest line, or row of a table with all its columns: 8 MiB.
pub const MAX_ROW_BYTES: usize = 8 << 20;
