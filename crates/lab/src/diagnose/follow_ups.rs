//! Follow-up measurements of one cell's filter, at other loads and sizes, on random keys.

use std::f64::consts::LN_2;

use bloomlab_filters::{BitArray, Sizes};
use bloomlab_harness::{
    Cell, Conditions, Engine, Error, Ledger, MAX_CELLS, MAX_N, NamedSource, Refusal, Setup, measure,
};
use bloomlab_keys::KeyType;
use bloomlab_results::{AbsentChoice, Asked, Row};
use bloomlab_theory::{Formula, Model, Size, first_where};

/// Follow-ups grow a filter to at most this many bits, just under 4 MiB, and beyond that empty it by
/// using fewer keys. The limit is fixed so that the memory at hand cannot change a diagnosis.
const LARGEST_GROWN: u64 = (1 << 25) - (1 << 12);

/// Enough for a rate within about 2%.
const HITS_WANTED: f64 = 20_000.0;

/// Builds are cheap only up to about this many key operations; past it, one trial has to do.
const BUILD_ALLOWANCE: u64 = 20_000_000;

/// A follow-up that the budget held to fewer hits is worth repeating with more queries.
const STARVED_BELOW: u64 = 2000;

/// Fails unless follow-ups have the memory that they may need beyond their cell's.
pub(crate) fn check_room(conditions: Conditions) -> Result<(), Error> {
    conditions.check_memory(BitArray::footprint(LARGEST_GROWN), || "a diagnosis".into())
}

pub(super) struct FollowUps<'a> {
    engine: &'a Engine,
    /// The cell, or one of its filters if it has many.
    cell: Cell,
    conditions: Conditions,
    ledger: &'a Ledger,
    measured: u64,
    /// The most queries in one follow-up at the cell's own n.
    most_queries: u64,
    was_starved: bool,
}

/// One follow-up's result.
#[derive(Clone)]
pub(super) struct Sample {
    pub row: Row,
    pub formula: Formula,
}

impl<'a> FollowUps<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        cell: &Cell,
        conditions: Conditions,
        ledger: &'a Ledger,
    ) -> Self {
        let mut one =
            cell.setup.scaled(cell.keys_per_filter().unwrap_or(cell.setup.asked.n)).uncut();
        (one.asked.capacity, one.queries) = (cell.setup.asked.capacity, None);
        let one = cell
            .design
            .keys_per_filter()
            .and_then(|_| Cell::alone(one, conditions.confidence).ok());
        let (id, most_queries) = (cell.id, cell.setup.budget / 8);
        let mut cell = one.unwrap_or_else(|| cell.clone());
        cell.id = id;
        Self { engine, cell, conditions, ledger, measured: 0, most_queries, was_starved: false }
    }

    /// Gives later follow-ups more queries, and says whether an earlier one lacked them.
    pub(super) fn try_harder(&mut self) -> bool {
        self.most_queries = self.cell.setup.budget / 2;
        self.was_starved
    }

    /// The keys that the cell's filter was sized for.
    pub(super) fn capacity(&self) -> u64 {
        self.cell.setup.order().request().n
    }

    /// The same filter with about `factor` times the bits for each key, as n and capacity.
    pub(super) fn emptier(&self, at: &Sample, factor: u64) -> (u64, u64) {
        let (n, factor) = (at.row.asked.n as f64, factor as f64);
        let growth = (LARGEST_GROWN as f64 / at.row.built.m as f64).clamp(1.0, factor);
        (((n * growth / factor) as u64).max(1), (self.capacity() as f64 * growth) as u64)
    }

    /// The cell's own filter on random keys, and its formula if it is one array.
    pub(super) fn on_random_keys(
        &mut self,
        expected: f64,
    ) -> Result<Option<(Row, Option<Formula>)>, Error> {
        self.measure(self.sampled(self.resized(self.cell.setup.held(), self.capacity()), expected))
    }

    /// Measures `n` random keys in a filter sized for `capacity` keys at the cell's own setting,
    /// with enough queries for a rate near `expected`. Gives nothing if no such filter exists.
    pub(super) fn sample(
        &mut self,
        n: u64,
        capacity: u64,
        expected: f64,
    ) -> Result<Option<Sample>, Error> {
        let found = self.measure(self.sampled(self.resized(n, capacity), expected))?;
        Ok(found.and_then(|(row, formula)| Some(Sample { row, formula: formula? })))
    }

    /// The share of the cell's array that `n` random keys set, if that is known and within budget.
    pub(super) fn fill_after(&mut self, n: u64) -> Result<Option<f64>, Error> {
        if 2 * n > self.cell.setup.budget {
            return Ok(None);
        }
        let once = Setup { trials: Some(1), queries: Some(1), ..self.resized(n, self.capacity()) };
        Ok(self.measure(once)?.and_then(|(row, formula)| formula.and(row.built.fill)))
    }

    /// Measures an array of the cell's size with k = 1, if the filter can be brought to that. It is
    /// lightly loaded, where an uneven index shows most, even if only `share` of it is in use.
    pub(super) fn single_probe(&mut self, share: f64) -> Result<Option<Sample>, Error> {
        const LOAD: f64 = 1.0 / 32.0;
        let (m, positions) = (self.cell.memory, self.cell.formula.map_or(0, |formula| formula.m));
        let n = (LOAD * share * positions as f64) as u64;
        // A filter that chooses its own k takes 1 at a rate of a half, or at two bits per key.
        let (size, capacity, k) = match self.own_setting() {
            Some(Size::Rate(_)) => (Size::Rate(0.5), (m as f64 * LN_2) as u64, None),
            Some(_) => (Size::BitsPerKey(2.0), m / 2, None),
            None => (Size::Bits(m), m / 2, Some(1)),
        };
        let mut setup = self.resized(n, capacity);
        setup.asked = Asked { k, ..setup.asked.with_size(Some(size)) };
        let found = self.measure(self.sampled(setup, LOAD / 4.0))?;
        Ok(found.and_then(|(row, formula)| {
            Some(Sample { row, formula: formula.filter(|it| it.k == 1)? })
        }))
    }

    /// The setting from which the filter works out m and k for itself, if it does.
    fn own_setting(&self) -> Option<Size> {
        let (info, asked) = (self.cell.setup.info(), &self.cell.setup.asked);
        let is_told_a_rate = info.pace.is_exclusive && asked.fpr.is_some() && asked.k.is_none();
        let sizes_itself = info.sizes != Sizes::Any || is_told_a_rate;
        asked.size().filter(|size| sizes_itself && !matches!(size, Size::Bits(_)))
    }

    /// A filter that sizes itself keeps its setting; any other keeps its k and its bits per key.
    fn resized(&self, n: u64, capacity: u64) -> Setup {
        let Cell { setup, memory, formula, .. } = &self.cell;
        let (size, k) = match self.own_setting() {
            Some(size) => (size, None),
            None => {
                (Size::BitsPerKey(*memory as f64 / self.capacity() as f64), formula.map(|it| it.k))
            }
        };
        let asked = Asked {
            n: n.clamp(1, MAX_N),
            capacity: Some(capacity.clamp(1, MAX_N)),
            k,
            delete: None,
            delete_absent: None,
            absent: Some(AbsentChoice::Far),
            ..setup.asked.clone().with_size(Some(size))
        };
        Setup { asked, shape: None, ..setup.clone() }
    }

    fn sampled(&self, setup: Setup, expected: f64) -> Setup {
        let n = setup.asked.n;
        let trials = ((setup.budget / 8).min(BUILD_ALLOWANCE) / (2 * n)).clamp(1, 256);
        // A large filter is emptied by using fewer keys. That lowers its floor, which then takes more to see.
        let is_large = 8 * self.cell.memory > LARGEST_GROWN;
        let fewer = if is_large { (self.cell.setup.asked.n / n).clamp(1, 4) } else { 1 };
        let queries =
            ((HITS_WANTED / expected) as u64).min(self.most_queries.saturating_mul(fewer));
        Setup {
            trials: Some(trials),
            queries: Some(queries.div_ceil(trials).clamp(1, 1 << 36)),
            ..setup
        }
    }

    /// Measures a setup on random keys, unless there is no such filter.
    fn measure(&mut self, setup: Setup) -> Result<Option<(Row, Option<Formula>)>, Error> {
        let key_type = setup.asked.key_type;
        let random =
            if matches!(key_type, KeyType::Text | KeyType::Uuid) { "uuid" } else { "random-u64" };
        let keys = NamedSource::generated(random).expect("it is a key set")?.as_type(key_type)?;
        let mut cell = match Cell::alone(Setup { keys, ..setup }, self.conditions.confidence) {
            Ok(cell) => cell,
            Err(Refusal::Fail(error @ (Error::Filter(_) | Error::Cancelled))) => return Err(error),
            Err(_) => return Ok(None),
        };
        // A system that rounds its sizes up can pass the limit.
        self.conditions.admit(&cell)?;
        // Follow-ups come in a fixed order, so their ids find their saved progress again.
        self.measured += 1;
        cell.id = self.cell.id + self.measured * MAX_CELLS as u64;
        let row =
            measure(self.engine, std::slice::from_mut(&mut cell), self.conditions, self.ledger)?
                .remove(0);
        self.was_starved |=
            row.counted.queries >= self.most_queries && row.counted.false_positives < STARVED_BELOW;
        Ok(Some((row, cell.formula)))
    }
}

impl Sample {
    /// The share of probes that hit beyond what the formula explains, were the rate `rate`.
    pub(super) fn excess_at(&self, rate: f64) -> f64 {
        ((rate - self.row.theory.fpr) / (1.0 - self.row.theory.fpr)).max(0.0)
    }

    pub(super) fn excess(&self) -> f64 {
        self.excess_at(self.row.counted.fpr)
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
        let reaches = |step| self.shrunk(step as f64 / STEPS as f64).rate(self.row.asked.n) <= rate;
        first_where(1, 4 * STEPS, reaches).map_or(4.0, |step| step as f64 / STEPS as f64)
    }

    /// [`Self::share_for`] the measured rate.
    pub(super) fn share(&self) -> f64 {
        self.share_for(self.row.counted.fpr)
    }

    /// [`Self::share_for`] at both ends of the interval, smaller first.
    pub(super) fn shares(&self) -> (f64, f64) {
        (self.share_for(self.row.judged.fpr_high), self.share_for(self.row.judged.fpr_low))
    }
}
