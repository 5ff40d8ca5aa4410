//! One value of a file, and how it becomes a key of a given type.

use std::num::IntErrorKind;

use uuid::Uuid;

use super::FileProblem;
use super::problem::excerpt;
use crate::Key;
use crate::key_type::MAX_EXACT_DOUBLE;

/// A line, a cell or a value of a typed column.
#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    /// Text or bytes, or an integer.
    Plain(Key<'a>),
    Double(f64),
    Uuid(Uuid),
}

impl Value<'_> {
    /// Calls `read` with the value as text.
    #[inline]
    pub(super) fn with_text<T>(self, read: impl FnOnce(&[u8]) -> T) -> T {
        match self {
            Value::Plain(key) => key.with_text(read),
            Value::Double(number) => read(number.to_string().as_bytes()),
            Value::Uuid(uuid) => {
                read(uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()).as_bytes())
            }
        }
    }

    /// The value as an integer, signed only if it is negative.
    #[inline]
    pub(super) fn to_int(self) -> Result<Key<'static>, FileProblem> {
        match self {
            Value::Plain(Key::Unsigned(value)) => Ok(Key::Unsigned(value)),
            Value::Plain(Key::Signed(value)) => Ok(signed_if_negative(value)),
            Value::Double(number)
                if number.is_finite() && number.abs() > MAX_EXACT_DOUBLE as f64 =>
            {
                Err(FileProblem::RoundedAsDouble(format!("{number:e}")))
            }
            _ => self.with_text(parse_int),
        }
    }

    pub(super) fn to_double(self) -> Result<f64, FileProblem> {
        if let Value::Double(number) = self {
            return Ok(number);
        }
        self.with_text(|text| {
            let digits = str::from_utf8(text).unwrap_or_default();
            let number: f64 = digits.parse().map_err(|_| FileProblem::NotANumber(excerpt(text)))?;
            match digits.parse::<i128>() {
                Ok(int) if int != number as i128 => {
                    Err(FileProblem::TooPreciseForDouble(excerpt(text)))
                }
                _ => Ok(number),
            }
        })
    }

    pub(super) fn to_uuid(self) -> Result<Uuid, FileProblem> {
        if let Value::Uuid(uuid) = self {
            return Ok(uuid);
        }
        let parse = |text: &[u8]| {
            Uuid::try_parse_ascii(text).map_err(|_| FileProblem::NotAUuid(excerpt(text)))
        };
        self.with_text(parse)
    }
}

/// The integer that `text` spells in the one way a program would, or as pandas saves it in a
/// column that has gaps: `12345.0`.
#[inline]
pub(super) fn canonical_int(text: &[u8]) -> Option<Key<'static>> {
    let whole = text.strip_suffix(b".0").unwrap_or(text);
    match whole {
        [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] if !whole.contains(&b'.') => {
            parse_int(text).ok()
        }
        _ => None,
    }
}

/// The integer that `number` is, if a double holds its neighbours too. Minus zero is none.
pub(super) fn whole_number(number: f64) -> Option<Key<'static>> {
    let int = number as i64;
    let is_exact = (int as f64).to_bits() == number.to_bits();
    (is_exact && int.unsigned_abs() <= MAX_EXACT_DOUBLE).then(|| signed_if_negative(int))
}

fn signed_if_negative(value: i64) -> Key<'static> {
    u64::try_from(value).map_or(Key::Signed(value), Key::Unsigned)
}

/// A decimal integer, perhaps with a fraction of zeros.
fn parse_int(text: &[u8]) -> Result<Key<'static>, FileProblem> {
    let written = str::from_utf8(text).map_err(|_| FileProblem::NotAnInteger(excerpt(text)))?;
    let whole = written.trim_end_matches('0').strip_suffix('.').filter(|_| written.ends_with('0'));
    let digits = whole.unwrap_or(written);
    let parsed = if digits.starts_with('-') {
        digits.parse().map(|value: i64| (signed_if_negative(value), value.unsigned_abs()))
    } else {
        digits.parse().map(|value| (Key::Unsigned(value), value))
    };
    match parsed {
        Ok((_, size)) if whole.is_some() && size > MAX_EXACT_DOUBLE => {
            Err(FileProblem::RoundedAsDouble(excerpt(text)))
        }
        Ok((key, _)) => Ok(key),
        Err(error) => Err(match error.kind() {
            IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
                FileProblem::IntegerTooLarge(excerpt(text))
            }
            _ if is_scientific(digits) => FileProblem::RoundedBySpreadsheet(excerpt(text)),
            _ => FileProblem::NotAnInteger(excerpt(text)),
        }),
    }
}

/// Whether `text` is like `1.23E+17`, or `1,23E+17`, and not a hexadecimal id like `12e45`.
fn is_scientific(text: &str) -> bool {
    text.contains(['e', 'E'])
        && text.contains(['.', ',', '+'])
        && text.replace(',', ".").parse::<f64>().is_ok()
}
