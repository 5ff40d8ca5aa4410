//! Picking and ranking that keep the order of the rows, so that output is deterministic.

use std::hash::Hash;

use itertools::Itertools;

/// Each value once, in order of first appearance.
pub fn distinct<T: Hash + Eq + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().unique().collect()
}

/// The rows that pass a test.
pub fn select<'a, T>(rows: &[&'a T], keep: impl Fn(&T) -> bool) -> Vec<&'a T> {
    rows.iter().copied().filter(|row| keep(row)).collect()
}

/// The first row with the lowest score. Scores that are not numbers rank last.
pub fn lowest<'a, T>(rows: &[&'a T], score: impl Fn(&T) -> f64) -> Option<&'a T> {
    let rank = |row: &T| score(row).min(f64::INFINITY);
    rows.iter().copied().min_by(|a, b| rank(a).total_cmp(&rank(b)))
}

/// The first row with the highest score.
pub fn highest<'a, T>(rows: &[&'a T], score: impl Fn(&T) -> f64) -> Option<&'a T> {
    lowest(rows, |row| -score(row))
}

/// The lowest and highest of some numbers.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    values.into_iter().map(|x| (x, x)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
