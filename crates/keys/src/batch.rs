//! One key, a borrowed batch of keys, and the buffer that owns a batch.

use std::ops::Range;

/// Whether keys are integers or byte strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyKind {
    /// 64-bit integers.
    Int,
    /// Byte strings, usually UTF-8.
    Text,
}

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

    /// Whether the keys are integers or byte strings.
    pub fn kind(&self) -> KeyKind {
        match self {
            Keys::Unsigned(_) | Keys::Signed(_) => KeyKind::Int,
            Keys::Bytes(_) => KeyKind::Text,
        }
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
        self.holds = Holds::Unsigned;
        self.ints.clear();
        self.bytes.clear();
        self.offsets.clear();
    }

    /// Appends a key of the same kind as those before it.
    #[inline]
    pub fn push(&mut self, key: Key) {
        match key {
            Key::Unsigned(value) => self.ints.push(value),
            Key::Signed(value) => {
                self.holds = Holds::Signed;
                self.ints.push(value as u64);
            }
            Key::Bytes(bytes) => {
                self.holds = Holds::Bytes;
                match self.offsets.last() {
                    Some(&end) => self.bytes.truncate(end),
                    None => self.offsets.push(0),
                }
                self.bytes.extend_from_slice(bytes);
                self.offsets.push(self.bytes.len());
            }
        }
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

impl<'a, K: Into<Key<'a>>> FromIterator<K> for KeyBuf {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut buffer = Self::default();
        keys.into_iter().for_each(|key| buffer.push(key.into()));
        buffer
    }
}
