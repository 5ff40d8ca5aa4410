//! `sequential`: the index itself.

use super::{Generator, Request};
use crate::{KeyBuf, KeyType};

pub(super) struct Sequential;

impl Generator for Sequential {
    fn name(&self) -> &'static str {
        "sequential"
    }

    fn explanation(&self) -> &'static str {
        "Consecutive integers, like auto-increment ids"
    }

    fn key_type(&self) -> KeyType {
        KeyType::Int
    }

    fn write(&self, _indices_are_keys: &mut KeyBuf, _request: Request) {}

    fn window_up_to(&self, greatest: u64, _parameter: u64) -> Option<u64> {
        Some(greatest + 1)
    }

    fn ascends(&self) -> bool {
        true
    }
}
