//! [`CuckooFilter`].

use bloomlab_keys::{Key, Keys};
use bloomlab_theory::{Family, Request, Size, Table};

use crate::backends::cuckoo::Cuckoo;
use crate::designs::digest_bits;
use crate::error::Error;
use crate::hash::{DEFAULT_HASH, Hasher};
use crate::traits::Query;

/// A filter that supports removal, in about a quarter of the memory of a
/// [`CountingFilter`](crate::CountingFilter). It can fill up.
///
/// ```
/// use bloomlab_filters::CuckooFilter;
///
/// let mut sessions = CuckooFilter::with_rate(10_000, 0.001)?;
/// sessions.insert("ada")?;
/// assert!(sessions.contains("ada"));
/// assert!(sessions.remove("ada") && !sessions.contains("ada"));
/// # Ok::<(), bloomlab_filters::Error>(())
/// ```
#[derive(Clone)]
pub struct CuckooFilter {
    hasher: Hasher,
    table: Table,
    filter: Cuckoo,
}

super::lookups!(CuckooFilter);

impl CuckooFilter {
    /// The smallest filter that takes `n` keys at a false-positive rate of at most `rate`.
    ///
    /// It uses the default hash with a fixed seed. Where keys may be chosen to attack the filter,
    /// pass `siphash13` with a secret seed to [`Self::new`].
    pub fn with_rate(n: u64, rate: f64) -> Result<Self, Error> {
        Self::new(Request::new(n, Size::Rate(rate)), DEFAULT_HASH.with_seed(0))
    }

    /// A filter of any size and hash. A rate that the hash is too narrow for is an error.
    pub fn new(request: Request, hasher: Hasher) -> Result<Self, Error> {
        let table = super::table(Family::Cuckoo, request, &hasher)?;
        Ok(Self { hasher, table, filter: Cuckoo::new(table, 0, hasher.simd)? })
    }

    /// Adds a key, or gives [`Error::Full`] and changes nothing.
    ///
    /// Each call stores another copy, to be removed on its own, and at most eight copies fit.
    /// Skipping keys that already test present would make removal unsafe.
    #[inline]
    pub fn insert<'a>(&mut self, key: impl Into<Key<'a>>) -> Result<(), Error> {
        let place = self.filter.place(self.hasher.digest(key.into()).first);
        if self.filter.insert(place) { Ok(()) } else { Err(Error::Full { refused: vec![0] }) }
    }

    /// Adds all the keys that fit. [`Error::Full`] lists the others.
    pub fn insert_batch(&mut self, keys: Keys) -> Result<(), Error> {
        super::insert_batch(&mut self.filter, &self.hasher, keys)
    }

    /// Removes one copy of a key, and says whether it tested present.
    ///
    /// Remove only keys that were inserted: removing a false positive loses another key.
    pub fn remove<'a>(&mut self, key: impl Into<Key<'a>>) -> bool {
        self.filter.take(self.filter.place(self.hasher.digest(key.into()).first))
    }

    /// The keys that it holds.
    pub fn len(&self) -> u64 {
        self.filter.held
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The share of its slots that are in use.
    pub fn fill(&self) -> f64 {
        self.len() as f64 / self.table.slots as f64
    }

    /// Its false-positive rate after `n` inserts, with the limits of its hash allowed for.
    pub fn expected_rate(&self, n: u64) -> f64 {
        self.table.rate(n, digest_bits(self.hasher.hash())).expected
    }

    /// Removes every key.
    pub fn clear(&mut self) {
        self.filter.clear();
    }
}

/// Filters are equal if they have the same size, hash, seed and slots. The order of inserts matters.
impl PartialEq for CuckooFilter {
    fn eq(&self, other: &Self) -> bool {
        self.hasher == other.hasher && self.filter.buckets == other.filter.buckets
    }
}
