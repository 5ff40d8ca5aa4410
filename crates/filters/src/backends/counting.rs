//! A Bloom filter of 4-bit counters, from which keys can be removed.

use std::ops::Range;

use bloomlab_keys::Key;

use super::prelude::*;
use crate::engine::{Nested, Nesting, Rounds, Scaled};
use crate::filter::Filter;
use crate::library::{Hashed, Offered};
use crate::raw::{PREFETCH_AHEAD, prefetch};

const COUNTER_BITS: u64 = 4;

/// A counter that gets here stays here, since it no longer knows how many keys it stands for.
const STUCK: u64 = 15;

/// A filter that supports removal, in four times the memory of a [`StandardFilter`](crate::StandardFilter).
pub type CountingFilter = Hashed<Counters<Scaled>>;

impl CountingFilter {
    /// Removes a key, and says whether it tested present.
    ///
    /// Remove only keys that were inserted: removing a false positive can lose other keys.
    pub fn remove<'a>(&mut self, key: impl Into<Key<'a>>) -> bool {
        self.erase(key.into())
    }
}

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        erasing: Erasing::Safe,
        gives_up: Some("it may delete only members"),
        is_advised: true,
        ..layout("counting", "4-bit saturating counters, so deletion is safe; m bits hold m/4")
    },
    design: |order| RECIPE.design(order),
};

const RECIPE: Recipe = Recipe {
    geometry: Geometry { cell_bits: COUNTER_BITS, ..Geometry::WHOLE_ARRAY },
    ..Recipe::nesting(|site| {
        let (shape, simd) = (site.shape, site.job.simd);
        by_index!(site, shape.m / COUNTER_BITS, index => {
            site.nesting(Counters(Rounds::new(CounterStarts(index), shape, simd)))
        })
    })
};

/// The layout of [`CountingFilter`].
#[derive(Clone)]
pub struct Counters<I>(Rounds<CounterStarts<I>>);

/// The first bit of each of a key's counters.
#[derive(Clone, Copy)]
struct CounterStarts<I>(I);

impl<I: Index> Scheme for CounterStarts<I> {
    const CELL_MASK: u64 = STUCK;

    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64 {
        self.0.remixed(cursor.value, round, scale) * COUNTER_BITS
    }
}

#[inline(always)]
fn counter(words: &[u64], position: u64) -> u64 {
    words[(position / 64) as usize] >> (position % 64) & STUCK
}

#[inline(always)]
fn add(words: &mut [u64], position: u64, amount: u64) {
    let room = STUCK - counter(words, position);
    words[(position / 64) as usize] += amount.min(room) << (position % 64);
}

impl<I: Index> Layout for Counters<I> {
    fn mark(&self, bits: &mut BitArray, item: Item) -> bool {
        let was_present = self.check(bits, item);
        self.0.of(item.digest).for_each(|position| add(&mut bits.words, position, 1));
        was_present
    }

    fn check(&self, bits: &BitArray, item: Item) -> bool {
        self.0.check(bits, item)
    }

    fn unmark(&self, bits: &mut BitArray, item: Item) {
        for position in self.0.of(item.digest) {
            if (1..STUCK).contains(&counter(&bits.words, position)) {
                bits.words[(position / 64) as usize] -= 1 << (position % 64);
            }
        }
    }

    fn mark_all(&self, bits: &mut BitArray, batch: Batch) {
        let words = &mut *bits.words;
        self.0.for_each_position(batch.digests, |positions| {
            for (at, &position) in positions.iter().enumerate() {
                let ahead = positions.get(at + PREFETCH_AHEAD).unwrap_or(&position);
                prefetch(words, (ahead / 64) as usize);
                add(words, position, 1);
            }
        });
    }

    fn check_all(&self, bits: &BitArray, batch: Batch, answers: Option<&mut [bool]>) -> u64 {
        self.0.check_all(bits, batch, answers)
    }

    fn fill(&self, bits: &BitArray) -> Fill {
        let nonzero =
            |word: &u64| (word | word >> 1 | word >> 2 | word >> 3) & 0x1111_1111_1111_1111;
        let ones = bits.words.iter().map(|word| u64::from(nonzero(word).count_ones())).sum();
        Fill { ones, positions: bits.bit_len() / COUNTER_BITS }
    }

    fn absorb(bits: &mut BitArray, other: &BitArray) {
        const TOPS: u64 = 0x8888_8888_8888_8888;
        for (word, &more) in bits.words.iter_mut().zip(other.words.iter()) {
            // Sixteen sums at once: of the low three bits first, so that none carries into the next.
            let low = (*word & !TOPS) + (more & !TOPS);
            let overflows = (*word & more | (*word | more) & low) & TOPS;
            *word = (low ^ (*word ^ more) & TOPS) | ((overflows >> 3) * STUCK);
        }
    }
}

impl<I: Index> Nesting for Counters<I> {
    fn probes(&self, probes: Range<u32>) -> Self {
        Self(self.0.probes(probes))
    }

    fn count_each(&self, filters: &[Nested], batch: Batch) -> Vec<u64> {
        self.0.count_each(filters, batch)
    }
}

impl Offered for Counters<Scaled> {
    const RECIPE: Recipe = RECIPE;

    fn new(shape: Shape, simd: SimdLevel) -> Self {
        Self(Rounds::new(CounterStarts(Scaled(shape.m / COUNTER_BITS)), shape, simd))
    }
}
