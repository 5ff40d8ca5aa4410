//! The counts of a cell's trials.

use bloomlab_filters::{Model, Query};
use bloomlab_theory::Counts;
use serde::{Deserialize, Serialize};

use crate::cell::Cell;
use crate::error::Error;

/// The fixed-point scale of [`Tally::fill_ratio`].
pub(super) const FILL_UNIT: f64 = (1u64 << 40) as f64;

/// Sums over filters and trials. All are integers, so the order in which threads finish cannot matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tally {
    pub trials: u64,
    /// Trials in which a static filter could not be built. They count nothing else.
    pub failed: u64,
    pub hits: u64,
    hits_squared: u128,
    /// The hits, each weighed by its lines in a probe log; and the most of those in one trial.
    pub traffic: u128,
    pub worst_traffic: u128,
    /// Members that were taken and not deleted, and those of them that tested absent.
    pub kept: u64,
    pub lost: u64,
    pub refused: u64,
    pub memory: u128,
    pub ones: u128,
    pub positions: u128,
    /// Filters that did not say how full they were.
    pub unfilled: u64,
    /// Trials with an estimate from the fill.
    pub estimated: u64,
    /// Those estimates over the formula's rate.
    pub fill_ratio: u128,
}

impl Tally {
    /// What a filter says of itself.
    pub(super) fn of_filter(cell: &Cell, filter: &dyn Query) -> Result<Self, Error> {
        let fill = if cell.counts_hits_only { None } else { filter.fill()? };
        let by_fill = |formula: bloomlab_theory::Formula| match formula.model {
            Model::Exact => fill.map(|fill| libm::pow(fill.share(), formula.k.into())),
            _ => filter
                .arrays()
                .first()
                .filter(|bits| bits.bit_len() == formula.m)?
                .rate_by_fill(formula),
        };
        let estimate = cell.formula.filter(|_| cell.estimates_fill).and_then(by_fill);
        Ok(Self {
            memory: filter.memory().into(),
            ones: fill.map_or(0, |fill| fill.ones.into()),
            positions: fill.map_or(0, |fill| fill.positions.into()),
            unfilled: fill.is_none().into(),
            estimated: estimate.is_some().into(),
            fill_ratio: estimate.map_or(0, |rate| (rate / cell.rate.ideal * FILL_UNIT) as u128),
            ..Self::default()
        })
    }

    pub(super) fn of_probes(hits: u64) -> Self {
        Self { hits, ..Self::default() }
    }

    pub(super) fn of_members(kept: u64, present: u64) -> Self {
        Self { kept, lost: kept - present, ..Self::default() }
    }

    /// A filter that could not be built.
    pub(super) fn failure() -> Self {
        Self { failed: 1, ..Self::default() }
    }

    /// The sum over one trial's filters, as that trial.
    pub(super) fn into_trial(self) -> Self {
        let counts = if self.failed > 0 { Self::failure() } else { self };
        Self {
            trials: 1,
            hits_squared: u128::from(counts.hits).pow(2),
            worst_traffic: counts.traffic,
            ..counts
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.trials += other.trials;
        self.failed += other.failed;
        self.hits += other.hits;
        self.hits_squared += other.hits_squared;
        self.traffic += other.traffic;
        self.worst_traffic = self.worst_traffic.max(other.worst_traffic);
        self.kept += other.kept;
        self.lost += other.lost;
        self.refused += other.refused;
        self.memory += other.memory;
        self.ones += other.ones;
        self.positions += other.positions;
        self.unfilled += other.unfilled;
        self.estimated += other.estimated;
        self.fill_ratio = self.fill_ratio.saturating_add(other.fill_ratio);
    }

    /// The hits of the trials that were asked.
    pub(super) fn counts(&self, cell: &Cell) -> Counts {
        let Self { hits, hits_squared, .. } = *self;
        Counts {
            trials: self.trials - self.failed,
            queries_per_trial: cell.sampling.queries,
            hits,
            hits_squared,
        }
    }
}
