//! Known answers for every hash, from other implementations or from the hash's specification.

use bloomlab_filters::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const URL: Key = Key::Bytes("https://example.com/item/42?é".as_bytes());
const EMPTY: Key = Key::Bytes(b"");
const A: Key = Key::Bytes(b"a");
const INT: Key = Key::Unsigned(42);

/// Hash, seed, key and digest.
const KNOWN: &[(&str, u64, Key, u128)] = &[
    // From the Python packages seahash, xxhash, mmh3, siphash24 and crc32c, and from rapidhash-js.
    ("seahash", 0, EMPTY, 0xc920ca43256fdcb9),
    ("seahash", 0, URL, 0x7c3a4a6780f4e8be),
    ("seahash", 0, INT, 0xc3a60c1a4bcdcf61),
    ("xxh3", 7, EMPTY, 0x913ae0873e9b7eb8),
    ("xxh3", 7, URL, 0xf3e9c93ee4600446),
    ("xxh3", 7, INT, 0xb117e48ca46dc725),
    ("xxh64", 7, URL, 0x71cbafa09d6412ee),
    ("xxh64", 7, INT, 0x1889de22bdd8972c),
    ("rapidhash", 7, URL, 0x7c209f7aa617e775),
    ("rapidhash", 7, INT, 0xf2e538f1ea218780),
    ("murmur3-128", 7, URL, 0x3b8d37eb60a4c623793166e44bda29e3),
    ("murmur3-128", 7, INT, 0x43c4db15bd7e7ac2c8712ab4da490dbc),
    ("murmur3-32", 7, URL, 0x40c25c82),
    ("murmur3-32", 7, INT, 0x5ea94c6c),
    ("siphash13", 7, URL, 0x920a8284e364a125),
    ("siphash13", 7, INT, 0xe54f462104672788),
    ("crc32c", 0, URL, 0x90b2dd8b),
    ("crc32c", 0, INT, 0x516b2987),
    // From the Python packages wyhash, cityhash and zlib, and from libstdc++'s _Hash_bytes.
    ("wyhash", 7, URL, 0x48c68e30a1f3e539),
    ("wyhash", 7, INT, 0x0ef307d42bd45a2b),
    ("cityhash64", 7, URL, 0xc97d5ca90e06fc27),
    ("cityhash64", 7, INT, 0x8d6d0a5f69f17a7f),
    ("crc32", 0, URL, 0x93e86ba0),
    ("crc32", 0, INT, 0x0d94a1f7),
    ("murmur2-64", 7, URL, 0x44d78e566fb9b2d2),
    ("murmur2-64", 7, INT, 0x1299f151844a5200),
    // From the specifications.
    ("fnv1a", 0, EMPTY, 0xcbf29ce484222325),
    ("fnv1a", 0, A, 0xaf63dc4c8601ec8c),
    ("java", 0, Key::Bytes(b"hello"), 99162322),
    ("java", 0, Key::Bytes("😀".as_bytes()), 0xd83d * 31 + 0xde00),
    ("java", 0, Key::Signed(-2), 1),
    // SplitMix64's first output from state 0.
    ("mix64", 0, Key::Unsigned(0x9e3779b97f4a7c15), 0xe220a8397b1dcdaf),
    ("multiply-shift", 0, Key::Unsigned(2), 0x3c6ef372fe94f82a),
    ("identity", 0, Key::Signed(-1), 0xffffffffffffffff),
    // rustc-hash's own vector for no bytes, through its final multiply and rotation.
    (
        "fxhash",
        0,
        EMPTY,
        13552182361643986041u64.wrapping_mul(0xf1357aea2e62a9c5).rotate_left(26) as u128,
    ),
];

#[test]
fn every_hash_gives_its_known_answers() {
    for hash in HASHES {
        let cases: Vec<_> = KNOWN.iter().filter(|case| case.0 == hash.name).collect();
        assert!(!cases.is_empty(), "{} has no known answer", hash.name);
        for &&(name, seed, key, expected) in &cases {
            let Digest { first, second } = hash.with_seed(seed).digest(key);
            let (digest, expected) = match hash.bits {
                32 => (first.into(), expected << 32 | expected),
                64 => (first.into(), expected),
                _ => (u128::from(second) << 64 | u128::from(first), expected),
            };
            assert_eq!(digest, expected, "{name} of {key:?}");
        }
    }
}

/// Keys with lengths in each range in turn, so that batches have few lengths, many, and only one.
fn mixed_keys(random: &mut ChaCha8Rng, greatest_byte: u8) -> KeyBuf {
    let mut keys = KeyBuf::default();
    for lengths in [0..300, 50..70, 36..37, 36..37, 200..201, 200..201, 0..9] {
        for _ in 0..1100 {
            let len = random.random_range(lengths.clone());
            let key: Vec<u8> = (0..len).map(|_| random.random_range(0..=greatest_byte)).collect();
            keys.push(Key::Bytes(&key));
        }
    }
    keys
}

#[test]
fn a_batch_has_the_digests_of_its_single_keys() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let integers: KeyBuf = (0..100).map(|_| random.random::<u64>()).collect();
    let of_systems = BACKENDS.iter().filter_map(|it| it.info().hashing.digest(DEFAULT_HASH));
    for keys in [mixed_keys(&mut random, 127), mixed_keys(&mut random, 255), integers] {
        for hash in HASHES.iter().copied().chain(of_systems.clone()) {
            for simd in SimdLevel::available() {
                let (hasher, keys) = (Hasher::new(hash, 7, simd), keys.keys());
                let (mut first, mut second) = (vec![0; keys.len()], vec![0; keys.len()]);
                hasher.digest_batch(keys, &mut first, &mut second);
                let batch =
                    Digests { first: &first, second: if hash.is_wide() { &second } else { &[] } };
                for (index, key) in keys.iter().enumerate() {
                    assert_eq!(batch.get(index), hasher.digest(key), "{} of {key:?}", hash.name);
                }
            }
        }
    }
}

#[test]
fn the_hashes_that_we_write_out_equal_their_crates() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for key in mixed_keys(&mut random, 255).keys().iter() {
        let (seed, number): (u64, u64) = (random.random(), random.random());
        let ours = |name, key| hash(name).unwrap().with_seed(seed).digest(key);
        let Key::Bytes(bytes) = key else { unreachable!() };
        let Digest { first, second } = ours("murmur3-128", key);
        let wide = u128::from(second) << 64 | u128::from(first);
        assert_eq!(wide, murmur3::murmur3_x64_128_of_slice(bytes, seed as u32));
        assert_eq!(
            ours("murmur3-32", key).first as u32,
            murmur3::murmur3_32_of_slice(bytes, seed as u32)
        );
        assert_eq!(ours("crc32c", key).first as u32, crc32c::crc32c(bytes));
        let spelt = number.to_le_bytes();
        for name in ["seahash", "xxh64"] {
            let hasher = hash(name).unwrap().with_seed(seed);
            assert_eq!(hasher.digest(number.into()), hasher.digest(Key::Bytes(&spelt)), "{name}");
        }
    }
}

#[test]
fn fxhash_of_an_integer_is_that_of_a_rust_u64() {
    use std::hash::BuildHasher;
    let digest = hash("fxhash").unwrap().with_seed(0).digest(INT).first;
    assert_eq!(digest, rustc_hash::FxBuildHasher.hash_one(42u64));
}

#[test]
fn a_seed_changes_exactly_the_seeded_hashes() {
    for hash in HASHES {
        let changes = hash.with_seed(1).digest(INT) != hash.with_seed(2).digest(INT);
        assert_eq!(changes, hash.seeded, "{}", hash.name);
    }
}

#[test]
fn bytes_that_are_not_utf8_stay_distinct() {
    let java = hash("java").unwrap().with_seed(0);
    assert_ne!(java.digest(Key::Bytes(b"a\xfe")), java.digest(Key::Bytes(b"a\xff")));
}
