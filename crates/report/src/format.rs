//! Short forms of a row's numbers, beside those of plain ones.

pub use bloomlab_notation::show::*;
use bloomlab_results::Row;

/// The measured rate, or `< bound` if there were no hits. Only an exact set gets `0`.
pub fn measured(row: &Row) -> String {
    if is_upper_bound(row) {
        format!("< {}", rate(round_up(row.judged.fpr_high)))
    } else {
        rate(row.counted.fpr)
    }
}

/// The interval of the measured rate.
pub fn interval(row: &Row) -> String {
    if is_upper_bound(row) {
        measured(row)
    } else if row.counted.false_positives == 0 {
        "exact".into()
    } else {
        span(row.judged.fpr_low, row.judged.fpr_high, rate)
    }
}

/// Whether the row saw no hits, so that only the top of its interval means anything.
pub(crate) fn is_upper_bound(row: &Row) -> bool {
    row.counted.false_positives == 0 && row.theory.model != "exact-set"
}

/// The measured rate as a multiple of `reference`, or its upper bound. Empty if that is 0.
pub(crate) fn multiple(row: &Row, reference: f64) -> Option<String> {
    (reference > 0.0).then(|| match is_upper_bound(row) {
        true => format!("< {}", ratio(round_up(row.judged.fpr_high / reference))),
        false => ratio(row.counted.fpr / reference),
    })
}

/// The memory that a row's filter takes.
pub(crate) fn memory(row: &Row) -> String {
    match row.built.m {
        0 => "an unknown amount of memory".into(),
        m => bytes(m.div_ceil(8)),
    }
}

/// An estimated count, which may be beyond any integer.
pub(crate) fn estimate(n: f64) -> String {
    if (0.0..1e9).contains(&n) { count(round_up(n).round() as u64) } else { number(n) }
}
