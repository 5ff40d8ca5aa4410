//! Follow-up measurements of one cell's filter, at other loads and sizes, on random keys.

use std::f64::consts::LN_2;

use bloomlab_filters::{BitArray, Hashing, Sizes};
use bloomlab_harness::{
    Cell, Conditions, Engine, Error, Ledger, MAX_CELLS, MAX_N, NamedSource, Refusal, Setup, measure,
};
use bloomlab_keys::KeyType;
use bloomlab_notation::show::count;
use bloomlab_results::{AbsentChoice, Asked, Row};
use bloomlab_theory::{Formula, Size};

use super::sample::Sample;

/// Follow-ups grow a filter to at most this many bits, just under 4 MiB, and beyond that empty it by
/// using fewer keys. The limit is fixed so that the memory at hand cannot change a diagnosis.
const LARGEST_GROWN: u64 = (1 << 25) - (1 << 12);

/// Enough for a rate within about 2%.
const HITS_WANTED: f64 = 20_000.0;

/// Over this many members, the differences between sound filters average out as far as the hits do.
const MEMBERS_WANTED: u64 = 400_000;

/// A glance takes this many times less work than a sample.
const GLANCE: u64 = 8;

/// Builds are cheap only up to about this many key operations; past it, one trial has to do.
const BUILD_ALLOWANCE: u64 = 20_000_000;

/// A follow-up that the budget held to fewer hits is worth repeating with more queries.
const STARVED_BELOW: u64 = 2000;

/// Each failure can cost a time-out, so after this many no more follow-ups are tried.
const MOST_FAILURES: usize = 6;

/// Fails unless follow-ups have the memory that they may need beyond their cell's.
pub(crate) fn check_room(conditions: Conditions) -> Result<(), Error> {
    conditions.check_memory(BitArray::footprint(LARGEST_GROWN), || "a diagnosis".into())
}

/// Every follow-up gives nothing if there is no such filter, or if the filter fails at it.
pub(super) struct FollowUps<'a> {
    engine: &'a Engine,
    /// The cell as it was asked for.
    pub whole: Cell,
    /// The same, or one of its filters if it has many.
    pub cell: Cell,
    conditions: Conditions,
    ledger: &'a Ledger,
    measured: u64,
    /// The most queries in one follow-up at the cell's own n.
    most_queries: u64,
    was_starved: bool,
    /// Whether the fault is gone at other sizes, so that follow-ups must keep to this one.
    pub keeps_size: bool,
    on_random_keys: Option<(Row, Option<Formula>)>,
    /// The keys and the capacity of each follow-up that failed.
    failures: Vec<(u64, u64)>,
}

impl<'a> FollowUps<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        whole: &Cell,
        conditions: Conditions,
        ledger: &'a Ledger,
    ) -> Self {
        let setup = &whole.setup;
        let mut one = setup.scaled(whole.keys_per_filter().unwrap_or(setup.asked.n)).uncut();
        (one.asked.capacity, one.queries) = (setup.asked.capacity, None);
        let one = whole
            .design
            .keys_per_filter()
            .and_then(|_| Cell::alone(one, conditions.confidence).ok());
        Self {
            engine,
            whole: whole.clone(),
            cell: one.unwrap_or_else(|| whole.clone()),
            conditions,
            ledger,
            measured: 0,
            most_queries: setup.budget / 8,
            was_starved: false,
            keeps_size: false,
            on_random_keys: None,
            failures: Vec::new(),
        }
    }

    /// Measures another setup in the cell's place, on its own keys. Later follow-ups are of that one.
    pub(super) fn start_over(&mut self, setup: Setup) -> Result<Option<Row>, Error> {
        Ok(self.run(setup)?.map(|(row, mut cell)| {
            cell.id = self.whole.id;
            self.whole = cell;
            (self.cell, self.on_random_keys) = (self.whole.clone(), None);
            row
        }))
    }

    /// Whether the budget has held a follow-up to few hits since this was last asked.
    pub(super) fn take_starved(&mut self) -> bool {
        std::mem::take(&mut self.was_starved)
    }

    /// Gives later follow-ups more queries.
    pub(super) fn try_harder(&mut self) {
        (self.most_queries, self.on_random_keys) = (self.cell.setup.budget / 2, None);
    }

    /// A sentence on the follow-ups that failed, if any did. What the filter said is left out,
    /// since it can hold keys or paths.
    pub(super) fn skipped(&self) -> Option<String> {
        let (n, capacity) = *self.failures.first()?;
        let which = format!("{} keys in a filter for {}", count(n), count(capacity));
        Some(match self.failures.len() {
            1 => format!("A follow-up was skipped, because the filter failed at it: {which}."),
            all => format!(
                "{all} follow-ups were skipped, because the filter failed at them; the first had {which}."
            ),
        })
    }

    /// Whether only the filter itself says how it works, as is so of a user's own.
    pub(super) fn is_foreign(&self) -> bool {
        let info = self.cell.setup.info();
        matches!(info.hashing, Hashing::Internal) && info.system.is_none()
    }

    /// The keys that the cell's filter was sized for.
    pub(super) fn capacity(&self) -> u64 {
        self.cell.setup.order().request().n
    }

    /// Whether a build with this many keys is within a follow-up's share of the budget.
    pub(super) fn can_afford(&self, n: u64) -> bool {
        n <= self.cell.setup.budget / 8
    }

    /// The same filter with about `factor` times the bits for each key, as n and capacity.
    pub(super) fn emptier(&self, at: &Sample, factor: u64) -> (u64, u64) {
        let (n, factor) = (at.row.asked.n as f64, factor as f64);
        let most = if self.keeps_size { 1.0 } else { factor };
        let growth = (LARGEST_GROWN as f64 / at.row.built.m as f64).clamp(1.0, most);
        (((n * growth / factor) as u64).max(1), (self.capacity() as f64 * growth) as u64)
    }

    /// `n` keys in a filter that is sized for `capacity`, with no deletions. One that sizes itself
    /// keeps its setting; any other keeps its k and its bits per key.
    pub(super) fn resized(&self, n: u64, capacity: u64) -> Setup {
        let Cell { setup, memory, formula, .. } = &self.cell;
        let scale = |m: u64| Size::BitsPerKey(m as f64 / self.capacity() as f64);
        let (size, k) = match (formula, setup.asked.size()) {
            (Some(formula), _) if self.own_setting().is_none() => {
                (Some(scale(*memory)), Some(formula.k))
            }
            (_, Some(Size::Bits(m))) => (Some(scale(m)), setup.asked.k),
            (_, size) => (size, setup.asked.k),
        };
        let asked = Asked {
            n: n.clamp(1, MAX_N),
            capacity: Some(capacity.clamp(1, MAX_N)),
            k,
            delete: None,
            delete_absent: None,
            ..setup.asked.clone().with_size(size)
        };
        Setup { asked, shape: None, ..setup.clone() }
    }

    /// The setting from which the filter works out m and k for itself, if it does.
    fn own_setting(&self) -> Option<Size> {
        let (info, asked) = (self.cell.setup.info(), &self.cell.setup.asked);
        let is_told_a_rate = self.is_foreign() && asked.fpr.is_some() && asked.k.is_none();
        let sizes_itself = info.sizes != Sizes::Any || is_told_a_rate;
        asked.size().filter(|size| sizes_itself && !matches!(size, Size::Bits(_)))
    }

    /// The cell's own filter on random keys, and its formula if it is one array.
    pub(super) fn on_random_keys(
        &mut self,
        expected: f64,
    ) -> Result<Option<(Row, Option<Formula>)>, Error> {
        if self.on_random_keys.is_none() {
            let setup = self.resized(self.cell.setup.held(), self.capacity());
            self.on_random_keys = self.measure(self.sampled(setup, expected, 1))?;
        }
        Ok(self.on_random_keys.clone())
    }

    /// Measures with enough queries for a rate near `expected`.
    pub(super) fn row(&mut self, setup: Setup, expected: f64) -> Result<Option<Row>, Error> {
        Ok(self.measure(self.sampled(setup, expected, 1))?.map(|(row, _)| row))
    }

    /// The same with less work, to tell rates that are far apart.
    pub(super) fn glance(&mut self, setup: Setup, expected: f64) -> Result<Option<Row>, Error> {
        Ok(self.measure(self.sampled(setup, expected, GLANCE))?.map(|(row, _)| row))
    }

    /// [`Self::row`] of a [`Self::resized`] filter that is one array.
    pub(super) fn sample(
        &mut self,
        n: u64,
        capacity: u64,
        expected: f64,
    ) -> Result<Option<Sample>, Error> {
        let found = self.measure(self.sampled(self.resized(n, capacity), expected, 1))?;
        Ok(found.and_then(|(row, formula)| Some(Sample { row, formula: formula? })))
    }

    /// Builds filters until about this many members have been asked for, as the budget allows.
    pub(super) fn members(&mut self, setup: Setup, wanted: f64) -> Result<Option<Row>, Error> {
        let members = (wanted as u64).min(setup.budget / 4);
        let trials = members.div_ceil(setup.asked.n).clamp(1, 2 * setup.info().pace.most_trials);
        let setup = Setup { trials: Some(trials), queries: Some(1), ..setup };
        Ok(self.measure(setup)?.map(|(row, _)| row))
    }

    /// The share of the cell's array that `n` random keys set, if that is known and within budget.
    pub(super) fn fill_after(&mut self, n: u64) -> Result<Option<f64>, Error> {
        if 2 * n > self.cell.setup.budget {
            return Ok(None);
        }
        Ok(self.members(self.resized(n, self.capacity()), 1.0)?.and_then(|row| row.built.fill))
    }

    /// Measures `part` of the cell's array with k = 1, if the filter can be brought to that. It is
    /// lightly loaded, where an uneven index shows most, even if only `share` of it is in use.
    pub(super) fn single_probe(&mut self, part: f64, share: f64) -> Result<Option<Sample>, Error> {
        const LOAD: f64 = 1.0 / 8.0;
        let m = (part * self.cell.memory as f64) as u64;
        let positions = part * self.cell.formula.map_or(0, |formula| formula.m) as f64;
        // A filter that chooses its own k takes 1 at a rate of a half, or at two bits per key.
        let at_a_half = (m as f64 * LN_2) as u64;
        let is_free = self.own_setting().is_none() || self.cell.setup.info().sizes == Sizes::Any;
        let told = is_free.then_some((Size::Bits(m), at_a_half, Some(1)));
        let led = self.own_setting().map(|setting| match setting {
            Size::Rate(_) => (Size::Rate(0.5), at_a_half, None),
            _ => (Size::BitsPerKey(2.0), m / 2, None),
        });
        for (size, capacity, k) in told.into_iter().chain(led) {
            let mut setup = self.resized((LOAD * share * positions) as u64, capacity);
            setup.asked = Asked { k, ..setup.asked.with_size(Some(size)) };
            let design = setup.chosen.backend.design(&setup.order());
            if design.is_ok_and(|design| design.k(setup.asked.n) == Some(1))
                && let Some((row, Some(formula))) =
                    self.measure(self.sampled(setup, LOAD / 6.0, 1))?
            {
                return Ok(Some(Sample { row, formula }));
            }
        }
        Ok(None)
    }

    /// Plans the trials and queries, with `less` times fewer than a full sample takes.
    fn sampled(&self, setup: Setup, expected: f64, less: u64) -> Setup {
        let n = setup.asked.n;
        // With few keys, a build costs what it takes to clear and count the array.
        let build = (2 * n).max(self.cell.memory / 256);
        let affordable = (setup.budget / 8).min(BUILD_ALLOWANCE) / build;
        let wanted = (MEMBERS_WANTED / less / n).clamp(32 / less, 256 / less.isqrt());
        let trials = wanted.min(affordable).max(1);
        // A large filter is emptied by using fewer keys. That lowers its floor, which then takes more to see.
        let is_large = 8 * self.cell.memory > LARGEST_GROWN;
        let fewer = if is_large { (self.cell.setup.asked.n / n).clamp(1, 4) } else { 1 };
        let queries = ((HITS_WANTED / less as f64 / expected) as u64)
            .min(self.most_queries.saturating_mul(fewer) / less.isqrt());
        Setup {
            trials: Some(trials),
            queries: Some(queries.div_ceil(trials).clamp(1, 1 << 36)),
            ..setup
        }
    }

    /// Measures a setup on random keys.
    fn measure(&mut self, mut setup: Setup) -> Result<Option<(Row, Option<Formula>)>, Error> {
        let key_type = setup.asked.key_type;
        let random =
            if matches!(key_type, KeyType::Text | KeyType::Uuid) { "uuid" } else { "random-u64" };
        setup.keys = NamedSource::generated(random).expect("it is a key set")?.as_type(key_type)?;
        setup.asked.absent = Some(AbsentChoice::Far);
        let Some((row, cell)) = self.run(setup)? else { return Ok(None) };
        self.was_starved |=
            row.counted.queries >= self.most_queries && row.counted.false_positives < STARVED_BELOW;
        Ok(Some((row, cell.formula)))
    }

    /// A failure is noted and passed over: the cell's own measurement is finished, and stands.
    fn run(&mut self, setup: Setup) -> Result<Option<(Row, Cell)>, Error> {
        // Follow-ups come in a fixed order, so their ids find their saved progress again.
        self.measured += 1;
        let (n, capacity) = (setup.asked.n, setup.order().request().n);
        let load = |(n, capacity): (u64, u64)| n as f64 / capacity as f64;
        let fails_again =
            |&failed: &(u64, u64)| load(failed) > 1.0 && load((n, capacity)) >= load(failed);
        if self.failures.len() >= MOST_FAILURES || self.failures.iter().any(fails_again) {
            return Ok(None);
        }
        let attempt = || {
            let mut cell = match Cell::alone(setup, self.conditions.confidence) {
                Ok(cell) => cell,
                Err(Refusal::Fail(error @ Error::Filter(_))) => return Err(error),
                Err(_) => return Ok(None),
            };
            // A system that rounds its sizes up can pass the limit.
            self.conditions.admit(&cell)?;
            cell.id = self.whole.id + self.measured * MAX_CELLS as u64;
            let cells = std::slice::from_mut(&mut cell);
            let row = measure(self.engine, cells, self.conditions, self.ledger)?.remove(0);
            Ok(Some((row, cell)))
        };
        match attempt() {
            _ if self.engine.control.is_cancelled() => Err(Error::Cancelled),
            Err(Error::Filter(_) | Error::Memory { .. }) => {
                self.failures.push((n, capacity));
                Ok(None)
            }
            other => other,
        }
    }
}
