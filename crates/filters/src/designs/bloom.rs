//! One array of bits or counters.

use std::sync::Arc;

use bloomlab_theory::{Floors, Formula, Geometry, MAX_BITS, Rate, Shape, SizingError};

use crate::bits::BitArray;
use crate::design::{Design, Job};
use crate::engine::{Bloom, KeyRounds, KeyScheme, Layout, Modulo, Pick, Rounds, Scheme};
use crate::error::Error;
use crate::filter::{Filter, Measured};
use crate::hash::Hash;
use crate::info::Hashing;
use crate::order::Order;
use crate::settings::Setting;
use crate::traits::Builder;

/// How a layout that takes a hash turns a digest into an index.
pub(crate) const INDEX: Setting = Setting::choice(
    "index",
    "how a digest becomes an index: by its high bits, or by the % or mask of most hand-written filters",
    &["scale", "modulo"],
);

pub(super) type Build = dyn Fn(Job) -> Result<Box<dyn Builder>, Error> + Send + Sync;

/// The design of a Bloom filter whose size is known in advance.
#[derive(Clone)]
pub struct BloomDesign {
    formula: Formula,
    memory: u64,
    floors: Floors,
    hash: Option<Hash>,
    build: Arc<Build>,
}

impl BloomDesign {
    /// A filter that takes keys and is held to `formula`.
    pub fn new(
        formula: Formula,
        build: impl Fn(Job) -> Result<Box<dyn Builder>, Error> + Send + Sync + 'static,
    ) -> Self {
        let build = Arc::new(build);
        Self { formula, memory: formula.m, floors: Floors::NONE, hash: None, build }
    }

    /// The same for a plain [`Filter`], such as another crate's.
    pub fn of_filter<F: Filter + 'static>(
        formula: Formula,
        new: impl Fn(Job) -> F + Send + Sync + 'static,
    ) -> Self {
        Self::new(formula, move |job| Ok(Box::new(Measured { filter: new(job), m: formula.m })))
    }
}

impl Design for BloomDesign {
    fn model(&self) -> &'static str {
        self.formula.model.name()
    }

    fn hash(&self) -> Option<Hash> {
        self.hash
    }

    fn memory(&self, _n: u64) -> u64 {
        self.memory
    }

    fn rate(&self, n: u64) -> Rate {
        self.floors.rate(self.formula, n)
    }

    fn formula(&self, _n: u64) -> Option<Formula> {
        Some(self.formula)
    }

    fn builder(&self, job: Job) -> Result<Box<dyn Builder>, Error> {
        (self.build)(job)
    }
}

/// All that a built-in Bloom backend is, apart from its size.
#[derive(Clone, Copy)]
pub(crate) struct Recipe {
    pub hashing: Hashing,
    pub geometry: Geometry,
    pub floors: Floors,
    /// Puts the layout over an array, whether that is new or comes from a file.
    pub lay_out: fn(Site) -> Box<dyn Builder>,
}

impl Recipe {
    /// A layout over the whole array, from one word of the chosen hash.
    pub(crate) const fn new(lay_out: fn(Site) -> Box<dyn Builder>) -> Self {
        let (geometry, floors) = (Geometry::WHOLE_ARRAY, Floors::ONE_WORD);
        Self { hashing: Hashing::Chosen, geometry, floors, lay_out }
    }

    /// Its floors, given the chosen hash.
    pub(crate) fn floors(&self, chosen: Hash) -> Floors {
        let hash = self.hashing.digest(chosen);
        hash.map_or(self.floors, |hash| self.floors.with_hash_bits(hash.bits))
    }

    /// Sizes an order by the layout's own rate.
    pub(crate) fn design(&self, order: &Order) -> Result<Arc<dyn Design>, Error> {
        let shape = self.geometry.shape_above(order.request(), self.floors(order.hash))?;
        self.shaped(order, shape)
    }

    /// The design of a shape that some other rule chose.
    pub(crate) fn shaped(&self, order: &Order, shape: Shape) -> Result<Arc<dyn Design>, Error> {
        if shape.m > MAX_BITS {
            return Err(SizingError::TooLarge.into());
        }
        if shape.k > self.geometry.max_k {
            return Err(SizingError::BadK(self.geometry.max_k).into());
        }
        let (lay_out, hash) = (self.lay_out, order.hash);
        let is_modulo = order.settings.is(&INDEX, "modulo");
        let build = move |job| {
            Ok(lay_out(Site { bits: BitArray::new(shape.m)?, shape, hash, is_modulo, job }))
        };
        Ok(Arc::new(BloomDesign {
            memory: shape.m,
            floors: self.floors(hash),
            hash: self.hashing.digest(hash),
            ..BloomDesign::new(self.geometry.formula(shape), build)
        }))
    }
}

/// An array, and all that a layout needs to know to work on it.
pub(crate) struct Site {
    pub bits: BitArray,
    pub shape: Shape,
    /// The chosen hash.
    pub hash: Hash,
    pub is_modulo: bool,
    pub job: Job,
}

impl Site {
    pub(crate) fn with(self, layout: impl Layout) -> Box<dyn Builder> {
        Box::new(Bloom { bits: self.bits, layout })
    }

    pub(crate) fn scattered(self, scheme: impl Scheme + 'static) -> Box<dyn Builder> {
        let rounds = Rounds::new(scheme, self.shape, self.job.simd);
        self.with(rounds)
    }

    pub(crate) fn scattered_by_key(self, rule: impl KeyScheme) -> Box<dyn Builder> {
        let rounds = KeyRounds { rule, shape: self.shape, simd: self.job.simd };
        self.with(rounds)
    }

    /// The remainder of the chosen hash's own bits. A 32-bit digest is held twice over.
    pub(crate) fn modulo(&self, range: u64) -> Modulo {
        Modulo::new(range).of_low(self.hash.bits / if self.hash.is_wide() { 2 } else { 1 })
    }

    /// How a digest picks one of `count` blocks.
    pub(crate) fn pick(&self, count: u64) -> Pick {
        if self.is_modulo { Pick::Modulo(self.modulo(count)) } else { Pick::ALL_BITS }
    }
}

/// Compiles `$body` for each kind of [`Index`](crate::engine::Index) into `$range`, and runs the one
/// that the site asks for. A choice at run time would sit in the innermost loop.
macro_rules! by_index {
    ($site:ident, $range:expr, $index:ident => $body:expr) => {
        if $site.is_modulo {
            let $index = $site.modulo($range);
            $body
        } else {
            let $index = $crate::engine::Scaled($range);
            $body
        }
    };
}
pub(crate) use by_index;
