//! Seeded general-purpose hashes.

use bloomlab_keys::ByteKeys;
use bloomlab_simd::{SimdLevel, dispatch};

use super::algorithm::{Algorithm, Digest, little_endian};
use super::lengths::in_lanes;
use super::murmur::{self, Murmur, tail_block};

pub(crate) struct SeaHash;

impl SeaHash {
    /// Its standard keys, so that seed 0 is the plain hash. The four lanes are XORed together at the
    /// end, so each gets another rotation of the seed, lest the seeds cancel.
    #[inline(always)]
    fn lanes(seed: u64) -> [u64; 4] {
        let [a, b, c, d] =
            [0x16f11fe89b0d677c, 0xb480a793d8e6c86c, 0x6fe2e5aaf078ebc9, 0x14f994a4c5259381];
        [a ^ seed, b ^ seed.rotate_left(13), c ^ seed.rotate_left(29), d ^ seed.rotate_left(47)]
    }
}

impl Algorithm for SeaHash {
    const NAME: &str = "seahash";
    const ABOUT: &str = "SeaHash: portable, built on a strong diffusion step";

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        let [a, b, c, d] = Self::lanes(seed);
        Digest::of_64(seahash::hash_seeded(key, a, b, c, d))
    }

    /// The crate's function is not inlined, so it would keep a batch out of vectors.
    #[inline(always)]
    fn int(seed: u64, key: u64) -> Digest {
        let diffuse = |word: u64| {
            let word = word.wrapping_mul(0x6eed0e9da4d94a4f);
            (word ^ (word >> 32) >> (word >> 60)).wrapping_mul(0x6eed0e9da4d94a4f)
        };
        let [a, b, c, d] = Self::lanes(seed);
        Digest::of_64(diffuse(diffuse(a ^ key) ^ b ^ c ^ d ^ 8))
    }
}

pub(crate) struct Xxh3;

impl Algorithm for Xxh3 {
    const NAME: &str = "xxh3";
    const ABOUT: &str = "XXH3, 64 bits: the default, fast on both integers and text";
    const LOOPS: bool = false;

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

    /// Written out for the same reason as SeaHash's.
    #[inline(always)]
    fn int(seed: u64, key: u64) -> Digest {
        let [p1, p2, p3, p4, p5]: [u64; 5] = [
            0x9e3779b185ebca87,
            0xc2b2ae3d27d4eb4f,
            0x165667b19e3779f9,
            0x85ebca77c2b2ae63,
            0x27d4eb2f165667c5,
        ];
        let hash =
            seed.wrapping_add(p5 + 8) ^ key.wrapping_mul(p2).rotate_left(31).wrapping_mul(p1);
        let hash = hash.rotate_left(27).wrapping_mul(p1).wrapping_add(p4);
        let hash = (hash ^ hash >> 33).wrapping_mul(p2);
        let hash = (hash ^ hash >> 29).wrapping_mul(p3);
        Digest::of_64(hash ^ hash >> 32)
    }
}

pub(crate) struct RapidHash;

impl Algorithm for RapidHash {
    const NAME: &str = "rapidhash";
    const ABOUT: &str = "rapidhash v3, built on folded multiplication";
    const LOOPS: bool = false;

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
    const LOOPS: bool = false;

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
        let (state, tail) = Murmur::of_blocks(seed as u32, key);
        let [first, second] = state.finish(tail_block(tail), key.len());
        Digest { first, second }
    }
}

pub(crate) struct Murmur32;

impl Murmur32 {
    #[inline(always)]
    fn alike<const N: usize>(seed: u64, keys: [&[u8]; N]) -> [u64; N] {
        murmur::narrow::<N, false>([seed as u32; N], keys).map(|hash| Digest::of_32(hash).first)
    }
}

impl Algorithm for Murmur32 {
    const NAME: &str = "murmur3-32";
    const ABOUT: &str = "MurmurHash3 x86 32: well mixed, but too narrow for many keys";
    const BITS: u32 = 32;

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        Digest::of_64(Self::alike(seed, [key])[0])
    }

    fn each(simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], _: &mut [u64]) {
        dispatch!(simd, _simd => in_lanes(
            keys,
            first,
            #[inline(always)] |keys| Self::alike(seed, keys),
            #[inline(always)] |key| Self::alike(seed, key),
        ));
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
