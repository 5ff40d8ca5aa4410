//! The studies of the speed report.

use std::hint::black_box;

use bloomlab_filters::{HASHES, Hasher};
use bloomlab_harness::{Catalog, KeyFiles, Plan};
use bloomlab_keys::{Key, KeyBuf};
use bloomlab_results::{Experiment, Grid, Mode, Operation, Origin, Run, SpeedRow, Study};
use rand::{RngExt, SeedableRng};

use super::stopwatch::{Bench, EVERYTHING};
use super::subject::{Subject, sample, timed};
use crate::error::Error;
use crate::hash_costs::INTEGERS;

const SEED: u64 = 1;
const KEY_LENGTHS: [usize; 8] = [4, 8, 16, 32, 64, 128, 256, 1024];
const LOOKUP: [(Operation, Mode); 1] = [(Operation::Miss, Mode::Batch)];

fn grid(backends: &[&str], n: &[u64], bits_per_key: f64) -> Grid {
    let backend = backends.iter().map(|&name| name.into()).collect();
    Grid { backend, n: n.into(), bits_per_key: vec![bits_per_key], ..Grid::default() }
}

impl Bench<'_> {
    /// Runs all the studies.
    pub(super) fn suite(self) -> Result<(Run, Vec<SpeedRow>), Error> {
        let layouts = ["standard", "cache-blocked", "simd-blocked", "register-blocked"];
        let others = [
            "independent",
            "double-hashing",
            "partitioned",
            "counting",
            "guava",
            "parquet",
            "rocksdb",
            "cuckoo",
            "quotient",
            "ribbon",
        ];
        let sizes = [
            10_000,
            30_000,
            100_000,
            300_000,
            1_000_000,
            3_000_000,
            10_000_000,
            30_000_000,
            100_000_000,
        ];
        let by_size = grid(&layouts, &sizes, 10.0);
        // About 1 MiB, which Parquet rounds to, and keys that fill a quotient filter's 2^19 slots.
        let frontier = grid(&[&layouts[..], &others].concat(), &[497_000], 17.15);
        let shared = grid(&["standard", "simd-blocked"], &[10_000_000], 10.0);

        let mut rows = Vec::new();
        let mut add = |study, found: Vec<SpeedRow>| {
            rows.extend(found.into_iter().map(|row| SpeedRow { study: Some(study), ..row }))
        };
        let cases: Vec<_> =
            EVERYTHING.into_iter().filter(|&(_, mode)| mode != Mode::Count).collect();
        let plan = self.plan(vec![by_size.clone()])?;
        add(Study::Size, self.time(&plan.cells, plan.conditions, &cases)?);
        let plan = self.plan(vec![frontier.clone()])?;
        add(Study::Frontier, self.time(&plan.cells, plan.conditions, &LOOKUP)?);
        add(Study::HashCost, self.hash_costs()?);
        add(Study::Threads, self.thread_scaling(&self.plan(vec![shared.clone()])?)?);

        let run = self.plan(vec![by_size, frontier, shared])?.run;
        Ok((self.finish(Run { origin: Origin::BuiltIn, ..run }, &rows, 1.0), rows))
    }

    fn plan(&self, grids: Vec<Grid>) -> Result<Plan, Error> {
        let experiment = Experiment {
            name: "speed".into(),
            title: "Speed".into(),
            question: "What does a key cost, by layout, filter size, hash and thread count?".into(),
            seed: SEED,
            grids,
            ..Experiment::default()
        };
        Ok(Plan::new(&experiment, &KeyFiles::default(), &Catalog::default(), self.engine)?)
    }

    fn hash_costs(&self) -> Result<Vec<SpeedRow>, Error> {
        /// Few enough that the longest keys stay in the cache.
        const KEYS: usize = 512;
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(SEED);
        let mut rows = Vec::new();
        let mut pools =
            vec![(INTEGERS, 8, (0..KEYS).map(|_| random.random::<u64>()).collect::<KeyBuf>())];
        for length in KEY_LENGTHS {
            let text: Vec<u8> =
                (0..KEYS * length).map(|_| random.random_range(b'a'..=b'z')).collect();
            pools.push(("letters", length, text.chunks(length).map(Key::Bytes).collect()));
        }
        for (name, length, keys) in pools {
            let mut timings: Vec<_> = HASHES
                .iter()
                .filter(|hash| !hash.integers_only || name == INTEGERS)
                .map(|&hash| (hash, Vec::new()))
                .collect();
            let mut digests = [0; KEYS];
            for _ in 0..self.repeats {
                for (hash, samples) in &mut timings {
                    let hasher = Hasher::new(*hash, SEED, self.engine.simd);
                    let mut pass = || {
                        hasher.digest_batch(keys.keys(), black_box(&mut digests), &mut []);
                        Ok(())
                    };
                    samples.push(sample(KEYS as u64, || timed(&mut pass))?);
                }
            }
            rows.extend(timings.iter().map(|(hash, samples)| SpeedRow {
                hash: Some(hash.name.into()),
                keys: name.into(),
                pool: KEYS as u64,
                key_bytes: length as f64,
                ..self.row(Operation::Hash, Mode::Batch, samples)
            }));
        }
        Ok(rows)
    }

    fn thread_scaling(&self, plan: &Plan) -> Result<Vec<SpeedRow>, Error> {
        let most = self.engine.threads();
        let counts: Vec<usize> = (0..)
            .map(|power| 1 << power)
            .take_while(|&threads| threads < most)
            .chain([most])
            .collect();
        let mut rows = Vec::new();
        for cell in &plan.cells {
            let subject = Subject::new(cell, SEED, self.engine, &[])?;
            let mut samples = vec![Vec::new(); counts.len()];
            for _ in 0..self.repeats {
                for (&threads, samples) in counts.iter().zip(&mut samples) {
                    samples.push(subject.time_on_threads(self.engine, threads)?);
                }
            }
            let row = |(&threads, samples): (&usize, &Vec<f64>)| SpeedRow {
                threads,
                ..self.cell_row(&subject, LOOKUP[0], samples)
            };
            rows.extend(counts.iter().zip(&samples).map(row));
        }
        Ok(rows)
    }
}
