//! Watching and stopping work from another thread.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::error::Error;

/// A handle on the work of one engine. Its copies share their state.
#[derive(Clone, Debug, Default)]
pub struct Control(Arc<State>);

#[derive(Debug, Default)]
struct State {
    task: Mutex<String>,
    done: AtomicU64,
    total: AtomicU64,
    is_cancelled: AtomicBool,
}

/// How far the task in hand is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Its name; empty between tasks.
    pub task: String,
    /// Units of work done.
    pub done: u64,
    /// The most that the work begun can take. Cells that stop early lower it.
    pub total: u64,
}

impl Control {
    /// Poll this from another thread.
    pub fn progress(&self) -> Progress {
        let task = self.0.task.lock().expect("no holder panics").clone();
        Progress { task, done: self.0.done.load(Relaxed), total: self.0.total.load(Relaxed) }
    }

    /// Makes the work in hand, and any later, end with [`Error::Cancelled`]. Progress is kept.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    /// Whether [`Self::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }

    /// Runs `work` as the task of this name.
    pub fn task<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        let begin = |name: &str| {
            *self.0.task.lock().expect("no holder panics") = name.into();
            [&self.0.done, &self.0.total].iter().for_each(|count| count.store(0, Relaxed));
        };
        begin(name);
        let outcome = work();
        begin("");
        outcome
    }

    /// Adds work to the task.
    pub fn expect(&self, work: u64) {
        self.0.total.fetch_add(work, Relaxed);
    }

    pub(crate) fn spare(&self, work: u64) {
        self.0.total.fetch_sub(work, Relaxed);
    }

    /// Counts work as done, and fails if the rest has been cancelled.
    pub fn advance(&self, work: u64) -> Result<(), Error> {
        self.0.done.fetch_add(work, Relaxed);
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
