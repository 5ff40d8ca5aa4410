//! k slices, with one bit of each key in each.

use super::prelude::*;

pub(super) const BACKEND: Builtin = Builtin {
    info: layout("partitioned", "k equal slices, with one bit in each"),
    design: |order| RECIPE.design(order),
};

const RECIPE: Recipe = Recipe {
    geometry: Geometry { model: |_| Model::Partitioned, ..Geometry::WHOLE_ARRAY },
    ..Recipe::new(|site| {
        let slice = site.shape.m / u64::from(site.shape.k);
        by_index!(site, slice, index => site.scattered(Sliced { slice, index }))
    })
};

#[derive(Clone, Copy)]
struct Sliced<I> {
    slice: u64,
    index: I,
}

impl<I: Index> Scheme for Sliced<I> {
    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64 {
        u64::from(round) * self.slice + self.index.remixed(cursor.value, round, scale)
    }
}
