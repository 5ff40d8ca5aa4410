//! ORC's filter for each row group, and Hive's `BloomFilter`, which differs by one step.

use bloomlab_keys::ByteKeys;
use std::f64::consts::LN_2;

use super::common::{double_hashing, info, one_filter_for, rate_literal, raw_bits};
use super::guava;
use super::spark::Steps;
use crate::backends::prelude::*;
use crate::designs::{KEYS_PER_FILTER, LastFilter, cut, keys_per_filter};
use crate::hash::lanes;
use crate::hash::murmur::{avalanche, scramble};
use crate::hash::words::{self, Text, Word, Wordwise};

pub(crate) const ORC: Builtin = Builtin {
    info: Info {
        settings: &[keys_per_filter(10_000, "orc.row.index.stride")],
        ..info(
            "orc",
            "ORC's filter for each row group: double hashing in 31 bits",
            recipe::<0>(),
            WRITER,
        )
    },
    design: |order| cut(order, LastFilter::LikeTheOthers, one::<0>),
};

pub(crate) const HIVE: Builtin = Builtin {
    info: Info {
        name: "hive",
        about: "Hive's BloomFilter: ORC's, with every probe one step later",
        system: Some(STORAGE_API),
        ..ORC.info
    },
    design: |order| cut(order, LastFilter::LikeTheOthers, one::<1>),
};

const WRITER: System = System {
    version: "ORC 2.3.1",
    assumes: |settings| one_filter_for("row group", settings) + ", with no value repeated",
    options: |order| {
        format!(
            "orc.bloom.filter.columns=COLUMN orc.bloom.filter.fpp={} orc.row.index.stride={}",
            rate_literal(order),
            sized_for(order)
        )
    },
    lift_caps: |_| {},
};

const STORAGE_API: System = System {
    version: "hive-storage-api 2.8.1",
    assumes: |settings| one_filter_for("row group", settings) + ", and not BloomKFilter",
    options: |order| format!("new BloomFilter({}L, {})", sized_for(order), rate_literal(order)),
    ..WRITER
};

/// A writer sizes each filter for a whole row group, however few rows come.
fn sized_for(order: &Order) -> u64 {
    order.capacity.or(order.settings.number(&KEYS_PER_FILTER)).unwrap_or(order.n).max(1)
}

fn one<const SKIPPED: u32>(order: &Order) -> Designed {
    let n = sized_for(order);
    let request = Request { n, ..order.request() };
    let m = (raw_bits(request, |n, rate| -n * libm::log(rate) / (LN_2 * LN_2))? / 64 + 1) * 64;
    if m > i32::MAX as u64 {
        return Err(SizingError::TooLarge.into());
    }
    recipe::<SKIPPED>().shaped(order, guava::shape(m, m as f64 / n as f64 * LN_2))
}

const fn recipe<const SKIPPED: u32>() -> Recipe {
    double_hashing(Hash::of::<OrcHash>(), |site| {
        let steps = Skipping::<SKIPPED>(Steps(Modulo::new(site.shape.m)));
        site.scattered(steps)
    })
}

/// The steps of Spark's V1, without the first few.
#[derive(Clone, Copy)]
struct Skipping<const SKIPPED: u32>(Steps<false>);

impl<const SKIPPED: u32> Scheme for Skipping<SKIPPED> {
    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64 {
        self.0.position(cursor, round + SKIPPED, scale)
    }
}

/// Its halves are swapped, since [`Steps`] starts from the high one.
struct OrcHash;

impl Algorithm for OrcHash {
    const NAME: &str = "orc-hash";
    const ABOUT: &str =
        "one lane of MurmurHash3 128 for bytes, and Thomas Wang's hash for integers";
    const SEEDED: bool = false;

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        words::wide::<Self>(seed, key)
    }

    fn each(simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], second: &mut [u64]) {
        lanes::wide::<Self>(simd, seed, keys, first, second);
    }

    /// Wang's shifts are unsigned; these are Java's signed ones.
    #[inline(always)]
    fn int(_seed: u64, key: u64) -> Digest {
        let round =
            |hash: i64, shift: u32, factor: i64| (hash ^ hash >> shift).wrapping_mul(factor);
        let hash = (key as i64).wrapping_mul((1 << 21) - 1).wrapping_sub(1);
        let hash = round(round(round(hash, 24, 265), 14, 21), 28, (1 << 31) + 1);
        Digest::of_64((hash as u64).rotate_left(32))
    }
}

impl Wordwise<u64> for OrcHash {
    #[inline(always)]
    fn of<W: Word<u64>>(_seed: u64, key: &(impl Text<W> + ?Sized)) -> [W; 2] {
        let ([hash], [tail]) = key.fold(
            [key.len().like(104_729)],
            #[inline(always)]
            |[hash], [word]| [(hash ^ scramble(word)).rotated(27).times(5).offset(0x52dce729)],
        );
        [avalanche(hash ^ scramble(tail) ^ key.len()).rotated(32); 2]
    }
}
