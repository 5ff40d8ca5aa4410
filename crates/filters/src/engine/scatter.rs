//! Filters whose k bits are each set and tested on their own.

use bloomlab_keys::{ByteKeys, Key, KeyBuf, Keys};
use bloomlab_theory::Shape;

use super::CHUNK;
use super::rounds::{INDICES, Rounds, Scheme};
use crate::{BitArray, Digest, Digests, Error, Filter, Hashed, Hasher, Layout, Region, SimdLevel};

/// The layout of any scheme that works from one digest.
pub struct Scatter<P> {
    pub(crate) bits: BitArray,
    pub(crate) rounds: Rounds<P>,
}

#[expect(private_bounds, reason = "the type is public only to be named by aliases")]
impl<P: Scheme + 'static> Scatter<P> {
    pub(crate) fn empty(scheme: P, Shape { m, k }: Shape, simd: SimdLevel) -> Result<Self, Error> {
        Ok(Self { bits: BitArray::new(m)?, rounds: Rounds { scheme, k, m, simd } })
    }

    pub(crate) fn filter(
        scheme: P,
        shape: Shape,
        hasher: Hasher,
    ) -> Result<Box<dyn Filter>, Error> {
        Ok(Hashed::boxed(hasher, Self::empty(scheme, shape, hasher.simd)?))
    }
}

impl<P: Scheme> Layout for Scatter<P> {
    #[inline(always)]
    fn insert(&mut self, digest: Digest) -> bool {
        set_all(&mut self.bits, self.rounds.of(digest))
    }

    #[inline(always)]
    fn contains(&self, digest: Digest) -> bool {
        self.rounds.all_set(&self.bits, digest)
    }

    fn insert_batch(&mut self, digests: Digests) {
        self.rounds.set_bits(&mut self.bits.whole(), digests);
    }

    fn lookup(&self, digests: Digests, answers: Option<&mut [bool]>) -> u64 {
        self.rounds.lookup(&self.bits, digests, answers)
    }

    fn erase(&mut self, digest: Digest) -> bool {
        self.rounds.of(digest).for_each(|position| self.bits.clear(position));
        true
    }

    fn regions(&mut self, parts: usize) -> Vec<Region<'_>> {
        let rounds = &self.rounds;
        let region = |mut window| {
            Box::new(move |digests: Digests| rounds.set_bits(&mut window, digests)) as Region
        };
        self.bits.windows(parts, 8).map(region).collect()
    }

    fn bits(&self) -> Option<&BitArray> {
        Some(&self.bits)
    }
}

/// A rule that needs the key itself for every probe.
pub(crate) trait KeyScheme: Send + Sync {
    /// Whether it reads an integer as decimal text, which is then written once for all probes.
    const READS_TEXT: bool = false;

    /// The scheme for these keys. It takes a key's index among them in place of a digest.
    fn over<'a>(&'a self, keys: Keys<'a>) -> impl Scheme + 'a;
}

/// The filter of a [`KeyScheme`].
pub(crate) struct KeyScatter<R> {
    rule: R,
    bits: BitArray,
    k: u32,
    simd: SimdLevel,
}

impl<R: KeyScheme + 'static> KeyScatter<R> {
    pub(crate) fn filter(rule: R, shape: Shape, simd: SimdLevel) -> Result<Box<dyn Filter>, Error> {
        Ok(Box::new(Self { rule, bits: BitArray::new(shape.m)?, k: shape.k, simd }))
    }

    fn lookup(&self, keys: Keys, answers: Option<&mut [bool]>) -> u64 {
        let mut text = KeyBuf::default();
        let keys = readable::<R>(keys, &mut text);
        let rounds = Rounds {
            scheme: self.rule.over(keys),
            k: self.k,
            m: self.bits.bit_len(),
            simd: self.simd,
        };
        rounds.lookup(&self.bits, indices(keys), answers)
    }

    /// Calls `visit` with the array and one key's positions.
    fn with_positions<B, T>(
        (rule, k, m): (&R, u32, u64),
        bits: B,
        key: Key,
        visit: impl FnOnce(B, &mut dyn Iterator<Item = u64>) -> T,
    ) -> T {
        with_batch_of_one(key, |keys| {
            let rounds = Rounds { scheme: rule.over(keys), k, m, simd: SimdLevel::SCALAR };
            visit(bits, &mut rounds.of(Digest::of_64(0)))
        })
    }
}

impl<R: KeyScheme + 'static> Filter for KeyScatter<R> {
    fn insert(&mut self, key: Key) -> bool {
        let rule = (&self.rule, self.k, self.bits.bit_len());
        Self::with_positions(rule, &mut self.bits, key, |bits, positions| set_all(bits, positions))
    }

    fn contains(&self, key: Key) -> bool {
        let rule = (&self.rule, self.k, self.bits.bit_len());
        Self::with_positions(rule, &self.bits, key, |bits, mut positions| {
            (&mut positions).all(|position| bits.get(position))
        })
    }

    fn insert_batch(&mut self, keys: Keys) {
        let m = self.bits.bit_len();
        let mut text = KeyBuf::default();
        for chunk in keys.chunks(CHUNK) {
            let chunk = readable::<R>(chunk, &mut text);
            let rounds = Rounds { scheme: self.rule.over(chunk), k: self.k, m, simd: self.simd };
            rounds.set_bits(&mut self.bits.whole(), indices(chunk));
        }
    }

    fn contains_batch(&self, keys: Keys, answers: &mut [bool]) {
        assert_eq!(keys.len(), answers.len(), "one answer for each key");
        for (chunk, answers) in keys.chunks(CHUNK).zip(answers.chunks_mut(CHUNK)) {
            self.lookup(chunk, Some(answers));
        }
    }

    fn count(&self, keys: Keys) -> u64 {
        keys.chunks(CHUNK).map(|chunk| self.lookup(chunk, None)).sum()
    }

    fn erase(&mut self, key: Key) -> bool {
        let present = self.contains(key);
        if present {
            let rule = (&self.rule, self.k, self.bits.bit_len());
            Self::with_positions(rule, &mut self.bits, key, |bits, positions| {
                positions.for_each(|position| bits.clear(position));
            });
        }
        present
    }

    fn bits(&self) -> Option<&BitArray> {
        Some(&self.bits)
    }
}

fn readable<'a, R: KeyScheme>(keys: Keys<'a>, text: &'a mut KeyBuf) -> Keys<'a> {
    if R::READS_TEXT { keys.as_text(text) } else { keys }
}

fn with_batch_of_one<T>(key: Key, read: impl FnOnce(Keys) -> T) -> T {
    match key {
        Key::Unsigned(value) => read(Keys::Unsigned(&[value])),
        Key::Signed(value) => read(Keys::Signed(&[value])),
        Key::Bytes(bytes) => read(Keys::Bytes(ByteKeys::new(bytes, &[0, bytes.len()]))),
    }
}

fn indices(chunk: Keys) -> Digests<'static> {
    Digests { first: &INDICES[..chunk.len()], second: &[] }
}

/// Sets the bits, and says whether all were set before.
#[inline(always)]
fn set_all(bits: &mut BitArray, positions: impl Iterator<Item = u64>) -> bool {
    let words = &mut *bits.words;
    let mut missing = 0;
    for position in positions {
        let (word, bit) = (&mut words[(position / 64) as usize], 1 << (position % 64));
        missing |= bit & !*word;
        *word |= bit;
    }
    missing == 0
}
