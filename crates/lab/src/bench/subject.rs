//! One cell's filter and keys, and a stopwatch around each operation on them.

use std::hint::black_box;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bloomlab_filters::{Design, Job, Keyed, Query};
use bloomlab_harness::{Cell, Engine, hash_seed, parts};
use bloomlab_keys::{KeyBuf, Keys};
use bloomlab_results::{Mode, Operation};

use crate::error::Error;

/// Distinct probes in one pass: too many for the branch predictor to learn, and in a large filter
/// too many for the cache to keep their blocks.
pub fn pool_size(n: u64) -> u64 {
    if n <= 1_000_000 { 1 << 16 } else { 1 << 23 }
}

/// A sample is repeated until it has taken this long, so that the clock's own cost is lost in it.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(4);

/// The members that an insert pass makes at a time.
const SLAB: u64 = 1 << 16;

pub(super) struct Subject<'a> {
    pub cell: &'a Cell,
    job: Job,
    filter: Keyed<dyn Query>,
    pools: Arc<Pools<'a>>,
}

/// The keys of lookups, made when first wanted. They can take a gigabyte, so subjects share them.
struct Pools<'a> {
    cell: &'a Cell,
    seed: u64,
    members: OnceLock<KeyBuf>,
    probes: OnceLock<KeyBuf>,
}

impl Pools<'_> {
    fn of(&self, operation: Operation) -> Keys<'_> {
        let (n, draw) = (self.cell.setup.asked.n, self.cell.population.draw(self.seed, 0));
        let is_hit = operation == Operation::Hit;
        let (pool, most) =
            if is_hit { (&self.members, n) } else { (&self.probes, self.cell.probes()) };
        let make = || {
            let (mut all, mut buffer) = (KeyBuf::default(), KeyBuf::default());
            for slab in parts(0..pool_size(n).min(most), SLAB) {
                let keys = if is_hit {
                    draw.members(slab, &mut buffer)
                } else {
                    draw.probes(slab, &mut buffer)
                };
                keys.iter().for_each(|key| all.push(key));
            }
            all
        };
        pool.get_or_init(make).keys()
    }

    /// A new filter of all the members, and the time spent building. Keys are made between timings.
    fn fill(
        &self,
        design: &dyn Design,
        job: Job,
        mode: Mode,
    ) -> Result<(Keyed<dyn Query>, Duration), Error> {
        let mut builder = Keyed::new(design, job)?;
        let (draw, mut buffer) = (self.cell.population.draw(self.seed, 0), KeyBuf::default());
        let mut spent = Duration::ZERO;
        for slab in parts(0..job.keys, SLAB) {
            let keys = draw.members(slab, &mut buffer);
            spent += timed(|| match mode {
                Mode::Single => Ok(keys.iter().try_for_each(|key| builder.add_one(key))?),
                _ => Ok(builder.add(keys).map(drop)?),
            })?;
        }
        let (first, started) = (draw.members(0..1, &mut buffer).get(0), Instant::now());
        let filter = builder.finish()?;
        // Another program may still be adding.
        filter.contains(first)?;
        Ok((filter, spent + started.elapsed()))
    }
}

impl<'a> Subject<'a> {
    /// The most bytes that a subject takes: two filters, and two pools of keys with room to grow.
    pub(super) fn footprint(cell: &Cell) -> u64 {
        let key_bytes = cell.setup.keys.source.mean_key_bytes() as u64 + 8;
        2 * cell.footprint + 3 * pool_size(cell.setup.asked.n) * key_bytes
    }

    /// It takes the keys of any of the `others` that has the same.
    pub(super) fn new(
        cell: &'a Cell,
        seed: u64,
        engine: &Engine,
        others: &[Self],
    ) -> Result<Self, Error> {
        let pools = match others.iter().find(|other| other.cell.shares_keys_with(cell)) {
            Some(other) => other.pools.clone(),
            None => {
                Arc::new(Pools { cell, seed, members: OnceLock::new(), probes: OnceLock::new() })
            }
        };
        let job = Job { keys: cell.setup.asked.n, seed: hash_seed(seed, 0), simd: engine.simd };
        Ok(Self { cell, job, filter: pools.fill(&*cell.design, job, Mode::Batch)?.0, pools })
    }

    /// The keys of one pass.
    pub(super) fn pass_len(&self, operation: Operation) -> u64 {
        if operation == Operation::Insert {
            self.cell.setup.asked.n
        } else {
            self.pools.of(operation).len() as u64
        }
    }

    /// One sample, in nanoseconds per key.
    pub(super) fn time(&self, operation: Operation, mode: Mode) -> Result<f64, Error> {
        if operation == Operation::Insert {
            return sample(self.cell.setup.asked.n, || {
                Ok(self.pools.fill(&*self.cell.design, self.job, mode)?.1)
            });
        }
        let keys = self.pools.of(operation);
        let mut answers = vec![false; keys.len()];
        // Other subjects have had the cache since the last repeat.
        self.look_up(keys, Mode::Batch, &mut answers)?;
        sample(keys.len() as u64, || timed(|| self.look_up(keys, mode, &mut answers)))
    }

    /// As [`Self::time`] for batch misses, with the pool shared out among threads.
    pub(super) fn time_on_threads(&self, engine: &Engine, threads: usize) -> Result<f64, Error> {
        let keys = self.pools.of(Operation::Miss);
        let start = |thread: usize| keys.len() * thread.min(threads) / threads;
        let pass = |thread: usize| {
            let mut answers = [false; 1 << 16];
            let mut share = keys.slice(start(thread)..start(thread + 1)).chunks(answers.len());
            share.try_for_each(|keys| self.look_up(keys, Mode::Batch, &mut answers[..keys.len()]))
        };
        sample(keys.len() as u64, || {
            timed(|| engine.pool.broadcast(|thread| pass(thread.index())).into_iter().collect())
        })
    }

    fn look_up(&self, keys: Keys, mode: Mode, answers: &mut [bool]) -> Result<(), Error> {
        match mode {
            Mode::Single => {
                for (key, answer) in keys.iter().zip(&mut *answers) {
                    *answer = self.filter.contains(key)?;
                }
            }
            Mode::Batch => _ = self.filter.lookup(keys, Some(answers))?,
            Mode::Count => _ = black_box(self.filter.lookup(keys, None)?),
        }
        black_box(answers);
        Ok(())
    }
}

pub(super) fn timed(work: impl FnOnce() -> Result<(), Error>) -> Result<Duration, Error> {
    let started = Instant::now();
    work().map(|()| started.elapsed())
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
