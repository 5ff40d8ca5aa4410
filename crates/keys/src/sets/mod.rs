//! Generated key sets. Each is a fixed one-to-one function from an index to a key.

mod cjk;
mod email;
mod prefixed;
mod random;
mod sequential;
mod snowflake;
mod strided;
mod url;
mod uuid;

use std::fmt;

use bloomlab_simd::SimdLevel;

use crate::key_type::MAX_EXACT_DOUBLE;
use crate::{KeyBuf, KeyError, KeyType, write};

/// Every key set, in the order they are listed.
const REGISTRY: &[&dyn Generator] = &[
    &random::RandomU64,
    &sequential::Sequential,
    &strided::Strided,
    &snowflake::Snowflake,
    &url::Url,
    &email::Email,
    &uuid::Uuid,
    &prefixed::Prefixed,
    &cjk::Cjk,
];

/// Indices have this many bits, unless a set has fewer keys.
const WINDOW_BITS: u32 = 40;
const WINDOW: u64 = 1 << WINDOW_BITS;

/// How a generator is asked to write its keys.
#[derive(Clone, Copy)]
struct Request {
    parameter: u64,
    key_type: KeyType,
    level: SimdLevel,
}

/// What a key set defines. `parameter` is the N of `name:N`, for the sets that take one.
trait Generator {
    fn name(&self) -> &'static str;

    fn explanation(&self) -> &'static str;

    /// [`KeyType::Int`] or [`KeyType::Text`].
    fn key_type(&self) -> KeyType;

    /// Replaces the indices in `buffer` by their keys, through a function of [`mod@write`]. A set
    /// of integers writes integers, whatever type they are then given.
    fn write(&self, buffer: &mut KeyBuf, request: Request);

    /// Whether keys near each other can be alike.
    fn has_pattern(&self) -> bool {
        true
    }

    /// Whether it can write [`KeyType::Uuid`].
    fn spells_uuids(&self) -> bool {
        false
    }

    /// `None` if the set takes no parameter.
    fn default_parameter(&self) -> Option<u64> {
        None
    }

    /// How many indices have keys.
    fn window(&self, _parameter: u64) -> u64 {
        WINDOW
    }

    /// How many of the first indices have integer keys of at most `greatest`, if any do.
    fn window_up_to(&self, _greatest: u64, _parameter: u64) -> Option<u64> {
        None
    }

    /// Whether the keys are integers that grow with the index.
    fn ascends(&self) -> bool {
        false
    }
}

/// A generated key set, such as `url` or `strided:64`. It displays as its canonical name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KeySet {
    entry: usize,
    parameter: u64,
}

impl KeySet {
    /// Reads a name in any letter case. `None` means that it names no key set, so may be a path.
    pub fn parse(name: &str) -> Option<Result<KeySet, KeyError>> {
        let (base, written) = match name.split_once(':') {
            Some((base, parameter)) => (base, Some(parameter)),
            None => (name, None),
        };
        let entry = REGISTRY.iter().position(|set| set.name().eq_ignore_ascii_case(base.trim()))?;
        let base = REGISTRY[entry].name();
        let parameter = match (written, REGISTRY[entry].default_parameter()) {
            (None, default) => Ok(default.unwrap_or(0)),
            (Some(_), None) => Err(format!("`{base}` takes no parameter")),
            (Some(text), Some(default)) => parse_parameter(text).ok_or_else(|| {
                format!(
                    "its parameter is a whole number from 1 to 2^64 - 1, as in `{base}:{default}`"
                )
            }),
        };
        Some(match parameter {
            Ok(parameter) => Ok(KeySet { entry, parameter }),
            Err(cause) => Err(KeyError::BadParameter { given: name.to_owned(), cause }),
        })
    }

    /// Each key set's name and a one-line explanation.
    pub fn list() -> impl Iterator<Item = (&'static str, &'static str)> {
        REGISTRY.iter().map(|set| (set.name(), set.explanation()))
    }

    /// [`KeyType::Int`] or [`KeyType::Text`].
    pub fn key_type(&self) -> KeyType {
        self.generator().key_type()
    }

    pub(crate) fn has_pattern(&self) -> bool {
        self.generator().has_pattern()
    }

    pub(crate) fn window(&self) -> u64 {
        self.generator().window(self.parameter)
    }

    /// How many indices have distinct, exact keys of `key_type`, if any do.
    pub(crate) fn window_as(&self, key_type: KeyType) -> Option<u64> {
        let up_to = |greatest| self.generator().window_up_to(greatest, self.parameter);
        let window = match key_type {
            KeyType::Text => Some(WINDOW),
            KeyType::Uuid => self.generator().spells_uuids().then_some(WINDOW),
            KeyType::Int | KeyType::IntBe => (self.key_type() == KeyType::Int).then_some(WINDOW),
            KeyType::Int32 => up_to(u32::MAX.into()),
            KeyType::Double => up_to(MAX_EXACT_DOUBLE),
        };
        window.map(|window| window.min(self.window()))
    }

    /// How many of the first indices have 64-bit keys below 2^32, if any do.
    pub(crate) fn window_within_32_bits(&self) -> Option<u64> {
        self.window_as(KeyType::Int32).filter(|_| self.generator().ascends())
    }

    /// Replaces the indices in `buffer` by their keys.
    #[inline]
    pub(crate) fn write(&self, buffer: &mut KeyBuf, key_type: KeyType, level: SimdLevel) {
        self.generator().write(buffer, Request { parameter: self.parameter, key_type, level });
        if buffer.keys().as_ints().is_some() {
            write::as_type(buffer, level, key_type);
        }
    }

    /// max − min + 1 over the first `n` keys, if they exist and ascend.
    pub(crate) fn int_span(&self, n: u64) -> Option<u128> {
        if !self.generator().ascends() || n > self.window() {
            return None;
        }
        let Some(last) = n.checked_sub(1) else {
            return Some(0);
        };
        let mut ends = KeyBuf::from_iter([0, last]);
        self.write(&mut ends, KeyType::Int, SimdLevel::SCALAR);
        Some(u128::from(ends.ints[1] - ends.ints[0]) + 1)
    }

    fn generator(&self) -> &'static dyn Generator {
        REGISTRY[self.entry]
    }
}

/// A positive number written as `4096`, `4_096` or `2^12`.
fn parse_parameter(text: &str) -> Option<u64> {
    let text = text.trim().replace('_', "");
    let value = match text.split_once('^') {
        Some((base, power)) => base.parse::<u64>().ok()?.checked_pow(power.parse().ok()?)?,
        None => text.parse().ok()?,
    };
    (value > 0).then_some(value)
}

impl fmt::Display for KeySet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.generator().name();
        match self.generator().default_parameter() {
            Some(default) if default != self.parameter => {
                f.pad(&format!("{name}:{}", self.parameter))
            }
            _ => f.pad(name),
        }
    }
}

impl fmt::Debug for KeySet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KeySet({self})")
    }
}
