//! An exact set of 32-bit integers.

use crate::engine::{Cursor, Scale, Scatter, Scheme};
use crate::hash::Identity;
use crate::{Accepts, Builtin, Erasing, Geometry, Hash, Hashing, Info, Model, Shape, Sizes};

const IDENTITY: Hash = Hash::of::<Identity>();

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        hashing: Hashing::Own(IDENTITY),
        accepts: Accepts::Integers32,
        sizes: Sizes::Fixed,
        erasing: Erasing::Safe,
        ..Info::new(
            "bitmap",
            "an exact set of 32-bit integers, one bit each: 512 MiB and no errors",
        )
    },
    geometry: Geometry { model: |_| Model::ExactSet, ..Geometry::WHOLE_ARRAY },
    sizing: Some(|_| Ok(Shape { m: 1 << 32, k: 1 })),
    build: |spec| Scatter::filter(LowHalf, spec.shape, spec.own_hasher(IDENTITY)),
};

#[derive(Clone, Copy)]
struct LowHalf;

impl Scheme for LowHalf {
    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, _round: u32, _scale: impl Scale) -> u64 {
        u64::from(cursor.value as u32)
    }
}
