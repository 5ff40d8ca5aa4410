//! A filter under test: first a [`Builder`], and then a [`Query`].

use bloomlab_keys::{ByteKeys, Key, Keys};

use crate::bits::BitArray;
use crate::error::Error;
use crate::hash::{Digest, Digests};

/// Keys in the form that a filter takes: digests if its [`Design::hash`](crate::Design::hash) names
/// a hash, so that one batch of them can serve many filters, and otherwise the keys themselves.
/// The other form may be empty.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// The keys.
    pub keys: Keys<'a>,
    /// Their digests.
    pub digests: Digests<'a>,
}

/// One key, in both forms.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    /// The key.
    pub key: Key<'a>,
    /// Its digest.
    pub digest: Digest,
}

/// Adds a batch to one part of a filter, as [`Builder::add`] does to the whole.
pub type Region<'a> = Box<dyn FnMut(Batch, &mut Vec<usize>) -> Result<(), Error> + Send + 'a>;

/// A filter that is being filled.
pub trait Builder: Send {
    /// Adds keys, and appends to `refused` the place in the batch of each that it has no room for.
    fn add(&mut self, batch: Batch, refused: &mut Vec<usize>) -> Result<(), Error>;

    /// Adds one key, or passes over it if there is no room.
    fn add_one(&mut self, item: Item) -> Result<(), Error> {
        item.as_batch(|batch| self.add(batch, &mut Vec::new()))
    }

    /// Takes a key out if it tests present, and says whether it did so.
    /// [`Info::erasing`](crate::Info::erasing) says what that does to the others.
    fn remove(&mut self, _item: Item) -> Result<bool, Error> {
        Ok(false)
    }

    /// Does [`Self::remove`] for each key in order, and counts those taken out.
    fn remove_all(&mut self, batch: Batch) -> Result<u64, Error> {
        batch.items().map(|item| self.remove(item).map(u64::from)).sum()
    }

    /// About `parts` regions that threads can fill at the same time. Each must be given every key.
    fn regions(&mut self, _parts: usize) -> Vec<Region<'_>> {
        vec![Box::new(|batch, refused| self.add(batch, refused))]
    }

    /// The filter to ask. A static one is made here, and may fail with [`Error::NoSolution`].
    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error>;
}

/// A filter that is being asked.
pub trait Query: Send + Sync {
    /// Counts the keys that test present, and answers for each in order if asked to.
    fn lookup(&self, batch: Batch, answers: Option<&mut [bool]>) -> Result<u64, Error>;

    /// Whether one key tests present.
    fn contains(&self, item: Item) -> Result<bool, Error> {
        Ok(item.as_batch(|batch| self.lookup(batch, None))? == 1)
    }

    /// Its bits of memory, or 0 if that is not known.
    fn memory(&self) -> u64;

    /// How full it is, if that is known.
    fn fill(&self) -> Result<Option<Fill>, Error> {
        Ok(None)
    }

    /// Its arrays, oldest first, if they can be seen.
    fn arrays(&self) -> Vec<&BitArray> {
        Vec::new()
    }

    /// The filters that [`Design::nest`](crate::Design::nest) built within it, fewest probes first.
    fn inner(&self) -> Vec<&dyn Query> {
        Vec::new()
    }

    /// For each of those and then itself: how many of the keys before its end test present.
    fn count_each(&self, batch: Batch, ends: &[usize]) -> Result<Vec<u64>, Error> {
        ends.iter().map(|&end| self.lookup(batch.slice(0..end), None)).collect()
    }
}

/// How many of a filter's bits, counters or slots are in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fill {
    /// Those in use.
    pub ones: u64,
    /// All of them.
    pub positions: u64,
}

impl Fill {
    /// The share in use.
    pub fn share(self) -> f64 {
        self.ones as f64 / self.positions as f64
    }
}

impl<'a> Batch<'a> {
    /// How many keys there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len().max(self.digests.first.len())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A part of the batch.
    #[inline]
    pub fn slice(self, range: std::ops::Range<usize>) -> Self {
        let within = |len: usize| range.start.min(len)..range.end.min(len);
        Self {
            keys: self.keys.slice(within(self.keys.len())),
            digests: self.digests.slice(within(self.digests.first.len())),
        }
    }

    /// The keys, one at a time.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Item<'a>> {
        let (has_keys, has_digests) = (!self.keys.is_empty(), !self.digests.first.is_empty());
        (0..self.len()).map(move |index| Item {
            key: if has_keys { self.keys.get(index) } else { Key::Bytes(&[]) },
            digest: if has_digests { self.digests.get(index) } else { Digest::of_64(0) },
        })
    }
}

impl<'a> From<Keys<'a>> for Batch<'a> {
    #[inline]
    fn from(keys: Keys<'a>) -> Self {
        Self { keys, digests: Digests { first: &[], second: &[] } }
    }
}

impl<'a> From<Digests<'a>> for Batch<'a> {
    #[inline]
    fn from(digests: Digests<'a>) -> Self {
        Self { keys: Keys::Unsigned(&[]), digests }
    }
}

impl Item<'_> {
    /// Calls `read` with a batch of this key alone, which has both forms.
    pub fn as_batch<T>(self, read: impl FnOnce(Batch) -> T) -> T {
        let digests = Digests { first: &[self.digest.first], second: &[self.digest.second] };
        match self.key {
            Key::Unsigned(value) => read(Batch { keys: Keys::Unsigned(&[value]), digests }),
            Key::Signed(value) => read(Batch { keys: Keys::Signed(&[value]), digests }),
            Key::Bytes(bytes) => {
                read(Batch { keys: Keys::Bytes(ByteKeys::new(bytes, &[0, bytes.len()])), digests })
            }
        }
    }
}

/// [`Query::lookup`] for a filter that answers one key at a time.
#[inline(always)]
pub(crate) fn tally(found: impl Iterator<Item = bool>, answers: Option<&mut [bool]>) -> u64 {
    match answers {
        None => found.map(u64::from).sum(),
        Some(answers) => {
            answers.iter_mut().zip(found).for_each(|(answer, found)| *answer = found);
            answers.iter().map(|&answer| u64::from(answer)).sum()
        }
    }
}
