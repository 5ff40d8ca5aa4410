//! The counts of a cell's trials, and the row that they make.

use bloomlab_filters::{Erasing, Filter};
use bloomlab_results::Row;
use bloomlab_theory::{
    self as theory, Confidence, Counts, Formula, Model, Size, TargetMet, Verdict,
};
use serde::{Deserialize, Serialize};

use crate::plan::Cell;

/// The fixed-point scale of [`Tally::fill_ratio`].
const FILL_UNIT: f64 = (1u64 << 40) as f64;

/// Sums over trials. All are integers, so the order in which threads finish cannot matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub trials: u64,
    hits: u64,
    hits_squared: u128,
    lost: u64,
    /// Trials whose filter said how many bits it had set.
    filled: u64,
    ones: u128,
    /// Trials with an estimate from the fill.
    estimated: u64,
    /// Those estimates over the formula's rate.
    fill_ratio: u128,
}

impl Tally {
    pub(crate) fn of_trial(cell: &Cell, filter: &dyn Filter, hits: u64, lost: u64) -> Self {
        let ones = filter.ones();
        let by_fill = || match cell.formula.model {
            Model::Exact => {
                ones.map(|ones| libm::pow(ones as f64 / cell.formula.m as f64, cell.shape.k.into()))
            }
            _ => filter.bits()?.rate_by_fill(cell.formula),
        };
        let estimate = cell.estimates_fill.then(by_fill).flatten();
        Self {
            trials: 1,
            hits,
            hits_squared: u128::from(hits).pow(2),
            lost,
            filled: ones.is_some().into(),
            ones: ones.unwrap_or(0).into(),
            estimated: estimate.is_some().into(),
            fill_ratio: estimate.map_or(0, |rate| (rate / cell.theory * FILL_UNIT) as u128),
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.trials += other.trials;
        self.hits += other.hits;
        self.hits_squared += other.hits_squared;
        self.lost += other.lost;
        self.filled += other.filled;
        self.ones += other.ones;
        self.estimated += other.estimated;
        self.fill_ratio = self.fill_ratio.saturating_add(other.fill_ratio);
    }

    pub(crate) fn row(&self, cell: &Cell, confidence: Confidence) -> Row {
        let (setup, formula, info) = (&cell.setup, cell.formula, cell.setup.backend.info());
        let (trials, queries) = (self.trials, self.trials * cell.sampling.queries);
        let counts = Counts {
            trials,
            queries_per_trial: cell.sampling.queries,
            hits: self.hits,
            hits_squared: self.hits_squared,
        };
        let interval = confidence.interval(counts, cell.theory, cell.variance);
        let is_exact = cell.theory == 0.0 && self.hits == 0;
        let verdict = match self.lost {
            1.. => Verdict::Broken,
            0 if is_exact => Verdict::Matches,
            0 => interval.verdict(cell.theory),
        };
        let fpr = self.hits as f64 / queries as f64;
        let held = setup.held();
        let hash_bits =
            setup.digest_hash().filter(|_| setup.hash_name().is_some()).map(|hash| hash.bits);
        let enough_queries = 4.0 * confidence.hits_for_tolerance() / cell.theory;
        Row {
            backend: info.name.into(),
            hash: setup.hash_name(),
            keys: setup.keys.name.clone(),
            n: setup.n,
            m: cell.shape.m,
            k: cell.shape.k,
            trials,
            queries,
            false_positives: self.hits,
            false_negatives: self.lost,
            fpr,
            fpr_low: interval.low,
            fpr_high: interval.high,
            theory_fpr: cell.theory,
            textbook_fpr: formula
                .model
                .is_bloom()
                .then(|| Formula { model: Model::Textbook, ..formula }.rate(held)),
            ratio: (cell.theory > 0.0).then(|| fpr / cell.theory),
            fill: (self.filled == trials)
                .then(|| self.ones as f64 / trials as f64 / formula.m as f64),
            verdict,
            target_fpr: setup.target(),
            target_met: setup
                .target()
                .map(|target| if is_exact { TargetMet::Yes } else { interval.meets(target) }),
            deleted: setup.delete,
            fnr: self.lost as f64 / (trials * (setup.n - setup.deleted())).max(1) as f64,
            theory_fnr: setup.delete.and_then(|deleted| match info.erasing {
                Erasing::ClearsBits => theory::lost_by_clearing(formula, deleted),
                _ => Some(0.0),
            }),
            bits_per_key: cell.shape.m as f64 / setup.n as f64,
            asked_m: setup
                .size
                .and_then(|size| if let Size::Bits(bits) = size { Some(bits) } else { None }),
            asked_bits_per_key: setup
                .size
                .and_then(|size| if let Size::BitsPerKey(bits) = size { Some(bits) } else { None }),
            asked_k: setup.k,
            capacity: setup.capacity,
            model: formula.model.name().into(),
            hash_bits,
            narrow_hash_fpr: hash_bits
                .filter(|&bits| bits < 64)
                .map(|bits| theory::with_hash_floor(cell.theory, held, bits.into())),
            fill_fpr: (self.estimated == trials && self.fill_ratio < u128::MAX)
                .then(|| self.fill_ratio as f64 / FILL_UNIT / trials as f64 * cell.theory),
            queries_needed: Some(libm::ceil(enough_queries)).filter(|&needed| {
                verdict == Verdict::Inconclusive && needed > queries as f64 && needed.is_finite()
            }),
            these_keys_only: !setup.has_fresh_trials(),
            label: setup.label.clone(),
            ..Row::default()
        }
    }
}
