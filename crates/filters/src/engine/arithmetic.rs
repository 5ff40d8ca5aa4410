//! From a digest to an index.

use bloomlab_theory::MAX_K;

use crate::hash::mix64;

/// Odd multipliers with no pattern among them, one for each probe. The first is 1, so that the
/// first probe sees the digest as the hash left it.
pub(crate) const MULTIPLIERS: [u64; MAX_K as usize] = {
    let mut multipliers = [1; MAX_K as usize];
    let mut probe = 1;
    while probe < multipliers.len() {
        multipliers[probe] = mix64(0x9e3779b97f4a7c15u64.wrapping_mul(probe as u64)) | 1;
        probe += 1;
    }
    multipliers
};

/// Odd multipliers for the bits within a block. The first eight are those of the Parquet format.
pub(crate) const SALTS: [u32; MAX_K as usize] = {
    let parquet: [u32; 8] = [
        0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947,
        0x5c6bfb31,
    ];
    let mut salts = [0; MAX_K as usize];
    let mut probe = 0;
    while probe < salts.len() {
        salts[probe] = if probe < 8 { parquet[probe] } else { MULTIPLIERS[probe] as u32 };
        probe += 1;
    }
    salts
};

/// Maps a digest onto `0..range` by its high bits. Using all 64 keeps large ranges unbiased.
#[inline(always)]
pub(crate) fn scale(digest: u64, range: u64) -> u64 {
    ((u128::from(digest) * u128::from(range)) >> 64) as u64
}

/// Exactly [`scale`] for a range below 2^32, in the 32-bit multiplications that vector units have.
#[inline(always)]
pub(crate) fn scale_narrow(digest: u64, range: u64) -> u64 {
    let range = u64::from(range as u32);
    let low = u64::from(digest as u32).wrapping_mul(range);
    (digest >> 32).wrapping_mul(range).wrapping_add(low >> 32) >> 32
}

/// The arithmetic for ranges up to a filter's size. Both kinds give the same results.
pub(crate) trait Scale: Copy {
    const IS_NARROW: bool;

    #[inline(always)]
    fn of(self, digest: u64, range: u64) -> u64 {
        if Self::IS_NARROW { scale_narrow(digest, range) } else { scale(digest, range) }
    }
}

/// For any range, in the integer units.
#[derive(Clone, Copy)]
pub(crate) struct Wide;

/// For ranges below 2^32, in steps that vectorise.
#[derive(Clone, Copy)]
pub(crate) struct Narrow;

impl Scale for Wide {
    const IS_NARROW: bool = false;
}

impl Scale for Narrow {
    const IS_NARROW: bool = true;
}

/// A way from a digest to a number below some range.
pub(crate) trait Index: Copy + Send + Sync + 'static {
    /// The index of a digest as the hash left it.
    fn of<S: Scale>(self, digest: u64, scale: S) -> u64;

    /// The index of probe `round`, of several that one digest gives.
    fn remixed(self, digest: u64, round: u32, scale: impl Scale) -> u64;
}

/// By the high bits, into this range.
#[derive(Clone, Copy)]
pub struct Scaled(pub(crate) u64);

impl Index for Scaled {
    #[inline(always)]
    fn of<S: Scale>(self, digest: u64, scale: S) -> u64 {
        scale.of(digest, self.0)
    }

    #[inline(always)]
    fn remixed(self, digest: u64, round: u32, scale: impl Scale) -> u64 {
        scale.of(digest.wrapping_mul(MULTIPLIERS[round as usize % MULTIPLIERS.len()]), self.0)
    }
}

/// A remainder by multiplication, several times faster than the division instruction.
#[derive(Clone, Copy)]
pub(crate) struct Modulo {
    pub divisor: u64,
    reciprocal: u64,
    /// For each piece of a value, the fractional part of its weight over the divisor, rounded up.
    fractions: [u64; 3],
    /// The bits of a value that count.
    mask: u64,
}

impl Modulo {
    const PIECE_BITS: usize = 22;

    pub(crate) fn new(divisor: u64) -> Self {
        let reciprocal = u128::MAX / u128::from(divisor);
        let fraction =
            |piece| ((reciprocal << (piece * Self::PIECE_BITS) >> 64) as u64).wrapping_add(2);
        Self {
            divisor,
            reciprocal: (reciprocal >> 64) as u64,
            fractions: [0, 1, 2].map(fraction),
            mask: u64::MAX,
        }
    }

    /// The same, of only the low `bits` bits of a value.
    pub(crate) fn of_low(self, bits: u32) -> Self {
        Self { mask: u64::MAX >> (64 - bits.min(64)), ..self }
    }

    #[inline(always)]
    pub(crate) fn reduce(self, value: u64) -> u64 {
        let value = value & self.mask;
        // The estimated quotient is exact or one short.
        let rest = value - scale(value, self.reciprocal) * self.divisor;
        rest.min(rest.wrapping_sub(self.divisor))
    }
}

impl Index for Modulo {
    /// Vectors have no product's high half. So a narrow remainder is the fractional part of the
    /// quotient, scaled. That is at most 2^-40 too high, which no divisor below 2^32 can show.
    #[inline(always)]
    fn of<S: Scale>(self, digest: u64, scale: S) -> u64 {
        if !S::IS_NARROW {
            return self.reduce(digest);
        }
        let (mut rest, mut fraction) = (digest & self.mask, 0u64);
        for weight in self.fractions {
            fraction = fraction.wrapping_add((rest % (1 << Self::PIECE_BITS)).wrapping_mul(weight));
            rest >>= Self::PIECE_BITS;
        }
        scale.of(fraction, self.divisor)
    }

    /// A product's low bits follow from the digest's low bits alone. Under a mask all k probes would
    /// then rest on the same few, and fail the best hash; so later probes swap the product's halves.
    #[inline(always)]
    fn remixed(self, digest: u64, round: u32, scale: impl Scale) -> u64 {
        let multiplier = MULTIPLIERS[round as usize % MULTIPLIERS.len()];
        let product = (digest & self.mask).wrapping_mul(multiplier);
        self.of_low(64).of(product.rotate_left(if round == 0 { 0 } else { 32 }), scale)
    }
}

/// A 32-bit hash plus `round` times its own rotation.
#[inline(always)]
pub(crate) fn rotated_step(hash: u32, round: u32) -> u32 {
    hash.wrapping_add(hash.rotate_right(17).wrapping_mul(round))
}

/// `first`, then the primes from `from` up, one for each probe.
pub(crate) const fn primes_from(first: &[u32], mut from: u32) -> [u32; MAX_K as usize] {
    let mut numbers = [0; MAX_K as usize];
    numbers.split_at_mut(first.len()).0.copy_from_slice(first);
    let mut found = first.len();
    while found < numbers.len() {
        let mut divisor = 2;
        while !from.is_multiple_of(divisor) {
            divisor += 1;
        }
        if divisor == from {
            numbers[found] = from;
            found += 1;
        }
        from += 1;
    }
    numbers
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(5000) })]

        #[test]
        fn shortcuts_equal_the_plain_arithmetic(value: u64, range: u64, shift in 0..64u32) {
            let range = (range >> shift).max(1);
            for value in [value, u64::MAX, range - 1, range] {
                prop_assert_eq!(Modulo::new(range).reduce(value), value % range);
                for narrow in [(range >> 32).max(1), (1 << 32) - 1 - range % 99, 1 << (shift / 2)] {
                    let multiple = value - value % narrow;
                    for value in [value, multiple, multiple.wrapping_sub(1)] {
                        prop_assert_eq!(Modulo::new(narrow).of(value, Narrow), value % narrow);
                    }
                }
                prop_assert_eq!(scale_narrow(value, range >> 32), scale(value, range >> 32));
            }
        }
    }
}
