//! The forms in which a key can reach a filter.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

/// The greatest integer up to which a double holds them all.
pub(crate) const MAX_EXACT_DOUBLE: u64 = 1 << 53;

/// How a key reaches a filter. A hash sees different bytes for each.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum KeyType {
    /// [`Keys::Bytes`](crate::Keys::Bytes). An integer is its decimal digits.
    Text,
    /// [`Keys::Unsigned`](crate::Keys::Unsigned) or [`Keys::Signed`](crate::Keys::Signed).
    Int,
    /// [`Keys::Bytes`](crate::Keys::Bytes): 4 bytes, little-endian.
    Int32,
    /// [`Keys::Bytes`](crate::Keys::Bytes): 8 bytes, big-endian.
    IntBe,
    /// [`Keys::Bytes`](crate::Keys::Bytes): the 16 bytes of a UUID.
    Uuid,
    /// [`Keys::Unsigned`](crate::Keys::Unsigned): the bits of an IEEE 754 double.
    Double,
}

impl KeyType {
    /// The bytes in every key. `None` for text.
    pub fn width(self) -> Option<usize> {
        match self {
            KeyType::Text => None,
            KeyType::Int32 => Some(4),
            KeyType::Int | KeyType::IntBe | KeyType::Double => Some(8),
            KeyType::Uuid => Some(16),
        }
    }
}
