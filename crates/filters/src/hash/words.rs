//! Hashes written once, for one key or for a vector of keys.

use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

use fearless_simd::prelude::*;
use fearless_simd::{u32x16, u64x8};

use super::algorithm::{Algorithm, Digest, little_endian};

/// A `U` of one key, or one of each key in a vector. Arithmetic wraps.
pub(crate) trait Word<U>:
    Copy
    + BitXor<Output = Self>
    + BitXor<U, Output = Self>
    + BitOr<Output = Self>
    + BitAnd<U, Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + Shr<Output = Self>
{
    /// `value` in as many lanes.
    fn like(self, value: U) -> Self;

    fn plus(self, other: Self) -> Self;

    fn times(self, factor: U) -> Self;

    /// `then` where this is at least `least`, and `otherwise` elsewhere.
    fn if_from(self, least: U, then: Self, otherwise: Self) -> Self;

    #[inline(always)]
    fn offset(self, by: U) -> Self {
        self.plus(self.like(by))
    }

    #[inline(always)]
    fn rotated(self, left: u32) -> Self {
        self << left | self >> (8 * size_of::<U>() as u32 - left)
    }
}

/// One key, or a vector of them, as little-endian words.
pub(crate) trait Text<W: Copy> {
    /// The length in bytes.
    fn len(&self) -> W;

    /// Folds the whole blocks of `B` words into a state. Also gives the rest, filled up with zeros.
    fn fold<const N: usize, const B: usize>(
        &self,
        state: [W; N],
        step: impl Fn([W; N], [W; B]) -> [W; N],
    ) -> ([W; N], [W; B]);
}

/// A hash that reads its key as words of type `U`.
pub(crate) trait Wordwise<U>: Algorithm {
    /// [`Digest::first`] and [`Digest::second`]; or, from 32-bit words, the high and low halves of
    /// the first.
    fn of<W: Word<U>>(seed: u64, key: &(impl Text<W> + ?Sized)) -> [W; 2];
}

/// The digest of one key, by a hash of 64-bit words.
#[inline(always)]
pub(crate) fn wide<A: Wordwise<u64>>(seed: u64, key: &[u8]) -> Digest {
    let [first, second] = A::of::<u64>(seed, key);
    if A::BITS > 64 { Digest { first, second } } else { Digest::of_64(first) }
}

/// The same for 32-bit words.
#[inline(always)]
pub(crate) fn narrow<A: Wordwise<u32>>(seed: u64, key: &[u8]) -> Digest {
    let [high, low] = A::of::<u32>(seed, key);
    Digest::of_64(u64::from(high) << 32 | u64::from(low))
}

macro_rules! words_of {
    ($unit:ty, $vector:ident) => {
        impl Word<$unit> for $unit {
            #[inline(always)]
            fn like(self, value: Self) -> Self {
                value
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn times(self, factor: Self) -> Self {
                self.wrapping_mul(factor)
            }

            #[inline(always)]
            fn if_from(self, least: Self, then: Self, otherwise: Self) -> Self {
                if self >= least { then } else { otherwise }
            }
        }

        impl<S: Simd> Word<$unit> for $vector<S> {
            #[inline(always)]
            fn like(self, value: $unit) -> Self {
                Self::splat(self.simd, value)
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline(always)]
            fn times(self, factor: $unit) -> Self {
                self * factor
            }

            #[inline(always)]
            fn if_from(self, least: $unit, then: Self, otherwise: Self) -> Self {
                self.simd_ge(least).select(then, otherwise)
            }
        }

        impl Text<$unit> for [u8] {
            #[inline(always)]
            fn len(&self) -> $unit {
                <[u8]>::len(self) as $unit
            }

            #[inline(always)]
            fn fold<const N: usize, const B: usize>(
                &self,
                mut state: [$unit; N],
                step: impl Fn([$unit; N], [$unit; B]) -> [$unit; N],
            ) -> ([$unit; N], [$unit; B]) {
                let (words, last) = self.as_chunks();
                let (blocks, rest) = words.as_chunks::<B>();
                for block in blocks {
                    state = step(state, block.map(<$unit>::from_le_bytes));
                }
                let (mut tail, last) = ([0; B], little_endian(last) as $unit);
                for (at, word) in tail.iter_mut().enumerate() {
                    let partial = if at == rest.len() { last } else { 0 };
                    *word = rest.get(at).map_or(partial, |&whole| <$unit>::from_le_bytes(whole));
                }
                (state, tail)
            }
        }
    };
}

words_of!(u32, u32x16);
words_of!(u64, u64x8);
