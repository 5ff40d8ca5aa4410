//! Guava's `BloomFilter`, strategy `MURMUR128_MITZ_64`, with the UTF-8 string and long funnels.

use std::f64::consts::LN_2;

use libm::{floor, log};

use super::common::{WrappingSteps, double_hashing, info, rate_literal, raw_bits};
use crate::backends::prelude::*;
use crate::hash::Murmur128;

pub(crate) const BACKEND: Builtin = Builtin {
    info: info("guava", "Guava's BloomFilter: double hashing over MurmurHash3 128", RECIPE, GUAVA),
    design: |order| {
        let request = order.request();
        let ideal_k = match request.checked_size()? {
            Size::Rate(rate) => -log(rate) / LN_2,
            _ => request.bits_per_key()? * LN_2,
        };
        RECIPE.shaped(order, shape(optimal_bits(request)?, ideal_k))
    },
};

const GUAVA: System = System {
    version: "Guava 33.6.0",
    assumes: |_| "Guava 33.4 or later, and the UTF-8 string funnel or the long funnel".into(),
    options: |order| {
        format!("BloomFilter.create(funnel, {}L, {})", order.request().n, rate_literal(order))
    },
    lift_caps: |_| {},
};

pub(super) const RECIPE: Recipe = double_hashing(Hash::of::<Murmur128>().unseeded(), |site| {
    let steps = WrappingSteps(Modulo::new(site.shape.m).of_low(63));
    site.scattered(steps)
});

/// Guava refuses a size that rounds to nothing, or that needs more longs than a Java array holds.
pub(super) fn optimal_bits(request: Request) -> Result<u64, SizingError> {
    match raw_bits(request, |n, rate| -n * log(rate) / (LN_2 * LN_2))? {
        0 => Err(SizingError::BadSize),
        bits if bits.div_ceil(64) > i32::MAX as u64 => Err(SizingError::TooLarge),
        bits => Ok(bits),
    }
}

pub(super) fn shape(bits: u64, ideal_k: f64) -> Shape {
    Shape { m: bits.next_multiple_of(64), k: (floor(ideal_k + 0.5) as u32).max(1) }
}
