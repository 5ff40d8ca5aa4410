//! LevelDB's `BloomFilterPolicy`.

use bloomlab_keys::ByteKeys;

use super::common::{double_hashing, info, one_filter_for};
use crate::backends::prelude::*;
use crate::designs::{LastFilter, cut, keys_per_filter};
use crate::engine::rotated_step;
use crate::hash::lanes;
use crate::hash::words::{self, Text, Word, Wordwise};

pub(crate) const BACKEND: Builtin = Builtin {
    info: Info {
        // Values of 100 bytes, in the default blocks of 4 KiB.
        settings: &[keys_per_filter(34, "block_size")],
        integers_as: KeyType::Text,
        sizes: Sizes::ByBitsPerKey { whole: true },
        ..info("leveldb", "LevelDB's filter: double hashing from one 32-bit hash", RECIPE, LEVELDB)
    },
    design: |order| {
        cut(order, LastFilter::FitsItsKeys, |one| {
            let each = whole_bits_per_key(one)?;
            let bits = one.request().n.saturating_mul(each).clamp(64, 1 << 62);
            RECIPE.shaped(one, Shape { m: bits.next_multiple_of(8), k: probes(each) })
        })
    },
};

const LEVELDB: System = System {
    version: "LevelDB 1.23",
    assumes: |settings| {
        let filters = one_filter_for("data block", settings);
        format!("{filters}; 4 KiB hold about 34 values of 100 bytes")
    },
    options: |order| {
        let bits = whole_bits_per_key(order).unwrap_or_default();
        format!("options.filter_policy = leveldb::NewBloomFilterPolicy({bits});")
    },
    lift_caps: |_| {},
};

pub(super) const RECIPE: Recipe = Recipe {
    floors: Floors { reach: 1 << 32, ..Floors::DOUBLE_HASHING },
    ..double_hashing(Hash::of::<LevelHash<false>>(), |site| {
        let steps = RotatedSteps(Modulo::new(site.shape.m));
        site.scattered(steps)
    })
};

fn whole_bits_per_key(order: &Order) -> Result<u64, SizingError> {
    Ok(order.request().bits_per_key()?.ceil().min(f64::from(i32::MAX)) as u64)
}

pub(super) fn probes(bits_per_key: u64) -> u32 {
    ((bits_per_key as f64 * 0.69) as u32).clamp(1, 30)
}

#[derive(Clone, Copy)]
struct RotatedSteps(Modulo);

impl Scheme for RotatedSteps {
    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64 {
        self.0.of(rotated_step(cursor.value as u32, round).into(), scale)
    }
}

/// LevelDB's hash. RocksDB forked it while trailing bytes were still read as signed.
pub(super) struct LevelHash<const SIGNED_TAIL: bool>;

impl<const SIGNED_TAIL: bool> Algorithm for LevelHash<SIGNED_TAIL> {
    const NAME: &str = if SIGNED_TAIL { "rocksdb-legacy-hash" } else { "leveldb-hash" };
    const ABOUT: &str = "a 32-bit relative of MurmurHash1";
    const BITS: u32 = 32;
    const SEEDED: bool = false;
    const MIXES_WELL: bool = false;

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        words::narrow::<Self>(seed, key)
    }

    fn each(simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], _: &mut [u64]) {
        lanes::narrow::<Self>(simd, seed, keys, first);
    }
}

impl<const SIGNED_TAIL: bool> Wordwise<u32> for LevelHash<SIGNED_TAIL> {
    #[inline(always)]
    fn of<W: Word<u32>>(_seed: u64, key: &(impl Text<W> + ?Sized)) -> [W; 2] {
        const FACTOR: u32 = 0xc6a4a793;
        let ([hash], [tail]) = key.fold(
            [key.len().times(FACTOR) ^ 0xbc9f1d34],
            #[inline(always)]
            |[hash], [word]| {
                let product = hash.plus(word).times(FACTOR);
                [product ^ product >> 16]
            },
        );
        // A negative byte borrows one from the next.
        let borrowed = (tail & if SIGNED_TAIL { 0x80_8080 } else { 0 }).times(2u32.wrapping_neg());
        let product = hash.plus(tail).plus(borrowed).times(FACTOR);
        [(key.len() & 3).if_from(1, product ^ product >> 24, hash); 2]
    }
}
