//! The registry of backends. Each lives in its own file.

mod bitmap;
mod cache_blocked;
mod counting;
mod double_hashing;
mod fuse;
mod independent;
mod masked_multiply;
mod partitioned;
mod prelude;
mod production;
mod register_blocked;
mod seeded_string;
mod simd_blocked;
mod standard;
mod tutorial;

pub use counting::CountingFilter;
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
    production::redis::BACKEND,
];

/// The built-in backend of that name.
pub fn backend(name: &str) -> Option<&'static Builtin> {
    BACKENDS.iter().find(|backend| backend.info.name == name)
}
