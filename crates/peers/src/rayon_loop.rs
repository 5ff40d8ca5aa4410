//! The sweep that an engineer would write: a rayon loop over fastbloom.
//!
//! It gets bloomlab's own key generators, a chunk at a time, so that only the rest differs.

use std::hash::Hash;

use anyhow::{Context, Result, ensure};
use bloomlab_keys::{KeyBuf, KeySet, Keys, Population, Source};
use foldhash::fast::FixedState;
use rayon::prelude::*;

const CHUNK: u64 = 1024;

type Bloom = fastbloom::BloomFilter<FixedState>;

pub fn run(keys: &str, n: u64, [sizes, ks]: [&[u64]; 2], trials: u64, queries: u64) -> Result<()> {
    let population = Source::generated(KeySet::parse(keys).context("a key set")??)
        .population(n, bloomlab_keys::Absent::Far)?;
    let cells = sizes.iter().flat_map(|&bits| ks.iter().map(move |&k| (bits, k as u32)));
    let jobs: Vec<_> = cells.flat_map(|cell| (0..trials).map(move |trial| (cell, trial))).collect();
    let hits = jobs.into_par_iter().with_max_len(1).map(|((bits, k), trial)| {
        let filter = fastbloom::BloomFilter::with_num_bits((n * bits) as usize)
            .hasher(FixedState::with_seed(trial));
        run_trial(filter.hashes(k), &population, trial, n, queries)
    });
    println!("{} false positives", hits.sum::<Result<u64>>()?);
    Ok(())
}

fn run_trial(
    mut filter: Bloom,
    population: &Population,
    trial: u64,
    n: u64,
    queries: u64,
) -> Result<u64> {
    let (draw, mut buffer) = (population.draw(1, trial), KeyBuf::default());
    let chunks =
        |end: u64| (0..end).step_by(CHUNK as usize).map(move |start| start..end.min(start + CHUNK));
    for chunk in chunks(n) {
        match draw.members(chunk, &mut buffer) {
            Keys::Bytes(keys) => keys.iter().for_each(|key| _ = filter.insert(key)),
            keys => filter.insert_all(keys.as_ints().unwrap_or_default()),
        }
    }
    let found: u64 = chunks(n).map(|chunk| count(&filter, draw.members(chunk, &mut buffer))).sum();
    ensure!(found == n, "fastbloom lost a key");
    Ok(chunks(queries).map(|chunk| count(&filter, draw.probes(chunk, &mut buffer))).sum())
}

fn count(filter: &Bloom, keys: Keys) -> u64 {
    fn present<'a, K: Hash + ?Sized + 'a>(
        filter: &Bloom,
        keys: impl Iterator<Item = &'a K>,
    ) -> u64 {
        keys.map(|key| u64::from(filter.contains(key))).sum()
    }
    match keys {
        Keys::Bytes(keys) => present(filter, keys.iter()),
        keys => present(filter, keys.as_ints().unwrap_or_default().iter()),
    }
}
