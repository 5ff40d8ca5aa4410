//! All of a key's bits in one 64-bit word: one memory access, and the highest rate for its memory.

use crate::bits::outgrows_cache;
use crate::engine::{SALTS, scale};
use crate::raw::prefetch;
use crate::{
    BitArray, Builtin, Digest, Digests, Geometry, Hashed, Info, Layout, Limits, Model, SimdLevel,
};
use bloomlab_simd::dispatch;

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        limits: Limits::BLOCKED,
        ..Info::new("register-blocked", "k independent bits in one 64-bit word")
    },
    geometry: Geometry { model: |_| Model::Blocked { block_bits: 64 }, ..Geometry::WHOLE_ARRAY },
    sizing: None,
    build: |spec| {
        let words = Words {
            count: spec.shape.m / 64,
            salts: &SALTS[..spec.shape.k as usize],
            simd: spec.simd,
        };
        Ok(Hashed::boxed(
            spec.hasher(),
            RegisterBlocked { bits: BitArray::new(spec.shape.m)?, words },
        ))
    },
};

/// Keys whose masks are made together.
const GROUP: usize = 64;

struct RegisterBlocked {
    bits: BitArray,
    words: Words,
}

#[derive(Clone, Copy)]
struct Words {
    count: u64,
    salts: &'static [u32],
    simd: SimdLevel,
}

impl Words {
    #[inline(always)]
    fn index(self, digest: u64) -> usize {
        scale(digest, self.count) as usize
    }

    #[inline(always)]
    fn masks<const N: usize>(self, digests: &[u64]) -> [u64; N] {
        let mut masks = [0; N];
        for &salt in self.salts {
            for (mask, &digest) in masks.iter_mut().zip(digests) {
                *mask |= 1 << ((digest as u32).wrapping_mul(salt) >> 26);
            }
        }
        masks
    }

    /// The masks of a group of keys. Making them gives the group's words time to arrive.
    fn prepare(self, array: &[u64], group: &[u64]) -> [u64; GROUP] {
        if outgrows_cache(array) {
            group.iter().for_each(|&digest| prefetch(array, self.index(digest)));
        }
        match <&[u64; GROUP]>::try_from(group) {
            // A known length keeps the masks in registers.
            Ok(full) => dispatch!(self.simd, _simd => self.masks(full)),
            Err(_) => self.masks(group),
        }
    }
}

impl RegisterBlocked {
    fn place(&self, digest: Digest) -> (usize, u64) {
        (self.words.index(digest.first), self.words.masks::<1>(&[digest.first])[0])
    }
}

impl Layout for RegisterBlocked {
    fn insert(&mut self, digest: Digest) -> bool {
        let (index, mask) = self.place(digest);
        let before = self.bits.words[index];
        self.bits.words[index] |= mask;
        before & mask == mask
    }

    fn contains(&self, digest: Digest) -> bool {
        let (index, mask) = self.place(digest);
        self.bits.words[index] & mask == mask
    }

    fn insert_batch(&mut self, digests: Digests) {
        let (words, array) = (self.words, &mut *self.bits.words);
        for group in digests.first.chunks(GROUP) {
            for (&digest, mask) in group.iter().zip(&words.prepare(array, group)) {
                array[words.index(digest)] |= mask;
            }
        }
    }

    fn lookup(&self, digests: Digests, answers: Option<&mut [bool]>) -> u64 {
        let (words, array) = (self.words, &*self.bits.words);
        let mut answers = answers.map(|all| all.chunks_mut(GROUP));
        let (mut present, mut unwanted) = (0, [false; GROUP]);
        for group in digests.first.chunks(GROUP) {
            let answers = answers.as_mut().and_then(Iterator::next).unwrap_or(&mut unwanted);
            for ((&digest, &mask), answer) in
                group.iter().zip(&words.prepare(array, group)).zip(answers)
            {
                *answer = array[words.index(digest)] & mask == mask;
                present += u64::from(*answer);
            }
        }
        present
    }

    fn erase(&mut self, digest: Digest) -> bool {
        let (index, mask) = self.place(digest);
        self.bits.words[index] &= !mask;
        true
    }

    fn bits(&self) -> Option<&BitArray> {
        Some(&self.bits)
    }
}
