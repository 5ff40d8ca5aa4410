//! What a hash function defines, and the digests through which it meets a layout.

use std::ops::Range;

use bloomlab_keys::ByteKeys;
use bloomlab_simd::SimdLevel;

use super::lengths::by_length;

/// A hash function. Implement this and add a line to [`HASHES`](crate::HASHES).
pub(crate) trait Algorithm: Sized {
    const NAME: &'static str;
    const ABOUT: &'static str;
    const BITS: u32 = 64;
    const SEEDED: bool = true;
    const MIXES_WELL: bool = true;
    const INTEGERS_ONLY: bool = false;
    const READS_CHARACTERS: bool = false;
    /// Whether its branches depend on a key's exact length, so that a batch is best sorted by that.
    const LOOPS: bool = true;

    fn bytes(seed: u64, key: &[u8]) -> Digest;

    #[inline(always)]
    fn int(seed: u64, key: u64) -> Digest {
        Self::bytes(seed, &key.to_le_bytes())
    }

    /// [`Self::bytes`] of each key. `second` is empty unless a 128-bit digest's other half is wanted.
    fn each(_simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], second: &mut [u64]) {
        if !Self::LOOPS {
            for (key, first) in keys.iter().zip(first) {
                *first = Self::bytes(seed, key).first;
            }
            return;
        }
        sorted_by_length::<Self>(seed, keys, first, second);
    }

    /// Puts one key's digest in its place in a batch.
    #[inline(always)]
    fn write(seed: u64, key: &[u8], index: usize, first: &mut [u64], second: &mut [u64]) {
        let digest = Self::bytes(seed, key);
        first[index] = digest.first;
        if Self::BITS > 64
            && let Some(second) = second.get_mut(index)
        {
            *second = digest.second;
        }
    }
}

/// [`Algorithm::each`], a key at a time.
pub(super) fn sorted_by_length<A: Algorithm>(
    seed: u64,
    keys: ByteKeys,
    first: &mut [u64],
    second: &mut [u64],
) {
    by_length(
        keys,
        #[inline(always)]
        |index, key| A::write(seed, key, index, first, second),
    );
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
#[inline(always)]
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    let len = bytes.len();
    // Reads that overlap put the same byte in the same place.
    if let Some((&first, &last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        return u64::from(u32::from_le_bytes(first))
            | u64::from(u32::from_le_bytes(last)) << (8 * (len - 4));
    }
    let byte = |at: usize| u64::from(bytes[at]) << (8 * at);
    if len == 0 { 0 } else { byte(0) | byte(len / 2) | byte(len - 1) }
}
