//! Seeded general-purpose hashes.

use super::{Algorithm, Digest};

pub(crate) struct SeaHash;

impl Algorithm for SeaHash {
    const NAME: &str = "seahash";
    const ABOUT: &str = "SeaHash: portable, built on a strong diffusion step";

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        // Its standard keys, so that seed 0 is the plain hash. The four lanes are XORed together
        // at the end, so each gets another rotation of the seed, lest the seeds cancel.
        let [a, b, c, d] =
            [0x16f11fe89b0d677c, 0xb480a793d8e6c86c, 0x6fe2e5aaf078ebc9, 0x14f994a4c5259381];
        let lane = |key: u64, turn: u32| key ^ seed.rotate_left(turn);
        Digest::of_64(seahash::hash_seeded(key, lane(a, 0), lane(b, 13), lane(c, 29), lane(d, 47)))
    }
}

pub(crate) struct Xxh3;

impl Algorithm for Xxh3 {
    const NAME: &str = "xxh3";
    const ABOUT: &str = "XXH3, 64 bits: the default, fast on both integers and text";

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        Digest::of_64(xxhash_rust::xxh3::xxh3_64_with_seed(key, seed))
    }
}

pub(crate) struct Xxh64;

impl Algorithm for Xxh64 {
    const NAME: &str = "xxh64";
    const ABOUT: &str = "XXH64, the hash of Parquet's filters";

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        Digest::of_64(xxhash_rust::xxh64::xxh64(key, seed))
    }
}

pub(crate) struct RapidHash;

impl Algorithm for RapidHash {
    const NAME: &str = "rapidhash";
    const ABOUT: &str = "rapidhash v3, built on folded multiplication";

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        use rapidhash::v3::{RapidSecrets, rapidhash_v3_inline};
        Digest::of_64(rapidhash_v3_inline::<true, false, false>(key, &RapidSecrets::seed_cpp(seed)))
    }
}

pub(crate) struct Murmur128;

impl Algorithm for Murmur128 {
    const NAME: &str = "murmur3-128";
    const ABOUT: &str = "MurmurHash3 x64 128, the hash of Guava's filters";
    const BITS: u32 = 128;

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        let digest = murmur3::murmur3_x64_128_of_slice(key, seed as u32);
        Digest { first: digest as u64, second: (digest >> 64) as u64 }
    }
}

pub(crate) struct Murmur32;

impl Algorithm for Murmur32 {
    const NAME: &str = "murmur3-32";
    const ABOUT: &str = "MurmurHash3 x86 32: well mixed, but too narrow for many keys";
    const BITS: u32 = 32;

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        Digest::of_32(murmur3::murmur3_32_of_slice(key, seed as u32))
    }
}

pub(crate) struct SipHash13;

impl Algorithm for SipHash13 {
    const NAME: &str = "siphash13";
    const ABOUT: &str = "SipHash-1-3, Rust's default hasher: slow, and the nearest to ideal";

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        Digest::of_64(siphasher::sip::SipHasher13::new_with_keys(seed, 0).hash(key))
    }
}
