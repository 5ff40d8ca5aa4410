//! The trait that every filter implements, and the part of one that comes after hashing.

use bloomlab_keys::{Key, Keys};

use crate::{BitArray, Digest, Digests, Error};

/// An approximate set.
///
/// Only the single-key calls are required. Callers with many keys use the batch calls, which cost
/// one virtual call for the whole batch and which the built-in filters run in vector code.
pub trait Filter: Send + Sync {
    /// Adds a key, and says whether it already tested present.
    fn insert(&mut self, key: Key) -> bool;

    /// Whether a key tests present.
    fn contains(&self, key: Key) -> bool;

    /// Adds keys.
    fn insert_batch(&mut self, keys: Keys) {
        keys.iter().for_each(|key| _ = self.insert(key));
    }

    /// Answers for each key in order. `answers` is as long as `keys`.
    fn contains_batch(&self, keys: Keys, answers: &mut [bool]) {
        assert_eq!(keys.len(), answers.len(), "one answer for each key");
        keys.iter().zip(answers).for_each(|(key, answer)| *answer = self.contains(key));
    }

    /// How many of the keys test present.
    fn count(&self, keys: Keys) -> u64 {
        keys.iter().filter(|&key| self.contains(key)).count() as u64
    }

    /// Takes a key out if it tests present, and says whether it did so.
    ///
    /// In a plain Bloom filter this clears bits that other keys share, so those keys are lost. It
    /// exists to measure that; see [`Info::erasing`](crate::Info::erasing).
    fn erase(&mut self, _key: Key) -> bool {
        false
    }

    /// The array of a filter that is one, with one bit for each position.
    fn bits(&self) -> Option<&BitArray> {
        None
    }

    /// How many positions are set, if that is known.
    fn ones(&self) -> Option<u64> {
        self.bits().map(BitArray::ones)
    }

    /// Reports a failure, after which no answer can be trusted.
    fn status(&self) -> Result<(), Error> {
        Ok(())
    }

    /// The filter without its hash, so that one batch of digests can serve many filters.
    fn layout(&self) -> Option<&dyn Layout> {
        None
    }

    /// See [`Self::layout`].
    fn layout_mut(&mut self) -> Option<&mut dyn Layout> {
        None
    }
}

/// Given every digest, sets the bits that fall in one part of a filter.
pub type Region<'a> = Box<dyn FnMut(Digests) + Send + 'a>;

/// Where a filter keeps a key, given the key's digest. The calls mirror those of [`Filter`].
pub trait Layout: Send + Sync {
    /// Adds a digest, and says whether it already tested present.
    fn insert(&mut self, digest: Digest) -> bool;

    /// Whether a digest tests present.
    fn contains(&self, digest: Digest) -> bool;

    /// Adds digests.
    fn insert_batch(&mut self, digests: Digests);

    /// Counts the digests that test present, and answers for each if asked to.
    fn lookup(&self, digests: Digests, answers: Option<&mut [bool]>) -> u64;

    /// Takes out a digest that tests present, and says whether the layout can.
    fn erase(&mut self, digest: Digest) -> bool;

    /// Cuts the filter into at most `parts` regions that threads can fill at the same time.
    fn regions(&mut self, _parts: usize) -> Vec<Region<'_>> {
        vec![Box::new(|digests| self.insert_batch(digests))]
    }

    /// See [`Filter::bits`].
    fn bits(&self) -> Option<&BitArray>;

    /// See [`Filter::ones`].
    fn ones(&self) -> Option<u64> {
        self.bits().map(BitArray::ones)
    }

    /// See [`Filter::status`].
    fn status(&self) -> Result<(), Error> {
        Ok(())
    }
}
