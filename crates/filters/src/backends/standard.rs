//! The classic Bloom filter, from one hash.

use super::prelude::*;
use crate::engine::{Rounds, Scaled};
use crate::library::{Hashed, Offered};

/// The classic Bloom filter: the lowest rate for its memory, at k memory accesses for each insert.
pub type StandardFilter = Hashed<Rounds<Remixed<Scaled>>>;

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        is_advised: true,
        ..layout("standard", "one hash, remixed for each probe, over the whole array")
    },
    design: |order| RECIPE.design(order),
};

const RECIPE: Recipe =
    Recipe::nesting(|site| by_index!(site, site.shape.m, index => site.scattered(Remixed(index))));

/// Probe i is the index of the digest times the i-th odd multiplier.
#[derive(Clone, Copy)]
pub struct Remixed<I>(pub(crate) I);

impl<I: Index> Scheme for Remixed<I> {
    const IS_SHORT_AT_FIRST: bool = true;

    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64 {
        self.0.remixed(cursor.value, round, scale)
    }
}

impl Offered for Rounds<Remixed<Scaled>> {
    const RECIPE: Recipe = RECIPE;

    fn new(shape: Shape, simd: SimdLevel) -> Self {
        Rounds::new(Remixed(Scaled(shape.m)), shape, simd)
    }
}
