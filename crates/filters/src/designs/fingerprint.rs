//! One table of fingerprints.

use std::sync::Arc;

use bloomlab_theory::{Family, Rate, Table};

use crate::bits::BitArray;
use crate::design::{Design, Job};
use crate::engine::Band;
use crate::error::Error;
use crate::hash::Hash;
use crate::info::FINGERPRINT_BITS;
use crate::order::Order;
use crate::settings::{Numbers, Setting};
use crate::traits::Builder;

/// [`FINGERPRINT_BITS`] with a family's limit.
pub(crate) const fn bits_of(family: Family) -> Setting {
    Setting { numbers: Numbers::Count(1, family.max_bits() as u64), ..FINGERPRINT_BITS }
}

/// The bits of a hash that a table of fingerprints reads.
pub(crate) fn digest_bits(hash: Hash) -> u32 {
    hash.bits.min(64)
}

type Build = fn(Table, Job) -> Result<Box<dyn Builder>, Error>;

/// The design of a cuckoo, quotient or ribbon filter.
pub(crate) struct Fingerprints {
    table: Table,
    hash: Hash,
    build: Build,
}

impl Fingerprints {
    pub(crate) fn design(
        family: Family,
        order: &Order,
        build: Build,
    ) -> Result<Arc<dyn Design>, Error> {
        let bits = order.settings.number(&FINGERPRINT_BITS).map(|bits| bits as u32);
        let table = family.table(order.request(), bits, digest_bits(order.hash))?;
        Ok(Arc::new(Self { table, hash: order.hash, build }))
    }
}

impl Design for Fingerprints {
    fn model(&self) -> &'static str {
        self.table.family.name()
    }

    fn hash(&self) -> Option<Hash> {
        Some(self.hash)
    }

    fn memory(&self, n: u64) -> u64 {
        self.table.after(n).memory()
    }

    fn rate(&self, n: u64) -> Rate {
        self.table.rate(n, digest_bits(self.hash))
    }

    fn variance(&self, n: u64) -> f64 {
        self.table.variance(n)
    }

    fn room(&self) -> Option<u64> {
        self.table.room()
    }

    fn fingerprint_bits(&self) -> Option<u32> {
        Some(self.table.bits)
    }

    fn footprint(&self, n: u64) -> u64 {
        let is_solved = self.table.family == Family::Ribbon;
        let solving = if is_solved { Band::footprint(n, self.table.after(n).slots) } else { 0 };
        BitArray::footprint(self.memory(n)).saturating_add(solving)
    }

    fn builder(&self, job: Job) -> Result<Box<dyn Builder>, Error> {
        (self.build)(self.table, job)
    }
}
