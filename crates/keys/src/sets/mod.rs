//! Generated key sets. Each is a fixed one-to-one function from an index to a key.

mod cjk;
mod decimal;
mod email;
mod prefixed;
mod random;
mod sequential;
mod snowflake;
mod strided;
mod url;
mod uuid;
mod write;

use std::fmt;

use crate::{KeyBuf, KeyError, KeyKind};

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

/// What a key set defines. `parameter` is the N of `name:N`, for the sets that take one.
trait Generator {
    fn name(&self) -> &'static str;

    fn explanation(&self) -> &'static str;

    fn kind(&self) -> KeyKind;

    /// Replaces the indices in `buffer` by their keys, through a function of [`write`].
    fn write(&self, buffer: &mut KeyBuf, parameter: u64);

    /// `None` if the set takes no parameter.
    fn default_parameter(&self) -> Option<u64> {
        None
    }

    /// How many indices have keys.
    fn window(&self, _parameter: u64) -> u64 {
        WINDOW
    }

    /// How many of the first indices have integer keys below 2^32, if any do.
    fn window_within_32_bits(&self, _parameter: u64) -> Option<u64> {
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
            (Some(_), None) => Err(format!("it takes no parameter; write `{base}`")),
            (Some(text), Some(default)) => parse_parameter(text).ok_or_else(|| {
                format!("give a whole number from 1 to 2^64 - 1, as in `{base}:{default}`")
            }),
        };
        Some(match parameter {
            Ok(parameter) => Ok(KeySet { entry, parameter }),
            Err(fix) => Err(KeyError::BadParameter { given: name.to_owned(), fix }),
        })
    }

    /// Each key set's name and a one-line explanation.
    pub fn list() -> impl Iterator<Item = (&'static str, &'static str)> {
        REGISTRY.iter().map(|set| (set.name(), set.explanation()))
    }

    /// Whether its keys are integers or text.
    pub fn kind(&self) -> KeyKind {
        self.generator().kind()
    }

    pub(crate) fn window(&self) -> u64 {
        self.generator().window(self.parameter)
    }

    pub(crate) fn window_within_32_bits(&self) -> Option<u64> {
        self.generator().window_within_32_bits(self.parameter)
    }

    /// Replaces the indices in `buffer` by their keys.
    pub(crate) fn write(&self, buffer: &mut KeyBuf) {
        self.generator().write(buffer, self.parameter);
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
        self.write(&mut ends);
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
