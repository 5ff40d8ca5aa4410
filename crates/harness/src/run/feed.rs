//! Makes a trial's keys and digests, once for all the filters that share them.

use std::ops::Range;

use bloomlab_filters::{Batch, Digests, Error, Hasher};
use bloomlab_keys::{Draw, KeyBuf, KeyType, Keys};

use crate::own_hash::OwnHash;

/// Keys made at a time. Text is written a chunk ahead of hashing, because reading a key straight
/// after writing it stalls the processor; and a chunk of it stays in the cache.
const KEY_CHUNK: u64 = 1024;

/// Which of a trial's keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Members,
    Probes,
}

/// `range` in parts of at most `size`.
pub fn parts(range: Range<u64>, size: u64) -> impl Iterator<Item = Range<u64>> + Clone {
    range.clone().step_by(size as usize).map(move |start| start..range.end.min(start + size))
}

/// A hash as one trial runs it.
pub(super) struct Digester<'a> {
    pub hasher: Hasher,
    /// The function to run in its place, if it is not built in, and the type of the keys.
    pub own: Option<(&'a OwnHash, KeyType)>,
}

/// One thread's buffers, which it keeps from trial to trial.
#[derive(Default)]
pub(super) struct Feed {
    keys: KeyBuf,
    /// The two halves of each hasher's digests.
    digests: Vec<[Vec<u64>; 2]>,
    /// Which keys the digests are of.
    holds: Option<(Side, Range<u64>)>,
    /// Room for a filter's answers.
    answers: Vec<bool>,
}

/// A run of keys, ready for filters.
pub(super) struct Loaded<'a> {
    pub range: Range<u64>,
    keys: Keys<'a>,
    digests: &'a [[Vec<u64>; 2]],
}

impl Feed {
    /// Forgets the last trial's digests.
    pub(super) fn reset(&mut self) {
        self.holds = None;
    }

    /// Hashes a run of keys with every hasher, unless it has just done so. With no hashers, it keeps
    /// the keys themselves.
    pub(super) fn load<'a>(
        &'a mut self,
        draw: &'a Draw,
        side: Side,
        range: Range<u64>,
        hashers: &[Digester],
    ) -> Result<(Loaded<'a>, &'a mut Vec<bool>), Error> {
        let mut keys = Keys::Unsigned(&[]);
        if hashers.is_empty() {
            keys = make(draw, side, range.clone(), &mut self.keys);
        } else if self.holds.replace((side, range.clone())) != Some((side, range.clone())) {
            let len = (range.end - range.start) as usize;
            self.digests.resize_with(hashers.len(), Default::default);
            for (Digester { hasher, .. }, [first, second]) in hashers.iter().zip(&mut self.digests)
            {
                first.resize(len.max(first.len()), 0);
                second.resize(if hasher.is_wide() { first.len() } else { 0 }, 0);
            }
            for chunk in parts(range.clone(), KEY_CHUNK) {
                let at = (chunk.start - range.start) as usize;
                let keys = make(draw, side, chunk, &mut self.keys);
                for (Digester { hasher, own }, [first, second]) in
                    hashers.iter().zip(&mut self.digests)
                {
                    let (first, second) = (&mut first[at..], second.get_mut(at..));
                    match *own {
                        Some((own, key_type)) => {
                            own.digest(keys, key_type, hasher.hash().bits, first)?
                        }
                        None => hasher.digest_batch(keys, first, second.unwrap_or_default()),
                    }
                }
            }
        }
        Ok((Loaded { range, keys, digests: &self.digests }, &mut self.answers))
    }
}

impl Loaded<'_> {
    /// Those of the keys whose index is below `end`, or their digests from hasher number `hasher`.
    pub(super) fn batch(&self, hasher: Option<usize>, end: u64) -> Batch<'_> {
        let all = hasher.map_or(self.keys.into(), |hasher| {
            let [first, second] = &self.digests[hasher];
            Batch::from(Digests { first, second })
        });
        all.slice(0..self.range.end.min(end).saturating_sub(self.range.start) as usize)
    }
}

fn make<'a>(draw: &'a Draw, side: Side, range: Range<u64>, buffer: &'a mut KeyBuf) -> Keys<'a> {
    match side {
        Side::Members => draw.members(range, buffer),
        Side::Probes => draw.probes(range, buffer),
    }
}
