//! From an order to a design, and from a design to filters.

use std::sync::Arc;

use bloomlab_simd::SimdLevel;
use bloomlab_theory::{Formula, Rate};

use crate::bits::BitArray;
use crate::error::Error;
use crate::hash::Hash;
use crate::info::Info;
use crate::order::Order;
use crate::traits::Builder;

/// A kind of filter that the harness can measure. Implement it to measure your own.
pub trait Backend: Send + Sync {
    /// The facts that hold at every size.
    fn info(&self) -> &Info;

    /// What an order really gets. This allocates no filter.
    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, Error>;

    /// Tells versions of the backend apart that its name does not, so that saved progress does not
    /// outlive an edit.
    fn version(&self) -> String {
        String::new()
    }
}

/// A filter with every parameter settled: what to expect of it after `n` keys, and how to make one.
pub trait Design: Send + Sync {
    /// The name of the formula behind its rate.
    fn model(&self) -> &'static str;

    /// The hash whose digests its filters take. Without one, they take keys.
    fn hash(&self) -> Option<Hash>;

    /// The expected bits of memory.
    fn memory(&self, n: u64) -> u64;

    /// The false-positive rate.
    fn rate(&self, n: u64) -> Rate;

    /// The variance of one built filter's rate, divided by the square of its mean.
    fn variance(&self, n: u64) -> f64 {
        self.formula(n).map_or(0.0, |formula| formula.variance(n))
    }

    /// The formula of its array, if it is one array of bits or counters of a known size.
    fn formula(&self, _n: u64) -> Option<Formula> {
        None
    }

    /// Probes per key, if there is such a number.
    fn k(&self, n: u64) -> Option<u32> {
        self.formula(n).map(|formula| formula.k)
    }

    /// The width of its fingerprints, if that is its own to choose.
    fn fingerprint_bits(&self) -> Option<u32> {
        None
    }

    /// About how many keys it takes before it refuses more, if it ever does.
    fn room(&self) -> Option<u64> {
        None
    }

    /// The most keys in one filter, if it cuts its keys into many, of which a lookup meets one.
    fn keys_per_filter(&self) -> Option<u64> {
        None
    }

    /// The most bytes that one filter takes, also while it is built.
    fn footprint(&self, n: u64) -> u64 {
        BitArray::footprint(self.memory(n))
    }

    /// An empty filter.
    fn builder(&self, job: Job) -> Result<Box<dyn Builder>, Error>;

    /// Whether a key's first probes are the same at any k, so that it can [`Self::nest`].
    fn nests(&self) -> bool {
        false
    }

    /// An empty filter with others inside, which are the same but for their `fewer` probes, in
    /// ascending order. Together they cost little more than it does alone, and take no removals.
    fn nest(&self, _job: Job, _fewer: &[u32]) -> Result<Box<dyn Builder>, Error> {
        Err(Error::Unsupported("its probes depend on k".into()))
    }
}

/// One filter to build from a design.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    /// The most keys that it will be given.
    pub keys: u64,
    /// The source of its randomness.
    pub seed: u64,
    /// The instruction set for batches.
    pub simd: SimdLevel,
}

/// A backend that is described by constants.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub(crate) info: Info,
    pub(crate) design: fn(&Order) -> Result<Arc<dyn Design>, Error>,
}

impl Backend for Builtin {
    fn info(&self) -> &Info {
        &self.info
    }

    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, Error> {
        (self.design)(order)
    }
}
