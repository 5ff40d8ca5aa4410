//! The cuckoo filter, at any size and any width of fingerprint.

use bloomlab_simd::dispatch;
use bloomlab_theory::{BUCKET_SLOTS, Family, Table};

use super::prelude::*;
use crate::designs::{Fingerprints, bits_of};
use crate::engine::{Buckets, Narrow, Place, RUN, RunLanes, Wide, lookup_in_runs, scale, staged};
use crate::hash::mix64;

/// The evictions that one insert may make.
const MOST_MOVES: u64 = 500;

pub(super) const BACKEND: Builtin = Builtin {
    info: Info {
        settings: &[bits_of(Family::Cuckoo)],
        sizes: Sizes::ByFingerprint,
        erasing: Erasing::Safe,
        gives_up: Some(CAN_FILL_UP),
        is_advised: true,
        ..Info::new(
            "cuckoo",
            "a fingerprint in one of two buckets of four; deletes, and can fill up",
        )
    },
    design: |order| {
        Fingerprints::design(Family::Cuckoo, order, |table, job| {
            Ok(Box::new(Cuckoo::new(table, job.seed, job.simd)?))
        })
    },
};

#[derive(Clone)]
pub(crate) struct Cuckoo {
    pub buckets: Buckets,
    pub held: u64,
    room: u64,
    /// The number of fingerprints: all values of the width but 0.
    values: u64,
    seed: u64,
    /// Halved by each insert that fails and restored by the next that does not. Under a hash that
    /// crowds a few buckets, nearly every key would otherwise make all its moves in vain.
    moves: u64,
    simd: SimdLevel,
}

/// The other bucket is g(fingerprint) − bucket. Unlike the usual xor, that works for any count.
/// g is seeded, since in a tiny table any one g has a rate of its own.
#[inline(always)]
fn other((count, seed): (u64, u64), bucket: u64, fingerprint: u64, scale: impl Scale) -> u64 {
    let difference = scale.of(mix64(fingerprint ^ seed), count).wrapping_sub(bucket);
    difference.min(difference.wrapping_add(count))
}

impl Cuckoo {
    pub(crate) fn new(table: Table, seed: u64, simd: SimdLevel) -> Result<Self, Error> {
        Ok(Self {
            buckets: Buckets::new(table.slots / BUCKET_SLOTS, BUCKET_SLOTS, table.bits)?,
            held: 0,
            room: table.room().expect("a cuckoo filter fills up"),
            values: (1 << table.bits) - 1,
            seed,
            moves: MOST_MOVES,
            simd,
        })
    }

    #[inline(always)]
    pub(crate) fn place(&self, digest: u64) -> Place {
        self.place_by(digest, Wide)
    }

    #[inline(always)]
    fn place_by(&self, digest: u64, scale: impl Scale) -> Place {
        let (count, fingerprint) = (self.buckets.count, scale.of(mix64(digest), self.values) + 1);
        let first = scale.of(digest, count);
        Place {
            fingerprint,
            buckets: [first, other((count, self.seed), first, fingerprint, scale)],
        }
    }

    /// Adds a key, and says whether there was room.
    #[inline(always)]
    pub(crate) fn insert(&mut self, place: Place) -> bool {
        let fits = self.held < self.room && (self.buckets.put(place) || self.evict(place));
        if fits {
            (self.held, self.moves) = (self.held + 1, MOST_MOVES);
        }
        fits
    }

    /// Removes one copy of a key's fingerprint, whichever key put it there.
    pub(crate) fn take(&mut self, place: Place) -> bool {
        let was_there = self.buckets.take(place);
        if was_there {
            (self.held, self.moves) = (self.held - 1, MOST_MOVES);
        }
        was_there
    }

    pub(crate) fn clear(&mut self) {
        self.buckets.bits.reset();
        (self.held, self.moves) = (0, MOST_MOVES);
    }

    #[inline(always)]
    fn evict(&mut self, Place { fingerprint, buckets }: Place) -> bool {
        // A key's ninth copy never fits, and that says nothing of how full the filter is.
        let is_copy = |bucket, slot| self.buckets.get(bucket, slot) == fingerprint;
        if buckets.iter().all(|&bucket| (0..BUCKET_SLOTS).all(|slot| is_copy(bucket, slot))) {
            return false;
        }
        let (pairing, random) = ((self.buckets.count, self.seed), mix64(!self.seed ^ self.held));
        let fits = self.buckets.push_in::<true>(
            (buckets[(random & 1) as usize], fingerprint),
            self.moves,
            #[inline(always)]
            |step| scale(mix64(random.wrapping_add(step)), BUCKET_SLOTS),
            #[inline(always)]
            |bucket, fingerprint| other(pairing, bucket, fingerprint, Wide),
        );
        self.moves = self.moves.div_ceil(2);
        fits
    }

    #[inline(always)]
    fn approach(&self, digest: u64) -> Place {
        let place = self.place(digest);
        self.buckets.prefetch(place);
        place
    }

    #[inline(always)]
    fn lookup_run(
        &self,
        digests: &[u64],
        lanes: &mut RunLanes<7>,
        found: &mut [bool; RUN],
        scale: impl Scale,
    ) {
        let len = digests.len().min(RUN);
        for at in 0..len {
            let Place { fingerprint, buckets } = self.place_by(digests[at], scale);
            [lanes[0][at], lanes[1][at], lanes[2][at]] = [fingerprint, buckets[0], buckets[1]];
        }
        self.buckets.has_all(lanes, len, found);
    }
}

impl Builder for Cuckoo {
    fn add(&mut self, batch: Batch, refused: &mut Vec<usize>) -> Result<(), Error> {
        let digests = batch.digests.first;
        dispatch!(self.simd, _simd => staged(
            self,
            digests.len(),
            #[inline(always)] |filter, index| filter.approach(digests[index]),
            #[inline(always)] |filter, index, place| if !filter.insert(place) { refused.push(index) },
        ));
        Ok(())
    }

    fn add_one(&mut self, item: Item) -> Result<(), Error> {
        self.insert(self.place(item.digest.first));
        Ok(())
    }

    fn remove(&mut self, item: Item) -> Result<bool, Error> {
        Ok(self.take(self.place(item.digest.first)))
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        Ok(self)
    }
}

impl Query for Cuckoo {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        let is_narrow = self.simd.is_vector() && (self.buckets.count | self.values) >> 32 == 0;
        Ok(lookup_in_runs(batch.digests.first, answers, |run, lanes, found| {
            dispatch!(self.simd, _simd => match is_narrow {
                true => self.lookup_run(run, lanes, found, Narrow),
                false => self.lookup_run(run, lanes, found, Wide),
            });
        }))
    }

    #[inline(always)]
    fn contains(&self, item: Item) -> Result<bool, Error> {
        Ok(self.buckets.has(self.place(item.digest.first)))
    }

    fn memory(&self) -> u64 {
        self.buckets.bits.bit_len()
    }

    fn fill(&self) -> Result<Option<Fill>, Error> {
        Ok(Some(Fill { ones: self.held, positions: self.buckets.count * BUCKET_SLOTS }))
    }

    fn arrays(&self) -> Vec<&BitArray> {
        vec![&self.buckets.bits]
    }
}
