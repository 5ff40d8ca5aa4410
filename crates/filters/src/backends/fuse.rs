//! Binary fuse filters: smaller than any Bloom filter, but built once from the whole set.

use std::marker::PhantomData;
use std::sync::Arc;

use bloomlab_theory::Rate;
use libm::{exp2, floor, log, round};

use super::prelude::*;
use crate::traits::tally;

/// The digests, and the construction's own tables.
const BUILD_BYTES_PER_KEY: u64 = 48;

pub(super) const FUSE8: Builtin = backend::<xorf::BinaryFuse8, 8>(
    "fuse8",
    "static binary fuse filter: rate 2^-8 at about 9 bits per key",
);

pub(super) const FUSE16: Builtin = backend::<xorf::BinaryFuse16, 16>(
    "fuse16",
    "static binary fuse filter: rate 2^-16 at about 18 bits per key",
);

trait Table: xorf::Filter<u64> + for<'a> TryFrom<&'a [u64]> + Send + Sync + 'static {}
impl Table for xorf::BinaryFuse8 {}
impl Table for xorf::BinaryFuse16 {}

const fn backend<T: Table, const BITS: u64>(name: &'static str, about: &'static str) -> Builtin {
    Builtin {
        info: Info {
            sizes: Sizes::Fixed,
            erasing: Erasing::Unsupported,
            is_static: true,
            gives_up: Some(MUST_BE_REBUILT),
            is_advised: true,
            ..Info::new(name, about)
        },
        design: |order| {
            // `xorf` indexes its table with 32 bits.
            if order.n > 3_500_000_000 {
                return Err(SizingError::TooLarge.into());
            }
            Ok(Arc::new(Fuse::<T> { bits: BITS, hash: order.hash, table: PhantomData }))
        },
    }
}

/// The length of the table for `n` keys, by the rule of Graf and Lemire that `xorf` follows.
fn fingerprints(n: u64) -> u64 {
    let keys = n.max(1) as f64;
    let segment = 1 << (floor(log(keys) / log(3.33) + 2.25) as u32).min(18);
    let slack = (0.875 + 0.25 * log(1e6) / log(keys)).max(1.125);
    let slots = if n > 1 { round(keys * slack) as u64 } else { 0 };
    slots.div_ceil(segment).max(3) * segment
}

/// The design. A table is made for the keys that it gets, so a capacity means nothing to it.
struct Fuse<T> {
    bits: u64,
    hash: Hash,
    table: PhantomData<T>,
}

impl<T: Table> Design for Fuse<T> {
    fn model(&self) -> &'static str {
        "fingerprint"
    }

    fn hash(&self) -> Option<Hash> {
        Some(self.hash)
    }

    fn memory(&self, n: u64) -> u64 {
        fingerprints(n) * self.bits
    }

    fn rate(&self, n: u64) -> Rate {
        Rate::with_hash_bits(exp2(-(self.bits as f64)), n, self.hash.bits.min(64).into())
    }

    fn footprint(&self, n: u64) -> u64 {
        self.memory(n) / 8 + n * BUILD_BYTES_PER_KEY
    }

    fn builder(&self, job: Job) -> Result<Box<dyn Builder>, Error> {
        let bits = self.bits;
        Ok(gather(job, move |mut digests| {
            // Construction fails on repeats, which a narrow hash produces.
            digests.sort_unstable();
            digests.dedup();
            let table = (!digests.is_empty()).then(|| T::try_from(&digests)).transpose();
            Ok(Box::new(Solved { table: table.map_err(|_| Error::NoSolution)?, bits }))
        }))
    }
}

/// No keys make no table.
struct Solved<T> {
    table: Option<T>,
    bits: u64,
}

impl<T: Table> Query for Solved<T> {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        let has = |digest| self.table.as_ref().is_some_and(|table| table.contains(digest));
        Ok(tally(batch.digests.first.iter().map(has), answers))
    }

    fn memory(&self) -> u64 {
        self.table.as_ref().map_or(0, |table| table.len() as u64 * self.bits)
    }
}

#[cfg(test)]
mod tests {
    use xorf::Filter;

    #[test]
    fn the_predicted_size_is_the_built_size() {
        for n in (1..200).chain([1000, 11_500, 100_000, 1_200_000]) {
            let built = xorf::BinaryFuse8::try_from((0..n).collect::<Vec<u64>>()).unwrap();
            assert_eq!(super::fingerprints(n), built.len() as u64, "n = {n}");
        }
    }
}
