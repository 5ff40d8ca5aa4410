//! Double hashing, plain (Kirsch and Mitzenmacher) and enhanced (Dillinger and Manolios).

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
    let recipe = Recipe::new(|site| {
        let m = site.shape.m;
        // The remainders of a word and of its rotation agree modulo 3, 5 and 17, so h2 takes a part.
        if site.hash.bits <= 32 {
            let mask = if site.is_modulo { 0xff_ffff } else { u32::MAX };
            return by_index!(site, m, index => site.scattered(Rotating::<_, GROWING> { m: Modulo::new(m), index, mask }));
        }
        let is_halved = site.is_modulo && !site.hash.is_wide();
        let mask = if is_halved { u32::MAX.into() } else { u64::MAX };
        by_index!(site, m, index => site.scattered(Stepping::<_, GROWING> { m, index, mask }))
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
    fn position(&self, cursor: &mut Cursor, round: u32, scale: impl Scale) -> u64 {
        let hash = cursor.value as u32;
        let step = hash.rotate_left(17) & self.mask;
        let stepped = Digest::of_32(hash.wrapping_add(step.wrapping_mul(round)));
        let (position, round) = (self.index.of(stepped.first, scale), u64::from(round));
        if GROWING {
            self.m.reduce(position + (round * round * round - round) / 6)
        } else {
            position
        }
    }
}

/// Steps through the array. A growing step adds (i³ − i)/6 to probe i.
#[derive(Clone, Copy)]
struct Stepping<I, const GROWING: bool> {
    m: u64,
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
    fn position(&self, cursor: &mut Cursor, round: u32, _scale: impl Scale) -> u64 {
        let wrap = |sum: u64| sum.min(sum.wrapping_sub(self.m));
        let position = cursor.value;
        cursor.value = wrap(position + cursor.stride);
        if GROWING {
            cursor.stride = wrap(cursor.stride + u64::from(round + 1) % self.m.max(1));
        }
        position
    }
}
