//! The settings of a cell as they were asked for.
//!
//! Rows are grouped by these and not by the m and k that were built, which vary by rounding.

use bloomlab_results::{Axis, Row};

use crate::format;
use crate::group::group_by;

/// One setting of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facet {
    Backend,
    Hash,
    Label,
    Keys,
    BitsPerKey,
    Fpr,
    M,
    K,
    Capacity,
    N,
    Delete,
}

/// A setting in a form that can be compared and hashed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    Text(&'a str),
    /// A count, or the bits of a float.
    Number(u64),
}

impl Facet {
    /// Every facet, best suited to telling series apart first.
    pub const ALL: [Self; 11] = [
        Self::Backend,
        Self::Hash,
        Self::Label,
        Self::Keys,
        Self::BitsPerKey,
        Self::Fpr,
        Self::M,
        Self::K,
        Self::Capacity,
        Self::N,
        Self::Delete,
    ];

    /// The three ways to ask for a size.
    pub const SIZES: [Self; 3] = [Self::BitsPerKey, Self::Fpr, Self::M];

    /// The setting behind a chart's axis.
    pub fn of(axis: Axis) -> Self {
        match axis {
            Axis::Label => Self::Label,
            Axis::Backend => Self::Backend,
            Axis::Hash => Self::Hash,
            Axis::Keys => Self::Keys,
            Axis::N | Axis::Load => Self::N,
            Axis::M => Self::M,
            Axis::BitsPerKey => Self::BitsPerKey,
            Axis::Fpr => Self::Fpr,
            Axis::K => Self::K,
            Axis::Delete => Self::Delete,
        }
    }

    /// All facets but the given ones.
    pub fn except(left_out: &[Self]) -> Vec<Self> {
        Self::ALL.into_iter().filter(|facet| !left_out.contains(facet)).collect()
    }

    /// The row's setting, if it has one.
    pub fn value(self, row: &Row) -> Option<Value<'_>> {
        let float = |x: f64| Value::Number(x.to_bits());
        match self {
            Self::Backend => Some(Value::Text(&row.backend)),
            Self::Hash => row.hash.as_deref().map(Value::Text),
            Self::Label => row.label.as_deref().map(Value::Text),
            Self::Keys => Some(Value::Text(&row.keys)),
            Self::BitsPerKey => row.asked_bits_per_key.map(float),
            Self::Fpr => row.target_fpr.map(float),
            Self::M => row.asked_m.map(Value::Number),
            Self::K => row.asked_k.map(|k| Value::Number(k.into())),
            Self::Capacity => row.capacity.map(Value::Number),
            Self::N => Some(Value::Number(row.n)),
            Self::Delete => row.deleted.map(Value::Number),
        }
    }

    /// The row's setting in words that need no heading, such as "10 bits per key".
    pub fn describe(self, row: &Row) -> Option<String> {
        let number = match self.value(row)? {
            Value::Text(text) if self == Self::Keys => return Some(format!("{text} keys")),
            Value::Text(text) => return Some(text.into()),
            Value::Number(number) => number,
        };
        let count = format::setting(number);
        Some(match self {
            Self::BitsPerKey => format!("{} bits per key", format::number(f64::from_bits(number))),
            Self::Fpr => format!("target {}", format::round_rate(f64::from_bits(number))),
            Self::M => format!("m = {count}"),
            Self::K => format!("k = {count}"),
            Self::Capacity => format!("sized for {count}"),
            Self::Delete => format!("{count} deleted"),
            _ => format!("n = {count}"),
        })
    }

    /// As [`Self::describe`], but a name stands bare, for use under a heading.
    pub fn short(self, row: &Row) -> Option<String> {
        match self.value(row)? {
            Value::Text(text) => Some(text.into()),
            Value::Number(_) => self.describe(row),
        }
    }

    /// Whether the rows differ in this setting.
    pub fn varies(self, rows: &[&Row]) -> bool {
        rows.windows(2).any(|pair| self.value(pair[0]) != self.value(pair[1]))
    }

    /// Whether the settings in `others` decide this one, as a backend can decide its hash.
    pub fn follows(self, others: &[Self], rows: &[&Row]) -> bool {
        split(rows, others).iter().all(|group| !self.varies(group))
    }
}

/// The row's settings, for use as a key.
pub fn values<'a>(row: &'a Row, facets: &[Facet]) -> Vec<Option<Value<'a>>> {
    facets.iter().map(|facet| facet.value(row)).collect()
}

/// The rows that agree in all the given settings.
pub fn split<'a>(rows: &[&'a Row], facets: &[Facet]) -> Vec<Vec<&'a Row>> {
    group_by(rows.iter().copied(), |row| values(row, facets))
}

/// The row's settings in words, joined by commas.
pub fn describe(row: &Row, facets: &[Facet]) -> String {
    facets.iter().filter_map(|facet| facet.describe(row)).collect::<Vec<_>>().join(", ")
}

/// Those of `facets` that it takes to tell the rows apart. A hash or key set that comes with the
/// backend goes without saying.
pub fn telling(rows: &[&Row], facets: &[Facet]) -> Vec<Facet> {
    let has = |facet: Facet| facets.contains(&facet) && facet.varies(rows);
    let implied = |facet: Facet| match facet {
        // A backend may need one hash for text and another for integers.
        Facet::Hash if has(Facet::Backend) && has(Facet::Keys) => {
            facet.follows(&[Facet::Backend, Facet::Keys], rows)
        }
        Facet::Hash | Facet::Keys => has(Facet::Backend) && facet.follows(&[Facet::Backend], rows),
        _ => false,
    };
    facets.iter().copied().filter(|&facet| facet.varies(rows) && !implied(facet)).collect()
}

/// Members as a multiple of the number that the filter was sized for.
pub fn load(row: &Row) -> f64 {
    row.n as f64 / row.capacity.unwrap_or(row.n) as f64
}
