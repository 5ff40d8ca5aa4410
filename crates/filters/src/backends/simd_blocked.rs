//! The split-block filter, with blocks of 1 to 16 words.

use super::prelude::*;
use crate::engine::{Blocks, Pick, SplitBlock};
use crate::library::{Hashed, Offered};

/// The fastest filter: one memory access for each key, for about 10% more memory at a rate of 1%.
pub type SimdBlockedFilter = Hashed<Blocks<SplitBlock>>;

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        is_advised: true,
        ..layout("simd-blocked", "split-block: one bit in each of a block's k 32-bit words")
    },
    design: |order| RECIPE.design(order),
};

pub(super) const RECIPE: Recipe = Recipe {
    geometry: Geometry {
        model: |k| Model::SplitBlock { block_bits: 32 * u64::from(k) },
        cell_bits: 1,
        max_k: 16,
    },
    floors: Floors::BLOCKED,
    ..Recipe::new(|site| {
        let layout = blocks(site.shape, |count| site.pick(count), site.job.simd);
        site.with(layout)
    })
};

pub(super) fn blocks(
    Shape { m, k }: Shape,
    pick: impl FnOnce(u64) -> Pick,
    simd: SimdLevel,
) -> Blocks<SplitBlock> {
    let count = m / u64::from(32 * k);
    Blocks::new(SplitBlock::new(k), pick(count), count, simd)
}

impl Offered for Blocks<SplitBlock> {
    const RECIPE: Recipe = RECIPE;

    fn new(shape: Shape, simd: SimdLevel) -> Self {
        blocks(shape, |_| Pick::ALL_BITS, simd)
    }
}
