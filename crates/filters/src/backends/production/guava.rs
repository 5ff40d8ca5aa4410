//! Guava's `BloomFilter`, strategy `MURMUR128_MITZ_64`, with the UTF-8 string and long funnels.

use std::f64::consts::LN_2;

use libm::{floor, log};

use super::{WrappingSteps, bits_per_key, info, raw_bits};
use crate::engine::{Modulus, Scatter};
use crate::hash::Murmur128;
use crate::{Builtin, Geometry, Hash, Info, Request, Shape, Size, SizingError};

const HASH: Hash = Hash::of::<Murmur128>().unseeded();

pub(crate) const BACKEND: Builtin = Builtin {
    info: Info {
        caveat: Some("Guava 31.1 derives k from the rounded size, which differs for small n."),
        ..info(
            "guava",
            "Guava's BloomFilter: double hashing over MurmurHash3 128",
            HASH,
            "Guava 33.6.0",
        )
    },
    geometry: Geometry::WHOLE_ARRAY,
    sizing: Some(|request| {
        let ideal_k = match request.checked_size()? {
            Size::Rate(rate) => -log(rate) / LN_2,
            _ => bits_per_key(request)? * LN_2,
        };
        Ok(shape(optimal_bits(request)?, ideal_k))
    }),
    build: |spec| {
        let steps = WrappingSteps { mask: u64::MAX >> 1, modulus: Modulus::new(spec.shape.m) };
        Scatter::filter(steps, spec.shape, spec.own_hasher(HASH))
    },
};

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
