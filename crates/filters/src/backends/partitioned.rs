//! k slices, with one bit of each key in each.

use super::standard::Remixed;
use crate::engine::{Cursor, Scale, Scatter, Scheme};
use crate::{Builtin, Geometry, Info, Model};

pub(super) const BACKEND: Builtin = Builtin {
    info: Info::new("partitioned", "k equal slices, with one bit in each"),
    geometry: Geometry { model: |_| Model::Partitioned, ..Geometry::WHOLE_ARRAY },
    sizing: None,
    build: |spec| {
        let slice = Remixed { range: spec.shape.m / u64::from(spec.shape.k) };
        Scatter::filter(Sliced(slice), spec.shape, spec.hasher())
    },
};

#[derive(Clone, Copy)]
struct Sliced(Remixed);

impl Scheme for Sliced {
    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, round: u32, scale: impl Scale) -> u64 {
        u64::from(round) * self.0.range + self.0.position(cursor, round, scale)
    }
}
