//! What a Bloom filter's backend has to say: where each of a key's probes goes.

use fearless_simd::Simd;

use super::arithmetic::Scale;
use crate::hash::Digest;

/// What a key's probes are made from.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub value: u64,
    pub stride: u64,
}

/// A rule that gives each key a sequence of bit positions.
pub(crate) trait Scheme: Copy + Send + Sync {
    /// Whether [`Cursor::stride`] is used.
    const STRIDED: bool = false;

    /// Whether positions take the keys themselves, and so are made for a whole chunk in one call.
    const READS_KEYS: bool = false;

    /// Whether the first probe takes so much less work that it is worth a loop of its own. Over half
    /// of an absent key's probes are its first. Two loops that begin alike do not vectorise well.
    const IS_SHORT_AT_FIRST: bool = false;

    /// The bits, from a position up, of which any one makes it count as set.
    const CELL_MASK: u64 = 1;

    #[inline(always)]
    fn start(&self, digest: Digest, _scale: impl Scale) -> Cursor {
        Cursor { value: digest.first, stride: digest.second }
    }

    /// The position of probe number `round`.
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64;

    /// [`Self::position`] for many keys.
    #[inline(always)]
    fn positions<S: Simd>(
        &self,
        _simd: S,
        [values, strides]: [&[u64]; 2],
        positions: &mut [u64],
        round: u32,
        scale: impl Scale,
    ) {
        let cursors = values.iter().zip(strides).map(|(&value, &stride)| Cursor { value, stride });
        if Self::IS_SHORT_AT_FIRST && round == 0 {
            for (cursor, position) in cursors.zip(positions) {
                *position = self.position(cursor, 0, scale);
            }
        } else {
            for (cursor, position) in cursors.zip(positions) {
                *position = self.position(cursor, round, scale);
            }
        }
    }
}
