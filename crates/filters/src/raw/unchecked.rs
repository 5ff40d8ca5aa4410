//! Loops that check their bounds once, and not at each access.

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::instructions::{CACHED_BYTES, PREFETCH_AHEAD, outgrows_cache, prefetch, prefetch_at};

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

/// Starts loading `reach` words. Unless a block's size is a power of two, many lie in two cache lines.
#[inline(always)]
fn prefetch_span<T>(start: *const T, reach: usize) {
    prefetch_at(start);
    prefetch_at(start.cast::<u32>().wrapping_add(reach - 1));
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
            prefetch_span(at(start), reach);
        }
        for (pair, (&[a, b], ahead)) in starts.iter().zip(ahead).enumerate() {
            prefetch_span(at(ahead[0]), reach);
            prefetch_span(at(ahead[1]), reach);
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

/// Shows `read` each index below `len`, and the `T` at that index's offset in each of the lists.
#[inline(always)]
pub(crate) fn read_each<T: Pod, const N: usize>(
    bytes: &[u8],
    offsets: [&[u64]; N],
    len: usize,
    mut read: impl FnMut(usize, [T; N]),
) {
    let limit = (bytes.len() + 1).saturating_sub(size_of::<T>()) as u64;
    for list in offsets {
        assert!(len == 0 || all_below(&list[..len], limit), "slots lie within the filter");
        if outgrows_cache(bytes) {
            for &offset in &list[..len] {
                prefetch(bytes, offset as usize);
                if size_of::<T>() > 2 {
                    prefetch(bytes, offset as usize + size_of::<T>() - 1);
                }
            }
        }
    }
    for index in 0..len {
        let mut found = [T::zeroed(); N];
        for (found, list) in found.iter_mut().zip(offsets) {
            // SAFETY: each list has `len` offsets with a whole `T` after them, and any bytes are a `T`.
            *found = unsafe {
                bytes.as_ptr().add(*list.get_unchecked(index) as usize).cast::<T>().read_unaligned()
            };
        }
        read(index, found);
    }
}

/// A load of its own goes straight to a vector. The move from a register takes half as long again.
#[inline(always)]
fn load_low(digest: &u64) -> u32 {
    let halves: &[u32; 2] = bytemuck::cast_ref(digest);
    // SAFETY: it reads through a reference.
    unsafe { std::ptr::read_volatile(&halves[usize::from(cfg!(target_endian = "big"))]) }
}

/// `count` blocks that lie `stride` words apart. A digest picks one by scaling its bits in `mask`.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub mask: u64,
    pub count: u64,
    pub stride: u32,
}

impl Grid {
    /// Calls `visit` with each digest's index, a pointer to 16 words at its block, and its low half.
    #[inline(always)]
    fn visit(
        self,
        words: *const [u32],
        digests: &[u64],
        mut visit: impl FnMut(usize, *const [u32; 16], u32),
    ) {
        let Self { mask, count, stride } = self;
        let last = u128::from(count.saturating_sub(1)) * u128::from(stride);
        assert!(last + 16 <= words.len() as u128, "blocks lie within the filter");
        let at = |digest: u64| {
            let block = ((u128::from(digest & mask) * u128::from(count)) >> 64) as usize;
            words.cast::<u32>().wrapping_add(block * stride as usize).cast()
        };
        let mut done = 0;
        if words.len() * size_of::<u32>() > CACHED_BYTES {
            let reach = stride.next_multiple_of(8) as usize;
            let (first, ahead) = digests.split_at(digests.len().min(PREFETCH_AHEAD));
            first.iter().for_each(|&digest| prefetch_span(at(digest), reach));
            for (index, (digest, &ahead)) in digests.iter().zip(ahead).enumerate() {
                prefetch_span(at(ahead), reach);
                visit(index, at(*digest), load_low(digest));
            }
            done = ahead.len();
        }
        for (index, digest) in (done..digests.len()).zip(&digests[done..]) {
            visit(index, at(*digest), load_low(digest));
        }
    }

    /// Writes what `test` says of each digest's block and low half.
    #[inline(always)]
    pub(crate) fn read(
        self,
        words: &[u32],
        digests: &[u64],
        found: &mut [u8],
        test: impl Fn(&[u32; 16], u32) -> u8,
    ) {
        let found = &mut found[..digests.len()];
        self.visit(
            words,
            digests,
            #[inline(always)]
            // SAFETY: `visit` checked that the last block is within `words`, and counts the digests.
            |index, block, low| unsafe { *found.get_unchecked_mut(index) = test(&*block, low) },
        );
    }

    /// Lets `mark` change each digest's block.
    #[inline(always)]
    pub(crate) fn write(
        self,
        words: &mut [u32],
        digests: &[u64],
        mark: impl Fn(&mut [u32; 16], u32),
    ) {
        self.visit(
            std::ptr::from_mut(words),
            digests,
            #[inline(always)]
            // SAFETY: as in `merge_blocks`.
            |_, block, low| mark(unsafe { &mut *block.cast_mut() }, low),
        );
    }
}
