//! Rows by the settings that were asked for, and not by the m and k that were built, which vary by
//! rounding.

use std::sync::LazyLock;

use bloomlab_results::{Axis, AxisValue, Row, group_by};
use itertools::Itertools;

/// The three ways to ask for a size.
pub const SIZES: [Axis; 3] = [Axis::BitsPerKey, Axis::Fpr, Axis::M];

/// Every axis that rows record, best suited to telling series apart first.
static ALL: LazyLock<Vec<Axis>> = LazyLock::new(|| {
    use Axis::*;
    let first = [Backend, Hash, Label, Keys, KeyType, Absent, BitsPerKey, Fpr, M, K, Capacity];
    let recorded = Axis::settable().filter(|axis| axis.spec().column.is_some());
    first.into_iter().chain(recorded).unique().collect()
});

/// Every axis that rows record, but the given ones.
pub fn except(left_out: &[Axis]) -> Vec<Axis> {
    ALL.iter().copied().filter(|axis| !left_out.contains(axis)).collect()
}

/// The setting that varies along a chart's axis.
pub fn behind(axis: Axis) -> Axis {
    if axis == Axis::Load { Axis::N } else { axis }
}

/// The row's settings, for use as a key.
pub fn values<'a>(row: &'a Row, axes: &[Axis]) -> Vec<Option<AxisValue<'a>>> {
    axes.iter().map(|&axis| row.asked.get(axis)).collect()
}

/// The rows that agree in all the given settings.
pub fn split<'a>(rows: &[&'a Row], axes: &[Axis]) -> Vec<Vec<&'a Row>> {
    group_by(rows.iter().copied(), |row| values(row, axes))
}

/// Whether the rows differ in a setting.
pub fn varies(axis: Axis, rows: &[&Row]) -> bool {
    !rows.iter().map(|row| row.asked.get(axis)).all_equal()
}

/// Whether the settings in `others` decide this one, as a backend can decide its hash.
pub fn follows(axis: Axis, others: &[Axis], rows: &[&Row]) -> bool {
    split(rows, others).iter().all(|group| !varies(axis, group))
}

/// One setting in words that need no heading, such as "10 bits per key".
pub fn phrase(row: &Row, axis: Axis) -> Option<String> {
    row.asked.get(axis).map(|value| axis.describe(value))
}

/// As [`phrase`], but a name stands bare, for use under a heading.
pub fn short(row: &Row, axis: Axis) -> Option<String> {
    match row.asked.get(axis)? {
        AxisValue::Text(text) => Some(text.into()),
        value => Some(axis.describe(value)),
    }
}

/// The row's settings in words, joined by commas.
pub fn describe(row: &Row, axes: &[Axis]) -> String {
    axes.iter().filter_map(|&axis| phrase(row, axis)).join(", ")
}

/// Those of `axes` that it takes to tell the rows apart. What comes with the backend or the keys
/// goes without saying.
pub fn telling(rows: &[&Row], axes: &[Axis]) -> Vec<Axis> {
    use Axis::*;
    let has = |axis: &Axis| axes.contains(axis) && varies(*axis, rows);
    let comes_with = |axis: Axis, others: &[Axis]| {
        follows(axis, &others.iter().copied().filter(has).collect_vec(), rows)
    };
    let implied = |axis: Axis| match axis {
        // A backend may need one hash for text and another for integers.
        Hash => has(&Backend) && comes_with(Hash, &[Backend, Keys]),
        Keys => comes_with(Keys, &[Backend]),
        KeyType | Absent => comes_with(axis, &[Backend, Keys, Hash]),
        _ => false,
    };
    axes.iter().copied().filter(|axis| has(axis) && !implied(*axis)).collect()
}

/// Members as a multiple of the number that the filter was sized for.
pub fn load(row: &Row) -> f64 {
    row.asked.n as f64 / row.asked.capacity.unwrap_or(row.asked.n) as f64
}
