//! The batch loops that all backends share. A backend says only where a key's bits are.

mod arithmetic;
mod kernels;
mod rounds;
mod scatter;
mod single_block;
mod split_block;

pub(crate) use arithmetic::{MULTIPLIERS, Modulus, SALTS, primes_from, scale};
pub(crate) use kernels::PREFETCH_AHEAD;
pub(crate) use rounds::{Cursor, Rounds, Scale, Scheme};
pub(crate) use scatter::{KeyScatter, KeyScheme, Scatter};
pub(crate) use split_block::{BlockChoice, SplitBlock};

/// Digests handled in one pass over a cached filter: the pass's own arrays stay in the first-level cache.
pub(crate) const CHUNK: usize = 1024;

/// The same for a larger filter. Each pass starts with a wait for memory, so passes are longer.
pub(crate) const LONG_CHUNK: usize = 8192;

/// The length of a pass over these words.
pub(crate) fn chunk_len<T>(words: &[T]) -> usize {
    if crate::bits::outgrows_cache(words) { LONG_CHUNK } else { CHUNK }
}

/// Runs `lookup` on each chunk with its share of the answers, and adds up the counts.
#[inline(always)]
pub(crate) fn lookup_in_chunks(
    digests: crate::Digests,
    size: usize,
    mut answers: Option<&mut [bool]>,
    mut lookup: impl FnMut(crate::Digests, Option<&mut [bool]>) -> usize,
) -> u64 {
    let mut present = 0;
    for (number, chunk) in digests.chunks(size).enumerate() {
        let answers =
            answers.as_deref_mut().map(|all| &mut all[number * size..][..chunk.first.len()]);
        present += lookup(chunk, answers) as u64;
    }
    present
}
