//! The bijection behind every random-looking choice in this crate.

/// Scrambles the low `bits` bits of `value`, one to one.
///
/// The splitmix64 and murmur3 finalisers are hashes under test, so this shares neither their
/// constants nor their shape: a hash must not be handed keys that it happens to undo or repeat.
#[inline(always)]
pub(crate) fn scramble_bits(value: u64, bits: u32) -> u64 {
    // Fractional parts of the square roots of 3, 5, 7 and 11; the multipliers are odd.
    const OFFSET: u64 = 0xbb67_ae85_84ca_a73b;
    const MULTIPLIERS: [u64; 3] =
        [0x3c6e_f372_fe94_f82b, 0xa54f_f53a_5f1d_36f1, 0x510e_527f_ade6_82d1];
    let mask = u64::MAX >> (64 - bits);
    let mut value = value.wrapping_add(OFFSET);
    for multiplier in MULTIPLIERS {
        value = value.wrapping_mul(multiplier) & mask;
        value ^= value >> (bits / 2);
    }
    value
}

/// Scrambles all 64 bits, one to one.
#[inline(always)]
pub(crate) fn scramble(value: u64) -> u64 {
    scramble_bits(value, 64)
}
