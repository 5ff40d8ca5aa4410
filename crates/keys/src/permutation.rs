//! A seeded permutation of `0..len` that can be read at any position without being stored.

use bloomlab_simd::{SimdLevel, dispatch};

use crate::mix::scramble;

/// Positions enciphered together: enough to fill the widest vectors and hide multiply latency.
const BLOCK: usize = 64;

/// Positions whose stray values are walked together.
const RUN: usize = 1024;

/// A four-round Feistel network over the next power of two. Values that land past `len` are
/// enciphered again until they fall inside ("cycle walking"), which keeps it one to one.
///
/// An affine step would be cheaper, but weak hashes are affine too, and would see its lattice.
///
/// Saved reports depend on this very order, for far probes and for the split of a file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Permutation {
    len: u64,
    low_bits: u32,
    high_bits: u32,
    round_keys: [u32; 4],
}

impl Permutation {
    #[inline]
    pub(crate) fn new(len: u64, seed: u64) -> Self {
        let bits = (u64::BITS - len.saturating_sub(1).leading_zeros()).max(2);
        let words = [scramble(seed), scramble(!seed)];
        Self {
            len,
            low_bits: bits / 2,
            high_bits: bits - bits / 2,
            round_keys: [words[0], words[0] >> 32, words[1], words[1] >> 32].map(|key| key as u32),
        }
    }

    /// Writes the values at positions `first..first + out.len()`, each passed through `finish`.
    #[inline]
    pub(crate) fn fill(
        &self,
        level: SimdLevel,
        first: u64,
        out: &mut [u64],
        finish: impl Fn(u64) -> u64,
    ) {
        dispatch!(level, _simd => self.fill_blocks(first, out, &finish));
    }

    #[inline(always)]
    fn fill_blocks(self, mut first: u64, out: &mut [u64], finish: impl Fn(u64) -> u64) {
        for run in out.chunks_mut(RUN) {
            let mut any_outside = false;
            for block in run.chunks_mut(BLOCK) {
                let mut values: [u64; BLOCK] = std::array::from_fn(|lane| first + lane as u64);
                self.encipher_block(&mut values);
                for (slot, &value) in block.iter_mut().zip(&values) {
                    *slot = value;
                    any_outside |= value >= self.len;
                }
                first += BLOCK as u64;
            }
            if any_outside {
                self.walk_inside(run);
            }
            for value in run {
                *value = finish(*value);
            }
        }
    }

    /// Works on separate arrays of halves, so that the rounds run in 32-bit lanes.
    #[inline(always)]
    fn encipher_block(self, values: &mut [u64; BLOCK]) {
        let (mut highs, mut lows) = ([0; BLOCK], [0; BLOCK]);
        for lane in 0..BLOCK {
            (highs[lane], lows[lane]) = self.split(values[lane]);
        }
        for lane in 0..BLOCK {
            (highs[lane], lows[lane]) = self.rounds((highs[lane], lows[lane]));
        }
        for lane in 0..BLOCK {
            values[lane] = self.join((highs[lane], lows[lane]));
        }
    }

    /// Up to half of the values are outside, at random. So they are listed without a branch, and
    /// enciphered again in blocks.
    #[inline(always)]
    fn walk_inside(self, run: &mut [u64]) {
        let (mut outside, mut count) = ([0u16; RUN], 0);
        for (at, &value) in run.iter().enumerate() {
            outside[count % RUN] = at as u16;
            count += usize::from(value >= self.len);
        }
        while count > 0 {
            let mut still = 0;
            for from in (0..count).step_by(BLOCK) {
                let (len, mut values) = ((count - from).min(BLOCK), [0; BLOCK]);
                for (value, &at) in values.iter_mut().zip(&outside[from..from + len]) {
                    *value = run[usize::from(at)];
                }
                self.encipher_block(&mut values);
                for (lane, &value) in values[..len].iter().enumerate() {
                    let at = outside[from + lane];
                    (run[usize::from(at)], outside[still % RUN]) = (value, at);
                    still += usize::from(value >= self.len);
                }
            }
            count = still;
        }
    }

    #[inline(always)]
    fn split(self, value: u64) -> (u32, u32) {
        let low_mask = (1 << self.low_bits) - 1;
        ((value >> self.low_bits) as u32, (value & low_mask) as u32)
    }

    #[inline(always)]
    fn join(self, (high, low): (u32, u32)) -> u64 {
        u64::from(high) << self.low_bits | u64::from(low)
    }

    #[inline(always)]
    fn rounds(self, (mut high, mut low): (u32, u32)) -> (u32, u32) {
        high ^= round(low, self.round_keys[0], self.high_bits);
        low ^= round(high, self.round_keys[1], self.low_bits);
        high ^= round(low, self.round_keys[2], self.high_bits);
        low ^= round(high, self.round_keys[3], self.low_bits);
        (high, low)
    }
}

/// `bits` random-looking bits from one half and a round key.
#[inline(always)]
pub(crate) fn round(half: u32, key: u32, bits: u32) -> u32 {
    let product = (half ^ key).wrapping_mul(0x9b05_688d);
    (product ^ (product >> 15)).wrapping_mul(0x5be0_cd19) >> (32 - bits)
}
