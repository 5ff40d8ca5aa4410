//! What each backend must answer, straight from its definition, with no shortcuts.

use std::collections::{BTreeSet, HashSet};

use bloomlab_filters::*;

use crate::common::SEED;
use crate::family_oracle;

const PARQUET_SALTS: [u32; 8] = [
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
];

pub fn mix(x: u64) -> u64 {
    bloomlab_filters::hash("mix64").unwrap().with_seed(0).digest(x.into()).first
}

pub fn multiplier(probe: u64) -> u64 {
    mix(probe.wrapping_mul(0x9e3779b97f4a7c15)) | 1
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

/// What a filter must be like once it holds some keys.
pub enum Expected {
    /// These positions are in use, and the probes get these answers.
    Positions(BTreeSet<u64>, Vec<bool>),
    /// The probes get these answers.
    Answers(Vec<bool>),
}

/// A backend that is no real system must be known here; those have vectors.
pub fn expect(
    name: &str,
    order: &Order,
    design: &dyn Design,
    members: Keys,
    probes: Keys,
) -> Expected {
    match name {
        "fuse8" => return fuse::<xorf::BinaryFuse8>(order.hash, members, probes),
        "fuse16" => return fuse::<xorf::BinaryFuse16>(order.hash, members, probes),
        "cuckoo" | "quotient" | "ribbon" | "scalable" => {
            let digests = |keys: Keys| -> Vec<u64> {
                keys.iter().map(|key| order.hash.with_seed(SEED).digest(key).first).collect()
            };
            let (members, probes) = (digests(members), digests(probes));
            return Expected::Answers(family_oracle::answers(
                name, order, design, &members, &probes,
            ));
        }
        _ => {}
    }
    let formula = design.formula(order.n).unwrap();
    let positions =
        |key| (0..formula.k.into()).map(move |i| position(name, order, formula, key, i));
    let set: BTreeSet<u64> = members.iter().flat_map(positions).flatten().collect();
    let is_present = |key| positions(key).all(|at| at.is_some_and(|at| set.contains(&at)));
    let answers = probes.iter().map(is_present).collect();
    Expected::Positions(set, answers)
}

fn fuse<T: xorf::Filter<u64> + TryFrom<Vec<u64>>>(
    hash: Hash,
    members: Keys,
    probes: Keys,
) -> Expected {
    let digest = |key| hash.with_seed(SEED).digest(key).first;
    let distinct: HashSet<u64> = members.iter().map(digest).collect();
    let table = (!distinct.is_empty()).then(|| T::try_from(Vec::from_iter(distinct)).ok().unwrap());
    let has = |key| table.as_ref().is_some_and(|table| table.contains(&digest(key)));
    Expected::Answers(probes.iter().map(has).collect())
}

/// The position of one probe, or nothing where the published code drops it.
fn position(
    backend: &str,
    order: &Order,
    Formula { m, k, .. }: Formula,
    key: Key,
    i: u64,
) -> Option<u64> {
    let (hash, k) = (order.hash, u64::from(k));
    let is_modulo = format!("{}", order.settings).contains("modulo");
    let index = |digest: u64, range: u64| match (is_modulo, hash.bits) {
        (true, 32) => u64::from(digest as u32) % range,
        (true, _) => digest % range,
        _ => (u128::from(digest) * u128::from(range) / (1 << 64)) as u64,
    };
    let Digest { first: digest, second } = hash.with_seed(SEED).digest(key);
    let remixed = |range: u64| match (is_modulo && i > 0, hash.bits) {
        (true, 32) => u64::from(digest as u32).wrapping_mul(multiplier(i)).rotate_left(32) % range,
        (true, _) => digest.wrapping_mul(multiplier(i)).rotate_left(32) % range,
        _ => index(digest.wrapping_mul(multiplier(i)), range),
    };
    let second = match (hash.bits, hash.seeded) {
        (32, true) => hash.with_seed(SEED ^ 0x9e3779b97f4a7c15).digest(key).first,
        (64, _) if is_modulo => digest >> 32,
        _ => second,
    };
    let step = u64::from((digest as u32).rotate_left(17)) % (1 << if is_modulo { 24 } else { 32 });
    let rotated = (digest % (1 << 32) + i * step) % (1 << 32);
    let stepped = match (hash.bits, hash.seeded) {
        (32, false) => index(rotated << 32 | rotated, m),
        _ => index(digest, m) + i * index(second, m),
    };
    let inner = if is_modulo { digest >> 32 } else { digest };
    let published = |hash: i32| {
        Some((i64::from(hash) + (1 << 31)) as u64).filter(|at| at % 8 > 0).map(|at| at - 1)
    };
    Some(match (backend, key) {
        ("independent", _) => {
            index(hash.with_seed(mix(SEED.wrapping_add(multiplier(i)))).digest(key).first, m)
        }
        ("standard" | "counting", _) => remixed(m),
        ("partitioned", _) => i * (m / k) + remixed(m / k),
        ("double-hashing", _) => stepped % m,
        ("enhanced-double", _) => (stepped + (i * i * i - i) / 6) % m,
        ("simd-blocked", _) => {
            index(digest, m / (32 * k)) * 32 * k + 32 * i + in_block(inner, i, 32)
        }
        ("cache-blocked", _) => index(digest, m / 512) * 512 + in_block(inner, i, 512),
        ("register-blocked", _) => index(digest, m / 64) * 64 + in_block(inner, i, 64),
        ("masked-multiply", Key::Unsigned(key)) => {
            key.wrapping_mul(constant(&[13, 46, 71], 73, i)) % m
        }
        ("seeded-string", _) => {
            let base = constant(&[7, 11, 13, 31, 37, 61], 67, i);
            let text = key.with_text(|text| String::from_utf8(text.to_vec()).unwrap());
            text.encode_utf16().fold(0, |hash, unit| (hash * base + u64::from(unit)) % (1 << 32))
                % m
        }
        ("bitmap", Key::Unsigned(key)) => key,
        ("tutorial-bitmap", Key::Unsigned(key)) => published(key as i32)?,
        ("tutorial-int", Key::Unsigned(key)) => {
            let mask = (constant(&[13, 46, 71], 73, i) * ((1 << 25) - 1)) as i32;
            published((key as i32 & mask).wrapping_abs())?
        }
        _ => panic!("{backend} has no oracle"),
    })
}
