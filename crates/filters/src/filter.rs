//! The plain interface of a filter in a program, and the way from it to the harness.

use bloomlab_keys::{Key, Keys};

use crate::bits::BitArray;
use crate::error::Error;
use crate::traits::{Batch, Builder, Fill, Item, Query};

/// An approximate set that takes every key.
///
/// Only the single-key calls are required. Callers with many keys use the batch calls, which the
/// built-in filters run in vector code.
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

    /// The array behind it, if it can be seen.
    fn bits(&self) -> Option<&BitArray> {
        None
    }

    /// How many positions are set, if that is known.
    fn ones(&self) -> Option<u64> {
        self.bits().map(BitArray::ones)
    }
}

/// A [`Filter`] of `m` bits, under test.
pub(crate) struct Measured<F> {
    pub filter: F,
    pub m: u64,
}

impl<F: Filter + 'static> Builder for Measured<F> {
    fn add(&mut self, batch: Batch, _refused: &mut Vec<usize>) -> Result<(), Error> {
        self.filter.insert_batch(batch.keys);
        Ok(())
    }

    fn add_one(&mut self, item: Item) -> Result<(), Error> {
        self.filter.insert(item.key);
        Ok(())
    }

    fn remove(&mut self, item: Item) -> Result<bool, Error> {
        Ok(self.filter.erase(item.key))
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        Ok(self)
    }
}

impl<F: Filter> Query for Measured<F> {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        let Some(answers) = answers else { return Ok(self.filter.count(batch.keys)) };
        self.filter.contains_batch(batch.keys, answers);
        Ok(answers.iter().map(|&answer| u64::from(answer)).sum())
    }

    fn contains(&self, item: Item) -> Result<bool, Error> {
        Ok(self.filter.contains(item.key))
    }

    fn memory(&self) -> u64 {
        self.m
    }

    fn fill(&self) -> Result<Option<Fill>, Error> {
        Ok(self.filter.ones().map(|ones| Fill { ones, positions: self.m }))
    }
}
