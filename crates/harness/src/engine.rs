//! The threads, memory and instruction set that measurements run on. None of them changes a count.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bloomlab_filters::SimdLevel;
use bloomlab_results::Row;
use rayon::prelude::*;

use crate::diagnose::diagnose;
use crate::run::measure;
use crate::{Error, Ledger, Plan, memory, refuse};

/// The most threads.
const MAX_THREADS: usize = 1024;

/// How to run. What is left out suits the machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Worker threads.
    pub threads: Option<usize>,
    /// The instruction set of the filters.
    pub simd: Option<SimdLevel>,
    /// Bytes for key files and filters together.
    pub max_memory: Option<u64>,
}

/// Runs plans.
pub struct Engine {
    pub(crate) pool: rayon::ThreadPool,
    pub(crate) simd: SimdLevel,
    pub(crate) max_memory: u64,
    pub(crate) progress: Progress,
}

/// Key operations done, and the most that the work in hand can take.
#[derive(Default)]
pub(crate) struct Progress {
    done: AtomicU64,
    total: AtomicU64,
}

impl Progress {
    pub(crate) fn expect(&self, operations: u64) {
        self.total.fetch_add(operations, Relaxed);
    }

    pub(crate) fn cancel(&self, operations: u64) {
        self.total.fetch_sub(operations, Relaxed);
    }

    pub(crate) fn advance(&self, operations: u64) {
        self.done.fetch_add(operations, Relaxed);
    }
}

impl Engine {
    /// Starts the threads.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        let threads = settings
            .threads
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        if !(1..=MAX_THREADS).contains(&threads) {
            refuse!("--threads must be from 1 to {MAX_THREADS}, not {threads}");
        }
        let available = memory::available(threads);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        Ok(Self {
            pool: pool.map_err(|error| {
                Error::Input(format!("could not start {threads} threads: {error}"))
            })?,
            simd: settings.simd.unwrap_or_else(SimdLevel::best),
            // By default leave room for the rest of the machine, and for what is not counted.
            max_memory: settings.max_memory.map_or(available / 4 * 3, |asked| asked.min(available)),
            progress: Progress::default(),
        })
    }

    /// Measures a plan's cells, taking up whatever progress the ledger holds.
    pub fn run(&self, plan: &Plan, ledger: &Ledger) -> Result<Vec<Row>, Error> {
        let mut rows = measure(self, &plan.cells, plan.conditions, ledger)?;
        for (cell, row) in plan.cells.iter().zip(&mut rows).filter(|(cell, _)| cell.setup.diagnose)
        {
            diagnose(self, cell, row, plan.conditions, ledger)?;
        }
        Ok(rows)
    }

    /// Key operations done since the engine started, and the most that the work begun can take.
    /// Poll this from another thread.
    pub fn progress(&self) -> (u64, u64) {
        (self.progress.done.load(Relaxed), self.progress.total.load(Relaxed))
    }

    /// The worker threads.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// The instruction set of the filters.
    pub fn simd(&self) -> SimdLevel {
        self.simd
    }

    /// Maps over items on the worker threads, in order.
    pub fn map<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> U + Send + Sync,
    ) -> Vec<U> {
        self.pool.install(|| items.into_par_iter().map(work).collect())
    }
}
