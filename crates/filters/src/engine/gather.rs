//! The builder of every static filter.

use super::arithmetic::{MULTIPLIERS, scale};
use super::staged::staged;
use crate::bits::BitArray;
use crate::design::Job;
use crate::error::Error;
use crate::raw::prefetch;
use crate::traits::{Batch, Builder, Query};

/// Keeps the digests, and gives them all to `solve` at the end.
pub(crate) fn gather(
    job: Job,
    solve: impl FnOnce(Vec<u64>) -> Result<Box<dyn Query>, Error> + Send + 'static,
) -> Box<dyn Builder> {
    Box::new(Gathering { digests: Vec::with_capacity(job.keys as usize), solve })
}

struct Gathering<F> {
    digests: Vec<u64>,
    solve: F,
}

impl<F: FnOnce(Vec<u64>) -> Result<Box<dyn Query>, Error> + Send> Builder for Gathering<F> {
    fn add(&mut self, batch: Batch, _refused: &mut Vec<usize>) -> Result<(), Error> {
        self.digests.extend(batch.digests.first);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Box<dyn Query>, Error> {
        (self.solve)(self.digests)
    }
}

/// Leaves one of each digest, in any order.
///
/// Sorting them all takes as long as building a filter, and most sets have no repeats. So a Bloom
/// filter finds the few digests that may have come before, and only those and their like are sorted.
pub(crate) fn drop_repeats(digests: &mut Vec<u64>) -> Result<(), Error> {
    let words = digests.len() as u64 / 4 + 1;
    let mut seen = BitArray::new(64 * words)?;
    let mut suspects = Vec::new();
    staged(
        &mut &mut *seen.words,
        digests.len(),
        |seen, index| {
            let (word, mask) = mark_of(digests[index], words);
            prefetch(seen, word);
            (word, mask)
        },
        |seen, index, (word, mask)| {
            if mask & !seen[word] == 0 {
                suspects.push(digests[index]);
            }
            seen[word] |= mask;
        },
    );

    // The same again for the suspects alone shows their first copies.
    let words = suspects.len() as u64 + 1;
    let mut marks = vec![0; words as usize];
    for (word, mask) in suspects.drain(..).map(|digest| mark_of(digest, words)) {
        marks[word] |= mask;
    }
    suspects.extend(digests.extract_if(.., |&mut digest| {
        let (word, mask) = mark_of(digest, words);
        mask & !marks[word] == 0
    }));
    suspects.sort_unstable();
    suspects.dedup();
    digests.append(&mut suspects);
    Ok(())
}

/// Three bits in one of so many words.
#[inline(always)]
fn mark_of(digest: u64, words: u64) -> (usize, u64) {
    let product = u128::from(digest) * u128::from(MULTIPLIERS[1]);
    let mixed = product as u64 ^ (product >> 64) as u64;
    let bit = |from: u32| 1 << (mixed >> from & 63);
    (scale(mixed, words) as usize, bit(0) | bit(6) | bit(12))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use crate::hash::mix64;

    #[test]
    fn one_of_each_digest_is_left() {
        for (len, values) in
            [(0, 1), (1, 1), (500, 1), (500, 300), (50_000, 1 << 24), (9000, u64::MAX)]
        {
            let mut digests = (0..len).map(|index| mix64(index) % values).collect_vec();
            let expected = digests.iter().copied().unique().sorted().collect_vec();
            super::drop_repeats(&mut digests).unwrap();
            digests.sort_unstable();
            assert_eq!(digests, expected);
        }
    }
}
