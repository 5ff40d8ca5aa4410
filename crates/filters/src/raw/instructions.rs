//! Instructions that safe code cannot ask for.

/// How many accesses ahead to prefetch, in arrays that have outgrown the cache. In main memory,
/// 64 took a quarter longer than 128, and beyond this nothing more is gained.
pub(crate) const PREFETCH_AHEAD: usize = 192;

/// What the smallest second-level cache holds beside a chunk of keys. Below this size a prefetch
/// costs more than the cache misses that it would hide.
pub(crate) const CACHED_BYTES: usize = 384 << 10;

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
pub(crate) fn prefetch_at<T>(address: *const T) {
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
