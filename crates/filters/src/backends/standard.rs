//! The classic Bloom filter, from one hash.

use crate::engine::{Cursor, MULTIPLIERS, Scale, Scatter, Scheme};
use crate::{Builtin, Error, Geometry, Hashed, Info, Shape, SimdLevel, SoundLayout};

/// The classic Bloom filter: the lowest rate for its memory, at k memory accesses for each insert.
pub type StandardFilter = Hashed<Scatter<Remixed>>;

pub(super) const BACKEND: Builtin = Builtin {
    info: Info::new("standard", "one hash, remixed for each probe, over the whole array"),
    geometry: Geometry::WHOLE_ARRAY,
    sizing: None,
    build: |spec| Scatter::filter(Remixed { range: spec.shape.m }, spec.shape, spec.hasher()),
};

/// Probe i is the digest times the i-th odd multiplier, scaled into the range.
#[derive(Clone, Copy)]
pub struct Remixed {
    pub(super) range: u64,
}

impl Scheme for Remixed {
    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, round: u32, scale: impl Scale) -> u64 {
        let multiplier = MULTIPLIERS[round as usize % MULTIPLIERS.len()];
        scale(cursor.value.wrapping_mul(multiplier), self.range)
    }
}

impl SoundLayout for Scatter<Remixed> {
    const GEOMETRY: Geometry = BACKEND.geometry;

    fn new(shape: Shape, simd: SimdLevel) -> Result<Self, Error> {
        Self::empty(Remixed { range: shape.m }, shape, simd)
    }

    fn shape(&self) -> Shape {
        Shape { m: self.rounds.m, k: self.rounds.k }
    }

    fn clear(&mut self) {
        self.bits.reset();
    }

    fn absorb(&mut self, other: &Self) {
        self.bits.union(&other.bits);
    }
}
