//! All of a key's bits in one 64-bit word: one memory access, and the highest rate for its memory.

use fearless_simd::Simd;

use super::prelude::*;
use crate::engine::{Block, Blocks, PRESENT, SALTS};
use crate::raw::{outgrows_cache, prefetch};

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        is_advised: true,
        ..layout("register-blocked", "k independent bits in one 64-bit word")
    },
    design: |order| RECIPE.design(order),
};

const RECIPE: Recipe = Recipe {
    geometry: Geometry { model: |_| Model::Blocked { block_bits: 64 }, ..Geometry::WHOLE_ARRAY },
    floors: Floors::BLOCKED,
    ..Recipe::new(|site| {
        let (word, count) = (Word { salts: &SALTS[..site.shape.k as usize] }, site.shape.m / 64);
        let layout = Blocks::new(word, site.pick(count), count, site.job.simd);
        site.with(layout)
    })
};

/// Keys whose masks are made together.
const GROUP: usize = 64;

#[derive(Clone, Copy)]
struct Word {
    salts: &'static [u32],
}

impl Word {
    #[inline(always)]
    fn masks<const N: usize>(self, digests: &[u64]) -> [u64; N] {
        let mut masks = [0; N];
        for &salt in self.salts {
            for (mask, &digest) in masks.iter_mut().zip(digests) {
                *mask |= 1 << ((digest as u32).wrapping_mul(salt) >> 26);
            }
        }
        masks
    }

    #[inline(always)]
    fn mask(self, low: u32) -> u64 {
        self.masks::<1>(&[low.into()])[0]
    }

    /// The masks of a group of keys. It also starts loading the words of a later group.
    #[inline(always)]
    fn prepare(self, array: &[u64], later: Option<&[u64]>, group: &[u64]) -> [u64; GROUP] {
        if let Some(starts) = later.filter(|_| outgrows_cache(array)) {
            starts.iter().for_each(|&start| prefetch(array, start as usize / 2));
        }
        match <&[u64; GROUP]>::try_from(group) {
            // A known length keeps the masks in registers.
            Ok(full) => self.masks(full),
            Err(_) => self.masks(group),
        }
    }
}

impl Block for Word {
    #[inline(always)]
    fn words(&self) -> u32 {
        2
    }

    fn mark(&self, level: SimdLevel, words: &mut [u32], low: u32) -> bool {
        let was_present = self.check(level, words, low);
        bytemuck::cast_slice_mut::<_, u64>(words)[0] |= self.mask(low);
        was_present
    }

    fn check(&self, _level: SimdLevel, words: &[u32], low: u32) -> bool {
        self.mask(low) & !bytemuck::cast_slice::<_, u64>(words)[0] == 0
    }

    fn unmark(&self, words: &mut [u32], low: u32) {
        bytemuck::cast_slice_mut::<_, u64>(words)[0] &= !self.mask(low);
    }

    #[inline(always)]
    fn mark_all<S: Simd>(&self, _simd: S, words: &mut [u32], starts: &[u64], digests: &[u64]) {
        let array: &mut [u64] = bytemuck::cast_slice_mut(words);
        let mut later = starts.chunks(GROUP).skip(1);
        for (starts, group) in starts.chunks(GROUP).zip(digests.chunks(GROUP)) {
            for (&start, mask) in starts.iter().zip(&self.prepare(array, later.next(), group)) {
                array[start as usize / 2] |= mask;
            }
        }
    }

    #[inline(always)]
    fn check_all<S: Simd>(
        &self,
        _simd: S,
        words: &[u32],
        starts: &[u64],
        digests: &[u64],
        found: &mut [u8],
    ) {
        let array: &[u64] = bytemuck::cast_slice(words);
        let mut later = starts.chunks(GROUP).skip(1);
        let groups = starts.chunks(GROUP).zip(digests.chunks(GROUP));
        for ((starts, group), found) in groups.zip(found.chunks_mut(GROUP)) {
            let masks = self.prepare(array, later.next(), group);
            for ((&start, &mask), found) in starts.iter().zip(&masks).zip(found) {
                *found = PRESENT * u8::from(mask & !array[start as usize / 2] == 0);
            }
        }
    }
}
