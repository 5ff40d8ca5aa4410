//! Keys that a program already holds. They are taken as a typed column of a file would be.

use uuid::Uuid;

use super::collect::Collector;
use super::store::{Format, Store};
use super::value::Value;
use super::{FileProblem, ReadOptions};
use crate::{Key, KeyBuf, KeyType};

/// A column of keys in memory, repeats included.
pub struct KeyColumn {
    /// The values, in the form that [`KeyType`] gives for `key_type`.
    pub values: KeyBuf,
    /// [`KeyType::Text`], [`KeyType::Int`], [`KeyType::Uuid`] or [`KeyType::Double`].
    pub key_type: KeyType,
    /// The rows that had no value. A double that is not a number counts as one more.
    pub nulls: u64,
}

impl KeyColumn {
    pub(super) fn read(&self, options: &ReadOptions) -> Result<(Store, Format), FileProblem> {
        let keys = Collector::new(options.key_type.unwrap_or_else(|| self.own_type()), options);
        let mut keys = if self.key_type == KeyType::Text { keys.verbatim() } else { keys };
        for value in self.iter() {
            match value {
                Value::Double(number) if number.is_nan() => keys.skip()?,
                value => keys.push_value(value, 1)?,
            }
        }
        (0..self.nulls).try_for_each(|_| keys.skip())?;
        Ok((keys.finish()?, Format::Memory))
    }

    /// A data frame turns a column of integers into doubles as soon as it has a gap.
    fn own_type(&self) -> KeyType {
        let is_gap = |value: Value| matches!(value, Value::Double(number) if number.is_nan());
        let is_whole = |value: Value| matches!(value, Value::Double(it) if it.fract() == 0.0);
        let were_integers = self.key_type == KeyType::Double
            && self.iter().all(|value| is_gap(value) || is_whole(value))
            && (self.nulls > 0 || self.iter().any(is_gap));
        if were_integers { KeyType::Int } else { self.key_type }
    }

    fn iter(&self) -> impl Iterator<Item = Value<'_>> {
        self.values.keys().iter().map(|key| match (key, self.key_type) {
            (Key::Unsigned(bits), KeyType::Double) => Value::Double(f64::from_bits(bits)),
            (Key::Bytes(bytes), KeyType::Uuid) => {
                Uuid::from_slice(bytes).map_or(Value::Plain(key), Value::Uuid)
            }
            _ => Value::Plain(key),
        })
    }
}
