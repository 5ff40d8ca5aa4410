//! Cassandra's filter of partition keys.

use bloomlab_keys::ByteKeys;

use super::common::{double_hashing, info, rate_literal};
use crate::backends::prelude::*;
use crate::hash::words::{self, Text, Word, Wordwise};
use crate::hash::{lanes, murmur};

/// The rates that Cassandra sizes by: a row for each of 2 to 20 bits per key, a column for each k.
#[rustfmt::skip]
const RATES: [&[f64]; 19] = [
    &[0.393, 0.4],
    &[0.283, 0.237, 0.253],
    &[0.221, 0.155, 0.147, 0.16],
    &[0.181, 0.109, 0.092, 0.092, 0.101],
    &[0.154, 0.0804, 0.0609, 0.0561, 0.0578, 0.0638],
    &[0.133, 0.0618, 0.0423, 0.0359, 0.0347, 0.0364],
    &[0.118, 0.0489, 0.0306, 0.024, 0.0217, 0.0216, 0.0229],
    &[0.105, 0.0397, 0.0228, 0.0166, 0.0141, 0.0133, 0.0135, 0.0145],
    &[0.0952, 0.0329, 0.0174, 0.0118, 0.00943, 0.00844, 0.00819, 0.00846],
    &[0.0869, 0.0276, 0.0136, 0.00864, 0.0065, 0.00552, 0.00513, 0.00509],
    &[0.08, 0.0236, 0.0108, 0.00646, 0.00459, 0.00371, 0.00329, 0.00314],
    &[0.074, 0.0203, 0.00875, 0.00492, 0.00332, 0.00255, 0.00217, 0.00199, 0.00194],
    &[0.0689, 0.0177, 0.00718, 0.00381, 0.00244, 0.00179, 0.00146, 0.00129, 0.00121, 0.0012],
    &[0.0645, 0.0156, 0.00596, 0.003, 0.00183, 0.00128, 0.001, 0.000852, 0.000775, 0.000744],
    &[0.0606, 0.0138, 0.005, 0.00239, 0.00139, 0.000935, 0.000702, 0.000574, 0.000505, 0.00047, 0.000459],
    &[0.0571, 0.0123, 0.00423, 0.00193, 0.00107, 0.000692, 0.000499, 0.000394, 0.000335, 0.000302, 0.000287, 0.000284],
    &[0.054, 0.0111, 0.00362, 0.00158, 0.000839, 0.000519, 0.00036, 0.000275, 0.000226, 0.000198, 0.000183, 0.000176],
    &[0.0513, 0.00998, 0.00312, 0.0013, 0.000663, 0.000394, 0.000264, 0.000194, 0.000155, 0.000132, 0.000118, 0.000111, 0.000109],
    &[0.0488, 0.00906, 0.0027, 0.00108, 0.00053, 0.000303, 0.000196, 0.00014, 0.000108, 8.89e-05, 7.77e-05, 7.12e-05, 6.79e-05, 6.71e-05],
];

pub(crate) const BACKEND: Builtin = Builtin {
    info: Info {
        // A `bigint` is serialised with its high byte first.
        integers_as: KeyType::IntBe,
        ..info(
            "cassandra",
            "Cassandra's filter: double hashing, sized from a table",
            RECIPE,
            CASSANDRA,
        )
    },
    design: |order| {
        let (each, k) = bits_per_key_and_k(order.rate()?)?;
        let bits = order.request().n.saturating_mul(each).min(1 << 62) + 20;
        RECIPE.shaped(order, Shape { m: bits.next_multiple_of(64), k })
    },
};

const CASSANDRA: System = System {
    version: "Cassandra 4.0-beta5",
    assumes: |_| "one SSTable, whose partition keys were counted right, in one column".into(),
    options: |order| {
        format!("ALTER TABLE t WITH bloom_filter_fp_chance = {};", rate_literal(order))
    },
    lift_caps: |_| {},
};

const RECIPE: Recipe = double_hashing(Hash::of::<SignedMurmur>(), |site| {
    let steps = AbsoluteSteps(Modulo::new(site.shape.m));
    site.scattered(steps)
});

fn bits_per_key_and_k(rate: f64) -> Result<(u64, u32), Error> {
    // Cassandra means 2 bits and k = 1 here, but passes them in the wrong order.
    if rate >= RATES[0][0] {
        return Ok((1, 2));
    }
    let first = (2..).zip(RATES).find_map(|(each, row)| {
        Some((each, row.iter().position(|&listed| listed <= rate)? as u32 + 1))
    });
    first.ok_or_else(|| Error::Unsupported("Cassandra refuses a rate below 6.71e-5".into()))
}

/// |h2 + i·h1| mod m, in Java's signed `long`.
#[derive(Clone, Copy)]
struct AbsoluteSteps(Modulo);

impl Scheme for AbsoluteSteps {
    const STRIDED: bool = true;

    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64 {
        let sum = cursor.stride.wrapping_add(cursor.value.wrapping_mul(round.into()));
        self.0.of((sum as i64).unsigned_abs(), scale)
    }
}

struct SignedMurmur;

impl Algorithm for SignedMurmur {
    const NAME: &str = "cassandra-murmur3";
    const ABOUT: &str = "MurmurHash3 x64 128, with trailing bytes read as signed";
    const BITS: u32 = 128;
    const SEEDED: bool = false;

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        words::wide::<Self>(seed, key)
    }

    fn each(simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], second: &mut [u64]) {
        lanes::wide::<Self>(simd, seed, keys, first, second);
    }
}

impl Wordwise<u64> for SignedMurmur {
    #[inline(always)]
    fn of<W: Word<u64>>(_seed: u64, key: &(impl Text<W> + ?Sized)) -> [W; 2] {
        let (state, mut tail) = murmur::blocks(0, key);
        for word in &mut tail {
            // The bytes are xored together, so each one's sign flips every bit above it.
            let mut flips = (*word & 0x8080_8080_8080_8080) << 1;
            for shift in [1, 2, 4, 8, 16, 32] {
                flips = flips ^ flips << shift;
            }
            *word = *word ^ flips;
        }
        murmur::finish(state, tail, key.len())
    }
}
