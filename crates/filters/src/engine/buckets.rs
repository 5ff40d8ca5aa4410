//! The table of a cuckoo filter: buckets of packed fingerprints, of which 0 means an empty slot.

use super::staged::{RUN, RunLanes};
use crate::bits::BitArray;
use crate::error::Error;
use crate::raw::{prefetch, read_each};

/// A fingerprint, and the two buckets that it may be in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub fingerprint: u64,
    pub buckets: [u64; 2],
}

/// Slot s of bucket b starts at bit `(b · slots + s) · width`.
#[derive(Clone, PartialEq)]
pub(crate) struct Buckets {
    pub bits: BitArray,
    pub count: u64,
    pub slots: u64,
    width: u64,
    bucket_bits: u64,
    /// The bits of the slots that one load compares at once.
    group_bits: u64,
    /// The lowest and the highest bit of each of those slots.
    lows: u64,
    highs: u64,
}

impl Buckets {
    /// A fingerprint has at most 56 bits.
    pub(crate) fn new(count: u64, slots: u64, width: u32) -> Result<Self, Error> {
        let width = u64::from(width);
        // A load starts on a byte, so it loses the bits between there and the group's start.
        let fits = |bits: u64| bits + 8 - (1 << bits.trailing_zeros().min(3)) <= 64;
        let group = (1..=slots).rfind(|&group| slots.is_multiple_of(group) && fits(group * width));
        let group = group.expect("one fingerprint fits a load");
        let lows = (0..group).fold(0, |lows, slot| lows | 1 << (slot * width));
        Ok(Self {
            bits: BitArray::new(count * slots * width)?,
            count,
            slots,
            width,
            bucket_bits: slots * width,
            group_bits: group * width,
            lows,
            highs: lows << (width - 1),
        })
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, place: Place) {
        for bucket in place.buckets {
            prefetch(&self.bits.words, (bucket * self.bucket_bits / 64) as usize);
        }
    }

    /// Whether either bucket has the fingerprint. No branch depends on the answer.
    #[inline(always)]
    pub(crate) fn has(&self, Place { fingerprint, buckets }: Place) -> bool {
        let [first, second] = buckets.map(|bucket| bucket * self.bucket_bits);
        let (mut found, mut group) = (0, 0);
        loop {
            found |= self.matches(first + group, fingerprint);
            found |= self.matches(second + group, fingerprint);
            group += self.group_bits;
            if group == self.bucket_bits {
                return found != 0;
            }
        }
    }

    /// [`Self::has`] for the first `len` of a run of keys. The first three lanes have their places.
    #[inline(always)]
    pub(crate) fn has_all(
        &self,
        [fingerprints, first, second, offsets @ .., slots_0, slots_1]: &mut RunLanes<7>,
        len: usize,
        found: &mut [bool; RUN],
    ) {
        let (len, bytes) = (len.min(RUN), bytemuck::cast_slice(&self.bits.words));
        let (buckets, loaded) = ([&*first, second], [slots_0, slots_1]);
        found.fill(false);
        for group in (0..self.bucket_bits).step_by(self.group_bits as usize) {
            let bit = |side: usize, at: usize| {
                buckets[side][at] * u64::from(self.bucket_bits as u32) + group
            };
            for (side, offsets) in offsets.iter_mut().enumerate() {
                for (at, offset) in offsets[..len].iter_mut().enumerate() {
                    *offset = bit(side, at) / 8;
                }
            }
            read_each(
                bytes,
                [&offsets[0], &offsets[1]],
                len,
                #[inline(always)]
                |at, [a, b]: [u64; 2]| {
                    [loaded[0][at], loaded[1][at]] = [a.to_le(), b.to_le()];
                },
            );
            for at in 0..len {
                let slots = |side: usize| loaded[side][at] >> (bit(side, at) % 8);
                let fingerprint = fingerprints[at];
                found[at] |=
                    self.among(slots(0), fingerprint) | self.among(slots(1), fingerprint) != 0;
            }
        }
    }

    /// Takes the first empty slot of the first bucket that has one, and says whether one had.
    #[inline(always)]
    pub(crate) fn put(&mut self, Place { fingerprint, buckets: [first, second] }: Place) -> bool {
        self.replace(first, 0, fingerprint) || self.replace(second, 0, fingerprint)
    }

    /// Empties the first slot that has the fingerprint, and says whether one had.
    pub(crate) fn take(&mut self, Place { fingerprint, buckets }: Place) -> bool {
        buckets.into_iter().any(|bucket| self.replace(bucket, fingerprint, 0))
    }

    /// Makes room in a full bucket. Move j swaps the homeless fingerprint into slot `victim(j)`, and
    /// takes the occupant to its `other` bucket. If none finds room, every move is undone, since
    /// the one left homeless is an older key's.
    ///
    /// Looking ahead first tries every occupant of a bucket, whose cache misses then overlap.
    #[inline(always)]
    pub(crate) fn push_in<const LOOKS_AHEAD: bool>(
        &mut self,
        (mut bucket, mut homeless): (u64, u64),
        moves: u64,
        victim: impl Fn(u64) -> u64,
        other: impl Fn(u64, u64) -> u64,
    ) -> bool {
        for step in 0..moves {
            for slot in 0..if LOOKS_AHEAD { self.slots } else { 0 } {
                let occupant = self.get(bucket, slot);
                if self.replace(other(bucket, occupant), 0, occupant) {
                    self.swap(bucket, slot, homeless);
                    return true;
                }
            }
            homeless = self.swap(bucket, victim(step), homeless);
            bucket = other(bucket, homeless);
            if !LOOKS_AHEAD && self.replace(bucket, 0, homeless) {
                return true;
            }
        }
        for step in (0..moves).rev() {
            bucket = other(bucket, homeless);
            homeless = self.swap(bucket, victim(step), homeless);
        }
        false
    }

    #[inline(always)]
    pub(crate) fn get(&self, bucket: u64, slot: u64) -> u64 {
        self.load(bucket * self.bucket_bits + slot * self.width) & ((1 << self.width) - 1)
    }

    /// Writes a slot, and gives what it held.
    #[inline(always)]
    pub(crate) fn swap(&mut self, bucket: u64, slot: u64, fingerprint: u64) -> u64 {
        let old = self.get(bucket, slot);
        self.flip(bucket * self.bucket_bits + slot * self.width, 0, old ^ fingerprint);
        old
    }

    /// Changes the first slot of a bucket that holds `old`, and says whether one did.
    #[inline(always)]
    pub(crate) fn replace(&mut self, bucket: u64, old: u64, new: u64) -> bool {
        let mut group = bucket * self.bucket_bits;
        let end = group + self.bucket_bits;
        while group != end {
            let matches = self.matches(group, old);
            if matches != 0 {
                self.flip(group, u64::from(matches.trailing_zeros()) + 1 - self.width, old ^ new);
                return true;
            }
            group += self.group_bits;
        }
        false
    }

    /// Marks the top bit of the group's first slot that holds the value. Marks above it mean nothing.
    #[inline(always)]
    fn matches(&self, group: u64, value: u64) -> u64 {
        self.among(self.load(group), value)
    }

    #[inline(always)]
    fn among(&self, slots: u64, value: u64) -> u64 {
        let differences = slots ^ value.wrapping_mul(self.lows);
        differences.wrapping_sub(self.lows) & !differences & self.highs
    }

    #[inline(always)]
    fn load(&self, bit: u64) -> u64 {
        let (bytes, at): (&[u8], _) = (bytemuck::cast_slice(&self.bits.words), (bit / 8) as usize);
        u64::from_le_bytes(bytes[at..at + 8].try_into().expect("eight bytes")) >> (bit % 8)
    }

    /// Flips bits of the word that a load at `bit` reads, from `offset` bits into it.
    #[inline(always)]
    fn flip(&mut self, bit: u64, offset: u64, change: u64) {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.bits.words);
        let at = (bit / 8) as usize;
        let word: &mut [u8; 8] = (&mut bytes[at..at + 8]).try_into().expect("eight bytes");
        *word = (u64::from_le_bytes(*word) ^ change << (bit % 8 + offset)).to_le_bytes();
    }
}
