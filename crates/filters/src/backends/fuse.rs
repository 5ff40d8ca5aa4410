//! Binary fuse filters: smaller than any Bloom filter, but built once from the whole set.

use std::sync::OnceLock;

use libm::{floor, log, round};

use crate::{
    BitArray, Builtin, Digest, Digests, Erasing, Error, Geometry, Hashed, Info, Layout, Model,
    Request, Shape, Sizes, SizingError,
};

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

const fn backend<T: Table, const BITS: u32>(name: &'static str, about: &'static str) -> Builtin {
    Builtin {
        info: Info {
            sizes: Sizes::Fixed,
            erasing: Erasing::Unsupported,
            // The digests, a sorted copy, and the construction's own tables.
            build_bytes_per_key: 48,
            ..Info::new(name, about)
        },
        geometry: Geometry {
            model: |_| Model::Fingerprint { bits: BITS },
            ..Geometry::WHOLE_ARRAY
        },
        sizing: Some(|request: Request| {
            Ok(Shape { m: fingerprints(request.n)? * u64::from(BITS), k: 3 })
        }),
        build: |spec| {
            let digests = Vec::with_capacity(spec.request.n as usize);
            Ok(Hashed::boxed(spec.hasher(), Fuse::<T> { digests, table: OnceLock::new() }))
        },
    }
}

/// The length of the table for `n` keys, by the rule of Graf and Lemire that `xorf` follows.
fn fingerprints(n: u64) -> Result<u64, SizingError> {
    // `xorf` indexes its table with 32 bits.
    if n > 3_500_000_000 {
        return Err(SizingError::TooLarge);
    }
    let keys = n.max(1) as f64;
    let segment = 1 << (floor(log(keys) / log(3.33) + 2.25) as u32).min(18);
    let slack = (0.875 + 0.25 * log(1e6) / log(keys)).max(1.125);
    let slots = if n > 1 { round(keys * slack) as u64 } else { 0 };
    Ok(slots.div_ceil(segment).max(3) * segment)
}

/// Collects digests, and builds the table at the first lookup after an insert.
struct Fuse<T> {
    digests: Vec<u64>,
    table: OnceLock<Option<T>>,
}

impl<T: Table> Fuse<T> {
    fn table(&self) -> Option<&T> {
        let build = || {
            // Construction fails on repeats, which a narrow hash produces.
            let mut distinct = self.digests.clone();
            distinct.sort_unstable();
            distinct.dedup();
            if distinct.is_empty() { None } else { T::try_from(&distinct).ok() }
        };
        self.table.get_or_init(build).as_ref()
    }
}

impl<T: Table> Layout for Fuse<T> {
    /// Always says "absent": finding out would mean a new table for every key.
    fn insert(&mut self, digest: Digest) -> bool {
        self.insert_batch(Digests { first: &[digest.first], second: &[] });
        false
    }

    fn contains(&self, digest: Digest) -> bool {
        self.table().is_some_and(|table| table.contains(&digest.first))
    }

    fn insert_batch(&mut self, digests: Digests) {
        self.digests.extend(digests.first);
        self.table.take();
    }

    fn lookup(&self, digests: Digests, answers: Option<&mut [bool]>) -> u64 {
        let table = self.table();
        let found =
            digests.first.iter().map(|digest| table.is_some_and(|table| table.contains(digest)));
        match answers {
            None => found.map(u64::from).sum(),
            Some(answers) => {
                answers.iter_mut().zip(found).for_each(|(answer, found)| *answer = found);
                answers.iter().map(|&answer| u64::from(answer)).sum()
            }
        }
    }

    fn erase(&mut self, _digest: Digest) -> bool {
        false
    }

    fn bits(&self) -> Option<&BitArray> {
        None
    }

    fn status(&self) -> Result<(), Error> {
        match self.table.get() {
            Some(None) if !self.digests.is_empty() => {
                Err(Error::Failed("no fuse table fits these keys".into()))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use xorf::Filter;

    #[test]
    fn the_predicted_size_is_the_built_size() {
        for n in (1..200).chain([1000, 11_500, 100_000, 1_200_000]) {
            let built = xorf::BinaryFuse8::try_from((0..n).collect::<Vec<u64>>()).unwrap();
            assert_eq!(super::fingerprints(n), Ok(built.len() as u64), "n = {n}");
        }
    }
}
