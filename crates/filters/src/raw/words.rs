//! Aligned memory.

use std::any::Any;
use std::io;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::pages::Pages;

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
