//! A hash so narrow that whole digests collide.

use bloomlab_harness::Error;
use bloomlab_notation::show::{count, rate};
use bloomlab_results::Diagnosis;
use bloomlab_theory::{hash_floor, implied_hash_bits};

use super::finding::{FEWEST_HITS, Finding, Outcome};
use super::follow_ups::FollowUps;
use super::sample::Sample;

/// The part of the excess that a floor must explain to be the cause.
pub(super) const MAIN_PART: f64 = 0.3;

/// The finding of a hash of this width, in a filter of `n` keys.
pub(super) fn finding(bits: f64, n: u64, shown_by: String) -> Finding {
    Finding::new(
        Diagnosis::NarrowHash,
        format!("it behaves like a {bits:.0}-bit hash, so that different keys get the same value"),
        format!(
            "{shown_by} Such a hash puts a floor of {} under the rate at n = {}: more memory will not help.",
            rate(hash_floor(n, bits)),
            count(n)
        ),
        "Use a hash of at least 64 bits, and all of its bits.",
    )
}

/// With plenty of bits only whole-digest collisions are left, and those number n / 2^width.
pub(super) fn narrow_hash(follow_ups: &mut FollowUps, at: &Sample) -> Result<Outcome, Error> {
    let (n, capacity) = follow_ups.emptier(at, 8);
    let floor_at_full_n = |floor: f64| hash_floor(at.row.asked.n, implied_hash_bits(n, floor));
    let expected = at.excess() * n as f64 / at.row.asked.n as f64;
    let Some(roomy) = follow_ups.sample(n, capacity, 10.0 * expected)? else {
        return Ok(Outcome::Unclear);
    };
    if floor_at_full_n(roomy.excess_at(roomy.row.judged.fpr_high)) < MAIN_PART * at.excess() {
        return Ok(Outcome::Excluded);
    }
    let (other_n, other_capacity) =
        if n >= 64 { (n / 4, capacity / 4) } else { (n * 4, capacity * 4) };
    let Some(other) = follow_ups.sample(other_n, other_capacity, 2.5 * expected)? else {
        return Ok(Outcome::Unclear);
    };

    let (small, large) = if other_n < n { (&other, &roomy) } else { (&roomy, &other) };
    let width =
        |sample: &Sample, rate: f64| implied_hash_bits(sample.row.asked.n, sample.excess_at(rate));
    // Both have the same load, so what other faults add to them cancels in the difference.
    let width_between = |small_rate: f64, large_rate: f64| {
        let spared = (1.0 - large.excess_at(large_rate)) / (1.0 - small.excess_at(small_rate));
        implied_hash_bits(large.row.asked.n - small.row.asked.n, (1.0 - spared).max(0.0))
    };
    let part = |bits: f64| hash_floor(at.row.asked.n, bits) / at.excess();
    // An array that stops growing also keeps its excess, but that falls much faster than n.
    let falls_too_fast =
        |small_rate, large_rate| width(small, small_rate) - width(large, large_rate) > 0.8;
    if falls_too_fast(small.row.judged.fpr_high, large.row.judged.fpr_low)
        || part(width_between(small.row.judged.fpr_low, large.row.judged.fpr_high)) < MAIN_PART
    {
        return Ok(Outcome::Excluded);
    }
    let bits = width_between(small.row.counted.fpr, large.row.counted.fpr);
    let is_shown = small.row.counted.false_positives >= FEWEST_HITS
        && !falls_too_fast(small.row.counted.fpr, large.row.counted.fpr)
        && part(bits) >= MAIN_PART
        && part(width_between(small.row.judged.fpr_high, large.row.judged.fpr_low))
            >= MAIN_PART / 2.0;
    if !is_shown {
        return Ok(Outcome::Unclear);
    }
    let shown_by = format!(
        "With {:.0} bits per key and n = {} the rate is still {}, where the formula gives {}; at n = {} it is {}.",
        roomy.row.built.bits_per_key,
        count(n),
        rate(roomy.row.counted.fpr),
        rate(roomy.row.theory.fpr),
        count(other_n),
        rate(other.row.counted.fpr),
    );
    Ok(Outcome::Found(finding(bits, at.row.asked.n, shown_by)))
}
