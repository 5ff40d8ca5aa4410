//! `prefixed`: `user:1000000012345`.

use super::Generator;
use super::write::{self, Slot, Text, counter};
use crate::{KeyBuf, KeyKind};

pub(super) struct Prefixed;

impl Generator for Prefixed {
    fn name(&self) -> &'static str {
        "prefixed"
    }

    fn explanation(&self) -> &'static str {
        "Cache keys: user: and a 13-digit counter"
    }

    fn kind(&self) -> KeyKind {
        KeyKind::Text
    }

    fn write(&self, buffer: &mut KeyBuf, _parameter: u64) {
        write::text::<Self, _>(buffer);
    }
}

impl Text<2> for Prefixed {
    const NUMBERS: usize = 2;

    #[inline(always)]
    fn prepare(index: u64) -> [u64; 2] {
        counter(index)
    }

    #[inline(always)]
    fn spell(counter: [u64; 2], key: &mut Slot) {
        key.push(b"user:");
        key.push_counter(counter);
    }
}
