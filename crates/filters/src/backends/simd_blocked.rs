//! The split-block filter, with blocks of 1 to 16 words.

use crate::engine::{BlockChoice, SplitBlock};
use crate::{Builtin, Error, Geometry, Hashed, Info, Limits, Model, Shape, SimdLevel, SoundLayout};

/// The fastest filter: one memory access for each key, for about 10% more memory at a rate of 1%.
pub type SimdBlockedFilter = Hashed<SplitBlock>;

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        limits: Limits::BLOCKED,
        ..Info::new("simd-blocked", "split-block: one bit in each of a block's k 32-bit words")
    },
    geometry: Geometry {
        model: |k| Model::SplitBlock { block_bits: 32 * u64::from(k) },
        cell_bits: 1,
        max_k: 16,
    },
    sizing: None,
    build: |spec| Ok(Hashed::boxed(spec.hasher(), SplitBlock::new(spec.shape, spec.simd)?)),
};

impl SoundLayout for SplitBlock {
    const GEOMETRY: Geometry = BACKEND.geometry;

    fn new(shape: Shape, simd: SimdLevel) -> Result<Self, Error> {
        Self::empty(shape, BlockChoice::AllBits, simd)
    }

    fn shape(&self) -> Shape {
        Shape { m: self.bits.bit_len(), k: self.k() }
    }

    fn clear(&mut self) {
        self.bits.reset();
    }

    fn absorb(&mut self, other: &Self) {
        self.bits.union(&other.bits);
    }
}
