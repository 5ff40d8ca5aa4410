//! Parquet's split-block filter. The format fixes the bits; each writer has its own sizing.

use libm::{log, pow};

use super::{info, raw_bits};
use crate::backends::simd_blocked;
use crate::engine::{BlockChoice, SplitBlock};
use crate::hash::Xxh64;
use crate::{Builtin, Hash, Hashed, Info, Limits, Request, Shape, Size, SizingError};

const HASH: Hash = Hash::of::<Xxh64>().unseeded();
const BLOCK_BITS: u64 = 256;
const MOST_BITS: u64 = 1 << 30;

pub(crate) const JAVA: Builtin = Builtin {
    info: Info {
        limits: Limits::BLOCKED,
        caveat: Some(
            "This uses the filter class's cap of 128 MiB. The file writer's default cap is 1 MiB, \
             at which a 1% filter stops growing near 866,000 keys.",
        ),
        ..info(
            "parquet",
            "Parquet's split-block filter, sized by parquet-java",
            HASH,
            "parquet-java 1.17.0",
        )
    },
    geometry: simd_blocked::BACKEND.geometry,
    sizing: Some(|request| {
        let bits = wanted_bits(request)?;
        Ok(match request.size {
            // The writer means to round up to a block, but clears only the bit of value 256.
            Some(Size::Rate(_)) => shape(((bits + BLOCK_BITS - 1) & !BLOCK_BITS) / 8 * 8),
            _ => shape(bits),
        })
    }),
    build: |spec| {
        let layout = SplitBlock::empty(spec.shape, BlockChoice::HighHalf, spec.simd)?;
        Ok(Hashed::boxed(spec.own_hasher(HASH), layout))
    },
};

pub(crate) const ARROW: Builtin = Builtin {
    info: Info {
        limits: Limits::BLOCKED,
        caveat: Some(
            "This takes the number of distinct values given to the writer to be the true one.",
        ),
        ..info(
            "parquet-arrow",
            "Parquet's split-block filter, sized by Arrow C++",
            HASH,
            "pyarrow 27.0.0",
        )
    },
    sizing: Some(|request| Ok(shape(wanted_bits(request)?))),
    ..JAVA
};

/// The writers' estimate assumes that all blocks are loaded evenly, so it is too small.
fn wanted_bits(request: Request) -> Result<u64, SizingError> {
    Ok(raw_bits(request, |n, rate| -8.0 * n / log(1.0 - pow(rate, 1.0 / 8.0)))?.min(MOST_BITS))
}

fn shape(bits: u64) -> Shape {
    Shape { m: bits.next_power_of_two().clamp(BLOCK_BITS, MOST_BITS), k: 8 }
}
