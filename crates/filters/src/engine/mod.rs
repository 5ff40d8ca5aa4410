//! The batch loops that all backends share. A backend says only where a key's bits are.

mod arithmetic;
mod kernels;
mod rounds;
mod scatter;
mod split_block;

pub(crate) use arithmetic::{MULTIPLIERS, Modulus, SALTS, primes_from, scale};
pub(crate) use kernels::PREFETCH_AHEAD;
pub(crate) use rounds::{Cursor, Rounds, Scale, Scheme};
pub(crate) use scatter::{KeyScatter, KeyScheme, Scatter};
pub(crate) use split_block::{BlockChoice, SplitBlock};

/// Digests handled in one pass. The working arrays of a pass stay in the first-level cache.
pub(crate) const CHUNK: usize = 1024;

/// Runs `lookup` on each chunk with its share of the answers, and adds up the counts.
#[inline(always)]
pub(crate) fn lookup_in_chunks(
    digests: crate::Digests,
    mut answers: Option<&mut [bool]>,
    mut lookup: impl FnMut(crate::Digests, Option<&mut [bool]>) -> usize,
) -> u64 {
    let mut present = 0;
    for (number, chunk) in digests.chunks(CHUNK).enumerate() {
        let answers =
            answers.as_deref_mut().map(|all| &mut all[number * CHUNK..][..chunk.first.len()]);
        present += lookup(chunk, answers) as u64;
    }
    present
}
