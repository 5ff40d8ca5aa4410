//! A stored filter, as plain values.

use std::fmt;

use crate::error::{Problem, Result};
use crate::facts::Facts;
use crate::route::Router;

/// What one Parquet column chunk, table file, Redis key, or Guava or Spark file stores.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredFilter {
    /// Where it is.
    pub place: Place,
    /// What the file says about it and its keys.
    pub facts: Facts,
    /// The filter itself.
    pub content: Content,
}

/// Where a filter is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// As [`Entry::file`](crate::Entry::file).
    pub file: String,
    /// The file's format.
    pub format: Format,
    /// A Parquet column's path, joined with dots.
    pub column: Option<String>,
    /// A Parquet row group, counted from 0.
    pub row_group: Option<usize>,
    /// A RocksDB table's column family.
    pub column_family: Option<String>,
    /// A table's level. Only its database knows it.
    pub level: Option<u32>,
}

impl Place {
    pub(crate) fn new(file: &str, format: Format) -> Self {
        let file = file.to_owned();
        Self { file, format, column: None, row_group: None, column_family: None, level: None }
    }
}

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    /// A Parquet file.
    Parquet,
    /// A RocksDB block-based table.
    RocksDb,
    /// A LevelDB table.
    LevelDb,
    /// What Guava's `BloomFilter.writeTo` writes.
    Guava,
    /// What Spark's `BloomFilter.writeTo` writes.
    Spark,
    /// The reply to `DUMP`.
    RedisDump,
    /// The chunks of `BF.SCANDUMP`, joined.
    RedisScanDump,
}

impl Format {
    /// Its name in outputs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Parquet => "parquet",
            Self::RocksDb => "rocksdb",
            Self::LevelDb => "leveldb",
            Self::Guava => "guava",
            Self::Spark => "spark",
            Self::RedisDump => "redis-dump",
            Self::RedisScanDump => "redis-scandump",
        }
    }
}

/// What was found where a filter may be.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// A filter.
    Present(Filter),
    /// The writer stored none, so every lookup reads the data.
    Missing,
    /// The rest of the file is sound, but this filter is damaged ([`Problem::is_damage`]),
    /// encrypted, or of a kind that is not read.
    Unreadable(Problem),
}

impl From<Result<Option<Filter>>> for Content {
    fn from(outcome: Result<Option<Filter>>) -> Self {
        outcome.map_or_else(Self::Unreadable, |found| found.map_or(Self::Missing, Self::Present))
    }
}

/// One or more bit arrays, and the rule that sends a key to them.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    /// The partitions of a RocksDB table, the non-empty filters of a LevelDB table, or the links
    /// of a Redis chain, in the file's order. Other formats have one.
    pub parts: Vec<Part>,
    /// Which parts answer for a key, or why that depends on code that the file only names.
    pub router: Result<Router, Problem>,
}

impl Filter {
    /// A filter that every key meets whole.
    pub(crate) fn unrouted(parts: Vec<Part>) -> Self {
        Self { router: Ok(Router::to_all(parts.len())), parts }
    }

    /// The bits of all parts.
    pub fn m(&self) -> u64 {
        self.parts.iter().map(Part::m).sum()
    }

    /// The bits that a key sets, if all parts have such a number and agree on it.
    pub fn k(&self) -> Option<u32> {
        let k = self.parts.first()?.kind.k();
        k.filter(|_| self.parts.iter().all(|part| part.kind.k() == k))
    }

    /// The set bits of all parts, unless one is a Ribbon.
    pub fn ones(&self) -> Option<u64> {
        self.parts.iter().map(Part::ones).sum()
    }
}

/// One bit array.
#[derive(Clone, PartialEq)]
pub struct Part {
    /// How keys map to it.
    pub kind: Kind,
    /// Bit j is bit j % 8 of byte j / 8, with no header or trailer. It is a whole number of the
    /// kind's words or blocks, and empty only for [`Kind::PassesAll`] and [`Kind::PassesNone`].
    pub bits: Vec<u8>,
}

impl Part {
    pub(crate) fn constant(kind: Kind) -> Self {
        Self { kind, bits: Vec::new() }
    }

    /// Its bits.
    pub fn m(&self) -> u64 {
        self.bits.len() as u64 * 8
    }

    /// Its set bits. A Ribbon's say nothing, so it has none.
    pub fn ones(&self) -> Option<u64> {
        if matches!(self.kind, Kind::RocksDbRibbon { .. }) {
            return None;
        }
        let (words, rest) = self.bits.as_chunks();
        let words = words.iter().map(|&word| u64::from_le_bytes(word));
        let words = words.chain(rest.iter().map(|&byte| byte.into()));
        Some(words.map(|word| u64::from(word.count_ones())).sum())
    }
}

// The bits would let a reader of a log test for keys.
impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Part").field("kind", &self.kind).field("m", &self.m()).finish()
    }
}

/// The algorithm that filled a bit array, with the parameters that the file stores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Parquet's split-block filter: blocks of 32 bytes. The column's type is in its [`Facts`].
    ParquetSplitBlock,
    /// Guava's filter: words of 8 bytes.
    Guava {
        /// How positions follow from the hash.
        strategy: GuavaStrategy,
        /// The bits that a key sets.
        k: u32,
    },
    /// Spark's filter: words of 8 bytes.
    Spark {
        /// 1 or 2.
        version: u32,
        /// The bits that a key sets.
        k: u32,
        /// The hash's seed, which is 0 in version 1.
        seed: u32,
    },
    /// LevelDB's filter.
    LevelDb {
        /// The bits that a key sets.
        k: u32,
    },
    /// RocksDB's Bloom filter from format version 5: lines of 64 bytes.
    RocksDbFastLocal {
        /// The bits that a key sets.
        k: u32,
    },
    /// RocksDB's Bloom filter up to format version 4.
    RocksDbLegacy {
        /// The bits that a key sets.
        k: u32,
        /// The writer's cache line, a power of two: 64 on x86.
        line_bytes: u32,
    },
    /// RocksDB's Ribbon filter: words of 16 bytes, at most 32 for each block.
    RocksDbRibbon {
        /// The seed as stored, before RocksDB mixes it.
        seed: u8,
        /// Blocks of 128 slots, at least 2.
        blocks: u32,
    },
    /// A link of a RedisBloom chain, with the 64-bit hash.
    RedisLink {
        /// The bits that a key sets.
        k: u32,
        /// The adds that it was sized for.
        capacity: u64,
        /// The adds that changed it.
        count: u64,
        /// The rate that it was sized for. A scaling chain's first link has half the rate asked.
        fpr: f64,
    },
    /// A trailer that the database does not know, and so answers "maybe" for every key.
    PassesAll,
    /// A filter of no keys.
    PassesNone,
}

impl Kind {
    /// The bits that a key sets, for a Bloom filter.
    pub fn k(self) -> Option<u32> {
        match self {
            Self::ParquetSplitBlock => Some(8),
            Self::Guava { k, .. }
            | Self::Spark { k, .. }
            | Self::LevelDb { k }
            | Self::RocksDbFastLocal { k }
            | Self::RocksDbLegacy { k, .. }
            | Self::RedisLink { k, .. } => Some(k),
            Self::RocksDbRibbon { .. } | Self::PassesAll | Self::PassesNone => None,
        }
    }
}

/// Guava's `BloomFilterStrategies`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuavaStrategy {
    /// `MURMUR128_MITZ_32`, stored as 0.
    Mitz32,
    /// `MURMUR128_MITZ_64`, stored as 1.
    Mitz64,
}
