//! LevelDB's `BloomFilterPolicy`.

use super::{bits_per_key, info};
use crate::engine::{Cursor, Modulus, Scale, Scatter, Scheme};
use crate::hash::{Algorithm, Input};
use crate::{Builtin, Digest, Geometry, Hash, Info, Limits, Shape, Sizes};

const HASH: Hash = Hash::of::<LevelHash<false>>();

pub(crate) const BACKEND: Builtin = Builtin {
    info: Info {
        sizes: Sizes::ByBitsPerKey { whole: true },
        limits: Limits { reach: 1 << 32, ..Limits::DOUBLE_HASHING },
        caveat: Some(
            "This is one filter over all n keys. A LevelDB table has one for every 2 KiB of data. \
             LevelDB takes bits per key, so a target rate p becomes −ln p / ln² 2 of them, rounded up.",
        ),
        ..info(
            "leveldb",
            "LevelDB's filter: double hashing from one 32-bit hash",
            HASH,
            "LevelDB 1.23",
        )
    },
    geometry: Geometry::WHOLE_ARRAY,
    sizing: Some(|request| {
        let each = bits_per_key(request)?.ceil().min(f64::from(i32::MAX)) as u64;
        let bits = request.n.saturating_mul(each).clamp(64, 1 << 62);
        Ok(Shape { m: bits.next_multiple_of(8), k: probes(each) })
    }),
    build: |spec| {
        Scatter::filter(RotatedSteps(Modulus::new(spec.shape.m)), spec.shape, spec.own_hasher(HASH))
    },
};

pub(super) fn probes(bits_per_key: u64) -> u32 {
    ((bits_per_key as f64 * 0.69) as u32).clamp(1, 30)
}

/// The hash plus `round` times its own rotation.
#[inline(always)]
pub(super) fn step(hash: u32, round: u32) -> u32 {
    hash.wrapping_add(hash.rotate_right(17).wrapping_mul(round))
}

#[derive(Clone, Copy)]
struct RotatedSteps(Modulus);

impl Scheme for RotatedSteps {
    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, round: u32, _scale: impl Scale) -> u64 {
        self.0.reduce(step(cursor.value as u32, round).into())
    }
}

/// LevelDB's hash. RocksDB forked it while trailing bytes were still read as signed.
pub(super) struct LevelHash<const SIGNED_TAIL: bool>;

impl<const SIGNED_TAIL: bool> Algorithm for LevelHash<SIGNED_TAIL> {
    const NAME: &str = if SIGNED_TAIL { "rocksdb-legacy-hash" } else { "leveldb-hash" };
    const ABOUT: &str = "a 32-bit relative of MurmurHash1";
    const BITS: u32 = 32;
    const SEEDED: bool = false;
    const INPUT: Input = Input::Text;

    #[inline(always)]
    fn bytes(_seed: u64, key: &[u8]) -> Digest {
        const FACTOR: u32 = 0xc6a4a793;
        let absorb = |hash: u32, word: u32, shift: u32| {
            let product = hash.wrapping_add(word).wrapping_mul(FACTOR);
            product ^ product >> shift
        };
        let (words, tail) = key.as_chunks();
        let start = 0xbc9f1d34 ^ (key.len() as u32).wrapping_mul(FACTOR);
        let hash =
            words.iter().fold(start, |hash, &word| absorb(hash, u32::from_le_bytes(word), 16));
        let widen = |byte: u8| if SIGNED_TAIL { byte as i8 as u32 } else { byte.into() };
        let last = tail.iter().rfold(0u32, |word, &byte| (word << 8).wrapping_add(widen(byte)));
        Digest::of_32(if tail.is_empty() { hash } else { absorb(hash, last, 24) })
    }
}
