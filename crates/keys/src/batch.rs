//! One key, a borrowed batch of keys, and the buffer that owns a batch.

use std::ops::Range;

/// One key. An integer's sign matters only to its decimal text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key<'a> {
    /// An unsigned integer.
    Unsigned(u64),
    /// A signed integer.
    Signed(i64),
    /// A byte string.
    Bytes(&'a [u8]),
}

impl Key<'_> {
    /// Calls `read` with the key as text: its bytes, or an integer's decimal digits.
    #[inline(always)]
    pub fn with_text<T>(self, read: impl FnOnce(&[u8]) -> T) -> T {
        let mut digits = itoa::Buffer::new();
        read(match self {
            Key::Unsigned(value) => digits.format(value).as_bytes(),
            Key::Signed(value) => digits.format(value).as_bytes(),
            Key::Bytes(bytes) => bytes,
        })
    }
}

impl From<u64> for Key<'_> {
    #[inline]
    fn from(value: u64) -> Self {
        Key::Unsigned(value)
    }
}

impl From<i64> for Key<'_> {
    #[inline]
    fn from(value: i64) -> Self {
        Key::Signed(value)
    }
}

impl<'a> From<&'a [u8]> for Key<'a> {
    #[inline]
    fn from(bytes: &'a [u8]) -> Self {
        Key::Bytes(bytes)
    }
}

impl<'a> From<&'a str> for Key<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Key::Bytes(text.as_bytes())
    }
}

/// Byte strings packed end to end: key `i` is `bytes[offsets[i]..offsets[i + 1]]`.
#[derive(Clone, Copy, Debug)]
pub struct ByteKeys<'a> {
    bytes: &'a [u8],
    offsets: &'a [usize],
}

impl<'a> ByteKeys<'a> {
    /// Views packed keys. `offsets` ascends and has one entry more than there are keys.
    pub fn new(bytes: &'a [u8], offsets: &'a [usize]) -> Self {
        assert!(!offsets.is_empty(), "offsets start with the first key's");
        Self { bytes, offsets }
    }

    /// The key at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> &'a [u8] {
        &self.bytes[self.offsets[index]..self.offsets[index + 1]]
    }

    /// The lengths of a range of the keys.
    #[inline(always)]
    pub fn lengths(&self, range: Range<usize>) -> impl Iterator<Item = usize> + use<'a> {
        self.offsets[range.start..=range.end].windows(2).map(|at| at[1] - at[0])
    }

    /// For a range of the keys, all the bytes from each one's start on, and its length.
    #[inline(always)]
    pub fn onward(&self, range: Range<usize>) -> impl Iterator<Item = (&'a [u8], usize)> + use<'a> {
        let bytes = self.bytes;
        self.offsets[range.start..=range.end].windows(2).map(|at| (&bytes[at[0]..], at[1] - at[0]))
    }

    /// The keys in order.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [u8]> + use<'a> {
        let bytes = self.bytes;
        self.offsets.windows(2).map(move |at| &bytes[at[0]..at[1]])
    }
}

/// A borrowed batch of keys of one kind.
#[derive(Clone, Copy, Debug)]
pub enum Keys<'a> {
    /// Unsigned integers.
    Unsigned(&'a [u64]),
    /// Signed integers.
    Signed(&'a [i64]),
    /// Byte strings.
    Bytes(ByteKeys<'a>),
}

impl<'a> Keys<'a> {
    /// How many keys there are.
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Keys::Unsigned(values) => values.len(),
            Keys::Signed(values) => values.len(),
            Keys::Bytes(keys) => keys.offsets.len() - 1,
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The key at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Key<'a> {
        match self {
            Keys::Unsigned(values) => Key::Unsigned(values[index]),
            Keys::Signed(values) => Key::Signed(values[index]),
            Keys::Bytes(keys) => Key::Bytes(keys.get(index)),
        }
    }

    /// The keys in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Key<'a>> {
        (0..self.len()).map(move |index| self.get(index))
    }

    /// A part of the batch.
    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Keys<'a> {
        match *self {
            Keys::Unsigned(values) => Keys::Unsigned(&values[range]),
            Keys::Signed(values) => Keys::Signed(&values[range]),
            Keys::Bytes(ByteKeys { bytes, offsets }) => {
                Keys::Bytes(ByteKeys { bytes, offsets: &offsets[range.start..=range.end] })
            }
        }
    }

    /// The batch in parts of at most `size` keys.
    pub fn chunks(self, size: usize) -> impl Iterator<Item = Keys<'a>> {
        let len = self.len();
        (0..len).step_by(size).map(move |start| self.slice(start..len.min(start + size)))
    }

    /// The bit patterns of integer keys.
    #[inline]
    pub fn as_ints(&self) -> Option<&'a [u64]> {
        match *self {
            Keys::Unsigned(values) => Some(values),
            Keys::Signed(values) => Some(bytemuck::cast_slice(values)),
            Keys::Bytes(_) => None,
        }
    }
}

/// Why a [`KeyBuf`] cannot take a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum MixedKeys {
    #[error("a batch of keys cannot mix integers and byte strings")]
    IntegersAndBytes,
    #[error("a batch of keys cannot mix negative numbers and numbers of 2^63 or more")]
    Signs,
}

/// Owns a batch of keys. Refilling it reuses its memory.
#[derive(Clone, Debug, Default)]
pub struct KeyBuf {
    pub(crate) holds: Holds,
    pub(crate) ints: Vec<u64>,
    /// May run on past the last offset: generators keep their slack from batch to batch.
    pub(crate) bytes: Vec<u8>,
    pub(crate) offsets: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Holds {
    #[default]
    Unsigned,
    Signed,
    Bytes,
}

impl KeyBuf {
    /// Empties the buffer.
    pub fn clear(&mut self) {
        self.restart(Holds::Unsigned);
    }

    /// Appends a key of the same kind as those before it.
    ///
    /// # Panics
    /// Where [`Self::try_push`] fails.
    #[inline]
    #[track_caller]
    pub fn push(&mut self, key: Key) {
        if let Err(mixed) = self.try_push(key) {
            panic!("{mixed}");
        }
    }

    /// Appends a key, unless one batch cannot hold it together with those before it. No key is
    /// ever converted to fit, since a filter would then hash something else.
    ///
    /// # Errors
    /// If integers would mix with byte strings, or negative numbers with those of 2^63 or more.
    #[inline]
    pub fn try_push(&mut self, key: Key) -> Result<(), MixedKeys> {
        let holds = match key {
            Key::Unsigned(_) => Holds::Unsigned,
            Key::Signed(_) => Holds::Signed,
            Key::Bytes(_) => Holds::Bytes,
        };
        if holds != self.holds {
            self.admit(key, holds)?;
        }
        match key {
            Key::Unsigned(value) => self.ints.push(value),
            Key::Signed(value) => self.ints.push(value as u64),
            Key::Bytes(bytes) => {
                self.bytes.truncate(self.offsets[self.offsets.len() - 1]);
                self.bytes.extend_from_slice(bytes);
                self.offsets.push(self.bytes.len());
            }
        }
        Ok(())
    }

    /// Gets ready for a key of another variant than the batch's.
    fn admit(&mut self, key: Key, holds: Holds) -> Result<(), MixedKeys> {
        let needs_its_sign = |bits: u64| bits >> 63 == 1;
        if self.keys().is_empty() {
            self.restart(holds);
            return Ok(());
        }
        let bits = match key {
            Key::Unsigned(value) if self.holds != Holds::Bytes => value,
            Key::Signed(value) if self.holds != Holds::Bytes => value as u64,
            _ => return Err(MixedKeys::IntegersAndBytes),
        };
        if needs_its_sign(bits) {
            if self.ints.iter().copied().any(needs_its_sign) {
                return Err(MixedKeys::Signs);
            }
            self.holds = holds;
        }
        Ok(())
    }

    /// Makes this an empty batch of the given kind.
    pub(crate) fn restart(&mut self, holds: Holds) {
        self.holds = holds;
        self.ints.clear();
        self.offsets.clear();
        if holds == Holds::Bytes {
            self.offsets.push(0);
        }
    }

    /// Makes this a copy of `keys`, which are integers.
    pub(crate) fn copy_ints(&mut self, keys: Keys) {
        self.restart(if matches!(keys, Keys::Signed(_)) { Holds::Signed } else { Holds::Unsigned });
        self.ints.extend_from_slice(keys.as_ints().expect("integer keys"));
    }

    /// Makes this a batch of `len` unsigned integers, for the caller to overwrite.
    pub(crate) fn unsigned_slots(&mut self, len: usize) -> &mut [u64] {
        self.holds = Holds::Unsigned;
        self.ints.resize(len, 0);
        &mut self.ints
    }

    /// The keys held.
    #[inline]
    pub fn keys(&self) -> Keys<'_> {
        match self.holds {
            Holds::Unsigned => Keys::Unsigned(&self.ints),
            Holds::Signed => Keys::Signed(bytemuck::cast_slice(&self.ints)),
            Holds::Bytes => Keys::Bytes(ByteKeys::new(&self.bytes, &self.offsets)),
        }
    }
}

/// Panics where [`KeyBuf::push`] does.
impl<'a, K: Into<Key<'a>>> FromIterator<K> for KeyBuf {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut buffer = Self::default();
        keys.into_iter().for_each(|key| buffer.push(key.into()));
        buffer
    }
}
