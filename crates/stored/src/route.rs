//! Which part of a filter answers for a key, by the rules of the system that wrote it.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

/// What a point lookup does with a key.
#[derive(Clone, PartialEq, Eq)]
pub enum Route<'k> {
    /// The key is positive if any of these parts holds `key`.
    Ask {
        /// Indices into [`Filter::parts`](crate::Filter::parts).
        parts: Range<usize>,
        /// The key, or its prefix where only prefixes were added.
        key: &'k [u8],
    },
    /// No filter applies, so the data is read.
    Positive,
    /// The table's index rules the key out.
    Negative,
}

/// Sends keys to the parts of one filter.
#[derive(Clone, PartialEq, Eq)]
pub struct Router {
    pub(crate) added: Added,
    pub(crate) order: Order,
    /// In `order`: the last key of each stretch of keys, and where the stretch goes.
    pub(crate) stretches: Vec<(Vec<u8>, Target)>,
    /// Where keys after the last stretch go.
    pub(crate) beyond: Target,
}

/// Where a key goes, before its prefix is cut.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Target {
    Parts(Range<usize>),
    Positive,
    Negative,
}

/// What the writer added to the filter for each key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Added {
    WholeKey,
    /// This many bytes, and nothing for a shorter key.
    FixedPrefix(usize),
    /// At most this many bytes.
    CappedPrefix(usize),
    Nothing,
}

impl Router {
    pub(crate) fn to_all(parts: usize) -> Self {
        let beyond = Target::Parts(0..parts);
        Self { added: Added::WholeKey, order: Order::Ascending, stretches: Vec::new(), beyond }
    }

    /// Routes `key`, which is the user's key, with no sequence number.
    pub fn route<'k>(&self, key: &'k [u8]) -> Route<'k> {
        let at = self.stretches.partition_point(|(last, _)| self.order.compare(last, key).is_lt());
        let asked = match self.added {
            Added::WholeKey => Some(key),
            Added::FixedPrefix(len) => key.get(..len),
            Added::CappedPrefix(len) => key.get(..len).or(Some(key)),
            Added::Nothing => None,
        };
        match (self.stretches.get(at).map_or(&self.beyond, |(_, target)| target), asked) {
            (Target::Parts(parts), Some(key)) => Route::Ask { parts: parts.clone(), key },
            (Target::Negative, _) => Route::Negative,
            _ => Route::Positive,
        }
    }

    /// Whether every key goes whole to all parts, so that none needs routing.
    pub fn asks_every_part(&self) -> bool {
        self.added == Added::WholeKey
            && self.stretches.is_empty()
            && matches!(self.beyond, Target::Parts(_))
    }

    /// Whether the stretches are in the order that the router takes them to be in.
    pub(crate) fn is_sorted(&self) -> bool {
        self.stretches.is_sorted_by(|a, b| self.order.compare(&a.0, &b.0).is_le())
    }
}

/// A database's order of keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Ascending,
    Descending,
}

impl Order {
    /// The order of a built-in comparator. A file that names none uses the default.
    pub fn of(comparator: Option<&str>) -> Option<Self> {
        match comparator {
            None | Some("leveldb.BytewiseComparator") => Some(Self::Ascending),
            Some("rocksdb.ReverseBytewiseComparator") => Some(Self::Descending),
            Some(_) => None,
        }
    }

    fn compare(self, a: &[u8], b: &[u8]) -> Ordering {
        match self {
            Self::Ascending => a.cmp(b),
            Self::Descending => b.cmp(a),
        }
    }
}

/// The keys that a table spans. Its database asks it about no others.
#[derive(Clone, PartialEq, Eq)]
pub struct KeyRange {
    pub(crate) order: Order,
    pub(crate) first: Vec<u8>,
    pub(crate) last: Vec<u8>,
}

impl KeyRange {
    /// Whether a lookup of `key` may reach the table.
    pub fn contains(&self, key: &[u8]) -> bool {
        self.locate(key).is_eq()
    }

    /// Whether `key` is below, within or above the range by its bytes, whatever the table's order.
    pub fn locate(&self, key: &[u8]) -> Ordering {
        let (least, greatest) = match self.order {
            Order::Ascending => (&self.first, &self.last),
            Order::Descending => (&self.last, &self.first),
        };
        if key < &least[..] { Ordering::Less } else { key.cmp(greatest).max(Ordering::Equal) }
    }
}

/// Drops the sequence number and type that a database appends to a user's key.
pub(crate) fn user_key(internal: &[u8]) -> Option<&[u8]> {
    internal.split_last_chunk::<8>().map(|(key, _)| key)
}

// These three hold keys, which must stay out of logs.

impl fmt::Debug for Route<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ask { parts, .. } => write!(f, "Ask({parts:?})"),
            Self::Positive => f.write_str("Positive"),
            Self::Negative => f.write_str("Negative"),
        }
    }
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router").finish_non_exhaustive()
    }
}

impl fmt::Debug for KeyRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeyRange").finish_non_exhaustive()
    }
}
