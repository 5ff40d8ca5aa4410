//! How many trials and queries a verdict takes, and what to cut when the budget is short.

use libm::ceil;

use crate::Confidence;

/// Results are looked at after this many batches only. Testing more often gives false alarms.
pub const LOOKS: [u64; 3] = [1, 2, 4];

/// With fewer trials, a hash that fails on one seed in twenty usually passes.
pub const MIN_TRIALS: u64 = 32;

/// What is known of a cell before it runs.
#[derive(Clone, Copy, Debug)]
pub struct SamplingRequest {
    /// The rate to resolve.
    pub rate: f64,
    /// The relative variance of that rate between filters.
    pub variance: f64,
    /// Key operations in one trial, before its queries.
    pub build_cost: u64,
    /// Key operations that the cell may spend.
    pub budget: u64,
    /// Distinct probes on hand.
    pub probes: u64,
    /// Whether to ask all of those in each trial, budget allowing.
    pub prefer_all_probes: bool,
    /// The most trials to plan in one batch. The budget does not see what a trial itself costs.
    pub most_trials: u64,
    /// Exactly this many trials.
    pub trials: Option<u64>,
    /// Exactly this many queries in each.
    pub queries: Option<u64>,
}

/// The work planned for a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// Trials in one batch.
    pub trials: u64,
    /// Queries in each trial.
    pub queries: u64,
    /// How many of [`LOOKS`] the budget allows.
    pub looks: usize,
}

impl Sampling {
    /// Trials done by the end of a look, counted from 0.
    pub fn trials_by(self, look: usize) -> u64 {
        self.trials * LOOKS[look]
    }
}

impl SamplingRequest {
    /// Plans one batch that narrows the interval to the tolerance, then fits it to the budget.
    pub fn plan(self, confidence: Confidence) -> Sampling {
        // A fixed number of trials gets one look, so it aims at once for the hits of the last.
        let batches = if self.trials.is_some() { LOOKS[LOOKS.len() - 1] } else { 1 };
        let hits = confidence.hits_for_tolerance() * batches as f64;
        let spread = hits * self.variance;
        let rate = self.rate.max(f64::MIN_POSITIVE);
        let queries_for = |trials: u64, more: f64| {
            // With too few trials the filters' own spread dominates, and more queries buy little.
            let useful = (trials as f64 - spread).max(trials as f64 / 2.0);
            (ceil(more * hits / (rate * useful)) as u64).clamp(1, self.probes)
        };
        let trials_for =
            |queries: u64| MIN_TRIALS.max(ceil(spread + hits / (rate * queries as f64)) as u64);

        let mut trials = self.trials.unwrap_or(MIN_TRIALS.max(ceil(2.0 * spread) as u64));
        let planned = if self.prefer_all_probes { self.probes } else { queries_for(trials, 1.0) };
        let mut queries = self.queries.unwrap_or(planned);
        if self.trials.is_none() {
            if self.queries.is_some() || queries == self.probes {
                trials = trials_for(queries);
            }
            trials = trials.min(self.affordable_trials(queries)).min(self.most_trials);
        }
        if self.queries.is_none() {
            queries = queries.min(self.affordable_queries(trials));
        }

        let batch = trials.saturating_mul(self.build_cost.saturating_add(queries));
        let affordable = |batches: &&u64| batch.saturating_mul(**batches) <= self.budget;
        let looks = match self.trials {
            Some(_) => 1,
            None => LOOKS.iter().filter(affordable).count().max(1),
        };
        if self.trials.is_none() && self.queries.is_none() && looks < LOOKS.len() {
            // What is too little for another look goes on queries, up to the hits of the last one.
            let more = LOOKS[LOOKS.len() - 1] as f64 / LOOKS[looks - 1] as f64;
            let affordable = self.affordable_queries(trials * LOOKS[looks - 1]);
            queries = queries.max(queries_for(trials, more).min(affordable));
        }
        Sampling { trials, queries, looks }
    }

    fn affordable_trials(self, queries: u64) -> u64 {
        let whole_trials = self.budget / self.build_cost.saturating_add(queries);
        if self.queries.is_some() {
            return whole_trials.max(1);
        }
        // Queries give way first. Builds may take half the budget, or all of it to reach the minimum.
        let builds = self.budget / self.build_cost.saturating_add(1);
        let least = if builds >= MIN_TRIALS { MIN_TRIALS } else { 1 };
        let by_builds = if queries == self.probes { 0 } else { builds / 2 };
        whole_trials.max(by_builds).max(least).max((builds / 2).min(MIN_TRIALS))
    }

    fn affordable_queries(self, trials: u64) -> u64 {
        let each = self.budget / trials;
        // A build that is over budget by itself still has to be asked something.
        each.checked_sub(self.build_cost).filter(|&left| left > 0).unwrap_or(each / 2).max(1)
    }
}
