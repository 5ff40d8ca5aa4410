//! Storing a file's keys within the memory limit, then removing the repeats.

use super::index::{self, KeyIndex};
use super::problem::excerpt;
use super::store::{ReadCounts, Store, check_range};
use super::value::{Value, canonical_int, whole_number};
use super::{FileProblem, MAX_KEY_BYTES, ReadOptions};
use crate::batch::Holds;
use crate::{Key, KeyBuf, KeyType, Keys};

/// What a key costs beside its text: an offset or integer, its share of the index, and a flag.
const BYTES_PER_KEY: u64 = 8 + index::BYTES_PER_KEY + 1;

/// Repeats are removed once, at the end: the index is then sized exactly and never regrown.
pub(super) struct Collector {
    keys: KeyBuf,
    key_type: KeyType,
    /// Whether text that is all integers is taken for those integers.
    finds_integers: bool,
    /// On how many lines each key stands, if that is wanted.
    lines: Option<Vec<u32>>,
    blanks: u64,
    charged: u64,
    memory_limit: u64,
}

impl Collector {
    pub(super) fn new(key_type: KeyType, options: &ReadOptions) -> Self {
        Self {
            keys: KeyBuf::default(),
            key_type,
            finds_integers: true,
            lines: options.count_repeats.then(Vec::new),
            blanks: 0,
            charged: 0,
            memory_limit: options.memory_limit,
        }
    }

    /// Keeps text as it is, even if it all spells integers.
    pub(super) fn verbatim(self) -> Self {
        Self { finds_integers: false, ..self }
    }

    /// Takes one trimmed line or cell, which may be blank.
    #[inline]
    pub(super) fn push(&mut self, text: &[u8]) -> Result<(), FileProblem> {
        self.push_value(Value::Plain(Key::Bytes(text)), 1)
    }

    /// Counts a row that holds no key.
    pub(super) fn skip(&mut self) -> Result<(), FileProblem> {
        self.push(b"")
    }

    /// The keys taken, repeats included.
    pub(super) fn so_far(&self) -> Keys<'_> {
        self.keys.keys()
    }

    /// Takes a value that stands on `lines` lines.
    #[inline]
    pub(super) fn push_value(&mut self, value: Value, lines: u32) -> Result<(), FileProblem> {
        // Blanks are charged too, so that an archive of nothing but line ends stops early.
        self.charge(BYTES_PER_KEY)?;
        match value {
            Value::Plain(Key::Bytes([])) => {
                self.blanks += 1;
                return Ok(());
            }
            Value::Plain(Key::Bytes(text)) if text.len() > MAX_KEY_BYTES => {
                return Err(FileProblem::TooLong);
            }
            _ => {}
        }
        if let Some(all_lines) = &mut self.lines {
            make_room(all_lines, 1)?;
            all_lines.push(lines);
            self.charge(size_of::<u32>() as u64)?;
        }
        let number = match self.key_type {
            KeyType::Text => return value.with_text(|text| self.push_bytes(text)),
            KeyType::Uuid => return self.push_bytes(value.to_uuid()?.as_bytes()),
            KeyType::Int | KeyType::Int32 | KeyType::IntBe => value.to_int()?,
            KeyType::Double => Key::Unsigned(value.to_double()?.to_bits()),
        };
        make_room(&mut self.keys.ints, 1)?;
        self.keys.try_push(number).map_err(|_| FileProblem::MixedSigns(value.with_text(excerpt)))
    }

    #[inline]
    fn push_bytes(&mut self, bytes: &[u8]) -> Result<(), FileProblem> {
        self.charge(bytes.len() as u64)?;
        make_room(&mut self.keys.bytes, bytes.len())?;
        make_room(&mut self.keys.offsets, 2)?;
        self.keys.push(Key::Bytes(bytes));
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
    pub(super) fn finish(mut self) -> Result<Store, FileProblem> {
        let read = self.keys.keys().len();
        if read == 0 {
            return Err(FileProblem::Empty);
        }
        let are_integers = self.settle_integers()?;
        let Self { mut keys, mut lines, key_type, blanks, .. } = self;
        let mut is_repeat = Vec::new();
        is_repeat.try_reserve_exact(read)?;
        is_repeat.resize(read, false);
        let mut repeated = 0;
        KeyIndex::build(keys.keys(), |position, earlier| {
            is_repeat[position] = true;
            repeated += 1;
            if let Some(lines) = &mut lines {
                lines[earlier] = lines[earlier].saturating_add(lines[position]);
            }
        })?;
        if repeated > 0 {
            remove_marked_keys(&mut keys, &is_repeat);
        }
        keys.ints.shrink_to_fit();
        keys.bytes.shrink_to_fit();
        keys.offsets.shrink_to_fit();
        let repeats =
            lines.filter(|lines| lines.iter().any(|&count| count > 1)).map(|mut lines| {
                remove_marked(&mut lines, &is_repeat);
                lines.shrink_to_fit();
                lines
            });
        let counts = ReadCounts { read: read as u64, repeated, dropped: blanks };
        let store = Store { values: keys, are_integers, key_type, repeats, counts };
        store.int_bounds().map_or(Ok(()), |bounds| check_range(bounds, key_type))?;
        Ok(store)
    }

    /// Whether the keys are integers. Text and doubles that turn out to be are replaced by them.
    fn settle_integers(&mut self) -> Result<bool, FileProblem> {
        let as_int = match self.key_type {
            KeyType::Int | KeyType::Int32 | KeyType::IntBe => return Ok(true),
            KeyType::Text if self.finds_integers => |key: Key| key.with_text(canonical_int),
            KeyType::Double => |key: Key| match key {
                Key::Unsigned(bits) => whole_number(f64::from_bits(bits)),
                _ => None,
            },
            KeyType::Text | KeyType::Uuid => return Ok(false),
        };
        let mut ints = KeyBuf::default();
        for key in self.keys.keys().iter() {
            make_room(&mut ints.ints, 1)?;
            if as_int(key).is_none_or(|int| ints.try_push(int).is_err()) {
                return Ok(false);
            }
        }
        self.keys = ints;
        Ok(true)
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

fn remove_marked<T>(items: &mut Vec<T>, marked: &[bool]) {
    let mut marks = marked.iter();
    items.retain(|_| marks.next() == Some(&false));
}

fn remove_marked_keys(keys: &mut KeyBuf, marked: &[bool]) {
    if keys.holds != Holds::Bytes {
        return remove_marked(&mut keys.ints, marked);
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
