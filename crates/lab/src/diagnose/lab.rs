//! Follow-up measurements of one cell's filter, at other loads and sizes, on random keys.

use std::f64::consts::LN_2;

use bloomlab_filters::Sizes;
use bloomlab_keys::KeyKind;
use bloomlab_results::Row;
use bloomlab_theory::{Formula, Model, Shape, Size, first_where};

use crate::key_files::NamedSource;
use crate::plan::{Cell, Conditions, MAX_CELLS, MAX_N, Refusal, Setup};
use crate::run::measure;
use crate::{Engine, Error, Ledger};

/// Enough for a rate within about 2%.
const HITS_WANTED: f64 = 20_000.0;

/// Builds are cheap only up to about this many key operations; past it, one trial has to do.
const BUILD_ALLOWANCE: u64 = 20_000_000;

/// A follow-up that the budget held to fewer hits is worth repeating with more queries.
const STARVED_BELOW: u64 = 2000;

pub(super) struct Lab<'a> {
    engine: &'a Engine,
    cell: &'a Cell,
    conditions: Conditions,
    ledger: &'a Ledger,
    measured: u64,
    /// The most queries in one follow-up.
    most_queries: u64,
    was_starved: bool,
}

/// One follow-up's result.
#[derive(Clone)]
pub(super) struct Sample {
    pub row: Row,
    pub formula: Formula,
}

impl<'a> Lab<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        cell: &'a Cell,
        conditions: Conditions,
        ledger: &'a Ledger,
    ) -> Self {
        let most_queries = cell.setup.budget / 8;
        Self { engine, cell, conditions, ledger, measured: 0, most_queries, was_starved: false }
    }

    /// Gives later follow-ups more queries, and says whether an earlier one lacked them.
    pub(super) fn try_harder(&mut self) -> bool {
        self.most_queries = self.cell.setup.budget / 2;
        self.was_starved
    }

    /// The keys that the cell's filter was sized for.
    pub(super) fn capacity(&self) -> u64 {
        self.cell.setup.request().n
    }

    /// Measures `n` random keys in a filter sized for `capacity` keys at the cell's own setting,
    /// with enough queries for a rate near `expected`. Gives nothing if no such filter exists.
    pub(super) fn sample(
        &mut self,
        n: u64,
        capacity: u64,
        expected: f64,
    ) -> Result<Option<Sample>, Error> {
        let Some(cell) = self.cell_for(self.sampled(self.resized(n, capacity), expected))? else {
            return Ok(None);
        };
        // The formula's spread between filters is relative to its own rate, and vast when that is
        // tiny. It must not blur a far higher rate, whose spread the trials themselves show.
        let weight = (10.0 * cell.theory / expected).min(1.0);
        self.measure(Cell { variance: cell.variance * weight * weight, ..cell }).map(Some)
    }

    /// The share of the cell's array that `n` random keys set, if that is known and within budget.
    pub(super) fn fill_after(&mut self, n: u64) -> Result<Option<f64>, Error> {
        if 2 * n > self.cell.setup.budget {
            return Ok(None);
        }
        let once = Setup { trials: Some(1), queries: Some(1), ..self.resized(n, self.capacity()) };
        let sample = self.cell_for(once)?.map(|cell| self.measure(cell)).transpose()?;
        Ok(sample.and_then(|sample| sample.row.fill))
    }

    /// Measures an array of the cell's size with k = 1, if the filter can be brought to that. It is
    /// lightly loaded, where an uneven index shows most, even if only `share` of it is in use.
    pub(super) fn single_probe(&mut self, share: f64) -> Result<Option<Sample>, Error> {
        const LOAD: f64 = 1.0 / 32.0;
        let (m, positions) = (self.cell.shape.m, self.cell.formula.m);
        let n = (LOAD * share * positions as f64) as u64;
        // A filter that chooses its own k takes 1 at a rate of a half, or at two bits per key.
        let (size, capacity, k) = match self.own_setting() {
            Some(Size::Rate(_)) => (Size::Rate(0.5), (m as f64 * LN_2) as u64, None),
            Some(_) => (Size::BitsPerKey(2.0), m / 2, None),
            None => (Size::Bits(m), m / 2, Some(1)),
        };
        let setup = Setup { size: Some(size), k, ..self.resized(n, capacity) };
        let cell = self.cell_for(self.sampled(setup, LOAD / 4.0))?;
        cell.filter(|cell| cell.shape.k == 1).map(|cell| self.measure(cell)).transpose()
    }

    /// The setting from which the filter works out m and k for itself, if it does.
    fn own_setting(&self) -> Option<Size> {
        let base = &self.cell.setup;
        let info = base.backend.info();
        let sizes_itself = info.sizes != Sizes::Any
            || info.is_external && base.target().is_some() && base.k.is_none();
        base.size.filter(|size| sizes_itself && !matches!(size, Size::Bits(_)))
    }

    /// A filter that sizes itself keeps its setting; any other keeps its k and its bits per key.
    fn resized(&self, n: u64, capacity: u64) -> Setup {
        let Shape { m, k } = self.cell.shape;
        let (size, k) = match self.own_setting() {
            Some(size) => (size, None),
            None => (Size::BitsPerKey(m as f64 / self.capacity() as f64), Some(k)),
        };
        Setup {
            n: n.clamp(1, MAX_N),
            capacity: Some(capacity.clamp(1, MAX_N)),
            size: Some(size),
            k,
            delete: None,
            ..self.cell.setup.clone()
        }
    }

    fn sampled(&self, setup: Setup, expected: f64) -> Setup {
        let trials = ((setup.budget / 8).min(BUILD_ALLOWANCE) / (2 * setup.n)).clamp(1, 256);
        let queries = ((HITS_WANTED / expected) as u64).min(self.most_queries);
        Setup {
            trials: Some(trials),
            queries: Some(queries.div_ceil(trials).clamp(1, 1 << 36)),
            ..setup
        }
    }

    /// The setup on random keys, unless there is no such filter or no memory for it.
    fn cell_for(&self, setup: Setup) -> Result<Option<Cell>, Error> {
        let random = if setup.keys.source.kind() == KeyKind::Int { "random-u64" } else { "uuid" };
        let Some(keys) = NamedSource::generated(random).transpose()? else {
            unreachable!("{random} is a key set");
        };
        match Cell::alone(Setup { keys, ..setup }, self.conditions.confidence) {
            Ok(cell) => Ok(self.conditions.check_memory(&cell).is_ok().then_some(cell)),
            Err(Refusal::Skip(_) | Refusal::Fail(Error::Input(_))) => Ok(None),
            Err(Refusal::Fail(error)) => Err(error),
        }
    }

    fn measure(&mut self, mut cell: Cell) -> Result<Sample, Error> {
        // Follow-ups come in a fixed order, so their ids find their saved progress again.
        self.measured += 1;
        cell.id = self.cell.id + self.measured * MAX_CELLS as u64;
        let row = measure(self.engine, std::slice::from_ref(&cell), self.conditions, self.ledger)?
            .remove(0);
        self.was_starved |= row.queries >= self.most_queries && row.false_positives < STARVED_BELOW;
        Ok(Sample { row, formula: cell.formula })
    }
}

impl Sample {
    /// The share of probes that hit beyond what the formula explains, were the rate `rate`.
    pub(super) fn excess_at(&self, rate: f64) -> f64 {
        ((rate - self.row.theory_fpr) / (1.0 - self.row.theory_fpr)).max(0.0)
    }

    pub(super) fn excess(&self) -> f64 {
        self.excess_at(self.row.fpr)
    }

    /// The formula of a sound filter with only this share of the bits.
    pub(super) fn shrunk(&self, share: f64) -> Formula {
        let least = match self.formula.model {
            Model::Partitioned => self.formula.k.into(),
            model => model.block_bits().unwrap_or(1),
        };
        Formula { m: ((self.formula.m as f64 * share) as u64).max(least), ..self.formula }
    }

    /// The size of the sound filter that has this rate, as a share of this one's. At most 4.
    pub(super) fn share_for(&self, rate: f64) -> f64 {
        const STEPS: u64 = 1 << 32;
        let reaches = |step| self.shrunk(step as f64 / STEPS as f64).rate(self.row.n) <= rate;
        first_where(1, 4 * STEPS, reaches).map_or(4.0, |step| step as f64 / STEPS as f64)
    }

    /// [`Self::share_for`] the measured rate.
    pub(super) fn share(&self) -> f64 {
        self.share_for(self.row.fpr)
    }

    /// [`Self::share_for`] at both ends of the interval, smaller first.
    pub(super) fn shares(&self) -> (f64, f64) {
        (self.share_for(self.row.fpr_high), self.share_for(self.row.fpr_low))
    }
}
