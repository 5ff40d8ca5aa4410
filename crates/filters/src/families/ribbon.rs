//! [`RibbonFilter`].

use bloomlab_keys::{Key, Keys};
use bloomlab_theory::{Family, Request, Size, Table};

use crate::backends::ribbon::{Reseeded, solve};
use crate::designs::digest_bits;
use crate::engine::Ribbon;
use crate::error::Error;
use crate::hash::{DEFAULT_HASH, Hasher};
use crate::traits::Query;

/// A filter that is built once from all its keys, in about a quarter less memory than a
/// [`StandardFilter`](crate::StandardFilter). Building takes about 40 bytes for each key.
///
/// ```
/// use bloomlab_filters::{KeyBuf, RibbonFilter};
///
/// let banned: KeyBuf = ["123456", "password", "qwerty"].into_iter().collect();
/// let filter = RibbonFilter::with_rate(banned.keys(), 1e-6)?;
/// assert!(filter.contains("qwerty") && !filter.contains("correct horse"));
/// # Ok::<(), bloomlab_filters::Error>(())
/// ```
#[derive(Clone)]
pub struct RibbonFilter {
    hasher: Hasher,
    table: Table,
    len: u64,
    filter: Ribbon<Reseeded>,
}

super::lookups!(RibbonFilter);

impl RibbonFilter {
    /// The smallest filter of these keys whose false-positive rate is at most `rate`.
    ///
    /// It uses the default hash with a fixed seed. Where keys may be chosen to attack the filter,
    /// pass `siphash13` with a secret seed to [`Self::new`].
    pub fn with_rate(keys: Keys, rate: f64) -> Result<Self, Error> {
        Self::new(keys, Size::Rate(rate), DEFAULT_HASH.with_seed(0))
    }

    /// A filter of any size and hash. A rate below 2^-32, or that the hash is too narrow for, is
    /// an error. Keys may repeat, but each repeat takes memory.
    pub fn new(keys: Keys, size: Size, hasher: Hasher) -> Result<Self, Error> {
        let len = keys.len() as u64;
        let table = super::table(Family::Ribbon, Request::new(len, size), &hasher)?;
        let mut digests = vec![0; keys.len()];
        hasher.digest_batch(keys, &mut digests, &mut []);
        Ok(Self { hasher, table, len, filter: solve(&digests, table, 0, hasher.simd)? })
    }

    /// The keys that it was built from.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether there were none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its false-positive rate, with the limits of its hash allowed for.
    pub fn expected_rate(&self) -> f64 {
        self.table.rate(self.len, digest_bits(self.hasher.hash())).expected
    }
}

/// Filters are equal if they have the same size, hash, seed and bits, whatever the order of keys.
impl PartialEq for RibbonFilter {
    fn eq(&self, other: &Self) -> bool {
        (self.hasher, self.table, self.len) == (other.hasher, other.table, other.len)
            && self.filter.bits == other.filter.bits
    }
}
