//! The machine, and all of the crate's `unsafe` code.

mod instructions;
mod pages;
mod unchecked;
mod words;

pub(crate) use instructions::{
    CACHED_BYTES, PREFETCH_AHEAD, crc32c, outgrows_cache, prefetch, prefetch_at,
};
pub use pages::Reuse;
pub(crate) use unchecked::{Grid, merge_blocks, read_blocks, read_each};
pub(crate) use words::Words;
