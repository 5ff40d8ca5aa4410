//! Intervals for a measured rate.
//!
//! Queries to one filter are not independent, because each built filter has its own rate. A plain
//! binomial interval ignores that and condemns a perfect hash most of the time on small filters.
//! Here hits are first discounted by the variation between filters.

use libm::sqrt;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{LOOKS, TOLERANCE, TargetMet, Verdict};

/// The width of intervals that hold, with 95% confidence, for all cells of a run at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Confidence {
    /// The normal quantile.
    pub z: f64,
}

/// The false positives of equally long trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    /// Filters built.
    pub trials: u64,
    /// Non-members asked of each.
    pub queries_per_trial: u64,
    /// The sum of each trial's hits.
    pub hits: u64,
    /// The sum of their squares.
    pub hits_squared: u128,
}

impl Counts {
    /// The share of queries that hit.
    pub fn rate(self) -> f64 {
        self.hits as f64 / (self.trials * self.queries_per_trial).max(1) as f64
    }

    /// The variance of a trial's hits over their mean, which is 1 if all filters are alike.
    fn dispersion(self) -> Option<f64> {
        let mean = self.hits as f64 / self.trials as f64;
        let squares = self.hits_squared as f64 - self.hits as f64 * mean;
        (self.trials > 1 && self.hits > 0).then(|| squares / (self.trials - 1) as f64 / mean)
    }

    /// The relative variance between these filters, if it is clearly more than `variance` explains.
    pub fn excess_variance(self, variance: f64) -> Option<f64> {
        /// Sound filters pass this many standard errors less than once in ten thousand runs.
        const CLEARLY: f64 = 6.0;
        let (trials, dispersion) = (self.trials as f64, self.dispersion()?);
        let mean = self.hits as f64 / trials;
        let explained = 1.0 + mean * variance;
        let error = sqrt(2.0 / (trials - 1.0) + 1.0 / self.hits as f64);
        (dispersion > explained * (1.0 + CLEARLY * error)).then(|| (dispersion - explained) / mean)
    }

    /// Whether these hit clearly more often than the others, if both are from filters whose rates have
    /// this relative variance.
    pub fn is_clearly_above(self, other: Self, variance: f64, confidence: Confidence) -> bool {
        // Square roots give counts a variance that is known even where there are few.
        let root = |counts: Self| {
            let (trials, queries) = (counts.trials as f64, counts.queries_per_trial as f64);
            let rate = (counts.hits as f64 + 0.375) / (trials * queries);
            (sqrt(rate), (1.0 / queries + rate * variance) / trials / 4.0)
        };
        let ((own, own_variance), (theirs, their_variance)) = (root(self), root(other));
        let gap = own - theirs * sqrt(1.0 + TOLERANCE);
        gap > (confidence.z + 1.0) * sqrt(own_variance + their_variance)
    }
}

/// Bounds on a rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower bound: 0 if there were no hits.
    pub low: f64,
    /// The upper bound, which is always positive.
    pub high: f64,
}

impl Confidence {
    /// Shares the 5% risk between both sides, every look and `cells` cells.
    pub fn for_cells(cells: usize) -> Self {
        let risk = 0.05 / (2 * LOOKS.len() * cells.max(1)) as f64;
        Self { z: -Normal::standard().inverse_cdf(risk) }
    }

    /// The independent hits that narrow an interval to the tolerance.
    pub fn hits_for_tolerance(self) -> f64 {
        (self.z / TOLERANCE) * (self.z / TOLERANCE)
    }

    /// Byar's Poisson interval on effective hits. `rate` and `variance` are the formula's.
    pub fn interval(self, counts: Counts, rate: f64, variance: f64) -> Interval {
        let (trials, queries) = (counts.trials as f64, counts.queries_per_trial as f64);
        let mean = counts.hits as f64 / trials;
        let mut dispersion = 1.0 + mean.max(queries * rate) * variance;
        dispersion = dispersion.max(counts.dispersion().unwrap_or(0.0));
        let byar = |x: f64, z: f64| {
            let root = 1.0 - 1.0 / (9.0 * x) + z / (3.0 * sqrt(x));
            (x * root * root * root * dispersion / (trials * queries)).clamp(0.0, 1.0)
        };
        let effective = counts.hits as f64 / dispersion;
        // However much filters vary, a count is seldom many times its mean (Markov's inequality).
        let markov = mean / queries * 0.5 * libm::erfc(self.z / std::f64::consts::SQRT_2);
        Interval {
            low: if counts.hits == 0 { 0.0 } else { byar(effective, -self.z).max(markov) },
            high: byar(effective + 1.0, self.z),
        }
    }
}

impl Interval {
    /// Compares with a formula's rate.
    pub fn verdict(self, theory: f64) -> Verdict {
        let (below, above) = (theory * (1.0 - TOLERANCE), theory * (1.0 + TOLERANCE));
        if self.low > above {
            Verdict::Worse
        } else if self.high < below {
            Verdict::Better
        } else if self.low >= below && self.high <= above {
            Verdict::Matches
        } else {
            Verdict::Inconclusive
        }
    }

    /// Compares with a rate that was asked for.
    pub fn meets(self, target: f64) -> TargetMet {
        let limit = target * (1.0 + TOLERANCE);
        if self.high <= limit {
            TargetMet::Yes
        } else if self.low > limit {
            TargetMet::No
        } else {
            TargetMet::Unknown
        }
    }
}
