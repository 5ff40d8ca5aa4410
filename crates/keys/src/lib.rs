//! Key batches, key generators and key files.

mod batch;

pub use batch::{ByteKeys, Key, KeyBuf, KeyKind, Keys};
