//! Reading one column of a Parquet file.

use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use parquet::basic::{Compression, ConvertedType, LogicalType, Type as PhysicalType};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};

use super::collect::{Collector, make_room};
use super::input::{Stream, is_standard_input};
use super::problem::excerpt;
use super::value::Value;
use super::{FileProblem, ReadOptions, column};
use crate::{Key, KeyType};

const BATCH_ROWS: usize = 1024;

/// Collects the chosen column of the Parquet file that `stream` reads from `path`, and says
/// whether the file has a Bloom filter for it.
pub(super) fn read(
    stream: Stream,
    path: &Path,
    options: &ReadOptions,
) -> Result<(Collector, bool), FileProblem> {
    // The decoders index by lengths found in the file, and panic on some damaged ones.
    catch_silently(|| match reopen(path) {
        Some(file) => read_file(file, 0, options),
        None => {
            let data = spool(stream, options.memory_limit)?;
            read_file(data.clone(), data.len() as u64, options)
        }
    })
    .unwrap_or_else(|| Err(damaged("a page cannot be decoded")))
}

/// Runs `work`, and gives `None` if it panics. Panics anywhere else are reported as before.
fn catch_silently<T>(work: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static IS_SILENT: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_SILENT.get() {
                report(info)
            }
        }));
    });
    IS_SILENT.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_SILENT.set(false);
    outcome.ok()
}

/// The file itself, unless the Parquet data came through a pipe or out of an archive.
fn reopen(path: &Path) -> Option<File> {
    if is_standard_input(path) || !path.is_file() {
        return None;
    }
    let (mut file, mut magic) = (File::open(path).ok()?, [0; 4]);
    file.read_exact(&mut magic).ok()?;
    (&magic == b"PAR1").then_some(file)
}

/// Parquet's directory is at its end, so a stream has to be held whole.
fn spool(mut stream: Stream, limit: u64) -> Result<bytes::Bytes, FileProblem> {
    const STEP: usize = 1 << 16;
    let mut data = Vec::new();
    loop {
        make_room(&mut data, STEP)?;
        match stream.by_ref().take(STEP as u64).read_to_end(&mut data)? {
            0 => return Ok(data.into()),
            _ if data.len() as u64 > limit => return Err(FileProblem::OverMemoryLimit { limit }),
            _ => {}
        }
    }
}

fn read_file(
    data: impl ChunkReader + 'static,
    bytes_held: u64,
    options: &ReadOptions,
) -> Result<(Collector, bool), FileProblem> {
    let file = SerializedFileReader::new(data)?;
    let schema = file.metadata().file_metadata().schema_descr();
    let position = choose_column(schema, options.column.as_deref())?;
    let column = schema.column(position);
    let own_type = own_type(&column)?;
    let key_type = options.key_type.unwrap_or(own_type);
    let mut collector = Collector::new(key_type, options.memory_limit, options.count_repeats);
    if own_type == KeyType::Text {
        collector = collector.verbatim();
    }
    let keys = &mut collector;
    keys.charge(bytes_held)?;
    let holds_uuids = own_type == KeyType::Uuid || key_type == KeyType::Uuid;
    let is_unsigned =
        matches!(column.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
    let groups = file.metadata().row_groups().iter();
    let chunks = groups.map(|group| group.column(position));
    let mut codecs = chunks.clone().map(|chunk| chunk.compression());
    if codecs.any(|codec| matches!(codec, Compression::BROTLI(_) | Compression::LZO)) {
        return Err(FileProblem::Unsupported {
            format: "Parquet packed with Brotli or LZO",
            fix: "write it again with Snappy or zstd",
        });
    }
    let has_filter = chunks.clone().any(|chunk| chunk.bloom_filter_offset().is_some());
    let chunk_sizes = chunks.map(|chunk| chunk.uncompressed_size());
    // One page is unpacked at a time, and it can be as large as its chunk.
    keys.charge(chunk_sizes.max().unwrap_or(0).unsigned_abs())?;

    for group in 0..file.num_row_groups() {
        match file.get_row_group(group)?.get_column_reader(position)? {
            ColumnReader::Int32ColumnReader(reader) if is_unsigned => {
                read_chunk(reader, keys, |&v| Value::Plain(Key::Unsigned((v as u32).into())))
            }
            ColumnReader::Int32ColumnReader(reader) => {
                read_chunk(reader, keys, |&v| Value::Plain(Key::Signed(v.into())))
            }
            ColumnReader::Int64ColumnReader(reader) if is_unsigned => {
                read_chunk(reader, keys, |&v| Value::Plain(Key::Unsigned(v as u64)))
            }
            ColumnReader::Int64ColumnReader(reader) => {
                read_chunk(reader, keys, |&v| Value::Plain(Key::Signed(v)))
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                read_chunk(reader, keys, |v| bytes_value(v.data(), holds_uuids))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                read_chunk(reader, keys, |v| bytes_value(v.data(), holds_uuids))
            }
            ColumnReader::DoubleColumnReader(reader) => {
                read_chunk(reader, keys, |&v| Value::Double(v))
            }
            _ => Err(damaged("a chunk's type differs from its column's")),
        }?;
    }
    Ok((collector, has_filter))
}

fn choose_column(schema: &SchemaDescriptor, wanted: Option<&str>) -> Result<usize, FileProblem> {
    let paths: Vec<_> = schema.columns().iter().map(|c| c.path().string()).collect();
    let names: Vec<_> = paths.iter().map(String::as_bytes).collect();
    match wanted {
        Some(wanted) => column::find(wanted, &names),
        None if names.len() == 1 => Ok(0),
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
) -> Result<(), FileProblem> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    loop {
        levels.clear();
        values.clear();
        let (rows, ..) = reader.read_records(BATCH_ROWS, Some(&mut levels), None, &mut values)?;
        if rows == 0 {
            return Ok(());
        }
        for value in &values {
            keys.push_value(as_value(value), 1)?;
        }
        for _null in values.len()..rows {
            keys.push(b"")?;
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
