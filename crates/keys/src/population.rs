//! Drawing one trial's members and probes.

use std::ops::Range;
#[cfg(feature = "files")]
use std::sync::Arc;

#[cfg(feature = "files")]
use crate::file::{KeyFile, NonMembers};
use crate::mix::scramble;
use crate::permutation::Permutation;
use crate::{KeyBuf, KeySet, Keys};

/// The members and probes that a [`Source`](crate::Source) offers at one n. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Population {
    n: u64,
    pool: Pool,
}

#[derive(Clone, Debug)]
pub(crate) enum Pool {
    Generated {
        set: KeySet,
        window: u64,
    },
    #[cfg(feature = "files")]
    Split(Arc<KeyFile>),
    #[cfg(feature = "files")]
    Paired {
        members: Arc<KeyFile>,
        probes: Arc<NonMembers>,
    },
}

impl Population {
    pub(crate) fn new(n: u64, pool: Pool) -> Self {
        Self { n, pool }
    }

    /// How many distinct non-members a trial can ask about. At least 1.
    #[inline]
    pub fn probe_count(&self) -> u64 {
        match &self.pool {
            Pool::Generated { window, .. } => window - self.n,
            #[cfg(feature = "files")]
            Pool::Split(file) => file.len() - self.n,
            #[cfg(feature = "files")]
            Pool::Paired { probes, .. } => probes.len(),
        }
    }

    /// How many keys of the probe file were left out because they are members.
    pub fn probes_dropped(&self) -> u64 {
        match &self.pool {
            #[cfg(feature = "files")]
            Pool::Paired { probes, .. } => probes.dropped(),
            _ => 0,
        }
    }

    /// The keys of one trial. Costs a few multiplies. Files ignore `trial`.
    #[inline]
    pub fn draw(&self, seed: u64, trial: u64) -> Draw<'_> {
        let (first_member, order) = match &self.pool {
            Pool::Generated { .. } => {
                let random = scramble(scramble(seed) ^ trial);
                let starts = u128::from(self.probe_count()) + 1;
                let first_member = ((u128::from(random) * starts) >> 64) as u64;
                (first_member, Permutation::new(self.probe_count(), random))
            }
            #[cfg(feature = "files")]
            Pool::Split(file) | Pool::Paired { members: file, .. } => {
                (0, Permutation::new(file.len(), seed))
            }
        };
        Draw { population: self, first_member, order }
    }
}

/// One trial's keys. Any range can be read at any time, from any thread, with the same result.
#[derive(Clone, Copy, Debug)]
pub struct Draw<'a> {
    population: &'a Population,
    /// The index at which generated members start.
    first_member: u64,
    /// The order of generated probes, or the shuffle of a lone file.
    order: Permutation,
}

impl Draw<'_> {
    /// The members at `range`, written into `buffer` unless they can be borrowed.
    ///
    /// # Panics
    /// If `range` ends past n.
    pub fn members<'a>(&'a self, range: Range<u64>, buffer: &'a mut KeyBuf) -> Keys<'a> {
        let len = checked_len(&range, self.population.n);
        match &self.population.pool {
            Pool::Generated { set, .. } => {
                let first = self.first_member + range.start;
                for (slot, index) in buffer.unsigned_slots(len).iter_mut().zip(first..) {
                    *slot = index;
                }
                set.write(buffer);
                buffer.keys()
            }
            #[cfg(feature = "files")]
            Pool::Split(file) => self.shuffled(file, range.start, len, buffer),
            #[cfg(feature = "files")]
            Pool::Paired { members, .. } => {
                let start = range.start as usize;
                members.keys().slice(start..start + len)
            }
        }
    }

    /// The probes at `range`, written into `buffer` unless they can be borrowed.
    ///
    /// # Panics
    /// If `range` ends past [`Population::probe_count`].
    pub fn probes<'a>(&'a self, range: Range<u64>, buffer: &'a mut KeyBuf) -> Keys<'a> {
        let len = checked_len(&range, self.population.probe_count());
        let (n, first_member) = (self.population.n, self.first_member);
        match &self.population.pool {
            Pool::Generated { set, .. } => {
                let skip_members = move |rank| if rank < first_member { rank } else { rank + n };
                let indices = buffer.unsigned_slots(len);
                self.order.fill(range.start, indices, skip_members);
                set.write(buffer);
                buffer.keys()
            }
            #[cfg(feature = "files")]
            Pool::Split(file) => self.shuffled(file, n + range.start, len, buffer),
            #[cfg(feature = "files")]
            Pool::Paired { probes, .. } => probes.get(range.start as usize, len, buffer),
        }
    }

    #[cfg(feature = "files")]
    fn shuffled<'a>(
        &self,
        file: &KeyFile,
        first: u64,
        len: usize,
        buffer: &'a mut KeyBuf,
    ) -> Keys<'a> {
        self.order.fill(first, buffer.unsigned_slots(len), |at| at);
        file.gather(buffer)
    }
}

fn checked_len(range: &Range<u64>, available: u64) -> usize {
    assert!(
        range.start <= range.end && range.end <= available,
        "keys {range:?} were asked of {available}"
    );
    (range.end - range.start) as usize
}
