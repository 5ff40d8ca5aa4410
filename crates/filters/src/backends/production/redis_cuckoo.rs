//! RedisBloom's cuckoo filter, as `CF.RESERVE` makes it: tables of one-byte fingerprints, with
//! another added whenever a key finds no room. Its rate only ever rises.

use std::sync::{Arc, OnceLock};

use bloomlab_theory::{CuckooChain, CuckooCourse, Rate};

use crate::backends::prelude::*;
use crate::engine::{Buckets, Place, staged, staged_lookup};
use crate::hash::Murmur64;
use crate::raw::outgrows_cache;

const HASH: Hash = Hash::of::<Murmur64>().unseeded();
const MOST_CAPACITY: u64 = 1 << 30;

const BUCKET_SIZE: Setting =
    Setting::number("bucket-size", "the slots in a bucket", Numbers::Count(1, 255), 2)
        .known_as("BUCKETSIZE");

const MAX_ITERATIONS: Setting = Setting::number(
    "max-iterations",
    "the evictions that an insert tries before it adds a table",
    Numbers::Count(1, 65_535),
    20,
)
.known_as("MAXITERATIONS");

const EXPANSION: Setting = Setting::number(
    "expansion",
    "each table's size over that of the one before; with 0 it never adds one",
    Numbers::Count(0, 32_768),
    1,
)
.known_as("EXPANSION");

pub(crate) const BACKEND: Builtin = Builtin {
    info: Info {
        settings: &[BUCKET_SIZE, MAX_ITERATIONS, EXPANSION],
        hashing: Hashing::Own(HASH),
        integers_as: KeyType::Text,
        sizes: Sizes::Fixed,
        erasing: Erasing::Safe,
        grows: true,
        gives_up: Some(
            "its rate rises as it grows, it can fill up, and it may delete only members",
        ),
        system: Some(REDIS),
        ..Info::new(
            "redis-cuckoo",
            "RedisBloom's cuckoo filter: up to 32 tables of 8-bit fingerprints",
        )
    },
    design,
};

const REDIS: System = System {
    version: "RedisBloom 8.8.0",
    assumes: |_| "CF.RESERVE, and at most 32 tables; a bare CF.ADD has a capacity of 1,024".into(),
    options: |order| {
        let [slots, moves, expansion] = numbers(&order.settings);
        let capacity = capacity(order);
        format!(
            "CF.RESERVE key {capacity} BUCKETSIZE {slots} MAXITERATIONS {moves} EXPANSION {expansion}"
        )
    },
    lift_caps: |_| {},
};

fn numbers(settings: &Settings) -> [u64; 3] {
    [BUCKET_SIZE, MAX_ITERATIONS, EXPANSION]
        .map(|it| settings.number(&it).expect("it has no words"))
}

/// The one given, or else the nearest to n that Redis accepts.
fn capacity(order: &Order) -> u64 {
    order.capacity.unwrap_or(order.n.clamp(2 * numbers(&order.settings)[0], MOST_CAPACITY))
}

fn design(order: &Order) -> Designed {
    let ([slots, moves, expansion], capacity) = (numbers(&order.settings), capacity(order));
    if !(2 * slots..=MOST_CAPACITY).contains(&capacity) {
        let reason = format!("Redis takes a capacity from {} to 2^30", 2 * slots);
        return Err(Error::Unsupported(reason));
    }
    let chain = CuckooChain {
        buckets: (capacity / slots).next_power_of_two(),
        slots,
        moves,
        expansion: if expansion == 0 { 0 } else { expansion.next_power_of_two() },
    };
    Ok(Arc::new(Reserved { chain, course: OnceLock::new() }))
}

struct Reserved {
    chain: CuckooChain,
    course: OnceLock<CuckooCourse>,
}

impl Reserved {
    fn course(&self) -> &CuckooCourse {
        self.course.get_or_init(|| self.chain.course())
    }
}

impl Design for Reserved {
    fn model(&self) -> &'static str {
        "cuckoo-chain"
    }

    fn hash(&self) -> Option<Hash> {
        Some(HASH)
    }

    fn memory(&self, n: u64) -> u64 {
        self.course().memory(n)
    }

    fn rate(&self, n: u64) -> Rate {
        // Buckets and fingerprints are remainders of the digest, so its collisions are among theirs.
        let ideal = self.course().rate(n);
        Rate { ideal, least: ideal, expected: ideal }
    }

    fn variance(&self, n: u64) -> f64 {
        self.course().variance(n)
    }

    fn room(&self) -> Option<u64> {
        Some(self.course().room())
    }

    fn footprint(&self, n: u64) -> u64 {
        self.course().possible_tables(n).map(BitArray::footprint).fold(0, u64::saturating_add)
    }

    fn builder(&self, _job: Job) -> Result<Box<dyn Builder>, Error> {
        let mut tables = Tables { chain: self.chain, open: Vec::new(), held: 0, deletions: 0 };
        tables.grow()?;
        Ok(Box::new(tables))
    }
}

struct Tables {
    chain: CuckooChain,
    /// Oldest first.
    open: Vec<Buckets>,
    held: u64,
    /// Those since the last compaction.
    deletions: u64,
}

#[inline(always)]
fn other(bucket: u64, fingerprint: u64) -> u64 {
    bucket ^ fingerprint.wrapping_mul(0x5bd1e995)
}

#[inline(always)]
fn fingerprint(digest: u64) -> u64 {
    digest % CuckooChain::FINGERPRINTS + 1
}

/// `index` is a digest, or a bucket of a table that is no smaller.
#[inline(always)]
fn place(table: &Buckets, index: u64, fingerprint: u64) -> Place {
    Place {
        fingerprint,
        buckets: [index, other(index, fingerprint)].map(|at| at & (table.count - 1)),
    }
}

impl Tables {
    fn grow(&mut self) -> Result<(), Error> {
        let buckets = self.chain.buckets_of(self.open.len()).ok_or(SizingError::TooLarge)?;
        self.open.push(Buckets::new(buckets, self.chain.slots, 8)?);
        Ok(())
    }

    #[inline(always)]
    fn approach(&self, digest: u64) -> (u64, u64) {
        let fingerprint = fingerprint(digest);
        for table in self.open.iter().filter(|table| outgrows_cache(&table.bits.words)) {
            table.prefetch(place(table, digest, fingerprint));
        }
        (digest, fingerprint)
    }

    /// Adds a key, and says whether it was taken.
    fn insert(&mut self, (digest, fingerprint): (u64, u64)) -> Result<bool, Error> {
        if self.open.len() == CuckooChain::MOST_TABLES {
            return Ok(false);
        }
        let CuckooChain { slots, moves, expansion, .. } = self.chain;
        while !self.open.iter_mut().rev().any(|table| table.put(place(table, digest, fingerprint)))
        {
            let newest = self.open.last_mut().expect("a table is open");
            let mask = newest.count - 1;
            let within = |bucket, fingerprint| other(bucket, fingerprint) & mask;
            if newest.push_in::<false>(
                (digest & mask, fingerprint),
                moves,
                |step| step % slots,
                within,
            ) {
                break;
            }
            if expansion == 0 {
                return Ok(false);
            }
            self.grow()?;
        }
        self.held += 1;
        Ok(true)
    }

    /// Moves fingerprints to the oldest table that has room, and drops each table that this empties.
    fn compact(&mut self) {
        self.deletions = 0;
        while let [older @ .., newest] = &mut self.open[..]
            && !older.is_empty()
        {
            let (mut is_emptied, slots) = (true, newest.slots);
            for (bucket, slot) in (0..newest.count * slots).map(|at| (at / slots, at % slots)) {
                let fingerprint = newest.get(bucket, slot);
                let takes = |table: &mut Buckets| table.put(place(table, bucket, fingerprint));
                if fingerprint == 0 || older.iter_mut().any(takes) {
                    newest.swap(bucket, slot, 0);
                } else {
                    is_emptied = false;
                }
            }
            if !is_emptied {
                return;
            }
            self.open.pop();
        }
    }
}

impl Builder for Tables {
    fn add(&mut self, batch: Batch, refused: &mut Vec<usize>) -> Result<(), Error> {
        let (digests, mut outcome) = (batch.digests.first, Ok(()));
        staged(
            self,
            digests.len(),
            |tables, index| tables.approach(digests[index]),
            |tables, index, key| {
                if outcome.is_ok() {
                    outcome =
                        tables.insert(key).map(|fits| refused.extend((!fits).then_some(index)));
                }
            },
        );
        outcome
    }

    fn remove(&mut self, item: Item) -> Result<bool, Error> {
        let (digest, fingerprint) = (item.digest.first, fingerprint(item.digest.first));
        if !self.open.iter_mut().rev().any(|table| table.take(place(table, digest, fingerprint))) {
            return Ok(false);
        }
        (self.held, self.deletions) = (self.held - 1, self.deletions + 1);
        if self.open.len() > 1 && self.deletions as f64 > self.held as f64 * 0.1 {
            self.compact();
        }
        Ok(true)
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        Ok(self)
    }
}

impl Query for Tables {
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        let digests = batch.digests.first;
        let has = |(digest, fingerprint)| {
            self.open.iter().any(|table| table.has(place(table, digest, fingerprint)))
        };
        Ok(staged_lookup(digests.len(), answers, |index| self.approach(digests[index]), has))
    }

    fn memory(&self) -> u64 {
        self.open.iter().map(|table| table.bits.bit_len()).sum()
    }

    fn fill(&self) -> Result<Option<Fill>, Error> {
        Ok(Some(Fill { ones: self.held, positions: self.memory() / 8 }))
    }

    fn arrays(&self) -> Vec<&BitArray> {
        self.open.iter().map(|table| &table.bits).collect()
    }
}
