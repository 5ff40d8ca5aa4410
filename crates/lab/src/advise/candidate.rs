//! A recommended filter, and what to expect of it in use.

use bloomlab_filters::{Erasing, Sizes};
use bloomlab_results::Row;
use bloomlab_theory::{Formula, Model, Size, first_where, wrongly_dropped};
use serde::Serialize;

use super::settings::{Setting, expected_rate};
use super::{Goal, Needs};
use crate::plan::Setup;

/// One filter that suits the need.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Candidate {
    /// Sizes and theory at the full n; counts and verdict from the check.
    #[serde(flatten)]
    pub row: Row,
    /// Memory at the full n.
    pub bytes: u64,
    /// Theory with the hash's width, index limits and double hashing allowed for.
    pub expected_fpr: f64,
    /// The keys in the filter that was measured and timed.
    pub measured_n: u64,
    /// The rate to give a system that is configured by one.
    pub ask_fpr: Option<f64>,
    /// The bits per key to give a system that is configured by them.
    pub ask_bits_per_key: Option<f64>,
    /// The expected rate with twice the planned keys.
    pub fpr_at_twice_n: Option<f64>,
    /// The first n at which the expected rate is above the target.
    pub target_lost_at_n: Option<u64>,
    /// New keys that test present while the filter fills, and that a de-duplicator would drop.
    pub dropped_while_filling: Option<u64>,
    /// Lookups of absent keys that get past the filter each second.
    pub false_positives_per_second: Option<f64>,
    /// Nanoseconds for each absent key in a batch lookup.
    pub ns_per_key: f64,
    /// Whether no other candidate looks up faster.
    pub fastest: bool,
}

impl Candidate {
    /// `excess` is what the check measured beyond what was expected of it.
    pub(super) fn new(
        needs: &Needs,
        setup: &Setup,
        Setting { size, shape }: Setting,
        check: Row,
        excess: f64,
    ) -> Self {
        let (n, info, formula) = (needs.n, setup.backend.info(), setup.backend.formula(shape));
        let rate = |n| expected_rate(setup, shape, n);
        let expected_fpr = (rate(n) + excess).min(1.0);
        let target = if let Goal::Rate(target) = needs.goal { Some(target) } else { None };
        let can_grow = formula.model.is_bloom() || info.erasing == Erasing::Safe;
        let asked = size.filter(|_| info.sizes != Sizes::Any);
        Self {
            bytes: shape.m.div_ceil(8),
            expected_fpr,
            measured_n: check.n,
            ask_fpr: asked
                .and_then(|size| if let Size::Rate(rate) = size { Some(rate) } else { None }),
            ask_bits_per_key: asked
                .and_then(|size| if let Size::BitsPerKey(bits) = size { Some(bits) } else { None }),
            fpr_at_twice_n: can_grow.then(|| (rate(2 * n) + excess).min(1.0)),
            target_lost_at_n: target.filter(|_| can_grow).and_then(|target| {
                first_where(n + 1, u64::MAX >> 8, |n| rate(n) + excess > target)
            }),
            dropped_while_filling: can_grow.then(|| {
                wrongly_dropped(n, |held| rate(held) + excess * held as f64 / n as f64).round()
                    as u64
            }),
            false_positives_per_second: needs
                .queries_per_second
                .map(|queries| queries * expected_fpr),
            row: Row {
                n,
                m: shape.m,
                k: shape.k,
                bits_per_key: shape.m as f64 / n as f64,
                // A rate too small for a float is still not "no errors".
                theory_fpr: formula.rate(n).max(check.theory_fpr.min(f64::MIN_POSITIVE)),
                textbook_fpr: formula
                    .model
                    .is_bloom()
                    .then(|| Formula { model: Model::Textbook, ..formula }.rate(n)),
                narrow_hash_fpr: check.narrow_hash_fpr.map(|_| rate(n)),
                asked_m: None,
                asked_bits_per_key: None,
                asked_k: setup.k,
                ..check
            },
            ..Self::default()
        }
    }
}
