//! A row's value on an axis, and its words.

use std::hash::{Hash, Hasher};

use bloomlab_notation::show;

use crate::axis::{Axis, Kind};

impl Axis {
    /// A value in words that need no heading, such as "10 bits per key".
    pub fn describe(self, value: AxisValue) -> String {
        self.spec().phrase.replacen("{}", &self.show(value), 1)
    }

    /// A value alone, for use under a heading.
    pub fn show(self, value: AxisValue) -> String {
        match value {
            AxisValue::Text(text) => text.into(),
            AxisValue::Count(count) => show::setting(count),
            AxisValue::Real(rate) if self.spec().kind == Kind::Rate => show::round_rate(rate),
            AxisValue::Real(number) => show::number(number),
        }
    }
}

/// A row's value on some axis. It can be a key in a map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AxisValue<'a> {
    /// A name.
    Text(&'a str),
    /// A whole number.
    Count(u64),
    /// Any other number.
    Real(f64),
}

impl Eq for AxisValue<'_> {}

impl Hash for AxisValue<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Text(text) => text.hash(state),
            Self::Count(count) => count.hash(state),
            Self::Real(number) => number.to_bits().hash(state),
        }
    }
}
