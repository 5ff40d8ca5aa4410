//! Faults in how a hash becomes an index: positions that are never picked, or picked too often.

use bloomlab_harness::{Error, MAX_N};
use bloomlab_notation::show::{count, rate};
use bloomlab_results::Diagnosis;
use bloomlab_theory::first_where;

use super::finding::{FEWEST_HITS, Finding, Outcome, against};
use super::follow_ups::FollowUps;
use super::sample::Sample;

/// The filter with k = 1, where no probe has another to depend on: at its own size, or else at that
/// of one of k slices, if a fault shows only there. Some filters choose their hash by that size.
pub(super) fn single_probe(
    follow_ups: &mut FollowUps,
    at: &Sample,
) -> Result<Option<Sample>, Error> {
    let whole = follow_ups.single_probe(1.0, at.share())?;
    if at.formula.k > 1 && whole.as_ref().is_some_and(|whole| is_even(whole.share(), at.share())) {
        let slice = follow_ups.single_probe(1.0 / f64::from(at.formula.k), at.share())?;
        if slice.as_ref().is_some_and(|slice| is_uneven(slice, at)) {
            return Ok(slice);
        }
    }
    let keeps_size = follow_ups.keeps_size;
    Ok(whole.filter(|whole| !keeps_size || whole.formula.m == at.formula.m))
}

/// Whether a single probe wastes less than half as much of the array as all of them do.
pub(super) fn is_even(single_share: f64, share: f64) -> bool {
    1.0 - single_share < 0.5 * (1.0 - share)
}

fn is_uneven(single: &Sample, at: &Sample) -> bool {
    !is_even(single.share(), at.share()) && 1.0 - single.shares().1 > 0.3 * (1.0 - at.share())
}

/// A filter that uses only part of its array is a sound filter of that smaller size, at every load.
pub(super) fn unreachable_bits(
    follow_ups: &mut FollowUps,
    at: &Sample,
    single: Option<&Sample>,
) -> Result<Outcome, Error> {
    let n = at.row.asked.n;
    let found = |share: f64, how: String| {
        Ok(Outcome::Found(Finding::new(
            Diagnosis::UnreachableBits,
            format!("it uses only {} of its array", rate(share)),
            format!(
                "That is about 2^{:.1} positions: {how}.",
                libm::log2(share * at.formula.m as f64)
            ),
            "Make the index reach every position: check its width, its sign and any mask.",
        )))
    };

    // Eight probes for each bit leave 0.03% of the reachable ones clear.
    let flood = 8 * at.formula.m.div_ceil(at.formula.k.into());
    if at.row.built.fill.is_some()
        && let Some(share) = follow_ups.fill_after(2 * flood)?
    {
        let explained = at.excess_at(at.shrunk(share).rate(n)) / at.excess();
        // Repeated probes and an uneven index only slow the filling, so it must have stopped.
        if explained < 0.3
            || follow_ups.fill_after(flood)?.is_some_and(|earlier| share > 1.01 * earlier)
        {
            return Ok(Outcome::Excluded);
        }
        // In a small array one bit more or less moves the rate a lot.
        let fits = (0.6..1.6).contains(&explained) || (at.share() / share - 1.0).abs() < 0.02;
        let how = format!(
            "the rest stays clear after {} keys, and that explains {}the rate of {} at n = {}",
            count(2 * flood),
            if fits { "" } else { "part of " },
            rate(at.row.counted.fpr),
            count(n)
        );
        let is_named =
            fits || explained < 1.0 && at.row.counted.false_positives >= 10 * FEWEST_HITS;
        return if is_named { found(share, how) } else { Ok(Outcome::Unclear) };
    }

    // A filter that takes no more keys can still be given fewer.
    let (share, mut other) = (at.share(), None);
    let heavier = (at.row.counted.fpr < 0.05).then_some(0.3);
    for wanted in heavier.into_iter().chain([at.row.counted.fpr / 20.0]) {
        let keys = first_where(1, MAX_N, |n| at.shrunk(share).rate(n) >= wanted);
        if let Some(keys) = keys.filter(|&keys| keys != n && other.is_none()) {
            other = follow_ups.sample(keys, follow_ups.capacity(), wanted / 4.0)?;
        }
    }
    let Some(other) = other else { return Ok(Outcome::Unclear) };
    let ((least, most), margin) = (at.shares(), 1.0 + (0.15 * (1.0 - share)).min(0.01));
    // In an array of another size, either the same share is used or the same number of positions.
    let differs = |sample: &Sample| {
        let (its_least, its_most) = sample.shares();
        let is_apart =
            |scale: f64| its_least * scale > most * margin || least > its_most * scale * margin;
        is_apart(1.0) && is_apart(sample.formula.m as f64 / at.formula.m as f64)
    };
    let fill_agrees = (at.row.built.fill)
        .is_none_or(|fill| (fill / (share * at.shrunk(share).fill(n)) - 1.0).abs() < 0.05);
    // Wide intervals agree with anything, correlated probes included.
    let is_sharp = |sample: &Sample| {
        let (its_least, its_most) = sample.shares();
        its_most - its_least < 0.5 * (1.0 - its_most)
    };
    let is_shown_by_loads = is_sharp(at) && is_sharp(&other);
    // A fault in the later probes only, such as slices that overlap, is gone at k = 1.
    let single = single.filter(|single| !(is_shown_by_loads && is_even(single.share(), share)));
    if differs(&other) || single.is_some_and(differs) {
        return Ok(Outcome::Excluded);
    }
    let is_shown = match single {
        Some(single) => single.shares().1 < 1.0 && is_sharp(&other),
        None => is_shown_by_loads,
    };
    if !(fill_agrees && is_shown) {
        return Ok(Outcome::Unclear);
    }
    let [here, there] = [at, &other]
        .map(|it| format!("{} at n = {}", rate(it.row.counted.fpr), count(it.row.asked.n)));
    found(share, format!("its rates of {here} and {there} are both those of a filter that size"))
}

/// Probes that favour some positions collide more often, even one at a time. Any of three signs
/// will do, since a filter may report no fill, or have a fixed k.
pub(super) fn uneven_index(
    follow_ups: &mut FollowUps,
    at: &Sample,
    single: Option<&Sample>,
) -> Result<Outcome, Error> {
    let sign = match single {
        Some(single) if is_uneven(single, at) => Some(format!(
            "Even with k = 1 it is {}, in an array of {} bits.",
            against(&single.row),
            count(single.formula.m)
        )),
        _ if at.row.built.fill.is_some() => fills_ever_slower(follow_ups, at)?,
        None => levels_off(follow_ups, at)?,
        Some(_) => None,
    };
    let Some(sign) = sign else {
        let is_open = single.is_some_and(|single| !is_even(single.share(), at.share()));
        return Ok(if is_open { Outcome::Unclear } else { Outcome::Excluded });
    };
    Ok(Outcome::Found(Finding::new(
        Diagnosis::UnevenIndex,
        "its index picks some positions more often than others",
        format!("On random keys the rate is {} by the formula. {sign}", against(&at.row)),
        "Take each index from 64 bits of hash, as `hash % m`. A narrower value modulo m favours the \
         low positions, and so do folding, clamping and combining values.",
    )))
}

/// However a key's probes depend on each other, an even index fills the array at a steady pace.
fn fills_ever_slower(follow_ups: &mut FollowUps, at: &Sample) -> Result<Option<String>, Error> {
    let n = at.row.asked.n;
    let light = if n >= 32 { follow_ups.sample(n / 16, follow_ups.capacity(), 1.0)? } else { None };
    Ok(light.and_then(|light| {
        let (early, late) = (light.bits_set_by_a_key()?, at.bits_set_by_a_key()?);
        let trials = light.row.counted.trials.min(at.row.counted.trials);
        let noise = 1.0 / libm::sqrt(at.formula.m as f64 * trials as f64);
        let (fill, expected) = (at.row.built.fill?, at.formula.fill(n));
        (1.0 - late / early > (0.3 * expected * (1.0 - at.share())).max(6.0 * noise)).then(|| {
            format!(
                "The first keys set {early:.1} bits each, but later ones meet set bits too often: {} \
                 of the array is set, against {}.",
                rate(fill),
                rate(expected)
            )
        })
    }))
}

/// Halving the load makes a faulty filter act smaller. With correlated probes each such step is
/// about twice the last, and with independent ones it is no larger.
fn levels_off(follow_ups: &mut FollowUps, at: &Sample) -> Result<Option<String>, Error> {
    /// The lightest load is one whose rate can still be read closely.
    const LOWEST_RATE: f64 = 2e-3;
    let small = at.shrunk(at.share());
    let lightest = first_where(1, MAX_N, |n| small.rate(n) >= LOWEST_RATE).unwrap_or(1);
    let mut samples = Vec::new();
    for n in [4 * lightest, 2 * lightest, lightest] {
        samples.extend(follow_ups.sample(n, follow_ups.capacity(), small.rate(n) / 16.0)?);
    }
    let [heavy, middle, light] = &samples[..] else { return Ok(None) };
    let first_step = 1.0 / middle.shares().1 - 1.0 / heavy.share();
    let second_step = 1.0 / light.shares().0 - 1.0 / middle.share();
    Ok((first_step > 0.0 && second_step < 1.3 * first_step).then(|| {
        format!(
            "As it gets emptier the excess levels off, where correlated probes would make it grow: \
             {} at n = {}, and {} at n = {}.",
            against(&middle.row),
            count(middle.row.asked.n),
            against(&light.row),
            count(light.row.asked.n)
        )
    }))
}
