//! From the `parquet` crate's description of a column chunk to ours.

use parquet::basic::{self, ConvertedType as Converted, Encoding, LogicalType as Logical, Type};
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::schema::types::ColumnDescriptor;

use crate::facts::{ChunkFacts, LogicalType, PhysicalType, TimeUnit};

pub(super) fn of_chunk(
    created_by: Option<String>,
    group: &RowGroupMetaData,
    chunk: &ColumnChunkMetaData,
) -> ChunkFacts {
    let count = |signed: i64| u64::try_from(signed).unwrap_or(0);
    let statistics = chunk.statistics();
    ChunkFacts {
        created_by,
        physical_type: physical_type(chunk.column_descr()),
        logical_type: logical_type(chunk.column_descr()),
        rows: count(group.num_rows()),
        values: count(chunk.num_values()),
        nulls: statistics.and_then(|statistics| statistics.null_count_opt()),
        distinct: statistics.and_then(|statistics| statistics.distinct_count_opt()),
        data_bytes: count(chunk.compressed_size()),
        is_all_dictionary: chunk.page_encoding_stats_mask().map(|used| {
            used.is_only(Encoding::RLE_DICTIONARY) || used.is_only(Encoding::PLAIN_DICTIONARY)
        }),
    }
}

fn physical_type(column: &ColumnDescriptor) -> PhysicalType {
    match column.physical_type() {
        Type::BOOLEAN => PhysicalType::Boolean,
        Type::INT32 => PhysicalType::Int32,
        Type::INT64 => PhysicalType::Int64,
        Type::INT96 => PhysicalType::Int96,
        Type::FLOAT => PhysicalType::Float,
        Type::DOUBLE => PhysicalType::Double,
        Type::BYTE_ARRAY => PhysicalType::ByteArray,
        Type::FIXED_LEN_BYTE_ARRAY => {
            PhysicalType::FixedLenByteArray(column.type_length().unsigned_abs())
        }
    }
}

/// Old writers give only a converted type. The crate derives one from a logical type where it can.
fn logical_type(column: &ColumnDescriptor) -> Option<LogicalType> {
    use Converted::*;
    let unit = |unit: &basic::TimeUnit| match unit {
        basic::TimeUnit::MILLIS => TimeUnit::Millis,
        basic::TimeUnit::MICROS => TimeUnit::Micros,
        basic::TimeUnit::NANOS => TimeUnit::Nanos,
    };
    Some(match (column.logical_type_ref(), column.converted_type()) {
        (None, NONE) => return None,
        (Some(Logical::Uuid), _) => LogicalType::Uuid,
        (Some(Logical::Time(time)), _) => LogicalType::Time(unit(&time.unit)),
        (Some(Logical::Timestamp(time)), _) => LogicalType::Timestamp(unit(&time.unit)),
        (_, UTF8 | ENUM | JSON) => LogicalType::Text,
        (_, INT_8 | INT_16 | INT_32 | INT_64) => LogicalType::Integer { is_signed: true },
        (_, UINT_8 | UINT_16 | UINT_32 | UINT_64) => LogicalType::Integer { is_signed: false },
        (_, DECIMAL) => LogicalType::Decimal { scale: column.type_scale() },
        (_, DATE) => LogicalType::Date,
        (_, TIME_MILLIS) => LogicalType::Time(TimeUnit::Millis),
        (_, TIME_MICROS) => LogicalType::Time(TimeUnit::Micros),
        (_, TIMESTAMP_MILLIS) => LogicalType::Timestamp(TimeUnit::Millis),
        (_, TIMESTAMP_MICROS) => LogicalType::Timestamp(TimeUnit::Micros),
        _ => LogicalType::Other,
    })
}
