//! The loops that touch a filter's memory, given a chunk of positions.

use fearless_simd::prelude::*;

use super::LONG_CHUNK;
use crate::SimdLevel;
use crate::bits::Window;
use crate::raw::{self, Probes};
use crate::simd::dispatch;

/// How many accesses ahead to prefetch, in arrays that have outgrown the cache. In main memory,
/// 64 took a quarter longer than 128, and beyond this nothing more is gained.
pub(crate) const PREFETCH_AHEAD: usize = 192;

/// Positions tested together: the lanes of the widest vector.
const STEP: usize = 8;

/// A value for each key of a chunk. The spare room lets loops read and write whole vectors
/// without a special case at the end. It also keeps lanes from lying a multiple of 4 KiB apart,
/// where the processor takes a load from one for a read of the last store to another.
#[repr(align(64))]
pub(super) struct Lane(pub [u64; LONG_CHUNK + 16 * STEP]);

impl Lane {
    pub(super) const ZERO: Self = Self([0; _]);
}

/// Sets the bits at those of the first `len` positions that fall in the window.
pub(super) fn set_bits(level: SimdLevel, window: &mut Window, positions: &mut Lane, len: usize) {
    dispatch!(level, simd => {
        let (first, size) = (window.first_word * 64, window.words.len() as u64 * 64);
        let len = if window.is_whole { len } else { keep_within(simd, first, size, positions, [], len) };
        raw::set_bits(window.words, &positions.0[..len]);
    });
}

/// Keeps the `values` in `first..first + size`, less `first`, and the same entries of `lanes`.
#[inline(always)]
pub(super) fn keep_within<S: Simd, const N: usize>(
    simd: S,
    first: u64,
    size: u64,
    values: &mut Lane,
    mut lanes: [&mut Lane; N],
    len: usize,
) -> usize {
    let width = S::u64s::LEN;
    let mut kept = 0;
    values.0[len..len + width].fill(u64::MAX);
    for at in (0..len).step_by(width) {
        let within = S::u64s::from_slice(simd, &values.0[at..at + width]) - first;
        let keep = within.simd_lt(size);
        within.compress(keep).store_slice(&mut values.0[kept..kept + width]);
        kept = compact(simd, &mut lanes, at, kept, keep);
    }
    kept
}

/// Tests the first `len` positions, and moves the entries of `lanes` whose position is set to the
/// front, without branches. Returns how many there are. A position is set if any bit of
/// `cell_mask`, shifted there, is.
pub(super) fn keep_set<const N: usize>(
    level: SimdLevel,
    words: &[u64],
    cell_mask: u64,
    positions: &mut Lane,
    lanes: [&mut Lane; N],
    len: usize,
) -> usize {
    dispatch!(level, simd => keep_set_with(simd, words, cell_mask, positions, lanes, len))
}

#[inline(always)]
fn keep_set_with<S: Simd, const N: usize>(
    simd: S,
    words: &[u64],
    cell_mask: u64,
    positions: &mut Lane,
    mut lanes: [&mut Lane; N],
    len: usize,
) -> usize {
    // Positions past the end test the array's last word, which is padding and never set.
    let last = words.len().checked_sub(1).expect("a filter has at least one word");
    let end = len.min(LONG_CHUNK).next_multiple_of(STEP);
    positions.0[len..len + STEP].fill(last as u64 * 64);
    let probes = Probes::new(words, &positions.0[..end]);

    // Members pass every round, and nothing has to move until a key fails.
    let mut kept = 0;
    while cell_mask == 1 && kept < end && probes.all_set(kept..kept + STEP) {
        kept += STEP;
    }
    for step in kept / STEP..end / STEP {
        for vector in 0..STEP / S::u64s::LEN {
            let at = step * STEP + vector * S::u64s::LEN;
            let keep = !(probes.gather(simd, at) & cell_mask).simd_eq(0);
            kept = compact(simd, &mut lanes, at, kept, keep);
        }
    }
    kept
}

/// Moves the chosen entries of the vector at `from` to `to`, and returns where they end.
#[inline(always)]
fn compact<S: Simd, const N: usize>(
    simd: S,
    lanes: &mut [&mut Lane; N],
    from: usize,
    to: usize,
    keep: S::mask64s,
) -> usize {
    let width = S::u64s::LEN;
    for lane in lanes {
        let kept = S::u64s::from_slice(simd, &lane.0[from..from + width]).compress(keep);
        kept.store_slice(&mut lane.0[to..to + width]);
    }
    to + keep.to_bitmask().count_ones() as usize
}
