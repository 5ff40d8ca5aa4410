//! The integer tutorial's filter as it was meant. Weak on purpose: keys that agree modulo m
//! agree in every position.

use super::prelude::*;
use crate::engine::primes_from;
use crate::hash::Identity;

const FACTORS: [u32; 64] = primes_from(&[13, 46, 71], 73);

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        hashing: RECIPE.hashing,
        accepts: Accepts::Integers,
        ..Info::new(
            "masked-multiply",
            "a tutorial's integer filter: c·x mod m, for small constants c",
        )
    },
    design: |order| RECIPE.design(order),
};

const RECIPE: Recipe = Recipe {
    hashing: Hashing::Own(Hash::of::<Identity>()),
    ..Recipe::nesting(|site| {
        let products = Products(Modulo::new(site.shape.m));
        site.scattered(products)
    })
};

#[derive(Clone, Copy)]
struct Products(Modulo);

impl Scheme for Products {
    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64 {
        self.0.of(cursor.value.wrapping_mul(FACTORS[round as usize].into()), scale)
    }
}
