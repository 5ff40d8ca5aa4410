//! Ribbon filters: each key is an equation, which a lookup checks against a stored solution.

use bloomlab_simd::{SimdLevel, dispatch};
use bloomlab_theory::RIBBON_WIDTH;
use fearless_simd::prelude::*;
use fearless_simd::{u64x2, u64x8};

use super::arithmetic::scale;
use super::staged::{AHEAD, RUN, lookup_in_runs};
use crate::bits::BitArray;
use crate::error::Error;
use crate::raw::{outgrows_cache, prefetch};
use crate::traits::{Batch, Item, Query};

pub(super) const WIDTH: usize = RIBBON_WIDTH as usize;

/// The bits of [`Equation::result`].
pub(super) const MOST_COLUMNS: usize = 32;

/// Columns that are worked on together, one in each lane of a vector.
pub(super) const GROUP: usize = 8;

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
pub(super) fn start(equation: Equation, slots: usize) -> usize {
    scale(equation.position, (slots - WIDTH + 1) as u64) as usize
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
    pub(super) fn block(&self, block: usize) -> (usize, usize) {
        let first = block * self.columns - block.min(self.narrow_blocks);
        (first, self.columns - usize::from(block < self.narrow_blocks))
    }

    /// Lines a digest's equation up with the blocks, and starts loading their first columns.
    #[inline(always)]
    fn approach(&self, digest: u64) -> Probe {
        let equation = self.equations.of(digest);
        let (start, row) = (start(equation, self.slots), equation.row);
        let ((own, columns), shift) = (self.block(start / WIDTH), start % WIDTH);
        // A row that starts with its block does not reach the next, and there may be none.
        let next = if shift == 0 { own } else { own + columns };
        if outgrows_cache(&self.bits.words) {
            for word in [own, own + 4, own + GROUP - 1, next, next + 4, next + GROUP - 1] {
                prefetch(&self.bits.words, 2 * word);
            }
        }
        let rows = [row << shift, row >> 1 >> (WIDTH - 1 - shift)];
        Probe { rows, blocks: [own, next], columns: columns as u32, result: equation.result }
    }

    #[inline(always)]
    fn has<S: Simd>(&self, simd: S, probe: &Probe) -> bool {
        let wanted = (1u64 << probe.columns) - 1;
        let mut found = self.parities(simd, probe, 0);
        if self.columns > GROUP && (found as u8 ^ probe.result as u8) & wanted as u8 == 0 {
            for group in 1..probe.columns.div_ceil(GROUP as u32) as usize {
                found |= self.parities(simd, probe, group * GROUP) << (group * GROUP);
            }
        }
        (found ^ u64::from(probe.result)) & wanted == 0
    }

    /// A bit for each column of a group: the xor of its slots that the row selects. Bits past the
    /// block's last column come from the next block or the padding, and mean nothing.
    #[inline(always)]
    fn parities<S: Simd>(&self, simd: S, probe: &Probe, from: usize) -> u64 {
        let (mut first, mut second) = (u64x8::splat(simd, 0), u64x8::splat(simd, 0));
        for side in 0..2 {
            let row = u64x2::from_slice(simd, bytemuck::cast_ref::<_, [u64; 2]>(&probe.rows[side]));
            let words = &self.bits.words[2 * (probe.blocks[side] + from)..][..2 * GROUP];
            first ^= u64x8::from_slice(simd, &words[..GROUP]) & u64x8::block_splat(row);
            second ^= u64x8::from_slice(simd, &words[GROUP..]) & u64x8::block_splat(row);
        }
        let (lows, highs) = first.deinterleave(second);
        ((lows ^ highs).count_ones() & 1).simd_eq(1).to_bitmask()
    }

    #[inline(always)]
    fn lookup_run<S: Simd>(&self, simd: S, digests: &[u64], found: &mut [bool; RUN]) {
        let mut probes = [Probe::default(); AHEAD];
        for step in 0..digests.len() + AHEAD {
            let probe = &mut probes[step % AHEAD];
            if let Some(behind) = step.checked_sub(AHEAD) {
                found[behind % RUN] = self.has(simd, probe);
            }
            if let Some(&digest) = digests.get(step) {
                *probe = self.approach(digest);
            }
        }
    }
}

/// An equation as a lookup needs it: its row, cut where its two blocks meet.
#[derive(Clone, Copy, Default)]
struct Probe {
    rows: [u128; 2],
    blocks: [usize; 2],
    columns: u32,
    result: u32,
}

impl<E: Equations> Query for Ribbon<E> {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        Ok(lookup_in_runs(batch.digests.first, answers, |run, [], found| {
            if self.slots > 0 {
                dispatch!(self.simd, simd => self.lookup_run(simd, run, found));
            }
        }))
    }

    #[inline]
    fn contains(&self, item: Item) -> Result<bool, Error> {
        let digest = item.digest.first;
        Ok(self.slots > 0 && dispatch!(self.simd, simd => self.has(simd, &self.approach(digest))))
    }

    fn memory(&self) -> u64 {
        self.bits.bit_len()
    }

    fn arrays(&self) -> Vec<&BitArray> {
        vec![&self.bits]
    }
}
