//! The engine for layouts whose k bits are each set and tested on their own.

use std::ops::Range;

use bloomlab_keys::Keys;
use bloomlab_simd::SimdLevel;
use bloomlab_theory::Shape;

use super::bloom::{Layout, windows};
use super::kernels::CHUNK;
use super::nest::{Nested, Nesting};
use super::rounds::{INDICES, Rounds};
use super::scheme::Scheme;
use crate::bits::BitArray;
use crate::hash::{Digest, Digests};
use crate::raw::{outgrows_cache, prefetch};
use crate::traits::{Batch, Item, Region};

impl<P: Scheme + 'static> Layout for Rounds<P> {
    #[inline(always)]
    fn mark(&self, bits: &mut BitArray, item: Item) -> bool {
        self.set_all(bits, item.digest)
    }

    #[inline(always)]
    fn check(&self, bits: &BitArray, item: Item) -> bool {
        self.all_set(bits, item.digest)
    }

    #[inline(always)]
    fn approach(&self, bits: &BitArray, item: Item) {
        if outgrows_cache(&bits.words) {
            self.of(item.digest).for_each(|at| prefetch(&bits.words, (at / 64) as usize));
        }
    }

    fn unmark(&self, bits: &mut BitArray, item: Item) {
        self.of(item.digest).for_each(|position| bits.clear(position));
    }

    fn mark_all(&self, bits: &mut BitArray, batch: Batch) {
        self.set_bits(&mut bits.whole(), batch.digests);
    }

    fn check_all(&self, bits: &BitArray, batch: Batch, answers: Option<&mut [bool]>) -> u64 {
        self.lookup(bits, batch.digests, answers)
    }

    fn regions<'a>(&'a self, bits: &'a mut BitArray, parts: usize) -> Vec<Region<'a>> {
        windows(bits, parts, 8, |window, batch| self.set_bits(window, batch.digests))
    }
}

impl<P: Scheme + 'static> Nesting for Rounds<P> {
    fn probes(&self, probes: Range<u32>) -> Self {
        self.only(probes)
    }

    fn count_each(&self, filters: &[Nested], batch: Batch) -> Vec<u64> {
        self.count_nested(filters, batch.digests)
    }
}

/// A rule that needs the key itself for every probe.
pub(crate) trait KeyScheme: Clone + Send + Sync + 'static {
    /// The scheme for these keys. It takes a key's index among them in place of a digest.
    fn over<'a>(&'a self, keys: Keys<'a>) -> impl Scheme + 'a;
}

/// A [`KeyScheme`] run for k rounds.
#[derive(Clone)]
pub(crate) struct KeyRounds<R> {
    rule: R,
    shape: Shape,
    /// The first of its probes.
    first: u32,
    simd: SimdLevel,
}

impl<R: KeyScheme> KeyRounds<R> {
    pub(crate) fn new(rule: R, shape: Shape, simd: SimdLevel) -> Self {
        Self { rule, shape, first: 0, simd }
    }

    fn over<'a>(&'a self, keys: Keys<'a>) -> Rounds<impl Scheme + 'a> {
        Rounds::new(self.rule.over(keys), self.shape, self.simd).only(self.first..self.shape.k)
    }
}

impl<R: KeyScheme> Nesting for KeyRounds<R> {
    fn probes(&self, probes: Range<u32>) -> Self {
        Self { shape: Shape { k: probes.end, ..self.shape }, first: probes.start, ..self.clone() }
    }

    fn count_each(&self, filters: &[Nested], batch: Batch) -> Vec<u64> {
        let mut counts = vec![0; filters.len()];
        for chunk in batch.keys.chunks(CHUNK) {
            let found = self.over(chunk).count_nested(filters, indices(chunk));
            counts.iter_mut().zip(found).for_each(|(count, found)| *count += found);
        }
        counts
    }
}

/// The index of the only key of a batch, as a digest.
const FIRST: Digest = Digest::of_64(0);

impl<R: KeyScheme> Layout for KeyRounds<R> {
    fn mark(&self, bits: &mut BitArray, item: Item) -> bool {
        item.as_batch(|one| self.over(one.keys).set_all(bits, FIRST))
    }

    fn check(&self, bits: &BitArray, item: Item) -> bool {
        item.as_batch(|one| self.over(one.keys).of(FIRST).all(|position| bits.get(position)))
    }

    fn unmark(&self, bits: &mut BitArray, item: Item) {
        item.as_batch(|one| self.over(one.keys).of(FIRST).for_each(|at| bits.clear(at)));
    }

    fn mark_all(&self, bits: &mut BitArray, batch: Batch) {
        for chunk in batch.keys.chunks(CHUNK) {
            self.over(chunk).set_bits(&mut bits.whole(), indices(chunk));
        }
    }

    fn check_all(&self, bits: &BitArray, batch: Batch, answers: Option<&mut [bool]>) -> u64 {
        let mut answers = answers.map(|all| all.chunks_mut(CHUNK));
        let count = |chunk| {
            self.over(chunk).lookup(bits, indices(chunk), answers.as_mut().and_then(Iterator::next))
        };
        batch.keys.chunks(CHUNK).map(count).sum()
    }
}

fn indices(chunk: Keys) -> Digests<'static> {
    Digests { first: &INDICES[..chunk.len()], second: &[] }
}
