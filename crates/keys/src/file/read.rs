//! The steps from a path to its distinct keys.

use std::path::Path;

use super::collect::Collector;
use super::input::{self, Input, Stream};
use super::layout::{self, Layout};
use super::lines::{Lines, trim};
use super::problem::Fault;
use super::rows::Row;
use super::{ReadCounts, table};
use crate::{KeyBuf, KeyKind};

/// How to read a key file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadOptions {
    /// The column of a table, ignoring letter case and spaces. `*` takes whole lines.
    pub column: Option<String>,
    /// Whether keys are text, or decimal integers.
    pub kind: KeyKind,
    /// The most bytes that the keys may take while loading, and that an archive may unpack to.
    pub memory_limit: u64,
}

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<(KeyBuf, ReadCounts), Fault> {
    let mut keys = Collector::new(options.kind, options.memory_limit);
    match input::open(path, options.memory_limit)? {
        Input::Text(stream) => read_text(stream, path, options, &mut keys)?,
        #[cfg(feature = "parquet")]
        Input::Parquet(stream) => super::parquet::read(stream, path, options, &mut keys)?,
    }
    Ok(keys.finish()?)
}

fn read_text(
    stream: Stream,
    path: &Path,
    options: &ReadOptions,
    keys: &mut Collector,
) -> Result<(), Fault> {
    let mut lines = Lines::new(stream);
    let wanted = options.column.as_deref();
    match layout::detect(lines.head()?, wanted, is_named_as_table(path))? {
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
