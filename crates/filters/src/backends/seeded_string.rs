//! The string tutorial's filter. Weak on purpose: small bases make short keys collide, and 32 bits
//! are biased in a large array.

use bloomlab_keys::Keys;
use fearless_simd::Simd;

use super::prelude::*;
use crate::engine::{KeyScheme, primes_from};
use crate::hash::{Powers, polynomial};

const BASES: [u32; 64] = primes_from(&[7, 11, 13, 31, 37, 61], 67);

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        hashing: RECIPE.hashing,
        accepts: Accepts::Text,
        integers_as: KeyType::Text,
        ..Info::new(
            "seeded-string",
            "a tutorial's string filter: one 32-bit polynomial hash for each small seed",
        )
    },
    design: |order| RECIPE.design(order),
};

const RECIPE: Recipe = Recipe {
    hashing: Hashing::Internal,
    floors: Floors { reach: 1 << 32, ..Floors::NONE },
    ..Recipe::nesting(|site| {
        let polynomials = Polynomials(Modulo::new(site.shape.m));
        site.scattered_by_key(polynomials)
    })
};

#[derive(Clone)]
struct Polynomials(Modulo);

impl KeyScheme for Polynomials {
    fn over<'a>(&'a self, keys: Keys<'a>) -> impl Scheme + 'a {
        OfKeys { keys, modulus: self.0 }
    }
}

#[derive(Clone, Copy)]
struct OfKeys<'a> {
    keys: Keys<'a>,
    modulus: Modulo,
}

impl Scheme for OfKeys<'_> {
    const READS_KEYS: bool = true;

    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, _scale: impl Scale) -> u64 {
        let key = self.keys.get(cursor.value as usize);
        self.modulus.reduce(key.with_text(|text| polynomial(BASES[round as usize], text)).into())
    }

    #[inline(always)]
    fn positions<S: Simd>(
        &self,
        simd: S,
        [indices, _]: [&[u64]; 2],
        positions: &mut [u64],
        round: u32,
        _scale: impl Scale,
    ) {
        let powers = Powers::of(BASES[round as usize]);
        for (&index, position) in indices.iter().zip(positions) {
            let key = self.keys.get(index as usize);
            let hash = key.with_text(
                #[inline(always)]
                |text| powers.evaluate(simd, text),
            );
            *position = self.modulus.reduce(hash.into());
        }
    }
}
