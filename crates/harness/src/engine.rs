//! The threads, memory and instruction set that measurements run on. None of them changes a count.

use bloomlab_filters::SimdLevel;
use rayon::prelude::*;

use crate::control::Control;
use crate::error::Error;
use crate::memory;

/// The most threads.
const MAX_THREADS: usize = 1024;

/// What to run on. What is left out suits the machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources {
    /// Worker threads.
    pub threads: Option<usize>,
    /// The instruction set of the filters and key generators.
    pub simd: Option<SimdLevel>,
    /// Bytes for key files and filters together.
    pub max_memory: Option<u64>,
}

/// Runs measurements.
pub struct Engine {
    /// The worker threads.
    pub pool: rayon::ThreadPool,
    /// The instruction set of the filters and key generators.
    pub simd: SimdLevel,
    /// Bytes for key files and filters together.
    pub max_memory: u64,
    /// Progress and cancellation.
    pub control: Control,
}

impl Engine {
    /// Starts the threads.
    pub fn new(resources: Resources) -> Result<Self, Error> {
        let threads = resources
            .threads
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::BadThreads { asked: threads, most: MAX_THREADS });
        }
        let available = memory::available(threads);
        Ok(Self {
            pool: rayon::ThreadPoolBuilder::new().num_threads(threads).build()?,
            simd: resources.simd.unwrap_or_else(SimdLevel::best),
            // By default leave room for the rest of the machine, and for what is not counted.
            max_memory: resources
                .max_memory
                .map_or(available / 4 * 3, |asked| asked.min(available)),
            control: Control::default(),
        })
    }

    /// How many worker threads there are.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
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
