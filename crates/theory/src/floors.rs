//! The one expected rate: a formula, with all that is known to keep a real filter above it.

use crate::{Formula, double_hashing_excess, with_hash_floor};

/// Double hashing has been measured at up to this many times its estimated excess.
const DOUBLE_HASHING_MARGIN: f64 = 1.5;

/// A filter sized to the very edge of a target is not failed for a floor a thousand times smaller.
const ROUNDING: f64 = 1.001;

/// What to expect of a filter at one number of keys.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rate {
    /// Under ideal hashing. Verdicts compare with this.
    pub ideal: f64,
    /// With the collisions that even a well-mixed hash of its width must have.
    pub least: f64,
    /// With an allowance for double hashing too. Sizing and advice go by this.
    pub expected: f64,
}

impl Rate {
    /// The rate of a filter whose answers all follow from `hash_bits` bits of hash.
    pub fn with_hash_bits(ideal: f64, n: u64, hash_bits: f64) -> Self {
        let least = with_hash_floor(ideal, n, hash_bits);
        Self { ideal, least, expected: least }
    }

    /// Whether a filter with this rate serves for a target.
    pub fn reaches(self, target: f64) -> bool {
        self.expected <= target * ROUNDING
    }

    /// The rate of asking two filters.
    pub fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| a + (1.0 - a) * b)
    }

    /// The rate of lookups of which a `share` meets the other filter instead.
    pub fn mixed(self, other: Self, share: f64) -> Self {
        self.zip(other, |a, b| a * (1.0 - share) + b * share)
    }

    fn zip(self, other: Self, join: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            ideal: join(self.ideal, other.ideal),
            least: join(self.least, other.least),
            expected: join(self.expected, other.expected),
        }
    }
}

/// Limits of a Bloom filter that show only at some sizes, so that a small measurement hides them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floors {
    /// The bits of a key's digest that decide its positions.
    pub hash_bits: u32,
    /// Positions from here up are never used.
    pub reach: u64,
    /// Whether positions are h1 + i·h2, which fails in small arrays.
    pub double_hashing: bool,
    /// Whether 32 bits of the digest place all of a key's bits within its block.
    pub narrow_blocks: bool,
}

impl Floors {
    /// No known limit.
    pub const NONE: Self =
        Self { hash_bits: u32::MAX, reach: u64::MAX, double_hashing: false, narrow_blocks: false };
    /// Positions that all come from 64 bits of a digest, however wide it is.
    pub const ONE_WORD: Self = Self { hash_bits: 64, ..Self::NONE };
    /// Plain double hashing.
    pub const DOUBLE_HASHING: Self = Self { double_hashing: true, ..Self::NONE };
    /// A blocked layout.
    pub const BLOCKED: Self = Self { narrow_blocks: true, ..Self::ONE_WORD };

    /// The same under a hash of this width.
    pub fn with_hash_bits(self, bits: u32) -> Self {
        Self { hash_bits: self.hash_bits.min(bits), ..self }
    }

    /// The bits of a digest on which a key's positions depend, in a filter of this formula.
    pub fn deciding_bits(self, formula: Formula) -> f64 {
        let blocks = formula.model.block_bits().filter(|_| self.narrow_blocks);
        let placing_bits = blocks.map(|bits| 32.0 + libm::log2((formula.m / bits) as f64));
        placing_bits.unwrap_or(f64::INFINITY).min(self.hash_bits.into())
    }

    /// The rate of a filter that has this formula and these limits.
    pub fn rate(self, formula: Formula, n: u64) -> Rate {
        let ideal = formula.rate(n);
        if self == Self::NONE || n == 0 || !formula.model.is_bloom() {
            return Rate { ideal, least: ideal, expected: ideal };
        }
        let reached = Formula { m: formula.m.min(self.reach), ..formula };
        let placed = if reached == formula { ideal } else { reached.rate(n) };
        let least = with_hash_floor(placed, n, self.deciding_bits(formula));
        let excess = if self.double_hashing { double_hashing_excess(reached, n) } else { 0.0 };
        Rate { ideal, least, expected: (least + DOUBLE_HASHING_MARGIN * excess).min(1.0) }
    }
}
