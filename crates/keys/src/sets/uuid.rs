//! `uuid`: version 4 UUIDs in lower case, the text keys with no pattern.

use super::{Generator, Request};
use crate::mix::scramble;
use crate::write::{self, Slot, Text};
use crate::{KeyBuf, KeyType};

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

pub(super) struct Uuid;

impl Generator for Uuid {
    fn name(&self) -> &'static str {
        "uuid"
    }

    fn explanation(&self) -> &'static str {
        "Random version 4 UUIDs: text with no pattern"
    }

    fn key_type(&self) -> KeyType {
        KeyType::Text
    }

    fn write(&self, buffer: &mut KeyBuf, request: Request) {
        match request.key_type {
            KeyType::Uuid => write::fixed::<16>(buffer, request.level, |index| {
                bytemuck::cast(digit_values(index).map(packed))
            }),
            _ => write::text::<Self, _>(buffer, request.level),
        }
    }

    fn has_pattern(&self) -> bool {
        false
    }

    fn spells_uuids(&self) -> bool {
        true
    }
}

/// The values of a UUID's 32 digits, one in each byte.
#[inline(always)]
fn digit_values(index: u64) -> [u64; 4] {
    const NIBBLES: u64 = 0xf * EACH_BYTE;
    // `outer` shows whole, which makes keys distinct. Version and variant go into `inner`.
    let outer = scramble(index);
    let inner = scramble(!index);
    [
        outer & NIBBLES,
        inner & NIBBLES & !0xf_0000_0000 | 0x4_0000_0000,
        inner >> 4 & NIBBLES & !0xc | 0x8,
        outer >> 4 & NIBBLES,
    ]
}

/// The four bytes that eight digit values stand for.
#[inline(always)]
fn packed(digits: u64) -> [u8; 4] {
    let pairs = (digits << 4 | digits >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs | pairs >> 8) & 0x0000_ffff_0000_ffff;
    ((fours | fours >> 16) as u32).to_le_bytes()
}

impl Text<4> for Uuid {
    #[inline(always)]
    fn prepare(index: u64) -> [u64; 4] {
        let [a, b, c, d] = digit_values(index);
        [hex_digits(a), hex_digits(b), hex_digits(c), hex_digits(d)]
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

/// Each byte's value as a hexadecimal digit.
#[inline(always)]
fn hex_digits(nibbles: u64) -> u64 {
    let is_letter = ((nibbles + 6 * EACH_BYTE) >> 4) & EACH_BYTE;
    nibbles + u64::from(b'0') * EACH_BYTE + is_letter * u64::from(b'a' - b'0' - 10)
}
