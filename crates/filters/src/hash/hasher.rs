//! A hash function as a value, and with a seed.

use bloomlab_keys::{Key, Keys};
use bloomlab_simd::{SimdLevel, dispatch};

use super::algorithm::{Algorithm, Digest};
use super::general::Xxh3;
use super::integer::Mix64;

/// Gives the seed of the second run of a hash that is run twice.
const OTHER_SEED: u64 = 0x9e3779b97f4a7c15;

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
    /// Whether it is built to hide every pattern in its keys. If not, its rate depends on which keys
    /// there are, so what it does on a sample says little about the rest.
    pub mixes_well: bool,
    /// Whether it is defined on integers only.
    pub integers_only: bool,
    /// Whether it takes bytes for UTF-8, so that it stands for nothing real on binary keys.
    pub reads_characters: bool,
    /// Whether its digests are made outside this crate, so that no [`Hasher`] can run it.
    pub is_external: bool,
    runs_twice: bool,
    bytes: fn(u64, &[u8]) -> Digest,
    int: fn(u64, u64) -> Digest,
    batch: fn(SimdLevel, u64, Keys, &mut [u64], &mut [u64]),
}

impl Hash {
    pub(crate) const fn of<A: Algorithm>() -> Self {
        Self {
            name: A::NAME,
            about: A::ABOUT,
            bits: A::BITS,
            seeded: A::SEEDED,
            mixes_well: A::MIXES_WELL,
            integers_only: A::INTEGERS_ONLY,
            reads_characters: A::READS_CHARACTERS,
            is_external: false,
            runs_twice: false,
            bytes: A::bytes,
            int: A::int,
            batch: digest_batch::<A>,
        }
    }

    /// The facts about an unseeded hash whose digests the caller makes. Its width is for the caller
    /// to set.
    pub const fn external(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            bits: 0,
            seeded: false,
            mixes_well: false,
            integers_only: false,
            reads_characters: false,
            is_external: true,
            runs_twice: false,
            bytes: |_, _| unreachable!("the caller makes its digests"),
            int: |_, _| unreachable!("the caller makes its digests"),
            batch: |_, _, _, _, _| unreachable!("the caller makes its digests"),
        }
    }

    /// The same function, for a system that never varies its seed.
    pub(crate) const fn unseeded(self) -> Self {
        Self { seeded: false, ..self }
    }

    /// The same, with a second run under another seed as [`Digest::second`].
    pub(crate) const fn twice(self) -> Self {
        Self { runs_twice: true, bits: 2 * self.bits, ..self }
    }

    /// Whether digests have a second half of their own.
    pub fn is_wide(self) -> bool {
        self.bits > 64 || self.runs_twice
    }

    /// This hash with a seed, on the fastest SIMD level.
    pub fn with_seed(self, seed: u64) -> Hasher {
        Hasher::new(self, seed, SimdLevel::best())
    }
}

impl PartialEq for Hash {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.seeded, self.bits) == (other.name, other.seeded, other.bits)
    }
}

/// A hash with its seed.
#[derive(Clone, Copy, Debug)]
pub struct Hasher {
    hash: Hash,
    seed: u64,
    pub(crate) simd: SimdLevel,
    inlined: Option<Inlined>,
}

/// The hashes whose code for one integer is compiled into the caller: the default, and the fastest
/// sound one. An indirect call costs as much as either.
#[derive(Clone, Copy, Debug)]
enum Inlined {
    Xxh3,
    Mix64,
}

impl Hasher {
    /// A hasher that runs batches on `simd`. An unseeded hash ignores the seed.
    pub fn new(hash: Hash, seed: u64, simd: SimdLevel) -> Self {
        let seed = if hash.seeded { seed } else { 0 };
        let inlined = match hash.name {
            _ if hash.runs_twice => None,
            Xxh3::NAME => Some(Inlined::Xxh3),
            Mix64::NAME => Some(Inlined::Mix64),
            _ => None,
        };
        Self { hash, seed, simd, inlined }
    }

    /// Its function.
    pub fn hash(&self) -> Hash {
        self.hash
    }

    /// Whether digests have a second half of their own.
    pub fn is_wide(&self) -> bool {
        self.hash.is_wide()
    }

    /// The digest of one key.
    #[inline(always)]
    pub fn digest(&self, key: Key) -> Digest {
        let int = match key {
            Key::Bytes(key) => return self.run(|seed| (self.hash.bytes)(seed, key)),
            Key::Unsigned(key) => key,
            Key::Signed(key) => key as u64,
        };
        match self.inlined {
            Some(Inlined::Mix64) => Mix64::int(self.seed, int),
            Some(Inlined::Xxh3) => Xxh3::int(self.seed, int),
            None => self.run_on_int(int),
        }
    }

    /// Writes a digest for each key. `second` is left alone unless [`Self::is_wide`].
    pub fn digest_batch(&self, keys: Keys, first: &mut [u64], second: &mut [u64]) {
        (self.hash.batch)(self.simd, self.seed, keys, &mut first[..keys.len()], second);
        if self.hash.runs_twice {
            (self.hash.batch)(self.simd, self.seed ^ OTHER_SEED, keys, second, &mut []);
        }
    }

    /// Kept out of the caller's loop, whose registers it would take.
    #[cold]
    fn run_on_int(&self, key: u64) -> Digest {
        self.run(|seed| (self.hash.int)(seed, key))
    }

    #[inline(always)]
    fn run(&self, with_seed: impl Fn(u64) -> Digest) -> Digest {
        let digest = with_seed(self.seed);
        if !self.hash.runs_twice {
            return digest;
        }
        Digest { first: digest.first, second: with_seed(self.seed ^ OTHER_SEED).first }
    }
}

impl PartialEq for Hasher {
    fn eq(&self, other: &Self) -> bool {
        (self.hash, self.seed) == (other.hash, other.seed)
    }
}

fn digest_batch<A: Algorithm>(
    simd: SimdLevel,
    seed: u64,
    keys: Keys,
    first: &mut [u64],
    second: &mut [u64],
) {
    if let Keys::Bytes(keys) = keys {
        A::each(simd, seed, keys, first, second);
    } else if let Some(keys) = keys.as_ints() {
        dispatch!(simd, _simd => digest_ints::<A>(seed, keys, first, second));
    }
}

#[inline(always)]
fn digest_ints<A: Algorithm>(seed: u64, keys: &[u64], first: &mut [u64], second: &mut [u64]) {
    if A::BITS > 64 && !second.is_empty() {
        for (&key, (first, second)) in keys.iter().zip(first.iter_mut().zip(second)) {
            Digest { first: *first, second: *second } = A::int(seed, key);
        }
    } else {
        for (&key, first) in keys.iter().zip(first) {
            *first = A::int(seed, key).first;
        }
    }
}
