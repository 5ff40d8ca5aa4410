//! Double hashing, plain (Kirsch and Mitzenmacher) and enhanced (Dillinger and Manolios).

use crate::engine::{Cursor, Scale, Scatter, Scheme};
use crate::{Builtin, Digest, Geometry, Info, Limits};

pub(super) const PLAIN: Builtin = Builtin {
    info: Info {
        limits: Limits::DOUBLE_HASHING,
        caveat: Some(
            "A 32-bit hash gives h2 = h1 here, so it fails for being narrow however well it mixes.",
        ),
        ..Info::new("double-hashing", "(h1 + i·h2) mod m, after Kirsch and Mitzenmacher")
    },
    geometry: Geometry::WHOLE_ARRAY,
    sizing: None,
    build: |spec| Scatter::filter(Stepping::<false>(spec.shape.m), spec.shape, spec.hasher()),
};

pub(super) const ENHANCED: Builtin = Builtin {
    info: Info::new(
        "enhanced-double",
        "double hashing with the growing step of Dillinger and Manolios",
    ),
    geometry: Geometry::WHOLE_ARRAY,
    sizing: None,
    build: |spec| Scatter::filter(Stepping::<true>(spec.shape.m), spec.shape, spec.hasher()),
};

/// Steps through an array of this many bits. A growing step adds (i³ − i)/6 to probe i.
#[derive(Clone, Copy)]
struct Stepping<const GROWING: bool>(u64);

impl<const GROWING: bool> Scheme for Stepping<GROWING> {
    const STRIDED: bool = true;

    #[inline(always)]
    fn start(&self, digest: Digest, scale: impl Scale) -> Cursor {
        Cursor { value: scale(digest.first, self.0), stride: scale(digest.second, self.0) }
    }

    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, round: u32, _scale: impl Scale) -> u64 {
        let wrap = |sum: u64| sum.min(sum.wrapping_sub(self.0));
        let position = cursor.value;
        cursor.value = wrap(position + cursor.stride);
        if GROWING {
            cursor.stride = wrap(cursor.stride + u64::from(round + 1) % self.0.max(1));
        }
        position
    }
}
