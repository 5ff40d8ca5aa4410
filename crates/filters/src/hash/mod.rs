//! Hashes, and the digests through which they meet layouts.

mod algorithm;
mod general;
mod hasher;
mod integer;
pub(crate) mod lanes;
mod legacy;
mod lengths;
pub(crate) mod murmur;
mod polynomial;
pub(crate) mod words;

pub(crate) use algorithm::Algorithm;
pub use algorithm::{Digest, Digests};
pub(crate) use general::{Murmur64, Murmur128, Xxh64};
pub use hasher::{Hash, Hasher};
pub(crate) use integer::{Identity, mix64};
pub(crate) use polynomial::{Powers, polynomial};

/// Every hash that can be chosen.
pub const HASHES: &[Hash] = &[
    Hash::of::<general::SeaHash>(),
    Hash::of::<general::Xxh3>(),
    Hash::of::<general::Xxh64>(),
    Hash::of::<general::RapidHash>(),
    Hash::of::<general::WyHash>(),
    Hash::of::<general::CityHash64>(),
    Hash::of::<general::Murmur64>(),
    Hash::of::<general::Murmur128>(),
    Hash::of::<general::Murmur32>(),
    Hash::of::<general::SipHash13>(),
    Hash::of::<legacy::Fnv1a>(),
    Hash::of::<legacy::Crc32>(),
    Hash::of::<legacy::Crc32c>(),
    Hash::of::<legacy::FxHash>(),
    Hash::of::<legacy::Java>(),
    Hash::of::<integer::Mix64>(),
    Hash::of::<integer::MultiplyShift>(),
    Hash::of::<integer::Identity>(),
];

/// Sound on every key pattern, and among the fastest on both integers and text.
pub const DEFAULT_HASH: Hash = Hash::of::<general::Xxh3>();

/// The hash of that name.
pub fn hash(name: &str) -> Option<Hash> {
    HASHES.iter().copied().find(|hash| hash.name == name)
}
