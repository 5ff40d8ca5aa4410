//! Filters for callers who have keys and not digests.

use std::cell::RefCell;

use bloomlab_keys::{Key, Keys};

use crate::design::{Design, Job};
use crate::engine::{LONG_CHUNK, chunk_len};
use crate::error::Error;
use crate::hash::{Digest, Digests, Hasher};
use crate::traits::{Batch, Builder, Item, Query};

thread_local! {
    static DIGESTS: RefCell<[Vec<u64>; 2]> = RefCell::new([vec![0; LONG_CHUNK], vec![0; LONG_CHUNK]]);
}

/// A [`Builder`] or a [`Query`] together with its hash.
pub struct Keyed<T: ?Sized> {
    hasher: Option<Hasher>,
    chunk_len: usize,
    /// The filter itself.
    pub filter: Box<T>,
}

impl<T: ?Sized> Keyed<T> {
    #[inline(always)]
    fn item<'a>(&self, key: Key<'a>) -> Item<'a> {
        Item { key, digest: self.hasher.as_ref().map_or(Digest::of_64(0), |it| it.digest(key)) }
    }
}

impl Keyed<dyn Builder> {
    /// An empty filter of this design.
    pub fn new(design: &dyn Design, job: Job) -> Result<Self, Error> {
        if let Some(hash) = design.hash().filter(|hash| hash.is_external) {
            return Err(Error::Unsupported(format!("the hash {} cannot be timed", hash.name)));
        }
        Ok(Self {
            hasher: design.hash().map(|hash| Hasher::new(hash, job.seed, job.simd)),
            chunk_len: chunk_len(design.memory(job.keys) as usize / 8),
            filter: design.builder(job)?,
        })
    }

    /// Adds keys, and gives the places of those that were refused.
    pub fn add(&mut self, keys: Keys) -> Result<Vec<usize>, Error> {
        let mut refused = Vec::new();
        for_each_batch(self.hasher.as_ref(), self.chunk_len, keys, &mut |start, batch| {
            let earlier = refused.len();
            self.filter.add(batch, &mut refused)?;
            refused[earlier..].iter_mut().for_each(|place| *place += start);
            Ok(())
        })?;
        Ok(refused)
    }

    /// See [`Builder::add_one`].
    #[inline]
    pub fn add_one(&mut self, key: Key) -> Result<(), Error> {
        self.filter.add_one(self.item(key))
    }

    /// See [`Builder::remove`].
    pub fn remove(&mut self, key: Key) -> Result<bool, Error> {
        self.filter.remove(self.item(key))
    }

    /// See [`Builder::finish`].
    pub fn finish(self) -> Result<Keyed<dyn Query>, Error> {
        Ok(Keyed { hasher: self.hasher, chunk_len: self.chunk_len, filter: self.filter.finish()? })
    }
}

impl Keyed<dyn Query> {
    /// See [`Query::lookup`].
    pub fn lookup(&self, keys: Keys, answers: Option<&mut [bool]>) -> Result<u64, Error> {
        lookup(&*self.filter, self.hasher.as_ref(), self.chunk_len, keys, answers)
    }

    /// See [`Query::contains`].
    #[inline]
    pub fn contains(&self, key: Key) -> Result<bool, Error> {
        self.filter.contains(self.item(key))
    }
}

pub(crate) fn lookup(
    filter: &dyn Query,
    hasher: Option<&Hasher>,
    chunk_len: usize,
    keys: Keys,
    mut answers: Option<&mut [bool]>,
) -> Result<u64, Error> {
    assert!(answers.as_ref().is_none_or(|all| all.len() == keys.len()), "one answer for each key");
    let mut present = 0;
    for_each_batch(hasher, chunk_len, keys, &mut |start, batch| {
        let answers = answers.as_deref_mut().map(|all| &mut all[start..][..batch.len()]);
        present += filter.lookup(batch, answers)?;
        Ok(())
    })?;
    Ok(present)
}

/// Hashes the keys a chunk at a time, and passes on each chunk with the place of its first key.
pub(crate) fn for_each_batch(
    hasher: Option<&Hasher>,
    chunk_len: usize,
    keys: Keys,
    visit: &mut dyn FnMut(usize, Batch) -> Result<(), Error>,
) -> Result<(), Error> {
    let Some(hasher) = hasher else { return visit(0, keys.into()) };
    DIGESTS.with_borrow_mut(|[first, second]| {
        keys.chunks(chunk_len).enumerate().try_for_each(|(number, chunk)| {
            hasher.digest_batch(chunk, first, second);
            let second = if hasher.is_wide() { &second[..chunk.len()] } else { &[] };
            visit(number * chunk_len, Digests { first: &first[..chunk.len()], second }.into())
        })
    })
}
