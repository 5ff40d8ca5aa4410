//! The steps from a path to its distinct keys.

use std::path::Path;

use super::collect::Collector;
use super::input::{self, Input, Stream};
use super::layout::{self, Layout};
use super::lines::{Lines, trim};
use super::problem::Fault;
use super::rows::Row;
use super::store::Store;
use super::table;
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

/// Where keys were read from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Text,
    #[cfg(feature = "parquet")]
    Parquet {
        has_filter: bool,
    },
}

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<(Store, Format), Fault> {
    let (keys, format) = match input::open(path, options.memory_limit)? {
        Input::Text(stream) => {
            let key_type = options.key_type.unwrap_or(KeyType::Text);
            let mut keys = Collector::new(key_type, options.memory_limit, options.count_repeats);
            read_text(stream, path, options, &mut keys)?;
            (keys, Format::Text)
        }
        #[cfg(feature = "parquet")]
        Input::Parquet(stream) => {
            let (keys, has_filter) = super::parquet::read(stream, path, options)?;
            (keys, Format::Parquet { has_filter })
        }
    };
    Ok((keys.finish()?, format))
}

fn read_text(
    stream: Stream,
    path: &Path,
    options: &ReadOptions,
    keys: &mut Collector,
) -> Result<(), Fault> {
    let mut lines = Lines::new(stream);
    let wanted = options.column.as_deref();
    match layout::detect(
        lines.head()?,
        wanted,
        options.column_is_optional,
        is_named_as_table(path),
    )? {
        Layout::Lines => {
            while let Some((number, line)) = lines.next()? {
                keys.push(trim(line)).map_err(|p| p.at(number))?;
            }
        }
        Layout::QuotedLines => {
            let mut row = Row::default();
            while row.read(&mut lines, None)? {
                keys.push(row.cell(0)).map_err(|p| p.at(row.line))?;
            }
        }
        Layout::Table { separator, header, column } => {
            table::read_column(&mut lines, separator, &header, column, keys)?
        }
    }
    Ok(())
}

fn is_named_as_table(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    name.ends_with(".csv") || name.ends_with(".tsv")
}
