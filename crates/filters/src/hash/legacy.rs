//! Unseeded hashes that were made for hash tables or checksums, and end up in filters.

use std::hash::Hasher;

use bloomlab_keys::ByteKeys;
use bloomlab_simd::{SimdLevel, dispatch};

use super::algorithm::{Algorithm, Digest};
use super::polynomial::{Powers, polynomial};

fn through(mut hasher: impl Hasher, key: &[u8]) -> Digest {
    hasher.write(key);
    Digest::of_64(hasher.finish())
}

pub(crate) struct Fnv1a;

impl Algorithm for Fnv1a {
    const NAME: &str = "fnv1a";
    const ABOUT: &str = "FNV-1a, 64 bits: one multiply per byte, with no final mixing";
    const SEEDED: bool = false;
    const MIXES_WELL: bool = false;

    #[inline(always)]
    fn bytes(_seed: u64, key: &[u8]) -> Digest {
        through(fnv::FnvHasher::default(), key)
    }
}

pub(crate) struct Crc32;

impl Algorithm for Crc32 {
    const NAME: &str = "crc32";
    const ABOUT: &str = "the CRC-32 of zlib: a checksum, linear in the key's bits";
    const BITS: u32 = 32;
    const SEEDED: bool = false;
    const MIXES_WELL: bool = false;

    #[inline(always)]
    fn bytes(_seed: u64, key: &[u8]) -> Digest {
        Digest::of_32(crc32fast::hash(key))
    }
}

pub(crate) struct Crc32c;

impl Algorithm for Crc32c {
    const NAME: &str = "crc32c";
    const ABOUT: &str = "CRC-32C: a checksum, linear in the key's bits";
    const BITS: u32 = 32;
    const SEEDED: bool = false;
    const MIXES_WELL: bool = false;

    #[inline(always)]
    fn bytes(_seed: u64, key: &[u8]) -> Digest {
        Digest::of_32(crate::raw::crc32c(key))
    }
}

pub(crate) struct FxHash;

impl Algorithm for FxHash {
    const NAME: &str = "fxhash";
    const ABOUT: &str = "the Rust compiler's table hash (rustc-hash 2): `write` or `write_u64`";
    const LOOPS: bool = false;
    const SEEDED: bool = false;
    const MIXES_WELL: bool = false;

    #[inline(always)]
    fn bytes(_seed: u64, key: &[u8]) -> Digest {
        through(rustc_hash::FxHasher::default(), key)
    }

    #[inline(always)]
    fn int(_seed: u64, key: u64) -> Digest {
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write_u64(key);
        Digest::of_64(hasher.finish())
    }
}

pub(crate) struct Java;

impl Algorithm for Java {
    const NAME: &str = "java";
    const ABOUT: &str = "Java's String.hashCode and Long.hashCode";
    const READS_CHARACTERS: bool = true;
    const BITS: u32 = 32;
    const SEEDED: bool = false;
    const MIXES_WELL: bool = false;

    #[inline(always)]
    fn bytes(_seed: u64, key: &[u8]) -> Digest {
        Digest::of_32(polynomial(31, key))
    }

    #[inline(always)]
    fn int(_seed: u64, key: u64) -> Digest {
        Digest::of_32((key ^ key >> 32) as u32)
    }

    fn each(simd: SimdLevel, _seed: u64, keys: ByteKeys, first: &mut [u64], _: &mut [u64]) {
        let powers = Powers::of(31);
        dispatch!(simd, simd => for (key, first) in keys.iter().zip(first) {
            *first = Digest::of_32(powers.evaluate(simd, key)).first;
        });
    }
}
