//! Filters that differ only in k, built and asked together.
//!
//! Where a key's first probes do not depend on k, the array for a larger k is that for a smaller one
//! with more probes set. So each probe is set and read back once for all of them, and an absent key
//! that the fullest array rejects is put to no other.

use std::ops::Range;

use itertools::Itertools;

use super::bloom::{Bloom, Layout};
use crate::bits::BitArray;
use crate::error::Error;
use crate::traits::{Batch, Builder, Fill, Query, Region};

/// Keys that show whether a batch is likely to be all members.
const GLANCE: usize = 64;

/// A finished filter of a nest: its k, and its array.
pub(crate) type Nested<'a> = (u32, &'a BitArray);

/// A layout whose probes do not depend on how many there are.
pub(crate) trait Nesting: Layout {
    /// The same with only these probes.
    fn probes(&self, probes: Range<u32>) -> Self;

    /// How many keys each filter passes. They come fewest probes first.
    fn count_each(&self, filters: &[Nested], batch: Batch) -> Vec<u64> {
        filters.iter().map(|&(k, bits)| self.probes(0..k).check_all(bits, batch, None)).collect()
    }
}

/// One filter, and the probes that the filter before it lacks.
struct Layer<L> {
    k: u32,
    filter: Bloom<L>,
    own: L,
}

/// Until it is finished, each array has only its layer's own probes.
pub(crate) struct Nest<L>(Vec<Layer<L>>);

impl<L: Nesting> Nest<L> {
    /// `arrays` are empty, and come fewest probes first.
    pub(crate) fn new(layout: L, arrays: impl Iterator<Item = (u32, BitArray)>) -> Self {
        let layer = |before: &mut u32, (k, bits)| {
            let own = layout.probes(std::mem::replace(before, k)..k);
            Some(Layer { k, filter: Bloom { bits, layout: layout.probes(0..k) }, own })
        };
        Self(arrays.scan(0, layer).collect())
    }

    fn outermost(&self) -> &Bloom<L> {
        &self.0[self.0.len() - 1].filter
    }

    /// Each array has all the bits of the one before, so only its own probes are left to read.
    fn has_all(&self, batch: Batch) -> bool {
        let passes = |batch: Batch| {
            let has = |it: &Layer<L>| it.own.check_all(&it.filter.bits, batch, None);
            self.0.iter().all(|layer| has(layer) == batch.len() as u64)
        };
        passes(batch.slice(0..GLANCE)) && passes(batch.slice(GLANCE..batch.len()))
    }
}

impl<L: Nesting> Builder for Nest<L> {
    fn add(&mut self, batch: Batch, _refused: &mut Vec<usize>) -> Result<(), Error> {
        self.0.iter_mut().for_each(|layer| layer.own.mark_all(&mut layer.filter.bits, batch));
        Ok(())
    }

    fn regions(&mut self, parts: usize) -> Vec<Region<'_>> {
        let each = parts.div_ceil(self.0.len());
        self.0.iter_mut().flat_map(|it| it.own.regions(&mut it.filter.bits, each)).collect()
    }

    fn finish(mut self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        for place in 1..self.0.len() {
            let (inner, outer) = self.0.split_at_mut(place);
            L::absorb(&mut outer[0].filter.bits, &inner[place - 1].filter.bits);
        }
        Ok(self)
    }
}

impl<L: Nesting> Query for Nest<L> {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        self.outermost().lookup(batch, answers)
    }

    fn memory(&self) -> u64 {
        self.outermost().memory()
    }

    fn fill(&self) -> Result<Option<Fill>, Error> {
        self.outermost().fill()
    }

    fn arrays(&self) -> Vec<&BitArray> {
        self.outermost().arrays()
    }

    fn inner(&self) -> Vec<&dyn Query> {
        self.0[..self.0.len() - 1].iter().map(|layer| &layer.filter as _).collect()
    }

    fn count_each(&self, batch: Batch, ends: &[usize]) -> Result<Vec<u64>, Error> {
        if self.has_all(batch) {
            return Ok(ends.iter().map(|&end| end as u64).collect());
        }
        let mut counts = vec![0; ends.len()];
        for (start, end) in ends.iter().copied().chain([0]).sorted().dedup().tuple_windows() {
            let asked = || ends.iter().positions(|&own| own >= end);
            let filters = asked().map(|at| (self.0[at].k, &self.0[at].filter.bits)).collect_vec();
            let found = self.outermost().layout.count_each(&filters, batch.slice(start..end));
            asked().zip(found).for_each(|(at, found)| counts[at] += found);
        }
        Ok(counts)
    }
}
