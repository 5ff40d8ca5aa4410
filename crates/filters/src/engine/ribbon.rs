//! Ribbon filters: a [`Band`] solves one equation for each key, and a [`Ribbon`] checks equations
//! against a solution, which may as well come from a file.

use bloomlab_simd::{SimdLevel, dispatch};
use bloomlab_theory::RIBBON_WIDTH;

use super::arithmetic::scale;
use super::staged::staged_lookup;
use crate::bits::BitArray;
use crate::error::Error;
use crate::raw::{outgrows_cache, prefetch};
use crate::traits::{Batch, Item, Query};

const WIDTH: usize = RIBBON_WIDTH as usize;

/// The bits of [`Equation::result`].
const MOST_COLUMNS: usize = 32;

/// Columns checked before the first branch, so that an absent key nearly always takes the same path.
const EAGER: usize = 4;

/// Their part of the band fits the second-level cache.
const KEYS_PER_STRETCH: usize = 16_384;

/// The slots from the start on that `row` selects must xor to `result`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Equation {
    /// Its high bits choose the start.
    pub position: u64,
    /// Bit 0 is set.
    pub row: u128,
    pub result: u32,
}

/// A rule, with its seed, that gives each digest an equation.
pub(crate) trait Equations: Copy + Send + Sync + 'static {
    fn of(self, digest: u64) -> Equation;
}

#[inline(always)]
fn start(equation: Equation, slots: usize) -> usize {
    scale(equation.position, (slots - WIDTH + 1) as u64) as usize
}

#[inline(always)]
fn parity(bits: u128) -> u32 {
    (bits as u64 ^ (bits >> 64) as u64).count_ones() & 1
}

/// A solution, stored block by block: for each 128 slots, one little-endian `u128` for each column.
/// If the words do not divide evenly, the first blocks have one column fewer.
#[derive(Clone)]
pub(crate) struct Ribbon<E> {
    pub bits: BitArray,
    equations: E,
    slots: usize,
    columns: usize,
    narrow_blocks: usize,
    simd: SimdLevel,
}

impl<E: Equations> Ribbon<E> {
    /// The filter that an array of `blocks` blocks holds. With no blocks it holds no keys.
    pub(crate) fn over(
        bits: BitArray,
        blocks: u64,
        equations: E,
        simd: SimdLevel,
    ) -> Result<Self, Error> {
        let (words, blocks) = ((bits.bit_len() / RIBBON_WIDTH) as usize, blocks as usize);
        if words > blocks * MOST_COLUMNS {
            return Err(Error::Unsupported(format!("a ribbon has at most {MOST_COLUMNS} columns")));
        }
        let columns = words.div_ceil(blocks.max(1));
        let narrow_blocks = columns * blocks - words;
        Ok(Self { bits, equations, slots: blocks * WIDTH, columns, narrow_blocks, simd })
    }

    /// The share of absent keys that pass. Each column halves it, whatever the array holds.
    pub(crate) fn rate(&self) -> f64 {
        let Some(last_start) = self.slots.checked_sub(WIDTH) else { return 0.0 };
        let narrow_share = (self.narrow_blocks * WIDTH) as f64 / (last_start + 1) as f64;
        (1.0 + narrow_share.min(1.0)) / (1u64 << self.columns) as f64
    }

    /// A block's first word, and its number of columns.
    #[inline(always)]
    fn block(&self, block: usize) -> (usize, usize) {
        let first = block * self.columns - block.min(self.narrow_blocks);
        (first, self.columns - usize::from(block < self.narrow_blocks))
    }

    #[inline(always)]
    fn words(&self) -> &[u128] {
        bytemuck::cast_slice(&self.bits.words)
    }

    /// Starts loading the columns that a digest's check reads first.
    #[inline(always)]
    fn approach(&self, digest: u64) -> Equation {
        let equation = self.equations.of(digest);
        if outgrows_cache(self.words()) {
            let (first, columns) = self.block(start(equation, self.slots) / WIDTH);
            for word in [0, EAGER - 1, columns, columns + EAGER - 1] {
                prefetch(self.words(), first + word);
            }
        }
        equation
    }

    #[inline(always)]
    fn has(&self, equation: Equation) -> bool {
        let start = start(equation, self.slots);
        let ((first, columns), shift) = (self.block(start / WIDTH), start % WIDTH);
        // A row that starts with its block does not reach the next, and there may be none.
        let next = if shift == 0 { first } else { first + columns };
        let (own, next) = (&self.words()[first..][..columns], &self.words()[next..][..columns]);
        let (low, high) = (equation.row << shift, equation.row >> 1 >> (WIDTH - 1 - shift));
        let differs = |column: usize| {
            parity(own[column] & low ^ next[column] & high) ^ equation.result >> column & 1
        };
        let eager = if columns >= EAGER { EAGER } else { 0 };
        if eager > 0 && differs(0) | differs(1) | differs(2) | differs(3) != 0 {
            return false;
        }
        let mut any = 0;
        for column in eager..columns {
            any |= differs(column);
        }
        any == 0
    }
}

impl<E: Equations> Query for Ribbon<E> {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        let digests = batch.digests.first;
        if self.slots == 0 {
            answers.unwrap_or_default().fill(false);
            return Ok(0);
        }
        Ok(dispatch!(self.simd, _simd => staged_lookup(
            digests.len(),
            answers,
            #[inline(always)] |index| self.approach(digests[index]),
            #[inline(always)] |equation| self.has(equation),
        )))
    }

    #[inline]
    fn contains(&self, item: Item) -> Result<bool, Error> {
        let equation = self.equations.of(item.digest.first);
        Ok(self.slots > 0 && dispatch!(self.simd, _simd => self.has(equation)))
    }

    fn memory(&self) -> u64 {
        self.bits.bit_len()
    }

    fn arrays(&self) -> Vec<&BitArray> {
        vec![&self.bits]
    }
}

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
                dispatch!(simd, _simd => band.substitute(&mut ribbon));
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

    /// Solves from the last slot down. `later` holds each column's values in the slots that follow.
    #[inline(always)]
    fn substitute<E: Equations>(&self, ribbon: &mut Ribbon<E>) {
        let mut later = [0u128; MOST_COLUMNS];
        for block in (0..self.rows.len() / WIDTH).rev() {
            let (first, columns) = ribbon.block(block);
            for slot in (block * WIDTH..(block + 1) * WIDTH).rev() {
                let (row, result) = (self.rows[slot], self.results[slot]);
                for (column, later) in later[..columns].iter_mut().enumerate() {
                    *later <<= 1;
                    *later |= u128::from(parity(*later & row) ^ result >> column & 1);
                }
            }
            let words: &mut [u128] = bytemuck::cast_slice_mut(&mut ribbon.bits.words);
            words[first..][..columns].copy_from_slice(&later[..columns]);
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
