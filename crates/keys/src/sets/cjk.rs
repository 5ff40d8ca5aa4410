//! `cjk`: words of two, three or four Chinese characters, in the ratio 1 : 2 : 1.

use super::{Generator, Request};
use crate::mix::{scramble, scramble_bits};
use crate::write::{self, Slot, Text};
use crate::{KeyBuf, KeyType};

/// Characters are the first 2^14 of the CJK Unified Ideographs.
const FIRST_CHARACTER: u64 = 0x4e00;
const CHARACTER_BITS: u32 = 14;

/// Two characters and two bits of shape. A wider window would make two-character words rare, and
/// they are the ones that collide under polynomial hashes.
const INDEX_BITS: u32 = 2 * CHARACTER_BITS + 2;

pub(super) struct Cjk;

impl Generator for Cjk {
    fn name(&self) -> &'static str {
        "cjk"
    }

    fn explanation(&self) -> &'static str {
        "Words of two to four Chinese characters: short keys from a large alphabet"
    }

    fn key_type(&self) -> KeyType {
        KeyType::Text
    }

    fn write(&self, buffer: &mut KeyBuf, request: Request) {
        write::text::<Self, _>(buffer, request.level);
    }

    fn window(&self, _parameter: u64) -> u64 {
        1 << INDEX_BITS
    }
}

impl Text<3> for Cjk {
    #[inline(always)]
    fn prepare(index: u64) -> [u64; 3] {
        let word = scramble_bits(index, INDEX_BITS);
        let shape = word >> (2 * CHARACTER_BITS);
        let characters = 2 + (shape & 1) + (shape >> 1);
        // Shapes 1 and 2 have the same length; the third character's parity keeps them distinct.
        let tail = scramble(index) << 1 | shape & 1;
        [utf8_pair(word), utf8_pair(tail), 3 * characters]
    }

    #[inline(always)]
    fn spell([head, tail, len]: [u64; 3], key: &mut Slot) {
        key.push_first(&head.to_le_bytes(), 6);
        key.push_first(&tail.to_le_bytes(), len as usize - 6);
    }
}

/// The six UTF-8 bytes of the two characters that the low bits of `choices` pick.
#[inline(always)]
fn utf8_pair(choices: u64) -> u64 {
    utf8(choices) | utf8(choices >> CHARACTER_BITS) << 24
}

#[inline(always)]
fn utf8(choice: u64) -> u64 {
    let code = FIRST_CHARACTER + choice % (1 << CHARACTER_BITS);
    0x80_80_e0 | code >> 12 | (code >> 6 & 0x3f) << 8 | (code & 0x3f) << 16
}
