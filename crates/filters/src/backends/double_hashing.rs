//! Double hashing, plain (Kirsch and Mitzenmacher) and enhanced (Dillinger and Manolios).

use fearless_simd::Simd;

use super::prelude::*;

pub(super) const PLAIN: Builtin = Builtin {
    info: layout("double-hashing", "(h1 + i·h2) mod m, after Kirsch and Mitzenmacher"),
    design: |order| design::<false>(order, Floors::DOUBLE_HASHING),
};

pub(super) const ENHANCED: Builtin = Builtin {
    info: layout(
        "enhanced-double",
        "double hashing with the growing step of Dillinger and Manolios",
    ),
    design: |order| design::<true>(order, Floors::NONE),
};

/// A 32-bit hash has no second half to give h2. Real code runs it again under another seed, or,
/// if it has no seed, rotates it.
fn design<const GROWING: bool>(order: &Order, floors: Floors) -> Designed {
    let is_rerun = order.hash.bits == 32 && order.hash.seeded;
    let hash = if is_rerun { order.hash.twice() } else { order.hash };
    let recipe = Recipe::nesting(|site| {
        let m = site.shape.m;
        // The remainders of a word and of its rotation agree modulo 3, 5 and 17, so h2 takes a part.
        if site.hash.bits <= 32 {
            let mask = if site.is_modulo { 0xff_ffff } else { u32::MAX };
            return by_index!(site, m, index => site.scattered(Rotating::<_, GROWING> { m: Modulo::new(m), index, mask }));
        }
        let is_halved = site.is_modulo && !site.hash.is_wide();
        let mask = if is_halved { u32::MAX.into() } else { u64::MAX };
        by_index!(site, m, index => site.scattered(Stepping::<_, GROWING> { m: Modulo::new(m), index, mask }))
    });
    Recipe { floors, ..recipe }.design(&Order { hash, ..order.clone() })
}

/// Steps within 32 bits by the hash's own rotation, and then takes the index. The rotation is left by
/// 17: to the right, as in LevelDB, it leaves the third probe under 200,000 values to choose from.
#[derive(Clone, Copy)]
struct Rotating<I, const GROWING: bool> {
    m: Modulo,
    index: I,
    mask: u32,
}

impl<I: Index, const GROWING: bool> Scheme for Rotating<I, GROWING> {
    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, scale: impl Scale) -> u64 {
        let hash = cursor.value as u32;
        let step = hash.rotate_left(17) & self.mask;
        let stepped = Digest::of_32(hash.wrapping_add(step.wrapping_mul(round)));
        let position = self.index.of(stepped.first, scale);
        if GROWING { self.m.of(position + growth(round), scale) } else { position }
    }
}

/// What a growing step has added by this probe.
#[inline(always)]
fn growth(round: u32) -> u64 {
    u64::from((round * round * round - round) / 6)
}

/// Steps through the array.
#[derive(Clone, Copy)]
struct Stepping<I, const GROWING: bool> {
    m: Modulo,
    index: I,
    /// The bits of the digest's second half that make h2.
    mask: u64,
}

impl<I: Index, const GROWING: bool> Scheme for Stepping<I, GROWING> {
    const STRIDED: bool = true;

    #[inline(always)]
    fn start(&self, Digest { first, second }: Digest, scale: impl Scale) -> Cursor {
        let second = second & self.mask;
        Cursor { value: self.index.of(first, scale), stride: self.index.of(second, scale) }
    }

    #[inline(always)]
    fn position(&self, cursor: Cursor, round: u32, _scale: impl Scale) -> u64 {
        let growth = if GROWING { growth(round) } else { 0 };
        self.m.reduce(cursor.value + cursor.stride * u64::from(round) + growth)
    }

    /// A sum is only a few times m, and subtractions vectorise where a remainder does not.
    #[inline(always)]
    fn positions<S: Simd>(
        &self,
        _simd: S,
        [values, strides]: [&[u64]; 2],
        positions: &mut [u64],
        round: u32,
        _scale: impl Scale,
    ) {
        if round == 0 {
            return positions.copy_from_slice(values);
        }
        let growth = if GROWING { self.m.reduce(growth(round)) } else { 0 };
        for ((position, value), stride) in positions.iter_mut().zip(values).zip(strides) {
            *position = value + stride * u64::from(round) + growth;
        }
        let most_wraps = round + u32::from(growth > 0);
        for bit in (0..u32::BITS - most_wraps.leading_zeros()).rev() {
            for position in &mut *positions {
                let less = position.wrapping_sub(self.m.divisor << bit);
                *position = if (less as i64) < 0 { *position } else { less };
            }
        }
    }
}
