//! An exact set of 32-bit integers.

use super::prelude::*;
use crate::hash::Identity;

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        hashing: RECIPE.hashing,
        accepts: Accepts::Integers32,
        sizes: Sizes::Fixed,
        erasing: Erasing::Safe,
        gives_up: Some("it takes only 32-bit integers"),
        is_advised: true,
        ..Info::new(
            "bitmap",
            "an exact set of 32-bit integers, one bit each: 512 MiB and no errors",
        )
    },
    design: |order| RECIPE.shaped(order, SHAPE),
};

pub(super) const SHAPE: Shape = Shape { m: 1 << 32, k: 1 };

pub(super) const RECIPE: Recipe = Recipe {
    hashing: Hashing::Own(Hash::of::<Identity>()),
    geometry: Geometry { model: |_| Model::ExactSet, ..Geometry::WHOLE_ARRAY },
    ..Recipe::new(|site| site.scattered(LowHalf))
};

#[derive(Clone, Copy)]
struct LowHalf;

impl Scheme for LowHalf {
    #[inline(always)]
    fn position(&self, cursor: Cursor, _round: u32, _scale: impl Scale) -> u64 {
        u64::from(cursor.value as u32)
    }
}
