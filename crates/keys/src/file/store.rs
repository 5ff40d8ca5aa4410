//! How a file's distinct keys are held.
//!
//! Integers are held as integers whatever their key type, and are given that type a batch at a
//! time. So one copy serves every type.

use uuid::Uuid;

use super::FileProblem;
use super::value::Value;
use crate::key_type::MAX_EXACT_DOUBLE;
use crate::{Key, KeyBuf, KeyType, Keys};

/// What reading a file found. It has `read - repeated` distinct keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadCounts {
    /// Keys read, repeats included and blanks not.
    pub read: u64,
    /// Keys that equalled an earlier one.
    pub repeated: u64,
    /// Blank lines or cells, nulls, repeats of a table's header, and a last row of totals.
    pub dropped: u64,
}

/// Where keys were read from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Text {
        skipped_header: bool,
    },
    #[cfg(feature = "parquet")]
    Parquet {
        has_filter: bool,
    },
    Memory,
}

pub(super) struct Store {
    /// Integers, or else the keys as they reach a filter.
    pub(super) values: KeyBuf,
    pub(super) are_integers: bool,
    pub(super) key_type: KeyType,
    /// On how many lines each key stands, if that was asked and some key repeats.
    pub(super) repeats: Option<Vec<u32>>,
    pub(super) counts: ReadCounts,
}

impl Store {
    pub(super) fn iter(&self) -> impl Iterator<Item = Value<'_>> {
        self.values.keys().iter().map(|key| match (key, self.key_type) {
            (Key::Unsigned(bits), _) if !self.are_integers => Value::Double(f64::from_bits(bits)),
            (Key::Bytes(bytes), KeyType::Uuid) => {
                Value::Uuid(Uuid::from_slice(bytes).expect("16 bytes"))
            }
            _ => Value::Plain(key),
        })
    }

    /// The least and greatest key, if keys are integers.
    pub(super) fn int_bounds(&self) -> Option<(i128, i128)> {
        fn bounds<T: Copy + Ord + Into<i128>>(values: &[T]) -> Option<(i128, i128)> {
            let (&min, &max) = values.iter().min().zip(values.iter().max())?;
            Some((min.into(), max.into()))
        }
        match self.values.keys() {
            Keys::Unsigned(values) if self.are_integers => bounds(values),
            Keys::Signed(values) => bounds(values),
            _ => None,
        }
    }
}

/// Refuses a type in which some integers from `least` to `greatest` would be alike.
pub(super) fn check_range(
    (least, greatest): (i128, i128),
    key_type: KeyType,
) -> Result<(), FileProblem> {
    let within = |min: i128, max: i128| min <= least && greatest <= max;
    let fits = match key_type {
        KeyType::Text | KeyType::Int | KeyType::IntBe => true,
        KeyType::Int32 => within(0, u32::MAX.into()) || within(i32::MIN.into(), i32::MAX.into()),
        KeyType::Double => within(-i128::from(MAX_EXACT_DOUBLE), MAX_EXACT_DOUBLE.into()),
        KeyType::Uuid => false,
    };
    if fits {
        Ok(())
    } else {
        Err(FileProblem::OutOfRange { range: format!("from {least} to {greatest}"), key_type })
    }
}
