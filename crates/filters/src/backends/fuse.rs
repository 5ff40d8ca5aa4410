//! Binary fuse filters: smaller than any Bloom filter, but built once from the whole set.

use std::marker::PhantomData;
use std::sync::Arc;

use bloomlab_simd::dispatch;
use bloomlab_theory::Rate;
use libm::{exp2, floor, log, round};
use xorf::Descriptor;

use super::prelude::*;
use crate::engine::{RUN, RunLanes, drop_repeats, lookup_in_runs, scale_narrow};
use crate::hash::murmur::avalanche;
use crate::raw::read_each;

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

trait Fingerprint: bytemuck::Pod + Into<u64> + Send + Sync {}
impl Fingerprint for u8 {}
impl Fingerprint for u16 {}

trait Table: for<'a> TryFrom<&'a [u64]> + Send + Sync + 'static {
    type Fingerprint: Fingerprint;

    fn into_parts(self) -> (Descriptor, Box<[Self::Fingerprint]>);
}

impl Table for xorf::BinaryFuse8 {
    type Fingerprint = u8;

    fn into_parts(self) -> (Descriptor, Box<[u8]>) {
        (self.descriptor, self.fingerprints)
    }
}

impl Table for xorf::BinaryFuse16 {
    type Fingerprint = u16;

    fn into_parts(self) -> (Descriptor, Box<[u16]>) {
        (self.descriptor, self.fingerprints)
    }
}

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
        Ok(gather(job, move |mut digests| {
            // Construction fails on repeats, which a narrow hash produces.
            drop_repeats(&mut digests)?;
            Ok(Box::new(Solved::<T::Fingerprint>::of::<T>(&digests, job.simd)?))
        }))
    }
}

/// A table that `xorf` built. Its own lookup takes one key at a time, and prefetches nothing.
struct Solved<F> {
    /// No keys make no table.
    layout: Option<Descriptor>,
    bits: BitArray,
    simd: SimdLevel,
    fingerprint: PhantomData<F>,
}

impl<F: Fingerprint> Solved<F> {
    fn of<T: Table<Fingerprint = F>>(digests: &[u64], simd: SimdLevel) -> Result<Self, Error> {
        let table = (!digests.is_empty()).then(|| T::try_from(digests)).transpose();
        let (layout, fingerprints) =
            table.map_err(|_| Error::NoSolution)?.map(T::into_parts).unzip();
        let bits = BitArray::from_bytes(bytemuck::cast_slice(&fingerprints.unwrap_or_default()))?;
        Ok(Self { layout, bits, simd, fingerprint: PhantomData })
    }

    #[inline(always)]
    fn lookup_run(
        &self,
        layout: &Descriptor,
        digests: &[u64],
        lanes: &mut RunLanes<4>,
        found: &mut [bool; RUN],
    ) {
        let len = digests.len().min(RUN);
        for at in 0..len {
            [lanes[0][at], lanes[1][at], lanes[2][at], lanes[3][at]] =
                place::<F>(layout, digests[at]);
        }
        let [fingerprints, a, b, c] = &*lanes;
        read_each(
            self.bits.as_bytes(),
            [a, b, c],
            len,
            #[inline(always)]
            |at, slots| {
                found[at] = agree::<F>(fingerprints[at], slots);
            },
        );
    }

    fn has(&self, layout: &Descriptor, digest: u64) -> bool {
        let [fingerprint, offsets @ ..] = place::<F>(layout, digest);
        let table: &[F] = bytemuck::cast_slice(&self.bits.words);
        agree(fingerprint, offsets.map(|offset| table[offset as usize / size_of::<F>()]))
    }
}

#[inline(always)]
fn agree<F: Fingerprint>(fingerprint: u64, [a, b, c]: [F; 3]) -> bool {
    (fingerprint ^ a.into() ^ b.into() ^ c.into()) << (64 - 8 * size_of::<F>()) == 0
}

/// A digest's fingerprint, and the offsets of the slots in three neighbouring segments that must xor to it.
#[inline(always)]
fn place<F>(layout: &Descriptor, digest: u64) -> [u64; 4] {
    let hash = avalanche(digest.wrapping_add(layout.seed));
    let first = scale_narrow(hash, layout.segment_count_length.into());
    let offset = |segments: u64, bits: u64| {
        let slot = first + segments * u64::from(layout.segment_length);
        (slot ^ bits & u64::from(layout.segment_length_mask)) * size_of::<F>() as u64
    };
    [hash ^ hash >> 32, offset(0, 0), offset(1, hash >> 18), offset(2, hash)]
}

impl<F: Fingerprint> Query for Solved<F> {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        Ok(lookup_in_runs(batch.digests.first, answers, |run, lanes, found| {
            if let Some(layout) = &self.layout {
                dispatch!(self.simd, _simd => self.lookup_run(layout, run, lanes, found));
            }
        }))
    }

    fn contains(&self, item: Item) -> Result<bool, Error> {
        Ok(self.layout.as_ref().is_some_and(|layout| self.has(layout, item.digest.first)))
    }

    fn memory(&self) -> u64 {
        self.bits.bit_len()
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
