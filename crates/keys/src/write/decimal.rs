//! Integer keys as decimal text.

use bloomlab_simd::SimdLevel;

use super::text::{Slot, Text, text};
use crate::KeyBuf;
use crate::batch::Holds;

/// Replaces each integer by its digits.
pub(super) fn write(buffer: &mut KeyBuf, level: SimdLevel) {
    match buffer.holds {
        Holds::Signed => text::<Decimal<true>, _>(buffer, level),
        _ => text::<Decimal<false>, _>(buffer, level),
    }
}

struct Decimal<const SIGNED: bool>;

impl<const SIGNED: bool> Text<4> for Decimal<SIGNED> {
    const NUMBERS: usize = 3;

    #[inline(always)]
    fn prepare(bits: u64) -> [u64; 4] {
        const GROUP: u64 = 100_000_000;
        let is_negative = SIGNED && (bits as i64) < 0;
        let value = if is_negative { bits.wrapping_neg() } else { bits };
        [is_negative.into(), value / GROUP / GROUP, value / GROUP % GROUP, value % GROUP]
    }

    #[inline(always)]
    fn spell([is_negative, groups @ ..]: [u64; 4], key: &mut Slot) {
        key.push_first(b"-", is_negative as usize % 2);
        let mut has_begun = false;
        for (group, digits) in groups.into_iter().enumerate() {
            // The very last digit is written even if it is a zero.
            let significant = digits & 0x0f0f_0f0f_0f0f_0f0f | u64::from(group == 2) << 56;
            let zeros = if has_begun { 0 } else { significant.trailing_zeros() / 8 };
            key.push_first(&digits.wrapping_shr(8 * zeros).to_le_bytes(), 8 - zeros as usize);
            has_begun |= significant != 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mix::scramble;
    use crate::{Key, Keys};

    #[test]
    fn digits_match_the_formatter_at_every_length() {
        let powers = (0..20).map(|power| 10u64.pow(power)).chain([1 << 63]);
        let edges = powers.flat_map(|at| [at - 1, at, at + 1, at.wrapping_neg()]);
        let ints: Vec<u64> = edges.chain((0..6400).map(|at| scramble(at) >> (at % 64))).collect();
        let mut buffer = KeyBuf::default();
        for keys in [Keys::Unsigned(&ints), Keys::Signed(bytemuck::cast_slice(&ints))] {
            let texts = keys.as_text(&mut buffer);
            assert_eq!(texts.len(), keys.len());
            for (key, text) in keys.iter().zip(texts.iter()) {
                key.with_text(|digits| assert_eq!(text, Key::Bytes(digits)));
            }
        }
    }
}
