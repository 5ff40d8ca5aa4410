//! What a hash function defines, and the digests through which it meets a layout.

use std::ops::Range;

/// A hash function. Implement this and add a line to [`HASHES`](crate::HASHES).
pub(crate) trait Algorithm {
    const NAME: &'static str;
    const ABOUT: &'static str;
    const BITS: u32 = 64;
    const SEEDED: bool = true;
    const MIXES_WELL: bool = true;
    const INTEGERS_ONLY: bool = false;
    const READS_CHARACTERS: bool = false;

    fn bytes(seed: u64, key: &[u8]) -> Digest;

    #[inline(always)]
    fn int(seed: u64, key: u64) -> Digest {
        Self::bytes(seed, &key.to_le_bytes())
    }
}

/// A key's hash, in the form that layouts take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest {
    /// The digest. One of 32 bits fills both halves.
    pub first: u64,
    /// The other half of a 128-bit digest, or else `first` rotated by 32 bits.
    pub second: u64,
}

impl Digest {
    #[inline(always)]
    pub(crate) fn of_32(digest: u32) -> Self {
        Self::of_64(u64::from(digest) << 32 | u64::from(digest))
    }

    #[inline(always)]
    pub(crate) const fn of_64(first: u64) -> Self {
        Self { first, second: first.rotate_left(32) }
    }
}

/// A batch of digests.
#[derive(Clone, Copy, Debug)]
pub struct Digests<'a> {
    /// Each [`Digest::first`].
    pub first: &'a [u64],
    /// Each [`Digest::second`] of a 128-bit hash; otherwise empty.
    pub second: &'a [u64],
}

impl<'a> Digests<'a> {
    /// The digest at `index`.
    #[inline(always)]
    pub fn get(self, index: usize) -> Digest {
        let narrow = Digest::of_64(self.first[index]);
        self.second.get(index).map_or(narrow, |&second| Digest { second, ..narrow })
    }

    /// A part of the batch.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        let second = self.second.get(range.clone()).unwrap_or_default();
        Self { first: &self.first[range], second }
    }

    /// The batch in parts of at most `size` digests.
    #[inline]
    pub fn chunks(self, size: usize) -> impl Iterator<Item = Digests<'a>> {
        let len = self.first.len();
        (0..len).step_by(size).map(move |start| self.slice(start..len.min(start + size)))
    }
}

/// Up to eight bytes as an unsigned little-endian number.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}
