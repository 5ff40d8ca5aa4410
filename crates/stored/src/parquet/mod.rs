//! The filters of a Parquet file: at most one for each column chunk.

mod facts;
mod footer;
mod thrift;

use std::ops::Range;

use self::footer::Footer;
pub(crate) use self::footer::NO_FOOTER;
pub use self::footer::parquet_metadata;
use self::thrift::Value;
use crate::cursor::{Cursor, printable};
use crate::error::{Problem, Result};
use crate::facts::Facts;
use crate::filter::{Filter, Format, Kind, Part, Place, StoredFilter};
use crate::input::Input;

const HEADER: &str = "the filter's header";
/// Today's headers take under 20.
const MAX_HEADER_BYTES: u64 = 256;
const BLOCK_BYTES: u64 = 32;

/// The column chunks of a file, row group by row group.
pub(crate) struct Chunks {
    file: String,
    input: Input,
    footer: Footer,
    pub columns: Vec<String>,
    pub only_column: Option<String>,
    unread: Range<usize>,
    /// Filters do not overlap, so together they fit in the file. This bounds the work.
    unclaimed_bytes: u64,
}

impl Chunks {
    pub fn open(file: &str, input: Input) -> Result<Self> {
        let footer = footer::read(&input)?;
        let columns = footer.metadata.file_metadata().schema_descr().columns();
        let columns: Vec<_> = columns.iter().map(|c| printable(c.path().string())).collect();
        let groups = footer.metadata.row_groups();
        if groups.iter().any(|group| group.num_columns() != columns.len()) {
            return Err(Problem::Damaged("a row group's list of columns"));
        }
        Ok(Self {
            file: file.to_owned(),
            unread: 0..groups.len() * columns.len(),
            unclaimed_bytes: input.len(),
            only_column: None,
            input,
            footer,
            columns,
        })
    }

    fn read_chunk(&mut self, index: usize) -> StoredFilter {
        let (row_group, column) = (index / self.columns.len(), index % self.columns.len());
        let metadata = &self.footer.metadata;
        let group = metadata.row_group(row_group);
        let chunk = group.column(column);
        let created_by = metadata.file_metadata().created_by().map(printable);
        let facts = Facts::Chunk(facts::of_chunk(created_by, group, chunk));
        let filter = if self.footer.encrypted_chunks.contains(&index) {
            Err(Problem::Encrypted("the column"))
        } else if chunk.file_path().is_some_and(|path| !path.is_empty()) {
            Err(Problem::Unsupported("a column chunk kept in another file"))
        } else {
            let (offset, len) = (chunk.bloom_filter_offset(), chunk.bloom_filter_length());
            offset.map(|offset| self.read_filter(offset, len)).transpose()
        };
        let place = Place {
            column: Some(self.columns[column].clone()),
            row_group: Some(row_group),
            ..Place::new(&self.file, Format::Parquet)
        };
        StoredFilter { place, facts, content: filter.into() }
    }

    fn read_filter(&mut self, offset: i64, stated_len: Option<i32>) -> Result<Filter> {
        let offset = u64::try_from(offset).map_err(|_| Problem::Damaged(HEADER))?;
        let (header_len, len) =
            header(&self.input.read_up_to(offset, MAX_HEADER_BYTES, HEADER)?)?;
        let is_as_stated = stated_len.is_none_or(|n| u64::try_from(n) == Ok(header_len + len));
        if len == 0 || len % BLOCK_BYTES != 0 || !is_as_stated || len > self.unclaimed_bytes {
            return Err(Problem::Damaged(HEADER));
        }
        let bits = self.input.read(offset + header_len, len, "the filter")?;
        self.unclaimed_bytes -= len;
        Ok(Filter::unrouted(vec![Part { kind: Kind::ParquetSplitBlock, bits }]))
    }
}

impl Iterator for Chunks {
    type Item = StoredFilter;

    fn next(&mut self) -> Option<StoredFilter> {
        let index = self.unread.find(|index| {
            let column = &self.columns[index % self.columns.len()];
            self.only_column.as_ref().is_none_or(|only| only == column)
        })?;
        Some(self.read_chunk(index))
    }
}

/// The lengths of a `BloomFilterHeader` and of the array after it.
fn header(bytes: &[u8]) -> Result<(u64, u64)> {
    let mut cursor = Cursor::new(bytes, HEADER);
    let (mut len, mut choices) = (None, [None; 3]);
    thrift::walk(&mut cursor, |path, value| {
        match (path, value) {
            ([1], Value::Integer(bytes)) => len = u32::try_from(bytes).ok(),
            // Unions for the algorithm, the hash and the compression. Each has one member so far.
            (&[union @ 2..=4, member], Value::Struct) => choices[union as usize - 2] = Some(member),
            _ => {}
        }
        Ok(())
    })?;
    match (len, choices) {
        (Some(len), [Some(1), Some(1), Some(1)]) => {
            Ok(((bytes.len() - cursor.remaining()) as u64, len.into()))
        }
        (Some(_), [Some(_), Some(_), Some(_)]) => {
            Err(Problem::Unsupported("the filter's algorithm, hash or compression"))
        }
        _ => Err(cursor.damaged()),
    }
}
