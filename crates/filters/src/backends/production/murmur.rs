//! MurmurHash3 x64 128 in pieces, for the systems that put them together in their own way.

const FACTORS: [u64; 2] = [0x87c37b91114253d5, 0x4cf5ad432745937f];

/// The mixing of a block's first word.
#[inline(always)]
pub(super) fn scramble(word: u64) -> u64 {
    word.wrapping_mul(FACTORS[0]).rotate_left(31).wrapping_mul(FACTORS[1])
}

#[inline(always)]
fn scramble_second(word: u64) -> u64 {
    word.wrapping_mul(FACTORS[1]).rotate_left(33).wrapping_mul(FACTORS[0])
}

#[inline(always)]
pub(super) fn avalanche(hash: u64) -> u64 {
    let hash = (hash ^ hash >> 33).wrapping_mul(0xff51afd7ed558ccd);
    let hash = (hash ^ hash >> 33).wrapping_mul(0xc4ceb9fe1a85ec53);
    hash ^ hash >> 33
}

/// The state between blocks.
#[derive(Clone, Copy)]
pub(super) struct Murmur([u64; 2]);

impl Murmur {
    /// The state after a key's whole blocks under seed 0, and the bytes that are left.
    #[inline(always)]
    pub(super) fn of_blocks(key: &[u8]) -> (Self, &[u8]) {
        let (blocks, tail) = key.as_chunks();
        (
            blocks.iter().map(|&block| u128::from_le_bytes(block)).fold(Self([0; 2]), Self::absorb),
            tail,
        )
    }

    #[inline(always)]
    pub(super) fn absorb(self, block: u128) -> Self {
        let round = |own: u64, other: u64, offset: u64| {
            own.wrapping_add(other).wrapping_mul(5).wrapping_add(offset)
        };
        let [a, b] = self.0;
        let a = round((a ^ scramble(block as u64)).rotate_left(27), b, 0x52dce729);
        Self([a, round((b ^ scramble_second((block >> 64) as u64)).rotate_left(31), a, 0x38495ab5)])
    }

    /// The digest of a key of `len` bytes, given its last partial block.
    #[inline(always)]
    pub(super) fn finish(self, tail: u128, len: usize) -> [u64; 2] {
        let join = |a: u64, b: u64| [a.wrapping_add(b), a.wrapping_add(b).wrapping_add(b)];
        let a = self.0[0] ^ scramble(tail as u64) ^ len as u64;
        let b = self.0[1] ^ scramble_second((tail >> 64) as u64) ^ len as u64;
        let [a, b] = join(a, b);
        join(avalanche(a), avalanche(b))
    }
}
