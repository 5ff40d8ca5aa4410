//! `sequential`: the index itself.

use super::Generator;
use crate::{KeyBuf, KeyKind};

pub(super) struct Sequential;

impl Generator for Sequential {
    fn name(&self) -> &'static str {
        "sequential"
    }

    fn explanation(&self) -> &'static str {
        "Consecutive integers, like auto-increment ids"
    }

    fn kind(&self) -> KeyKind {
        KeyKind::Int
    }

    fn write(&self, _indices_are_keys: &mut KeyBuf, _parameter: u64) {}

    fn window_within_32_bits(&self, _parameter: u64) -> Option<u64> {
        Some(1 << 32)
    }

    fn ascends(&self) -> bool {
        true
    }
}
