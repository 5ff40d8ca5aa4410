//! Writing text keys, and the pieces that they are made of.
//!
//! Text is written by fixed-size copies that may overshoot; the next copy overwrites the excess.

use bloomlab_simd::{SimdLevel, dispatch};

use crate::KeyBuf;
use crate::batch::Holds;

/// Room for the longest key and its overshoot. Pieces hold under 32 bytes, so with a few to a key
/// the compiler can see that every copy fits, and drops the bounds checks.
const SLOT_BYTES: usize = 160;

/// Indices prepared together, in vector lanes, before their keys are written one by one.
const BLOCK: usize = 64;

/// A text key made in two steps, so that the arithmetic can be vectorised.
pub(crate) trait Text<const WORDS: usize> {
    /// How many of the last words are numbers below 10^8, which `spell` gets as eight digits.
    const NUMBERS: usize = 0;

    /// All the arithmetic for one key, without branches or table look-ups.
    fn prepare(index: u64) -> [u64; WORDS];

    /// Lays the key out.
    fn spell(words: [u64; WORDS], key: &mut Slot);
}

/// Replaces each index by its text key.
pub(crate) fn text<T: Text<WORDS>, const WORDS: usize>(buffer: &mut KeyBuf, level: SimdLevel) {
    dispatch!(level, _simd => text_blocks::<T, WORDS>(buffer));
}

#[inline(always)]
fn text_blocks<T: Text<WORDS>, const WORDS: usize>(buffer: &mut KeyBuf) {
    buffer.holds = Holds::Bytes;
    buffer.offsets.resize(buffer.ints.len() + 1, 0);
    buffer.offsets[0] = 0;
    let mut end = 0;
    let mut prepared = [[0; BLOCK]; WORDS];
    let blocks = buffer.ints.chunks(BLOCK);
    for (indices, ends) in blocks.zip(buffer.offsets[1..].chunks_mut(BLOCK)) {
        for (lane, &index) in (0..BLOCK).zip(indices) {
            for (column, word) in prepared.iter_mut().zip(T::prepare(index)) {
                column[lane] = word;
            }
        }
        for column in &mut prepared[WORDS - T::NUMBERS..] {
            to_digits(&mut column[..indices.len()]);
        }
        // The buffer never shrinks, so only its first batch pays for zeroing.
        let room = end + indices.len() * SLOT_BYTES;
        if buffer.bytes.len() < room {
            buffer.bytes.resize(room, 0);
        }
        let bytes = &mut buffer.bytes[..];
        for (lane, key_end) in (0..BLOCK).zip(ends) {
            let bytes = bytes[end..].first_chunk_mut().expect("room was made");
            let mut key = Slot { bytes, len: 0 };
            T::spell(std::array::from_fn(|word| prepared[word][lane]), &mut key);
            end += key.len;
            *key_end = end;
        }
    }
}

/// The place where one key is being written.
pub(crate) struct Slot<'a> {
    bytes: &'a mut [u8; SLOT_BYTES],
    len: usize,
}

impl Slot<'_> {
    /// Appends all of `bytes`.
    #[inline(always)]
    pub(crate) fn push<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.push_first(bytes, N);
    }

    /// Appends the first `len` of `bytes`.
    #[inline(always)]
    pub(crate) fn push_first<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        self.bytes[self.len..self.len + N].copy_from_slice(bytes);
        self.len += len;
    }

    /// Appends the entry of `table` that the low bits of `choice` pick.
    #[inline(always)]
    pub(crate) fn push_piece<const N: usize>(&mut self, table: &[Piece; N], choice: u64) {
        let Piece(bytes) = &table[choice as usize % N];
        self.push_first(bytes, usize::from(bytes[31] % 32));
    }

    /// Appends the digits of a [`counter`].
    #[inline(always)]
    pub(crate) fn push_counter(&mut self, [high, low]: [u64; 2]) {
        self.push_first(&(high >> 24).to_le_bytes(), 5);
        self.push(&low.to_le_bytes());
    }
}

/// Up to 31 bytes of text, with the length in the last byte.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(crate) struct Piece([u8; 32]);

/// Each of the space-separated `words` between `prefix` and `suffix`. There must be exactly `N`.
pub(crate) const fn pieces<const N: usize>(prefix: &str, words: &str, suffix: &str) -> [Piece; N] {
    const fn append(piece: &mut Piece, text: &[u8]) {
        let mut at = 0;
        while at < text.len() {
            assert!(piece.0[31] < 31, "a piece holds 31 bytes");
            piece.0[piece.0[31] as usize] = text[at];
            piece.0[31] += 1;
            at += 1;
        }
    }
    let mut table = [Piece([0; 32]); N];
    let (mut rest, mut entry) = (words.as_bytes(), 0);
    while !rest.is_empty() {
        let mut len = 0;
        while len < rest.len() && rest[len] != b' ' {
            len += 1;
        }
        let (word, after) = rest.split_at(len);
        append(&mut table[entry], prefix.as_bytes());
        append(&mut table[entry], word);
        append(&mut table[entry], suffix.as_bytes());
        (rest, entry) = (after.trim_ascii_start(), entry + 1);
    }
    assert!(entry == N, "too few words");
    table
}

/// 10^12 + `index`, as numbers of five and eight digits. Every index of the window gets
/// the same number of digits, so length cannot tell members from probes.
#[inline(always)]
pub(crate) fn counter(index: u64) -> [u64; 2] {
    // Vectors cannot divide or multiply into 128 bits. This estimate of index / 10^8 takes one
    // 32-bit multiply, and is exact or one too low.
    let estimate = (u64::from((index >> 8) as u32) * ((1 << 48) / 390_625)) >> 48;
    let rest = index - estimate * 100_000_000;
    let carry = u64::from(rest >= 100_000_000);
    [10_000 + estimate + carry, rest - carry * 100_000_000]
}

/// Turns numbers below 10^8 into their eight ASCII digits, first digit in the low byte.
///
/// Each pass splits its lanes in two. Narrow lanes have cheap multiplies, which 64-bit ones lack.
#[inline(always)]
fn to_digits(words: &mut [u64]) {
    for word in &mut *words {
        let high = ((u64::from(*word as u32) * 109_951_163) >> 40) as u32;
        *word = u64::from(high) | (*word - u64::from(high) * 10_000) << 32;
    }
    for four in bytemuck::cast_slice_mut::<_, u32>(words) {
        let high = (*four * 10_486) >> 20;
        *four = high | (*four - high * 100) << 16;
    }
    for two in bytemuck::cast_slice_mut::<_, u16>(words) {
        let high = (*two * 103) >> 10;
        *two = high | (*two - high * 10) << 8 | 0x3030;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: u64 = 1 << 40;

    #[test]
    fn counters_match_the_formatter_around_every_carry() {
        let carries = (0..WINDOW).step_by(100_000_000);
        let edges = carries.flat_map(|at| [at.saturating_sub(1), at, at + 255, at + 256]);
        let spread = (0..WINDOW).step_by(9_876_543);
        for index in edges.chain(spread).chain([WINDOW - 1]) {
            let mut words = counter(index);
            to_digits(&mut words);
            let [high, low] = words.map(u64::to_le_bytes);
            let expected = (1_000_000_000_000 + index).to_string();
            assert_eq!([&high[3..], &low].concat(), expected.as_bytes());
        }
    }
}
