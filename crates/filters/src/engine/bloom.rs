//! An array of bits under a layout: every Bloom filter of this crate.

use crate::bits::{BitArray, Window};
use crate::error::Error;
use crate::traits::{Batch, Builder, Fill, Item, Query, Region, tally};

/// Where a key's bits are. It owns none of them, so it serves an array from anywhere.
pub(crate) trait Layout: Clone + Send + Sync + 'static {
    /// Sets a key's bits, and says whether it already tested present.
    fn mark(&self, bits: &mut BitArray, item: Item) -> bool;

    fn check(&self, bits: &BitArray, item: Item) -> bool;

    /// Starts loading the bits of a key that will soon be marked on its own.
    fn approach(&self, _bits: &BitArray, _item: Item) {}

    /// Takes out a key that tests present.
    fn unmark(&self, bits: &mut BitArray, item: Item);

    fn mark_all(&self, bits: &mut BitArray, batch: Batch) {
        batch.items().for_each(|item| _ = self.mark(bits, item));
    }

    /// See [`Query::lookup`].
    fn check_all(&self, bits: &BitArray, batch: Batch, answers: Option<&mut [bool]>) -> u64 {
        tally(batch.items().map(|item| self.check(bits, item)), answers)
    }

    /// See [`Builder::regions`].
    fn regions<'a>(&'a self, bits: &'a mut BitArray, _parts: usize) -> Vec<Region<'a>> {
        vec![region(move |batch| self.mark_all(bits, batch))]
    }

    fn fill(&self, bits: &BitArray) -> Fill {
        Fill { ones: bits.ones(), positions: bits.bit_len() }
    }

    /// Adds all that another array of the same layout holds.
    fn absorb(bits: &mut BitArray, other: &BitArray) {
        bits.union(other);
    }
}

/// [`Layout::regions`] for a layout that can mark within any window of whole `unit`s of words.
pub(super) fn windows<'a>(
    bits: &'a mut BitArray,
    parts: usize,
    unit: usize,
    mark: impl Fn(&mut Window, Batch) + Copy + Send + 'a,
) -> Vec<Region<'a>> {
    let windows = bits.windows(parts, unit);
    windows.map(|mut window| region(move |batch| mark(&mut window, batch))).collect()
}

fn region<'a>(mut mark: impl FnMut(Batch) + Send + 'a) -> Region<'a> {
    Box::new(move |batch, _refused| {
        mark(batch);
        Ok(())
    })
}

#[derive(Clone)]
pub(crate) struct Bloom<L> {
    pub bits: BitArray,
    pub layout: L,
}

impl<L: Layout> Bloom<L> {
    #[inline(always)]
    pub(crate) fn mark(&mut self, item: Item) -> bool {
        self.layout.mark(&mut self.bits, item)
    }

    #[inline(always)]
    pub(crate) fn check(&self, item: Item) -> bool {
        self.layout.check(&self.bits, item)
    }
}

impl<L: Layout> Builder for Bloom<L> {
    fn add(&mut self, batch: Batch, _refused: &mut Vec<usize>) -> Result<(), Error> {
        self.layout.mark_all(&mut self.bits, batch);
        Ok(())
    }

    fn add_one(&mut self, item: Item) -> Result<(), Error> {
        self.mark(item);
        Ok(())
    }

    fn remove(&mut self, item: Item) -> Result<bool, Error> {
        let is_present = self.check(item);
        if is_present {
            self.layout.unmark(&mut self.bits, item);
        }
        Ok(is_present)
    }

    fn regions(&mut self, parts: usize) -> Vec<Region<'_>> {
        self.layout.regions(&mut self.bits, parts)
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        Ok(self)
    }
}

impl<L: Layout> Query for Bloom<L> {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        Ok(self.layout.check_all(&self.bits, batch, answers))
    }

    fn contains(&self, item: Item) -> Result<bool, Error> {
        Ok(self.check(item))
    }

    fn memory(&self) -> u64 {
        self.bits.bit_len()
    }

    fn fill(&self) -> Result<Option<Fill>, Error> {
        Ok(Some(self.layout.fill(&self.bits)))
    }

    fn arrays(&self) -> Vec<&BitArray> {
        vec![&self.bits]
    }
}
