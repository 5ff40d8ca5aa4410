//! MurmurHash 2 and 3 in pieces, since several systems put them together in their own way.

use super::words::{Text, Word};

const FACTORS: [u64; 2] = [0x87c37b91114253d5, 0x4cf5ad432745937f];

/// The multiplier of MurmurHash64A.
pub(crate) const FACTOR_64A: u64 = 0xc6a4a7935bd1e995;

/// MurmurHash64A.
#[inline(always)]
pub(crate) fn hash_64a<W: Word<u64>>(seed: W, key: &(impl Text<W> + ?Sized)) -> W {
    let ([hash], [tail]) = key.fold(
        [seed ^ key.len().times(FACTOR_64A)],
        #[inline(always)]
        |[hash], [word]| {
            let word = word.times(FACTOR_64A);
            [(hash ^ (word ^ word >> 47).times(FACTOR_64A)).times(FACTOR_64A)]
        },
    );
    let hash = (key.len() & 7).if_from(1, (hash ^ tail).times(FACTOR_64A), hash);
    let hash = (hash ^ hash >> 47).times(FACTOR_64A);
    hash ^ hash >> 47
}

/// The mixing of a block's first word.
#[inline(always)]
pub(crate) fn scramble<W: Word<u64>>(word: W) -> W {
    word.times(FACTORS[0]).rotated(31).times(FACTORS[1])
}

#[inline(always)]
fn scramble_second<W: Word<u64>>(word: W) -> W {
    word.times(FACTORS[1]).rotated(33).times(FACTORS[0])
}

#[inline(always)]
pub(crate) fn avalanche<W: Word<u64>>(hash: W) -> W {
    let hash = (hash ^ hash >> 33).times(0xff51afd7ed558ccd);
    let hash = (hash ^ hash >> 33).times(0xc4ceb9fe1a85ec53);
    hash ^ hash >> 33
}

/// The state of MurmurHash3 x64 128 after a key's whole blocks, and the partial one.
#[inline(always)]
pub(crate) fn blocks<W: Word<u64>>(seed: u32, key: &(impl Text<W> + ?Sized)) -> ([W; 2], [W; 2]) {
    key.fold(
        [key.len().like(seed.into()); 2],
        #[inline(always)]
        |state, block| absorb(state, block),
    )
}

#[inline(always)]
pub(crate) fn absorb<W: Word<u64>>([a, b]: [W; 2], block: [W; 2]) -> [W; 2] {
    let a = (a ^ scramble(block[0])).rotated(27).plus(b).times(5).offset(0x52dce729);
    [a, (b ^ scramble_second(block[1])).rotated(31).plus(a).times(5).offset(0x38495ab5)]
}

/// The digest of a key of `len` bytes, given its last partial block.
#[inline(always)]
pub(crate) fn finish<W: Word<u64>>([a, b]: [W; 2], tail: [W; 2], len: W) -> [W; 2] {
    let (a, b) = (a ^ scramble(tail[0]) ^ len, b ^ scramble_second(tail[1]) ^ len);
    let (a, b) = (avalanche(a.plus(b)), avalanche(a.plus(b).plus(b)));
    [a.plus(b), a.plus(b).plus(b)]
}

/// MurmurHash3 x86 32. Spark's variant gives each trailing byte a whole round, as a signed word.
#[inline(always)]
pub(crate) fn hash_32<W: Word<u32>, const SPARK: bool>(
    seed: W,
    key: &(impl Text<W> + ?Sized),
) -> W {
    let ([mut hash], [tail]) = key.fold(
        [seed],
        #[inline(always)]
        |[hash], [word]| [round_32(hash, word)],
    );
    if SPARK {
        for byte in 0..3 {
            let signed = (tail >> (8 * byte) & 0xff ^ 0x80).offset(0x80u32.wrapping_neg());
            hash = (key.len() & 3).if_from(byte + 1, round_32(hash, signed), hash);
        }
    } else {
        hash = hash ^ scramble_32(tail);
    }
    let hash = hash ^ key.len();
    let hash = (hash ^ hash >> 16).times(0x85ebca6b);
    let hash = (hash ^ hash >> 13).times(0xc2b2ae35);
    hash ^ hash >> 16
}

#[inline(always)]
fn scramble_32<W: Word<u32>>(word: W) -> W {
    word.times(0xcc9e2d51).rotated(15).times(0x1b873593)
}

#[inline(always)]
fn round_32<W: Word<u32>>(hash: W, word: W) -> W {
    (hash ^ scramble_32(word)).rotated(13).times(5).offset(0xe6546b64)
}
