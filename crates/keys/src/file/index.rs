//! An exact hash index over a batch of keys, for finding repeats and members.

use std::hash::BuildHasher;
use std::hint::black_box;

use foldhash::quality::RandomState;

use super::FileProblem;
use crate::{Key, Keys};

/// One and a half 8-byte slots.
pub(super) const BYTES_PER_KEY: u64 = 12;

/// A slot holds a key's position plus one in these bits, or 0. The bits above hold part of its
/// hash, which saves nearly every comparison with a different key.
const POSITION_BITS: u32 = 40;
const POSITION_MASK: u64 = (1 << POSITION_BITS) - 1;

/// Keys whose slots are fetched together. A general hash set takes its cache misses one by one.
const BLOCK: usize = 64;

pub(super) struct KeyIndex<'a> {
    keys: Keys<'a>,
    slots: Vec<u64>,
    hasher: RandomState,
}

impl<'a> KeyIndex<'a> {
    /// Indexes `keys`, and reports the position of each that equals an earlier one, and of that one.
    pub(super) fn build(
        keys: Keys<'a>,
        mut on_repeat: impl FnMut(usize, usize),
    ) -> Result<Self, FileProblem> {
        let keys = by_bit_pattern(keys);
        let len = keys.len() + keys.len() / 2 + 1;
        let mut index = Self { keys, slots: Vec::new(), hasher: RandomState::default() };
        index.slots.try_reserve_exact(len)?;
        index.slots.resize(len, 0);
        for (first, block) in (0..).step_by(BLOCK).zip(keys.chunks(BLOCK)) {
            let hashes = index.hash_and_fetch(block);
            for (position, (key, hash)) in (first..).zip(block.iter().zip(hashes)) {
                match index.search(key, hash) {
                    Ok(earlier) => on_repeat(position, earlier),
                    Err(free) => index.slots[free] = hash << POSITION_BITS | (position as u64 + 1),
                }
            }
        }
        Ok(index)
    }

    /// For each of `others` in turn, reports its position among the indexed keys, if it has one.
    pub(super) fn locate(
        &self,
        others: Keys,
        mut report: impl FnMut(Option<usize>) -> Result<(), FileProblem>,
    ) -> Result<(), FileProblem> {
        for block in by_bit_pattern(others).chunks(BLOCK) {
            for (key, hash) in block.iter().zip(self.hash_and_fetch(block)) {
                report(self.search(key, hash).ok())?;
            }
        }
        Ok(())
    }

    fn hash_and_fetch(&self, block: Keys) -> [u64; BLOCK] {
        let mut hashes = [0; BLOCK];
        for (hash, key) in hashes.iter_mut().zip(block.iter()) {
            *hash = self.hasher.hash_one(key);
        }
        let fetched = hashes.iter().map(|&hash| self.slots[self.home(hash)]);
        black_box(fetched.fold(0, |all, slot| all ^ slot));
        hashes
    }

    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    /// The key's position, or else the free slot where it belongs.
    #[inline]
    fn search(&self, key: Key, hash: u64) -> Result<usize, usize> {
        let mut at = self.home(hash);
        while self.slots[at] != 0 {
            let position = (self.slots[at] & POSITION_MASK) as usize - 1;
            let same_tag = self.slots[at] & !POSITION_MASK == hash << POSITION_BITS;
            if same_tag && self.keys.get(position) == key {
                return Ok(position);
            }
            at = if at + 1 < self.slots.len() { at + 1 } else { 0 };
        }
        Err(at)
    }
}

/// One file may be signed and the other not; a filter sees only the bits.
fn by_bit_pattern(keys: Keys) -> Keys {
    keys.as_ints().map_or(keys, Keys::Unsigned)
}
