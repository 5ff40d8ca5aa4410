//! The settings that separate failing rows from passing ones.

use std::collections::HashSet;

use bloomlab_results::{Axis, AxisValue, Row};
use itertools::Itertools;

use super::outcome::Outcome;
use crate::axes::split;
use crate::group::{distinct, extent, select};
use crate::prose;

/// A reader can hold this many conditions in mind.
const MOST_CONDITIONS: usize = 2;

/// How mixed failures and passes remain when the rows are split by an axis (Gini's measure).
pub fn impurity(rows: &[&Row], axis: Axis) -> f64 {
    let mixture = |group: &Vec<&Row>| {
        let failing = select(group, |row| Outcome::of(row).is_fault()).len();
        (failing * (group.len() - failing)) as f64 / group.len() as f64
    };
    split(rows, &[axis]).iter().map(mixture).sum()
}

/// The values that some rows have on an axis: the range of its numbers, or the set of its names.
pub struct Condition<'a> {
    pub axis: Axis,
    values: HashSet<Option<AxisValue<'a>>>,
    range: Option<(f64, f64)>,
}

impl<'a> Condition<'a> {
    fn of(axis: Axis, rows: &[&'a Row]) -> Self {
        let range = extent(rows.iter().filter_map(|row| number(row, axis)));
        Self { axis, values: rows.iter().map(|row| row.asked.get(axis)).collect(), range }
    }

    pub fn is_range(&self) -> bool {
        self.range.is_some()
    }

    pub fn holds(&self, row: &'a Row) -> bool {
        match (self.range, number(row, self.axis)) {
            (Some((low, high)), Some(x)) => (low..=high).contains(&x),
            _ => self.values.contains(&row.asked.get(self.axis)),
        }
    }

    /// In words, the values outside it that the rows have. Nothing is said of a gap between them.
    pub fn outside(&self, rows: &[&'a Row]) -> Option<String> {
        let is_below = |row: &&Row| number(row, self.axis) < self.range.map(|(low, _)| low);
        let (below, above): (Vec<_>, Vec<_>) =
            select(rows, |row| row.asked.get(self.axis).is_some())
                .into_iter()
                .filter(|row| !self.holds(row))
                .partition(is_below);
        let sides = [below, above].into_iter().filter_map(|side| words(self.axis, &side));
        Some(sides.into_iter().join(" and ")).filter(|words| !words.is_empty())
    }
}

/// What all the failing rows have in common that sets them apart from the most passing ones.
pub fn blame<'a>(failing: &[&'a Row], passing: &[&'a Row], axes: &[Axis]) -> Vec<Condition<'a>> {
    let mut unexplained = passing.to_vec();
    let mut blamed = Vec::new();
    while blamed.len() < MOST_CONDITIONS {
        let left = |condition: &Condition<'a>| {
            unexplained.iter().filter(|row| condition.holds(row)).count()
        };
        // An axis that only some of the failing rows have cannot describe them all.
        let shared =
            axes.iter().filter(|&&axis| failing.iter().all(|row| row.asked.get(axis).is_some()));
        let best = shared.map(|&axis| Condition::of(axis, failing)).min_by_key(left);
        let Some(best) = best.filter(|best| left(best) < unexplained.len()) else { break };
        unexplained.retain(|row| best.holds(row));
        blamed.push(best);
    }
    blamed
}

/// "on url and cjk keys" or "at 2M to 20M keys": the values that the rows have on an axis.
pub fn words(axis: Axis, rows: &[&Row]) -> Option<String> {
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| number(a, axis).unwrap_or(0.0).total_cmp(&number(b, axis).unwrap_or(0.0)));
    let shown = distinct(rows.iter().filter_map(|row| Some(axis.show(row.asked.get(axis)?))));
    let values = match &shown[..] {
        [] => return None,
        [low, _, .., high] if number(rows[0], axis).is_some() => format!("{low} to {high}"),
        _ => prose::list(shown),
    };
    Some(match axis {
        Axis::N if values == "1" => "at 1 key".into(),
        Axis::N => format!("at {values} keys"),
        Axis::Keys => format!("on {values} keys"),
        Axis::Backend => format!("in {values}"),
        Axis::Fpr => format!("when asked for {values}"),
        Axis::Load => format!("at {values} times the planned keys"),
        Axis::KeyType => format!("with keys as {values}"),
        _ => format!("with {}", axis.spec().phrase.replacen("{}", &values, 1)),
    })
}

fn number(row: &Row, axis: Axis) -> Option<f64> {
    match row.asked.get(axis)? {
        AxisValue::Text(_) => None,
        AxisValue::Count(count) => Some(count as f64),
        AxisValue::Real(number) => Some(number),
    }
}
