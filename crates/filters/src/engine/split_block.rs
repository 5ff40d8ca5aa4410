//! Split-block filters: a key picks one block of k 32-bit words and sets one bit in each, so that
//! all k bits are made and tested with a few vector instructions.

use bloomlab_theory::Shape;
use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u32x16};

use super::arithmetic::{SALTS, scale, scale_narrow};
use super::kernels::{SCRATCH, Scratch, keep_within};
use super::single_block::{self as single, Lanes};
use super::{chunk_len, lookup_in_chunks};
use crate::bits::Window;
use crate::raw::{merge_blocks, read_blocks};
use crate::{BitArray, Digest, Digests, Error, Layout, Region, SimdLevel};
use bloomlab_simd::dispatch;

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
    /// The same if it fits. Only a stored 32-bit value makes the compiler use 32-bit multiplies.
    narrow_count: Option<u32>,
    k: u64,
    digest_mask: u64,
    lanes: Lanes,
    simd: SimdLevel,
}

impl SplitBlock {
    pub(crate) fn empty(shape: Shape, choice: BlockChoice, simd: SimdLevel) -> Result<Self, Error> {
        let k = u64::from(shape.k);
        let count = shape.m / (32 * k);
        let blocks = Blocks {
            count,
            narrow_count: count.try_into().ok().filter(|_| simd.is_vector()),
            k,
            digest_mask: match choice {
                BlockChoice::AllBits => u64::MAX,
                BlockChoice::HighHalf => u64::MAX << 32,
            },
            lanes: Lanes::new(shape.k),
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
        let words: &mut [u32] = bytemuck::cast_slice_mut(&mut self.bits.words);
        let block = words[start..].first_chunk_mut().expect("the array is padded");
        single::insert(blocks.simd, block, digest.first as u32, &blocks.lanes)
    }

    #[inline(always)]
    fn contains(&self, digest: Digest) -> bool {
        self.blocks.contains(bytemuck::cast_slice(&self.bits.words), digest.first)
    }

    fn insert_batch(&mut self, digests: Digests) {
        self.blocks.insert_batch(&mut self.bits.whole(), digests);
    }

    fn lookup(&self, digests: Digests, answers: Option<&mut [bool]>) -> u64 {
        let (blocks, words) = (&self.blocks, bytemuck::cast_slice(&self.bits.words));
        SCRATCH.with_borrow_mut(|scratch| {
            lookup_in_chunks(digests, chunk_len(words), answers, |chunk, answers| {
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
        let Self { k, digest_mask, .. } = *self;
        if let Some(count) = self.narrow_count {
            for (start, digest) in starts.iter_mut().zip(digests) {
                *start = u64::from(scale_narrow(digest & digest_mask, count.into()) as u32)
                    * u64::from(k as u32);
            }
        } else {
            for (start, &digest) in starts.iter_mut().zip(digests) {
                *start = self.start(digest) as u64;
            }
        }
    }

    #[inline(always)]
    fn contains(&self, words: &[u32], digest: u64) -> bool {
        let block = words[self.start(digest)..].first_chunk().expect("the array is padded");
        single::contains(self.simd, block, digest as u32, &self.lanes)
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

    fn insert_batch(&self, window: &mut Window, digests: Digests) {
        SCRATCH.with_borrow_mut(|scratch| {
            for chunk in digests.first.chunks(chunk_len(window.words)) {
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
        let pairs = digests.as_chunks::<2>().0;
        let at = &starts.0.as_chunks::<2>().0[..pairs.len()];
        let mut merged = merge_blocks(
            words,
            at,
            #[inline(always)]
            |pair| self.masks(simd, pairs[pair], 0).split(),
        );
        if self.k > 8 {
            let upper = words.get_mut(8..).unwrap_or_default();
            merged &= merge_blocks(
                upper,
                at,
                #[inline(always)]
                |pair| self.masks(simd, pairs[pair], 8).split(),
            );
        }
        // An odd key is left over; or all are, if a vector would have reached past the window.
        let done = if merged { 2 * pairs.len() } else { 0 };
        for (&digest, &start) in digests[done..].iter().zip(&starts.0[done..]) {
            for (word, bits) in words[start as usize..][..self.k as usize].iter_mut().enumerate() {
                *bits |= 1 << bit_in_word(digest, word);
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
        let (pairs, odd) = digests.as_chunks::<2>();
        let at = &starts.0.as_chunks::<2>().0[..pairs.len()];
        // A byte for each key, with a bit for each word that has the key's bit.
        let found: &mut [[u8; 2]] = bytemuck::cast_slice_mut(&mut values.0);
        let of_pairs = &mut found[..pairs.len()];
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
        let found = &mut found.as_flattened_mut()[..digests.len()];
        if let [last] = *odd {
            found[digests.len() - 1] = if self.contains(words, last) { u8::MAX } else { 0 };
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
fn complete_words<S: Simd>(missing: u32x16<S>) -> [u8; 2] {
    if S::u32s::LEN == 16 {
        return (missing.simd_eq(0).to_bitmask() as u16).to_le_bytes();
    }
    // Where the pair is two registers, packing them into one mask costs more than the test.
    let (a, b) = missing.split();
    [a.simd_eq(0).to_bitmask() as u8, b.simd_eq(0).to_bitmask() as u8]
}
