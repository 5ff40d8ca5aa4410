//! Makes a trial's keys and digests, once for all the filters that share them.

use std::ops::Range;

use bloomlab_filters::{Digests, Hasher};
use bloomlab_keys::{Draw, KeyBuf, Keys};

/// Keys made at a time. Text is written a chunk ahead of hashing, because reading a key straight
/// after writing it stalls the processor; and a chunk of it stays in the cache.
pub(super) const KEY_CHUNK: u64 = 1024;

/// Which of a trial's keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Members,
    Probes,
}

/// `range` in parts of at most `size`.
pub(crate) fn parts(range: Range<u64>, size: u64) -> impl Iterator<Item = Range<u64>> + Clone {
    range.clone().step_by(size as usize).map(move |start| start..range.end.min(start + size))
}

/// One thread's buffers, which it keeps from trial to trial.
#[derive(Default)]
pub(super) struct Feed {
    keys: KeyBuf,
    /// The two halves of each hasher's digests.
    digests: Vec<[Vec<u64>; 2]>,
    /// Which keys the digests are of.
    holds: Option<(Side, Range<u64>)>,
}

impl Feed {
    /// Forgets the last trial's digests.
    pub(super) fn reset(&mut self) {
        self.holds = None;
    }

    pub(super) fn keys<'a>(
        &'a mut self,
        draw: &'a Draw,
        side: Side,
        range: Range<u64>,
    ) -> Keys<'a> {
        make(draw, side, range, &mut self.keys)
    }

    /// Hashes a run of keys with every hasher, unless it has just done so.
    pub(super) fn hash(&mut self, draw: &Draw, side: Side, range: Range<u64>, hashers: &[Hasher]) {
        if self.holds.replace((side, range.clone())) == Some((side, range.clone())) {
            return;
        }
        let len = (range.end - range.start) as usize;
        self.digests.resize_with(hashers.len(), Default::default);
        for (hasher, [first, second]) in hashers.iter().zip(&mut self.digests) {
            first.resize(len.max(first.len()), 0);
            second.resize(if hasher.is_wide() { first.len() } else { 0 }, 0);
        }
        for chunk in parts(range.clone(), KEY_CHUNK) {
            let at = (chunk.start - range.start) as usize;
            let keys = make(draw, side, chunk, &mut self.keys);
            for (hasher, [first, second]) in hashers.iter().zip(&mut self.digests) {
                hasher.digest_batch(
                    keys,
                    &mut first[at..],
                    second.get_mut(at..).unwrap_or_default(),
                );
            }
        }
    }

    /// The digests from hasher number `hasher`, of the keys last hashed whose index is below `end`.
    pub(super) fn digests(&self, hasher: usize, end: u64) -> Digests<'_> {
        let len = self
            .holds
            .as_ref()
            .map_or(0, |(_, range)| range.end.min(end).saturating_sub(range.start));
        let [first, second] = &self.digests[hasher];
        Digests { first, second }.slice(0..len as usize)
    }
}

fn make<'a>(draw: &'a Draw, side: Side, range: Range<u64>, buffer: &'a mut KeyBuf) -> Keys<'a> {
    match side {
        Side::Members => draw.members(range, buffer),
        Side::Probes => draw.probes(range, buffer),
    }
}
