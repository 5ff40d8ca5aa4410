//! Solving a ribbon filter's equations.

use bloomlab_simd::{SimdLevel, dispatch};
use bloomlab_theory::RIBBON_WIDTH;
use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::arithmetic::scale;
use super::ribbon::{Equation, Equations, GROUP, MOST_COLUMNS, Ribbon, WIDTH, start};
use crate::bits::BitArray;
use crate::error::Error;

/// Their part of the band fits the second-level cache.
const KEYS_PER_STRETCH: usize = 16_384;

/// Equations in echelon form: each slot holds at most one, whose row starts there.
pub(crate) struct Band<'a> {
    rows: &'a mut [u128],
    results: &'a mut [u32],
}

impl Band<'_> {
    /// The bytes that solving takes, with the digests and their sorted copy.
    pub(crate) fn footprint(keys: u64, slots: u64) -> u64 {
        let array = |bits: u64| BitArray::footprint(slots.saturating_mul(bits));
        keys.saturating_mul(16).saturating_add(array(128)).saturating_add(array(32))
    }

    /// A filter of `m` bits in `slots` slots, under the first of the `seeds` that has a solution.
    /// Free slots are 0, so the order of the digests does not matter.
    pub(crate) fn solve<E: Equations>(
        digests: &[u64],
        (slots, m): (u64, u64),
        seeds: impl Iterator<Item = E>,
        simd: SimdLevel,
    ) -> Result<Ribbon<E>, Error> {
        let (mut rows, mut results) = (BitArray::new(slots * 128)?, BitArray::new(slots * 32)?);
        let mut band = Band {
            rows: &mut bytemuck::cast_slice_mut(&mut rows.words)[..slots as usize],
            results: &mut bytemuck::cast_slice_mut(&mut results.words)[..slots as usize],
        };
        let mut sorted = BitArray::new(64 * digests.len() as u64)?;
        let sorted = &mut sorted.words[..digests.len()];
        for equations in seeds {
            sort_roughly(digests, equations, sorted);
            if dispatch!(simd, _simd => band.add_all(sorted, equations)) {
                let bits = BitArray::new(m)?;
                let mut ribbon = Ribbon::over(bits, slots / RIBBON_WIDTH, equations, simd)?;
                dispatch!(simd, simd => band.substitute(simd, &mut ribbon));
                return Ok(ribbon);
            }
            band.rows.fill(0);
            band.results.fill(0);
        }
        Err(Error::NoSolution)
    }

    #[inline(always)]
    fn add_all(&mut self, digests: &[u64], equations: impl Equations) -> bool {
        let slots = self.rows.len();
        for &digest in digests {
            let equation = equations.of(digest);
            if !self.add(start(equation, slots), equation) {
                return false;
            }
        }
        true
    }

    /// Says whether the equation agrees with those before it.
    #[inline(always)]
    fn add(&mut self, mut slot: usize, Equation { mut row, mut result, .. }: Equation) -> bool {
        while self.rows[slot] != 0 {
            (row, result) = (row ^ self.rows[slot], result ^ self.results[slot]);
            // A shift that is known to be below 64 is quicker, and each step waits for it.
            if row as u64 == 0 {
                if row == 0 {
                    return result == 0;
                }
                (row, slot) = (row >> 64, slot + 64);
            }
            let step = (row as u64).trailing_zeros() % 64;
            (row, slot) = (row >> step, slot + step as usize);
        }
        (self.rows[slot], self.results[slot]) = (row, result);
        true
    }

    /// Solves from the last slot down. `later` holds the low and high halves of each column's values
    /// in the slots that follow.
    #[inline(always)]
    fn substitute<S: Simd, E: Equations>(&self, simd: S, ribbon: &mut Ribbon<E>) {
        let mut later = [[u64x8::splat(simd, 0); 2]; MOST_COLUMNS / GROUP];
        for block in (0..self.rows.len() / WIDTH).rev() {
            let (first, columns) = ribbon.block(block);
            let words: &mut [u128] = bytemuck::cast_slice_mut(&mut ribbon.bits.words);
            for (group, words) in words[first..][..columns].chunks_mut(GROUP).enumerate() {
                let columns = u64x8::from_fn(simd, |lane| (group * GROUP + lane) as u64);
                let [mut low, mut high] = later[group];
                for slot in (block * WIDTH..(block + 1) * WIDTH).rev() {
                    let (row, result) = (self.rows[slot], self.results[slot]);
                    // Bit 0 of the row is the slot's own, which is being solved for.
                    let selected = low & (row >> 1) as u64 ^ high & (row >> 65) as u64;
                    let value =
                        selected.count_ones() ^ u64x8::splat(simd, result.into()) >> columns;
                    (low, high) = (low << 1 | value & 1, high << 1 | low >> 63);
                }
                later[group] = [low, high];
                for (lane, word) in words.iter_mut().enumerate() {
                    *word = u128::from(high[lane]) << 64 | u128::from(low[lane]);
                }
            }
        }
    }
}

/// Orders digests by the stretch of the band that they start in, so that each stays in the cache.
fn sort_roughly(digests: &[u64], equations: impl Equations, sorted: &mut [u64]) {
    let mut next = vec![0; digests.len() / KEYS_PER_STRETCH + 1];
    let stretches = next.len() as u64;
    let stretch = |digest| scale(equations.of(digest).position, stretches) as usize;
    digests.iter().for_each(|&digest| next[stretch(digest)] += 1);
    next.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
    for &digest in digests {
        let place = &mut next[stretch(digest)];
        sorted[*place] = digest;
        *place += 1;
    }
}
