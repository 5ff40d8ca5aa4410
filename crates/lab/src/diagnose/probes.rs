//! Faults among a key's probes: they depend on each other, or there are not k of them.

use bloomlab_harness::Error;
use bloomlab_results::Diagnosis;
use bloomlab_theory::{Formula, MAX_K, Model, TOLERANCE};

use super::finding::{FEWEST_HITS, Finding, Outcome, against};
use super::follow_ups::FollowUps;
use super::index::is_even;
use super::sample::Sample;

/// The same array with half the keys, since a fault can depend on its size; or if there are too few
/// keys to halve, one twice as large.
pub(super) fn sparser(follow_ups: &mut FollowUps, at: &Sample) -> Result<Option<Sample>, Error> {
    let (n, capacity) = match at.row.asked.n {
        n @ 4.. => (n / 2, follow_ups.capacity()),
        _ => follow_ups.emptier(at, 2),
    };
    follow_ups.sample(n, capacity, at.row.counted.fpr / 50.0)
}

/// The sound blocked layout that gives both rates, if the filter is held to an unblocked one.
pub(super) fn fitting_blocks(at: &Sample, sparse: &Sample) -> Option<Model> {
    let sizes = [512, 256, 64, 32, 128, 1024].into_iter();
    let models = sizes
        .flat_map(|block_bits| [Model::Blocked { block_bits }, Model::SplitBlock { block_bits }]);
    let fits = |model: Model, slack: f64| {
        [at, sparse].iter().all(|sample| {
            let formula = Formula { model, ..sample.formula }.check();
            formula.is_ok_and(|formula| sample.allows(formula.rate(sample.row.asked.n), slack))
        })
    };
    let is_readable = at.formula.model.block_bits().is_none()
        && sparse.row.counted.false_positives >= FEWEST_HITS;
    let within = |slack| models.clone().find(|&model| is_readable && fits(model, slack));
    within(1.0).or_else(|| within(1.0 + 2.0 * TOLERANCE))
}

/// When a key's probes depend on each other, a lucky query needs few bits set, so the emptier the
/// filter, the further it falls behind its formula. One probe has no other to depend on, so `single`,
/// with k = 1, is sound.
pub(super) fn among_probes(
    follow_ups: &mut FollowUps,
    at: &Sample,
    single: Option<&Sample>,
) -> Result<Outcome, Error> {
    let Some(sparse) = sparser(follow_ups, at)? else { return Ok(Outcome::Unclear) };
    let (before, after) = (at.share(), sparse.shares().1);
    let falls_behind = sparse.row.counted.false_positives >= FEWEST_HITS
        && (1.0 - after > 1.5 * (1.0 - before) || after < 0.85 * before);
    let sound_alone = single.filter(|single| is_even(single.shares().0, at.shares().1));

    let load = |sample: &Sample| sample.row.built.bits_per_key;
    let mut evidence = format!(
        "On random keys at {:.1} bits per key the rate is {} by the formula. At {:.1} bits per key it is {}.",
        load(at),
        against(&at.row),
        load(&sparse),
        against(&sparse.row)
    );
    if at.formula.k > 1
        && follows_fill(at, &sparse, |fill| 1.0 - libm::pow(1.0 - fill, at.formula.k.into()))
    {
        let reason = "a lookup answers present as soon as any one of its bits is set";
        let remedy = "Make a lookup answer present only if all of its bits are set.";
        return Ok(Outcome::Found(Finding::new(
            Diagnosis::AlwaysPositive,
            reason,
            evidence,
            remedy,
        )));
    }
    let blocks = fitting_blocks(at, &sparse);
    if let Some(reason) = miscounted(at, &sparse).filter(|_| blocks.is_none()) {
        let remedy = format!("Make inserts and lookups both use {} probes.", at.formula.k);
        return Ok(Outcome::Found(Finding::new(Diagnosis::WrongK, reason, evidence, remedy)));
    }
    if !falls_behind && sound_alone.is_none() {
        return Ok(Outcome::Unclear);
    }
    evidence.extend(sound_alone.map(|single| {
        format!(" With k = 1 it is close to the formula: {}.", against(&single.row))
    }));
    evidence += " Neither a narrow hash nor its index explains that.";
    let mut reason = "the bits that it picks for a key depend on each other".to_owned();
    let mut remedy = "Remix the hash for each probe, as `standard` does.".to_owned();
    if let Some(distinct) = (1..at.formula.k).find(|&k| acts_as(k, at, &sparse)) {
        reason = format!("a key's {} probes repeat, and are worth only {distinct}", at.formula.k);
    } else if let Some((model, bits)) = blocks.and_then(|it| Some((it.name(), it.block_bits()?))) {
        evidence += &format!(" Both rates are those of a sound filter with blocks of {bits} bits.");
        remedy = format!(
            "If it is blocked by design, size it by the `{model}` formula with blocks of {bits} \
             bits; if not, remix the hash for each probe."
        );
    }
    Ok(Outcome::Found(Finding::new(Diagnosis::CorrelatedProbes, reason, evidence, remedy)))
}

/// Whether both rates, and any fill, are those of a sound filter with `k` probes.
fn acts_as(k: u32, at: &Sample, sparse: &Sample) -> bool {
    sparse.row.counted.false_positives >= FEWEST_HITS
        && [at, sparse].iter().all(|sample| {
            Formula { k, ..sample.formula }.check().is_ok_and(|formula| {
                sample.allows(formula.rate(sample.row.asked.n), 1.02)
                    && sample.fills_as(formula) != Some(false)
            })
        })
}

/// Whether the array fills as it should, and both rates follow from that fill by another rule.
fn follows_fill(at: &Sample, sparse: &Sample, rule: impl Fn(f64) -> f64) -> bool {
    sparse.row.counted.false_positives >= 10 * FEWEST_HITS
        && [at, sparse].iter().all(|sample| {
            sample.allows(rule(sample.formula.fill(sample.row.asked.n)), 1.02)
                && sample.fills_as(sample.formula) != Some(false)
        })
}

/// Why, if it makes more probes than it says, or looks up fewer than it sets.
fn miscounted(at: &Sample, sparse: &Sample) -> Option<String> {
    let k = at.formula.k;
    let tests_only = |fewer: u32| follows_fill(at, sparse, |fill| libm::pow(fill, fewer.into()));
    let more = (k + 1..=MAX_K).find(|&more| acts_as(more, at, sparse));
    more.map(|more| {
        format!("it makes about {more} probes for each key, and not the {k} that it reports")
    })
    .or_else(|| {
        let fewer = (1..k).find(|&fewer| tests_only(fewer))?;
        Some(format!("its lookups test only {fewer} of the {k} bits that an insert sets"))
    })
}
