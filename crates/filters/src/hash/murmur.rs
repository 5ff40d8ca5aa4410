//! MurmurHash3 in pieces, since several systems put them together in their own way.

use super::algorithm::little_endian;

const FACTORS: [u64; 2] = [0x87c37b91114253d5, 0x4cf5ad432745937f];

/// The mixing of a block's first word.
#[inline(always)]
pub(crate) fn scramble(word: u64) -> u64 {
    word.wrapping_mul(FACTORS[0]).rotate_left(31).wrapping_mul(FACTORS[1])
}

#[inline(always)]
fn scramble_second(word: u64) -> u64 {
    word.wrapping_mul(FACTORS[1]).rotate_left(33).wrapping_mul(FACTORS[0])
}

#[inline(always)]
pub(crate) fn avalanche(hash: u64) -> u64 {
    let hash = (hash ^ hash >> 33).wrapping_mul(0xff51afd7ed558ccd);
    let hash = (hash ^ hash >> 33).wrapping_mul(0xc4ceb9fe1a85ec53);
    hash ^ hash >> 33
}

/// The state of x64 128 between blocks.
#[derive(Clone, Copy)]
pub(crate) struct Murmur([u64; 2]);

impl Murmur {
    /// The state after a key's whole blocks, and the bytes that are left.
    #[inline(always)]
    pub(crate) fn of_blocks(seed: u32, key: &[u8]) -> (Self, &[u8]) {
        let (blocks, tail) = key.as_chunks();
        (
            blocks
                .iter()
                .map(|&block| u128::from_le_bytes(block))
                .fold(Self([seed.into(); 2]), Self::absorb),
            tail,
        )
    }

    #[inline(always)]
    pub(crate) fn absorb(self, block: u128) -> Self {
        let round = |own: u64, other: u64, offset: u64| {
            own.wrapping_add(other).wrapping_mul(5).wrapping_add(offset)
        };
        let [a, b] = self.0;
        let a = round((a ^ scramble(block as u64)).rotate_left(27), b, 0x52dce729);
        Self([a, round((b ^ scramble_second((block >> 64) as u64)).rotate_left(31), a, 0x38495ab5)])
    }

    /// The digest of a key of `len` bytes, given its last partial block.
    #[inline(always)]
    pub(crate) fn finish(self, tail: u128, len: usize) -> [u64; 2] {
        let join = |a: u64, b: u64| [a.wrapping_add(b), a.wrapping_add(b).wrapping_add(b)];
        let a = self.0[0] ^ scramble(tail as u64) ^ len as u64;
        let b = self.0[1] ^ scramble_second((tail >> 64) as u64) ^ len as u64;
        let [a, b] = join(a, b);
        join(avalanche(a), avalanche(b))
    }
}

/// Up to sixteen bytes as an unsigned little-endian number.
#[inline(always)]
pub(crate) fn tail_block(bytes: &[u8]) -> u128 {
    let (low, high) = bytes.split_at(bytes.len().min(8));
    u128::from(little_endian(high)) << 64 | u128::from(little_endian(low))
}

/// MurmurHash3 x86 32 of keys that have one length, side by side.
#[inline(always)]
pub(crate) fn narrow<const N: usize, const SPARK: bool>(
    mut hashes: [u32; N],
    keys: [&[u8]; N],
) -> [u32; N] {
    let last = narrow_words::<N, SPARK>(
        keys,
        #[inline(always)]
        |words| narrow_round(&mut hashes, words),
    );
    narrow_finish(hashes, last)
}

/// Passes on the scrambled words of each round, and returns what the finish takes: they depend on
/// the keys alone. Spark's variant gives each trailing byte a whole round, as a signed word.
#[inline(always)]
pub(crate) fn narrow_words<const N: usize, const SPARK: bool>(
    keys: [&[u8]; N],
    mut round: impl FnMut([u32; N]),
) -> [u32; N] {
    let scramble =
        |word: u32| word.wrapping_mul(0xcc9e2d51).rotate_left(15).wrapping_mul(0x1b873593);
    let len = keys[0].len();
    let (mut words, mut tails, mut lanes) = ([&[][..]; N], [0; N], [0; N]);
    for lane in 0..N {
        let (whole, tail) = keys[lane][..len].as_chunks();
        (words[lane], tails[lane]) = (&whole[..len / 4], little_endian(tail) as u32);
    }
    #[expect(clippy::needless_range_loop, reason = "it indexes each lane's words")]
    for at in 0..len / 4 {
        for lane in 0..N {
            lanes[lane] = u32::from_le_bytes(words[lane][at]);
        }
        for lane in &mut lanes {
            *lane = scramble(*lane);
        }
        round(lanes);
    }
    for byte in 0..if SPARK { len % 4 } else { 0 } {
        for lane in 0..N {
            lanes[lane] = scramble((tails[lane] >> (8 * byte)) as i8 as u32);
        }
        round(lanes);
    }
    for lane in 0..N {
        lanes[lane] = if SPARK { 0 } else { scramble(tails[lane]) } ^ len as u32;
    }
    lanes
}

#[inline(always)]
pub(crate) fn narrow_round<const N: usize>(hashes: &mut [u32; N], words: [u32; N]) {
    for lane in 0..N {
        hashes[lane] =
            (hashes[lane] ^ words[lane]).rotate_left(13).wrapping_mul(5).wrapping_add(0xe6546b64);
    }
}

#[inline(always)]
pub(crate) fn narrow_finish<const N: usize>(mut hashes: [u32; N], last: [u32; N]) -> [u32; N] {
    for lane in 0..N {
        let hash = hashes[lane] ^ last[lane];
        let hash = (hash ^ hash >> 16).wrapping_mul(0x85ebca6b);
        let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2ae35);
        hashes[lane] = hash ^ hash >> 16;
    }
    hashes
}
