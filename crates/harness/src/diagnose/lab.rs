//! Follow-up measurements of one cell's filter, at other loads and sizes, on random keys.

use bloomlab_filters::Sizes;
use bloomlab_keys::KeyKind;
use bloomlab_results::Row;
use bloomlab_theory::{Formula, Size, first_where};

use crate::key_files::NamedSource;
use crate::plan::{Cell, Conditions, MAX_CELLS, MAX_N, Refusal, Setup};
use crate::run::measure;
use crate::{Engine, Error, Ledger};

/// Enough for a rate within about 2%.
const HITS_WANTED: f64 = 20_000.0;

/// Builds are cheap only up to about this many key operations; past it, one trial has to do.
const BUILD_ALLOWANCE: u64 = 20_000_000;

pub(super) struct Lab<'a> {
    pub engine: &'a Engine,
    pub cell: &'a Cell,
    pub conditions: Conditions,
    pub ledger: &'a Ledger,
    pub measured: u64,
}

/// One follow-up's result.
#[derive(Clone)]
pub(super) struct Sample {
    pub row: Row,
    pub formula: Formula,
}

impl Lab<'_> {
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
        let base = &self.cell.setup;
        let random = if base.keys.source.kind() == KeyKind::Int { "random-u64" } else { "uuid" };
        let Some(keys) = NamedSource::generated(random).transpose()? else {
            unreachable!("{random} is a key set");
        };
        // A filter that sizes itself keeps its setting; any other keeps its k and its bits per key.
        let info = base.backend.info();
        let sizes_itself = info.sizes != Sizes::Any
            || info.is_external && base.target().is_some() && base.k.is_none();
        let (size, k) = match base.size {
            Some(Size::Rate(_) | Size::BitsPerKey(_)) if sizes_itself => (base.size, None),
            _ => (
                Some(Size::BitsPerKey(self.cell.shape.m as f64 / self.capacity() as f64)),
                Some(self.cell.shape.k),
            ),
        };
        let (n, allowance) = (n.clamp(1, MAX_N), base.budget / 8);
        let trials = (allowance.min(BUILD_ALLOWANCE) / (2 * n)).clamp(1, 256);
        let queries =
            ((HITS_WANTED / expected) as u64).min(allowance).div_ceil(trials).clamp(1, 1 << 36);
        let setup = Setup {
            keys,
            n,
            capacity: Some(capacity.clamp(1, MAX_N)),
            size,
            k,
            delete: None,
            trials: Some(trials),
            queries: Some(queries),
            ..base.clone()
        };
        let mut cell = match Cell::alone(setup, self.conditions.confidence) {
            Ok(cell) => cell,
            Err(Refusal::Skip(_) | Refusal::Fail(Error::Input(_))) => return Ok(None),
            Err(Refusal::Fail(error)) => return Err(error),
        };
        self.conditions.check_memory(&cell)?;
        // Follow-ups come in a fixed order, so their ids find their saved progress again.
        self.measured += 1;
        cell.id = self.cell.id + self.measured * MAX_CELLS as u64;
        let row = measure(self.engine, std::slice::from_ref(&cell), self.conditions, self.ledger)?
            .remove(0);
        Ok(Some(Sample { row, formula: cell.formula }))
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
        let least = self.formula.model.block_bits().unwrap_or(self.formula.k.into());
        Formula { m: ((self.formula.m as f64 * share) as u64).max(least), ..self.formula }
    }

    /// The size of the sound filter that has this rate, as a share of this one's. At most 4.
    pub(super) fn share_for(&self, rate: f64) -> f64 {
        const STEPS: u64 = 1 << 32;
        let reaches = |step| self.shrunk(step as f64 / STEPS as f64).rate(self.row.n) <= rate;
        first_where(1, 4 * STEPS, reaches).map_or(4.0, |step| step as f64 / STEPS as f64)
    }

    /// [`Self::share_for`] at both ends of the interval, smaller first.
    pub(super) fn shares(&self) -> (f64, f64) {
        (self.share_for(self.row.fpr_high), self.share_for(self.row.fpr_low))
    }
}
