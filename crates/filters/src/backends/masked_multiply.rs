//! The integer tutorial's filter as it was meant. Weak on purpose: keys that agree modulo m
//! agree in every position.

use crate::engine::{Cursor, Modulus, Scale, Scatter, Scheme, primes_from};
use crate::hash::Identity;
use crate::{Accepts, Builtin, Geometry, Hash, Hashing, Info};

const IDENTITY: Hash = Hash::of::<Identity>();
const FACTORS: [u32; 64] = primes_from(&[13, 46, 71], 73);

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        hashing: Hashing::Own(IDENTITY),
        accepts: Accepts::Integers,
        ..Info::new(
            "masked-multiply",
            "a tutorial's integer filter: c·x mod m, for small constants c",
        )
    },
    geometry: Geometry::WHOLE_ARRAY,
    sizing: None,
    build: |spec| {
        Scatter::filter(Products(Modulus::new(spec.shape.m)), spec.shape, spec.own_hasher(IDENTITY))
    },
};

#[derive(Clone, Copy)]
struct Products(Modulus);

impl Scheme for Products {
    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, round: u32, _scale: impl Scale) -> u64 {
        self.0.reduce(cursor.value.wrapping_mul(FACTORS[round as usize].into()))
    }
}
