//! A user's filter that reports an m and a k, and yet is not the Bloom array that they describe.
//! The formula then says nothing about it, so it is measured again against its target alone.

use std::sync::Arc;

use bloomlab_filters::{self as filters, Backend, Design, Info, OpaqueDesign, Order};
use bloomlab_harness::{Error, Setup};
use bloomlab_notation::show::{count, rate};
use bloomlab_results::{Row, TargetMet, Verdict};

use super::finding::{FEWEST_HITS, rate_of};
use super::follow_ups::FollowUps;
use super::probes;
use super::sample::Sample;

/// The row without its formula and the reason for that, if the filter is shown to follow none.
pub(super) fn without_formula(
    follow_ups: &mut FollowUps,
    row: &Row,
) -> Result<Option<(Row, String)>, Error> {
    let is_in_doubt = match row.judged.verdict {
        Verdict::Worse | Verdict::Better => true,
        Verdict::Matches | Verdict::Inconclusive => row.judged.target_met == Some(TargetMet::No),
        Verdict::Broken => false,
    };
    let claims_bloom = follow_ups.cell.formula.is_some_and(|formula| formula.model.is_bloom());
    if !(follow_ups.is_foreign() && claims_bloom && is_in_doubt) || row.counted.refused > 0 {
        return Ok(None);
    }
    let Some((random, Some(formula))) = follow_ups.on_random_keys(row.counted.fpr)? else {
        return Ok(None);
    };
    let at = Sample { row: random, formula };
    let sign = if at.row.judged.verdict == Verdict::Better {
        Some(format!(
            "on random keys it gives {}, where an array of {} bits with k = {} would give {}",
            rate_of(&at.row),
            count(formula.m),
            formula.k,
            rate(at.row.theory.fpr)
        ))
    } else if is_table(follow_ups, &at)? {
        Some("its rate is in proportion to its load, as in a table of fingerprints".into())
    } else if at.row.judged.verdict == Verdict::Worse
        && row.judged.target_met == Some(TargetMet::Yes)
    {
        let blocks =
            probes::sparser(follow_ups, &at)?.and_then(|it| probes::fitting_blocks(&at, &it));
        let bits = blocks.and_then(|model| model.block_bits());
        bits.map(|bits| format!("its rates are those of a sound filter with blocks of {bits} bits"))
    } else {
        None
    };
    let Some(sign) = sign else { return Ok(None) };

    let mut setup = follow_ups.whole.setup.clone();
    setup.chosen.backend = Arc::new(Unmodelled(setup.chosen.backend));
    let remark = format!("It follows no fixed formula for the m and k that it reports: {sign}.");
    Ok(follow_ups.start_over(setup)?.map(|row| (row, remark)))
}

/// A table's rate falls no faster than its load. Unlike a floor under a Bloom filter it is the same
/// at every size, and unlike an array with one probe it does not take any number of keys.
fn is_table(follow_ups: &mut FollowUps, at: &Sample) -> Result<bool, Error> {
    let (n, capacity, fpr) = (at.row.asked.n, follow_ups.capacity(), at.row.counted.fpr);
    if n < 16
        || at.row.counted.false_positives < FEWEST_HITS
        || at.fills_as(at.formula) == Some(true)
    {
        return Ok(false);
    }
    let light = follow_ups.glance(follow_ups.resized(n / 4, capacity), fpr / 4.0)?;
    if light.is_none_or(|light| light.counted.fpr < fpr / 6.0) {
        return Ok(false);
    }
    let scale = |keys: u64| if n < 1000 { keys * 4 } else { keys / 4 };
    let other = follow_ups.glance(follow_ups.resized(scale(n), scale(capacity)), fpr)?;
    // Tables round their sizes up, so their loads differ.
    let for_its_load = |row: &Row| row.counted.fpr * row.built.bits_per_key;
    if other
        .is_none_or(|other| !(0.6..1.6).contains(&(for_its_load(&other) / for_its_load(&at.row))))
    {
        return Ok(false);
    }
    // A full table is slow, so the one that is flooded is small, and is built once.
    let small = capacity.min(128);
    let flood = Setup { budget: 1, ..follow_ups.resized(8 * small, small) };
    // By this measure, an array with one probe has 1.
    let beats_one_probe = |row: &Row| for_its_load(row) < 0.6;
    Ok(match follow_ups.glance(flood, 1.0)? {
        Some(Row { counted, .. }) if counted.false_negatives > 0 => true,
        Some(full) if full.counted.refused == 0 && full.theory.fpr > 0.1 => {
            beats_one_probe(&full) && full.counted.fpr < 0.3 * full.theory.fpr
        }
        // An array stops at a count of keys, and a table only once it is full.
        Some(full) if full.counted.refused > 0 && full.counted.refused.abs_diff(7 * small) > 1 => {
            true
        }
        _ => beats_one_probe(&at.row),
    })
}

/// A backend that is held to its target alone.
struct Unmodelled(Arc<dyn Backend>);

impl Backend for Unmodelled {
    fn info(&self) -> &Info {
        self.0.info()
    }

    fn design(&self, order: &Order) -> Result<Arc<dyn Design>, filters::Error> {
        let inner = self.0.design(order)?;
        Ok(Arc::new(OpaqueDesign::new(order, inner.memory(order.n), move |job| {
            inner.builder(job)
        })?))
    }
}
