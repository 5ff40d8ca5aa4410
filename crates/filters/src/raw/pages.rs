//! Memory for large arrays, straight from the system or from an array that is done with.

use std::cell::RefCell;
use std::io;

use memmap2::MmapMut;

/// Above this, an array may be mostly untouched, and the system clears only what is used.
const MOST_REUSED: usize = 64 << 20;

thread_local! {
    static SPARE: RefCell<Option<Vec<MmapMut>>> = const { RefCell::new(None) };
}

/// While it lives, this thread's new filters take the memory of those that it has dropped. Fresh
/// memory for a filter of a megabyte can cost as much as a third of its inserts.
#[must_use]
pub struct Reuse(std::marker::PhantomData<*const ()>);

impl Reuse {
    /// Starts keeping memory.
    pub fn start() -> Self {
        SPARE.set(Some(Vec::new()));
        Self(std::marker::PhantomData)
    }
}

impl Drop for Reuse {
    fn drop(&mut self) {
        SPARE.set(None);
    }
}

/// A mapping, which is kept when dropped if the thread reuses them.
pub(crate) struct Pages(Option<MmapMut>);

impl Pages {
    /// `len` bytes, of which `used` that start on a multiple of `alignment` are zero.
    pub(crate) fn zeroed(len: usize, alignment: usize, used: usize) -> io::Result<Self> {
        let spare = SPARE.with_borrow_mut(|spare| {
            let spare = spare.as_mut()?;
            let found = spare.iter().position(|map| map.len() == len);
            // Memory that suits no filter must not add to the peak.
            found.map(|place| spare.swap_remove(place)).or_else(|| {
                spare.clear();
                None
            })
        });
        if let Some(mut map) = spare {
            let start = map.as_ptr().align_offset(alignment);
            map[start..][..used].fill(0);
            return Ok(Self(Some(map)));
        }
        let map = MmapMut::map_anon(len)?;
        // Only advice: the filter works the same where huge pages are switched off.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self(Some(map)))
    }

    pub(crate) fn as_mut_ptr(&mut self) -> *mut u8 {
        self.0.as_mut().expect("it is not being dropped").as_mut_ptr()
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        let map = self.0.take().filter(|map| map.len() <= MOST_REUSED);
        // A filter may outlive its thread's variables.
        let _ = SPARE.try_with(|spare| spare.borrow_mut().as_mut().map(|spare| spare.extend(map)));
    }
}
