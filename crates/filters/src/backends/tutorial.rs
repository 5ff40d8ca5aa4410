//! The integer tutorial's bitmap and filter as published, bugs included.

use bloomlab_keys::Key;

use super::bitmap;
use crate::hash::Identity;
use crate::{
    BitArray, Builtin, Erasing, Error, Filter, Geometry, Hash, Hasher, Hashing, Info, Shape, Spec,
};

pub(super) const BITMAP: Builtin = Builtin {
    info: info(
        "tutorial-bitmap",
        "a tutorial's bitmap as published: a shift that is off by one loses keys",
    ),
    build: |spec| Published::filter(spec, |key| [key]),
    ..bitmap::BACKEND
};

pub(super) const INT: Builtin = Builtin {
    info: info(
        "tutorial-int",
        "a tutorial's integer filter as published: it masks where it meant to multiply",
    ),
    geometry: Geometry::WHOLE_ARRAY,
    sizing: Some(|_| Ok(Shape { m: 1 << 32, k: 3 })),
    build: |spec| Published::filter(spec, masked),
};

const fn info(name: &'static str, about: &'static str) -> Info {
    Info {
        name,
        about,
        hashing: Hashing::Internal,
        erasing: Erasing::Unsupported,
        ..bitmap::BACKEND.info
    }
}

/// "Multiply, then mask" as operator precedence left it: the mask is what gets multiplied.
fn masked(key: i32) -> [i32; 3] {
    [13, 46, 71].map(|factor: i32| (key & factor.wrapping_mul((1 << 25) - 1)).wrapping_abs())
}

/// The published bitmap, holding each of a key's `N` hashes.
struct Published<const N: usize> {
    bits: BitArray,
    identity: Hasher,
    hashes: fn(i32) -> [i32; N],
}

impl<const N: usize> Published<N> {
    fn filter(spec: &Spec, hashes: fn(i32) -> [i32; N]) -> Result<Box<dyn Filter>, Error> {
        let identity = spec.own_hasher(Hash::of::<Identity>());
        Ok(Box::new(Self { bits: BitArray::new(spec.shape.m)?, identity, hashes }))
    }

    /// The tutorial shifts by one too few, so the first bit of each byte has nowhere to go.
    fn positions(&self, key: Key) -> [Option<u64>; N] {
        (self.hashes)(self.identity.digest(key).first as i32).map(|hash| {
            let index = (i64::from(hash) + (1 << 31)) as u64;
            (!index.is_multiple_of(8)).then(|| index - 1)
        })
    }
}

impl<const N: usize> Filter for Published<N> {
    fn insert(&mut self, key: Key) -> bool {
        let present = self.contains(key);
        self.positions(key).into_iter().flatten().for_each(|position| self.bits.set(position));
        present
    }

    fn contains(&self, key: Key) -> bool {
        self.positions(key).into_iter().all(|position| position.is_some_and(|at| self.bits.get(at)))
    }

    fn bits(&self) -> Option<&BitArray> {
        Some(&self.bits)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn hashes_equal_those_of_the_original_java() {
        for (key, hashes) in [
            (0, [0, 0, 0]),
            (1, [1, 0, 1]),
            (8, [0, 0, 8]),
            (12345, [12337, 12304, 12345]),
            (-1, [436207603, 1543503826, 1912602695]),
            (-12345, [436195267, 1543491522, 1912615039]),
            (33554432, [0, 33554432, 0]),
            (i32::MAX, [436207603, 1543503826, 234880953]),
            (i32::MIN, [0, 0, i32::MIN]),
        ] {
            assert_eq!(super::masked(key), hashes);
        }
    }
}
