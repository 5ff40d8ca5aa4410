//! One cell: a filter of one size on one kind of key, and the work planned for it.

use std::sync::Arc;

use bloomlab_filters::{Accepts, Backend, Erasing, Hash, Hashing, SimdLevel, Spec};
use bloomlab_keys::{KeyKind, Population};
use bloomlab_theory::{
    Confidence, Formula, Model, Request, Sampling, SamplingRequest, Shape, Size, SizingError,
};

use crate::key_files::NamedSource;
use crate::{Error, refuse};

/// The most members of one filter.
pub const MAX_N: u64 = 100_000_000_000;

/// The most key operations in one cell: months of work.
const MAX_OPERATIONS: u128 = 10_000_000_000_000_000;

/// The rate that a set with no errors is sampled as if it had.
const NOMINAL_RATE: f64 = 1e-3;

/// A cell as asked for.
#[derive(Clone)]
pub(crate) struct Setup {
    pub backend: Arc<dyn Backend>,
    /// The chosen hash, which only some backends use.
    pub hash: Hash,
    pub keys: NamedSource,
    pub n: u64,
    /// The keys that the filter is sized for, if not n.
    pub capacity: Option<u64>,
    pub size: Option<Size>,
    pub k: Option<u32>,
    pub delete: Option<u64>,
    pub trials: Option<u64>,
    pub queries: Option<u64>,
    pub budget: u64,
    pub label: Option<String>,
    pub diagnose: bool,
}

/// Why a setup does not become a cell.
pub(crate) enum Refusal {
    /// The combination cannot exist; the rest of its grid may.
    Skip(String),
    Fail(Error),
}

impl<E: Into<Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::Fail(error.into())
    }
}

/// A cell that can be run.
#[derive(Clone)]
pub(crate) struct Cell {
    /// Names its work in saved progress.
    pub id: u64,
    pub setup: Setup,
    pub population: Population,
    pub shape: Shape,
    pub formula: Formula,
    /// The formula's rate and relative variance.
    pub theory: f64,
    pub variance: f64,
    /// Set by [`Self::schedule`].
    pub sampling: Sampling,
    /// Whether the plan will see too few hits, so that the rate is also estimated from the fill.
    pub estimates_fill: bool,
}

impl Setup {
    /// The hash whose one digest gives all of a key's positions, if there is one.
    pub(crate) fn digest_hash(&self) -> Option<Hash> {
        match self.backend.info().hashing {
            Hashing::Chosen => Some(self.hash),
            Hashing::Own(hash) => Some(hash),
            Hashing::ChosenPerProbe | Hashing::Internal => None,
        }
    }

    pub(crate) fn chosen_hash(&self) -> Option<Hash> {
        matches!(self.backend.info().hashing, Hashing::Chosen | Hashing::ChosenPerProbe)
            .then_some(self.hash)
    }

    /// The `hash` column. A backend that works on the integer itself has no hash to speak of.
    pub(crate) fn hash_name(&self) -> Option<String> {
        let own = self.digest_hash().filter(|hash| !hash.integers_only);
        self.chosen_hash().or(own).map(|hash| hash.name.into())
    }

    /// Whether a second trial would differ from the first, by its keys or by its hash seed.
    pub(crate) fn has_fresh_trials(&self) -> bool {
        !self.keys.source.is_fixed() || self.chosen_hash().is_some_and(|hash| hash.seeded)
    }

    pub(crate) fn target(&self) -> Option<f64> {
        match self.size {
            Some(Size::Rate(rate)) => Some(rate),
            _ => None,
        }
    }

    pub(crate) fn deleted(&self) -> u64 {
        self.delete.unwrap_or(0)
    }

    /// The keys that the formula counts. Clearing bits has no formula, so it is judged at n.
    pub(crate) fn held(&self) -> u64 {
        if self.backend.info().erasing == Erasing::Safe { self.n - self.deleted() } else { self.n }
    }

    pub(crate) fn request(&self) -> Request {
        Request { n: self.capacity.unwrap_or(self.n), size: self.size, k: self.k }
    }

    pub(crate) fn describe(&self) -> String {
        let hash = self.chosen_hash().map_or(String::new(), |hash| format!(" with {}", hash.name));
        format!("{}{hash} on {}", self.backend.info().name, self.keys.name)
    }

    /// Narrows the keys to those that the backend takes, or says why there are none.
    pub(crate) fn fit_keys(&mut self) -> Result<(), String> {
        let (info, source) = (self.backend.info(), &self.keys.source);
        let is_text = source.kind() == KeyKind::Text;
        let hint =
            if source.is_fixed() { " (for a file of integers, add --key-type int)" } else { "" };
        match (info.accepts, self.chosen_hash()) {
            (Accepts::Integers | Accepts::Integers32, _) if is_text => {
                Err(format!("{} takes only integers{hint}", info.name))
            }
            (_, Some(hash)) if hash.integers_only && is_text => {
                Err(format!("{} hashes only integers{hint}", hash.name))
            }
            (_, Some(hash)) if matches!(info.hashing, Hashing::ChosenPerProbe) && !hash.seeded => {
                Err(format!("{} is not seeded, so it cannot give k independent hashes", hash.name))
            }
            (Accepts::Lines, _) if !source.is_single_line_utf8() => {
                Err("a program takes only keys that are UTF-8 without line breaks".into())
            }
            (Accepts::Integers32, _) => {
                self.keys.source = source
                    .within_32_bits()
                    .ok_or(format!("{} takes only keys that fit 32 bits", info.name))?;
                self.keys.identity.push_str(" in 32 bits");
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

impl Cell {
    /// Checks a setup and works out its size and formula, without building a filter.
    pub(crate) fn new(
        mut setup: Setup,
        population: impl Fn(&Setup) -> Result<Population, Error>,
    ) -> Result<Self, Refusal> {
        let info = *setup.backend.info();
        setup.fit_keys().map_err(Refusal::Skip)?;
        check_counts(&setup)?;
        if setup.deleted() > 0 && info.erasing == Erasing::Unsupported {
            return Err(Refusal::Skip(format!("{} cannot delete keys", info.name)));
        }
        let shape = setup.backend.shape(setup.request()).map_err(|error| match error {
            bloomlab_filters::Error::Sizing(error @ SizingError::BadK(_)) => {
                Refusal::Skip(error.to_string())
            }
            bloomlab_filters::Error::Sizing(SizingError::NoSize) => Error::Input(format!(
                "{} needs a size: give one of --m, --bits-per-key and --fpr",
                info.name
            ))
            .into(),
            bloomlab_filters::Error::Sizing(error) => Error::Input(format!(
                "{} cannot be sized like this for n = {}: {error}",
                info.name,
                setup.request().n
            ))
            .into(),
            other => other.into(),
        })?;
        let formula = setup
            .backend
            .formula(shape)
            .check()
            .map_err(|reason| Error::Input(format!("{}: {reason}", info.name)))?;
        let held = setup.held();
        let can_err = held > 0 && formula.model != Model::ExactSet;
        Ok(Self {
            id: 0,
            population: population(&setup)?,
            // A rate too small for a float is still not "no errors".
            theory: if can_err { formula.rate(held).max(f64::MIN_POSITIVE) } else { 0.0 },
            variance: formula.variance(held),
            sampling: Sampling { trials: 0, queries: 0, looks: 0 },
            estimates_fill: false,
            setup,
            shape,
            formula,
        })
    }

    /// A cell outside any plan.
    pub(crate) fn alone(setup: Setup, confidence: Confidence) -> Result<Self, Refusal> {
        let mut cell = Self::new(setup, |setup| Ok(setup.keys.source.population(setup.n)?))?;
        cell.schedule(confidence)?;
        Ok(cell)
    }

    /// Plans the trials and queries.
    pub(crate) fn schedule(&mut self, confidence: Confidence) -> Result<(), Error> {
        let (setup, probes) = (&self.setup, self.population.probe_count());
        if let Some(trials @ 2..) = setup.trials.filter(|_| !setup.has_fresh_trials()) {
            refuse!(
                "{}: {trials} trials would repeat one filter, since the keys are fixed and the hash takes no seed; \
                 use one trial, a seeded hash or generated keys",
                setup.describe()
            );
        }
        if let Some(queries) = setup.queries.filter(|&queries| queries > probes) {
            refuse!(
                "{}: {queries} queries per trial would repeat probes; there are {probes}",
                setup.describe()
            );
        }
        self.sampling = SamplingRequest {
            rate: if self.theory > 0.0 { self.theory } else { NOMINAL_RATE },
            variance: self.variance,
            build_cost: self.build_cost(),
            budget: setup.budget,
            probes,
            prefer_all_probes: setup.keys.source.is_fixed(),
            most_trials: if setup.backend.info().is_external { 2048 } else { 131_072 },
            trials: setup.trials.or((!setup.has_fresh_trials()).then_some(1)),
            queries: setup.queries.or(setup.keys.has_probe_file.then_some(probes)),
        }
        .plan(confidence);
        let trials = self.sampling.trials_by(self.sampling.looks - 1);
        if u128::from(trials) * u128::from(self.trial_cost()) > MAX_OPERATIONS {
            refuse!(
                "{}: {trials} trials pass the limit of 1e16 key operations for a cell",
                setup.describe()
            );
        }
        let expected_hits = trials as f64 * self.sampling.queries as f64 * self.theory;
        self.estimates_fill = self.formula.model.is_bloom()
            && setup.deleted() == 0
            && expected_hits < 2.0 * confidence.hits_for_tolerance();
        Ok(())
    }

    /// Each member is inserted, and then deleted or queried.
    fn build_cost(&self) -> u64 {
        2 * self.setup.n
    }

    /// Key operations in one trial.
    pub(crate) fn trial_cost(&self) -> u64 {
        self.build_cost() + self.sampling.queries
    }

    /// The trials that a look adds.
    pub(crate) fn trials_of(&self, look: usize) -> std::ops::Range<u64> {
        look.checked_sub(1).map_or(0, |earlier| self.sampling.trials_by(earlier))
            ..self.sampling.trials_by(look)
    }

    /// The most trials that the cell can take.
    pub(crate) fn most_trials(&self) -> u64 {
        self.sampling.trials_by(self.sampling.looks - 1)
    }

    /// Equal for cells whose trials have the same members and probes.
    pub(crate) fn group(&self) -> (&str, u64, u64) {
        (&self.setup.keys.identity, self.setup.n, self.setup.deleted())
    }

    pub(crate) fn footprint(&self) -> u64 {
        self.setup.backend.footprint(self.shape, self.setup.n.max(self.setup.request().n))
    }

    pub(crate) fn spec(&self, seed: u64, simd: SimdLevel) -> Spec {
        Spec { request: self.setup.request(), shape: self.shape, hash: self.setup.hash, seed, simd }
    }
}

fn check_counts(setup: &Setup) -> Result<(), Error> {
    if let Some(n) = [setup.n, setup.request().n].into_iter().find(|n| !(1..=MAX_N).contains(n)) {
        refuse!("n must be from 1 to the limit of 1e11 keys, not {n}");
    }
    if setup.deleted() > setup.n {
        refuse!("cannot delete {} keys from a filter of n = {}", setup.deleted(), setup.n);
    }
    if [setup.trials, setup.queries, Some(setup.budget)].contains(&Some(0)) {
        refuse!("trials, queries and the budget must be at least 1");
    }
    Ok(())
}
