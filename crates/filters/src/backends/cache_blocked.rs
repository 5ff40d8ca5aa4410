//! All of a key's bits in one cache line.

use super::prelude::*;
use crate::engine::SALTS;

pub(super) const LINE_BITS: u64 = 512;

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        is_advised: true,
        ..layout("cache-blocked", "k independent bits in one 512-bit block")
    },
    design: |order| RECIPE.design(order),
};

pub(super) const RECIPE: Recipe = Recipe {
    geometry: Geometry {
        model: |_| Model::Blocked { block_bits: LINE_BITS },
        ..Geometry::WHOLE_ARRAY
    },
    floors: Floors::BLOCKED,
    ..Recipe::nesting(|site| {
        let shift = if site.is_modulo { 32 } else { 0 };
        by_index!(site, site.shape.m / LINE_BITS, line => site.scattered(InLine { line, shift }))
    })
};

#[derive(Clone, Copy)]
struct InLine<I> {
    line: I,
    /// Selects the half of the digest that the index has not spent.
    shift: u32,
}

impl<I: Index> Scheme for InLine<I> {
    const STRIDED: bool = true;

    #[inline(always)]
    fn start(&self, Digest { first, .. }: Digest, scale: impl Scale) -> Cursor {
        Cursor { value: self.line.of(first, scale) * LINE_BITS, stride: first >> self.shift }
    }

    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, _scale: impl Scale) -> u64 {
        let salt = SALTS[round as usize % SALTS.len()];
        cursor.value + u64::from((cursor.stride as u32).wrapping_mul(salt) >> 23)
    }
}
