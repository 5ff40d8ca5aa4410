//! Hashes, and the digests through which they meet layouts.

mod general;
mod integer;
mod legacy;

use std::cell::RefCell;
use std::ops::Range;

use bloomlab_keys::{Key, KeyBuf, Keys};

pub(crate) use general::{Murmur128, Xxh64};
pub(crate) use integer::{Identity, mix64};
pub(crate) use legacy::polynomial;

use crate::SimdLevel;
use bloomlab_simd::dispatch;

/// Every hash that can be chosen.
pub const HASHES: &[Hash] = &[
    Hash::of::<general::SeaHash>(),
    Hash::of::<general::Xxh3>(),
    Hash::of::<general::Xxh64>(),
    Hash::of::<general::RapidHash>(),
    Hash::of::<general::Murmur128>(),
    Hash::of::<general::Murmur32>(),
    Hash::of::<general::SipHash13>(),
    Hash::of::<legacy::Fnv1a>(),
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

/// A hash function. Implement this and add a line to [`HASHES`].
pub(crate) trait Algorithm {
    const NAME: &'static str;
    const ABOUT: &'static str;
    const BITS: u32 = 64;
    const SEEDED: bool = true;
    const INPUT: Input = Input::Bytes;

    fn bytes(seed: u64, key: &[u8]) -> Digest;

    #[inline(always)]
    fn int(seed: u64, key: u64) -> Digest {
        Self::bytes(seed, &key.to_le_bytes())
    }
}

/// What a hash is defined on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Input {
    /// Bytes, with an integer as eight little-endian ones.
    Bytes,
    /// Bytes, with an integer as its decimal text.
    Text,
    /// Integers only.
    Integers,
}

/// A key's hash, in the form that layouts take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest {
    /// The digest. One of 32 bits fills both halves.
    pub first: u64,
    /// The other half of a 128-bit digest, or else `first` rotated by 32 bits.
    pub second: u64,
}

impl Digest {
    #[inline(always)]
    pub(crate) fn of_32(digest: u32) -> Self {
        Self::of_64(u64::from(digest) << 32 | u64::from(digest))
    }

    #[inline(always)]
    pub(crate) fn of_64(first: u64) -> Self {
        Self { first, second: first.rotate_left(32) }
    }
}

/// A batch of digests.
#[derive(Clone, Copy, Debug)]
pub struct Digests<'a> {
    /// Each [`Digest::first`].
    pub first: &'a [u64],
    /// Each [`Digest::second`] of a 128-bit hash; otherwise empty.
    pub second: &'a [u64],
}

impl<'a> Digests<'a> {
    /// A part of the batch.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        let second = self.second.get(range.clone()).unwrap_or_default();
        Self { first: &self.first[range], second }
    }

    /// The batch in parts of at most `size` digests.
    #[inline]
    pub fn chunks(self, size: usize) -> impl Iterator<Item = Digests<'a>> {
        let len = self.first.len();
        (0..len).step_by(size).map(move |start| self.slice(start..len.min(start + size)))
    }
}

/// A hash function and the facts about it.
#[derive(Clone, Copy, Debug)]
pub struct Hash {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line on what it is.
    pub about: &'static str,
    /// The width of its digest.
    pub bits: u32,
    /// Whether a new seed gives a new function.
    pub seeded: bool,
    /// Whether it is defined on integers only.
    pub integers_only: bool,
    bytes: fn(u64, &[u8]) -> Digest,
    /// Takes the seed, the integer's bits, and whether it is signed.
    int: fn(u64, u64, bool) -> Digest,
    batch: fn(SimdLevel, u64, Keys, &mut [u64], &mut [u64]),
}

impl Hash {
    pub(crate) const fn of<A: Algorithm>() -> Self {
        Self {
            name: A::NAME,
            about: A::ABOUT,
            bits: A::BITS,
            seeded: A::SEEDED,
            integers_only: matches!(A::INPUT, Input::Integers),
            bytes: A::bytes,
            int: |seed, key, signed| {
                digest_one::<A>(
                    seed,
                    if signed { Key::Signed(key as i64) } else { Key::Unsigned(key) },
                )
            },
            batch: digest_batch::<A>,
        }
    }

    /// The same function, for a system that never varies its seed.
    pub(crate) const fn unseeded(self) -> Self {
        Self { seeded: false, ..self }
    }

    /// This hash with a seed, on the fastest SIMD level.
    pub fn with_seed(self, seed: u64) -> Hasher {
        Hasher::new(self, seed, SimdLevel::best())
    }
}

/// A hash with its seed.
#[derive(Clone, Copy, Debug)]
pub struct Hasher {
    hash: Hash,
    seed: u64,
    pub(crate) simd: SimdLevel,
    is_default: bool,
}

impl Hasher {
    /// A hasher that runs batches on `simd`.
    pub fn new(hash: Hash, seed: u64, simd: SimdLevel) -> Self {
        Self { hash, seed, simd, is_default: hash.name == DEFAULT_HASH.name }
    }

    /// Whether digests have a second half of their own.
    pub fn is_wide(&self) -> bool {
        self.hash.bits > 64
    }

    /// The digest of one key.
    #[inline(always)]
    pub fn digest(&self, key: Key) -> Digest {
        // An indirect call costs as much as hashing an integer, so the default hash is inlined.
        match key {
            Key::Unsigned(key) if self.is_default => general::Xxh3::int(self.seed, key),
            Key::Signed(key) if self.is_default => general::Xxh3::int(self.seed, key as u64),
            Key::Bytes(key) => (self.hash.bytes)(self.seed, key),
            Key::Unsigned(key) => (self.hash.int)(self.seed, key, false),
            Key::Signed(key) => (self.hash.int)(self.seed, key as u64, true),
        }
    }

    /// Writes a digest for each key. `second` is left alone unless [`Self::is_wide`].
    pub fn digest_batch(&self, keys: Keys, first: &mut [u64], second: &mut [u64]) {
        (self.hash.batch)(self.simd, self.seed, keys, &mut first[..keys.len()], second);
    }
}

impl PartialEq for Hasher {
    fn eq(&self, other: &Self) -> bool {
        (self.hash.name, self.seed) == (other.hash.name, other.seed)
    }
}

#[inline(always)]
fn digest_one<A: Algorithm>(seed: u64, key: Key) -> Digest {
    match key {
        Key::Bytes(bytes) => A::bytes(seed, bytes),
        _ if A::INPUT == Input::Text => key.with_text(|text| A::bytes(seed, text)),
        Key::Unsigned(key) => A::int(seed, key),
        Key::Signed(key) => A::int(seed, key as u64),
    }
}

thread_local! {
    /// A batch of integers as digits. Hashing each straight after writing it stalls the processor.
    static TEXT: RefCell<KeyBuf> = RefCell::default();
}

fn digest_batch<A: Algorithm>(
    simd: SimdLevel,
    seed: u64,
    keys: Keys,
    first: &mut [u64],
    second: &mut [u64],
) {
    match (keys, keys.as_ints()) {
        (Keys::Bytes(keys), _) => {
            store::<A, _>(
                keys.iter(),
                first,
                second,
                #[inline(always)]
                |key| A::bytes(seed, key),
            );
        }
        (_, Some(keys)) if A::INPUT != Input::Text => dispatch!(simd, _simd => {
            store::<A, _>(keys.iter(), first, second, #[inline(always)] |&key| A::int(seed, key));
        }),
        _ => TEXT.with_borrow_mut(|text| {
            digest_batch::<A>(simd, seed, keys.as_text(text), first, second);
        }),
    }
}

#[inline(always)]
fn store<A: Algorithm, K>(
    keys: impl Iterator<Item = K>,
    first: &mut [u64],
    second: &mut [u64],
    digest: impl Fn(K) -> Digest,
) {
    if A::BITS > 64 && !second.is_empty() {
        for (key, (first, second)) in keys.zip(first.iter_mut().zip(second)) {
            Digest { first: *first, second: *second } = digest(key);
        }
    } else {
        for (key, first) in keys.zip(first) {
            *first = digest(key).first;
        }
    }
}

/// Up to eight bytes as an unsigned little-endian number.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}
