//! The Bloom filters of Spark's sketch library.

use std::f64::consts::LN_2;

use bloomlab_keys::ByteKeys;
use bloomlab_notation::show;

use super::common::{double_hashing, info, rate_literal};
use super::guava;
use crate::backends::prelude::*;
use crate::hash::words::{self, Text, Word, Wordwise};
use crate::hash::{lanes, murmur};

const MAX_ITEMS: Setting = Setting::number(
    "max-items",
    "the most keys that k is derived from",
    Numbers::Count(1, i64::MAX as u64),
    4_000_000,
)
.or(&["none"])
.known_as("spark.sql.optimizer.runtime.bloomFilter.maxNumItems");

const MAX_BITS: Setting =
    Setting::number("max-bits", "the largest filter", Numbers::Bits(1, i64::MAX as u64), 1 << 26)
        .or(&["none"])
        .known_as("spark.sql.optimizer.runtime.bloomFilter.maxNumBits");

pub(crate) const V2: Builtin = Builtin {
    info: Info {
        settings: &[MAX_ITEMS, MAX_BITS],
        ..info(
            "spark",
            "Spark's BloomFilter V2: double hashing in 64 bits",
            recipe::<true>(),
            SPARK,
        )
    },
    design: |order| recipe::<true>().shaped(order, shape(order)?),
};

/// Spark 3 builds V1, and has no clamps. Spark 4.0 has both.
pub(crate) const V1: Builtin = Builtin {
    info: Info {
        name: "spark-v1",
        about: "Spark's BloomFilter V1, the only one up to Spark 4.0: double hashing in 31 bits",
        settings: &[
            Setting { default: Value::Word("none"), ..MAX_ITEMS },
            Setting { default: Value::Word("none"), ..MAX_BITS },
        ],
        system: Some(System { version: "Spark 3.5.6", ..SPARK }),
        ..V2.info
    },
    design: |order| recipe::<false>().shaped(order, shape(order)?),
};

const SPARK: System = System {
    version: "Spark 4.3.0",
    assumes: |settings| {
        let items = settings.number(&MAX_ITEMS).map(|most| show::setting(most) + " keys");
        let bits = settings.number(&MAX_BITS).map(|most| show::bytes(most / 8));
        match items.into_iter().chain(bits).collect::<Vec<_>>().join(" and ") {
            clamps if clamps.is_empty() => "no clamps, as with BloomFilter.create".into(),
            clamps => format!("df.stat.bloomFilter, which sizes for at most {clamps}"),
        }
    },
    options: |order| {
        let (n, rate) = (order.request().n, rate_literal(order));
        let raised = [MAX_ITEMS, MAX_BITS].into_iter().filter_map(|clamp| {
            let most =
                order.settings.number(&clamp).filter(|&most| Value::Number(most) != clamp.default);
            Some(format!("spark.conf.set(\"{}\", {}L); ", clamp.system_name?, most?))
        });
        match [MAX_ITEMS, MAX_BITS].iter().all(|clamp| order.settings.number(clamp).is_some()) {
            true => {
                raised.collect::<String>() + &format!("df.stat.bloomFilter(column, {n}L, {rate})")
            }
            false => format!("BloomFilter.create({n}L, {rate})"),
        }
    },
    lift_caps: |order| {
        let bits = guava::optimal_bits(order.request()).unwrap_or_default();
        for (clamp, needed) in
            [(MAX_ITEMS, order.request().n), (MAX_BITS, bits.next_power_of_two())]
        {
            if order.settings.number(&clamp).is_some_and(|most| most < needed) {
                order.settings.set(&clamp, Value::Number(needed));
            }
        }
    },
};

pub(super) const fn recipe<const LONG: bool>() -> Recipe {
    let recipe = double_hashing(Hash::of::<SparkMurmur>(), |site| {
        let steps = Steps::<LONG>(Modulo::new(site.shape.m));
        site.scattered(steps)
    });
    Recipe {
        floors: Floors { reach: if LONG { u64::MAX } else { 1 << 31 }, ..recipe.floors },
        ..recipe
    }
}

/// The bits follow from the n that was given, and k from what the clamps leave of both.
fn shape(order: &Order) -> Result<Shape, SizingError> {
    let most = |clamp| order.settings.number(clamp).unwrap_or(u64::MAX);
    let bits = match guava::optimal_bits(order.request()) {
        Err(SizingError::TooLarge) if most(&MAX_BITS) >> 37 == 0 => most(&MAX_BITS),
        bits => bits?.min(most(&MAX_BITS)),
    };
    let items = order.request().n.clamp(1, most(&MAX_ITEMS));
    Ok(guava::shape(bits, bits as f64 / items as f64 * LN_2))
}

/// Steps in Java's signed `long` (V2) or `int` (V1); a negative sum is complemented.
#[derive(Clone, Copy)]
pub(super) struct Steps<const LONG: bool>(pub Modulo);

impl<const LONG: bool> Scheme for Steps<LONG> {
    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64 {
        let (start, stride) =
            (i64::from((cursor.value >> 32) as i32), i64::from(cursor.value as i32));
        let steps = i64::from(round + 1) * stride;
        let sum = if LONG {
            start * i64::from(i32::MAX) + steps
        } else {
            i64::from((start + steps) as i32)
        };
        self.0.of((sum ^ (sum >> 63)) as u64, scale)
    }
}

/// Two chained runs of Spark's variant of MurmurHash3 32, the first in the digest's high half.
struct SparkMurmur;

impl Algorithm for SparkMurmur {
    const NAME: &str = "spark-murmur3";
    const ABOUT: &str = "MurmurHash3 32 with a full round for each trailing byte, run twice";
    const SEEDED: bool = false;

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        words::narrow::<Self>(seed, key)
    }

    fn each(simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], _: &mut [u64]) {
        lanes::narrow::<Self>(simd, seed, keys, first);
    }
}

impl Wordwise<u32> for SparkMurmur {
    #[inline(always)]
    fn of<W: Word<u32>>(seed: u64, key: &(impl Text<W> + ?Sized)) -> [W; 2] {
        // The seed is 0 unless a stored filter brings its own.
        let first = murmur::hash_32::<W, true>(key.len().like(seed as u32), key);
        [first, murmur::hash_32::<W, true>(first, key)]
    }
}
