//! The integer tutorial's bitmap and filter as published, bugs included.

use super::bitmap;
use super::prelude::*;

pub(super) const BITMAP: Builtin = Builtin {
    info: info(
        "tutorial-bitmap",
        "a tutorial's bitmap as published: a shift that is off by one loses keys",
    ),
    design: |order| {
        let recipe = Recipe { lay_out: |site| site.with(Published(|key| [key])), ..bitmap::RECIPE };
        recipe.shaped(order, bitmap::SHAPE)
    },
};

pub(super) const INT: Builtin = Builtin {
    info: info(
        "tutorial-int",
        "a tutorial's integer filter as published: it masks where it meant to multiply",
    ),
    design: |order| {
        let recipe = Recipe::new(|site| site.with(Published(masked)));
        Recipe { hashing: bitmap::RECIPE.hashing, ..recipe }
            .shaped(order, Shape { k: 3, ..bitmap::SHAPE })
    },
};

const fn info(name: &'static str, about: &'static str) -> Info {
    Info { name, about, is_advised: false, erasing: Erasing::Unsupported, ..bitmap::BACKEND.info }
}

/// "Multiply, then mask" as operator precedence left it: the mask is what gets multiplied.
fn masked(key: i32) -> [i32; 3] {
    [13, 46, 71].map(|factor: i32| (key & factor.wrapping_mul((1 << 25) - 1)).wrapping_abs())
}

/// The published bitmap, holding each of a key's `N` hashes.
#[derive(Clone)]
struct Published<const N: usize>(fn(i32) -> [i32; N]);

impl<const N: usize> Published<N> {
    /// The tutorial shifts by one too few, so the first bit of each byte has nowhere to go.
    fn positions(&self, item: Item) -> impl Iterator<Item = Option<u64>> {
        (self.0)(item.digest.first as i32).into_iter().map(|hash| {
            let index = (i64::from(hash) + (1 << 31)) as u64;
            (!index.is_multiple_of(8)).then(|| index - 1)
        })
    }
}

impl<const N: usize> Layout for Published<N> {
    fn mark(&self, bits: &mut BitArray, item: Item) -> bool {
        let was_present = self.check(bits, item);
        self.positions(item).flatten().for_each(|position| bits.set(position));
        was_present
    }

    fn check(&self, bits: &BitArray, item: Item) -> bool {
        self.positions(item).all(|position| position.is_some_and(|at| bits.get(at)))
    }

    fn unmark(&self, bits: &mut BitArray, item: Item) {
        self.positions(item).flatten().for_each(|position| bits.clear(position));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn hashes_equal_those_of_the_original_java() {
        for (key, hashes) in [
            (0, [0, 0, 0]),
            (1, [1, 0, 1]),
            (8, [0, 0, 8]),
            (12345, [12337, 12304, 12345]),
            (-1, [436207603, 1543503826, 1912602695]),
            (-12345, [436195267, 1543491522, 1912615039]),
            (33554432, [0, 33554432, 0]),
            (i32::MAX, [436207603, 1543503826, 234880953]),
            (i32::MIN, [0, 0, i32::MIN]),
        ] {
            assert_eq!(super::masked(key), hashes);
        }
    }
}
