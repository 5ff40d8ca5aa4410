//! Parquet's split-block filter, as parquet-java writes it. The format fixes the bits; each writer
//! has its own sizing.

use bloomlab_notation::show;
use libm::{log, pow};

use super::common::{info, rate_literal, raw_bits};
use crate::backends::prelude::*;
use crate::backends::simd_blocked;
use crate::engine::{Blocks, Pick, SplitBlock};
use crate::hash::Xxh64;

pub(super) const BLOCK_BITS: u64 = 256;
const MOST_BITS: u64 = 1 << 30;

/// The writer takes a cap of one block, or one above its own limit, to mean that limit.
const MAX_BYTES: Setting = Setting::number(
    "max-bytes",
    "the largest filter",
    Numbers::Bytes(2 * BLOCK_BITS / 8, MOST_BITS / 8),
    1 << 20,
)
.known_as("parquet.bloom.filter.max.bytes");

pub(crate) const BACKEND: Builtin = Builtin {
    info: Info {
        settings: &[MAX_BYTES],
        ..info("parquet", "Parquet's split-block filter, sized by parquet-java", RECIPE, JAVA)
    },
    design: |order| {
        let cap = max_bytes(&order.settings) * 8 / BLOCK_BITS * BLOCK_BITS;
        RECIPE.shaped(order, Shape { m: uncapped_bits(order.request())?.min(cap), k: 8 })
    },
};

const JAVA: System = System {
    version: "parquet-java 1.17.0",
    assumes: |settings| {
        let cap = show::bytes(max_bytes(settings));
        format!("one row group, expected.ndv set to its distinct values, and a cap of {cap}")
    },
    // The writer silently ignores these options in any other form.
    options: |order| {
        format!(
            "parquet.bloom.filter.expected.ndv#COLUMN={} parquet.bloom.filter.fpp#COLUMN={} \
             parquet.bloom.filter.max.bytes={}",
            order.request().n,
            rate_literal(order),
            max_bytes(&order.settings)
        )
    },
    lift_caps: |order| {
        let needed = uncapped_bits(order.request()).unwrap_or_default() / 8;
        order.settings.set(&MAX_BYTES, Value::Number(needed.max(max_bytes(&order.settings))));
    },
};

pub(super) const RECIPE: Recipe = Recipe {
    hashing: Hashing::Own(Hash::of::<Xxh64>().unseeded()),
    lay_out: |site| {
        let layout = blocks(site.shape.m, site.job.simd);
        site.with(layout)
    },
    ..simd_blocked::RECIPE
};

pub(super) fn blocks(m: u64, simd: SimdLevel) -> Blocks<SplitBlock> {
    simd_blocked::blocks(Shape { m, k: 8 }, |_| Pick::Scale { mask: u64::MAX << 32 }, simd)
}

fn max_bytes(settings: &Settings) -> u64 {
    settings.number(&MAX_BYTES).expect("it has no words")
}

fn uncapped_bits(request: Request) -> Result<u64, SizingError> {
    let bits = wanted_bits(request)?;
    Ok(rounded(match request.size {
        // The writer means to round up to a block, but clears only the bit of value 256.
        Some(Size::Rate(_)) => ((bits + BLOCK_BITS - 1) & !BLOCK_BITS) / 8 * 8,
        _ => bits,
    }))
}

/// The writers' estimate assumes that all blocks are loaded evenly, so it is too small.
pub(super) fn wanted_bits(request: Request) -> Result<u64, SizingError> {
    Ok(raw_bits(request, |n, rate| -8.0 * n / log(1.0 - pow(rate, 1.0 / 8.0)))?.min(MOST_BITS))
}

pub(super) fn rounded(bits: u64) -> u64 {
    bits.next_power_of_two().clamp(BLOCK_BITS, MOST_BITS)
}
