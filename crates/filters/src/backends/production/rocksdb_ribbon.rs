//! RocksDB's Standard128 ribbon filter. It is sized to have the rate of the Bloom filter of the
//! same setting, and falls back on that filter for very few keys or very many.

use std::sync::Arc;

use bloomlab_theory::{Formula, RIBBON_WIDTH, Rate};
use libm::{ceil, exp2, expm1, floor, log2, pow, sqrt};

use super::common::one_filter_for;
use super::rocksdb::{self, RECIPE, ROCKSDB, Xxh3Preview, millibits_per_key};
use crate::backends::cache_blocked::LINE_BITS;
use crate::backends::prelude::*;
use crate::designs::{LastFilter, cut};
use crate::engine::{Band, Equation, Equations};
use crate::hash::Digests;

pub(super) const HASH: Hash = Hash::of::<Xxh3Preview>();
const MOST_KEYS: u64 = 950_000_000;
const MOST_COLUMNS: f64 = 32.0;

/// Below this many slots, it builds the Bloom filter if that is smaller.
const FEW_SLOTS: u64 = 1024;

/// The keys that RocksDB puts in 2^8 to 2^17 slots, so that one seed in twenty fails.
const CAPACITIES: [f64; 10] =
    [248.851, 499.532, 1001.26, 2003.97, 4005.59, 8000.39, 15966.6, 31828.1, 63447.3, 126506.0];

pub(crate) const BACKEND: Builtin = Builtin {
    info: Info {
        name: "rocksdb-ribbon",
        about: "RocksDB's ribbon filter, set in the bits per key of a Bloom filter of equal rate",
        is_static: true,
        gives_up: Some(MUST_BE_REBUILT),
        system: Some(RIBBON),
        ..rocksdb::CURRENT.info
    },
    design: |order| {
        cut(order, LastFilter::FitsItsKeys, |one| {
            Ok(Arc::new(Policy {
                millibits: millibits_per_key(one.request())?,
                order: one.clone(),
            }))
        })
    },
};

const RIBBON: System = System {
    version: "RocksDB 11.8.1",
    assumes: |settings| {
        let filters = one_filter_for("table file", settings);
        format!(
            "{filters}, ribbons at every level, and sizes that are not rounded to the allocator's"
        )
    },
    // Without the -1, flushed files get Bloom filters.
    options: |order| {
        let bits = millibits_per_key(order.request()).unwrap_or_default() as f64 / 1000.0;
        format!(
            "block_based_table_factory={{filter_policy=ribbonfilter:{bits}:-1;\
             optimize_filters_for_memory=false}}"
        )
    },
    ..ROCKSDB
};

/// RocksDB's equations under one of its 256 seeds.
#[derive(Clone, Copy)]
pub(crate) struct Standard128(u64);

impl Standard128 {
    /// From the seed that a table file stores.
    pub(crate) fn new(seed: u8) -> Self {
        let spread = u32::from(seed).wrapping_mul(0x3eeadd03);
        Self((spread ^ (spread & 0xf0f0f0f0) >> 4).into())
    }
}

impl Equations for Standard128 {
    #[inline(always)]
    fn of(self, digest: u64) -> Equation {
        let position = (digest ^ self.0).wrapping_mul(0x6193d459236a3a0d);
        let mixed = position.wrapping_mul(0xc28f82822b650bed);
        let row = u128::from(mixed) << 64 | u128::from(mixed ^ 0xc367844a6e52731d);
        Equation { position, row: row | 1, result: mixed.swap_bytes() as u32 }
    }
}

fn slots(n: u64) -> u64 {
    let capacity = |power: u32| match CAPACITIES.get(power as usize - 8) {
        Some(&keys) => keys,
        None => exp2(power.into()) / (131_072.0 / CAPACITIES[9] + 0.0038 * f64::from(power - 17)),
    };
    let power = (8..).find(|&power| capacity(power + 1) > n as f64).expect("capacities grow");
    let share = (n as f64 - capacity(power)) / (capacity(power + 1) - capacity(power));
    (ceil(exp2(power.into()) * (1.0 + share.max(0.0))) as u64).next_multiple_of(RIBBON_WIDTH)
}

/// A ribbon whose first blocks have one column fewer, so that its rate need not be a power of two.
#[derive(Clone, Copy)]
struct Plan {
    slots: u64,
    columns: u64,
    /// The starts that should have the fewer columns, before rounding down to blocks.
    narrow_starts: f64,
}

impl Plan {
    /// `dither` is between 0 and 1, and comes from the first key's hash.
    fn narrow_slots(self, dither: f64) -> u64 {
        (self.narrow_starts + dither) as u64 / RIBBON_WIDTH * RIBBON_WIDTH
    }

    fn memory(self, dither: f64) -> u64 {
        self.slots * self.columns - self.narrow_slots(dither)
    }

    /// The chance that the dither makes one more block narrow.
    fn chance_of_rounding_up(self) -> f64 {
        (self.narrow_starts + 1.0 - (self.narrow_slots(0.0) + RIBBON_WIDTH) as f64).max(0.0)
    }

    fn mean_narrow_slots(self) -> f64 {
        self.narrow_slots(0.0) as f64 + self.chance_of_rounding_up() * RIBBON_WIDTH as f64
    }

    fn starts(self) -> f64 {
        (self.slots - RIBBON_WIDTH + 1) as f64
    }
}

/// The design. A filter is made for the keys that it gets, so a capacity means nothing to it.
#[derive(Clone)]
struct Policy {
    millibits: u64,
    order: Order,
}

impl Policy {
    /// RocksDB's estimate for its Bloom filter: the mean of a crowded and an uncrowded cache line.
    fn target(&self) -> f64 {
        let (k, line) = (f64::from(rocksdb::probes(self.millibits)), LINE_BITS as f64);
        let keys = line / (self.millibits as f64 / 1000.0);
        let rate = |keys: f64| pow(-expm1(-k * keys / line), k);
        (rate(keys + sqrt(keys)) + rate(keys - sqrt(keys))) / 2.0
    }

    /// The ribbon for `n` keys, unless they get a Bloom filter.
    fn plan(&self, n: u64, dither: f64) -> Option<Plan> {
        if n > MOST_KEYS {
            return None;
        }
        let (slots, target) = (slots(n), self.target());
        let columns = (floor(-log2(target)) + 1.0).min(MOST_COLUMNS);
        let narrow_share = (target * exp2(columns) - 1.0).max(0.0);
        let whole = Plan { slots, columns: columns as u64, narrow_starts: 0.0 };
        let plan = Plan { narrow_starts: narrow_share * whole.starts(), ..whole };
        let is_bloom_smaller = rocksdb::shape(n, self.millibits).m < plan.memory(dither);
        (slots >= FEW_SLOTS || !is_bloom_smaller).then_some(plan)
    }

    fn usual_plan(&self, n: u64) -> Option<Plan> {
        self.plan(n, 0.5)
    }

    fn bloom(&self, n: u64) -> Arc<dyn Design> {
        let shape = rocksdb::shape(n, self.millibits);
        RECIPE.shaped(&self.order, shape).expect("RocksDB caps both its size and its k")
    }

    fn build(&self, mut digests: Vec<u64>, job: Job) -> Result<Box<dyn Query>, Error> {
        digests.dedup();
        let (n, first) = (digests.len() as u64, digests.first().copied().unwrap_or(0));
        let dither = ((first >> 32) as f64 + 0.5) / exp2(32.0);
        if let Some(plan) = self.plan(n, dither) {
            let seeds =
                (0..=u8::MAX).map(|tries| Standard128::new(tries.wrapping_add(first as u8)));
            match Band::solve(&digests, (plan.slots, plan.memory(dither)), seeds, job.simd) {
                Err(Error::NoSolution) => {}
                solved => return Ok(Box::new(solved?)),
            }
        }
        let mut bloom = self.bloom(n).builder(job)?;
        bloom.add(Digests { first: &digests, second: &[] }.into(), &mut Vec::new())?;
        bloom.finish()
    }
}

impl Design for Policy {
    fn model(&self) -> &'static str {
        let n = self.order.n;
        self.usual_plan(n).map_or_else(|| self.bloom(n).model(), |_| "ribbon")
    }

    fn hash(&self) -> Option<Hash> {
        Some(HASH)
    }

    fn memory(&self, n: u64) -> u64 {
        let Some(plan) = self.usual_plan(n) else { return self.bloom(n).memory(n) };
        plan.slots * plan.columns - plan.mean_narrow_slots().round() as u64
    }

    fn rate(&self, n: u64) -> Rate {
        let Some(plan) = self.usual_plan(n) else { return self.bloom(n).rate(n) };
        let ideal = (1.0 + plan.mean_narrow_slots() / plan.starts()) / exp2(plan.columns as f64);
        Rate::with_hash_bits(ideal, n, HASH.bits.into())
    }

    fn variance(&self, n: u64) -> f64 {
        let Some(plan) = self.usual_plan(n) else { return self.bloom(n).variance(n) };
        let step = RIBBON_WIDTH as f64 / (plan.starts() + plan.mean_narrow_slots());
        plan.chance_of_rounding_up() * (1.0 - plan.chance_of_rounding_up()) * step * step
    }

    fn formula(&self, n: u64) -> Option<Formula> {
        self.usual_plan(n).map_or_else(|| self.bloom(n).formula(n), |_| None)
    }

    fn footprint(&self, n: u64) -> u64 {
        let slots = self.usual_plan(n).map_or(0, |plan| plan.slots);
        Band::footprint(n, slots).saturating_add(BitArray::footprint(self.memory(n)))
    }

    fn builder(&self, job: Job) -> Result<Box<dyn Builder>, Error> {
        let policy = self.clone();
        Ok(gather(job, move |digests| policy.build(digests, job)))
    }
}
