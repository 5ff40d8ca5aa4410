//! A hash that is the caller's own function, and so can fail.

use std::sync::Arc;

use bloomlab_filters::{DEFAULT_HASH, Error, Hash};
use bloomlab_keys::{Absent, KeyBuf, KeySet, KeyType, Keys, Population, Source};

/// Members, and as many probes, whose hashes show how wide a function is.
const SAMPLE: u64 = 128;

/// A hash function without a seed.
pub trait HashFunction: Send + Sync {
    /// The low 64 bits of each key's hash, in two's complement if it is negative.
    fn hash(&self, keys: Keys, key_type: KeyType) -> Result<Vec<u64>, Error>;
}

/// A function, and the facts about it that designs go by.
#[derive(Clone)]
pub struct OwnHash {
    /// The facts. The width is 0 until it has been found.
    pub(crate) facts: Hash,
    function: Arc<dyn HashFunction>,
}

impl OwnHash {
    /// A function under the name that grids give it, with one line on what it is.
    pub fn new(
        name: &'static str,
        about: &'static str,
        function: impl HashFunction + 'static,
    ) -> Self {
        Self { facts: Hash::external(name, about), function: Arc::new(function) }
    }

    /// The bits that its values take. A 32-bit hash that was taken for a 64-bit one would reach
    /// almost none of a filter.
    pub(crate) fn width(&self, keys: &Population, n: u64, key_type: KeyType) -> Result<u32, Error> {
        let own = self.width_on(keys, n, key_type)?;
        // Small keys can have small hashes. The function need not take any other keys, though.
        let name =
            if matches!(key_type, KeyType::Text | KeyType::Uuid) { "uuid" } else { "random-u64" };
        let on_random = || {
            let source = Source::generated(KeySet::parse(name)?.ok()?).as_type(key_type).ok()?;
            let keys = source.population(SAMPLE, Absent::Far).ok()?;
            self.width_on(&keys, SAMPLE, key_type).ok()
        };
        Ok(own.max(on_random().unwrap_or(1)))
    }

    fn width_on(&self, keys: &Population, n: u64, key_type: KeyType) -> Result<u32, Error> {
        let (draw, mut buffer) = (keys.draw(0, 0), KeyBuf::default());
        let members = draw.members(0..n.min(SAMPLE), &mut buffer);
        let mut values = self.function.hash(members, key_type)?;
        let probes = draw.probes(0..keys.probe_count().min(SAMPLE), &mut buffer);
        values.extend(self.function.hash(probes, key_type)?);
        let width = |value: u64| match value.leading_ones() {
            0 => value.bit_width(),
            sign_bits => 65 - sign_bits,
        };
        Ok(values.into_iter().map(width).fold(1, u32::max))
    }

    /// Writes each key's digest, given the function's width in bits.
    pub(crate) fn digest(
        &self,
        keys: Keys,
        key_type: KeyType,
        bits: u32,
        digests: &mut [u64],
    ) -> Result<(), Error> {
        let values = self.function.hash(keys, key_type)?;
        digests.iter_mut().zip(values).for_each(|(digest, value)| *digest = widened(value, bits));
        Ok(())
    }
}

/// A hash as layouts take it: 64 bits, or 32 bits twice. Its own bits stay unmixed, so that their
/// patterns show. Those that it lacks are mixed from them; copies would tie the two halves of double
/// hashing together, and a sound 31-bit hash would be blamed for six times the rate.
fn widened(value: u64, bits: u32) -> u64 {
    let mask = u64::MAX >> (64 - bits);
    // Only a sign is cut off, so a value that is wider than the sample's loses nothing.
    let value = if value | mask == u64::MAX { value & mask } else { value };
    let filled = value ^ (DEFAULT_HASH.with_seed(0).digest((value & mask).into()).first & !mask);
    match (bits, value >> 32) {
        (..=32, 0) => (filled << 32) | u64::from(filled as u32),
        _ => filled,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn widening_keeps_a_hashs_own_bits(word: u64, bits in 1..=64u32) {
            let (unsigned, signed) = (word >> (64 - bits), (word as i64 >> (64 - bits)) as u64);
            prop_assert_eq!(widened(unsigned, bits) << (64 - bits), unsigned << (64 - bits));
            prop_assert_eq!(widened(signed, bits), widened(unsigned, bits));
            prop_assert_eq!(widened(word >> 32, 32), (word >> 32) * 0x1_0000_0001);
        }
    }
}
