//! The Bloom filters that are fit for use in a program, and not only for measurement.

#![expect(private_bounds, reason = "the layouts are public only to be named by aliases")]

use std::fmt;

use bloomlab_keys::{Key, Keys};
use bloomlab_simd::SimdLevel;
use bloomlab_theory::{Request, Shape, Size};

use crate::bits::BitArray;
use crate::designs::Recipe;
use crate::engine::{Bloom, Layout, chunk_len};
use crate::error::Error;
use crate::filter::Filter;
use crate::hash::{DEFAULT_HASH, Hasher};
use crate::keyed::{for_each_batch, lookup};
use crate::traits::{Builder, Item};

const NEVER_FAILS: &str = "a Bloom filter takes and answers every key";

/// A layout that the library offers.
pub(crate) trait Offered: Layout {
    const RECIPE: Recipe;

    fn new(shape: Shape, simd: SimdLevel) -> Self;
}

/// A Bloom filter that hashes each key once, and places its bits by the layout `L`.
#[derive(Clone)]
pub struct Hashed<L> {
    hasher: Hasher,
    k: u32,
    bloom: Bloom<L>,
}

impl<L: Offered> Hashed<L> {
    /// The smallest filter whose false-positive rate with `n` keys is at most `rate`.
    ///
    /// It uses the default hash with a fixed seed. Where keys may be chosen to attack the filter,
    /// pass `siphash13` with a secret seed to [`Self::new`].
    pub fn with_rate(n: u64, rate: f64) -> Result<Self, Error> {
        Self::new(Request::new(n, Size::Rate(rate)), DEFAULT_HASH.with_seed(0))
    }

    /// A filter of any size, k and hash. A rate that the hash is too narrow for is an error.
    pub fn new(request: Request, hasher: Hasher) -> Result<Self, Error> {
        let (Recipe { geometry, .. }, floors) = (L::RECIPE, L::RECIPE.floors(hasher.hash()));
        let shape = geometry.shape_above(request, floors)?;
        if let Some(Size::Rate(rate)) = request.size
            && !floors.rate(geometry.formula(shape), request.n).reaches(rate)
        {
            let (bits, n) = (floors.hash_bits, request.n);
            let reason = format!("{bits} bits of hash cannot give {n} keys a rate of {rate:e}");
            return Err(Error::Unsupported(reason));
        }
        let bloom = Bloom { bits: BitArray::new(shape.m)?, layout: L::new(shape, hasher.simd) };
        Ok(Self { hasher, k: shape.k, bloom })
    }

    /// Adds a key, and says whether it already tested present.
    #[inline(always)]
    pub fn insert<'a>(&mut self, key: impl Into<Key<'a>>) -> bool {
        self.bloom.mark(self.item(key.into()))
    }

    /// Whether a key tests present.
    #[inline(always)]
    pub fn contains<'a>(&self, key: impl Into<Key<'a>>) -> bool {
        self.bloom.check(self.item(key.into()))
    }

    /// Its bits of memory and its k.
    pub fn shape(&self) -> Shape {
        Shape { m: self.bloom.bits.bit_len(), k: self.k }
    }

    /// The share of its positions that are set.
    pub fn fill(&self) -> f64 {
        self.bloom.layout.fill(&self.bloom.bits).share()
    }

    /// Its false-positive rate once it holds `n` keys, with the limits of its hash allowed for.
    pub fn expected_rate(&self, n: u64) -> f64 {
        let formula = L::RECIPE.geometry.formula(self.shape());
        L::RECIPE.floors(self.hasher.hash()).rate(formula, n).expected
    }

    /// Removes every key.
    pub fn clear(&mut self) {
        self.bloom.bits.reset();
    }

    /// Adds every key of `other`, which must have the same shape, hash and seed.
    pub fn union(&mut self, other: &Self) -> Result<(), Error> {
        if !self.is_like(other) {
            return Err(Error::Mismatch);
        }
        L::absorb(&mut self.bloom.bits, &other.bloom.bits);
        Ok(())
    }

    fn is_like(&self, other: &Self) -> bool {
        self.shape() == other.shape() && self.hasher == other.hasher
    }

    #[inline(always)]
    fn item<'a>(&self, key: Key<'a>) -> Item<'a> {
        Item { key, digest: self.hasher.digest(key) }
    }

    fn chunk_len(&self) -> usize {
        chunk_len(self.bloom.bits.as_bytes().len())
    }

    fn lookup(&self, keys: Keys, answers: Option<&mut [bool]>) -> u64 {
        lookup(&self.bloom, Some(&self.hasher), self.chunk_len(), keys, answers).expect(NEVER_FAILS)
    }
}

impl<L: Offered> Filter for Hashed<L> {
    #[inline(always)]
    fn insert(&mut self, key: Key) -> bool {
        Hashed::insert(self, key)
    }

    #[inline(always)]
    fn contains(&self, key: Key) -> bool {
        Hashed::contains(self, key)
    }

    fn insert_batch(&mut self, keys: Keys) {
        for_each_batch(Some(&self.hasher), self.chunk_len(), keys, &mut |_, batch| {
            self.bloom.add(batch, &mut Vec::new())
        })
        .expect(NEVER_FAILS);
    }

    fn contains_batch(&self, keys: Keys, answers: &mut [bool]) {
        self.lookup(keys, Some(answers));
    }

    fn count(&self, keys: Keys) -> u64 {
        self.lookup(keys, None)
    }

    fn erase(&mut self, key: Key) -> bool {
        self.bloom.remove(self.item(key)).expect(NEVER_FAILS)
    }

    fn bits(&self) -> Option<&BitArray> {
        Some(&self.bloom.bits)
    }

    fn ones(&self) -> Option<u64> {
        Some(self.bloom.layout.fill(&self.bloom.bits).ones)
    }
}

/// Filters are equal if they have the same shape, hash, seed and bits.
impl<L: Offered> PartialEq for Hashed<L> {
    fn eq(&self, other: &Self) -> bool {
        self.is_like(other) && self.bloom.bits == other.bloom.bits
    }
}

impl<L: Offered> Eq for Hashed<L> {}

/// Leaves out the seed, which may be a secret, and the bits, which may be billions.
impl<L: Offered> fmt::Debug for Hashed<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hashed")
            .field("shape", &self.shape())
            .field("hash", &self.hasher.hash().name)
            .field("fill", &self.fill())
            .finish_non_exhaustive()
    }
}
