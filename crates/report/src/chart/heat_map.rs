//! Heat maps of the measured rate over the target, or else over theory.

use bloomlab_results::{Axis, Row};

use super::arrange::name;
use super::measure::has_targets;
use super::model::{Heat, HeatMap, number};
use crate::axes::{self, split};
use crate::findings::Outcome;
use crate::{format, rates};

/// Columns that leave room for a number in each cell.
pub const MAX_COLUMNS: usize = 12;

/// Columns that leave room for a heading of several settings.
pub const WORDY_COLUMNS: usize = 8;

/// One map of `rows`, which are among those of `table`.
pub fn chart(across: &[Axis], down: &[Axis], rows: &[&Row], table: &[Row]) -> HeatMap {
    let down = if down.is_empty() { &[Axis::Backend] } else { down };
    let by_target = has_targets(rows);
    let heat = |row: &Row| {
        let reference = row.asked.fpr.filter(|_| by_target).unwrap_or(row.theory.fpr);
        let text = format::multiple(row, reference).map_or("0".into(), |times| times + "×");
        let excess = rates::cited(row) / reference;
        Heat { outcome: Outcome::of(row), excess, text, row: number(table, row) }
    };
    let columns: Vec<&Row> = split(rows, across).iter().map(|column| column[0]).collect();
    let line = |line: Vec<&Row>| {
        // If a setting was measured twice, a failure is not hidden behind a pass.
        let cell = |column: &&Row| {
            let here =
                line.iter().filter(|row| axes::values(row, across) == axes::values(column, across));
            here.max_by_key(|row| Outcome::of(row)).map(|row| heat(row))
        };
        (name(line[0], down), columns.iter().map(cell).collect())
    };
    let heading = |row: &&Row| match across {
        [axis] => axes::short(row, *axis).unwrap_or("default".into()),
        _ => name(row, across),
    };
    HeatMap {
        meaning: if by_target { "Measured rate / target:" } else { "Measured rate / theory:" },
        columns: columns.iter().map(heading).collect(),
        rows: split(rows, down).into_iter().map(line).collect(),
    }
}
