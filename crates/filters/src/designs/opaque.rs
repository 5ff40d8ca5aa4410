//! A filter whose workings are unknown, or fit no formula.

use std::sync::Arc;

use bloomlab_theory::{Formula, Geometry, Model, Rate};

use crate::design::{Design, Job};
use crate::error::Error;
use crate::hash::Hash;
use crate::order::Order;
use crate::traits::Builder;

type Build = dyn Fn(Job) -> Result<Box<dyn Builder>, Error> + Send + Sync;

/// The design of a filter that takes keys and is held to its target alone.
///
/// Its rows have no theory. Its rate and variance serve only to plan the trials.
#[derive(Clone)]
pub struct OpaqueDesign {
    /// A Bloom filter for the same order, and the keys that it is sized for.
    stand_in: (Formula, u64),
    target: Option<f64>,
    memory: u64,
    build: Arc<Build>,
}

impl OpaqueDesign {
    /// A filter of `memory` bits, or 0 if that is not known.
    pub fn new(
        order: &Order,
        memory: u64,
        build: impl Fn(Job) -> Result<Box<dyn Builder>, Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let (request, plain) = (order.request(), Geometry::WHOLE_ARRAY);
        let stand_in = (plain.formula(plain.shape(request)?), request.n);
        Ok(Self { stand_in, target: order.target(), memory, build: Arc::new(build) })
    }
}

impl Design for OpaqueDesign {
    fn model(&self) -> &'static str {
        Model::NONE
    }

    fn hash(&self) -> Option<Hash> {
        None
    }

    fn memory(&self, _n: u64) -> u64 {
        self.memory
    }

    fn rate(&self, _n: u64) -> Rate {
        let (formula, capacity) = self.stand_in;
        let rate = self.target.unwrap_or_else(|| formula.rate(capacity));
        Rate { ideal: rate, least: rate, expected: rate }
    }

    fn variance(&self, n: u64) -> f64 {
        let (formula, capacity) = self.stand_in;
        formula.variance(n.min(capacity))
    }

    fn builder(&self, job: Job) -> Result<Box<dyn Builder>, Error> {
        (self.build)(job)
    }
}
