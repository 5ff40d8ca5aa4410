//! One library's filter in a process of its own, timed on request.
//!
//! A worker is started with `LIBRARY LAYOUT BITS N POOL` and reads that many members and probes, as
//! raw 64-bit integers. Then it answers each line `insert|miss single|batch` with the nanoseconds
//! that one pass took and the probes that last tested present. An insert pass fills a new filter.

use std::hash::BuildHasher;
use std::hint::black_box;
use std::io::Read;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use bloomlab_filters::{
    Filter, Hasher, Keys, Request, SimdBlockedFilter, SimdLevel, Size, StandardFilter,
};
use foldhash::fast::FixedState;

use crate::families::{self, rebuilt};
use crate::library::{Library, contains_each, insert_each, integer_hash};

pub const STANDARD_K: u32 = 7;
pub const SPLIT_BLOCK_K: u32 = 8;

pub fn avx2() -> Option<SimdLevel> {
    SimdLevel::available().find(|level| level.name() == "avx2")
}

/// One of bloomlab's filters.
trait Ours: Filter {}
impl Ours for StandardFilter {}
impl Ours for SimdBlockedFilter {}

impl<F: Ours> Library for F {
    #[inline(always)]
    fn insert(&mut self, key: u64) {
        Filter::insert(self, key.into());
    }

    #[inline(always)]
    fn contains(&self, key: u64) -> bool {
        Filter::contains(self, key.into())
    }

    fn insert_all(&mut self, keys: &[u64]) {
        self.insert_batch(Keys::Unsigned(keys));
    }

    fn contains_all(&self, keys: &[u64], answers: &mut [bool]) {
        self.contains_batch(Keys::Unsigned(keys), answers);
    }
}

impl Library for fastbloom::BloomFilter<FixedState> {
    #[inline(always)]
    fn insert(&mut self, key: u64) {
        self.insert(&key);
    }

    #[inline(always)]
    fn contains(&self, key: u64) -> bool {
        self.contains(&key)
    }
}

impl Library for sbbf_rs_safe::Filter {
    #[inline(always)]
    fn insert(&mut self, key: u64) {
        self.insert_hash(FixedState::default().hash_one(key));
    }

    #[inline(always)]
    fn contains(&self, key: u64) -> bool {
        self.contains_hash(FixedState::default().hash_one(key))
    }
}

pub fn serve(library: &str, layout: &str, bits: u64, n: usize, pool: usize) -> Result<()> {
    let mut keys = vec![0u64; n + pool];
    std::io::stdin().read_exact(bytemuck::cast_slice_mut(&mut keys))?;
    let keys = keys.split_at(n);
    let (library, simd) = match library.strip_suffix("-avx2") {
        Some(library) => (library, avx2().context("this processor has no AVX2")?),
        None => (library, SimdLevel::best()),
    };
    let request = Request::new(n as u64, Size::Bits(bits));
    let hasher = Hasher::new(integer_hash(), 1, simd);
    match (library, layout) {
        ("bloomlab", "standard") => answer(keys, || {
            Ok(touched(
                StandardFilter::new(request.with_k(STANDARD_K), hasher)?,
                StandardFilter::clear,
            ))
        }),
        ("bloomlab", "simd-blocked") => answer(keys, || {
            Ok(touched(
                SimdBlockedFilter::new(request.with_k(SPLIT_BLOCK_K), hasher)?,
                SimdBlockedFilter::clear,
            ))
        }),
        ("rust", "standard") => answer(keys, || {
            Ok(fastbloom::BloomFilter::with_num_bits(bits as usize)
                .hasher(FixedState::default())
                .hashes(STANDARD_K))
        }),
        ("rust", "simd-blocked") => answer(keys, || {
            let mut filter = sbbf_rs_safe::Filter::new(1, bits as usize);
            filter.reset();
            Ok(filter)
        }),
        ("bloomlab", family) => {
            answer(keys, || rebuilt(|keys| families::ours(family, keys, simd).expect("a filter")))
        }
        ("rust", "cuckoo") => answer(keys, || rebuilt(families::cuckoo)),
        ("rust", "ribbon") => answer(keys, || {
            rebuilt(|keys| {
                pleat::filter::StdRibbon::<8>::from_keys_pleated(keys).expect("a filter")
            })
        }),
        ("rust", "fuse8") => {
            answer(keys, || rebuilt(|keys| xorf::BinaryFuse8::try_from(keys).expect("a filter")))
        }
        _ => bail!("{library} has no {layout}"),
    }
}

/// Every library's pages are touched before the clock starts, so that page faults are not timed.
fn touched<F>(mut filter: F, clear: fn(&mut F)) -> F {
    clear(&mut filter);
    filter
}

fn answer<F: Library>(
    (members, probes): (&[u64], &[u64]),
    new: impl Fn() -> Result<F>,
) -> Result<()> {
    let (mut filter, mut answers) = (new()?, vec![false; probes.len()]);
    for line in std::io::stdin().lines() {
        let line = line?;
        if line.starts_with("insert") {
            filter = new()?;
        }
        let started = Instant::now();
        match &*line {
            "insert single" => insert_each(&mut filter, members),
            "insert batch" => filter.insert_all(members),
            "miss single" => contains_each(&filter, probes, &mut answers),
            _ => filter.contains_all(probes, &mut answers),
        }
        black_box((&mut filter, &mut answers));
        let spent = started.elapsed();
        println!("{} {}", spent.as_nanos(), answers.iter().filter(|&&hit| hit).count());
    }
    Ok(())
}
