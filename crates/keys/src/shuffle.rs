//! A seeded order of `0..len` that is fast and evenly random at every length.
//!
//! [`Permutation`](crate::permutation::Permutation) suits a window of 2^40. Just above a power of
//! two it throws half its work away, and on a few dozen values its four rounds show.

use bloomlab_simd::{SimdLevel, dispatch};

use crate::mix::scramble;
use crate::permutation::round;

/// Up to this length the order is dealt out afresh on each call, and is exactly uniform.
const MAX_DEALT: usize = 1024;

/// Positions enciphered together: enough to fill the widest vectors and hide multiply latency.
const BLOCK: usize = 64;

/// Writes `base` plus the values at positions `first..first + out.len()` of the order.
#[inline]
pub(crate) fn fill(level: SimdLevel, len: u64, seed: u64, first: u64, base: u64, out: &mut [u64]) {
    match usize::try_from(len) {
        // A short deck is cheaper to set up.
        Ok(len @ ..=128) => deal::<128>(len, seed, first as usize, base, out),
        Ok(len @ ..=MAX_DEALT) => deal::<MAX_DEALT>(len, seed, first as usize, base, out),
        _ => {
            let network = Network::new(len, seed);
            dispatch!(level, _simd => network.fill(first, base, out));
        }
    }
}

/// Fisher and Yates's shuffle, as far as the last position asked for.
fn deal<const DECK: usize>(len: usize, seed: u64, first: usize, base: u64, out: &mut [u64]) {
    /// Each choice uses up at most 10 of a word's 64 bits, which leaves a bias below 2^-24.
    const CHOICES_PER_WORD: usize = 4;
    let mut deck: [u16; DECK] = std::array::from_fn(|card| card as u16);
    let (stream, end) = (scramble(seed), first + out.len());
    for start in (0..end).step_by(CHOICES_PER_WORD) {
        let mut random = scramble(stream ^ start as u64);
        for at in start..len.min(start + CHOICES_PER_WORD) {
            let product = u128::from(random) * (len - at) as u128;
            random = product as u64;
            deck.swap(at % DECK, (at + (product >> 64) as usize) % DECK);
        }
    }
    for (slot, &card) in out.iter_mut().zip(&deck[first..]) {
        *slot = base + u64::from(card);
    }
}

/// A six-round Feistel network over a near-square of `rows` by 2^`column_bits` values. Less than
/// one row lies past `len`, so few values have to be enciphered again.
#[derive(Clone, Copy)]
struct Network {
    len: u64,
    rows: u32,
    column_bits: u32,
    round_keys: [u64; 3],
}

impl Network {
    #[inline]
    fn new(len: u64, seed: u64) -> Self {
        let column_bits = len.ilog2().div_ceil(2);
        let stream = scramble(seed);
        Self {
            len,
            rows: (((len - 1) >> column_bits) + 1) as u32,
            column_bits,
            round_keys: [0, 1, 2].map(|pair| scramble(stream ^ pair)),
        }
    }

    #[inline(always)]
    fn fill(self, mut first: u64, base: u64, out: &mut [u64]) {
        for block in out.chunks_mut(BLOCK) {
            // Separate arrays of halves, so that the rounds run in 32-bit lanes.
            let (mut rows, mut columns) = ([0; BLOCK], [0; BLOCK]);
            for lane in 0..BLOCK {
                (rows[lane], columns[lane]) = self.split(first + lane as u64);
            }
            for keys in self.round_keys {
                for lane in 0..BLOCK {
                    (rows[lane], columns[lane]) =
                        self.two_rounds((rows[lane], columns[lane]), keys);
                }
            }
            let mut any_outside = false;
            for (lane, slot) in (0..BLOCK).zip(&mut *block) {
                let value = self.join((rows[lane], columns[lane]));
                any_outside |= value >= self.len;
                *slot = base + value;
            }
            if any_outside {
                self.walk_inside(base, block);
            }
            first += BLOCK as u64;
        }
    }

    #[cold]
    fn walk_inside(self, base: u64, slots: &mut [u64]) {
        for slot in slots {
            while *slot - base >= self.len {
                let rounds = |halves, keys| self.two_rounds(halves, keys);
                let halves = self.round_keys.into_iter().fold(self.split(*slot - base), rounds);
                *slot = base + self.join(halves);
            }
        }
    }

    #[inline(always)]
    fn split(self, value: u64) -> (u32, u32) {
        ((value >> self.column_bits) as u32, value as u32 & ((1 << self.column_bits) - 1))
    }

    #[inline(always)]
    fn join(self, (row, column): (u32, u32)) -> u64 {
        u64::from(row) << self.column_bits | u64::from(column)
    }

    #[inline(always)]
    fn two_rounds(self, (row, column): (u32, u32), keys: u64) -> (u32, u32) {
        // As many random bits as can be scaled to a row within 32-bit lanes: 11 at the least.
        let bits = self.rows.leading_zeros();
        let step = round(column, keys as u32, bits).wrapping_mul(self.rows) >> bits;
        let sum = row.wrapping_add(step);
        let row = sum.min(sum.wrapping_sub(self.rows));
        (row, column ^ round(row, (keys >> 32) as u32, self.column_bits))
    }
}
