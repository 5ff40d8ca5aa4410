//! One test for each cause. Each predicts how the rate moves with load and size, and checks that.
//!
//! | Cause             | More bits        | Same bits per key, fewer keys | Saturation      |
//! |-------------------|------------------|-------------------------------|-----------------|
//! | narrow hash       | the excess stays | it falls in step with n       |                 |
//! | unreachable bits  |                  |                               | some stay clear |
//! | correlated probes | the ratio grows  | it stays, or grows            | all are set     |

use bloomlab_results::Diagnosis;
use bloomlab_theory::{first_where, hash_floor, implied_hash_bits};

use super::lab::{Lab, Sample};
use super::{Finding, rate};
use crate::{Error, MAX_N};

/// What a test concluded.
pub(super) enum Outcome {
    Found(Finding),
    Excluded,
    Unclear,
}

/// From this many bits, follow-ups get emptier filters by using fewer keys, not more memory.
const LARGE: u64 = 1 << 27;

/// Fewer hits say too little about a rate.
const FEWEST_HITS: u64 = 20;

/// The same filter with `factor` times the bits for each key, as n and capacity.
fn emptier(lab: &Lab, at: &Sample, factor: u64) -> (u64, u64) {
    if at.row.m >= LARGE && at.row.n >= factor {
        (at.row.n / factor, lab.capacity())
    } else {
        (at.row.n, lab.capacity() * factor)
    }
}

/// With plenty of bits only whole-digest collisions are left, and those number n / 2^width.
pub(super) fn narrow_hash(lab: &mut Lab, at: &Sample) -> Result<Outcome, Error> {
    /// The part of the excess that a floor must explain to be the cause.
    const MAIN_PART: f64 = 0.3;
    let (n, capacity) = emptier(lab, at, 8);
    let floor_at_full_n = |floor: f64| hash_floor(at.row.n, implied_hash_bits(n, floor));
    let expected = at.excess() * n as f64 / at.row.n as f64;
    let Some(roomy) = lab.sample(n, capacity, 10.0 * expected)? else {
        return Ok(Outcome::Unclear);
    };
    if floor_at_full_n(roomy.excess_at(roomy.row.fpr_high)) < MAIN_PART * at.excess() {
        return Ok(Outcome::Excluded);
    }
    let (other_n, other_capacity) =
        if n >= 64 { (n / 4, capacity / 4) } else { (n * 4, capacity * 4) };
    let Some(other) = lab.sample(other_n, other_capacity, 2.5 * expected)? else {
        return Ok(Outcome::Unclear);
    };

    let width =
        |sample: &Sample, rate: f64| implied_hash_bits(sample.row.n, sample.excess_at(rate));
    let widths =
        |sample: &Sample| (width(sample, sample.row.fpr_high), width(sample, sample.row.fpr_low));
    let ((roomy_least, roomy_most), (other_least, other_most)) = (widths(&roomy), widths(&other));
    if (roomy_least - other_most).max(other_least - roomy_most) > 0.8 {
        return Ok(Outcome::Excluded);
    }
    let (bits, other_bits) = (width(&roomy, roomy.row.fpr), width(&other, other.row.fpr));
    let is_measured = roomy.row.false_positives.min(other.row.false_positives) >= FEWEST_HITS;
    let floor = hash_floor(at.row.n, bits);
    if !(is_measured && (bits - other_bits).abs() < 0.8 && floor >= MAIN_PART * at.excess()) {
        return Ok(Outcome::Unclear);
    }
    Ok(Outcome::Found(Finding {
        diagnosis: Diagnosis::NarrowHash,
        evidence: format!(
            "It behaves like a {bits:.0}-bit hash: more memory will not help. With {:.0} bits per key and n = {n} the rate \
             is still {}, where the formula gives {}; at n = {other_n} it is {}. Those floors imply {bits:.1} and \
             {other_bits:.1} bits of hash.",
            roomy.row.bits_per_key,
            rate(roomy.row.fpr),
            rate(roomy.row.theory_fpr),
            rate(other.row.fpr),
        ),
        remedy: "Take positions from a hash of at least 64 bits, or split the keys over several filters.".into(),
    }))
}

/// A filter that uses only part of its array is a sound filter of that smaller size, at every load.
pub(super) fn unreachable_bits(lab: &mut Lab, at: &Sample) -> Result<Outcome, Error> {
    let found = |share: f64, how: String| {
        Ok(Outcome::Found(Finding {
            diagnosis: Diagnosis::UnreachableBits,
            evidence: format!(
                "It uses only {:.1}% of its array, about 2^{:.1} positions: {how}.",
                100.0 * share,
                libm::log2(share * at.formula.m as f64)
            ),
            remedy: "Check how a hash becomes an index (its width, sign and mask), or split the keys over smaller filters.".into(),
        }))
    };

    // Eight probes for each bit leave 0.03% of the reachable ones clear.
    let flood = 8 * at.formula.m.div_ceil(at.formula.k.into());
    if at.row.fill.is_some() && 4 * flood <= lab.cell.setup.budget {
        let Some(share) =
            lab.sample(flood, lab.capacity(), 1.0)?.and_then(|flooded| flooded.row.fill)
        else {
            return Ok(Outcome::Unclear);
        };
        let explained = at.excess_at(at.shrunk(share).rate(at.row.n)) / at.excess();
        return match explained {
            ..0.3 => Ok(Outcome::Excluded),
            0.6..1.6 => found(
                share,
                format!(
                    "the rest stays clear after {flood} keys, and that explains the rate of {}",
                    rate(at.row.fpr)
                ),
            ),
            _ => Ok(Outcome::Unclear),
        };
    }

    let share = at.share_for(at.row.fpr);
    let wanted = if at.row.fpr < 0.05 { 0.3 } else { at.row.fpr / 20.0 };
    let other_n =
        first_where(1, MAX_N, |n| at.shrunk(share).rate(n) >= wanted).filter(|&n| n != at.row.n);
    let Some(other) =
        other_n.map(|n| lab.sample(n, lab.capacity(), wanted / 4.0)).transpose()?.flatten()
    else {
        return Ok(Outcome::Unclear);
    };
    let ((least, most), (other_least, other_most)) = (at.shares(), other.shares());
    if other_least > most * 1.01 || least > other_most * 1.01 {
        return Ok(Outcome::Excluded);
    }
    let fill_agrees = at
        .row
        .fill
        .is_none_or(|fill| (fill / (share * at.shrunk(share).fill(at.row.n)) - 1.0).abs() < 0.05);
    if !(fill_agrees && other_most < 0.99 && other.row.false_positives >= FEWEST_HITS) {
        return Ok(Outcome::Unclear);
    }
    let (here, there) = (rate(at.row.fpr), rate(other.row.fpr));
    found(
        share,
        format!(
            "its rates of {here} at n = {} and {there} at n = {} are both those of a filter that size",
            at.row.n, other.row.n
        ),
    )
}

/// When a key's probes depend on each other, a lucky query needs few bits set, so the emptier the
/// filter, the further it falls behind its formula. An uneven but independent index does not.
pub(super) fn correlated_probes(lab: &mut Lab, at: &Sample) -> Result<Outcome, Error> {
    let (n, capacity) = emptier(lab, at, 2);
    let Some(sparse) = lab.sample(n, capacity, at.row.fpr / 50.0)? else {
        return Ok(Outcome::Unclear);
    };
    let (before, after) = (at.share_for(at.row.fpr), sparse.shares().1);
    if sparse.row.false_positives < FEWEST_HITS
        || !(1.0 - after > 1.5 * (1.0 - before) || after < 0.85 * before)
    {
        return Ok(Outcome::Unclear);
    }
    Ok(Outcome::Found(Finding {
        diagnosis: Diagnosis::CorrelatedProbes,
        evidence: format!(
            "A key's positions depend on each other. On random keys the rate is {} against the formula's {}, and with twice \
             the bits per key it falls only to {} against {}. Neither a narrow hash nor unused bits explain that.",
            rate(at.row.fpr),
            rate(at.row.theory_fpr),
            rate(sparse.row.fpr),
            rate(sparse.row.theory_fpr),
        ),
        remedy: "Remix the hash for each probe, as `standard` does. If the filter is blocked by design, hold it to a blocked formula.".into(),
    }))
}
