//! `prefixed`: `user:1000000012345`.

use super::{Generator, Request};
use crate::write::{self, Slot, Text, counter};
use crate::{KeyBuf, KeyType};

pub(super) struct Prefixed;

impl Generator for Prefixed {
    fn name(&self) -> &'static str {
        "prefixed"
    }

    fn explanation(&self) -> &'static str {
        "Cache keys: user: and a 13-digit counter"
    }

    fn key_type(&self) -> KeyType {
        KeyType::Text
    }

    fn write(&self, buffer: &mut KeyBuf, request: Request) {
        write::text::<Self, _>(buffer, request.level);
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
