//! What is kept of a filter once its bits are dropped.

use std::ops::Range;
use std::sync::Arc;

use bloomlab_keys::KeyType;
use bloomlab_results::{Health, StoredRow};
use bloomlab_stored::{
    ChainFacts, ChunkFacts, ColumnFamily, Content, Facts, Filter, Format, Kind, LogicalType,
    PhysicalType, StoredFilter,
};

/// Past this fill, the bits say little about the number of keys.
const SATURATED: f64 = 0.99;

/// A filter's row, and what sums and advice need beside it.
pub(super) struct Examined {
    pub row: StoredRow,
    pub scope: Arc<Scope>,
    pub writer: Writer,
    /// The most distinct keys that the metadata leaves room for.
    pub most_keys: Option<u64>,
    /// The places of the members that a lookup would bring to it, if it was asked for them.
    pub members: Option<Range<usize>>,
}

/// Filters that one setting governs, and that together hold a set of keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    pub kind: ScopeKind,
    /// The data set, database or file. It is empty for files that were named one by one.
    pub set: String,
    /// The column or the column family.
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum ScopeKind {
    /// With the type of its values, if that is a key type.
    Column(Option<KeyType>),
    Tables(Format, Policy),
    File,
}

/// A column family's options as they are today. A table outside its database has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Policy {
    pub millibits_per_key: Option<u64>,
    pub is_ribbon: bool,
    pub is_legacy: bool,
    pub spares_last_level: bool,
}

/// What wrote a filter, which decides the names of its options.
#[derive(Clone, Copy)]
pub(super) enum Writer {
    Parquet(Chunk),
    RocksDb { is_ribbon: bool, is_legacy: bool },
    LevelDb,
    Guava,
    Spark { is_v1: bool },
    Redis { chain: ChainFacts, links: usize, capacity: u64 },
}

/// A Parquet column chunk.
#[derive(Clone, Copy)]
pub(super) struct Chunk {
    pub library: Library,
    pub data_bytes: u64,
    /// Whether a filter could tell a reader anything that it does not know without one.
    pub can_gain: bool,
}

/// A library that writes Parquet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Library {
    Arrow,
    Java,
    DuckDb,
    Rust,
    Other,
}

impl Examined {
    /// All that can be said without the backends: the row is that of a missing filter, but for the
    /// filter's shape.
    pub fn new(stored: &StoredFilter, source: &str, scope: Arc<Scope>) -> Self {
        let filter =
            if let Content::Present(filter) = &stored.content { Some(filter) } else { None };
        let (stored_keys, most_keys) = match &stored.facts {
            Facts::Chunk(chunk) => {
                (chunk.distinct, Some(chunk.values.saturating_sub(chunk.nulls.unwrap_or(0))))
            }
            Facts::Table(table) => {
                // A filter of keys and prefixes can hold more than the table has entries.
                let added = table.filter_entries.filter(|_| stored.content != Content::Missing);
                (added, added.or(table.entries))
            }
            Facts::Chain(chain) => (Some(chain.count), None),
            Facts::None => (None, None),
        };
        let place = stored.place.clone();
        let row = StoredRow {
            file: place.file,
            format: place.format.name().into(),
            column: place.column,
            row_group: place.row_group,
            level: place.level,
            m: filter.map_or(0, Filter::m),
            k: filter.and_then(Filter::k),
            ones: filter.map_or(Some(0), Filter::ones),
            estimated_fpr: Some(1.0),
            health: Health::Missing,
            stored_keys,
            column_family: place.column_family,
            source: source.into(),
            ..StoredRow::default()
        };
        Self { row, scope, writer: Writer::of(stored, filter), most_keys, members: None }
    }

    /// Its distinct keys, if the file records them or the bits show them well.
    pub fn known_keys(&self) -> Option<u64> {
        let StoredRow { ones, m, estimated_keys, stored_keys, .. } = self.row;
        let is_clear = ones.is_some_and(|ones| ones as f64 <= SATURATED * m as f64);
        let estimate = estimated_keys.filter(|_| is_clear);
        stored_keys.or(estimate.map(|keys| keys.min(self.most_keys.unwrap_or(keys))))
    }

    /// The same, or else the most that it can have.
    pub fn keys(&self) -> Option<u64> {
        self.known_keys().or(self.most_keys)
    }

    pub fn is(&self, health: Health) -> bool {
        self.row.health == health
    }
}

impl Scope {
    /// `set` is the folder or database that a file lies in, and `file` its own name within outputs.
    pub fn of(stored: &StoredFilter, set: &str, file: &str, family: Option<&ColumnFamily>) -> Self {
        let place = &stored.place;
        let (kind, set) = match (&stored.facts, place.format) {
            (Facts::Chunk(chunk), _) => (ScopeKind::Column(key_type(chunk)), set),
            (_, format @ (Format::RocksDb | Format::LevelDb)) => {
                (ScopeKind::Tables(format, family.map(Policy::of).unwrap_or_default()), set)
            }
            _ => (ScopeKind::File, file),
        };
        Self { kind, set: set.into(), name: place.column.clone().or(place.column_family.clone()) }
    }
}

/// The type as which a user's keys are the bytes that the writer hashed.
fn key_type(chunk: &ChunkFacts) -> Option<KeyType> {
    Some(match (chunk.physical_type, chunk.logical_type) {
        (_, Some(LogicalType::Uuid)) => KeyType::Uuid,
        (PhysicalType::Int32, Some(LogicalType::Decimal { scale: 0 })) => KeyType::Int32,
        (PhysicalType::Int64, Some(LogicalType::Decimal { scale: 0 })) => KeyType::Int,
        (_, Some(LogicalType::Decimal { .. })) => return None,
        (PhysicalType::Int32, _) => KeyType::Int32,
        (PhysicalType::Int64, _) => KeyType::Int,
        (PhysicalType::Double, _) => KeyType::Double,
        (PhysicalType::ByteArray | PhysicalType::FixedLenByteArray(_), _) => KeyType::Text,
        (PhysicalType::Boolean | PhysicalType::Int96 | PhysicalType::Float, _) => return None,
    })
}

impl Policy {
    fn of(family: &ColumnFamily) -> Self {
        let option = |name: &str| family.options.get(name).map_or("", String::as_str);
        Self {
            millibits_per_key: family.bits_per_key().map(|bits| (bits * 1000.0).round() as u64),
            is_ribbon: option("filter_policy").to_lowercase().contains("ribbon"),
            is_legacy: option("format_version").parse().is_ok_and(|version: u32| version < 5),
            spares_last_level: option("optimize_filters_for_hits") == "true",
        }
    }
}

impl Writer {
    fn of(stored: &StoredFilter, filter: Option<&Filter>) -> Self {
        let kinds = || filter.into_iter().flat_map(|filter| &filter.parts).map(|part| part.kind);
        match (&stored.facts, stored.place.format) {
            (Facts::Chunk(chunk), _) => Self::Parquet(Chunk::of(chunk)),
            (&Facts::Chain(chain), _) => {
                let room =
                    |kind| if let Kind::RedisLink { capacity, .. } = kind { capacity } else { 0 };
                let capacity = kinds().map(room).fold(0, u64::saturating_add);
                Self::Redis { chain, links: kinds().count(), capacity }
            }
            (Facts::Table(table), _) => Self::RocksDb {
                is_ribbon: kinds().any(|kind| matches!(kind, Kind::RocksDbRibbon { .. })),
                is_legacy: table.format_version < 5,
            },
            (_, Format::Guava) => Self::Guava,
            (_, Format::Spark) => Self::Spark {
                is_v1: kinds().any(|kind| matches!(kind, Kind::Spark { version: 1, .. })),
            },
            _ => Self::LevelDb,
        }
    }
}

impl Chunk {
    fn of(chunk: &ChunkFacts) -> Self {
        const SIGNATURES: [(&str, Library); 4] = [
            ("parquet-cpp", Library::Arrow),
            ("parquet-mr", Library::Java),
            ("DuckDB", Library::DuckDb),
            ("parquet-rs", Library::Rust),
        ];
        let created_by = chunk.created_by.as_deref().unwrap_or_default();
        let found = SIGNATURES.into_iter().find(|(start, _)| created_by.starts_with(start));
        let library = found.map_or(Library::Other, |(_, library)| library);
        // parquet-java leaves such a chunk to its dictionary, and writes no filter whatever it is told.
        let has_dictionary = library == Library::Java && chunk.is_all_dictionary == Some(true);
        let has_values = chunk.values > chunk.nulls.unwrap_or(0);
        let can_gain =
            has_values && !has_dictionary && chunk.physical_type != PhysicalType::Boolean;
        Self { library, data_bytes: chunk.data_bytes, can_gain }
    }
}
