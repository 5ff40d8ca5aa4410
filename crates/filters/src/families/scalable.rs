//! [`ScalableFilter`].

use std::sync::Arc;

use bloomlab_keys::{Key, Keys};
use bloomlab_theory::{Request, Scalable, Size};

use crate::backends::scalable::{DEFAULT_GROWTH, DEFAULT_TIGHTENING, Standard, chain, plan};
use crate::design::Design;
use crate::designs::{Chain, Links};
use crate::error::Error;
use crate::hash::{DEFAULT_HASH, Hasher};
use crate::traits::{Fill, Item, Query};

/// A Bloom filter for an unknown number of keys. Whenever it is full it adds a larger link, and its
/// rate stays below the one that was asked for.
///
/// ```
/// use bloomlab_filters::ScalableFilter;
///
/// let mut seen = ScalableFilter::with_rate(100, 0.01)?;
/// for id in 0..10_000u64 {
///     seen.insert(id)?;
/// }
/// assert!(seen.contains(7u64) && seen.expected_rate(10_000) < 0.01);
/// # Ok::<(), bloomlab_filters::Error>(())
/// ```
#[derive(Clone)]
pub struct ScalableFilter {
    hasher: Hasher,
    plan: Scalable,
    design: Arc<Chain<Standard>>,
    filter: Links<Standard>,
}

super::lookups!(ScalableFilter);

impl ScalableFilter {
    /// A filter that starts with room for `capacity` keys, and stays at or below `rate`.
    ///
    /// It uses the default hash with a fixed seed. Where keys may be chosen to attack the filter,
    /// pass `siphash13` with a secret seed to [`Self::new`].
    pub fn with_rate(capacity: u64, rate: f64) -> Result<Self, Error> {
        Self::new(Request::new(capacity, Size::Rate(rate)), DEFAULT_HASH.with_seed(0))
    }

    /// A filter of any hash. A rate bounds the whole chain; a size of another kind is the first
    /// link's. The hash's own collisions come on top, and it is an error if they pass the rate
    /// within the first link.
    pub fn new(request: Request, hasher: Hasher) -> Result<Self, Error> {
        Self::with_growth(request, hasher, DEFAULT_GROWTH, DEFAULT_TIGHTENING)
    }

    /// The same, where each link has `growth` times the capacity of the one before, and
    /// `tightening` times its rate. The defaults are 2 and 0.85.
    pub fn with_growth(
        request: Request,
        hasher: Hasher,
        growth: u64,
        tightening: f64,
    ) -> Result<Self, Error> {
        let plan = plan(request, growth, tightening)?;
        let design = Arc::new(chain(plan, hasher.hash())?);
        super::check_reached(request, design.rate(request.n), &hasher)?;
        Ok(Self { hasher, plan, filter: design.start(hasher.simd)?, design })
    }

    /// Adds a key, and says whether it already tested present. It fails if there is no memory for
    /// another link, or with [`Error::Full`] if the chain has ended, which takes 256 equal links.
    #[inline]
    pub fn insert<'a>(&mut self, key: impl Into<Key<'a>>) -> Result<bool, Error> {
        let key = key.into();
        let was_present = self.filter.insert(Item { key, digest: self.hasher.digest(key) })?;
        was_present.ok_or_else(|| Error::Full { refused: vec![0] })
    }

    /// Adds keys, and fails as [`Self::insert`] does.
    pub fn insert_batch(&mut self, keys: Keys) -> Result<(), Error> {
        super::insert_batch(&mut self.filter, &self.hasher, keys)
    }

    /// The keys that did not test present when they were added.
    pub fn len(&self) -> u64 {
        self.filter.counted()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The share of its bits that are set.
    pub fn fill(&self) -> f64 {
        self.filter.fill().expect(super::NEVER_FAILS).map_or(0.0, Fill::share)
    }

    /// Its false-positive rate after `n` distinct keys, with the limits of its hash allowed for.
    pub fn expected_rate(&self, n: u64) -> f64 {
        self.design.rate(n).expected
    }

    /// Removes every key, and frees every link but the first.
    pub fn clear(&mut self) {
        self.filter.clear();
    }
}

/// Filters are equal if they have the same plan, hash, seed, count and bits.
impl PartialEq for ScalableFilter {
    fn eq(&self, other: &Self) -> bool {
        (self.hasher, self.plan, self.len()) == (other.hasher, other.plan, other.len())
            && self.filter.arrays() == other.filter.arrays()
    }
}
