//! Collecting the values of a column, from one Parquet file after another.

use std::sync::Arc;

use bloomlab_stored::{Problem, parquet_metadata};
use parquet::basic::{Compression, ConvertedType, LogicalType, Type as PhysicalType};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::ChunkReader;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};

use super::guard;
use crate::file::collect::Collector;
use crate::file::problem::excerpt;
use crate::file::store::{Format, Store};
use crate::file::value::Value;
use crate::file::{FileProblem, ReadOptions, column};
use crate::{Key, KeyType};

const BATCH_ROWS: usize = 1024;

pub(super) struct Reader<'a> {
    options: &'a ReadOptions,
    /// Made once the first file has shown the column's type.
    keys: Option<(Collector, KeyType)>,
    /// The most memory that decoding any one file has taken.
    working_bytes: u64,
    has_filter: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(options: &'a ReadOptions) -> Self {
        Self { options, keys: None, working_bytes: 0, has_filter: false }
    }

    /// Collects the column from `data`, which itself takes `bytes_held` of memory.
    pub(super) fn add(
        &mut self,
        data: impl ChunkReader + 'static,
        bytes_held: u64,
    ) -> Result<(), FileProblem> {
        guard::catch_silently(|| self.decode(Arc::new(data), bytes_held))
            .unwrap_or_else(|| Err(damaged("a page cannot be decoded")))
    }

    pub(super) fn finish(self) -> Result<(Store, Format), FileProblem> {
        let (keys, _) = self.keys.ok_or(FileProblem::Empty)?;
        Ok((keys.finish()?, Format::Parquet { has_filter: self.has_filter }))
    }

    fn decode(
        &mut self,
        data: Arc<impl ChunkReader + 'static>,
        bytes_held: u64,
    ) -> Result<(), FileProblem> {
        let metadata = parquet_metadata(&*data)?;
        let schema = metadata.file_metadata().schema_descr();
        let position = choose_column(schema, self.options)?;
        let column = schema.column(position);
        let own_type = own_type(&column)?;
        let key_type = self.options.key_type.unwrap_or(own_type);
        let (keys, expected) = self.keys.get_or_insert_with(|| {
            let keys = Collector::new(key_type, self.options);
            (if own_type == KeyType::Text { keys.verbatim() } else { keys }, key_type)
        });
        if key_type != *expected {
            return Err(FileProblem::PartsDiffer { found: key_type, expected: *expected });
        }

        let chunks = || metadata.row_groups().iter().map(|group| group.column(position));
        if chunks().any(|c| matches!(c.compression(), Compression::BROTLI(_) | Compression::LZO)) {
            return Err(FileProblem::Unsupported {
                format: "Parquet packed with Brotli or LZO",
                fix: "write it again with Snappy or zstd",
            });
        }
        self.has_filter |= chunks().any(|chunk| chunk.bloom_filter_offset().is_some());
        // One page is unpacked at a time, and it can be as large as its chunk.
        let page_bytes = chunks().map(|chunk| chunk.uncompressed_size().unsigned_abs()).max();
        let needed = bytes_held.saturating_add(page_bytes.unwrap_or(0));
        keys.charge(needed.saturating_sub(self.working_bytes))?;
        self.working_bytes = self.working_bytes.max(needed);

        let holds_uuids = own_type == KeyType::Uuid || key_type == KeyType::Uuid;
        for group in metadata.row_groups().iter().filter(|group| group.num_rows() != 0) {
            let pages = guard::pages(data.clone(), group, position)?;
            let rows =
                read_values(get_column_reader(column.clone(), pages), &column, holds_uuids, keys)?;
            if rows != group.num_rows() {
                return Err(damaged("a row group has another number of rows than it states"));
            }
        }
        Ok(())
    }
}

fn choose_column(schema: &SchemaDescriptor, options: &ReadOptions) -> Result<usize, FileProblem> {
    let paths: Vec<_> = schema.columns().iter().map(|c| c.path().string()).collect();
    let names: Vec<_> = paths.iter().map(String::as_bytes).collect();
    match &options.column {
        wanted if names.len() == 1 && (wanted.is_none() || options.column_is_optional) => Ok(0),
        Some(wanted) => column::find(wanted, &names),
        None => Err(FileProblem::ColumnNeeded {
            columns: column::printable(names.into_iter()),
            has_lines: false,
        }),
    }
}

/// The type as which a Parquet writer hashes the column's values.
fn own_type(column: &ColumnDescriptor) -> Result<KeyType, FileProblem> {
    let holds = match column.physical_type() {
        _ if column.max_rep_level() > 0 => "lists",
        _ if column.converted_type() == ConvertedType::DECIMAL => "decimals",
        _ if column.logical_type_ref() == Some(&LogicalType::Uuid) => return Ok(KeyType::Uuid),
        PhysicalType::BOOLEAN => "booleans",
        PhysicalType::FLOAT => "32-bit floating-point numbers",
        PhysicalType::INT96 => "96-bit timestamps",
        PhysicalType::INT32 => return Ok(KeyType::Int32),
        PhysicalType::INT64 => return Ok(KeyType::Int),
        PhysicalType::DOUBLE => return Ok(KeyType::Double),
        PhysicalType::BYTE_ARRAY | PhysicalType::FIXED_LEN_BYTE_ARRAY => return Ok(KeyType::Text),
    };
    Err(FileProblem::UnsuitableColumn { name: excerpt(column.path().string().as_bytes()), holds })
}

/// Collects one chunk's values, and counts its rows.
fn read_values(
    reader: ColumnReader,
    column: &ColumnDescriptor,
    holds_uuids: bool,
    keys: &mut Collector,
) -> Result<i64, FileProblem> {
    use ColumnReader::*;
    let is_unsigned =
        matches!(column.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
    match reader {
        Int32ColumnReader(reader) if is_unsigned => {
            read_chunk(reader, keys, |&v| Value::Plain(Key::Unsigned((v as u32).into())))
        }
        Int32ColumnReader(reader) => {
            read_chunk(reader, keys, |&v| Value::Plain(Key::Signed(v.into())))
        }
        Int64ColumnReader(reader) if is_unsigned => {
            read_chunk(reader, keys, |&v| Value::Plain(Key::Unsigned(v as u64)))
        }
        Int64ColumnReader(reader) => read_chunk(reader, keys, |&v| Value::Plain(Key::Signed(v))),
        DoubleColumnReader(reader) => read_chunk(reader, keys, |&v| Value::Double(v)),
        ByteArrayColumnReader(reader) => {
            read_chunk(reader, keys, |v| bytes_value(v.data(), holds_uuids))
        }
        FixedLenByteArrayColumnReader(reader) => {
            read_chunk(reader, keys, |v| bytes_value(v.data(), holds_uuids))
        }
        _ => Err(damaged("a chunk's type differs from its column's")),
    }
}

fn bytes_value(bytes: &[u8], holds_uuids: bool) -> Value<'_> {
    match uuid::Uuid::from_slice(bytes) {
        Ok(uuid) if holds_uuids => Value::Uuid(uuid),
        _ => Value::Plain(Key::Bytes(bytes)),
    }
}

fn read_chunk<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    keys: &mut Collector,
    as_value: impl Fn(&T::T) -> Value,
) -> Result<i64, FileProblem> {
    let (mut levels, mut values, mut total) = (Vec::new(), Vec::new(), 0);
    loop {
        levels.clear();
        values.clear();
        let (rows, ..) = reader.read_records(BATCH_ROWS, Some(&mut levels), None, &mut values)?;
        if rows == 0 {
            return Ok(total);
        }
        total += rows as i64;
        for value in &values {
            keys.push_value(as_value(value), 1)?;
        }
        for _null in values.len()..rows {
            keys.skip()?;
        }
    }
}

fn damaged(detail: &str) -> FileProblem {
    FileProblem::Damaged { format: "Parquet", detail: detail.to_owned() }
}

impl From<ParquetError> for FileProblem {
    fn from(error: ParquetError) -> Self {
        damaged(&error.to_string())
    }
}

impl From<Problem> for FileProblem {
    fn from(problem: Problem) -> Self {
        let fix = "write its column of keys to a file of its own";
        match problem {
            Problem::Unsupported(format) => Self::Unsupported { format, fix },
            Problem::TooLarge(_) => Self::Unsupported { format: "Parquet with a huge footer", fix },
            _ => damaged(&problem.to_string()),
        }
    }
}
