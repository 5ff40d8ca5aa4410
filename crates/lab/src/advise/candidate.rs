//! A recommended filter, and what to expect of it in use.

use bloomlab_filters::Sizes;
use bloomlab_harness::Cell;
use bloomlab_results::{Asked, Built, Predicted, Row, record};
use bloomlab_theory::{
    Formula, Model, Size, UNLUCKY_Z, first_where, unlucky_share, wrongly_dropped,
};
use serde::{Serialize, Serializer};

use super::needs::{MAX_ADVISED, Needs};
use super::sizing::Sized;

/// One filter that suits the need.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    /// The filter to ask for.
    pub asked: Asked,
    /// What that gives at the full n.
    pub built: Built,
    /// What to expect of it, with any excess that was measured.
    pub theory: Predicted,
    /// The measurement that checked it. Its target is judged as carried to the full n.
    pub check: Row,
    /// What follows for its owner.
    pub outlook: Outlook,
}

/// What to expect of a candidate in use.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outlook {
    /// Memory at the full n.
    pub bytes: u64,
    /// The keys in the filter that was measured and timed.
    pub measured_n: u64,
    /// The rate to give a filter that is configured by one.
    pub ask_fpr: Option<f64>,
    /// The bits per key to give a filter that is configured by them.
    pub ask_bits_per_key: Option<f64>,
    /// The expected rate with twice the planned keys, if it takes them.
    pub fpr_at_twice_n: Option<f64>,
    /// The first n at which the expected rate is above the target, or keys are refused.
    pub target_lost_at_n: Option<u64>,
    /// New keys that test present while the filter fills, and that a de-duplicator would drop.
    pub dropped_while_filling: Option<u64>,
    /// Lookups of absent keys that get past the filter each second.
    pub false_positives_per_second: Option<f64>,
    /// Nanoseconds for each absent key in a batch lookup.
    pub ns_per_key: f64,
    /// Whether a timing at a realistic size sets it apart from all the others.
    pub fastest: bool,
    /// The lookups that get past the unluckiest filter in a thousand each second.
    pub false_positives_per_second_high: Option<f64>,
    /// Memory and rate at the least n, if the count is a range.
    pub bytes_at_least_n: Option<u64>,
    /// See [`Self::bytes_at_least_n`].
    pub fpr_at_least_n: Option<f64>,
    /// For a filter that grows, the n from which it is larger than the smallest that does not.
    pub larger_from_n: Option<u64>,
    /// What it cannot do that a Bloom filter can.
    pub gives_up: Option<&'static str>,
    /// What the model of a real system assumes.
    pub assumes: Option<String>,
    /// What to give that system, ready to paste.
    pub options: Option<String>,
}

impl Candidate {
    /// `excess` is what the checks measured beyond what was expected of them.
    pub(super) fn new(needs: &Needs, sized: &Sized, cell: &Cell, check: Row, excess: f64) -> Self {
        let Sized { setup, design, rate, memory } = sized;
        let (n, info) = (needs.n, setup.info());
        let rate_at = |held: u64| {
            (design.rate(held).expected + excess * (held as f64 / n as f64).min(1.0)).min(1.0)
        };
        let (expected_fpr, room) = (rate_at(n), design.room().unwrap_or(u64::MAX));
        let takes_more = !info.is_static && design.keys_per_filter().is_none();
        let unlucky = match cell.population.repeats() {
            Some(repeats) => {
                unlucky_share(repeats, expected_fpr).max(check.counted.traffic_fpr.unwrap_or(0.0))
            }
            None => (expected_fpr * (1.0 + UNLUCKY_Z * design.variance(n).sqrt())).min(1.0),
        };
        // There is only one such filter, and it was the one measured.
        let is_the_filter = check.judged.these_keys_only && check.asked.n == n;
        let mean = check.counted.traffic_fpr.filter(|_| is_the_filter).unwrap_or(expected_fpr);
        let own_size = setup.asked.size().filter(|_| info.sizes != Sizes::Any);
        let outlook = Outlook {
            bytes: memory.div_ceil(8),
            measured_n: check.asked.n,
            ask_fpr: if let Some(Size::Rate(rate)) = own_size { Some(rate) } else { None },
            ask_bits_per_key: if let Some(Size::BitsPerKey(bits)) = own_size {
                Some(bits)
            } else {
                None
            },
            fpr_at_twice_n: (!info.is_static && 2 * n <= room).then(|| rate_at(2 * n)),
            target_lost_at_n: needs.target().filter(|_| takes_more).and_then(|target| {
                first_where(n + 1, 1000 * MAX_ADVISED, |n| n > room || rate_at(n) > target)
            }),
            dropped_while_filling: takes_more.then(|| wrongly_dropped(n, rate_at).round() as u64),
            false_positives_per_second: needs.queries_per_second.map(|queries| queries * mean),
            false_positives_per_second_high: needs
                .queries_per_second
                .map(|queries| queries * unlucky),
            bytes_at_least_n: needs.least_n.map(|least| design.memory(least).div_ceil(8)),
            fpr_at_least_n: needs.least_n.map(rate_at),
            gives_up: info.gives_up,
            assumes: setup.chosen.note().assumes,
            options: info.system.map(|system| (system.options)(&setup.order())),
            ..Outlook::default()
        };
        let bloom = design.formula(n).filter(|formula| formula.model.is_bloom());
        Self {
            asked: Asked { fpr: needs.target(), ..setup.asked.clone().with_size(None) },
            built: Built {
                m: *memory,
                k: design.k(n),
                bits_per_key: *memory as f64 / n as f64,
                ..check.built.clone()
            },
            theory: Predicted {
                // A rate too small for a float is still not "no errors".
                fpr: rate.ideal.max(check.theory.fpr.min(f64::MIN_POSITIVE)),
                expected_fpr,
                textbook_fpr: bloom
                    .map(|formula| Formula { model: Model::Textbook, ..formula }.rate(n)),
                narrow_hash_fpr: check.theory.narrow_hash_fpr.map(|_| rate.least),
                ..check.theory.clone()
            },
            check,
            outlook,
        }
    }

    /// Its backend, with its hash if others have the same backend.
    pub fn name(&self, among: &[Self]) -> String {
        let differs =
            |other: &&Self| other.asked.backend == self.asked.backend && other.asked != self.asked;
        let twins = || among.iter().filter(differs);
        let hash = self
            .asked
            .hash
            .as_ref()
            .filter(|_| twins().any(|twin| twin.asked.hash != self.asked.hash));
        let mut name =
            self.asked.backend.clone() + &hash.map_or(String::new(), |hash| format!(" + {hash}"));
        if twins().any(|twin| twin.asked.keys != self.asked.keys) {
            name += &format!(" on {}", self.asked.keys);
        }
        if twins().any(|twin| twin.asked.key_type != self.asked.key_type) {
            name += &format!(" as {}", self.asked.key_type);
        }
        name
    }
}

/// Flat, it has the columns of a measurement and then its own.
impl Serialize for Candidate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { asked, built, theory, check, outlook } = self.clone();
        let mut flat = record(&Row { asked, built, theory, ..check });
        flat.extend(record(&outlook));
        flat.serialize(serializer)
    }
}
