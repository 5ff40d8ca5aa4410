//! Rates that stand together, on an axis or in a column, and so share one style.

use bloomlab_results::Row;

use crate::format;

/// Below this a percentage has too many zeros to count.
const LEAST_PERCENTAGE: f64 = 0.9999e-8;

/// A way to write a rate.
pub type Show = fn(f64) -> String;

/// Percentages if all of the rates allow it, and otherwise powers of ten.
pub fn style(rates: impl IntoIterator<Item = f64>) -> Show {
    if rates.into_iter().any(|p| p > 0.0 && p < LEAST_PERCENTAGE) {
        |p| if p > 0.0 && p.is_finite() { format!("{p:.2e}") } else { format::ratio(p) }
    } else {
        percentage
    }
}

/// Three digits, with as many zeros before them as it takes.
fn percentage(p: f64) -> String {
    let digits = format::ratio(p * 100.0);
    match digits.split_once("e-").and_then(|(_, exponent)| exponent.parse::<usize>().ok()) {
        Some(exponent) => format!("{:.*}%", exponent + 2, p * 100.0),
        None => digits + "%",
    }
}

/// A written rate without the zeros that end its fraction, for ticks and settings.
pub fn trimmed(rate: &str) -> String {
    let (digits, suffix) = rate.split_at(rate.find(['e', '%']).unwrap_or(rate.len()));
    match digits.contains('.') {
        true => format!("{}{suffix}", digits.trim_end_matches('0').trim_end_matches('.')),
        false => rate.into(),
    }
}

/// The number that stands for a row's rate: with no hits, its upper bound.
pub fn cited(row: &Row) -> f64 {
    if format::is_upper_bound(row) { row.judged.fpr_high } else { row.counted.fpr }
}

/// The row's rate, or its upper bound, in a given style.
pub fn measured(row: &Row, show: Show) -> String {
    match format::is_upper_bound(row) {
        true => format!("< {}", show(format::round_up(row.judged.fpr_high))),
        false => show(row.counted.fpr),
    }
}
