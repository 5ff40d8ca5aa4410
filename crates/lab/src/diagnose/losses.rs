//! Which members are lost, and when.

use bloomlab_harness::Error;
use bloomlab_notation::show::{count, rate};
use bloomlab_results::{Diagnosis, Row};

use super::finding::{Finding, capacity};
use super::follow_ups::FollowUps;
use super::symptoms::{at_some_sizes, sound_neighbour};

/// A follow-up asks for enough members to lose this many at the cell's own rate.
const LOSSES_WANTED: f64 = 400.0;

/// No loss, where this many were due, is no chance.
const LOSSES_DUE: f64 = 10.0;

const SAME_POSITIONS: &str =
    "Make insert and lookup use the same positions, and check that every position can be stored.";

pub(super) fn explain(follow_ups: &mut FollowUps, row: &Row) -> Result<Finding, Error> {
    let fnr = row.counted.fnr;
    let seen = format!(
        "{} lookups of members ({}) answered absent.",
        count(row.counted.false_negatives),
        rate(fnr)
    );
    let lost = |reason: &str, more: String, remedy: &str| {
        Finding::new(Diagnosis::FalseNegatives, reason, format!("{seen}{more}"), remedy)
    };
    let (n, planned) = (follow_ups.cell.setup.asked.n, follow_ups.capacity());
    let wanted = (LOSSES_WANTED / fnr).max(2000.0);
    let with = |follow_ups: &mut FollowUps, n: u64| {
        follow_ups.members(follow_ups.resized(n, planned), wanted)
    };
    let is_clean = |other: &Row| {
        let due = fnr * (other.counted.trials * other.asked.n) as f64;
        other.counted.false_negatives == 0 && due >= LOSSES_DUE
    };

    let plain = with(follow_ups, n)?;
    let is_plain_clean = plain.as_ref().is_some_and(|plain| plain.counted.false_negatives == 0);
    match follow_ups.cell.setup.deleted() {
        (0, 0) if plain.as_ref().is_some_and(is_clean) => {
            return Ok(lost(
                "some keys of this kind are not looked up as they were inserted",
                " With random keys in their place none is lost.".into(),
                "Make insert and lookup turn a key into the same bytes: check its encoding, length and sign.",
            ));
        }
        (members, others) if members + others > 0 && is_plain_clean => {
            let (reason, remedy) = by_deleting(follow_ups, members, others, wanted)?;
            return Ok(lost(reason, " Without deletions none is lost.".into(), remedy));
        }
        _ => {}
    }

    let light = with(follow_ups, n.min(planned) / 8)?.filter(|light| light.asked.n < n);
    let at_light = light.as_ref().map_or(String::new(), |light| {
        let keys = count(light.asked.n);
        match light.counted.false_negatives {
            0 => format!(" With n = {keys} in the same filter, none did."),
            _ => format!(" With n = {keys} in the same filter, {} did.", rate(light.counted.fnr)),
        }
    });
    let is_found_by_luck = 1.0 - fnr <= 1.2 * row.judged.fpr_high;
    // Unlike a share, this does not level off as losses pile up.
    let hazard = |row: &Row| -libm::log1p(-row.counted.fnr);
    let finding = match &light {
        _ if is_found_by_luck && light.as_ref().unwrap_or(row).counted.fnr > 0.95 => lost(
            "it loses all keys, at any load: lookups do not test what inserts set",
            at_light,
            "Give insert and lookup the same hash, seed and size, and check that an insert is stored at all.",
        ),
        Some(light) if is_clean(light) => {
            let (mut safe, mut lossy) = (light.asked.n, n);
            for _ in 0..5 {
                let middle = (safe as f64 * lossy as f64).sqrt() as u64;
                let Some(tried) = with(follow_ups, middle)? else { break };
                *(if tried.counted.false_negatives == 0 { &mut safe } else { &mut lossy }) = middle;
            }
            let load = 100.0 * safe as f64 / capacity(row) as f64;
            let reason = match load {
                ..40.0 => "it loses keys only once it holds a certain number, as a full table does",
                _ => "it loses keys only near or past its capacity, when it is full",
            };
            return Ok(lost(
                reason,
                format!(
                    " None was lost with n = {}, or {load:.0}% of the keys that it was sized for.",
                    count(safe)
                ),
                "Size it for more keys, and make an insert that finds no room fail, without dropping any key.",
            ));
        }
        Some(light) if hazard(light) > 0.5 * hazard(row) => lost(
            "it loses a fixed share of the keys, at any load",
            at_light,
            "Check that every position can be stored and read back: look for a bit mask that comes out \
             empty, a shift that overflows, or a negative index.",
        ),
        Some(light) if light.counted.false_negatives > 0 => lost(
            "later inserts undo earlier ones, so that it loses more keys as it fills",
            at_light,
            "Make an insert add to what is stored: look for a write that replaces or toggles bits, or a counter that wraps.",
        ),
        _ => lost("it does not keep every key that it takes", at_light, SAME_POSITIONS),
    };
    let neighbour = sound_neighbour(follow_ups, |follow_ups, setup| {
        Ok(follow_ups.members(setup, 4.0 * LOSSES_DUE / fnr)?.filter(is_clean))
    })?;
    Ok(match neighbour {
        Some(neighbour) => at_some_sizes(finding, &neighbour, "it loses no key"),
        None => finding,
    })
}

/// The reason and the remedy, where only deletions lose keys.
fn by_deleting(
    follow_ups: &mut FollowUps,
    members: u64,
    others: u64,
    wanted: f64,
) -> Result<(&'static str, &'static str), Error> {
    let mut members_harm = others == 0;
    if members > 0 && others > 0 {
        let mut setup = follow_ups.cell.setup.clone();
        setup.asked.delete_absent = None;
        let alone = follow_ups.members(setup, wanted)?;
        members_harm = alone.is_some_and(|alone| alone.counted.false_negatives > 0);
    }
    Ok(match members_harm {
        true => (
            "deleting a key clears entries that other keys share",
            "Rebuild it instead, or use a filter that counts each insert, such as `counting` or `cuckoo`.",
        ),
        false => (
            "deleting a false positive removes another key's entry",
            "Delete only keys that you know were added.",
        ),
    })
}
