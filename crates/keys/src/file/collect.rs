//! Storing a file's keys within the memory limit, then removing the repeats.

use std::num::IntErrorKind;

use super::index::{self, KeyIndex};
use super::problem::excerpt;
use super::{FileProblem, MAX_KEY_BYTES, ReadCounts};
use crate::batch::Holds;
use crate::{Key, KeyBuf, KeyKind};

/// What a key costs beside its text: an offset or integer, its share of the index, and a flag.
const BYTES_PER_KEY: u64 = 8 + index::BYTES_PER_KEY + 1;

/// Repeats are removed once, at the end: the index is then sized exactly and never regrown.
pub(super) struct Collector {
    keys: KeyBuf,
    kind: KeyKind,
    /// Some integer is 2^63 or more, so none may be negative.
    needs_unsigned: bool,
    blanks: u64,
    charged: u64,
    memory_limit: u64,
}

impl Collector {
    pub(super) fn new(kind: KeyKind, memory_limit: u64) -> Self {
        Self {
            keys: KeyBuf::default(),
            kind,
            needs_unsigned: false,
            blanks: 0,
            charged: 0,
            memory_limit,
        }
    }

    /// Takes one trimmed line or cell, which may be blank.
    #[inline]
    pub(super) fn push(&mut self, text: &[u8]) -> Result<(), FileProblem> {
        if text.len() > MAX_KEY_BYTES {
            return Err(FileProblem::TooLong);
        }
        // Blanks are charged too, so that an archive of nothing but line ends stops early.
        self.charge(BYTES_PER_KEY)?;
        if text.is_empty() {
            self.blanks += 1;
            return Ok(());
        }
        let key = match self.kind {
            KeyKind::Text => {
                self.charge(text.len() as u64)?;
                make_room(&mut self.keys.bytes, text.len())?;
                make_room(&mut self.keys.offsets, 2)?;
                Key::Bytes(text)
            }
            KeyKind::Int => {
                make_room(&mut self.keys.ints, 1)?;
                parse_int(text)?
            }
        };
        self.keys.push(key);
        self.needs_unsigned |= matches!(key, Key::Unsigned(value) if value > i64::MAX as u64);
        if self.needs_unsigned && self.keys.holds == Holds::Signed {
            return Err(FileProblem::MixedSigns(excerpt(text)));
        }
        Ok(())
    }

    /// Counts `bytes` against the memory limit.
    #[inline]
    pub(super) fn charge(&mut self, bytes: u64) -> Result<(), FileProblem> {
        self.charged = self.charged.saturating_add(bytes);
        if self.charged > self.memory_limit {
            let limit = self.memory_limit;
            return Err(FileProblem::OverMemoryLimit { limit });
        }
        Ok(())
    }

    /// The distinct keys, in order of first appearance.
    pub(super) fn finish(mut self) -> Result<(KeyBuf, ReadCounts), FileProblem> {
        let read = self.keys.keys().len();
        if read == 0 {
            return Err(FileProblem::Empty);
        }
        let mut is_repeat = Vec::new();
        is_repeat.try_reserve_exact(read)?;
        is_repeat.resize(read, false);
        let mut repeated = 0;
        KeyIndex::build(self.keys.keys(), |position| {
            is_repeat[position] = true;
            repeated += 1;
        })?;
        if repeated > 0 {
            remove_marked(&mut self.keys, &is_repeat);
        }
        self.keys.ints.shrink_to_fit();
        self.keys.bytes.shrink_to_fit();
        self.keys.offsets.shrink_to_fit();
        let counts = ReadCounts { read: read as u64, repeated, dropped: self.blanks };
        Ok((self.keys, counts))
    }
}

/// Grows by a sixteenth. Doubling would fail under an address-space limit with half of it unused,
/// and allocators grow large blocks by remapping, not copying.
#[inline]
pub(super) fn make_room<T>(items: &mut Vec<T>, more: usize) -> Result<(), FileProblem> {
    if items.capacity() - items.len() < more {
        items.try_reserve_exact(more.max(items.len() / 16).max(4096))?;
    }
    Ok(())
}

fn remove_marked(keys: &mut KeyBuf, marked: &[bool]) {
    if keys.holds != Holds::Bytes {
        let mut marks = marked.iter();
        keys.ints.retain(|_| marks.next() == Some(&false));
        return;
    }
    let (mut kept, mut start) = (0, 0);
    for (position, &is_marked) in marked.iter().enumerate() {
        let end = keys.offsets[position + 1];
        if !is_marked {
            let target = keys.offsets[kept];
            keys.bytes.copy_within(start..end, target);
            kept += 1;
            keys.offsets[kept] = target + end - start;
        }
        start = end;
    }
    keys.bytes.truncate(keys.offsets[kept]);
    keys.offsets.truncate(kept + 1);
}

/// A decimal integer, signed only if it is negative.
fn parse_int(text: &[u8]) -> Result<Key<'static>, FileProblem> {
    let digits = str::from_utf8(text).map_err(|_| FileProblem::NotAnInteger(excerpt(text)))?;
    let parsed = if digits.starts_with('-') {
        digits.parse().map(|value| match value {
            0 => Key::Unsigned(0),
            _ => Key::Signed(value),
        })
    } else {
        digits.parse().map(Key::Unsigned)
    };
    parsed.map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
            FileProblem::IntegerTooLarge(excerpt(text))
        }
        _ if is_scientific(digits) => FileProblem::RoundedBySpreadsheet(excerpt(text)),
        _ => FileProblem::NotAnInteger(excerpt(text)),
    })
}

/// Whether `text` is like `1.23E+17`, or `1,23E+17`, and not a hexadecimal id like `12e45`.
fn is_scientific(text: &str) -> bool {
    text.contains(['e', 'E'])
        && text.contains(['.', ',', '+'])
        && text.replace(',', ".").parse::<f64>().is_ok()
}
