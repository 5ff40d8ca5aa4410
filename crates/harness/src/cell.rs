//! One cell: a filter of one size on one kind of key, and the work planned for it.

use std::ops::Range;
use std::sync::Arc;

use bloomlab_filters::{self as filters, Design, Erasing};
use bloomlab_keys::{Absent, Population};
use bloomlab_results::group_by;
use bloomlab_theory::{
    Confidence, Formula, MIN_TRIALS, Rate, Sampling, SamplingRequest, SizingError,
};

use crate::error::{Error, MAX_N};
use crate::setup::Setup;

/// The most key operations in one cell: months of work.
const MAX_OPERATIONS: u128 = 10_000_000_000_000_000;

/// The rate that a set with no errors is sampled as if it had.
const NOMINAL_RATE: f64 = 1e-3;

/// Clearing and counting this many bits takes about as long as a key operation.
const BITS_PER_OPERATION: u64 = 256;

/// Buffers that a thread needs at the least, beside its filters.
pub(crate) const WORKING_MEMORY: u64 = 1 << 20;

/// What all cells of a run share.
#[derive(Clone, Copy)]
pub struct Conditions {
    /// The source of all randomness.
    pub seed: u64,
    /// The width of the intervals.
    pub confidence: Confidence,
    /// Bytes left for filters once the key files are in memory.
    pub memory: u64,
}

impl Conditions {
    /// Fails unless a filter of `bytes` fits.
    pub fn check_memory(self, bytes: u64, what: impl FnOnce() -> String) -> Result<(), Error> {
        match bytes.saturating_add(WORKING_MEMORY) {
            needed if needed <= self.memory => Ok(()),
            needed => Err(Error::Memory { what: what(), needed, available: self.memory }),
        }
    }

    /// Fails unless the cell fits.
    pub fn admit(self, cell: &Cell) -> Result<(), Error> {
        let what = || format!("{} at n = {}", cell.setup.describe(), cell.setup.asked.n);
        self.check_memory(cell.footprint, what)
    }
}

/// Why a setup does not become a cell.
pub enum Refusal {
    /// The combination cannot exist; the rest of its grid may.
    Skip(String),
    /// The request is wrong.
    Fail(Error),
}

impl<E: Into<Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::Fail(error.into())
    }
}

/// Variation between filters that their design does not explain.
#[derive(Clone, Copy, Default)]
pub(crate) struct Excess {
    /// Relative to the square of `rate`.
    pub variance: f64,
    /// The mean rate of the filters that showed it.
    pub rate: f64,
}

/// A cell that can be run.
#[derive(Clone)]
pub struct Cell {
    /// Names its work in saved progress.
    pub id: u64,
    /// What was asked for.
    pub setup: Setup,
    /// What that gives.
    pub design: Arc<dyn Design>,
    /// Where its probes lie. Until a screen has found the worst, `Far`.
    pub absent: Absent,
    /// Its members and probes.
    pub population: Population,
    /// The design's rate.
    pub rate: Rate,
    /// The design's relative variance between filters.
    pub variance: f64,
    /// What a pilot has shown beyond that.
    pub(crate) excess: Excess,
    /// The design's formula, if it is one array.
    pub formula: Option<Formula>,
    /// The design's expected bits.
    pub memory: u64,
    /// The most bytes that one of its filters takes.
    pub footprint: u64,
    /// Its trials and queries, once it has been scheduled.
    pub sampling: Sampling,
    /// Whether the plan will see too few hits, so that the rate is also estimated from the fill.
    pub(crate) estimates_fill: bool,
    /// Whether only its false positives are wanted, as in a screen.
    pub(crate) counts_hits_only: bool,
}

impl Cell {
    /// Checks a setup and designs its filter, without building one.
    pub(crate) fn new(
        mut setup: Setup,
        population: impl Fn(&Setup, Absent) -> Result<Population, Error>,
    ) -> Result<Self, Refusal> {
        setup.fit_keys().map_err(Refusal::Skip)?;
        check_counts(&setup)?;
        if setup.deleted() != (0, 0) && setup.info().erasing == Erasing::Unsupported {
            return Err(Refusal::Skip(format!("{} cannot delete keys", setup.info().name)));
        }
        if let Some(own) = setup.own_hash.as_ref().filter(|_| setup.hash.bits == 0) {
            let keys = population(&setup, Absent::Far)?;
            setup.hash.bits = own.width(&keys, setup.asked.n, setup.keys.source.key_type())?;
        }
        let (n, held, design) = (setup.asked.n, setup.held(), design(&setup)?);
        let formula = design.formula(n).map(Formula::check).transpose();
        let formula = formula
            .map_err(|reason| Error::NoFormula { backend: setup.chosen.to_string(), reason })?;

        let absent =
            setup.asked.absent.and_then(|choice| choice.population()).unwrap_or(Absent::Far);
        let population = population(&setup, absent)?;
        let (asked, available) = (setup.deleted().1, population.probe_count() - 1);
        if asked > available {
            return Err(Error::TooManyDeleted { asked, available }.into());
        }
        let mut rate = design.rate(held);
        // A rate too small for a float is still not "no errors".
        if held > 0 && formula.is_none_or(|formula| formula.model.is_bloom()) {
            rate.ideal = rate.ideal.max(f64::MIN_POSITIVE);
        }
        Ok(Self {
            id: 0,
            absent,
            population,
            rate,
            variance: design.variance(held),
            excess: Excess::default(),
            formula,
            memory: design.memory(n),
            footprint: design.footprint(n),
            sampling: Sampling { trials: 0, queries: 0, looks: 0 },
            estimates_fill: false,
            counts_hits_only: false,
            setup,
            design,
        })
    }

    pub(crate) fn unscheduled(setup: Setup) -> Result<Self, Refusal> {
        Self::new(setup, |setup, absent| Ok(setup.keys.source.population(setup.asked.n, absent)?))
    }

    /// A cell outside any plan.
    pub fn alone(setup: Setup, confidence: Confidence) -> Result<Self, Refusal> {
        let mut cell = Self::unscheduled(setup)?;
        cell.schedule(confidence)?;
        Ok(cell)
    }

    /// The same with other probes, if there are any such. It has yet to be scheduled.
    pub(crate) fn probing(&self, absent: Absent) -> Option<Self> {
        let population = self.setup.keys.source.population(self.setup.asked.n, absent).ok()?;
        let mut cell = Self { absent, population, ..self.clone() };
        let probes = cell.population.probe_count().checked_sub(self.setup.deleted().1 + 1)? + 1;
        cell.setup.queries = cell.setup.queries.map(|queries| queries.min(probes));
        Some(cell)
    }

    /// The distinct probes that a trial can ask. Non-members that it deletes are not among them.
    pub fn probes(&self) -> u64 {
        self.population.probe_count() - self.setup.deleted().1
    }

    /// Whether a trial of each has the same members and probes.
    pub fn shares_keys_with(&self, other: &Self) -> bool {
        self.keys() == other.keys()
    }

    fn keys(&self) -> (&str, u64, Absent, (u64, u64)) {
        (&self.setup.keys.identity, self.setup.asked.n, self.absent, self.setup.deleted())
    }

    /// Plans the trials and queries.
    pub(crate) fn schedule(&mut self, confidence: Confidence) -> Result<(), Error> {
        let (setup, probes) = (&self.setup, self.probes());
        if let Some(trials @ 2..) = setup.trials.filter(|_| !setup.has_fresh_trials()) {
            return Err(Error::RepeatedTrials { cell: setup.describe(), trials });
        }
        if let Some(queries) = setup.queries.filter(|&queries| queries > probes) {
            return Err(Error::RepeatedProbes { cell: setup.describe(), queries, probes });
        }
        let request = SamplingRequest {
            rate: if self.rate.ideal > 0.0 { self.rate.ideal } else { NOMINAL_RATE },
            variance: self.variance,
            build_cost: self.build_cost(),
            budget: setup.budget,
            probes,
            prefer_all_probes: setup.keys.source.is_fixed(),
            most_trials: setup.info().pace.most_trials,
            trials: setup.trials.or((!setup.has_fresh_trials()).then_some(1)),
            queries: setup.queries.or(setup.keys.has_probe_file.then_some(probes)),
        };
        self.sampling = request.plan(confidence);
        let hits_at = |rate: f64| self.most_trials() as f64 * self.sampling.queries as f64 * rate;
        let deciding_rate = setup.asked.fpr.unwrap_or(0.0).max(request.rate);
        // Where all the trials would not expect one hit, they can only show a fault, and a few do that.
        if self.sampling.queries == probes
            && request.trials.is_none()
            && hits_at(deciding_rate) < 1.0
        {
            self.sampling = Sampling {
                trials: self.sampling.trials.min(MIN_TRIALS),
                looks: 1,
                ..self.sampling
            };
        }

        let trials = self.most_trials();
        if u128::from(trials) * u128::from(self.trial_cost()) > MAX_OPERATIONS {
            return Err(Error::TooMuchWork { cell: setup.describe(), trials });
        }
        let expected_hits = trials as f64 * self.sampling.queries as f64 * self.rate.ideal;
        self.estimates_fill = self.formula.is_some_and(|formula| formula.model.is_bloom())
            && setup.deleted() == (0, 0)
            && expected_hits < 2.0 * confidence.hits_for_tolerance();
        Ok(())
    }

    /// What the budget is charged for a trial before its queries. A nearly empty array costs more
    /// than its keys do.
    fn build_cost(&self) -> u64 {
        self.key_operations().max(self.memory / BITS_PER_OPERATION)
    }

    /// Each member is inserted, and then deleted or queried.
    fn key_operations(&self) -> u64 {
        let (n, (members, others)) = (self.setup.asked.n, self.setup.deleted());
        others + n + if self.counts_hits_only { members } else { n }
    }

    /// Key operations in one trial.
    pub fn trial_cost(&self) -> u64 {
        self.key_operations() + self.sampling.queries
    }

    /// The trials that a look adds.
    pub(crate) fn trials_of(&self, look: usize) -> Range<u64> {
        look.checked_sub(1).map_or(0, |earlier| self.sampling.trials_by(earlier))
            ..self.sampling.trials_by(look)
    }

    /// The most trials that the cell can take.
    pub fn most_trials(&self) -> u64 {
        self.sampling.trials_by(self.sampling.looks - 1)
    }

    /// Equal for cells on the same keys whose filters can be built as one nest.
    pub(crate) fn nest(&self) -> Option<(u64, &str, &str)> {
        // Removals and a probe log need each filter's own bits and answers.
        let is_plain = self.setup.deleted() == (0, 0) && self.population.repeats().is_none();
        (is_plain && self.design.nests())
            .then(|| (self.memory, self.setup.hash.name, &*self.setup.asked.backend))
    }

    pub(crate) fn nests_with(&self, other: &Self) -> bool {
        self.nest().is_some_and(|nest| Some(nest) == other.nest())
    }

    pub(crate) fn k(&self) -> u32 {
        self.formula.map_or(0, |formula| formula.k)
    }

    /// The keys in each of a trial's filters, if it has more than one.
    pub fn keys_per_filter(&self) -> Option<u64> {
        self.design.keys_per_filter().filter(|&each| each < self.setup.asked.n)
    }
}

/// Those of the `chosen` cells whose trials have the same members and probes, group by group.
pub(crate) fn groups(cells: &[Cell], chosen: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
    group_by(chosen, |&index| {
        let cell = &cells[index];
        // Many small filters share out the queries, so they must have as many.
        let cut = cell.keys_per_filter().map(|each| (each, cell.sampling.queries));
        (cell.keys(), cut, cell.counts_hits_only)
    })
}

fn design(setup: &Setup) -> Result<Arc<dyn Design>, Refusal> {
    let (order, backend) = (setup.order(), || setup.chosen.to_string());
    setup.chosen.backend.design(&order).map_err(|error| match error {
        filters::Error::Sizing(error @ SizingError::BadK(_)) => Refusal::Skip(error.to_string()),
        filters::Error::Unsupported(reason) => Refusal::Skip(reason),
        filters::Error::Sizing(SizingError::NoSize) => Error::NoSize(backend()).into(),
        filters::Error::Sizing(source) => {
            Error::Unsizable { backend: backend(), n: order.request().n, source }.into()
        }
        other => other.into(),
    })
}

fn check_counts(setup: &Setup) -> Result<(), Error> {
    let (n, deleted) = (setup.asked.n, setup.deleted().0);
    if let Some(n) = setup.asked.capacity.into_iter().chain([n]).find(|n| !(1..=MAX_N).contains(n))
    {
        return Err(Error::BadCount(n));
    }
    if deleted > n {
        return Err(Error::TooManyDeleted { asked: deleted, available: n });
    }
    if [setup.trials, setup.queries, Some(setup.budget)].contains(&Some(0)) {
        return Err(Error::NoWork);
    }
    Ok(())
}
