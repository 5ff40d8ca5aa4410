//! Each layout's positions, straight from its definition, with no shortcuts.

use bloomlab_filters::{Digest, Hash, Key, Shape};

use crate::common::SEED;

const PARQUET_SALTS: [u32; 8] = [
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
];

fn mix(x: u64) -> u64 {
    bloomlab_filters::hash("mix64").unwrap().with_seed(0).digest(x.into()).first
}

fn multiplier(probe: u64) -> u64 {
    mix(probe.wrapping_mul(0x9e3779b97f4a7c15)) | 1
}

fn scaled(digest: u64, range: u64) -> u64 {
    (u128::from(digest) * u128::from(range) / (1 << 64)) as u64
}

/// One of `range` places within a block.
fn in_block(digest: u64, probe: u64, range: u64) -> u64 {
    let salt = PARQUET_SALTS.get(probe as usize).copied().unwrap_or(multiplier(probe) as u32);
    u64::from((digest as u32).wrapping_mul(salt)) * range / (1 << 32)
}

fn constant(first: &[u64], primes_from: u64, probe: u64) -> u64 {
    let primes = (primes_from..).filter(|n| (2..*n).all(|divisor| n % divisor != 0));
    first.iter().copied().chain(primes).nth(probe as usize).unwrap()
}

/// The position of one probe, or nothing for a backend that is checked against recorded results.
pub fn position(backend: &str, hash: Hash, Shape { m, k }: Shape, key: Key, i: u64) -> Option<u64> {
    let k = u64::from(k);
    let Digest { first: digest, second } = hash.with_seed(SEED).digest(key);
    let (h1, h2) = (scaled(digest, m), scaled(second, m));
    Some(match (backend, key) {
        ("independent", _) => {
            scaled(hash.with_seed(mix(SEED.wrapping_add(multiplier(i)))).digest(key).first, m)
        }
        ("standard", _) => scaled(digest.wrapping_mul(multiplier(i)), m),
        ("partitioned", _) => i * (m / k) + scaled(digest.wrapping_mul(multiplier(i)), m / k),
        ("double-hashing", _) => (h1 + i * h2) % m,
        ("enhanced-double", _) => (h1 + i * h2 + (i * i * i - i) / 6) % m,
        ("simd-blocked", _) => {
            scaled(digest, m / (32 * k)) * 32 * k + 32 * i + in_block(digest, i, 32)
        }
        ("cache-blocked", _) => scaled(digest, m / 512) * 512 + in_block(digest, i, 512),
        ("register-blocked", _) => scaled(digest, m / 64) * 64 + in_block(digest, i, 64),
        ("masked-multiply", Key::Unsigned(key)) => {
            key.wrapping_mul(constant(&[13, 46, 71], 73, i)) % m
        }
        ("seeded-string", _) => {
            let base = constant(&[7, 11, 13, 31, 37, 61], 67, i);
            let text = key.with_text(|text| String::from_utf8(text.to_vec()).unwrap());
            text.encode_utf16().fold(0, |hash, unit| (hash * base + u64::from(unit)) % (1 << 32))
                % m
        }
        _ => return None,
    })
}
