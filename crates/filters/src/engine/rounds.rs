//! Probing a chunk of keys in rounds: the first probe of every key, then the second, and so on.
//!
//! Each round's positions come from one vector loop. A lookup drops the keys that a round rejects,
//! so an absent key costs about two probes and no mispredicted branch.

use std::ops::Range;

use bloomlab_theory::Shape;
use fearless_simd::Simd;

use super::arithmetic::{Narrow, Scale, Wide};
use super::kernels::{
    self, Array, CHUNK, LONG_CHUNK, Make, SCRATCH, Scratch, already_made, chunk_len, keep_within,
    lookup_in_chunks,
};
use super::scheme::{Cursor, Scheme};
use crate::bits::{BitArray, Window};
use crate::hash::{Digest, Digests};
use bloomlab_simd::{SimdLevel, dispatch};

/// A scheme run for k rounds.
#[derive(Clone, Copy)]
pub struct Rounds<P> {
    scheme: P,
    /// Batches leave out the probes before this one.
    first: u32,
    k: u32,
    /// The filter's size in bits.
    m: u64,
    simd: SimdLevel,
}

#[expect(private_bounds, reason = "the type is public only to be named by aliases")]
impl<P: Scheme> Rounds<P> {
    pub(crate) fn new(scheme: P, Shape { m, k }: Shape, simd: SimdLevel) -> Self {
        Self { scheme, first: 0, k, m, simd }
    }

    pub(super) fn only(self, probes: Range<u32>) -> Self {
        Self { first: probes.start, k: probes.end, ..self }
    }

    /// One key's positions.
    #[inline(always)]
    pub(crate) fn of(&self, digest: Digest) -> impl Iterator<Item = u64> + use<P> {
        let scheme = self.scheme;
        let cursor = scheme.start(digest, Wide);
        (0..self.k).map(move |round| scheme.position(cursor, round, Wide))
    }

    /// Sets one key's positions, and says whether all were set before.
    #[inline(always)]
    pub(super) fn set_all(&self, bits: &mut BitArray, digest: Digest) -> bool {
        // A loop with a known end is unrolled, and a round's constants are then known too.
        const UNROLLED: u32 = 8;
        let (scheme, words, mut missing) = (self.scheme, &mut *bits.words, 0);
        let cursor = scheme.start(digest, Wide);
        let mut set = |round| {
            let position = scheme.position(cursor, round, Wide);
            let (word, bit) = (&mut words[(position / 64) as usize], 1 << (position % 64));
            missing |= bit & !*word;
            *word |= bit;
        };
        for round in 0..UNROLLED {
            if round >= self.k {
                return missing == 0;
            }
            set(round);
        }
        for round in UNROLLED..self.k {
            set(round);
        }
        missing == 0
    }

    /// Whether all of one key's positions are set.
    ///
    /// Three probes are read before the first branch: an absent key then nearly always takes the
    /// same path, which saves more in mispredictions than the spare probes cost.
    #[inline(always)]
    pub(crate) fn all_set(&self, bits: &BitArray, digest: Digest) -> bool {
        const EAGER: u32 = 3;
        let (scheme, words) = (self.scheme, &*bits.words);
        let cursor = scheme.start(digest, Wide);
        let is_set = |round| {
            let position = scheme.position(cursor, round, Wide);
            words[(position / 64) as usize] >> (position % 64) & P::CELL_MASK
        };
        if self.k < EAGER || P::CELL_MASK != 1 {
            return (0..self.k).all(|round| is_set(round) != 0);
        }
        is_set(0) & is_set(1) & is_set(2) != 0
            && (EAGER..self.k).fold(1, |all, round| all & is_set(round)) != 0
    }

    /// Passes every position of every digest to `visit`, in no particular order.
    pub(crate) fn for_each_position(&self, digests: Digests, mut visit: impl FnMut(&[u64])) {
        self.for_each_round(digests, CHUNK, |scratch, round, len| {
            self.make_all(scratch, round, len);
            visit(&scratch.positions.0[..len]);
        });
    }

    pub(crate) fn set_bits(&self, window: &mut Window, digests: Digests) {
        self.for_each_round(digests, chunk_len(size_of_val(window.words)), |scratch, round, len| {
            if window.is_whole && self.is_made_in_step() {
                let (scheme, words) = (self.scheme, &mut *window.words);
                dispatch!(self.simd, simd => kernels::set_bits(words, scratch, len, maker(simd, scheme, round, Narrow)));
            } else {
                self.make_all(scratch, round, len);
                set_made_bits(self.simd, window, scratch, len);
            }
        });
    }

    pub(crate) fn lookup(
        &self,
        bits: &BitArray,
        digests: Digests,
        answers: Option<&mut [bool]>,
    ) -> u64 {
        SCRATCH.with_borrow_mut(|scratch| {
            lookup_in_chunks(
                digests,
                chunk_len(bits.as_bytes().len()),
                answers,
                |chunk, answers| self.lookup_chunk(&bits.words, scratch, chunk, answers),
            )
        })
    }

    fn lookup_chunk(
        &self,
        words: &[u64],
        scratch: &mut Scratch,
        chunk: Digests,
        answers: Option<&mut [bool]>,
    ) -> usize {
        let len = chunk.first.len();
        self.start(scratch, chunk);
        if answers.is_some() {
            scratch.indices.0[..len].copy_from_slice(&INDICES[..len]);
        }
        let alive = self.sift(Array::of(words), scratch, len, answers.is_some());
        if let Some(answers) = answers {
            answers.fill(alive == len);
            if alive < len {
                scratch.indices.0[..alive].iter().for_each(|&index| answers[index as usize] = true);
            }
        }
        alive
    }

    /// Keeps those of the `alive` keys in the scratch space that pass every round, and counts them.
    #[inline(never)]
    pub(super) fn sift(
        &self,
        array: Array,
        scratch: &mut Scratch,
        mut alive: usize,
        indexed: bool,
    ) -> usize {
        let scheme = self.scheme;
        for round in self.first..self.k {
            if alive == 0 {
                break;
            }
            alive = if self.is_made_in_step() {
                dispatch!(self.simd, simd => keep_set::<_, P>(simd, array, scratch, alive, indexed, maker(simd, scheme, round, Narrow)))
            } else {
                self.make_all(scratch, round, alive);
                dispatch!(self.simd, simd => keep_set::<_, P>(simd, array, scratch, alive, indexed, already_made))
            };
        }
        alive
    }

    fn for_each_round(
        &self,
        digests: Digests,
        size: usize,
        mut visit: impl FnMut(&mut Scratch, u32, usize),
    ) {
        SCRATCH.with_borrow_mut(|scratch| {
            for chunk in digests.chunks(size) {
                self.start(scratch, chunk);
                for round in self.first..self.k {
                    visit(scratch, round, chunk.first.len());
                }
            }
        });
    }

    /// A pass of its own: within the first round, it made lookups a fifth slower.
    pub(super) fn start(&self, scratch: &mut Scratch, chunk: Digests) {
        let scheme = self.scheme;
        scratch.upcoming = chunk.first.as_ptr_range().end;
        dispatch!(self.simd, _simd => {
            if self.m >> 32 == 0 { start_all(scheme, scratch, chunk, Narrow) } else { start_all(scheme, scratch, chunk, Wide) }
        });
    }

    /// Whether vector multiplies can scale a digest to the filter's size.
    fn is_narrow(&self) -> bool {
        self.m >> 32 == 0 && self.simd.is_vector()
    }

    /// Whether positions are made a few at a time, as the filter's memory is visited.
    fn is_made_in_step(&self) -> bool {
        !P::READS_KEYS && self.is_narrow()
    }

    fn make_all(&self, scratch: &mut Scratch, round: u32, len: usize) {
        let scheme = self.scheme;
        if self.is_narrow() {
            dispatch!(self.simd, simd => maker(simd, scheme, round, Narrow)(scratch, 0..len));
        } else {
            maker(fearless_simd::Fallback::new(), scheme, round, Wide)(scratch, 0..len);
        }
    }
}

#[inline(always)]
fn maker<S: Simd>(simd: S, scheme: impl Scheme, round: u32, scale: impl Scale) -> impl Make {
    #[inline(always)]
    move |scratch: &mut Scratch, run: Range<usize>| {
        let Scratch { values, strides, positions, .. } = scratch;
        let cursors = [&values.0[run.clone()], &strides.0[run.clone()]];
        scheme.positions(simd, cursors, &mut positions.0[run], round, scale);
    }
}

/// Sets the bits at those of the positions that fall in the window.
fn set_made_bits(level: SimdLevel, window: &mut Window, scratch: &mut Scratch, len: usize) {
    dispatch!(level, simd => {
        let (first, size) = (window.first_word * 64, window.words.len() as u64 * 64);
        let len = if window.is_whole { len } else { keep_within(simd, first, size, &mut scratch.positions, [], len) };
        kernels::set_bits(window.words, scratch, len, already_made);
    });
}

/// One round of a lookup, moving only the lanes that are in use.
#[inline(always)]
fn keep_set<S: Simd, P: Scheme>(
    simd: S,
    array: Array,
    scratch: &mut Scratch,
    len: usize,
    indexed: bool,
    make: impl Make,
) -> usize {
    let mask = P::CELL_MASK;
    match (P::STRIDED, indexed) {
        (false, false) => {
            kernels::keep_set(simd, array, mask, scratch, len, make, |all| [&mut all.values])
        }
        (false, true) => kernels::keep_set(simd, array, mask, scratch, len, make, |all| {
            [&mut all.values, &mut all.indices]
        }),
        (true, false) => kernels::keep_set(simd, array, mask, scratch, len, make, |all| {
            [&mut all.values, &mut all.strides]
        }),
        (true, true) => kernels::keep_set(simd, array, mask, scratch, len, make, |all| {
            [&mut all.values, &mut all.strides, &mut all.indices]
        }),
    }
}

#[inline(always)]
fn start_all<P: Scheme>(scheme: P, scratch: &mut Scratch, chunk: Digests, scale: impl Scale) {
    let lanes = scratch.values.0.iter_mut().zip(&mut scratch.strides.0);
    if P::STRIDED && !chunk.second.is_empty() {
        for ((value, stride), (&first, &second)) in lanes.zip(chunk.first.iter().zip(chunk.second))
        {
            Cursor { value: *value, stride: *stride } =
                scheme.start(Digest { first, second }, scale);
        }
        return;
    }
    for ((value, stride), &first) in lanes.zip(chunk.first) {
        let cursor = scheme.start(Digest::of_64(first), scale);
        *value = cursor.value;
        if P::STRIDED {
            *stride = cursor.stride;
        }
    }
}

/// 0, 1, 2, ...: the place of each key in a chunk.
pub(super) static INDICES: [u64; LONG_CHUNK] = {
    let mut indices = [0; LONG_CHUNK];
    let mut index = 0;
    while index < LONG_CHUNK {
        indices[index] = index as u64;
        index += 1;
    }
    indices
};
