//! The loops that touch a filter's memory, given a way to make a chunk's positions.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::prelude::*;

use crate::hash::Digests;
use crate::raw::{CACHED_BYTES, PREFETCH_AHEAD, outgrows_cache, prefetch, prefetch_at};

/// Digests handled in one pass over a cached filter: the pass's own arrays stay in the first-level cache.
pub(crate) const CHUNK: usize = 1024;

/// The same for a larger filter. Each pass starts with a wait for memory, so passes are longer.
pub(crate) const LONG_CHUNK: usize = 8192;

/// The length of a pass over a filter of this size.
pub(crate) fn chunk_len(bytes: usize) -> usize {
    if bytes > CACHED_BYTES { LONG_CHUNK } else { CHUNK }
}

/// Whether vectors have 512 bits. Narrower ones do less than the integer units at some steps.
#[inline(always)]
pub(super) fn is_wide<S: Simd>() -> bool {
    S::u64s::LEN == STEP
}

/// Runs `lookup` on each chunk with its share of the answers, and adds up the counts.
#[inline(always)]
pub(super) fn lookup_in_chunks(
    digests: Digests,
    size: usize,
    mut answers: Option<&mut [bool]>,
    mut lookup: impl FnMut(Digests, Option<&mut [bool]>) -> usize,
) -> u64 {
    let mut present = 0;
    for (number, chunk) in digests.chunks(size).enumerate() {
        let answers =
            answers.as_deref_mut().map(|all| &mut all[number * size..][..chunk.first.len()]);
        present += lookup(chunk, answers) as u64;
    }
    present
}

/// How far ahead positions are made for a cached array: enough for their multiplies to finish.
const MAKE_AHEAD: usize = 32;

/// Positions handled together: the lanes of the widest vector.
const STEP: usize = 8;

/// A value for each key of a chunk. The spare room lets loops read and write whole vectors
/// without a special case at the end. It also keeps lanes from lying a multiple of 4 KiB apart,
/// where the processor takes a load from one for a read of the last store to another.
#[repr(align(64))]
pub(super) struct Lane(pub [u64; LONG_CHUNK + 16 * STEP]);

/// What is known of each key of a chunk.
pub(super) struct Scratch {
    pub values: Lane,
    pub strides: Lane,
    pub indices: Lane,
    pub positions: Lane,
    /// Where the next chunk's digests are likely to be. Only ever prefetched.
    pub upcoming: *const u64,
}

thread_local! {
    /// Kept for each thread, not in the filter, so that concurrent readers share nothing.
    pub(super) static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(Box::new(Scratch {
        values: Lane([0; _]),
        strides: Lane([0; _]),
        indices: Lane([0; _]),
        positions: Lane([0; _]),
        upcoming: std::ptr::null(),
    }));
}

/// An array to read, and whether it is far enough from the processor to be worth prefetching.
#[derive(Clone, Copy)]
pub(super) struct Array<'a> {
    pub words: &'a [u64],
    pub is_far: bool,
}

impl<'a> Array<'a> {
    pub(super) fn of(words: &'a [u64]) -> Self {
        Self { words, is_far: outgrows_cache(words) }
    }
}

/// Writes the positions of a run of the chunk's keys.
pub(super) trait Make: Fn(&mut Scratch, Range<usize>) {}
impl<F: Fn(&mut Scratch, Range<usize>)> Make for F {}

/// For positions that are already in the scratch space.
#[inline(always)]
pub(super) fn already_made(_: &mut Scratch, _: Range<usize>) {}

/// Makes `len` positions, and calls `visit` with the start of each step of them. The last step is
/// filled up with the `padding` of the last position.
///
/// One loop makes later positions and visits earlier ones, so that the vector units work while the
/// filter's memory is awaited. Two loops took up to 40% longer.
#[inline(always)]
fn pipeline<W: AsRef<[u64]>>(
    (mut words, is_far): (W, bool),
    scratch: &mut Scratch,
    len: usize,
    make: impl Make,
    padding: impl Fn(u64) -> u64,
    mut visit: impl FnMut(&mut W, &mut Scratch, usize),
) {
    let Some(last) = len.min(LONG_CHUNK).checked_sub(1) else { return };
    let last_step = last / STEP * STEP;
    make(scratch, last_step..last + 1);
    let padding = padding(scratch.positions.0[last]);
    scratch.positions.0[last + 1..][..STEP].fill(padding);

    let lag = if is_far { PREFETCH_AHEAD } else { MAKE_AHEAD };
    for at in (0..(last_step + lag) / STEP + 1).map(|step| step * STEP) {
        if at < last_step {
            make(scratch, at..at + STEP);
            prefetch_at(scratch.upcoming.wrapping_add(at));
            if is_far {
                for &position in &scratch.positions.0[at..at + STEP] {
                    prefetch(words.as_ref(), (position / 64) as usize);
                }
            }
        }
        if let Some(behind) = at.checked_sub(lag) {
            visit(&mut words, scratch, behind % LONG_CHUNK);
        }
    }
}

/// Sets the bits at `len` positions.
#[inline(always)]
pub(super) fn set_bits(words: &mut [u64], scratch: &mut Scratch, len: usize, make: impl Make) {
    let is_far = outgrows_cache(words);
    pipeline(
        (words, is_far),
        scratch,
        len,
        make,
        |last| last,
        #[inline(always)]
        |words, scratch, at| {
            for &position in &scratch.positions.0[at..at + STEP] {
                words[(position / 64) as usize] |= 1 << (position % 64);
            }
        },
    );
}

/// Tests `len` positions, and moves the entries of the `lanes` whose position is set to the front,
/// without branches. Returns how many there are. A position is set if any bit of `cell_mask`,
/// shifted there, is.
#[inline(always)]
pub(super) fn keep_set<S: Simd, const N: usize>(
    simd: S,
    Array { words, is_far }: Array,
    cell_mask: u64,
    scratch: &mut Scratch,
    len: usize,
    make: impl Make,
    lanes: impl Fn(&mut Scratch) -> [&mut Lane; N],
) -> usize {
    let mut kept = 0;
    pipeline(
        (words, is_far),
        scratch,
        len,
        make,
        // The array's last word is padding, and never set.
        |_| (words.len() as u64 - 1) * 64,
        #[inline(always)]
        |_, scratch, at| {
            // Members pass every round, and nothing has to move until a key fails.
            if kept == at && cell_mask == 1 && all_set(words, &scratch.positions.0[at..at + STEP]) {
                kept += STEP;
                return;
            }
            if !is_wide::<S>() {
                for at in at..at + STEP {
                    let position = scratch.positions.0[at];
                    let cell = words[(position / 64) as usize] >> (position % 64) & cell_mask;
                    for lane in lanes(scratch) {
                        lane.0[kept % LONG_CHUNK] = lane.0[at];
                    }
                    kept += usize::from(cell != 0);
                }
                return;
            }
            for at in (0..STEP / S::u64s::LEN).map(|vector| at + vector * S::u64s::LEN) {
                let cells = gather(simd, words, &scratch.positions.0[at..at + S::u64s::LEN]);
                kept =
                    compact(simd, &mut lanes(scratch), at, kept, !(cells & cell_mask).simd_eq(0));
            }
        },
    );
    kept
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

#[inline(always)]
fn all_set(words: &[u64], positions: &[u64]) -> bool {
    let mut all = 1;
    for &position in positions {
        all &= words[(position / 64) as usize] >> (position % 64);
    }
    all != 0
}

/// The word of each of a vector of positions, shifted so that its bit is lowest.
///
/// Plain loads: the gather instructions measured no faster, and on some processors are far slower.
#[inline(always)]
fn gather<S: Simd>(simd: S, words: &[u64], positions: &[u64]) -> S::u64s {
    let found = S::u64s::from_fn(
        simd,
        #[inline(always)]
        |lane| words[(positions[lane] / 64) as usize],
    );
    found >> (S::u64s::from_slice(simd, positions) & 63)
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
