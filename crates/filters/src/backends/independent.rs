//! The control: as near to the formula's assumptions as a real filter gets.

use bloomlab_keys::Keys;
use fearless_simd::Simd;

use super::prelude::*;
use crate::engine::{KeyScheme, MULTIPLIERS};
use crate::hash::{Hasher, mix64};

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        hashing: RECIPE.hashing,
        ..layout("independent", "the control: k independently seeded runs of the hash")
    },
    design: |order| RECIPE.design(order),
};

const RECIPE: Recipe = Recipe {
    hashing: Hashing::ChosenPerProbe,
    floors: Floors::NONE,
    ..Recipe::nesting(|site| {
        let Job { seed, simd, .. } = site.job;
        let hasher = |&offset| Hasher::new(site.hash, mix64(seed.wrapping_add(offset)), simd);
        let hashers = MULTIPLIERS[..site.shape.k as usize].iter().map(hasher).collect();
        by_index!(site, site.shape.m, index => site.scattered_by_key(Reseeded { hashers, index }))
    })
};

#[derive(Clone)]
struct Reseeded<I> {
    hashers: Vec<Hasher>,
    index: I,
}

impl<I: Index> KeyScheme for Reseeded<I> {
    fn over<'a>(&'a self, keys: Keys<'a>) -> impl Scheme + 'a {
        OfKeys { rule: self, keys }
    }
}

#[derive(Clone, Copy)]
struct OfKeys<'a, I> {
    rule: &'a Reseeded<I>,
    keys: Keys<'a>,
}

impl<I: Index> Scheme for OfKeys<'_, I> {
    const READS_KEYS: bool = true;

    /// An integer travels in the cursor itself, so that survivors can be hashed as a batch.
    #[inline(always)]
    fn start(&self, index: Digest, _scale: impl Scale) -> Cursor {
        Cursor {
            value: self.keys.as_ints().map_or(index.first, |ints| ints[index.first as usize]),
            stride: 0,
        }
    }

    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64 {
        let key = match self.keys {
            Keys::Bytes(keys) => keys.get(cursor.value as usize).into(),
            _ => cursor.value.into(),
        };
        self.rule.index.of(self.rule.hashers[round as usize].digest(key).first, scale)
    }

    #[inline(always)]
    fn positions<S: Simd>(
        &self,
        _simd: S,
        [values, _]: [&[u64]; 2],
        positions: &mut [u64],
        round: u32,
        scale: impl Scale,
    ) {
        let (hasher, reduce) = (&self.rule.hashers[round as usize], self.rule.index);
        match self.keys {
            Keys::Bytes(keys) => {
                for (&index, digest) in values.iter().zip(&mut *positions) {
                    *digest = hasher.digest(keys.get(index as usize).into()).first;
                }
            }
            _ => hasher.digest_batch(Keys::Unsigned(values), positions, &mut []),
        }
        for position in positions {
            *position = reduce.of(*position, scale);
        }
    }
}
