//! The Bloom filters of Spark's sketch library.

use std::f64::consts::LN_2;

use super::{guava, info};
use crate::engine::{Cursor, Modulus, Scale, Scatter, Scheme};
use crate::hash::Algorithm;
use crate::{Builtin, Digest, Geometry, Hash, Info, Limits, Request, Shape, SizingError};

const HASH: Hash = Hash::of::<SparkMurmur>();
const VERSION: &str = "Spark 4.3.0";

pub(crate) const V2: Builtin = Builtin {
    info: info("spark", "Spark's BloomFilter V2: double hashing in 64 bits", HASH, VERSION),
    geometry: Geometry::WHOLE_ARRAY,
    sizing: Some(sizing),
    build: |spec| {
        Scatter::filter(
            Steps::<true>(Modulus::new(spec.shape.m)),
            spec.shape,
            spec.own_hasher(HASH),
        )
    },
};

pub(crate) const V1: Builtin = Builtin {
    info: Info {
        limits: Limits { reach: 1 << 31, ..Limits::DOUBLE_HASHING },
        caveat: Some("Spark 4.3.0 builds V2 unless asked for V1."),
        ..info("spark-v1", "Spark's BloomFilter V1: double hashing in 31 bits", HASH, VERSION)
    },
    build: |spec| {
        Scatter::filter(
            Steps::<false>(Modulus::new(spec.shape.m)),
            spec.shape,
            spec.own_hasher(HASH),
        )
    },
    ..V2
};

fn sizing(request: Request) -> Result<Shape, SizingError> {
    let bits = guava::optimal_bits(request)?;
    Ok(guava::shape(bits, bits as f64 / request.n.max(1) as f64 * LN_2))
}

/// Steps in Java's signed `long` (V2) or `int` (V1); a negative sum is complemented.
#[derive(Clone, Copy)]
struct Steps<const LONG: bool>(Modulus);

impl<const LONG: bool> Scheme for Steps<LONG> {
    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, round: u32, _scale: impl Scale) -> u64 {
        let (start, stride) =
            (i64::from((cursor.value >> 32) as i32), i64::from(cursor.value as i32));
        let steps = i64::from(round + 1) * stride;
        let sum = if LONG {
            start * i64::from(i32::MAX) + steps
        } else {
            i64::from((start + steps) as i32)
        };
        self.0.reduce((sum ^ (sum >> 63)) as u64)
    }
}

/// Two chained runs of Spark's variant of MurmurHash3 32, the first in the digest's high half.
struct SparkMurmur;

impl Algorithm for SparkMurmur {
    const NAME: &str = "spark-murmur3";
    const ABOUT: &str = "MurmurHash3 32 with a full round for each trailing byte, run twice";
    const SEEDED: bool = false;

    #[inline(always)]
    fn bytes(_seed: u64, key: &[u8]) -> Digest {
        let first = murmur(0, key);
        Digest::of_64(u64::from(first) << 32 | u64::from(murmur(first, key)))
    }
}

#[inline(always)]
fn murmur(seed: u32, key: &[u8]) -> u32 {
    let round = |hash: u32, word: u32| {
        let word = word.wrapping_mul(0xcc9e2d51).rotate_left(15).wrapping_mul(0x1b873593);
        (hash ^ word).rotate_left(13).wrapping_mul(5).wrapping_add(0xe6546b64)
    };
    let (words, tail) = key.as_chunks();
    let hash = words.iter().map(|&word| u32::from_le_bytes(word)).fold(seed, round);
    let hash = tail.iter().map(|&byte| byte as i8 as u32).fold(hash, round) ^ key.len() as u32;
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85ebca6b);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2ae35);
    hash ^ hash >> 16
}
