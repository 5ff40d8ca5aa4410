//! `uuid`: version 4 UUIDs in lower case, the text keys with no pattern.

use super::Generator;
use super::write::{self, Slot, Text};
use crate::mix::scramble;
use crate::{KeyBuf, KeyKind};

pub(super) struct Uuid;

impl Generator for Uuid {
    fn name(&self) -> &'static str {
        "uuid"
    }

    fn explanation(&self) -> &'static str {
        "Random version 4 UUIDs: text with no pattern"
    }

    fn kind(&self) -> KeyKind {
        KeyKind::Text
    }

    fn write(&self, buffer: &mut KeyBuf, _parameter: u64) {
        write::text::<Self, _>(buffer);
    }
}

impl Text<4> for Uuid {
    #[inline(always)]
    fn prepare(index: u64) -> [u64; 4] {
        // `outer` shows whole, which makes keys distinct. Version and variant go into `inner`.
        let outer = scramble(index);
        let inner = scramble(!index);
        [
            hex_digits(outer),
            hex_digits(inner & !0xf_0000_0000 | 0x4_0000_0000),
            hex_digits(inner >> 4 & !0xc | 0x8),
            hex_digits(outer >> 4),
        ]
    }

    #[inline(always)]
    fn spell(words: [u64; 4], key: &mut Slot) {
        key.push(&words[0].to_le_bytes());
        for group in [words[1], words[1] >> 32, words[2], words[2] >> 32] {
            key.push(b"-");
            key.push(&(group as u32).to_le_bytes());
        }
        key.push(&words[3].to_le_bytes());
    }
}

/// The low four bits of each byte as a hexadecimal digit.
#[inline(always)]
fn hex_digits(word: u64) -> u64 {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let nibbles = word & (0xf * EACH_BYTE);
    let is_letter = ((nibbles + 6 * EACH_BYTE) >> 4) & EACH_BYTE;
    nibbles + u64::from(b'0') * EACH_BYTE + is_letter * u64::from(b'a' - b'0' - 10)
}
