//! Keys in order of their length.
//!
//! A hash that loops over a key mispredicts two or three branches wherever the length changes, which
//! costs more than this sort does. Keys of one length can also share the lanes of a vector.

use bloomlab_keys::ByteKeys;

/// Keys sorted at a time.
const RUN: usize = 1024;

/// Keys of this length or more are not sorted: their loops outlast a misprediction.
pub(crate) const LONG: usize = 127;

/// The keys that [`in_lanes`] takes together.
pub(crate) const LANES: usize = 8;

/// Calls `visit` with lists of indices, which have every key once. A list's keys have one length,
/// if the second argument says so.
#[inline(always)]
fn for_each_length(keys: ByteKeys, mut visit: impl FnMut(&[usize], bool)) {
    let (count, mut order) = (keys.iter().len(), [0; RUN]);
    for start in (0..count).step_by(RUN) {
        let run = start..count.min(start + RUN);
        let classes = || keys.lengths(run.clone()).map(|len| len.min(LONG));
        let first = keys.get(start).len().min(LONG);
        let mut ends = [0u16; LONG + 1];
        if classes().all(|class| class == first) {
            order.iter_mut().zip(run.clone()).for_each(|(slot, index)| *slot = index);
            ends[first..].fill(run.len() as u16);
        } else {
            classes().for_each(|class| ends[class] += 1);
            ends.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
            for (class, index) in classes().zip(run.clone()) {
                order[usize::from(ends[class]) % RUN] = index;
                ends[class] += 1;
            }
        }
        let mut from = 0;
        for (class, end) in ends.into_iter().map(usize::from).enumerate() {
            if end > from {
                visit(&order[from..end], class < LONG);
                from = end;
            }
        }
    }
}

/// Calls `visit` with each key and its index.
#[inline(always)]
pub(crate) fn by_length(keys: ByteKeys, mut visit: impl FnMut(usize, &[u8])) {
    for_each_length(
        keys,
        #[inline(always)]
        |indices, _| {
            for &index in indices {
                visit(index, keys.get(index));
            }
        },
    );
}

/// Writes a digest for each key: from `many` for keys of one length, and from `one` for the rest.
#[inline(always)]
pub(crate) fn in_lanes(
    keys: ByteKeys,
    digests: &mut [u64],
    mut many: impl FnMut([&[u8]; LANES]) -> [u64; LANES],
    one: impl Fn([&[u8]; 1]) -> [u64; 1],
) {
    for_each_length(
        keys,
        #[inline(always)]
        |indices, is_alike| {
            let (groups, rest) =
                if is_alike { indices.as_chunks::<LANES>() } else { (&[][..], indices) };
            // The last keys again are cheaper than a few on their own.
            let overlap = indices.last_chunk().filter(|_| is_alike && rest.len() > 2);
            for group in groups.iter().chain(overlap) {
                let mut lanes = [&[][..]; LANES];
                for lane in 0..LANES {
                    lanes[lane] = keys.get(group[lane]);
                }
                let found = many(lanes);
                for lane in 0..LANES {
                    digests[group[lane]] = found[lane];
                }
            }
            for &index in if overlap.is_none() { rest } else { &[] } {
                [digests[index]] = one([keys.get(index)]);
            }
        },
    );
}
