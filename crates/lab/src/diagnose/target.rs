//! Why a filter that is not one Bloom array misses. Nothing is assumed of how it works, so each
//! cause is one that another load, size or target shows.

use bloomlab_harness::{Error, Setup};
use bloomlab_notation::show::{count, number, rate, round_rate};
use bloomlab_results::{Diagnosis, Row, TOLERANCE};
use bloomlab_theory::{Size, hash_floor, implied_hash_bits};

use super::finding::{FEWEST_HITS, Finding, capacity, held_to, measured, on_random_keys, rate_of};
use super::follow_ups::FollowUps;
use super::hash_width::{self, MAIN_PART};

/// At this load a filter of a fixed size is full, or says present to nearly everything.
const FAR_PAST: u64 = 8;

/// The finding for a filter that holds more keys than it was sized for, and does not grow.
pub(super) fn overfull(row: &Row, evidence: String) -> Finding {
    let (n, planned) = (row.asked.n, capacity(row));
    Finding::new(
        Diagnosis::Undersized,
        format!(
            "it was given {} times the keys that it was sized for",
            number(n as f64 / planned as f64)
        ),
        evidence,
        format!("Size it for all {} keys.", count(n)),
    )
}

/// A miss that comes with passing the capacity: the filter is overfull, or loosens as it grows.
pub(super) fn past_capacity(
    follow_ups: &mut FollowUps,
    row: &Row,
    goal: f64,
) -> Result<Option<Finding>, Error> {
    let (n, planned, fpr) = (follow_ups.cell.setup.held(), follow_ups.capacity(), row.counted.fpr);
    if n <= planned {
        return Ok(None);
    }
    let Some(first) = follow_ups.row(follow_ups.resized(planned, planned), goal)? else {
        return Ok(None);
    };
    if first.judged.fpr_high - goal > 0.75 * (row.judged.fpr_low - goal) {
        return Ok(None);
    }
    let far = follow_ups.glance(follow_ups.resized(FAR_PAST * planned, planned), fpr)?;
    // Links that are no looser than the first add at most its rate each.
    let most = 1.5 * FAR_PAST as f64 * first.judged.fpr_high.max(goal);
    let grows = far.is_some_and(|Row { counted, .. }| {
        counted.false_negatives + counted.refused == 0 && counted.fpr < most.min(0.8)
    });
    let evidence = format!(
        "{} With the {} keys that it was sized for, it is {}.",
        measured(row),
        count(planned),
        rate_of(&first)
    );
    Ok(Some(if grows { climbing(evidence, goal) } else { overfull(row, evidence) }))
}

/// A filter that grows from a start of its own, whatever it is sized for. With an eighth of the keys
/// it keeps much of its rate, unlike a filter of a fixed size, and with fewer still it is sound.
fn from_its_own_start(
    follow_ups: &mut FollowUps,
    at: &Row,
    goal: f64,
) -> Result<Option<Finding>, Error> {
    let fpr = at.counted.fpr;
    for fewer in [8, 64, 512, 4096].into_iter().filter(|&fewer| at.asked.n >= fewer && fpr < 0.5) {
        let setup = follow_ups.resized(at.asked.n / fewer, capacity(at));
        let Some(early) = follow_ups.glance(setup, goal)? else { break };
        if fewer == 8 && early.counted.fpr < fpr / 4.0 {
            break;
        }
        if early.judged.fpr_high - goal < 0.5 * (at.judged.fpr_low - goal) {
            let then = format!("After {} keys it is {}.", count(early.asked.n), rate_of(&early));
            return Ok(Some(climbing(format!("{} {then}", on_random_keys(at)), goal)));
        }
    }
    Ok(None)
}

fn climbing(evidence: String, goal: f64) -> Finding {
    Finding::new(
        Diagnosis::Undersized,
        "its rate climbs as it grows, with each new link adding its own false positives",
        evidence,
        format!(
            "Tighten the links so that their rates sum to the target: {} for the first, and half as \
             much for each next. Or start it large enough that it need not grow.",
            round_rate(goal / 2.0)
        ),
    )
}

/// Why it misses in `row`, and on random keys in `at`.
pub(super) fn explain(
    follow_ups: &mut FollowUps,
    row: &Row,
    at: &Row,
) -> Result<Option<Finding>, Error> {
    let (Some(goal), n, planned) = (held_to(at), at.asked.n, capacity(at)) else { return Ok(None) };
    if let Some(finding) = past_capacity(follow_ups, row, goal)? {
        return Ok(Some(finding));
    }
    if let Some(finding) = from_its_own_start(follow_ups, at, goal)? {
        return Ok(Some(finding));
    }
    let (fpr, excess) = (at.counted.fpr, at.counted.fpr - goal);
    let Some(tight) = follow_ups.row(tighter(follow_ups.resized(n, planned), 64.0), excess)? else {
        return Ok(None);
    };
    let floor = tight.counted.fpr - held_to(&tight).unwrap_or(0.0) * fpr.min(2.0 * goal) / goal;
    let stays = format!("Asked for a far lower rate, it still gives {}", rate_of(&tight));
    if floor < MAIN_PART * excess || tight.counted.false_positives < FEWEST_HITS {
        return too_small(follow_ups, at, goal);
    }

    let quarter = tighter(follow_ups.resized(n / 4, planned / 4), 64.0);
    let Some(quarter) = follow_ups.row(quarter, floor / 4.0)? else { return Ok(None) };
    let stays = format!("{stays}; with a quarter of the size and keys, {}.", rate_of(&quarter));
    let bits = implied_hash_bits(n, floor);
    let undersized = |reason: &str, remedy: &str| {
        Finding::new(
            Diagnosis::Undersized,
            reason,
            format!("{} {stays}", on_random_keys(at)),
            remedy,
        )
    };
    Ok(Some(match quarter.counted.fpr / hash_floor(n / 4, bits) {
        ..0.6 => undersized(
            "its size is capped, so that it is too small for this many keys",
            "Lift the cap on its size, or split the keys over several filters.",
        ),
        0.6..1.6 => hash_width::finding(bits, n, stays),
        _ if quarter.counted.fpr > 2.0 * tight.counted.fpr => undersized(
            "it has a floor that only a larger filter gets below",
            "Size it for several times as many keys as it will hold.",
        ),
        _ => undersized(
            "it stores too little of each key, whatever rate it is asked for",
            &format!(
                "Give it {:.0} more bits for each fingerprint, or use another filter.",
                libm::ceil(libm::log2(fpr / goal))
            ),
        ),
    }))
}

/// A filter that gets better with memory: finds the rate to ask it for.
fn too_small(follow_ups: &mut FollowUps, at: &Row, goal: f64) -> Result<Option<Finding>, Error> {
    let Some(target) = at.asked.fpr.filter(|_| at.theory.rate().is_none()) else { return Ok(None) };
    let mut remedy = "Give it more memory for each key.".to_owned();
    // Sizes come in steps, so a rate that is lower in proportion may not be enough.
    for margin in [1.1, 2.0, 4.0] {
        let setup = follow_ups.resized(at.asked.n, capacity(at));
        let setup = tighter(setup, margin * at.counted.fpr / target);
        if let Some(row) = follow_ups.row(setup, goal)?
            && row.judged.fpr_high <= goal * (1.0 + TOLERANCE)
        {
            let asked = rate(row.asked.fpr.unwrap_or(target));
            remedy = format!("Ask it for {asked}, which gives {}.", rate_of(&row));
            break;
        }
    }
    Ok(Some(Finding::new(
        Diagnosis::Undersized,
        "it takes too little memory for the rate that it is asked for",
        format!("{} Asking for a lower rate removes the excess.", on_random_keys(at)),
        remedy,
    )))
}

/// The same filter, asked for a rate that is this many times lower.
fn tighter(setup: Setup, times: f64) -> Setup {
    let size = setup.asked.size().map(|size| match size {
        Size::Rate(rate) => Size::Rate(rate / times),
        Size::BitsPerKey(bits) => Size::BitsPerKey(bits + 1.5 * libm::log2(times)),
        Size::Bits(_) => unreachable!("a follow-up is sized for each key"),
    });
    Setup { asked: setup.asked.clone().with_size(size), ..setup }
}
