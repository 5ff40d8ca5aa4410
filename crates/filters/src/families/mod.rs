//! The cuckoo, ribbon and scalable filters as a program uses them.

mod cuckoo;
mod ribbon;
mod scalable;

use bloomlab_keys::Keys;
use bloomlab_theory::{Family, Rate, Request, Size, Table};
pub use cuckoo::CuckooFilter;
pub use ribbon::RibbonFilter;
pub use scalable::ScalableFilter;

use crate::designs::digest_bits;
use crate::engine::LONG_CHUNK;
use crate::error::Error;
use crate::hash::Hasher;
use crate::keyed::for_each_batch;
use crate::traits::Builder;

const NEVER_FAILS: &str = "a filter in memory answers every key";

/// The table for a request. A rate that it cannot reach is an error.
fn table(family: Family, request: Request, hasher: &Hasher) -> Result<Table, Error> {
    let bits = digest_bits(hasher.hash());
    let table = family.table(request, None, bits)?;
    check_reached(request, table.rate(request.n, bits), hasher).map(|()| table)
}

fn check_reached(request: Request, rate: Rate, hasher: &Hasher) -> Result<(), Error> {
    match request.size {
        Some(Size::Rate(target)) if !rate.reaches(target) => {
            let (hash, n, least) = (hasher.hash().name, request.n, rate.expected);
            let reason = format!("with {hash}, {n} keys get a rate of {least:.1e}, not {target:e}");
            Err(Error::Unsupported(reason))
        }
        _ => Ok(()),
    }
}

fn insert_batch(filter: &mut dyn Builder, hasher: &Hasher, keys: Keys) -> Result<(), Error> {
    let mut refused = Vec::new();
    for_each_batch(Some(hasher), LONG_CHUNK, keys, &mut |start, batch| {
        let earlier = refused.len();
        filter.add(batch, &mut refused)?;
        refused[earlier..].iter_mut().for_each(|place| *place += start);
        Ok(())
    })?;
    if refused.is_empty() { Ok(()) } else { Err(Error::Full { refused }) }
}

/// The lookups and `Debug` of a type that has a `hasher`, and a `filter` that is a `Query`.
macro_rules! lookups {
    ($name:ident) => {
        impl $name {
            /// Whether a key tests present.
            #[inline]
            pub fn contains<'a>(&self, key: impl Into<Key<'a>>) -> bool {
                let key = key.into();
                let item = $crate::Item { key, digest: self.hasher.digest(key) };
                self.filter.contains(item).expect(super::NEVER_FAILS)
            }

            /// Answers for each key in order. `answers` is as long as `keys`.
            pub fn contains_batch(&self, keys: Keys, answers: &mut [bool]) {
                self.lookup(keys, Some(answers));
            }

            /// How many of the keys test present.
            pub fn count(&self, keys: Keys) -> u64 {
                self.lookup(keys, None)
            }

            /// Its bits of memory.
            pub fn memory(&self) -> u64 {
                self.filter.memory()
            }

            fn lookup(&self, keys: Keys, answers: Option<&mut [bool]>) -> u64 {
                let chunk_len = $crate::engine::chunk_len(self.memory() as usize / 8);
                $crate::keyed::lookup(&self.filter, Some(&self.hasher), chunk_len, keys, answers)
                    .expect(super::NEVER_FAILS)
            }
        }

        impl Eq for $name {}

        /// Leaves out the seed, which may be a secret, and the bits, which may be billions.
        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name))
                    .field("len", &self.len())
                    .field("memory", &self.memory())
                    .field("hash", &self.hasher.hash().name)
                    .finish_non_exhaustive()
            }
        }
    };
}
use lookups;
