//! What a caller can change about a run.

use std::path::PathBuf;

use bloomlab_harness::QUICK_BUDGET;

use crate::gate::Gate;

/// How experiments are run, whether they come from a grid or from files.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// The source of all randomness, in place of the experiment's.
    pub seed: Option<u64>,
    /// Key operations for each cell, in place of the experiment's.
    pub budget: Option<u64>,
    /// Whether to take a first look, on a small budget.
    pub quick: bool,
    /// Runs only part I of N, counting from 1.
    pub shard: Option<(usize, usize)>,
    /// What to fail on.
    pub gates: Vec<Gate>,
    /// The folder for a grid's report, or above the reports of a sweep. Progress is saved there.
    pub out: Option<PathBuf>,
}

impl RunOptions {
    /// The budget in force, given an experiment's own.
    pub(crate) fn budget_over(&self, own: Option<u64>) -> Option<u64> {
        let quick = self.quick.then(|| own.unwrap_or(u64::MAX).min(QUICK_BUDGET));
        self.budget.or(quick).or(own)
    }
}
