//! Filters of real systems, bit for bit, each with that system's own sizing rule.
//!
//! A system is configured by a rate or by bits per key. The other kinds of size are converted to
//! that setting with the textbook relation, as a user of the system would.

pub(super) mod guava;
pub(super) mod leveldb;
pub(super) mod parquet;
pub(super) mod redis;
pub(super) mod rocksdb;
pub(super) mod spark;

use std::f64::consts::LN_2;

use bloomlab_theory::MAX_BITS;

use crate::engine::{Cursor, Modulus, Scale, Scheme};
use crate::{Erasing, Hash, Hashing, Info, Limits, Request, Size, Sizes, SizingError};

const fn info(name: &'static str, about: &'static str, hash: Hash, matches: &'static str) -> Info {
    Info {
        hashing: Hashing::Own(hash),
        sizes: Sizes::ByRate,
        erasing: Erasing::Unsupported,
        limits: Limits::DOUBLE_HASHING,
        matches: Some(matches),
        ..Info::new(name, about)
    }
}

/// The bits per key that a request amounts to.
fn bits_per_key(request: Request) -> Result<f64, SizingError> {
    Ok(match request.checked_size()? {
        Size::Bits(bits) => bits as f64 / request.n.max(1) as f64,
        Size::BitsPerKey(bits) => bits,
        Size::Rate(rate) => -libm::log(rate) / (LN_2 * LN_2),
    })
}

/// The bits that a request amounts to, before a system rounds them. `for_rate` is the system's own
/// expression in n and the rate, whose order of operations decides the last bit.
fn raw_bits(request: Request, for_rate: impl Fn(f64, f64) -> f64) -> Result<u64, SizingError> {
    let n = request.n.max(1);
    let bits = match request.checked_size()? {
        Size::Bits(bits) => bits,
        Size::BitsPerKey(bits) => bloomlab_theory::bits_for(n, bits),
        Size::Rate(rate) => for_rate(n as f64, rate) as u64,
    };
    Ok(bits.min(2 * MAX_BITS))
}

/// ((h1 + i·h2) & mask) mod m, wrapping in 64 bits.
#[derive(Clone, Copy)]
struct WrappingSteps {
    mask: u64,
    modulus: Modulus,
}

impl Scheme for WrappingSteps {
    const STRIDED: bool = true;

    #[inline(always)]
    fn position(&self, cursor: &mut Cursor, round: u32, _scale: impl Scale) -> u64 {
        let sum = cursor.value.wrapping_add(cursor.stride.wrapping_mul(round.into()));
        self.modulus.reduce(sum & self.mask)
    }
}
