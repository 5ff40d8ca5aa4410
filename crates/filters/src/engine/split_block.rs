//! Split-block filters: a key picks one block of k 32-bit words and sets one bit in each, so that
//! all k bits are made and tested with a few vector instructions.

use bloomlab_theory::Shape;
use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u32x16};

use super::arithmetic::{SALTS, scale, scale_narrow};
use super::kernels::{PREFETCH_AHEAD, keep_within};
use super::rounds::{SCRATCH, Scratch};
use super::{CHUNK, lookup_in_chunks};
use crate::bits::{Window, outgrows_cache};
use crate::raw::prefetch;
use crate::simd::dispatch;
use crate::{BitArray, Digest, Digests, Error, Layout, Region, SimdLevel};

/// The part of a digest that picks its block.
#[derive(Clone, Copy)]
pub(crate) enum BlockChoice {
    AllBits,
    /// As the Parquet format has it.
    HighHalf,
}

/// The layout of `simd-blocked` and of Parquet's filters.
pub struct SplitBlock {
    pub(crate) bits: BitArray,
    blocks: Blocks,
}

#[derive(Clone, Copy)]
struct Blocks {
    count: u64,
    k: u64,
    digest_mask: u64,
    /// 1 for each word of a block and 0 after them, so that a wider vector leaves the rest alone.
    word_bits: [u32; 16],
    simd: SimdLevel,
}

impl SplitBlock {
    pub(crate) fn empty(shape: Shape, choice: BlockChoice, simd: SimdLevel) -> Result<Self, Error> {
        let k = u64::from(shape.k);
        let blocks = Blocks {
            count: shape.m / (32 * k),
            k,
            digest_mask: match choice {
                BlockChoice::AllBits => u64::MAX,
                BlockChoice::HighHalf => u64::MAX << 32,
            },
            word_bits: std::array::from_fn(|word| u32::from(word < k as usize)),
            simd,
        };
        Ok(Self { bits: BitArray::new(shape.m)?, blocks })
    }

    pub(crate) fn k(&self) -> u32 {
        self.blocks.k as u32
    }
}

impl Layout for SplitBlock {
    #[inline(always)]
    fn insert(&mut self, digest: Digest) -> bool {
        let (blocks, start) = (&self.blocks, self.blocks.start(digest.first));
        let words = &mut bytemuck::cast_slice_mut(&mut self.bits.words)[start..];
        dispatch!(blocks.simd, simd => blocks.insert_one(simd, words, digest.first))
    }

    #[inline(always)]
    fn contains(&self, digest: Digest) -> bool {
        let (blocks, start) = (&self.blocks, self.blocks.start(digest.first));
        let words = &bytemuck::cast_slice(&self.bits.words)[start..];
        dispatch!(blocks.simd, simd => blocks.contains_one(simd, words, digest.first))
    }

    fn insert_batch(&mut self, digests: Digests) {
        self.blocks.insert_batch(&mut self.bits.whole(), digests);
    }

    fn lookup(&self, digests: Digests, answers: Option<&mut [bool]>) -> u64 {
        let (blocks, words) = (&self.blocks, bytemuck::cast_slice(&self.bits.words));
        SCRATCH.with_borrow_mut(|scratch| {
            lookup_in_chunks(digests, answers, |chunk, answers| {
                dispatch!(blocks.simd, simd => blocks.lookup_chunk(simd, words, scratch, chunk.first, answers))
            })
        })
    }

    fn erase(&mut self, digest: Digest) -> bool {
        let start = self.blocks.start(digest.first) as u64;
        for word in 0..self.blocks.k {
            self.bits
                .clear((start + word) * 32 + u64::from(bit_in_word(digest.first, word as usize)));
        }
        true
    }

    fn regions(&mut self, parts: usize) -> Vec<Region<'_>> {
        let blocks = &self.blocks;
        let region = |mut window| {
            Box::new(move |digests: Digests| blocks.insert_batch(&mut window, digests)) as Region
        };
        self.bits.windows(parts, 8 * blocks.k as usize).map(region).collect()
    }

    fn bits(&self) -> Option<&BitArray> {
        Some(&self.bits)
    }
}

#[inline(always)]
fn bit_in_word(digest: u64, word: usize) -> u32 {
    (digest as u32).wrapping_mul(SALTS[word]) >> 27
}

impl Blocks {
    /// The index of the first word of a digest's block.
    #[inline(always)]
    fn start(&self, digest: u64) -> usize {
        (scale(digest & self.digest_mask, self.count) * self.k) as usize
    }

    #[inline(always)]
    fn starts(&self, digests: &[u64], starts: &mut [u64]) {
        let Self { count, k, digest_mask, .. } = *self;
        if count >> 32 == 0 && self.simd.is_vector() {
            for (start, digest) in starts.iter_mut().zip(digests) {
                *start = u64::from(scale_narrow(digest & digest_mask, count) as u32)
                    * u64::from(k as u32);
            }
        } else {
            for (start, &digest) in starts.iter_mut().zip(digests) {
                *start = self.start(digest) as u64;
            }
        }
    }

    /// A key's bits in eight words of its block, from word `from` on.
    #[inline(always)]
    fn mask<S: Simd>(&self, simd: S, digest: u64, from: usize) -> u32x8<S> {
        let salts = u32x8::from_slice(simd, &SALTS[from..from + 8]);
        u32x8::from_slice(simd, &self.word_bits[from..from + 8]) << ((salts * digest as u32) >> 27)
    }

    #[inline(always)]
    fn insert_one<S: Simd>(&self, simd: S, block: &mut [u32], digest: u64) -> bool {
        let present = self.contains_one(simd, block, digest);
        merge(self.mask(simd, digest, 0), block, 0);
        if self.k > 8 {
            merge(self.mask(simd, digest, 8), block, 8);
        }
        present
    }

    #[inline(always)]
    fn contains_one<S: Simd>(&self, simd: S, block: &[u32], digest: u64) -> bool {
        let mut missing = self.mask(simd, digest, 0) & !u32x8::from_slice(simd, &block[..8]);
        if self.k > 8 {
            missing |= self.mask(simd, digest, 8) & !u32x8::from_slice(simd, &block[8..16]);
        }
        missing.simd_eq(0).all_true()
    }

    /// The masks of two keys for eight words, from word `from` on, in one vector.
    #[inline(always)]
    fn masks<S: Simd>(&self, simd: S, digests: [u64; 2], from: usize) -> u32x16<S> {
        let salts = u32x8::from_slice(simd, &SALTS[from..from + 8]);
        let bits = u32x8::from_slice(simd, &self.word_bits[from..from + 8]);
        let lows =
            u32x8::splat(simd, digests[0] as u32).combine(u32x8::splat(simd, digests[1] as u32));
        bits.combine(bits) << ((salts.combine(salts) * lows) >> 27)
    }

    fn insert_batch(&self, window: &mut Window, digests: Digests) {
        SCRATCH.with_borrow_mut(|scratch| {
            for chunk in digests.first.chunks(CHUNK) {
                dispatch!(self.simd, simd => self.insert_chunk(simd, window, scratch, chunk));
            }
        });
    }

    #[inline(always)]
    fn insert_chunk<S: Simd>(
        self,
        simd: S,
        window: &mut Window,
        scratch: &mut Scratch,
        digests: &[u64],
    ) {
        let Scratch { values, positions: starts, .. } = scratch;
        let words: &mut [u32] = bytemuck::cast_slice_mut(window.words);
        self.starts(digests, &mut starts.0);
        let digests = if window.is_whole {
            digests
        } else {
            values.0[..digests.len()].copy_from_slice(digests);
            let (first, size) = (window.first_word * 2, words.len() as u64);
            let kept = keep_within(simd, first, size, starts, [values], digests.len());
            &values.0[..kept]
        };
        let (pairs, odd) = digests.as_chunks::<2>();
        let at = starts.0.as_chunks::<2>().0;
        for from in (0..self.k as usize).step_by(8) {
            let far = from == 0 && outgrows_cache(words);
            prefetch_first(far, words, &starts.0);
            for ((&pair, at), ahead) in pairs.iter().zip(at).zip(&at[PREFETCH_AHEAD / 2..]) {
                if far {
                    prefetch(words, ahead[0] as usize);
                    prefetch(words, ahead[1] as usize);
                }
                let (first, second) = self.masks(simd, pair, from).split();
                merge(first, words, at[0] as usize + from);
                merge(second, words, at[1] as usize + from);
            }
            if let [last] = *odd {
                merge(
                    self.mask(simd, last, from),
                    words,
                    starts.0[digests.len() - 1] as usize + from,
                );
            }
        }
    }

    #[inline(always)]
    fn lookup_chunk<S: Simd>(
        self,
        simd: S,
        words: &[u32],
        scratch: &mut Scratch,
        digests: &[u64],
        answers: Option<&mut [bool]>,
    ) -> usize {
        let Scratch { values, positions: starts, .. } = scratch;
        self.starts(digests, &mut starts.0);
        // A byte for each key, with a bit for each word that has the key's bit.
        let found: &mut [[u8; 2]] = bytemuck::cast_slice_mut(&mut values.0);
        let (pairs, odd) = digests.as_chunks::<2>();
        let at = starts.0.as_chunks::<2>().0;
        let far = outgrows_cache(words);
        prefetch_first(far, words, &starts.0);
        for (((&pair, at), ahead), found) in
            pairs.iter().zip(at).zip(&at[PREFETCH_AHEAD / 2..]).zip(&mut *found)
        {
            if far {
                prefetch(words, ahead[0] as usize);
                prefetch(words, ahead[1] as usize);
            }
            let mut missing = self.masks(simd, pair, 0) & !load_pair(simd, words, *at, 0);
            if self.k > 8 {
                missing |= self.masks(simd, pair, 8) & !load_pair(simd, words, *at, 8);
            }
            *found = (missing.simd_eq(0).to_bitmask() as u16).to_le_bytes();
        }
        let found = &mut found.as_flattened_mut()[..digests.len()];
        if let [last] = *odd {
            let block = &words[self.start(last)..];
            found[digests.len() - 1] =
                if self.contains_one(simd, block, last) { u8::MAX } else { 0 };
        }
        if let Some(answers) = answers {
            for (answer, &found) in answers.iter_mut().zip(&*found) {
                *answer = found == u8::MAX;
            }
        }
        let mut present = 0u16;
        for &found in &*found {
            present += u16::from(found == u8::MAX);
        }
        present.into()
    }
}

#[inline(always)]
fn prefetch_first(far: bool, words: &[u32], starts: &[u64]) {
    if far {
        for &start in &starts[..PREFETCH_AHEAD] {
            prefetch(words, start as usize);
        }
    }
}

#[inline(always)]
fn load_pair<S: Simd>(simd: S, words: &[u32], starts: [u64; 2], from: usize) -> u32x16<S> {
    let [first, second] = [starts[0] as usize + from, starts[1] as usize + from];
    u32x8::from_slice(simd, &words[first..first + 8])
        .combine(u32x8::from_slice(simd, &words[second..second + 8]))
}

/// ORs a mask into the words from `at` on. The last blocks of a window may end inside the vector.
#[inline(always)]
fn merge<S: Simd>(mask: u32x8<S>, words: &mut [u32], at: usize) {
    match words.get_mut(at..at + 8) {
        Some(block) => (mask | u32x8::from_slice(mask.simd, block)).store_slice(block),
        None => merge_part(mask.into(), &mut words[at..]),
    }
}

#[cold]
fn merge_part(mask: [u32; 8], words: &mut [u32]) {
    words.iter_mut().zip(mask).for_each(|(word, bit)| *word |= bit);
}
