//! RocksDB's whole-key filters: `FastLocalBloom`, and the legacy one that it replaced.

use super::common::{info, one_filter_for};
use super::leveldb::{self, LevelHash};
use crate::backends::cache_blocked::{self, LINE_BITS};
use crate::backends::prelude::*;
use crate::designs::{LastFilter, cut, keys_per_filter};
use crate::engine::rotated_step;

pub(crate) const CURRENT: Builtin = Builtin {
    info: Info {
        // Values of 100 bytes, in the default table files of 64 MiB.
        settings: &[keys_per_filter(500_000, "target_file_size_base")],
        integers_as: KeyType::Text,
        sizes: Sizes::ByBitsPerKey { whole: false },
        ..info("rocksdb", "RocksDB's FastLocalBloom: k bits in one cache line", RECIPE, ROCKSDB)
    },
    design: |order| {
        cut(order, LastFilter::FitsItsKeys, |one| {
            RECIPE.shaped(one, shape(one.request().n, millibits_per_key(one.request())?))
        })
    },
};

pub(crate) const LEGACY: Builtin = Builtin {
    info: Info {
        name: "rocksdb-legacy",
        about: "RocksDB's old filter: double hashing in one cache line, from a 32-bit hash",
        hashing: LEGACY_RECIPE.hashing,
        sizes: Sizes::ByBitsPerKey { whole: true },
        system: Some(OLD_ROCKSDB),
        ..CURRENT.info
    },
    design: |order| {
        cut(order, LastFilter::FitsItsKeys, |one| {
            let each = (millibits_per_key(one.request())? + 500) / 1000;
            let bits = one.request().n.max(1).saturating_mul(each).min(0xffff0000);
            let m = (bits.div_ceil(LINE_BITS) | 1) * LINE_BITS;
            LEGACY_RECIPE.shaped(one, Shape { m, k: leveldb::probes(each) })
        })
    },
};

pub(super) const ROCKSDB: System = System {
    version: "RocksDB 7.8.3, format_version 5",
    assumes: |settings| {
        let filters = one_filter_for("table file", settings);
        format!("{filters}, and sizes that are not rounded to the allocator's")
    },
    options: |order| table_options(order, "optimize_filters_for_memory=false"),
    lift_caps: |_| {},
};

const OLD_ROCKSDB: System = System {
    version: "RocksDB 7.8.3, format_version 4",
    assumes: |settings| one_filter_for("table file", settings) + ", and 64-byte cache lines",
    options: |order| table_options(order, "format_version=4"),
    ..ROCKSDB
};

pub(super) const RECIPE: Recipe = Recipe {
    hashing: Hashing::Own(Hash::of::<Xxh3Preview>()),
    lay_out: |site| {
        let lines = site.shape.m / LINE_BITS;
        site.scattered(FastLocal { lines })
    },
    ..cache_blocked::RECIPE
};

const LEGACY_RECIPE: Recipe = legacy_recipe::<LINE_BITS>();

/// Its lines are those of the machine that wrote it.
pub(super) const fn legacy_recipe<const LINE: u64>() -> Recipe {
    Recipe {
        hashing: Hashing::Own(Hash::of::<LevelHash<true>>()),
        geometry: Geometry { model: |_| Model::Blocked { block_bits: LINE }, ..RECIPE.geometry },
        lay_out: |site| {
            let lines = Modulo::new(site.shape.m / LINE);
            site.scattered(LegacyLocal::<LINE> { lines })
        },
        ..RECIPE
    }
}

pub(super) fn shape(n: u64, millibits: u64) -> Shape {
    let bytes = n.max(1).saturating_mul(millibits).div_ceil(8000).min(0xffffffc0);
    Shape { m: bytes.next_multiple_of(64) * 8, k: probes(millibits) }
}

fn table_options(order: &Order, other: &str) -> String {
    let bits = millibits_per_key(order.request()).unwrap_or_default() as f64 / 1000.0;
    format!("block_based_table_factory={{filter_policy=bloomfilter:{bits};{other}}}")
}

/// Below half a bit for each key, RocksDB builds no filter.
pub(super) fn millibits_per_key(request: Request) -> Result<u64, SizingError> {
    match request.bits_per_key()? {
        ..0.5 => Err(SizingError::BadSize),
        bits => Ok((bits.clamp(1.0, 100.0) * 1000.0 + 0.500001) as u64),
    }
}

pub(super) fn probes(millibits: u64) -> u32 {
    const UP_TO: [u64; 12] =
        [2080, 3580, 5100, 6640, 8300, 10070, 11720, 14001, 16050, 18300, 22001, 25501];
    match UP_TO.iter().position(|&limit| millibits <= limit) {
        Some(column) => column as u32 + 1,
        None if millibits > 50_000 => 24,
        None => ((millibits - 1) / 2000 - 1) as u32,
    }
}

/// RocksDB multiplies the hash by the golden ratio after each probe.
const POWERS: [u32; 64] = {
    let (mut powers, mut probe) = ([1u32; 64], 1);
    while probe < powers.len() {
        powers[probe] = powers[probe - 1].wrapping_mul(0x9e3779b9);
        probe += 1;
    }
    powers
};

#[derive(Clone, Copy)]
struct FastLocal {
    lines: u64,
}

impl Scheme for FastLocal {
    const STRIDED: bool = true;

    #[inline(always)]
    fn start(&self, digest: Digest, scale: impl Scale) -> Cursor {
        Cursor {
            value: scale.of(digest.first << 32, self.lines) * LINE_BITS,
            stride: digest.first >> 32,
        }
    }

    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, _scale: impl Scale) -> u64 {
        let within = (cursor.stride as u32).wrapping_mul(POWERS[round as usize % POWERS.len()]);
        cursor.value + u64::from(within >> 23)
    }
}

#[derive(Clone, Copy)]
struct LegacyLocal<const LINE: u64> {
    lines: Modulo,
}

impl<const LINE: u64> Scheme for LegacyLocal<LINE> {
    const STRIDED: bool = true;

    #[inline(always)]
    fn start(&self, digest: Digest, scale: impl Scale) -> Cursor {
        Cursor { value: self.lines.of(digest.first >> 32, scale) * LINE, stride: digest.first }
    }

    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, _scale: impl Scale) -> u64 {
        cursor.value + u64::from(rotated_step(cursor.stride as u32, round)) % LINE
    }
}

pub(super) struct Xxh3Preview;

impl Algorithm for Xxh3Preview {
    const NAME: &str = "xxph3";
    const ABOUT: &str = "the preview of XXH3 in xxHash 0.7.2, as RocksDB froze it";
    const LOOPS: bool = false;
    const SEEDED: bool = false;

    #[inline(always)]
    fn bytes(_seed: u64, key: &[u8]) -> Digest {
        // RocksDB's fork differs from the preview on the empty key alone.
        Digest::of_64(if key.is_empty() {
            0x5342c3010fe1dd04
        } else {
            twox_hash::xxh3::hash64(key)
        })
    }
}
