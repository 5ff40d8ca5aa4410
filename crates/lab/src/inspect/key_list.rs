//! A key file's keys as the bytes that a stored filter hashed.

use std::ops::Range;

use bloomlab_keys::{ByteKeys, Keys};
use bloomlab_stored::KeyRange;

/// Keys in the order of their bytes, so that those of one table or partition lie together.
pub(super) struct KeyList {
    bytes: Vec<u8>,
    offsets: Vec<usize>,
}

impl KeyList {
    /// Those of `keys` that are not in `except`. An integer is its eight bytes, little-endian.
    pub fn new(keys: Keys, except: Option<&Self>) -> Self {
        let ints = keys.as_ints().unwrap_or_default();
        let ints: Vec<_> = ints.iter().map(|int| int.to_le_bytes()).collect();
        let mut sorted: Vec<&[u8]> = match keys {
            Keys::Bytes(keys) => keys.iter().collect(),
            _ => ints.iter().map(|int| &int[..]).collect(),
        };
        sorted.sort_unstable();
        if let Some(except) = except {
            let mut others = (0..except.len()).map(|place| except.get(place)).peekable();
            sorted.retain(|key| {
                while others.next_if(|other| other < key).is_some() {}
                others.peek() != Some(key)
            });
        }
        let ends = sorted.iter().scan(0, |end, key| {
            *end += key.len();
            Some(*end)
        });
        Self { offsets: [0].into_iter().chain(ends).collect(), bytes: sorted.concat() }
    }

    /// About the most memory that making one takes.
    pub fn footprint(keys: u64, file_bytes: u64) -> u64 {
        file_bytes + 48 * keys
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn get(&self, place: usize) -> &[u8] {
        &self.bytes[self.offsets[place]..self.offsets[place + 1]]
    }

    pub fn slice(&self, places: Range<usize>) -> Keys<'_> {
        Keys::Bytes(ByteKeys::new(&self.bytes, &self.offsets[places.start..=places.end]))
    }

    /// The places of the keys that a database would bring to a table of this range.
    pub fn within(&self, range: Option<&KeyRange>) -> Range<usize> {
        let Some(range) = range else { return 0..self.len() };
        let first_where = |holds: fn(std::cmp::Ordering) -> bool| {
            let is_past = |place| place == self.len() || holds(range.locate(self.get(place)));
            let found =
                bloomlab_theory::first_where(0, self.len() as u64, |at| is_past(at as usize));
            found.expect("it holds at the end") as usize
        };
        let start = first_where(|side| side.is_ge());
        start..first_where(|side| side.is_gt()).max(start)
    }
}
