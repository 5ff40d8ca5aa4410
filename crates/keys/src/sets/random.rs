//! `random-u64`: integers with no pattern.

use super::{Generator, Request};
use crate::mix::{scramble, scramble_bits};
use crate::{KeyBuf, KeyType, write};

pub(super) struct RandomU64;

impl Generator for RandomU64 {
    fn name(&self) -> &'static str {
        "random-u64"
    }

    fn explanation(&self) -> &'static str {
        "Random 64-bit integers: the easy case, which hides a weak hash"
    }

    fn key_type(&self) -> KeyType {
        KeyType::Int
    }

    fn write(&self, buffer: &mut KeyBuf, request: Request) {
        match request.key_type {
            KeyType::Int32 => write::ints(buffer, request.level, |index| scramble_bits(index, 32)),
            KeyType::Double => write::ints(buffer, request.level, |index| scramble_bits(index, 53)),
            _ => write::ints(buffer, request.level, scramble),
        }
    }

    fn has_pattern(&self) -> bool {
        false
    }

    /// A narrow type gets random integers of its own width.
    fn window_up_to(&self, greatest: u64, _parameter: u64) -> Option<u64> {
        Some(greatest + 1)
    }
}
