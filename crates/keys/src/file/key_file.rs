//! A loaded key file and the facts about it.

use std::fmt;
use std::hint::black_box;
use std::path::Path;
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use super::input::is_standard_input;
use super::{ReadOptions, read};
use crate::{Key, KeyBuf, KeyError, Keys};

/// What reading a file found. It has `read - repeated` distinct keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadCounts {
    /// Keys read, repeats included and blanks not.
    pub read: u64,
    /// Keys that equalled an earlier one.
    pub repeated: u64,
    /// Blank lines or cells, nulls, and repeats of a table's header.
    pub dropped: u64,
}

/// The distinct keys of a file, in memory. There is at least one.
pub struct KeyFile {
    name: String,
    keys: KeyBuf,
    counts: ReadCounts,
    // A plan asks for these once per cell, and each takes a pass over the keys.
    digest: OnceLock<String>,
    int_bounds: OnceLock<Option<(i128, i128)>>,
    is_single_line_utf8: OnceLock<bool>,
}

impl KeyFile {
    /// Reads lines, a CSV or TSV column or a Parquet column, plain or packed with gzip or zstd.
    /// The path `-` is standard input.
    ///
    /// # Errors
    /// With a [`FileProblem`](crate::FileProblem), if the file is unreadable, empty, ambiguous or
    /// over a limit.
    pub fn read(path: &Path, options: &ReadOptions) -> Result<KeyFile, KeyError> {
        let name = if is_standard_input(path) {
            "standard input".to_owned()
        } else {
            path.display().to_string()
        };
        let (keys, counts) = read::read(path, options).map_err(|fault| fault.in_file(&name))?;
        Ok(KeyFile {
            name,
            keys,
            counts,
            digest: OnceLock::new(),
            int_bounds: OnceLock::new(),
            is_single_line_utf8: OnceLock::new(),
        })
    }

    /// The distinct keys, in file order. Integers are [`Keys::Signed`] if any is negative.
    pub fn keys(&self) -> Keys<'_> {
        self.keys.keys()
    }

    /// How many keys were read, repeated and dropped.
    pub fn counts(&self) -> ReadCounts {
        self.counts
    }

    /// The hex SHA-256 of the distinct keys, each followed by LF, with integers in decimal.
    /// For a clean file of lines, this is what `sha256sum` prints.
    pub fn digest(&self) -> String {
        let digest = self.digest.get_or_init(|| {
            let mut hasher = Sha256::new();
            for key in self.keys().iter() {
                key.with_text(|text| hasher.update(text));
                hasher.update(b"\n");
            }
            let bytes = hasher.finalize();
            bytes.iter().map(|byte| format!("{byte:02x}")).collect()
        });
        digest.clone()
    }

    /// The memory held, in bytes.
    pub fn bytes(&self) -> u64 {
        let keys = &self.keys;
        (size_of_val(&keys.ints[..]) + keys.bytes.len() + size_of_val(&keys.offsets[..])) as u64
    }

    pub(crate) fn len(&self) -> u64 {
        self.keys().len() as u64
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn mean_text_bytes(&self) -> f64 {
        self.keys.bytes.len() as f64 / self.len() as f64
    }

    /// The least and greatest key, if keys are integers.
    pub(super) fn int_bounds(&self) -> Option<(i128, i128)> {
        fn bounds<T: Copy + Ord + Into<i128>>(values: &[T]) -> Option<(i128, i128)> {
            let (&min, &max) = values.iter().min().zip(values.iter().max())?;
            Some((min.into(), max.into()))
        }
        *self.int_bounds.get_or_init(|| match self.keys() {
            Keys::Unsigned(values) => bounds(values),
            Keys::Signed(values) => bounds(values),
            Keys::Bytes(_) => None,
        })
    }

    pub(super) fn is_single_line_utf8(&self) -> bool {
        *self.is_single_line_utf8.get_or_init(|| {
            let KeyBuf { bytes, offsets, .. } = &self.keys;
            let splits_cleanly = |text: &str| offsets.iter().all(|&at| text.is_char_boundary(at));
            memchr::memchr2(b'\n', b'\r', bytes).is_none()
                && str::from_utf8(bytes).is_ok_and(splits_cleanly)
        })
    }

    /// Replaces the positions in `buffer` by the keys at those positions.
    pub(crate) fn gather<'a>(&self, buffer: &'a mut KeyBuf) -> Keys<'a> {
        buffer.holds = self.keys.holds;
        let Keys::Bytes(keys) = self.keys() else {
            for slot in &mut buffer.ints {
                *slot = self.keys.ints[*slot as usize];
            }
            return buffer.keys();
        };
        let positions = std::mem::take(&mut buffer.ints);
        buffer.offsets.clear();
        buffer.offsets.push(0);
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
            .field("counts", &self.counts)
            .finish_non_exhaustive()
    }
}
