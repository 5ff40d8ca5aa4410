//! One value of a file, and how it becomes a key of a given type.

use std::collections::HashSet;
use std::net::Ipv4Addr;
use std::num::IntErrorKind;

use uuid::Uuid;

use super::FileProblem;
use super::problem::excerpt;
use crate::key_type::MAX_EXACT_DOUBLE;
use crate::{Key, Keys};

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
            _ => self.with_text(|text| canonical_int(text).map_or_else(|| parse_int(text), Ok)),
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
        // Nearly every id, and too short to overflow.
        [b'1'..=b'9', ..] if text.len() < 20 && text.iter().all(u8::is_ascii_digit) => {
            let append = |value: u64, digit: &u8| value * 10 + u64::from(digit - b'0');
            Some(Key::Unsigned(text.iter().fold(0, append)))
        }
        [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] if !whole.contains(&b'.') => {
            parse_int(text).ok()
        }
        _ => None,
    }
}

/// Refuses text that is integers but for a few strays, such as a title, a total or `NULL`, or but
/// for a spreadsheet's formatting. Read as text, it would hide how the integers fare.
pub(super) fn check_not_spoilt_integers(texts: Keys) -> Result<(), FileProblem> {
    let most_strays = 3 + texts.len() / 1000;
    let (mut strays, mut numbers, mut first_problem) = (HashSet::new(), 0, None);
    for key in texts.iter() {
        let Key::Bytes(text) = key else { break };
        if canonical_int(text).is_some() {
            numbers += 1;
            continue;
        }
        let problem = match parse_int(text) {
            // Leading zeros, a plus sign or more than 64 bits: these ids are text.
            Ok(_) | Err(FileProblem::IntegerTooLarge(_)) => return Ok(()),
            Err(FileProblem::NotAnInteger(stray)) => {
                if strays.insert(text) && strays.len() > most_strays {
                    return Ok(());
                }
                FileProblem::StrayAmongIntegers(stray)
            }
            Err(formatted) => {
                numbers += 1;
                formatted
            }
        };
        first_problem.get_or_insert(problem);
    }
    first_problem.filter(|_| numbers > 2 * strays.len()).map_or(Ok(()), Err)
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
            _ if is_grouped(written) => FileProblem::GroupedDigits(excerpt(text)),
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

/// Whether `text` is like `3,040,051` or `3.040.051`, and not an IP address.
fn is_grouped(text: &str) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = text.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']);
    let leads =
        |first: &str| is_digits(first) && (1..=3).contains(&first.len()) && !first.starts_with('0');
    groups.next().is_some_and(leads)
        && groups.all(|group| group.len() == 3 && is_digits(group))
        && text.parse::<Ipv4Addr>().is_err()
}
