//! A loaded key file and the facts about it.

use std::fmt;
use std::hint::black_box;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bloomlab_simd::SimdLevel;
use sha2::{Digest, Sha256};

use super::collect::Collector;
use super::input::is_standard_input;
use super::store::{Format, ReadCounts, Store, check_range};
use super::{FileProblem, KeyColumn, ReadOptions, read};
use crate::{Key, KeyBuf, KeyError, KeyType, Keys, write};

/// The distinct keys of a file, in memory. There is at least one.
pub struct KeyFile {
    name: String,
    store: Store,
    format: Format,
    memory_limit: u64,
    /// Integers in the form of a key type other than [`KeyType::Int`], once someone wants them all.
    typed: OnceLock<KeyBuf>,
    // A plan asks for these once per cell, and each takes a pass over the keys.
    digest: OnceLock<String>,
    int_bounds: OnceLock<Option<(i128, i128)>>,
    mean_text_bytes: OnceLock<f64>,
    is_single_line_utf8: OnceLock<bool>,
}

impl KeyFile {
    /// Reads lines, a column of a table, or a column of a Parquet file or folder. A file may be
    /// packed with gzip or zstd. The path `-` is standard input.
    ///
    /// # Errors
    /// With a [`FileProblem`], if the file is unreadable, empty, ambiguous or over a limit.
    pub fn read(path: &Path, options: &ReadOptions) -> Result<KeyFile, KeyError> {
        let name = if is_standard_input(path) {
            "standard input".to_owned()
        } else {
            path.display().to_string()
        };
        let (store, format) = read::read(path, options).map_err(|fault| fault.in_file(&name))?;
        Ok(KeyFile::new(name, store, format, options.memory_limit))
    }

    /// Takes the keys of a column in memory, which messages call `name`.
    ///
    /// # Errors
    /// With a [`FileProblem`], if it has no keys, or they do not suit the type or the limit.
    pub fn of_column(
        name: &str,
        keys: &KeyColumn,
        options: &ReadOptions,
    ) -> Result<Self, KeyError> {
        let (store, format) = keys.read(options).map_err(|problem| problem.in_file(name))?;
        Ok(KeyFile::new(name.into(), store, format, options.memory_limit))
    }

    fn new(name: String, store: Store, format: Format, memory_limit: u64) -> Self {
        KeyFile {
            name,
            store,
            format,
            memory_limit,
            typed: OnceLock::new(),
            digest: OnceLock::new(),
            int_bounds: OnceLock::new(),
            mean_text_bytes: OnceLock::new(),
            is_single_line_utf8: OnceLock::new(),
        }
    }

    /// The type that was asked for, or else the file's own.
    pub fn key_type(&self) -> KeyType {
        self.store.key_type
    }

    /// Whether this is a text file, read as text, of nothing but integers as a program writes
    /// them. Its owner may well hash them as integers.
    pub fn is_integer_text(&self) -> bool {
        matches!(self.format, Format::Text { .. })
            && self.key_type() == KeyType::Text
            && self.store.are_integers
    }

    /// Whether the first line of a list was left out as a header, though no column was named so.
    pub fn skipped_header(&self) -> bool {
        self.format == Format::Text { skipped_header: true }
    }

    /// Whether the keys come from a Parquet column that has a Bloom filter of its own.
    pub fn has_stored_filter(&self) -> bool {
        match self.format {
            Format::Text { .. } | Format::Memory => false,
            #[cfg(feature = "parquet")]
            Format::Parquet { has_filter } => has_filter,
        }
    }

    /// The distinct keys in file order, as they reach a filter. [`KeyType::Int`] keys are
    /// [`Keys::Signed`] if any is negative.
    ///
    /// For integers of any other type, the first call makes a copy.
    pub fn keys(&self) -> Keys<'_> {
        if self.is_held_as(self.key_type()) {
            return self.values();
        }
        let typed = self.typed.get_or_init(|| {
            let mut typed = KeyBuf::default();
            self.all_as(self.key_type(), &mut typed);
            typed
        });
        typed.keys()
    }

    /// Calls `read` with the distinct keys as they reach a filter in another type.
    ///
    /// # Errors
    /// If some key cannot be of that type.
    pub fn read_as<T>(
        self: &Arc<Self>,
        key_type: KeyType,
        read: impl FnOnce(Keys) -> T,
    ) -> Result<T, KeyError> {
        Ok(read(self.suiting(key_type)?.all_as(key_type, &mut KeyBuf::default())))
    }

    /// How many keys were read, repeated and dropped.
    pub fn counts(&self) -> ReadCounts {
        self.store.counts
    }

    /// The hex SHA-256 of the distinct keys as text, each followed by LF. Integers are in decimal
    /// whatever their type. For a clean file of lines, this is what `sha256sum` prints.
    pub fn digest(&self) -> String {
        let digest = self.digest.get_or_init(|| {
            let mut hasher = Sha256::new();
            for value in self.store.iter() {
                value.with_text(|text| hasher.update(text));
                hasher.update(b"\n");
            }
            hex::encode(hasher.finalize())
        });
        digest.clone()
    }

    /// The memory held, in bytes.
    pub fn bytes(&self) -> u64 {
        let size = |keys: &KeyBuf| {
            size_of_val(&keys.ints[..]) + keys.bytes.len() + size_of_val(&keys.offsets[..])
        };
        let extras = self.typed.get().map_or(0, size) + self.repeats().map_or(0, size_of_val);
        (size(&self.store.values) + extras) as u64
    }

    /// How many distinct keys there are.
    #[expect(clippy::len_without_is_empty, reason = "it never is")]
    pub fn len(&self) -> u64 {
        self.values().len() as u64
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn values(&self) -> Keys<'_> {
        self.store.values.keys()
    }

    pub(super) fn repeats(&self) -> Option<&[u32]> {
        self.store.repeats.as_deref()
    }

    /// This file, or a copy of it, whose keys can be given as `key_type`.
    pub(super) fn suiting(self: &Arc<Self>, key_type: KeyType) -> Result<Arc<Self>, KeyError> {
        let converted = match self.int_bounds() {
            Some(bounds) => check_range(bounds, key_type).map(|()| self.clone()),
            None if self.key_type() == key_type => Ok(self.clone()),
            None => self.reparsed(key_type).map(Arc::new),
        };
        converted.map_err(|problem| problem.in_file(self.name()))
    }

    /// These keys parsed as another type. Keys that differed only in spelling become one.
    fn reparsed(&self, key_type: KeyType) -> Result<KeyFile, FileProblem> {
        let options = ReadOptions {
            memory_limit: self.memory_limit,
            count_repeats: self.repeats().is_some(),
            ..ReadOptions::default()
        };
        let mut keys = Collector::new(key_type, &options);
        keys.charge(self.bytes())?;
        for (at, value) in self.store.iter().enumerate() {
            keys.push_value(value, self.repeats().map_or(1, |repeats| repeats[at]))?;
        }
        Ok(KeyFile::new(self.name.clone(), keys.finish()?, self.format, self.memory_limit))
    }

    pub(super) fn mean_text_bytes(&self) -> f64 {
        *self.mean_text_bytes.get_or_init(|| {
            let lengths = self.store.iter().map(|value| value.with_text(<[u8]>::len));
            lengths.sum::<usize>() as f64 / self.len() as f64
        })
    }

    /// The least and greatest key, if keys are integers.
    pub(super) fn int_bounds(&self) -> Option<(i128, i128)> {
        *self.int_bounds.get_or_init(|| self.store.int_bounds())
    }

    pub(super) fn is_single_line_utf8(&self) -> bool {
        *self.is_single_line_utf8.get_or_init(|| {
            let KeyBuf { bytes, offsets, .. } = &self.store.values;
            let splits_cleanly = |text: &str| offsets.iter().all(|&at| text.is_char_boundary(at));
            memchr::memchr2(b'\n', b'\r', bytes).is_none()
                && str::from_utf8(bytes).is_ok_and(splits_cleanly)
        })
    }

    /// Whether the values are already keys of `key_type`, which is one that they can have.
    fn is_held_as(&self, key_type: KeyType) -> bool {
        !self.store.are_integers || key_type == KeyType::Int
    }

    /// Every key, written into `buffer` unless they can be borrowed.
    pub(super) fn all_as<'a>(&'a self, key_type: KeyType, buffer: &'a mut KeyBuf) -> Keys<'a> {
        self.slice(0, self.values().len(), key_type, SimdLevel::best(), buffer)
    }

    /// `len` keys from `first` on, written into `buffer` unless they can be borrowed.
    pub(crate) fn slice<'a>(
        &'a self,
        first: usize,
        len: usize,
        key_type: KeyType,
        level: SimdLevel,
        buffer: &'a mut KeyBuf,
    ) -> Keys<'a> {
        let values = self.values().slice(first..first + len);
        if self.is_held_as(key_type) {
            return values;
        }
        buffer.copy_ints(values);
        write::as_type(buffer, level, key_type);
        buffer.keys()
    }

    /// Replaces the positions in `buffer` by the keys at those positions.
    pub(crate) fn gather<'a>(
        &self,
        key_type: KeyType,
        level: SimdLevel,
        buffer: &'a mut KeyBuf,
    ) -> Keys<'a> {
        let values = &self.store.values;
        let Keys::Bytes(keys) = values.keys() else {
            buffer.holds = values.holds;
            for slot in &mut buffer.ints {
                *slot = values.ints[*slot as usize];
            }
            if !self.is_held_as(key_type) {
                write::as_type(buffer, level, key_type);
            }
            return buffer.keys();
        };
        let positions = std::mem::take(&mut buffer.ints);
        buffer.restart(values.holds);
        for block in positions.chunks(256) {
            let block = block.iter().map(|&position| keys.get(position as usize));
            // Touching a block's keys first overlaps their cache misses; copying would not.
            black_box((block.clone()).fold(0, |all, key| all ^ key[0] ^ key[key.len() - 1]));
            block.for_each(|key| buffer.push(Key::Bytes(key)));
        }
        buffer.ints = positions;
        buffer.keys()
    }
}

/// Shows no keys: they may be private, and there may be millions.
impl fmt::Debug for KeyFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeyFile")
            .field("name", &self.name)
            .field("counts", &self.store.counts)
            .finish_non_exhaustive()
    }
}
