//! The real systems' layouts over bits that those systems wrote.

use bloomlab_keys::Keys;
use bloomlab_theory::{Formula, double_hashing_excess, with_hash_floor};
use libm::{log1p, pow};
use xxhash_rust::xxh3::xxh3_64;

use super::rocksdb_ribbon::{self, Standard128};
use super::{guava, leveldb, parquet, redis, rocksdb, spark};
use crate::backends::prelude::*;
use crate::engine::{Ribbon, chunk_len};
use crate::hash::{DEFAULT_HASH, Digests, Hasher, Murmur128};
use crate::keyed;

/// Spark puts no limit on k, and its defaults can give 46,516. A damaged file can claim billions.
const MOST_PROBES: u32 = 1 << 16;

/// A sample of digests aims at this many positives, for a standard error of 1.6%.
const WANTED_HITS: f64 = 4096.0;
/// With fewer, it would be no better than the formula.
const FEWEST_HITS: f64 = 100.0;
const MOST_DIGESTS: f64 = (1 << 21) as f64;
/// A formula that is this close needs no sample.
const CLOSE_ENOUGH: f64 = 0.02;

/// How a real system placed keys, with the parameters that it stores beside its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "k is the number of bits that a key sets")]
pub enum StoredLayout {
    /// Parquet's split-block filter.
    Parquet,
    /// Guava's `MURMUR128_MITZ_64`.
    Guava { k: u32 },
    /// Guava's older `MURMUR128_MITZ_32`.
    GuavaMitz32 { k: u32 },
    /// Spark's V2, with its hash's seed.
    Spark { k: u32, seed: u32 },
    /// Spark's V1.
    SparkV1 { k: u32 },
    /// One of a LevelDB table's filters.
    LevelDb { k: u32 },
    /// RocksDB's `FastLocalBloom`.
    RocksDb { k: u32 },
    /// RocksDB's old filter, with the cache line of the machine that wrote it.
    RocksDbLegacy { k: u32, line_bytes: u32 },
    /// RocksDB's ribbon, with its seed and its blocks of 128 slots.
    RocksDbRibbon { seed: u8, blocks: u32 },
    /// One link of a RedisBloom chain.
    Redis { k: u32 },
}

/// An array that a real system wrote, under the code of the backend that reproduces that system.
///
/// ```
/// use bloomlab_filters::{Keys, SimdLevel, StoredArray, StoredLayout};
///
/// let full = StoredArray::new(StoredLayout::Parquet, &[0xff; 32], SimdLevel::best())?;
/// assert_eq!((full.rate(1.0), full.keys()), (1.0, None));
/// assert_eq!(full.lookup(Keys::Unsigned(&[1, 2, 3]), None)?, 3);
/// # Ok::<(), bloomlab_filters::Error>(())
/// ```
pub struct StoredArray {
    query: Box<dyn Query>,
    hasher: Hasher,
    family: Family,
}

/// What an array's rate follows from.
enum Family {
    Bloom { formula: Formula, floors: Floors, ones: u64, steps_in_a_line: bool },
    Ribbon { rate: f64 },
}

impl StoredArray {
    /// Bit j of the array is bit `j % 8` of byte `j / 8`.
    pub fn new(layout: StoredLayout, bytes: &[u8], simd: SimdLevel) -> Result<Self, Error> {
        use StoredLayout::*;
        let bits = BitArray::from_bytes(bytes)?;
        let (recipe, k) = match layout {
            Parquet => (parquet::RECIPE, 8),
            Guava { k } => (guava::RECIPE, k),
            GuavaMitz32 { k } => (MITZ_32, k),
            Spark { k, .. } => (spark::recipe::<true>(), k),
            SparkV1 { k } => (spark::recipe::<false>(), k),
            LevelDb { k } => (leveldb::RECIPE, k),
            RocksDb { k } => (rocksdb::RECIPE, k),
            RocksDbLegacy { k, line_bytes: 64 } => (rocksdb::legacy_recipe::<512>(), k),
            RocksDbLegacy { k, line_bytes: 128 } => (rocksdb::legacy_recipe::<1024>(), k),
            RocksDbLegacy { k, line_bytes: 256 } => (rocksdb::legacy_recipe::<2048>(), k),
            RocksDbLegacy { line_bytes, .. } => {
                return Err(unsupported(format!("a cache line of {line_bytes} bytes")));
            }
            Redis { k } => (redis::LINK, k),
            RocksDbRibbon { seed, blocks } => {
                let ribbon = Ribbon::over(bits, blocks.into(), Standard128::new(seed), simd)?;
                let family = Family::Ribbon { rate: ribbon.rate() };
                let hasher = Hasher::new(rocksdb_ribbon::HASH, 0, simd);
                return Ok(Self { query: Box::new(ribbon), hasher, family });
            }
        };
        let shape = Shape { m: bits.bit_len(), k };
        let formula = recipe.geometry.formula(shape);
        if shape.m == 0 || !shape.m.is_multiple_of(formula.model.block_bits().unwrap_or(1)) {
            return Err(unsupported("a filter that is not a whole number of blocks"));
        }
        if !(1..=MOST_PROBES).contains(&k) {
            return Err(unsupported(format!("a filter with k = {k}")));
        }
        let mut hash = recipe.hashing.digest(DEFAULT_HASH).expect("a system has its own hash");
        let seed = if let Spark { seed, .. } = layout { seed.into() } else { 0 };
        hash.seeded |= seed != 0;
        let family = Family::Bloom {
            formula,
            floors: recipe.floors(hash),
            ones: bits.ones(),
            steps_in_a_line: matches!(layout, RocksDbLegacy { .. }),
        };
        let job = Job { keys: 0, seed, simd };
        let site = Site { bits, inner: Vec::new(), shape, hash, is_modulo: false, job };
        let query = (recipe.lay_out)(site).finish()?;
        Ok(Self { query, hasher: Hasher::new(hash, seed, simd), family })
    }

    /// See [`Query::lookup`].
    pub fn lookup(&self, keys: Keys, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        let chunk_len = chunk_len(self.query.memory() as usize / 8);
        keyed::lookup(&*self.query, Some(&self.hasher), chunk_len, keys, answers)
    }

    /// About how many distinct keys it holds. A ribbon does not show that, nor does an array that
    /// has every bit set.
    pub fn keys(&self) -> Option<f64> {
        let Family::Bloom { formula, floors, ones, .. } = self.family else { return None };
        let formula = reached(formula, floors);
        let keys = || log1p(-(ones as f64) / formula.m as f64) / log1p(-formula.fill(1));
        (ones < formula.m).then(keys)
    }

    /// The share of absent keys that these very bits pass, if the hash mixes those keys well.
    ///
    /// That is worked out block by block, with the floor of the hash. Where double hashing matters
    /// too, a fixed sample of digests is asked. An array that answers only a `share` of a filter's
    /// lookups gets that share of the sample.
    pub fn rate(&self, share: f64) -> f64 {
        let (formula, floors, ones, steps_in_a_line) = match self.family {
            Family::Ribbon { rate } => return rate,
            Family::Bloom { formula, floors, ones, steps_in_a_line } => {
                (reached(formula, floors), floors, ones, steps_in_a_line)
            }
        };
        let Some(n) = self.keys().map(|keys| keys.ceil() as u64) else { return 1.0 };
        let bits = self.query.arrays()[0];
        let by_fill = (bits.rate_by_fill(formula))
            .unwrap_or_else(|| pow(ones as f64 / formula.m as f64, formula.k.into()));
        let least = with_hash_floor(by_fill, n, floors.deciding_bits(formula));
        let excess = if floors.double_hashing { double_hashing_excess(formula, n) } else { 0.0 };
        let expected = least + (1.0 - least) * excess;

        // A remainder of barely more bits than the array has is uneven.
        let is_uneven = formula.m > floors.reach / 8;
        let is_rough = steps_in_a_line || is_uneven || excess > CLOSE_ENOUGH * least;
        if is_rough && expected * MOST_DIGESTS >= FEWEST_HITS {
            self.sampled_rate(bits, (share * MOST_DIGESTS.min(WANTED_HITS / expected)) as usize + 1)
        } else {
            expected
        }
    }

    /// The digests follow from the bits, so that they differ between arrays but not between runs.
    fn sampled_rate(&self, bits: &BitArray, count: usize) -> f64 {
        const CHUNK: usize = 1024;
        let bytes = bits.as_bytes();
        let mut counter = xxh3_64(&bytes[..bytes.len().min(256)]);
        let is_narrow = self.hasher.hash().bits == 32;
        let mut draw = || {
            counter = counter.wrapping_add(1);
            let word = xxh3_64(&counter.to_le_bytes());
            if is_narrow { Digest::of_32(word as u32).first } else { word }
        };
        let mut hits = 0;
        for start in (0..count).step_by(CHUNK) {
            let len = CHUNK.min(count - start);
            let lens = [len, if self.hasher.is_wide() { len } else { 0 }];
            let [first, second] = lens.map(|len| (0..len).map(|_| draw()).collect::<Vec<_>>());
            let digests = Digests { first: &first, second: &second };
            hits += self.query.lookup(digests.into(), None).expect("an array always answers");
        }
        hits as f64 / count as f64
    }
}

/// The part of an array that positions can fall in.
fn reached(formula: Formula, floors: Floors) -> Formula {
    Formula { m: formula.m.min(floors.reach), ..formula }
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("{what} is not supported"))
}

/// Spark took its first scheme from this strategy of Guava's, and changed only the hash.
const MITZ_32: Recipe =
    Recipe { hashing: Hashing::Own(Hash::of::<LowHalfFirst>()), ..spark::recipe::<false>() };

struct LowHalfFirst;

impl Algorithm for LowHalfFirst {
    const NAME: &str = "guava-mitz32";
    const ABOUT: &str = "the first 64 bits of MurmurHash3 128, as two ints";
    const SEEDED: bool = false;

    #[inline(always)]
    fn bytes(_seed: u64, key: &[u8]) -> Digest {
        Digest::of_64(Murmur128::bytes(0, key).first.rotate_left(32))
    }
}
