//! How to read a key file.

use crate::KeyType;

/// How to read a key file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadOptions {
    /// The column of a table, ignoring letter case and spaces. `*` takes whole lines.
    pub column: Option<String>,
    /// Whether a plain list, which has no columns, is read in spite of `column`. For probe files.
    pub column_is_optional: bool,
    /// With `None`, a Parquet column keeps its own type, and any other file is text.
    pub key_type: Option<KeyType>,
    /// The most bytes that the keys may take while loading, and that an archive may unpack to.
    pub memory_limit: u64,
    /// Whether to keep the number of lines on which each key stands. For traffic logs.
    pub count_repeats: bool,
}

/// No column, the file's own type, no memory limit and no counts.
impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            column: None,
            column_is_optional: false,
            key_type: None,
            memory_limit: u64::MAX,
            count_repeats: false,
        }
    }
}
