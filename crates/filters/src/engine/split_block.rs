//! The split block: k 32-bit words with one bit of a key in each, so that all k bits are made and
//! tested with a few vector instructions.

use bloomlab_simd::SimdLevel;
use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u32x16};

use super::arithmetic::SALTS;
use super::blocks::Block;
use super::single_block::{self as single, Lanes, PRESENT};
use crate::raw::{merge_blocks, read_blocks};

const PADDED: &str = "the array is padded";

/// The block of `simd-blocked` and of Parquet's filters.
#[derive(Clone, Copy)]
pub struct SplitBlock {
    k: u32,
    lanes: Lanes,
}

impl SplitBlock {
    pub(crate) fn new(k: u32) -> Self {
        Self { k, lanes: Lanes::new(k) }
    }

    /// A key's bit in each word.
    fn bits(&self, low: u32) -> impl Iterator<Item = u32> {
        SALTS[..self.k as usize].iter().map(move |&salt| 1 << (low.wrapping_mul(salt) >> 27))
    }

    /// The masks of two keys for eight words, from word `from` on, in one vector.
    #[inline(always)]
    fn masks<S: Simd>(&self, simd: S, digests: [u64; 2], from: usize) -> u32x16<S> {
        let salts = u32x8::from_slice(simd, &SALTS[from..from + 8]);
        let bits = u32x8::from_slice(simd, &self.lanes.bits[from..from + 8]);
        let lows =
            u32x8::splat(simd, digests[0] as u32).combine(u32x8::splat(simd, digests[1] as u32));
        bits.combine(bits) << ((salts.combine(salts) * lows) >> 27)
    }

    /// The bits of two keys that eight words of their blocks lack.
    #[inline(always)]
    fn missing<S: Simd>(
        &self,
        simd: S,
        digests: [u64; 2],
        [a, b]: [&[u32]; 2],
        from: usize,
    ) -> u32x16<S> {
        let words = u32x8::from_slice(simd, &a[from..from + 8])
            .combine(u32x8::from_slice(simd, &b[from..from + 8]));
        self.masks(simd, digests, from) & !words
    }
}

impl Block for SplitBlock {
    #[inline(always)]
    fn words(&self) -> u32 {
        self.k
    }

    #[inline(always)]
    fn lanes(&self) -> Option<&Lanes> {
        Some(&self.lanes)
    }

    #[inline(always)]
    fn mark(&self, level: SimdLevel, words: &mut [u32], low: u32) -> bool {
        single::insert(level, words.first_chunk_mut().expect(PADDED), low, &self.lanes)
    }

    #[inline(always)]
    fn check(&self, level: SimdLevel, words: &[u32], low: u32) -> bool {
        single::contains(level, words.first_chunk().expect(PADDED), low, &self.lanes)
    }

    fn unmark(&self, words: &mut [u32], low: u32) {
        words.iter_mut().zip(self.bits(low)).for_each(|(word, bit)| *word &= !bit);
    }

    #[inline(always)]
    fn mark_all<S: Simd>(&self, simd: S, words: &mut [u32], starts: &[u64], digests: &[u64]) {
        let pairs = digests.as_chunks::<2>().0;
        let at = &starts.as_chunks::<2>().0[..pairs.len()];
        let mut merged = merge_blocks(
            words,
            at,
            #[inline(always)]
            |pair| self.masks(simd, pairs[pair], 0).split(),
        );
        if self.k > 8 {
            merged &= merge_blocks(
                words.get_mut(8..).unwrap_or_default(),
                at,
                #[inline(always)]
                |pair| self.masks(simd, pairs[pair], 8).split(),
            );
        }
        // An odd key is left over; or all are, if a vector would have reached past the window.
        let done = if merged { 2 * pairs.len() } else { 0 };
        for (&digest, &start) in digests[done..].iter().zip(&starts[done..]) {
            let block = words[start as usize..].iter_mut();
            block.zip(self.bits(digest as u32)).for_each(|(word, bit)| *word |= bit);
        }
    }

    /// Writes a byte for each key, with a bit for each word that has the key's bit.
    #[inline(always)]
    fn check_all<S: Simd>(
        &self,
        simd: S,
        words: &[u32],
        starts: &[u64],
        digests: &[u64],
        found: &mut [u8],
    ) {
        let (pairs, odd) = digests.as_chunks::<2>();
        let at = &starts.as_chunks::<2>().0[..pairs.len()];
        let of_pairs = &mut found.as_chunks_mut::<2>().0[..pairs.len()];
        if self.k <= 8 {
            read_blocks::<8>(
                words,
                at,
                #[inline(always)]
                |pair, [a, b]| {
                    of_pairs[pair] = complete_words(self.missing(simd, pairs[pair], [a, b], 0));
                },
            );
        } else {
            read_blocks::<16>(
                words,
                at,
                #[inline(always)]
                |pair, [a, b]| {
                    let (digests, blocks) = (pairs[pair], [&a[..], b]);
                    of_pairs[pair] = complete_words(
                        self.missing(simd, digests, blocks, 0)
                            | self.missing(simd, digests, blocks, 8),
                    );
                },
            );
        }
        if let [digest] = *odd {
            let last = digests.len() - 1;
            let block = words[starts[last] as usize..].first_chunk().expect(PADDED);
            found[last] = PRESENT * u8::from(self.lanes.test(simd, block, digest as u32));
        }
    }
}

#[inline(always)]
fn complete_words<S: Simd>(missing: u32x16<S>) -> [u8; 2] {
    (missing.simd_eq(0).to_bitmask() as u16).to_le_bytes()
}
