//! Seeded general-purpose hashes.

use super::algorithm::{Algorithm, Digest, little_endian};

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

pub(crate) struct WyHash;

impl Algorithm for WyHash {
    const NAME: &str = "wyhash";
    const ABOUT: &str = "wyhash, final version 3, which rapidhash descends from";

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        const STANDARD_SECRET: [u64; 4] =
            [0xa0761d6478bd642f, 0xe7037ed1a0b428db, 0x8ebc6af09c88c6e3, 0x589965cc75374cc3];
        Digest::of_64(wyhash::final3::wyhash(key, seed, STANDARD_SECRET))
    }
}

pub(crate) struct CityHash64;

impl Algorithm for CityHash64 {
    const NAME: &str = "cityhash64";
    const ABOUT: &str = "CityHash64 1.1, which mixes its seed in last";

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        Digest::of_64(cityhasher::hash_with_seed(key, seed))
    }
}

pub(crate) struct Murmur64;

impl Murmur64 {
    pub(crate) const FACTOR: u64 = 0xc6a4a7935bd1e995;
}

impl Algorithm for Murmur64 {
    const NAME: &str = "murmur2-64";
    const ABOUT: &str = "MurmurHash64A, the hash of RedisBloom and of libstdc++'s strings";

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        let times = |value: u64| value.wrapping_mul(Self::FACTOR);
        let fold = |value: u64| value ^ value >> 47;
        let absorb = |hash: u64, word: u64| times(hash ^ word);
        let (words, tail) = key.as_chunks();
        let mixed = words.iter().map(|&word| times(fold(times(u64::from_le_bytes(word)))));
        let hash = mixed.fold(seed ^ times(key.len() as u64), absorb);
        let hash = if tail.is_empty() { hash } else { absorb(hash, little_endian(tail)) };
        Digest::of_64(fold(times(fold(hash))))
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
