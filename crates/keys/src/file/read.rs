//! The steps from a path to its distinct keys.

use std::path::Path;

use super::collect::Collector;
use super::input::{self, Input, Stream};
use super::layout::{self, Layout};
use super::lines::{Lines, trim};
use super::problem::Fault;
use super::rows::Row;
use super::store::{Format, Store};
use super::value::check_not_spoilt_integers;
use super::{FileProblem, ReadOptions, column, foreign, table};
use crate::KeyType;

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<(Store, Format), Fault> {
    #[cfg(feature = "parquet")]
    if !input::is_standard_input(path) && path.is_dir() {
        return super::parquet::read_folder(path, options);
    }
    match input::open(path, options.memory_limit)? {
        (Input::Text(stream), memory_left) => {
            let mut keys = Collector::new(options.key_type.unwrap_or(KeyType::Text), options);
            keys.charge(options.memory_limit - memory_left)?;
            let skipped_header = read_text(stream, path, options, &mut keys)?;
            if options.key_type.is_none() {
                check_not_spoilt_integers(keys.so_far())?;
            }
            Ok((keys.finish()?, Format::Text { skipped_header }))
        }
        #[cfg(feature = "parquet")]
        (Input::Parquet(stream), memory_left) => {
            super::parquet::read(stream, path, options, memory_left)
        }
    }
}

/// Collects the keys, and says whether a first line was taken for a header without being named.
fn read_text(
    stream: Stream,
    path: &Path,
    options: &ReadOptions,
    keys: &mut Collector,
) -> Result<bool, Fault> {
    let wanted = options.column.as_deref();
    let (first, stream) = input::peek(stream).map_err(FileProblem::from)?;
    if wanted != Some(layout::WHOLE_LINES) {
        foreign::check_text(&first)?;
    }
    let mut lines = Lines::new(stream);
    match layout::detect(
        lines.head()?,
        wanted,
        options.column_is_optional,
        is_named_as_table(path),
    )? {
        Layout::Lines { header_line } => {
            while let Some((number, line)) = lines.next()? {
                if header_line.is_none_or(|header| number > header) {
                    keys.push(trim(line)).map_err(|p| p.at(number))?;
                }
            }
            Ok(header_line.is_some())
        }
        Layout::QuotedLines => {
            let mut row = Row::default();
            while row.read(&mut lines, None)? {
                keys.push(row.cell(0)).map_err(|p| p.at(row.line))?;
            }
            Ok(false)
        }
        Layout::Table { separator, header, column } => {
            table::read_column(&mut lines, separator, &header, column, keys)?;
            Ok(wanted.is_none_or(|name| column::matches(name, header.cells()).is_empty()))
        }
    }
}

fn is_named_as_table(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    [".csv", ".tsv", ".psv"].iter().any(|ending| name.ends_with(ending))
}
