//! A follow-up of one Bloom array, and what its rate says of that array.

use bloomlab_results::Row;
use bloomlab_theory::{Formula, Model, first_where};

#[derive(Clone)]
pub(super) struct Sample {
    pub row: Row,
    /// The formula that the row is held to.
    pub formula: Formula,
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

    /// Whether the interval holds a rate, once widened by the factor `slack`.
    pub(super) fn allows(&self, rate: f64, slack: f64) -> bool {
        (self.row.judged.fpr_low / slack..=self.row.judged.fpr_high * slack).contains(&rate)
    }

    /// Whether the formula's share of the bits is set, if the filter says.
    pub(super) fn fills_as(&self, formula: Formula) -> Option<bool> {
        Some((self.row.built.fill? / formula.fill(self.row.asked.n) - 1.0).abs() < 0.03)
    }

    /// How many bits each key would have to set at random to give this fill.
    pub(super) fn bits_set_by_a_key(&self) -> Option<f64> {
        let by_one_bit = libm::log1p(-1.0 / self.formula.m as f64) * self.row.asked.n as f64;
        Some(libm::log1p(-self.row.built.fill?) / by_one_bit).filter(|bits| bits.is_finite())
    }
}
