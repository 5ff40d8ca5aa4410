//! One test for each cause. Each predicts how the rate moves with load and size, and checks that.
//!
//! | Cause             | More bits        | Same bits per key, fewer keys | Saturation      | k = 1 |
//! |-------------------|------------------|-------------------------------|-----------------|-------|
//! | narrow hash       | the excess stays | it falls in step with n       |                 |       |
//! | unreachable bits  |                  |                               | some stay clear | worse |
//! | correlated probes | the ratio grows  | it stays, or grows            | all are set     | sound |

use bloomlab_harness::{Error, MAX_N};
use bloomlab_notation::show::rate;
use bloomlab_results::Diagnosis;
use bloomlab_theory::{first_where, hash_floor, implied_hash_bits};

use super::follow_ups::{FollowUps, Sample};

pub(super) struct Finding {
    pub diagnosis: Diagnosis,
    pub evidence: String,
    pub remedy: String,
}

/// What a test concluded.
pub(super) enum Outcome {
    Found(Finding),
    Excluded,
    Unclear,
}

/// Fewer hits say too little about a rate.
const FEWEST_HITS: u64 = 20;

/// With plenty of bits only whole-digest collisions are left, and those number n / 2^width.
pub(super) fn narrow_hash(follow_ups: &mut FollowUps, at: &Sample) -> Result<Outcome, Error> {
    /// The part of the excess that a floor must explain to be the cause.
    const MAIN_PART: f64 = 0.3;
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
    Ok(Outcome::Found(Finding {
        diagnosis: Diagnosis::NarrowHash,
        evidence: format!(
            "It behaves like a {bits:.0}-bit hash: more memory will not help. With {:.0} bits per key and n = {n} the rate \
             is still {}, where the formula gives {}; at n = {other_n} it is {}. Such a hash puts a floor of {} \
             under the rate at n = {}.",
            roomy.row.built.bits_per_key,
            rate(roomy.row.counted.fpr),
            rate(roomy.row.theory.fpr),
            rate(other.row.counted.fpr),
            rate(hash_floor(at.row.asked.n, bits)),
            at.row.asked.n,
        ),
        remedy: "Take positions from a hash of at least 64 bits, or split the keys over several filters.".into(),
    }))
}

/// A filter that uses only part of its array is a sound filter of that smaller size, at every load.
/// `single` is the same array with k = 1.
pub(super) fn unreachable_bits(
    follow_ups: &mut FollowUps,
    at: &Sample,
    single: Option<&Sample>,
) -> Result<Outcome, Error> {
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
    if at.row.built.fill.is_some()
        && let Some(share) = follow_ups.fill_after(2 * flood)?
    {
        let explained = at.excess_at(at.shrunk(share).rate(at.row.asked.n)) / at.excess();
        // Repeated probes and an uneven index only slow the filling, so it must have stopped.
        if explained < 0.3
            || follow_ups.fill_after(flood)?.is_some_and(|earlier| share > 1.01 * earlier)
        {
            return Ok(Outcome::Excluded);
        }
        // In a small array one bit more or less moves the rate a lot.
        let fits = (0.6..1.6).contains(&explained) || (at.share() / share - 1.0).abs() < 0.02;
        let how = format!(
            "the rest stays clear after {} keys, and that explains the rate of {} at n = {}",
            2 * flood,
            rate(at.row.counted.fpr),
            at.row.asked.n
        );
        return if fits { found(share, how) } else { Ok(Outcome::Unclear) };
    }

    let share = at.share();
    let wanted = if at.row.counted.fpr < 0.05 { 0.3 } else { at.row.counted.fpr / 20.0 };
    let other_n = first_where(1, MAX_N, |n| at.shrunk(share).rate(n) >= wanted)
        .filter(|&n| n != at.row.asked.n);
    let Some(other) = other_n
        .map(|n| follow_ups.sample(n, follow_ups.capacity(), wanted / 4.0))
        .transpose()?
        .flatten()
    else {
        return Ok(Outcome::Unclear);
    };
    let (least, most) = at.shares();
    let differs = |sample: &Sample| {
        let (its_least, its_most) = sample.shares();
        its_least > most * 1.01 || least > its_most * 1.01
    };
    if differs(&other) || single.is_some_and(differs) {
        return Ok(Outcome::Excluded);
    }
    let fill_agrees = at.row.built.fill.is_none_or(|fill| {
        (fill / (share * at.shrunk(share).fill(at.row.asked.n)) - 1.0).abs() < 0.05
    });
    // Wide intervals agree with anything, correlated probes included.
    let is_sharp = |sample: &Sample| {
        let (its_least, its_most) = sample.shares();
        its_most - its_least < 0.5 * (1.0 - its_most)
    };
    let is_shown = match single {
        Some(single) => single.shares().1 < 1.0 && is_sharp(&other),
        None => is_sharp(at) && is_sharp(&other),
    };
    if !(fill_agrees && is_shown) {
        return Ok(Outcome::Unclear);
    }
    let (here, there) = (rate(at.row.counted.fpr), rate(other.row.counted.fpr));
    found(
        share,
        format!(
            "its rates of {here} at n = {} and {there} at n = {} are both those of a filter that size",
            at.row.asked.n, other.row.asked.n
        ),
    )
}

/// When a key's probes depend on each other, a lucky query needs few bits set, so the emptier the
/// filter, the further it falls behind its formula. One probe has no other to depend on, so `single`,
/// with k = 1, is sound; an uneven index would show there too.
pub(super) fn correlated_probes(
    follow_ups: &mut FollowUps,
    at: &Sample,
    single: Option<&Sample>,
) -> Result<Outcome, Error> {
    let is_even = |single_share: f64, share: f64| 1.0 - single_share < 0.5 * (1.0 - share);
    if single.is_some_and(|single| !is_even(single.share(), at.share())) {
        return Ok(Outcome::Unclear);
    }
    let (n, capacity) = follow_ups.emptier(at, 2);
    let Some(sparse) = follow_ups.sample(n, capacity, at.row.counted.fpr / 50.0)? else {
        return Ok(Outcome::Unclear);
    };
    let (before, after) = (at.share(), sparse.shares().1);
    let falls_behind = sparse.row.counted.false_positives >= FEWEST_HITS
        && (1.0 - after > 1.5 * (1.0 - before) || after < 0.85 * before);
    let sound_alone = single.filter(|single| is_even(single.shares().0, at.shares().1));
    if !falls_behind && sound_alone.is_none() {
        return Ok(Outcome::Unclear);
    }
    let against = |sample: &Sample| {
        format!("{} against {}", rate(sample.row.counted.fpr), rate(sample.row.theory.fpr))
    };
    let mut evidence = format!(
        "A key's positions depend on each other. On random keys at {:.1} bits per key the rate is {} by the formula.",
        at.row.built.bits_per_key,
        against(at)
    );
    if falls_behind {
        evidence += &format!(
            " At {:.1} bits per key it is still {}.",
            sparse.row.built.bits_per_key,
            against(&sparse)
        );
    }
    if let Some(single) = sound_alone {
        evidence += &format!(" With k = 1 the excess is gone: {}.", against(single));
    }
    Ok(Outcome::Found(Finding {
        diagnosis: Diagnosis::CorrelatedProbes,
        evidence: evidence + " Neither a narrow hash nor unused bits explain that.",
        remedy: "Remix the hash for each probe, as `standard` does. If the filter is blocked by design, hold it to a blocked formula.".into(),
    }))
}
