//! A filter made of a hash and a layout.

use std::cell::RefCell;

use bloomlab_keys::{Key, Keys};
use bloomlab_theory::{Geometry, Request, Shape, Size};

use crate::engine::{CHUNK, LONG_CHUNK, chunk_len};
use crate::{BitArray, DEFAULT_HASH, Digests, Error, Filter, Hasher, Layout, SimdLevel};

thread_local! {
    static DIGESTS: RefCell<[Vec<u64>; 2]> = RefCell::new([vec![0; LONG_CHUNK], vec![0; LONG_CHUNK]]);
}

/// A layout that is fit for use in a program, and not only for measurement.
pub trait SoundLayout: Layout + Sized {
    /// The sizes that it comes in.
    const GEOMETRY: Geometry;

    /// An empty layout of a shape that came from [`Self::GEOMETRY`].
    fn new(shape: Shape, simd: SimdLevel) -> Result<Self, Error>;

    /// Its size.
    fn shape(&self) -> Shape;

    /// Empties it.
    fn clear(&mut self);

    /// Adds all that a layout of the same shape holds.
    fn absorb(&mut self, other: &Self);
}

/// A filter that hashes each key once and hands the digest to a layout.
pub struct Hashed<L> {
    hasher: Hasher,
    pub(crate) layout: L,
}

impl<L: SoundLayout> Hashed<L> {
    /// The smallest filter whose exact false-positive rate with `n` keys is at most `rate`.
    ///
    /// It uses the default hash with a fixed seed. Where keys may be chosen to attack the filter,
    /// pass `siphash13` with a secret seed to [`Self::new`].
    pub fn with_rate(n: u64, rate: f64) -> Result<Self, Error> {
        Self::new(Request::new(n, Size::Rate(rate)), DEFAULT_HASH.with_seed(0))
    }

    /// A filter of any size, k and hash.
    pub fn new(request: Request, hasher: Hasher) -> Result<Self, Error> {
        Ok(Self { hasher, layout: L::new(L::GEOMETRY.shape(request)?, hasher.simd)? })
    }

    /// Its bits of memory and its k.
    pub fn shape(&self) -> Shape {
        self.layout.shape()
    }

    /// The share of its positions that are set.
    pub fn fill(&self) -> f64 {
        self.layout.ones().unwrap_or(0) as f64 / L::GEOMETRY.formula(self.shape()).m as f64
    }

    /// Its exact false-positive rate once it holds `n` keys.
    pub fn expected_rate(&self, n: u64) -> f64 {
        L::GEOMETRY.formula(self.shape()).rate(n)
    }

    /// Removes every key.
    pub fn clear(&mut self) {
        self.layout.clear();
    }

    /// Adds every key of `other`, which must have the same shape, hash and seed.
    pub fn union(&mut self, other: &Self) -> Result<(), Error> {
        if self.shape() != other.shape() || self.hasher != other.hasher {
            return Err(Error::Mismatch);
        }
        self.layout.absorb(&other.layout);
        Ok(())
    }
}

impl<L: Layout> Hashed<L> {
    pub(crate) fn boxed(hasher: Hasher, layout: L) -> Box<dyn Filter>
    where
        L: 'static,
    {
        Box::new(Self { hasher, layout })
    }

    fn chunk_len(&self) -> usize {
        self.layout.bits().map_or(CHUNK, |bits| chunk_len(&bits.words))
    }

    /// Adds a key, and says whether it already tested present.
    #[inline(always)]
    pub fn insert<'a>(&mut self, key: impl Into<Key<'a>>) -> bool {
        self.layout.insert(self.hasher.digest(key.into()))
    }

    /// Whether a key tests present.
    #[inline(always)]
    pub fn contains<'a>(&self, key: impl Into<Key<'a>>) -> bool {
        self.layout.contains(self.hasher.digest(key.into()))
    }
}

impl<L: Layout> Filter for Hashed<L> {
    fn insert(&mut self, key: Key) -> bool {
        Hashed::insert(self, key)
    }

    fn contains(&self, key: Key) -> bool {
        Hashed::contains(self, key)
    }

    fn insert_batch(&mut self, keys: Keys) {
        for_each_chunk(&self.hasher, self.chunk_len(), keys, &mut |_, digests| {
            self.layout.insert_batch(digests)
        });
    }

    fn contains_batch(&self, keys: Keys, answers: &mut [bool]) {
        assert_eq!(keys.len(), answers.len(), "one answer for each key");
        for_each_chunk(&self.hasher, self.chunk_len(), keys, &mut |start, digests| {
            self.layout.lookup(digests, Some(&mut answers[start..][..digests.first.len()]));
        });
    }

    fn count(&self, keys: Keys) -> u64 {
        let mut present = 0;
        for_each_chunk(&self.hasher, self.chunk_len(), keys, &mut |_, digests| {
            present += self.layout.lookup(digests, None);
        });
        present
    }

    fn erase(&mut self, key: Key) -> bool {
        let digest = self.hasher.digest(key);
        self.layout.contains(digest) && self.layout.erase(digest)
    }

    fn bits(&self) -> Option<&BitArray> {
        self.layout.bits()
    }

    fn ones(&self) -> Option<u64> {
        self.layout.ones()
    }

    fn status(&self) -> Result<(), Error> {
        self.layout.status()
    }

    fn layout(&self) -> Option<&dyn Layout> {
        Some(&self.layout)
    }

    fn layout_mut(&mut self) -> Option<&mut dyn Layout> {
        Some(&mut self.layout)
    }
}

/// Hashes the keys a chunk at a time, and passes on each chunk's first index and digests.
fn for_each_chunk(hasher: &Hasher, size: usize, keys: Keys, visit: &mut dyn FnMut(usize, Digests)) {
    DIGESTS.with_borrow_mut(|[first, second]| {
        for (number, chunk) in keys.chunks(size).enumerate() {
            hasher.digest_batch(chunk, first, second);
            let second = if hasher.is_wide() { &second[..chunk.len()] } else { &[] };
            visit(number * size, Digests { first: &first[..chunk.len()], second });
        }
    });
}
