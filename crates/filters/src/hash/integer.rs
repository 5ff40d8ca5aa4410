//! Hashes of 64-bit integers.

use super::algorithm::{Algorithm, Digest, little_endian};

/// The harness never gives these hashes text. For a library caller who does, chaining the key's
/// words keeps the filter free of false negatives.
fn chain_words<A: Algorithm>(seed: u64, key: &[u8]) -> Digest {
    key.chunks(8).fold(A::int(seed, key.len() as u64), |digest, word| {
        A::int(seed, digest.second ^ little_endian(word))
    })
}

pub(crate) struct Mix64;

impl Algorithm for Mix64 {
    const NAME: &str = "mix64";
    const ABOUT: &str = "the two-multiply finaliser of SplitMix64";
    const INTEGERS_ONLY: bool = true;

    fn bytes(seed: u64, key: &[u8]) -> Digest {
        chain_words::<Self>(seed, key)
    }

    #[inline(always)]
    fn int(seed: u64, key: u64) -> Digest {
        Digest::of_64(mix64(key ^ seed))
    }
}

#[inline(always)]
pub(crate) const fn mix64(x: u64) -> u64 {
    let x = (x ^ x >> 30).wrapping_mul(0xbf58476d1ce4e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d049bb133111eb);
    x ^ x >> 31
}

pub(crate) struct MultiplyShift;

impl Algorithm for MultiplyShift {
    const NAME: &str = "multiply-shift";
    const ABOUT: &str = "one multiplication by a seeded odd number; only its high bits are mixed";
    const MIXES_WELL: bool = false;
    const INTEGERS_ONLY: bool = true;

    fn bytes(seed: u64, key: &[u8]) -> Digest {
        chain_words::<Self>(seed, key)
    }

    #[inline(always)]
    fn int(seed: u64, key: u64) -> Digest {
        // The golden ratio keeps small seeds from giving small multipliers.
        Digest::of_64(key.wrapping_mul((0x9e3779b97f4a7c15 ^ mix64(seed)) | 1))
    }
}

pub(crate) struct Identity;

impl Algorithm for Identity {
    const NAME: &str = "identity";
    const ABOUT: &str = "the integer itself, like std::hash in common C++ libraries";
    const SEEDED: bool = false;
    const MIXES_WELL: bool = false;
    const INTEGERS_ONLY: bool = true;

    fn bytes(seed: u64, key: &[u8]) -> Digest {
        chain_words::<Self>(seed, key)
    }

    #[inline(always)]
    fn int(_seed: u64, key: u64) -> Digest {
        Digest::of_64(key)
    }
}
