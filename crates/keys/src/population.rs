//! Drawing one trial's members and probes.

use std::ops::Range;
#[cfg(feature = "files")]
use std::sync::Arc;

use bloomlab_simd::SimdLevel;

#[cfg(feature = "files")]
use crate::file::{KeyFile, NonMembers};
use crate::mix::scramble;
use crate::permutation::Permutation;
use crate::{Absent, KeyBuf, KeySet, KeyType, Keys, shuffle};

/// The members and probes that a [`Source`](crate::Source) offers at one n. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Population {
    n: u64,
    probe_count: u64,
    key_type: KeyType,
    pool: Pool,
    /// Found once, so that a draw need not ask the processor.
    best_level: SimdLevel,
}

#[derive(Clone, Debug)]
pub(crate) enum Pool {
    Generated {
        set: KeySet,
        window: u64,
        absent: Absent,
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
    pub(crate) fn new(n: u64, probe_count: u64, key_type: KeyType, pool: Pool) -> Self {
        Self { n, probe_count, key_type, pool, best_level: SimdLevel::best() }
    }

    /// How many distinct non-members a trial can ask about. At least 1.
    #[inline]
    pub fn probe_count(&self) -> u64 {
        self.probe_count
    }

    /// How many keys of the probe file were left out because they are members.
    pub fn probes_dropped(&self) -> u64 {
        match &self.pool {
            #[cfg(feature = "files")]
            Pool::Paired { probes, .. } => probes.dropped(),
            _ => 0,
        }
    }

    /// On how many lines each probe stands, in probe order, if the probe file has repeats and
    /// they were counted.
    pub fn repeats(&self) -> Option<&[u32]> {
        match &self.pool {
            #[cfg(feature = "files")]
            Pool::Paired { probes, .. } => probes.repeats(),
            _ => None,
        }
    }

    /// The keys of one trial. Costs a few multiplies. Files ignore `trial`.
    #[inline]
    pub fn draw(&self, seed: u64, trial: u64) -> Draw<'_> {
        let (start, order) = match self.pool {
            Pool::Generated { window, absent, .. } => {
                let random = scramble(scramble(seed) ^ trial);
                (self.start(window, absent, random), random)
            }
            #[cfg(feature = "files")]
            Pool::Split(_) | Pool::Paired { .. } => (0, seed),
        };
        Draw {
            population: self,
            level: self.best_level,
            start,
            order,
            members: Slice { first: 0, len: self.n },
            probes: Slice { first: 0, len: self.probe_count },
        }
    }

    /// The least index that a member can have.
    #[inline]
    fn start(&self, window: u64, absent: Absent, random: u64) -> u64 {
        let up_to = |last: u64| ((u128::from(random) * (u128::from(last) + 1)) >> 64) as u64;
        let far = up_to(window - self.n);
        let last_with_room = window - self.n - self.probe_count;
        match absent {
            Absent::Far => far,
            Absent::Next if far <= last_with_room => far,
            Absent::Next => scramble(!random) % (last_with_room + 1),
            Absent::Between => up_to(last_with_room),
        }
    }
}

/// One trial's keys. Any range can be read at any time, from any thread, with the same result.
#[derive(Clone, Copy, Debug)]
pub struct Draw<'a> {
    population: &'a Population,
    level: SimdLevel,
    /// The least index that a generated member can have.
    start: u64,
    /// The seed of whatever is shuffled.
    order: u64,
    members: Slice,
    probes: Slice,
}

/// The part of a trial's members, or of its probes, that a draw covers.
#[derive(Clone, Copy, Debug)]
struct Slice {
    first: u64,
    len: u64,
}

impl Slice {
    #[inline]
    #[track_caller]
    fn part(self, range: Range<u64>) -> Slice {
        let available = self.len;
        assert!(
            range.start <= range.end && range.end <= available,
            "keys {range:?} were asked of {available}"
        );
        Slice { first: self.first + range.start, len: range.end - range.start }
    }
}

impl<'p> Draw<'p> {
    /// The same keys, made with the instructions of `level` and not the best there are.
    #[inline]
    pub fn on(self, level: SimdLevel) -> Self {
        Self { level, ..self }
    }

    /// The keys of one of many small filters that this trial is cut into, numbered from 0.
    ///
    /// They are the given slices, except with [`Absent::Between`]. There the members are a random
    /// half of the part's own run of indices, and the probes the first `probes.end - probes.start`
    /// of the other half.
    ///
    /// # Panics
    /// If a range ends past this draw's keys, or asks for more probes than lie between members.
    #[inline]
    pub fn part(&self, members: Range<u64>, probes: Range<u64>) -> Draw<'p> {
        let members = self.members.part(members);
        if !matches!(self.population.pool, Pool::Generated { absent: Absent::Between, .. }) {
            return Draw { members, probes: self.probes.part(probes), ..*self };
        }
        let own = Slice { first: 0, len: members.len };
        Draw {
            start: self.start + 2 * members.first,
            order: self.order ^ members.first,
            members: own,
            probes: own.part(0..probes.end.saturating_sub(probes.start)),
            ..*self
        }
    }

    /// The members at `range`, written into `buffer` unless they can be borrowed.
    ///
    /// # Panics
    /// If `range` ends past the last member.
    pub fn members<'a>(&'a self, range: Range<u64>, buffer: &'a mut KeyBuf) -> Keys<'a> {
        let Slice { first, len } = self.members.part(range);
        let (key_type, len) = (self.population.key_type, len as usize);
        match &self.population.pool {
            Pool::Generated { set, absent, .. } => {
                let indices = buffer.unsigned_slots(len);
                if *absent == Absent::Between {
                    self.interleaved(first, indices);
                } else {
                    for (slot, index) in indices.iter_mut().zip(self.start + first..) {
                        *slot = index;
                    }
                }
                set.write(buffer, key_type, self.level);
                buffer.keys()
            }
            #[cfg(feature = "files")]
            Pool::Split(file) => self.shuffled(file, first, len, buffer),
            #[cfg(feature = "files")]
            Pool::Paired { members, .. } => {
                members.slice(first as usize, len, key_type, self.level, buffer)
            }
        }
    }

    /// The probes at `range`, written into `buffer` unless they can be borrowed.
    ///
    /// # Panics
    /// If `range` ends past the last probe.
    pub fn probes<'a>(&'a self, range: Range<u64>, buffer: &'a mut KeyBuf) -> Keys<'a> {
        let Slice { first, len } = self.probes.part(range);
        let &Population { n, probe_count, key_type, .. } = self.population;
        let (&Draw { level, start, order, .. }, len) = (self, len as usize);
        match &self.population.pool {
            Pool::Generated { set, absent, .. } => {
                let indices = buffer.unsigned_slots(len);
                match absent {
                    Absent::Far => {
                        let skip_members = move |rank| if rank < start { rank } else { rank + n };
                        Permutation::new(probe_count, order).fill(
                            level,
                            first,
                            indices,
                            skip_members,
                        )
                    }
                    Absent::Next => {
                        shuffle::fill(level, probe_count, order, first, start + n, indices)
                    }
                    Absent::Between => self.interleaved(self.members.len + first, indices),
                }
                set.write(buffer, key_type, level);
                buffer.keys()
            }
            #[cfg(feature = "files")]
            Pool::Split(file) => self.shuffled(file, n + first, len, buffer),
            #[cfg(feature = "files")]
            Pool::Paired { probes, .. } => probes.get(first as usize, len, key_type, level, buffer),
        }
    }

    /// Part of the shuffled run of indices whose first half is the members.
    #[inline]
    fn interleaved(&self, first: u64, indices: &mut [u64]) {
        // A filter of no keys still has one probe.
        let run = (2 * self.members.len).max(1);
        shuffle::fill(self.level, run, self.order, first, self.start, indices);
    }

    #[cfg(feature = "files")]
    fn shuffled<'a>(
        &self,
        file: &KeyFile,
        first: u64,
        len: usize,
        buffer: &'a mut KeyBuf,
    ) -> Keys<'a> {
        let positions = buffer.unsigned_slots(len);
        Permutation::new(file.len(), self.order).fill(self.level, first, positions, |at| at);
        file.gather(self.population.key_type, self.level, buffer)
    }
}
