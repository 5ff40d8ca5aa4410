//! RedisBloom's filter, as made by `BF.RESERVE key p n NONSCALING`.

use super::{WrappingSteps, bits_per_key, info, raw_bits};
use crate::engine::{Modulus, Scatter};
use crate::hash::{Algorithm, Input, little_endian};
use crate::{Builtin, Digest, Geometry, Hash, Info, Shape, Size};

const HASH: Hash = Hash::of::<Murmur64Twice>();

pub(crate) const BACKEND: Builtin = Builtin {
    info: Info {
        caveat: Some(
            "This is NONSCALING, and takes keys past its capacity, which Redis refuses. By default \
             Redis halves the rate and adds filters as it fills.",
        ),
        ..info(
            "redis",
            "RedisBloom's filter: double hashing over MurmurHash64A",
            HASH,
            "RedisBloom 8.8.0",
        )
    },
    geometry: Geometry::WHOLE_ARRAY,
    sizing: Some(|request| {
        let each = match request.checked_size()? {
            Size::Rate(rate) => bits_per_entry(rate),
            _ => bits_per_key(request)?,
        };
        let bits = raw_bits(request, |n, rate| n * bits_per_entry(rate))?;
        #[expect(clippy::approx_constant, reason = "Redis rounds ln 2 to these digits")]
        let k = (0.693147180559945 * each).ceil() as u32;
        Ok(Shape { m: bits.max(1).next_multiple_of(64), k })
    }),
    build: |spec| {
        let steps = WrappingSteps { mask: u64::MAX, modulus: Modulus::new(spec.shape.m) };
        Scatter::filter(steps, spec.shape, spec.own_hasher(HASH))
    },
};

/// Redis silently tightens any rate above a quarter.
fn bits_per_entry(rate: f64) -> f64 {
    -libm::log(rate.min(0.25)) / 0.480453013918201
}

const FACTOR: u64 = 0xc6a4a7935bd1e995;

struct Murmur64Twice;

impl Algorithm for Murmur64Twice {
    const NAME: &str = "murmur64a";
    const ABOUT: &str = "MurmurHash64A, run again with its own result as the seed";
    const BITS: u32 = 128;
    const SEEDED: bool = false;
    const INPUT: Input = Input::Text;

    #[inline(always)]
    fn bytes(_seed: u64, key: &[u8]) -> Digest {
        let first = murmur(FACTOR, key);
        Digest { first, second: murmur(first, key) }
    }
}

#[inline(always)]
fn murmur(seed: u64, key: &[u8]) -> u64 {
    let fold = |value: u64| value ^ value >> 47;
    let absorb = |hash: u64, word: u64| (hash ^ word).wrapping_mul(FACTOR);
    let (words, tail) = key.as_chunks();
    let mixed = words
        .iter()
        .map(|&word| fold(u64::from_le_bytes(word).wrapping_mul(FACTOR)).wrapping_mul(FACTOR));
    let hash = mixed.fold(seed ^ (key.len() as u64).wrapping_mul(FACTOR), absorb);
    let hash = if tail.is_empty() { hash } else { absorb(hash, little_endian(tail)) };
    fold(fold(hash).wrapping_mul(FACTOR))
}
