//! The engine for layouts that keep all of a key's bits in one block. It finds the blocks; a
//! [`Block`] says how to mark and check one.

use bloomlab_simd::{SimdLevel, dispatch};
use fearless_simd::Simd;

use super::arithmetic::{Modulo, scale, scale_narrow};
use super::bloom::{Layout, windows};
use super::kernels::{SCRATCH, Scratch, chunk_len, is_wide, keep_within, lookup_in_chunks};
use super::single_block::{Lanes, PRESENT};
use crate::bits::{BitArray, Window};
use crate::raw::Grid;
use crate::traits::{Batch, Item, Region};

/// A run of 32-bit words, in which the low half of a digest places a key's bits.
pub(crate) trait Block: Copy + Send + Sync + 'static {
    fn words(&self) -> u32;

    /// Its words as the lanes of a vector, if a key has one bit in each.
    fn lanes(&self) -> Option<&Lanes> {
        None
    }

    /// Marks the block at the start of `words`, and says whether the key already tested present.
    fn mark(&self, level: SimdLevel, words: &mut [u32], low: u32) -> bool;

    fn check(&self, level: SimdLevel, words: &[u32], low: u32) -> bool;

    fn unmark(&self, words: &mut [u32], low: u32);

    /// Marks the block at each of the `starts`. `words` may have no padding.
    fn mark_all<S: Simd>(&self, simd: S, words: &mut [u32], starts: &[u64], digests: &[u64]);

    /// Writes [`PRESENT`], or anything else, for each key.
    fn check_all<S: Simd>(
        &self,
        simd: S,
        words: &[u32],
        starts: &[u64],
        digests: &[u64],
        found: &mut [u8],
    );
}

/// How a digest picks its block.
#[derive(Clone, Copy)]
pub(crate) enum Pick {
    /// By scaling these of its bits.
    Scale { mask: u64 },
    /// By a remainder. The low half is then spent, so the high half places the bits.
    Modulo(Modulo),
}

impl Pick {
    pub(crate) const ALL_BITS: Self = Self::Scale { mask: u64::MAX };
}

/// An array of blocks.
#[derive(Clone, Copy)]
pub struct Blocks<B> {
    block: B,
    pick: Pick,
    count: u64,
    /// The same if it fits. Only a stored 32-bit value makes the compiler use 32-bit multiplies.
    narrow_count: Option<u32>,
    simd: SimdLevel,
}

#[expect(private_bounds, reason = "the type is public only to be named by aliases")]
impl<B: Block> Blocks<B> {
    pub(crate) fn new(block: B, pick: Pick, count: u64, simd: SimdLevel) -> Self {
        let narrow_count = count.try_into().ok().filter(|_| simd.is_vector());
        Self { block, pick, count, narrow_count, simd }
    }

    /// The first word of a digest's block, and the digest as the block takes it.
    #[inline(always)]
    fn place(&self, digest: u64) -> (usize, u64) {
        let (block, digest) = match self.pick {
            Pick::Scale { mask } => (scale(digest & mask, self.count), digest),
            Pick::Modulo(modulo) => (modulo.reduce(digest), digest >> 32),
        };
        (block as usize * self.block.words() as usize, digest)
    }

    /// Where a vector holds only one key's bits, the vector units are the bottleneck. The integer
    /// units then find each block on the way, which saves the pass of [`Self::place_all`].
    #[inline(always)]
    fn one_by_one<S: Simd>(&self) -> Option<(Grid, Lanes)> {
        let Pick::Scale { mask } = self.pick else { return None };
        let grid = Grid { mask, count: self.count, stride: self.block.words() };
        self.block.lanes().filter(|_| !is_wide::<S>()).map(|&lanes| (grid, lanes))
    }

    /// [`Self::place`] for a chunk. Digests that have to change are written to `spare`.
    #[inline(always)]
    fn place_all<'a>(
        &self,
        digests: &'a [u64],
        starts: &mut [u64],
        spare: &'a mut [u64],
    ) -> &'a [u64] {
        if let (Pick::Scale { mask }, Some(count)) = (self.pick, self.narrow_count) {
            let words = u64::from(self.block.words());
            for (start, digest) in starts.iter_mut().zip(digests) {
                *start = u64::from(scale_narrow(digest & mask, count.into()) as u32) * words;
            }
            return digests;
        }
        for ((start, spare), &digest) in starts.iter_mut().zip(&mut *spare).zip(digests) {
            let place = self.place(digest);
            (*start, *spare) = (place.0 as u64, place.1);
        }
        &spare[..digests.len()]
    }

    fn mark_within(&self, window: &mut Window, batch: Batch) {
        SCRATCH.with_borrow_mut(|scratch| {
            for chunk in batch.digests.first.chunks(chunk_len(size_of_val(window.words))) {
                dispatch!(self.simd, simd => self.mark_chunk(simd, window, scratch, chunk));
            }
        });
    }

    #[inline(always)]
    fn mark_chunk<S: Simd>(
        self,
        simd: S,
        window: &mut Window,
        scratch: &mut Scratch,
        chunk: &[u64],
    ) {
        let Scratch { values, strides, positions: starts, .. } = scratch;
        let words: &mut [u32] = bytemuck::cast_slice_mut(window.words);
        if let Some((grid, lanes)) = self.one_by_one::<S>().filter(|_| window.is_whole) {
            return lanes.set_all(simd, grid, words, chunk);
        }
        let mut digests = self.place_all(chunk, &mut starts.0, &mut strides.0);
        if !window.is_whole {
            values.0[..digests.len()].copy_from_slice(digests);
            let (first, size) = (window.first_word * 2, words.len() as u64);
            let kept = keep_within(simd, first, size, starts, [values], digests.len());
            digests = &values.0[..kept];
        }
        self.block.mark_all(simd, words, &starts.0[..digests.len()], digests);
    }

    #[inline(always)]
    fn check_chunk<S: Simd>(
        self,
        simd: S,
        words: &[u32],
        scratch: &mut Scratch,
        chunk: &[u64],
        answers: Option<&mut [bool]>,
    ) -> usize {
        let Scratch { values, strides, positions: starts, .. } = scratch;
        let found = &mut bytemuck::cast_slice_mut(&mut values.0)[..chunk.len()];
        if let Some((grid, lanes)) = self.one_by_one::<S>() {
            lanes.test_all(simd, grid, words, chunk, found);
        } else {
            let digests = self.place_all(chunk, &mut starts.0, &mut strides.0);
            self.block.check_all(simd, words, &starts.0[..digests.len()], digests, found);
        }
        if let Some(answers) = answers {
            for (answer, &found) in answers.iter_mut().zip(&*found) {
                *answer = found == PRESENT;
            }
        }
        let mut present = 0u16;
        for &found in &*found {
            present += u16::from(found == PRESENT);
        }
        present.into()
    }
}

impl<B: Block> Layout for Blocks<B> {
    #[inline(always)]
    fn mark(&self, bits: &mut BitArray, item: Item) -> bool {
        let (start, digest) = self.place(item.digest.first);
        let words: &mut [u32] = bytemuck::cast_slice_mut(&mut bits.words);
        self.block.mark(self.simd, &mut words[start..], digest as u32)
    }

    #[inline(always)]
    fn check(&self, bits: &BitArray, item: Item) -> bool {
        let (start, digest) = self.place(item.digest.first);
        let words: &[u32] = bytemuck::cast_slice(&bits.words);
        self.block.check(self.simd, &words[start..], digest as u32)
    }

    fn unmark(&self, bits: &mut BitArray, item: Item) {
        let (start, digest) = self.place(item.digest.first);
        let words: &mut [u32] = bytemuck::cast_slice_mut(&mut bits.words);
        self.block.unmark(&mut words[start..], digest as u32);
    }

    fn mark_all(&self, bits: &mut BitArray, batch: Batch) {
        self.mark_within(&mut bits.whole(), batch);
    }

    fn check_all(&self, bits: &BitArray, batch: Batch, answers: Option<&mut [bool]>) -> u64 {
        let words: &[u32] = bytemuck::cast_slice(&bits.words);
        SCRATCH.with_borrow_mut(|scratch| {
            let size = chunk_len(size_of_val(words));
            lookup_in_chunks(batch.digests, size, answers, |chunk, answers| {
                dispatch!(self.simd, simd => self.check_chunk(simd, words, scratch, chunk.first, answers))
            })
        })
    }

    fn regions<'a>(&'a self, bits: &'a mut BitArray, parts: usize) -> Vec<Region<'a>> {
        let unit = 8 * self.block.words() as usize;
        windows(bits, parts, unit, |window, batch| self.mark_within(window, batch))
    }
}
