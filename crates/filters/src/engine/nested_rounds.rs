//! Lookups in all the filters of a nest at once.

use super::kernels::{Array, CHUNK, LONG_CHUNK, SCRATCH, Scratch, chunk_len};
use super::nest::Nested;
use super::rounds::Rounds;
use super::scheme::Scheme;
use crate::hash::Digests;
use crate::raw::CACHED_BYTES;

#[expect(private_bounds, reason = "the type is public only to be named by aliases")]
impl<P: Scheme> Rounds<P> {
    /// How many keys each filter of a nest passes. The last has every bit of the others, so a filter
    /// of k probes is asked only about the keys that get through k rounds there.
    pub(super) fn count_nested(&self, filters: &[Nested], digests: Digests) -> Vec<u64> {
        let Some((&(k, fullest), inner)) = filters.split_last() else { return Vec::new() };
        let (bytes, fullest) = (fullest.as_bytes().len(), Array::of(&fullest.words));
        // Keys wait until there are enough to be worth pulling another array into the cache.
        let enough = (bytes / 32).clamp(CHUNK, MOST_WAITING);
        let is_far = bytes * filters.len() > CACHED_BYTES;
        let mut counts = vec![0; filters.len()];
        let mut waiting = vec![Waiting::default(); inner.len()];
        let mut chunks = digests.chunks(chunk_len(bytes)).peekable();
        SCRATCH.with_borrow_mut(|scratch| {
            while let Some(chunk) = chunks.next() {
                self.start(scratch, chunk);
                let (mut alive, mut done) = (chunk.first.len(), 0);
                for (&(k, _), waiting) in inner.iter().zip(&mut waiting) {
                    (alive, done) = (self.only(done..k).sift(fullest, scratch, alive, false), k);
                    waiting.add::<P>(scratch, alive);
                }
                counts[inner.len()] +=
                    self.only(done..k).sift(fullest, scratch, alive, false) as u64;

                for ((&(k, bits), waiting), count) in
                    inner.iter().zip(&mut waiting).zip(&mut counts)
                {
                    let is_due = waiting.values.len() >= enough || chunks.peek().is_none();
                    while is_due && !waiting.values.is_empty() {
                        let len = waiting.take(scratch, if is_far { LONG_CHUNK } else { CHUNK });
                        let array = Array { words: &bits.words, is_far };
                        *count += self.only(0..k).sift(array, scratch, len, false) as u64;
                    }
                }
            }
        });
        counts
    }
}

/// Bounds the memory of [`Waiting`].
const MOST_WAITING: usize = 1 << 16;

/// The cursors of keys that a filter has yet to be asked about.
#[derive(Clone, Default)]
struct Waiting {
    values: Vec<u64>,
    strides: Vec<u64>,
}

impl Waiting {
    fn add<P: Scheme>(&mut self, scratch: &Scratch, len: usize) {
        self.values.extend(&scratch.values.0[..len]);
        self.strides.extend(&scratch.strides.0[..if P::STRIDED { len } else { 0 }]);
    }

    /// Moves the last few to the scratch space, and says how many.
    fn take(&mut self, scratch: &mut Scratch, most: usize) -> usize {
        let len = self.values.len().min(most);
        for (all, lane) in
            [(&mut self.values, &mut scratch.values), (&mut self.strides, &mut scratch.strides)]
        {
            let from = all.len().saturating_sub(len);
            lane.0[..all.len() - from].copy_from_slice(&all[from..]);
            all.truncate(from);
        }
        len
    }
}
