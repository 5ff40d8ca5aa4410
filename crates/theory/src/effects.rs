//! What narrow hashes, double hashing, deletion and filling add to the ideal rate.

use libm::{exp2, expm1, log1p, log2};

use crate::{Formula, Model};

/// The chance that a probe's whole digest of `bits` bits equals that of one of `n` members.
pub fn hash_floor(n: u64, bits: f64) -> f64 {
    -expm1(n as f64 * log1p(-exp2(-bits)))
}

/// The rate of a filter with ideal rate `rate` whose positions all come from `bits` bits of hash.
pub fn with_hash_floor(rate: f64, n: u64, bits: f64) -> f64 {
    let floor = hash_floor(n, bits);
    floor + (1.0 - floor) * rate
}

/// The width of the hash whose floor at `n` keys is `floor`.
pub fn implied_hash_bits(n: u64, floor: f64) -> f64 {
    -log2(-expm1(log1p(-floor) / n as f64))
}

/// About what plain double hashing adds to the rate. Measurements fall at 0.6 to 1.5 times this.
pub fn double_hashing_excess(formula: Formula, n: u64) -> f64 {
    let (m, fill) = (formula.m as f64, formula.fill(n));
    (fill / m + 2.0 * n as f64 * (1.0 + fill) / ((1.0 - fill) * m * m)).min(1.0)
}

/// About the share of the other members lost when `deleted` keys have their bits cleared, each
/// only if it still tests present. Not known for blocked layouts.
///
/// With a share c of positions cleared, a key tests present with chance (1 − c)^k and then clears
/// k more. This solves that differential equation; x/(1 + x), with x = k²d/m, is its limit in k.
pub fn lost_by_clearing(formula: Formula, deleted: u64) -> Option<f64> {
    let k = f64::from(formula.k);
    let offered = k * deleted as f64 / formula.m as f64;
    let log_uncleared = if k > 1.0 { -log1p((k - 1.0) * offered) / (k - 1.0) } else { -offered };
    matches!(formula.model, Model::Exact | Model::Partitioned).then(|| -expm1(k * log_uncleared))
}

/// How many of `n` distinct keys test present as they arrive, so that a de-duplicator drops them.
/// `rate` gives the false-positive rate at each number of keys held.
pub fn wrongly_dropped(n: u64, rate: impl Fn(u64) -> f64) -> f64 {
    const STEPS: u64 = 512;
    if n <= STEPS {
        return (0..n).map(rate).sum();
    }
    let width = n as f64 / STEPS as f64;
    (0..STEPS).map(|step| width * rate(((step as f64 + 0.5) * width) as u64)).sum()
}
