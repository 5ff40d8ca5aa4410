//! Java's string hash, at any base.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

/// The polynomial hash of a UTF-8 key's UTF-16 code units, as Java computes it.
///
/// A byte that is not UTF-8 counts as a lone surrogate of its own, so distinct keys stay distinct.
#[inline(always)]
pub(crate) fn polynomial(base: u32, key: &[u8]) -> u32 {
    let step = |hash: u32, unit: u16| hash.wrapping_mul(base).wrapping_add(unit.into());
    if key.is_ascii() {
        // Four terms at a time, because each step waits for the multiplication before it.
        let (quads, rest) = key.as_chunks::<4>();
        let of_bytes =
            |hash, bytes: &[u8]| bytes.iter().fold(hash, |hash, &byte| step(hash, byte.into()));
        let shift = base.wrapping_pow(4);
        let head = quads
            .iter()
            .fold(0u32, |hash, quad| hash.wrapping_mul(shift).wrapping_add(of_bytes(0, quad)));
        return of_bytes(head, rest);
    }
    key.utf8_chunks().fold(0, |hash, chunk| {
        let stray = chunk.invalid().iter().map(|&byte| 0xdc00 | u16::from(byte));
        chunk.valid().encode_utf16().chain(stray).fold(hash, step)
    })
}

/// Evaluates [`polynomial`] sixteen characters at a time.
pub(crate) struct Powers {
    base: u32,
    /// base^15 down to 1, then zeros, so that a slice of it weights a shorter run of characters.
    falling: [u32; 32],
    sixteenth: u32,
}

impl Powers {
    pub(crate) fn of(base: u32) -> Self {
        let mut falling = [0; 32];
        let mut power = 1u32;
        for weight in falling[..16].iter_mut().rev() {
            (*weight, power) = (power, power.wrapping_mul(base));
        }
        Self { base, falling, sixteenth: power }
    }

    #[inline(always)]
    pub(crate) fn evaluate<S: Simd>(&self, simd: S, text: &[u8]) -> u32 {
        if let Some(first) = text.first_chunk() {
            let (head, blocks) = text.as_rchunks::<16>();
            let mut seen = widen(simd, first);
            let mut sums = seen * u32x16::from_slice(simd, &self.falling[16 - head.len()..][..16]);
            for block in blocks {
                let characters = widen(simd, block);
                seen |= characters;
                sums = sums * self.sixteenth
                    + characters * u32x16::from_slice(simd, &self.falling[..16]);
            }
            // Only in ASCII is a byte a code unit.
            if seen.simd_lt(0x80).all_true() {
                return sums.reduce_sum();
            }
        }
        polynomial(self.base, text)
    }
}

#[inline(always)]
fn widen<S: Simd>(simd: S, bytes: &[u8; 16]) -> u32x16<S> {
    u32x16::from_fn(
        simd,
        #[inline(always)]
        |lane| bytes[lane].into(),
    )
}
