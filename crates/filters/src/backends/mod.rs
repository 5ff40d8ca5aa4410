//! The registry of backends. Each lives in its own file.

mod bitmap;
mod cache_blocked;
mod counting;
pub(crate) mod cuckoo;
mod double_hashing;
mod fuse;
mod independent;
mod masked_multiply;
mod partitioned;
mod prelude;
mod production;
mod quotient;
mod register_blocked;
pub(crate) mod ribbon;
pub(crate) mod scalable;
mod seeded_string;
mod simd_blocked;
mod standard;
mod tutorial;

pub use counting::CountingFilter;
pub use production::stored::{StoredArray, StoredLayout};
pub use simd_blocked::SimdBlockedFilter;
pub use standard::StandardFilter;

use crate::design::Builtin;

/// Every built-in backend.
pub static BACKENDS: &[Builtin] = &[
    independent::BACKEND,
    seeded_string::BACKEND,
    masked_multiply::BACKEND,
    double_hashing::PLAIN,
    simd_blocked::BACKEND,
    standard::BACKEND,
    double_hashing::ENHANCED,
    partitioned::BACKEND,
    cache_blocked::BACKEND,
    register_blocked::BACKEND,
    counting::BACKEND,
    fuse::FUSE8,
    fuse::FUSE16,
    cuckoo::BACKEND,
    quotient::BACKEND,
    ribbon::BACKEND,
    scalable::BACKEND,
    bitmap::BACKEND,
    tutorial::BITMAP,
    tutorial::INT,
    production::guava::BACKEND,
    production::spark::V2,
    production::spark::V1,
    production::parquet::BACKEND,
    production::parquet_arrow::BACKEND,
    production::leveldb::BACKEND,
    production::rocksdb::CURRENT,
    production::rocksdb::LEGACY,
    production::rocksdb_ribbon::BACKEND,
    production::redis::BACKEND,
    production::redis_cuckoo::BACKEND,
    production::cassandra::BACKEND,
    production::go_bloom::BACKEND,
    production::orc::ORC,
    production::orc::HIVE,
];

/// The built-in backend of that name.
pub fn backend(name: &str) -> Option<&'static Builtin> {
    BACKENDS.iter().find(|backend| backend.info.name == name)
}
