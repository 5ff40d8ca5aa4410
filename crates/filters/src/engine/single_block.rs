//! One key against one split block.
//!
//! The general dispatch passes its arguments through memory, which doubles the cost of a call this
//! small. These pass them in registers, and use AVX2 on every processor that has it.

use bloomlab_simd::{SimdLevel, dispatch};
use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::arithmetic::SALTS;
use crate::raw::Grid;

/// What a batch check writes for a key that tests present.
pub(crate) const PRESENT: u8 = u8::MAX;

/// Which words of the widest block a filter's blocks have.
#[derive(Clone, Copy)]
pub(crate) struct Lanes {
    /// 1 for each word of a block and 0 after them, so that a wider vector leaves the rest alone.
    pub bits: [u32; 16],
}

impl Lanes {
    pub(super) fn new(k: u32) -> Self {
        Self { bits: std::array::from_fn(|word| u32::from(word < k as usize)) }
    }

    #[inline(always)]
    fn mask<S: Simd>(&self, simd: S, low: u32, from: usize) -> u32x8<S> {
        let salts = u32x8::from_slice(simd, &SALTS[from..from + 8]);
        u32x8::from_slice(simd, &self.bits[from..from + 8]) << ((salts * low) >> 27)
    }

    #[inline(always)]
    pub(super) fn test<S: Simd>(&self, simd: S, block: &[u32; 16], low: u32) -> bool {
        let mut missing = self.mask(simd, low, 0) & !u32x8::from_slice(simd, &block[..8]);
        if self.bits[8] != 0 {
            missing |= self.mask(simd, low, 8) & !u32x8::from_slice(simd, &block[8..]);
        }
        missing.simd_eq(0).all_true()
    }

    #[inline(always)]
    fn set<S: Simd>(&self, simd: S, block: &mut [u32; 16], low: u32) -> bool {
        let present = self.test(simd, block, low);
        let (first, second) = block.split_at_mut(8);
        (self.mask(simd, low, 0) | u32x8::from_slice(simd, first)).store_slice(first);
        if self.bits[8] != 0 {
            (self.mask(simd, low, 8) | u32x8::from_slice(simd, second)).store_slice(second);
        }
        present
    }

    #[inline(always)]
    pub(super) fn set_all<S: Simd>(self, simd: S, grid: Grid, words: &mut [u32], digests: &[u64]) {
        grid.write(
            words,
            digests,
            #[inline(always)]
            |block, low| _ = self.set(simd, block, low),
        );
    }

    #[inline(always)]
    pub(super) fn test_all<S: Simd>(
        self,
        simd: S,
        grid: Grid,
        words: &[u32],
        digests: &[u64],
        found: &mut [u8],
    ) {
        grid.read(
            words,
            digests,
            found,
            #[inline(always)]
            |block, low| PRESENT * u8::from(self.test(simd, block, low)),
        );
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline]
    fn test_avx2(avx2: Avx2, block: &[u32; 16], low: u32, lanes: &Lanes) -> bool {
        lanes.test(avx2, block, low)
    }
);

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline]
    fn set_avx2(avx2: Avx2, block: &mut [u32; 16], low: u32, lanes: &Lanes) -> bool {
        lanes.set(avx2, block, low)
    }
);

#[inline(always)]
pub(super) fn contains(level: SimdLevel, block: &[u32; 16], low: u32, lanes: &Lanes) -> bool {
    #[inline(never)]
    fn elsewhere(level: SimdLevel, block: &[u32; 16], low: u32, lanes: &Lanes) -> bool {
        dispatch!(level, simd => lanes.test(simd, block, low))
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = level.avx2() {
        return test_avx2(avx2, block, low, lanes);
    }
    elsewhere(level, block, low, lanes)
}

/// Says whether the key already tested present.
#[inline(always)]
pub(super) fn insert(level: SimdLevel, block: &mut [u32; 16], low: u32, lanes: &Lanes) -> bool {
    #[inline(never)]
    fn elsewhere(level: SimdLevel, block: &mut [u32; 16], low: u32, lanes: &Lanes) -> bool {
        dispatch!(level, simd => lanes.set(simd, block, low))
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = level.avx2() {
        return set_avx2(avx2, block, low, lanes);
    }
    elsewhere(level, block, low, lanes)
}
