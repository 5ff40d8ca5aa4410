//! Seeded general-purpose hashes.

use bloomlab_keys::ByteKeys;
use bloomlab_simd::SimdLevel;

use super::algorithm::{Algorithm, Digest};
use super::words::{self, Text, Word, Wordwise};
use super::{lanes, murmur};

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

    #[inline(always)]
    fn diffuse<W: Word<u64>>(word: W) -> W {
        let word = word.times(0x6eed0e9da4d94a4f);
        (word ^ (word >> 32) >> (word >> 60)).times(0x6eed0e9da4d94a4f)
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
        words::wide::<Self>(seed, &key.to_le_bytes())
    }

    fn each(simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], second: &mut [u64]) {
        lanes::wide::<Self>(simd, seed, keys, first, second);
    }
}

impl Wordwise<u64> for SeaHash {
    #[inline(always)]
    fn of<W: Word<u64>>(seed: u64, key: &(impl Text<W> + ?Sized)) -> [W; 2] {
        let (len, [a, b, c, d]) = (key.len(), Self::lanes(seed));
        let (state, tail) = key.fold(
            [len.like(a), len.like(b), len.like(c), len.like(d)],
            #[inline(always)]
            |mut state, block: [W; 4]| {
                for at in 0..4 {
                    state[at] = Self::diffuse(state[at] ^ block[at]);
                }
                state
            },
        );
        let mut hash = len;
        for at in 0..4 {
            let with_tail = Self::diffuse(state[at] ^ tail[at]);
            hash = hash ^ (len & 31).if_from(8 * at as u64 + 1, with_tail, state[at]);
        }
        [Self::diffuse(hash); 2]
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

impl Xxh64 {
    const PRIMES: [u64; 5] = [
        0x9e3779b185ebca87,
        0xc2b2ae3d27d4eb4f,
        0x165667b19e3779f9,
        0x85ebca77c2b2ae63,
        0x27d4eb2f165667c5,
    ];

    #[inline(always)]
    fn round<W: Word<u64>>(sum: W, word: W) -> W {
        sum.plus(word.times(Self::PRIMES[1])).rotated(31).times(Self::PRIMES[0])
    }
}

impl Algorithm for Xxh64 {
    const NAME: &str = "xxh64";
    const ABOUT: &str = "XXH64, the hash of Parquet's filters";

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        Digest::of_64(xxhash_rust::xxh64::xxh64(key, seed))
    }

    /// The crate's function is not inlined, so it would keep a batch out of vectors.
    #[inline(always)]
    fn int(seed: u64, key: u64) -> Digest {
        words::wide::<Self>(seed, &key.to_le_bytes())
    }

    fn each(simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], second: &mut [u64]) {
        lanes::wide::<Self>(simd, seed, keys, first, second);
    }
}

impl Wordwise<u64> for Xxh64 {
    #[inline(always)]
    fn of<W: Word<u64>>(seed: u64, key: &(impl Text<W> + ?Sized)) -> [W; 2] {
        let (len, [p1, p2, p3, p4, p5]) = (key.len(), Self::PRIMES);
        let (seed, zero) = (len.like(seed), len.like(0));
        let (sums, tail) = key.fold(
            [seed.offset(p1).offset(p2), seed.offset(p2), seed, seed.offset(p1.wrapping_neg())],
            #[inline(always)]
            |mut sums, block: [W; 4]| {
                for at in 0..4 {
                    sums[at] = Self::round(sums[at], block[at]);
                }
                sums
            },
        );
        let [a, b, c, d] = sums;
        let mut merged = a.rotated(1).plus(b.rotated(7)).plus(c.rotated(12).plus(d.rotated(18)));
        for sum in sums {
            merged = (merged ^ Self::round(zero, sum)).times(p1).offset(p4);
        }

        // What is left goes in by words, then a half word, then bytes.
        let (mut hash, mut last) = (len.if_from(32, merged, seed.offset(p5)).plus(len), tail[0]);
        for at in 1..4 {
            let next = (hash ^ Self::round(zero, tail[at - 1])).rotated(27).times(p1).offset(p4);
            hash = (len & 31).if_from(8 * at as u64, next, hash);
            last = (len & 31).if_from(8 * at as u64, tail[at], last);
        }
        let next = (hash ^ (last & 0xffff_ffff).times(p1)).rotated(23).times(p2).offset(p3);
        (hash, last) = ((len & 7).if_from(4, next, hash), (len & 7).if_from(4, last >> 32, last));
        for byte in 0..3 {
            let next = (hash ^ (last >> (8 * byte) & 0xff).times(p5)).rotated(11).times(p1);
            hash = (len & 3).if_from((byte + 1).into(), next, hash);
        }
        let hash = (hash ^ hash >> 33).times(p2);
        let hash = (hash ^ hash >> 29).times(p3);
        [hash ^ hash >> 32; 2]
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

impl Algorithm for Murmur64 {
    const NAME: &str = "murmur2-64";
    const ABOUT: &str = "MurmurHash64A, the hash of RedisBloom and of libstdc++'s strings";

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        words::wide::<Self>(seed, key)
    }

    fn each(simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], second: &mut [u64]) {
        lanes::wide::<Self>(simd, seed, keys, first, second);
    }
}

impl Wordwise<u64> for Murmur64 {
    #[inline(always)]
    fn of<W: Word<u64>>(seed: u64, key: &(impl Text<W> + ?Sized)) -> [W; 2] {
        [murmur::hash_64a(key.len().like(seed), key); 2]
    }
}

pub(crate) struct Murmur128;

impl Algorithm for Murmur128 {
    const NAME: &str = "murmur3-128";
    const ABOUT: &str = "MurmurHash3 x64 128, the hash of Guava's filters";
    const BITS: u32 = 128;

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        words::wide::<Self>(seed, key)
    }

    fn each(simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], second: &mut [u64]) {
        lanes::wide::<Self>(simd, seed, keys, first, second);
    }
}

impl Wordwise<u64> for Murmur128 {
    #[inline(always)]
    fn of<W: Word<u64>>(seed: u64, key: &(impl Text<W> + ?Sized)) -> [W; 2] {
        let (state, tail) = murmur::blocks(seed as u32, key);
        murmur::finish(state, tail, key.len())
    }
}

pub(crate) struct Murmur32;

impl Algorithm for Murmur32 {
    const NAME: &str = "murmur3-32";
    const ABOUT: &str = "MurmurHash3 x86 32: well mixed, but too narrow for many keys";
    const BITS: u32 = 32;

    #[inline(always)]
    fn bytes(seed: u64, key: &[u8]) -> Digest {
        words::narrow::<Self>(seed, key)
    }

    fn each(simd: SimdLevel, seed: u64, keys: ByteKeys, first: &mut [u64], _: &mut [u64]) {
        lanes::narrow::<Self>(simd, seed, keys, first);
    }
}

impl Wordwise<u32> for Murmur32 {
    #[inline(always)]
    fn of<W: Word<u32>>(seed: u64, key: &(impl Text<W> + ?Sized)) -> [W; 2] {
        [murmur::hash_32::<W, false>(key.len().like(seed as u32), key); 2]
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
