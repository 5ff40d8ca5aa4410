//! All of the crate's `unsafe` code: aligned memory, special instructions, and access without bounds checks.

use std::any::Any;
use std::io;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use crate::pages::Pages;

/// How many accesses ahead to prefetch, in arrays that have outgrown the cache. In main memory,
/// 64 took a quarter longer than 128, and beyond this nothing more is gained.
pub(crate) const PREFETCH_AHEAD: usize = 192;

/// Below this size a prefetch (0.13 ns) costs more than the cache misses that it would hide.
pub(crate) const CACHED_BYTES: usize = 2 << 20;

const CACHE_LINE: usize = 64;
const HUGE_PAGE: usize = 2 << 20;

/// From here on, ordinary pages overflow the first-level TLB.
const HUGE_PAGES_FROM: usize = 256 << 10;

/// Zeroed words that start on a cache line, and on huge pages if there are many.
///
/// A pointer rather than an enum of owners, so that single-key calls do not branch on the owner.
pub(crate) struct Words {
    start: NonNull<u64>,
    len: usize,
    _owner: Box<dyn Any + Send + Sync>,
}

// SAFETY: `start` points into `_owner`'s allocation, which only this value can reach.
unsafe impl Send for Words {}
// SAFETY: shared references give read access only.
unsafe impl Sync for Words {}

impl Words {
    pub(crate) fn zeroed(len: usize) -> io::Result<Self> {
        let bytes = len * size_of::<u64>();
        if bytes < HUGE_PAGES_FROM {
            let mut owner = vec![0u64; len + CACHE_LINE / size_of::<u64>()];
            return Ok(Self::aligned(owner.as_mut_ptr(), CACHE_LINE, len, Box::new(owner)));
        }
        let mut owner = Pages::zeroed(Self::footprint(bytes as u64) as usize, HUGE_PAGE, bytes)?;
        Ok(Self::aligned(owner.as_mut_ptr().cast(), HUGE_PAGE, len, Box::new(owner)))
    }

    /// The memory that `len` words take from the system, at most.
    pub(crate) fn footprint(bytes: u64) -> u64 {
        let huge_page = HUGE_PAGE as u64;
        if bytes < HUGE_PAGES_FROM as u64 {
            bytes
        } else {
            bytes.next_multiple_of(huge_page) + huge_page
        }
    }

    /// `base` has room for `len` words after `alignment` bytes.
    fn aligned(
        base: *mut u64,
        alignment: usize,
        len: usize,
        owner: Box<dyn Any + Send + Sync>,
    ) -> Self {
        let start = base.map_addr(|address| address.next_multiple_of(alignment));
        Self { start: NonNull::new(start).expect("allocations are not null"), len, _owner: owner }
    }
}

impl Deref for Words {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        // SAFETY: `zeroed` left `len` initialised words at `start`, alive as long as `_owner`.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl DerefMut for Words {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        // SAFETY: as in `deref`, and `&mut self` makes the access exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

/// Whether an array of these words is too large to stay in the cache.
#[inline(always)]
pub(crate) fn outgrows_cache<T>(words: &[T]) -> bool {
    size_of_val(words) > CACHED_BYTES
}

/// Starts loading `items[index]` into the cache. Any index is harmless.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    prefetch_at(items.as_ptr().wrapping_add(index));
}

#[inline(always)]
fn prefetch_at<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults and changes no state.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{0}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

/// CRC-32C. The crate first aligns its input, which for a short key takes longer than the checksum.
#[inline(always)]
pub(crate) fn crc32c(key: &[u8]) -> u32 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("sse4.2") {
        use std::arch::x86_64::{_mm_crc32_u8, _mm_crc32_u64};
        #[inline]
        #[target_feature(enable = "sse4.2")]
        fn by_instruction(key: &[u8]) -> u32 {
            let (words, tail) = key.as_chunks();
            let sum = words
                .iter()
                .fold(u32::MAX.into(), |sum, &word| _mm_crc32_u64(sum, u64::from_le_bytes(word)));
            !tail.iter().fold(sum as u32, |sum, &byte| _mm_crc32_u8(sum, byte))
        }
        // SAFETY: the processor has SSE 4.2.
        return unsafe { by_instruction(key) };
    }
    crc32c::crc32c(key)
}

/// One vector pass that stands in for a bounds check on each access, which costs a fifth of a loop.
///
/// It collects sign bits, because AVX2 has no 64-bit maximum.
#[inline(always)]
fn all_below(values: &[u64], limit: u64) -> bool {
    let last = limit.wrapping_sub(1);
    let mut signs = last;
    for &value in values {
        signs |= value | last.wrapping_sub(value);
    }
    signs >> 63 == 0
}

/// Calls `visit` with the index of each pair of `starts`, and pointers to `reach` words at each.
/// Returns false, having done nothing, if any of those would pass the end.
#[inline(always)]
fn for_each_pair(
    words: *const [u32],
    starts: &[[u64; 2]],
    reach: usize,
    mut visit: impl FnMut(usize, [*const u32; 2]),
) -> bool {
    if !all_below(starts.as_flattened(), (words.len() + 1).saturating_sub(reach) as u64) {
        return false;
    }
    let at = |start: u64| words.cast::<u32>().wrapping_add(start as usize);
    let mut done = 0;
    if words.len() * size_of::<u32>() > CACHED_BYTES {
        let (first, ahead) = starts.split_at(starts.len().min(PREFETCH_AHEAD / 2));
        for &start in first.as_flattened() {
            prefetch_at(at(start));
        }
        for (pair, (&[a, b], ahead)) in starts.iter().zip(ahead).enumerate() {
            prefetch_at(at(ahead[0]));
            prefetch_at(at(ahead[1]));
            visit(pair, [at(a), at(b)]);
        }
        done = ahead.len();
    }
    for (pair, &[a, b]) in (done..starts.len()).zip(&starts[done..]) {
        visit(pair, [at(a), at(b)]);
    }
    true
}

/// Shows `read` each pair's index and the `N` words at both its starts, which must all exist.
#[inline(always)]
pub(crate) fn read_blocks<const N: usize>(
    words: &[u32],
    starts: &[[u64; 2]],
    mut read: impl FnMut(usize, [&[u32; N]; 2]),
) {
    let in_range = for_each_pair(
        words,
        starts,
        N,
        #[inline(always)]
        |pair, [a, b]| {
            // SAFETY: `for_each_pair` checked that N words at each start lie within `words`.
            read(pair, unsafe { [&*a.cast(), &*b.cast()] });
        },
    );
    assert!(in_range, "blocks lie within the filter");
}

/// ORs each pair's two masks into the eight words at its starts, unless some pass the end.
#[inline(always)]
pub(crate) fn merge_blocks<S: Simd>(
    words: &mut [u32],
    starts: &[[u64; 2]],
    masks: impl Fn(usize) -> (u32x8<S>, u32x8<S>),
) -> bool {
    for_each_pair(
        std::ptr::from_mut(words),
        starts,
        8,
        #[inline(always)]
        |pair, [a, b]| {
            let (first, second) = masks(pair);
            for (mask, block) in [(first, a), (second, b)] {
                // SAFETY: `for_each_pair` checked the range, the pointer comes from `&mut words`, and
                // the reference ends before the next, which may overlap it, begins.
                let block: &mut [u32; 8] = unsafe { &mut *block.cast_mut().cast() };
                (mask | u32x8::from_slice(mask.simd, block)).store_slice(block);
            }
        },
    )
}
