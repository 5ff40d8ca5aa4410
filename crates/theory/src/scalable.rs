//! The links of a scalable Bloom filter (Almeida et al. 2007).

use libm::{ceil, expm1, floor, log1p, log2, pow};

use crate::{MAX_BITS, MAX_K, Shape};

/// A chain in which link j has `capacity · growth^j` keys at `first_rate · tightening^j`. The rates
/// sum to `first_rate / (1 − tightening)`, which therefore bounds the whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scalable {
    /// The keys of the first link.
    pub capacity: u64,
    /// The rate of the first link when it is full.
    pub first_rate: f64,
    /// Each link's capacity over that of the one before.
    pub growth: u64,
    /// Each link's rate over that of the one before.
    pub tightening: f64,
}

impl Scalable {
    /// Each link's capacity and shape, until one would pass [`MAX_BITS`].
    pub fn links(self) -> impl Iterator<Item = (u64, Shape)> {
        let next = move |&(keys, rate): &(u64, f64)| {
            Some((keys.checked_mul(self.growth)?, rate * self.tightening))
        };
        std::iter::successors(Some((self.capacity.max(1), self.first_rate)), next)
            .map_while(|(keys, rate)| Some((keys, shape(keys, rate)?)))
    }
}

/// Sized by the formula of a partitioned filter, which is solved for m directly and bounds the
/// exact one from above, also in a small link.
fn shape(capacity: u64, rate: f64) -> Option<Shape> {
    // A key that already tests present is not counted, so more than the capacity arrive.
    let keys = capacity as f64 / (1.0 - rate);
    let with_k = |k: f64| {
        let k = k.clamp(1.0, MAX_K.into());
        let m = ceil(-k / expm1(log1p(-pow(rate, 1.0 / k)) / keys));
        (m <= MAX_BITS as f64).then(|| Shape { m: (m as u64).next_multiple_of(64), k: k as u32 })
    };
    let k = floor(-log2(rate));
    [k, k + 1.0].into_iter().filter_map(with_k).min_by_key(|shape| shape.m)
}
