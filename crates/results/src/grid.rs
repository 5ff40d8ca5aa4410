//! What can be done with any axis of a grid, by the table alone.

use itertools::Itertools;
use serde_json::Value as Json;

use crate::axis::{Axis, Grid};
use crate::row::Asked;
use crate::table::{Record, record};

impl Axis {
    /// Whether a grid can list several values of it.
    pub fn is_list(self) -> bool {
        record(&Grid::default())[self.name()].is_array()
    }
}

impl Grid {
    /// Replaces the values of an axis. They must be of its kind, and one unless it is a list.
    pub fn set(&mut self, axis: Axis, mut values: Vec<Json>) {
        let mut fields = record(self);
        let field = &mut fields[axis.name()];
        *field = if field.is_array() { values.into() } else { values.pop().unwrap_or_default() };
        *self = serde_json::from_value(fields.into()).expect("the values are of the axis's kind");
    }

    /// Each axis that is set, with its values as they would be typed.
    pub fn typed(&self) -> Vec<(Axis, Vec<String>)> {
        let text = |value: &Json| match value {
            Json::String(text) => text.clone(),
            Json::Number(number) if number.is_f64() => number.as_f64().unwrap_or(0.0).to_string(),
            other => other.to_string(),
        };
        let set = self.values().filter(|(_, values)| !values.is_empty());
        set.map(|(axis, values)| (axis, values.iter().map(text).collect())).collect()
    }

    /// Whether any of its cells removes keys.
    pub fn deletes(&self) -> bool {
        self.delete.iter().chain(&self.delete_absent).any(|&keys| keys > 0)
    }

    /// How many combinations it has.
    pub fn combination_count(&self) -> usize {
        self.choices().map(|(_, values)| values.len()).fold(1, usize::saturating_mul)
    }

    /// Every combination. The grid must have a backend, keys, a key type and an n.
    pub fn combinations(&self) -> impl Iterator<Item = Asked> + use<> {
        let (columns, choices): (Vec<_>, Vec<_>) = self.choices().unzip();
        choices.into_iter().multi_cartesian_product().map(move |values| {
            let fields: Record = columns.iter().map(|&column| column.into()).zip(values).collect();
            serde_json::from_value(fields.into()).expect("a cell's fields are those of a grid")
        })
    }

    /// Whether a row has one of the listed values, or none where none is listed, on each of these axes.
    pub fn lists(&self, asked: &Asked, is_checked: impl Fn(Axis) -> bool) -> bool {
        let fields = record(asked);
        let mut checked = self.values().filter(|&(axis, _)| is_checked(axis));
        checked.all(|(axis, values)| match axis.spec().column.map(|column| &fields[column]) {
            Some(Json::Null) => values.iter().all(|value| value == ""),
            Some(value) => values.contains(value),
            None => true,
        })
    }

    fn values(&self) -> impl Iterator<Item = (Axis, Vec<Json>)> + use<> {
        let mut fields = record(self);
        Axis::settable().map(move |axis| match fields[axis.name()].take() {
            Json::Array(values) => (axis, values),
            Json::Null | Json::Bool(false) => (axis, Vec::new()),
            value => (axis, vec![value]),
        })
    }

    /// For each column, its values without repeats, which would count one measurement twice.
    fn choices(&self) -> impl Iterator<Item = (&'static str, Vec<Json>)> + use<> {
        self.values().filter_map(|(axis, values)| {
            let distinct =
                values.into_iter().unique_by(Json::to_string).pad_using(1, |_| Json::Null);
            Some((axis.spec().column?, distinct.collect()))
        })
    }
}
