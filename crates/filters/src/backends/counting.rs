//! A Bloom filter of 4-bit counters, from which keys can be removed.

use bloomlab_keys::Key;

use super::standard::Remixed;
use crate::engine::{Cursor, PREFETCH_AHEAD, Rounds, Scale, Scheme};
use crate::raw::prefetch;
use crate::{
    BitArray, Builtin, Digest, Digests, Erasing, Error, Filter, Geometry, Hashed, Info, Layout,
    Shape, SimdLevel, SoundLayout,
};

const COUNTER_BITS: u64 = 4;

/// A counter that gets here stays here, since it no longer knows how many keys it stands for.
const STUCK: u64 = 15;

/// A filter that supports removal, in four times the memory of a [`StandardFilter`](crate::StandardFilter).
pub type CountingFilter = Hashed<Counters>;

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
        ..Info::new("counting", "4-bit saturating counters, so deletion is safe; m bits hold m/4")
    },
    geometry: Geometry { cell_bits: COUNTER_BITS, ..Geometry::WHOLE_ARRAY },
    sizing: None,
    build: |spec| Ok(Hashed::boxed(spec.hasher(), Counters::new(spec.shape, spec.simd)?)),
};

/// The layout of [`CountingFilter`].
pub struct Counters {
    array: BitArray,
    rounds: Rounds<CounterStarts>,
}

/// The first bit of each of a key's counters.
#[derive(Clone, Copy)]
struct CounterStarts(Remixed);

impl Scheme for CounterStarts {
    const CELL_MASK: u64 = STUCK;

    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, round: u32, scale: impl Scale) -> u64 {
        self.0.position(cursor, round, scale) * COUNTER_BITS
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

impl Layout for Counters {
    fn insert(&mut self, digest: Digest) -> bool {
        let present = self.contains(digest);
        self.rounds.of(digest).for_each(|position| add(&mut self.array.words, position, 1));
        present
    }

    fn contains(&self, digest: Digest) -> bool {
        self.rounds.all_set(&self.array, digest)
    }

    fn insert_batch(&mut self, digests: Digests) {
        let words = &mut *self.array.words;
        self.rounds.for_each_position(digests, |positions| {
            for (at, &position) in positions.iter().enumerate() {
                let ahead = positions.get(at + PREFETCH_AHEAD).unwrap_or(&position);
                prefetch(words, (ahead / 64) as usize);
                add(words, position, 1);
            }
        });
    }

    fn lookup(&self, digests: Digests, answers: Option<&mut [bool]>) -> u64 {
        self.rounds.lookup(&self.array, digests, answers)
    }

    fn erase(&mut self, digest: Digest) -> bool {
        for position in self.rounds.of(digest) {
            if (1..STUCK).contains(&counter(&self.array.words, position)) {
                self.array.words[(position / 64) as usize] -= 1 << (position % 64);
            }
        }
        true
    }

    fn bits(&self) -> Option<&BitArray> {
        None
    }

    fn ones(&self) -> Option<u64> {
        let nonzero =
            |word: &u64| (word | word >> 1 | word >> 2 | word >> 3) & 0x1111_1111_1111_1111;
        Some(self.array.words.iter().map(|word| u64::from(nonzero(word).count_ones())).sum())
    }
}

impl SoundLayout for Counters {
    const GEOMETRY: Geometry = BACKEND.geometry;

    fn new(Shape { m, k }: Shape, simd: SimdLevel) -> Result<Self, Error> {
        let scheme = CounterStarts(Remixed { range: m / COUNTER_BITS });
        Ok(Self { array: BitArray::new(m)?, rounds: Rounds { scheme, k, m, simd } })
    }

    fn shape(&self) -> Shape {
        Shape { m: self.rounds.m, k: self.rounds.k }
    }

    fn clear(&mut self) {
        self.array.reset();
    }

    fn absorb(&mut self, other: &Self) {
        for position in (0..self.rounds.m).step_by(COUNTER_BITS as usize) {
            add(&mut self.array.words, position, counter(&other.array.words, position));
        }
    }
}
