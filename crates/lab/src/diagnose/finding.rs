//! What a test concludes, and the words that all tests share.

use bloomlab_notation::show::rate;
use bloomlab_results::{Diagnosed, Diagnosis, Row};

/// Fewer hits say too little about a rate.
pub(super) const FEWEST_HITS: u64 = 20;

pub(super) struct Finding {
    pub diagnosis: Diagnosis,
    /// A clause that can follow "because". Empty if there is no cause to name.
    pub reason: String,
    pub evidence: String,
    /// For someone who can change the filter's code. Its first sentence stands alone.
    pub remedy: String,
}

/// What a test concluded.
pub(super) enum Outcome {
    Found(Finding),
    Excluded,
    Unclear,
}

impl Finding {
    pub(super) fn new(
        diagnosis: Diagnosis,
        reason: impl Into<String>,
        evidence: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self { diagnosis, reason: reason.into(), evidence: evidence.into(), remedy: remedy.into() }
    }

    pub(super) fn healthy(evidence: String) -> Self {
        Self::new(Diagnosis::Healthy, "", evidence, "")
    }
}

impl From<Finding> for Diagnosed {
    /// The evidence opens with the reason, so that it can be read alone.
    fn from(Finding { diagnosis, reason, evidence, remedy }: Finding) -> Self {
        let opening = reason.split_at_checked(1);
        let opening = opening.map(|(first, rest)| format!("{}{rest}. ", first.to_uppercase()));
        let given = |text: String| Some(text).filter(|text| !text.is_empty());
        Self {
            cause: Some(diagnosis),
            evidence: Some(opening.unwrap_or_default() + &evidence),
            reason: given(reason),
            remedy: given(remedy),
        }
    }
}

/// The rate that a row is held to: its formula's, or else its target.
pub(super) fn held_to(row: &Row) -> Option<f64> {
    row.theory.rate().or(row.asked.fpr)
}

/// The keys that a row's filter was sized for.
pub(super) fn capacity(row: &Row) -> u64 {
    row.asked.capacity.unwrap_or(row.asked.n)
}

/// A row's rate, or with no hits its upper bound.
pub(super) fn rate_of(row: &Row) -> String {
    match row.counted.false_positives {
        0 => format!("below {}", rate(row.judged.fpr_high)),
        _ => rate(row.counted.fpr),
    }
}

/// A row's rate beside what it is held to.
pub(super) fn against(row: &Row) -> String {
    let reference = held_to(row).map(|reference| format!(" against {}", rate(reference)));
    rate_of(row) + &reference.unwrap_or_default()
}

/// The sentence that gives a row's interval.
pub(super) fn measured(row: &Row) -> String {
    let interval = match row.counted.false_positives {
        0 => rate_of(row),
        _ => format!("between {} and {}", rate(row.judged.fpr_low), rate(row.judged.fpr_high)),
    };
    match (row.theory.rate(), row.asked.fpr) {
        (Some(theory), _) => format!("The rate is {interval}; its formula gives {}.", rate(theory)),
        (None, Some(target)) => format!("The rate is {interval}; its target is {}.", rate(target)),
        (None, None) => format!("The rate is {interval}."),
    }
}

/// The same for a follow-up, whose interval is not that of the cell.
pub(super) fn on_random_keys(row: &Row) -> String {
    measured(row).replacen("The", "On random keys the", 1)
}
