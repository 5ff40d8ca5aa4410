//! What a file records about a filter and its keys.

/// The metadata beside a filter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Facts {
    /// Of a Parquet column chunk.
    Chunk(ChunkFacts),
    /// Of a RocksDB table.
    Table(TableFacts),
    /// Of a Redis chain.
    Chain(ChainFacts),
    /// LevelDB, Guava and Spark record nothing.
    None,
}

/// A Parquet column chunk. The rate and count that its filter was sized for are not stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChunkFacts {
    /// The writer and its version.
    pub created_by: Option<String>,
    /// How values are stored, and so which bytes are hashed.
    pub physical_type: PhysicalType,
    /// What they mean.
    pub logical_type: Option<LogicalType>,
    /// The rows of the row group.
    pub rows: u64,
    /// The values, nulls included. A list column can have more than it has rows.
    pub values: u64,
    /// The nulls, if recorded.
    pub nulls: Option<u64>,
    /// The distinct values, if recorded.
    pub distinct: Option<u64>,
    /// The size of its pages on disk: what a false positive may cost.
    pub data_bytes: u64,
    /// Whether every data page uses the dictionary, if recorded. Some writers then omit the filter.
    pub is_all_dictionary: Option<bool>,
}

/// Parquet's physical types. Numbers are hashed little-endian, and byte arrays without a length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhysicalType {
    /// One bit.
    Boolean,
    /// 4 bytes.
    Int32,
    /// 8 bytes.
    Int64,
    /// 12 bytes: an old form of timestamp.
    Int96,
    /// 4 bytes.
    Float,
    /// 8 bytes.
    Double,
    /// Any number of bytes.
    ByteArray,
    /// This many bytes.
    FixedLenByteArray(u32),
}

/// The Parquet annotations that decide how a user's text becomes a physical value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalType {
    /// UTF-8: a string, an enum or JSON.
    Text,
    /// 16 bytes, in the order of the text.
    Uuid,
    /// An integer, widened to the physical type.
    Integer {
        /// Whether the top bit is a sign.
        is_signed: bool,
    },
    /// An integer count of 10^-scale, big-endian if in a byte array.
    Decimal {
        /// Digits after the point.
        scale: i32,
    },
    /// Days since 1970.
    Date,
    /// Time since midnight.
    Time(TimeUnit),
    /// Time since 1970.
    Timestamp(TimeUnit),
    /// Any other annotation.
    Other,
}

/// The unit of a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeUnit {
    /// Milliseconds.
    Millis,
    /// Microseconds.
    Micros,
    /// Nanoseconds.
    Nanos,
}

/// A RocksDB table's properties. The bits per key are in its [`ColumnFamily`](crate::ColumnFamily).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableFacts {
    /// `format_version`.
    pub format_version: u32,
    /// Every version of every key, deletions included.
    pub entries: Option<u64>,
    /// The keys and prefixes added to the filter. Old releases do not record it.
    pub filter_entries: Option<u64>,
    /// The filter's size on disk, with trailers and the index of partitions.
    pub filter_bytes: Option<u64>,
    /// The policy's name, such as `bloomfilter`.
    pub filter_policy: Option<String>,
    /// `partition_filters`.
    pub is_partitioned: bool,
    /// `whole_key_filtering`. Without it the filter holds only prefixes.
    pub has_whole_keys: bool,
    /// The name of `prefix_extractor`. With one, the filter holds prefixes too.
    pub prefix_extractor: Option<String>,
    /// The name of `comparator`.
    pub comparator: Option<String>,
}

/// A RedisBloom chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChainFacts {
    /// The adds that changed it. A key that was a false positive when added is not counted.
    pub count: u64,
    /// False for `NONSCALING`.
    pub is_scaling: bool,
    /// `EXPANSION`.
    pub expansion: u64,
}
