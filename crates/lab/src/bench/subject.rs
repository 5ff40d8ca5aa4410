//! One cell's filter and keys, and a stopwatch around each operation on them.

use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

use bloomlab_filters::{Filter, Spec};
use bloomlab_keys::{KeyBuf, Keys};
use bloomlab_results::{Mode, Operation};

use super::pool_size;
use crate::plan::Cell;
use crate::run::hash_seed;
use crate::{Engine, Error};

/// A sample is repeated until it has taken this long, so that the clock's own cost is lost in it.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(4);

pub(super) struct Subject<'a> {
    pub cell: &'a Cell,
    seed: u64,
    spec: Spec,
    filter: Box<dyn Filter>,
    members: KeyBuf,
    probes: KeyBuf,
}

impl<'a> Subject<'a> {
    /// The bytes that a subject takes: two filters, and three pools of keys.
    pub(super) fn footprint(cell: &Cell) -> u64 {
        let key_bytes = cell.setup.keys.source.mean_key_bytes() as u64 + 8;
        2 * cell.footprint() + 3 * pool_size(cell.setup.n) * key_bytes
    }

    pub(super) fn new(cell: &'a Cell, seed: u64, engine: &Engine) -> Result<Self, Error> {
        let (draw, pool) = (cell.population.draw(seed, 0), pool_size(cell.setup.n));
        let mut buffer = KeyBuf::default();
        let members = draw.members(0..pool.min(cell.setup.n), &mut buffer).iter().collect();
        let probes =
            draw.probes(0..pool.min(cell.population.probe_count()), &mut buffer).iter().collect();
        let spec = cell.spec(hash_seed(seed, 0), engine.simd);
        let mut subject =
            Self { cell, seed, spec, filter: cell.setup.backend.build(&spec)?, members, probes };
        subject.filter = subject.fill(Mode::Batch)?.0;
        Ok(subject)
    }

    /// The keys of one pass.
    pub(super) fn pass_len(&self, operation: Operation) -> u64 {
        if operation == Operation::Insert {
            self.cell.setup.n
        } else {
            self.pool(operation).len() as u64
        }
    }

    /// One sample, in nanoseconds per key.
    pub(super) fn time(&self, operation: Operation, mode: Mode) -> Result<f64, Error> {
        if operation == Operation::Insert {
            return sample(self.cell.setup.n, || Ok(self.fill(mode)?.1));
        }
        let keys = self.pool(operation);
        let mut answers = vec![false; keys.len()];
        // Other subjects have had the cache since the last repeat.
        self.look_up(keys, Mode::Batch, &mut answers);
        let nanoseconds =
            sample(keys.len() as u64, || Ok(timed(|| self.look_up(keys, mode, &mut answers))));
        self.filter.status().map_err(Error::from).and(nanoseconds)
    }

    /// As [`Self::time`] for batch misses, with the pool shared out among threads.
    pub(super) fn time_on_threads(&self, engine: &Engine, threads: usize) -> Result<f64, Error> {
        let keys = self.probes.keys();
        let share = |thread: usize| {
            keys.slice(keys.len() * thread / threads..keys.len() * (thread + 1) / threads)
        };
        let pass = || {
            engine.pool.broadcast(|thread| {
                if thread.index() < threads {
                    let mut answers = [false; 1 << 16];
                    for keys in share(thread.index()).chunks(answers.len()) {
                        self.look_up(keys, Mode::Batch, &mut answers[..keys.len()]);
                    }
                }
            });
        };
        sample(keys.len() as u64, || Ok(timed(pass)))
    }

    fn pool(&self, operation: Operation) -> Keys<'_> {
        if operation == Operation::Hit { self.members.keys() } else { self.probes.keys() }
    }

    fn look_up(&self, keys: Keys, mode: Mode, answers: &mut [bool]) {
        match mode {
            Mode::Single => keys
                .iter()
                .zip(&mut *answers)
                .for_each(|(key, answer)| *answer = self.filter.contains(key)),
            Mode::Batch => self.filter.contains_batch(keys, answers),
            Mode::Count => _ = black_box(self.filter.count(keys)),
        }
        black_box(answers);
    }

    /// A new filter of all the members, and the time spent inserting. Keys are made between timings.
    fn fill(&self, mode: Mode) -> Result<(Box<dyn Filter>, Duration), Error> {
        let mut filter = self.cell.setup.backend.build(&self.spec)?;
        let (draw, mut buffer) = (self.cell.population.draw(self.seed, 0), KeyBuf::default());
        let (n, slab) = (self.cell.setup.n, self.members.keys().len() as u64);
        let mut spent = Duration::ZERO;
        for Range { start, end } in crate::run::parts(0..n, slab) {
            let keys = if start == 0 {
                self.members.keys()
            } else {
                draw.members(start..end, &mut buffer)
            };
            spent += timed(|| match mode {
                Mode::Single => keys.iter().for_each(|key| _ = black_box(filter.insert(key))),
                _ => filter.insert_batch(keys),
            });
        }
        // A static filter is built by its first lookup, and another program may still be adding.
        spent += timed(|| _ = black_box(filter.contains(self.members.keys().get(0))));
        filter.status()?;
        Ok((filter, spent))
    }
}

pub(super) fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

/// Repeats a pass over `keys` keys for long enough, and gives the nanoseconds per key.
pub(super) fn sample(
    keys: u64,
    mut pass: impl FnMut() -> Result<Duration, Error>,
) -> Result<f64, Error> {
    let (started, mut spent, mut passes) = (Instant::now(), Duration::ZERO, 0);
    while started.elapsed() < SHORTEST_SAMPLE || passes == 0 {
        spent += pass()?;
        passes += 1;
    }
    Ok(spent.as_nanos() as f64 / (passes * keys) as f64)
}
