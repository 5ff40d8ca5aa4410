//! Keys in order of their length.
//!
//! A hash that loops over a key mispredicts two or three branches wherever the length changes, which
//! costs more than this sort does.

use bloomlab_keys::ByteKeys;

/// Keys sorted at a time.
const RUN: usize = 1024;

/// Keys of this length or more are not sorted: their loops outlast a misprediction.
const LONG: usize = 127;

/// Calls `visit` with each key and its index.
#[inline(always)]
pub(crate) fn by_length(keys: ByteKeys, mut visit: impl FnMut(usize, &[u8])) {
    let (count, mut order) = (keys.iter().len(), [0; RUN]);
    for start in (0..count).step_by(RUN) {
        let run = start..count.min(start + RUN);
        let classes = || keys.lengths(run.clone()).map(|len| len.min(LONG));
        let first = keys.get(start).len().min(LONG);
        if classes().all(|class| class == first) {
            order.iter_mut().zip(run.clone()).for_each(|(slot, index)| *slot = index);
        } else {
            let mut next = [0u16; LONG + 1];
            classes().for_each(|class| next[class] += 1);
            next.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
            for (class, index) in classes().zip(run.clone()) {
                order[usize::from(next[class]) % RUN] = index;
                next[class] += 1;
            }
        }
        for &index in &order[..run.len()] {
            visit(index, keys.get(index));
        }
    }
}
