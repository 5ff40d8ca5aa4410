//! The expected false-positive rate of each layout under ideal hashing.

use libm::{expm1, log1p, pow};

use crate::occupancy::Block;
use crate::variance;

/// The most probes per key.
pub const MAX_K: u32 = 64;

/// The largest filter in bits (128 PiB), which leaves room to size one for 10^15 keys.
pub const MAX_BITS: u64 = 1 << 60;

/// How a key's bits are placed, or a known approximation of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Model {
    /// (1 − e^(−kn/m))^k. Too low for small filters.
    Textbook,
    /// (1 − (1 − 1/m)^(kn))^k, which treats bits as independent. Also too low.
    Classic,
    /// k independent positions in the whole array.
    Exact,
    /// One position in each of k slices.
    Partitioned,
    /// k independent positions in one block.
    Blocked {
        /// The size of a block.
        block_bits: u64,
    },
    /// One position in each of the k words of one block.
    SplitBlock {
        /// The size of a block.
        block_bits: u64,
    },
    /// A set that makes no errors.
    ExactSet,
}

impl Model {
    /// The Bloom-filter models that can be chosen by name.
    pub const NAMES: [&str; 6] =
        ["textbook", "classic", "exact", "partitioned", "blocked", "split-block"];

    /// Stands for a model where a filter follows no formula, and is held to its target alone.
    pub const NONE: &str = "none";

    /// What a filter of the user's can be held to.
    pub const NAMES_OR_NONE: [&str; 7] = {
        let [a, b, c, d, e, f] = Self::NAMES;
        [a, b, c, d, e, f, Self::NONE]
    };

    /// The model of that name. Blocks default to a cache line, or to k 32-bit words if split.
    pub fn named(name: &str, block_bits: Option<u64>, k: u32) -> Option<Self> {
        [
            Self::Textbook,
            Self::Classic,
            Self::Exact,
            Self::Partitioned,
            Self::Blocked { block_bits: block_bits.unwrap_or(512) },
            Self::SplitBlock { block_bits: block_bits.unwrap_or(32 * u64::from(k)) },
        ]
        .into_iter()
        .find(|model| model.name() == name)
    }

    /// The name used in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Textbook => "textbook",
            Self::Classic => "classic",
            Self::Exact => "exact",
            Self::Partitioned => "partitioned",
            Self::Blocked { .. } => "blocked",
            Self::SplitBlock { .. } => "split-block",
            Self::ExactSet => "exact-set",
        }
    }

    /// The size of a block, if there are blocks.
    pub fn block_bits(self) -> Option<u64> {
        match self {
            Self::Blocked { block_bits } | Self::SplitBlock { block_bits } => Some(block_bits),
            _ => None,
        }
    }

    /// Whether this describes a Bloom filter.
    pub fn is_bloom(self) -> bool {
        self != Self::ExactSet
    }
}

/// A model at one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    /// The layout.
    pub model: Model,
    /// Bits, or counters, in the array.
    pub m: u64,
    /// Probes per key.
    pub k: u32,
}

impl Formula {
    /// The model with `m` bits and `k` probes. Use [`Self::check`] on sizes from outside.
    pub const fn new(model: Model, m: u64, k: u32) -> Self {
        Self { model, m, k }
    }

    /// Says why no such filter can exist, if it cannot.
    pub fn check(self) -> Result<Self, String> {
        let Self { model, m, k } = self;
        if m == 0 || !(1..=MAX_K).contains(&k) {
            return Err(format!("m must be positive and k from 1 to {MAX_K}, not {m} and {k}"));
        }
        match model {
            Model::Partitioned if m < u64::from(k) => {
                Err(format!("{m} bits cannot be cut into {k} slices"))
            }
            Model::SplitBlock { block_bits } if block_bits < u64::from(k) => {
                Err(format!("a block of {block_bits} bits cannot be split into {k} words"))
            }
            Model::Blocked { block_bits } | Model::SplitBlock { block_bits }
                if !(1..=m).contains(&block_bits) =>
            {
                Err(format!("{m} bits do not hold a block of {block_bits}"))
            }
            _ => Ok(self),
        }
    }

    /// The chance that a non-member tests present after `n` insertions.
    pub fn rate(self, n: u64) -> f64 {
        if n == 0 {
            return 0.0;
        }
        let (keys, m, k) = (n as f64, self.m as f64, f64::from(self.k));
        match self.model {
            Model::Textbook => pow(-expm1(-k * keys / m), k),
            Model::Classic | Model::Partitioned => pow(self.fill(n), k),
            Model::Exact => Block::free(self.m, self.k).rate(n, 1.0),
            Model::Blocked { block_bits } => {
                Block::free(block_bits, self.k).rate(n, m / block_bits as f64)
            }
            Model::SplitBlock { block_bits } => {
                Block::split(block_bits, self.k).rate(n, m / block_bits as f64)
            }
            Model::ExactSet => 0.0,
        }
    }

    /// The expected share of a Bloom filter's bits that `n` keys set.
    pub fn fill(self, n: u64) -> f64 {
        let (m, k) = (self.m as f64, f64::from(self.k));
        let by_one_key = match self.model {
            Model::Partitioned | Model::SplitBlock { .. } => k / m,
            model => {
                let block = model.block_bits().unwrap_or(self.m) as f64;
                -expm1(k * log1p(-1.0 / block)) * block / m
            }
        };
        if n == 0 { 0.0 } else { -expm1(n as f64 * log1p(-by_one_key)) }
    }

    /// The variance of one built filter's rate, divided by the square of its mean.
    pub fn variance(self, n: u64) -> f64 {
        match self.model {
            _ if n == 0 => 0.0,
            Model::ExactSet => 0.0,
            Model::Blocked { block_bits } | Model::SplitBlock { block_bits } => {
                variance::of_blocks(self, block_bits, n)
            }
            _ => variance::of_whole_array(self, n),
        }
    }
}
