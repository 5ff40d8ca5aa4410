//! Filters of real systems, bit for bit, each with that system's own sizing rule.
//!
//! A system is configured by a rate or by bits per key. The other kinds of size are converted to
//! that setting with the textbook relation, as a user of the system would.

pub(super) mod cassandra;
mod common;
pub(super) mod go_bloom;
pub(super) mod guava;
pub(super) mod leveldb;
pub(super) mod orc;
pub(super) mod parquet;
pub(super) mod parquet_arrow;
pub(super) mod redis;
pub(super) mod redis_cuckoo;
pub(super) mod rocksdb;
pub(super) mod rocksdb_ribbon;
pub(super) mod spark;
pub(super) mod stored;
