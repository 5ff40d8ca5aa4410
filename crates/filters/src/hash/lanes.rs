//! A batch of keys through a [`Wordwise`] hash, with a key in each lane of a vector.
//!
//! A lane whose key has ended keeps its state, so no branch depends on one key's length.

use bloomlab_keys::ByteKeys;
use bloomlab_simd::{SimdLevel, dispatch};
use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u32x16, u64x8};

use super::algorithm::{Algorithm, sorted_by_length};
use super::words::{Text, Word, Wordwise};

/// Keys of this length or more are hashed on their own, lest every lane wait for one.
const LONG: usize = 256;

/// The bytes of a vector.
const PIECE: usize = 64;

/// [`Algorithm::each`] for a hash of 64-bit words, which NEON cannot multiply.
pub(crate) fn wide<A: Wordwise<u64>>(
    level: SimdLevel,
    seed: u64,
    keys: ByteKeys,
    first: &mut [u64],
    second: &mut [u64],
) {
    if !level.is_vector() || cfg!(target_arch = "aarch64") {
        return sorted_by_length::<A>(seed, keys, first, second);
    }
    dispatch!(level, simd => in_groups::<_, A, u64x8<_>, 8>(
        simd, seed, keys, [first, second],
        #[inline(always)]
        |columns, first, second| {
            let halves = A::of(seed, columns);
            halves[0].store_slice(first);
            if let Some(second) = second {
                halves[1].store_slice(second);
            }
        },
    ));
}

/// The same for 32-bit words.
pub(crate) fn narrow<A: Wordwise<u32>>(
    level: SimdLevel,
    seed: u64,
    keys: ByteKeys,
    first: &mut [u64],
) {
    if !level.is_vector() {
        return sorted_by_length::<A>(seed, keys, first, &mut []);
    }
    dispatch!(level, simd => in_groups::<_, A, u32x16<_>, 16>(
        simd, seed, keys, [first, &mut []],
        #[inline(always)]
        |columns, first, _| {
            let [high, low] = A::of(seed, columns);
            let (front, back) = low.interleave(high);
            front.bitcast::<u64x8<_>>().store_slice(&mut first[..8]);
            back.bitcast::<u64x8<_>>().store_slice(&mut first[8..]);
        },
    ));
}

/// Vector i has word i of each key, and zeros past a key's end.
struct Columns<V> {
    words: [V; LONG / size_of::<u32>()],
    lens: V,
    longest: usize,
}

impl<S: Simd, U: From<u8>, V: SimdBase<S, Element = U> + ExtractToken<S = S> + Word<U>> Text<V>
    for Columns<V>
{
    #[inline(always)]
    fn len(&self) -> V {
        self.lens
    }

    #[inline(always)]
    fn fold<const N: usize, const B: usize>(
        &self,
        mut state: [V; N],
        step: impl Fn([V; N], [V; B]) -> [V; N],
    ) -> ([V; N], [V; B]) {
        let (blocks, size) = (self.words.as_chunks::<B>().0, B * size_of::<U>());
        let mut tail = blocks[0];
        for block in 1..self.longest / size + 1 {
            let (stepped, end) = (step(state, blocks[block - 1]), (block * size) as u8);
            for at in 0..N {
                state[at] = self.lens.if_from(end.into(), stepped[at], state[at]);
            }
            for (word, &next) in tail.iter_mut().zip(&blocks[block]) {
                *word = self.lens.if_from(end.into(), next, *word);
            }
        }
        (state, tail)
    }
}

/// Gives `hash` each group of `N` keys, and where their digests go.
#[inline(always)]
fn in_groups<S: Simd, A: Algorithm, V, const N: usize>(
    simd: S,
    seed: u64,
    keys: ByteKeys,
    [first, second]: [&mut [u64]; 2],
    hash: impl Fn(&Columns<V>, &mut [u64], Option<&mut [u64]>),
) where
    V: SimdBase<S, Element: From<u8>, ByteVector = u8x64<S>>,
{
    let zero = V::splat(simd, 0.into());
    let mut columns = Columns { words: [zero; _], lens: zero, longest: 0 };
    let (count, offsets) = (keys.iter().len(), u8x64::from_fn(simd, |at| at as u8));
    for start in (0..count / N).map(|group| group * N) {
        let (mut rows, mut lens, mut left_out) = ([&[0; LONG]; N], [0; N], 0u32);
        for (lane, (onward, len)) in keys.onward(start..start + N).enumerate() {
            // Whole vectors are read, so the batch's last keys are left out too.
            match onward.first_chunk().zip(u8::try_from(len).ok()) {
                Some(found) => (rows[lane], lens[lane]) = found,
                None => left_out |= 1 << lane,
            }
        }
        columns.lens = V::from_fn(
            simd,
            #[inline(always)]
            |lane| lens[lane].into(),
        );
        columns.longest = lens.into_iter().fold(0, u8::max).into();
        for piece in 0..columns.longest / PIECE + 1 {
            let (mut square, offsets) = ([zero; N], offsets + (piece * PIECE) as u8);
            for lane in 0..N {
                let bytes = u8x64::from_slice(simd, &rows[lane].as_chunks::<PIECE>().0[piece]);
                square[lane] =
                    V::from_bytes(offsets.simd_lt(lens[lane]).select(bytes, zero.to_bytes()));
            }
            columns.words[piece * N..][..N].copy_from_slice(&transposed(square));
        }
        let wanted = second.get_mut(start..start + N).filter(|_| A::BITS > 64);
        hash(&columns, &mut first[start..start + N], wanted);
        while left_out != 0 {
            let index = start + left_out.trailing_zeros() as usize;
            A::write(seed, keys.get(index), index, first, second);
            left_out &= left_out - 1;
        }
    }
    (count / N * N..count).for_each(|index| A::write(seed, keys.get(index), index, first, second));
}

#[inline(always)]
fn transposed<S: Simd, V: SimdBase<S>, const N: usize>(mut square: [V; N]) -> [V; N] {
    for _ in 0..N.ilog2() {
        let before = square;
        for at in 0..N / 2 {
            (square[2 * at], square[2 * at + 1]) = before[at].interleave(before[at + N / 2]);
        }
    }
    square
}
