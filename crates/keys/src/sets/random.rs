//! `random-u64`: integers with no pattern.

use super::{Generator, write};
use crate::mix::scramble;
use crate::{KeyBuf, KeyKind};

pub(super) struct RandomU64;

impl Generator for RandomU64 {
    fn name(&self) -> &'static str {
        "random-u64"
    }

    fn explanation(&self) -> &'static str {
        "Random 64-bit integers: the easy case, which hides a weak hash"
    }

    fn kind(&self) -> KeyKind {
        KeyKind::Int
    }

    fn write(&self, buffer: &mut KeyBuf, _parameter: u64) {
        write::ints(buffer, scramble);
    }
}
