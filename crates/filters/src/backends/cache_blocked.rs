//! All of a key's bits in one cache line.

use crate::engine::{Cursor, SALTS, Scale, Scatter, Scheme};
use crate::{Builtin, Digest, Geometry, Info, Limits, Model};

pub(super) const LINE_BITS: u64 = 512;

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        limits: Limits::BLOCKED,
        ..Info::new("cache-blocked", "k independent bits in one 512-bit block")
    },
    geometry: Geometry {
        model: |_| Model::Blocked { block_bits: LINE_BITS },
        ..Geometry::WHOLE_ARRAY
    },
    sizing: None,
    build: |spec| {
        Scatter::filter(InLine { lines: spec.shape.m / LINE_BITS }, spec.shape, spec.hasher())
    },
};

#[derive(Clone, Copy)]
struct InLine {
    lines: u64,
}

impl Scheme for InLine {
    const STRIDED: bool = true;

    #[inline(always)]
    fn start(&self, digest: Digest, scale: impl Scale) -> Cursor {
        Cursor { value: scale(digest.first, self.lines) * LINE_BITS, stride: digest.first }
    }

    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, round: u32, _scale: impl Scale) -> u64 {
        let salt = SALTS[round as usize % SALTS.len()];
        cursor.value + u64::from((cursor.stride as u32).wrapping_mul(salt) >> 23)
    }
}
