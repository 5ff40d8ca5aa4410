//! RocksDB's whole-key filters: `FastLocalBloom`, and the legacy one that it replaced.

use super::leveldb::{self, LevelHash};
use super::{bits_per_key, info};
use crate::backends::cache_blocked::{self, LINE_BITS};
use crate::engine::{Cursor, Modulus, Scale, Scatter, Scheme};
use crate::hash::{Algorithm, Input};
use crate::{Builtin, Digest, Hash, Info, Limits, Request, Shape, Sizes, SizingError};

const HASH: Hash = Hash::of::<Xxh3Preview>();
const LEGACY_HASH: Hash = Hash::of::<LevelHash<true>>();

pub(crate) const CURRENT: Builtin = Builtin {
    info: Info {
        sizes: Sizes::ByBitsPerKey { whole: false },
        limits: Limits::BLOCKED,
        caveat: Some(
            "This is with optimize_filters_for_memory off. It is on by default since RocksDB 9.2, \
             and then a filter's size also depends on the allocator. RocksDB takes bits per key, \
             so a target rate p becomes −ln p / ln² 2 of them: enough only without blocks.",
        ),
        ..info(
            "rocksdb",
            "RocksDB's FastLocalBloom: k bits in one cache line",
            HASH,
            "RocksDB 7.8.3, format_version 5",
        )
    },
    geometry: cache_blocked::BACKEND.geometry,
    sizing: Some(|request| {
        let millibits = millibits_per_key(request)?;
        let bytes = request.n.max(1).saturating_mul(millibits).div_ceil(8000).min(0xffffffc0);
        Ok(Shape { m: bytes.next_multiple_of(64) * 8, k: probes(millibits) })
    }),
    build: |spec| {
        Scatter::filter(
            FastLocal { lines: spec.shape.m / LINE_BITS },
            spec.shape,
            spec.own_hasher(HASH),
        )
    },
};

pub(crate) const LEGACY: Builtin = Builtin {
    info: Info {
        sizes: Sizes::ByBitsPerKey { whole: true },
        limits: Limits::NONE,
        caveat: Some(
            "This assumes 64-byte cache lines, as on x86-64. A target rate becomes bits per key \
 as for rocksdb.",
        ),
        ..info(
            "rocksdb-legacy",
            "RocksDB's old filter: double hashing in one cache line, from a 32-bit hash",
            LEGACY_HASH,
            "RocksDB 7.8.3, format_version 4",
        )
    },
    sizing: Some(|request| {
        let each = (millibits_per_key(request)? + 500) / 1000;
        let lines = request.n.max(1).saturating_mul(each).min(0xffff0000).div_ceil(LINE_BITS) | 1;
        Ok(Shape { m: lines * LINE_BITS, k: leveldb::probes(each) })
    }),
    build: |spec| {
        let lines = Modulus::new(spec.shape.m / LINE_BITS);
        Scatter::filter(LegacyLocal { lines }, spec.shape, spec.own_hasher(LEGACY_HASH))
    },
    ..CURRENT
};

/// Below half a bit for each key, RocksDB builds no filter.
fn millibits_per_key(request: Request) -> Result<u64, SizingError> {
    match bits_per_key(request)? {
        ..0.5 => Err(SizingError::BadSize),
        bits => Ok((bits.clamp(1.0, 100.0) * 1000.0 + 0.500001) as u64),
    }
}

fn probes(millibits: u64) -> u32 {
    const UP_TO: [u64; 12] =
        [2080, 3580, 5100, 6640, 8300, 10070, 11720, 14001, 16050, 18300, 22001, 25501];
    match UP_TO.iter().position(|&limit| millibits <= limit) {
        Some(column) => column as u32 + 1,
        None if millibits > 50_000 => 24,
        None => ((millibits - 1) / 2000 - 1) as u32,
    }
}

#[derive(Clone, Copy)]
struct FastLocal {
    lines: u64,
}

impl Scheme for FastLocal {
    const STRIDED: bool = true;

    #[inline(always)]
    fn start(&self, digest: Digest, scale: impl Scale) -> Cursor {
        Cursor {
            value: scale(digest.first << 32, self.lines) * LINE_BITS,
            stride: digest.first >> 32,
        }
    }

    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, _round: u32, _scale: impl Scale) -> u64 {
        let within = cursor.stride as u32;
        cursor.stride = within.wrapping_mul(0x9e3779b9).into();
        cursor.value + u64::from(within >> 23)
    }
}

#[derive(Clone, Copy)]
struct LegacyLocal {
    lines: Modulus,
}

impl Scheme for LegacyLocal {
    const STRIDED: bool = true;

    #[inline(always)]
    fn start(&self, digest: Digest, _scale: impl Scale) -> Cursor {
        Cursor { value: self.lines.reduce(digest.first >> 32) * LINE_BITS, stride: digest.first }
    }

    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, round: u32, _scale: impl Scale) -> u64 {
        cursor.value + u64::from(leveldb::step(cursor.stride as u32, round)) % LINE_BITS
    }
}

struct Xxh3Preview;

impl Algorithm for Xxh3Preview {
    const NAME: &str = "xxph3";
    const ABOUT: &str = "the preview of XXH3 in xxHash 0.7.2, as RocksDB froze it";
    const SEEDED: bool = false;
    const INPUT: Input = Input::Text;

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
