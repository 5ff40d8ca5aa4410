//! The loops that turn a buffer of integers into keys, in place.

mod decimal;
mod text;

use bloomlab_simd::{SimdLevel, dispatch};

use crate::batch::Holds;
use crate::{KeyBuf, KeyType, Keys};
pub(crate) use text::{Piece, Slot, Text, counter, pieces, text};

/// Replaces each integer by the integer `key(integer)`.
#[inline(always)]
pub(crate) fn ints(buffer: &mut KeyBuf, level: SimdLevel, key: impl Fn(u64) -> u64) {
    dispatch!(level, _simd => {
        for value in &mut buffer.ints {
            *value = key(*value);
        }
    });
}

/// Replaces each integer by the `N` bytes `key(integer)`.
#[inline(always)]
pub(crate) fn fixed<const N: usize>(
    buffer: &mut KeyBuf,
    level: SimdLevel,
    key: impl Fn(u64) -> [u8; N],
) {
    let KeyBuf { holds, ints, bytes, offsets } = buffer;
    *holds = Holds::Bytes;
    offsets.resize(ints.len() + 1, 0);
    bytes.resize(bytes.len().max(ints.len() * N), 0);
    dispatch!(level, _simd => {
        for (at, offset) in offsets.iter_mut().enumerate() {
            *offset = at * N;
        }
        for (slot, &value) in bytes.as_chunks_mut().0.iter_mut().zip(&*ints) {
            *slot = key(value);
        }
    });
}

/// Replaces integer keys by their form as `key_type`, which must hold each of them exactly.
#[inline]
pub(crate) fn as_type(buffer: &mut KeyBuf, level: SimdLevel, key_type: KeyType) {
    match key_type {
        KeyType::Int => {}
        KeyType::Text => decimal::write(buffer, level),
        KeyType::Int32 => fixed(buffer, level, |value| (value as u32).to_le_bytes()),
        KeyType::IntBe => fixed(buffer, level, u64::to_be_bytes),
        KeyType::Double => {
            ints(buffer, level, |value| (value as i64 as f64).to_bits());
            buffer.holds = Holds::Unsigned;
        }
        KeyType::Uuid => unreachable!("no source offers integers as UUIDs"),
    }
}

impl<'a> Keys<'a> {
    /// Each key as [`Key::with_text`](crate::Key::with_text) shows it, in `buffer` if it has to
    /// be written.
    pub fn as_text(self, buffer: &'a mut KeyBuf) -> Self {
        self.as_text_on(SimdLevel::best(), buffer)
    }

    /// [`Self::as_text`] with the instructions of `level`.
    pub fn as_text_on(self, level: SimdLevel, buffer: &'a mut KeyBuf) -> Self {
        if self.as_ints().is_none() {
            return self;
        }
        buffer.copy_ints(self);
        decimal::write(buffer, level);
        buffer.keys()
    }
}
