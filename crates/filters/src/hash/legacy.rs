//! Unseeded hashes that were made for hash tables or checksums, and end up in filters.

use std::hash::Hasher;

use super::algorithm::{Algorithm, Digest};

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
        Digest::of_32(crc32c::crc32c(key))
    }
}

pub(crate) struct FxHash;

impl Algorithm for FxHash {
    const NAME: &str = "fxhash";
    const ABOUT: &str = "the Rust compiler's table hash (rustc-hash 2): `write` or `write_u64`";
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
}

/// The polynomial hash of a UTF-8 key's UTF-16 code units, as Java computes it.
///
/// A byte that is not UTF-8 counts as a lone surrogate of its own, so distinct keys stay distinct.
#[inline(always)]
pub(crate) fn polynomial(base: u32, key: &[u8]) -> u32 {
    let step = |hash: u32, unit: u16| hash.wrapping_mul(base).wrapping_add(unit.into());
    if key.is_ascii() {
        // Four terms at a time, because each step waits for the multiplication before it.
        let (quads, rest) = key.as_chunks::<4>();
        let of_bytes =
            |hash, bytes: &[u8]| bytes.iter().fold(hash, |hash, &byte| step(hash, byte.into()));
        let shift = base.wrapping_pow(4);
        let head = quads
            .iter()
            .fold(0u32, |hash, quad| hash.wrapping_mul(shift).wrapping_add(of_bytes(0, quad)));
        return of_bytes(head, rest);
    }
    key.utf8_chunks().fold(0, |hash, chunk| {
        let stray = chunk.invalid().iter().map(|&byte| 0xdc00 | u16::from(byte));
        chunk.valid().encode_utf16().chain(stray).fold(hash, step)
    })
}
