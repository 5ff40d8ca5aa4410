//! What can be shown of any filter's excess: that it lies in the keys, in deleting, in nothing that
//! the filter holds, or in its exact size.

use bloomlab_harness::{Error, Setup};
use bloomlab_notation::show::{count, exact_count, rate};
use bloomlab_results::{Diagnosis, Row, TOLERANCE};

use super::finding::{FEWEST_HITS, Finding, against, capacity, held_to, measured, rate_of};
use super::follow_ups::FollowUps;

/// A filter that holds this few keys has no cause to answer present.
const FEW_KEYS: u64 = 64;

/// Whether the other row has less than half of this one's excess.
fn is_mended_in(row: &Row, other: &Row) -> bool {
    let excess = |row: &Row, rate: f64| rate - held_to(row).unwrap_or(other.judged.fpr_low);
    excess(other, other.judged.fpr_high) < 0.5 * excess(row, row.judged.fpr_low)
        && (held_to(row).is_some()
            || row.judged.fpr_low > other.judged.fpr_high * (1.0 + TOLERANCE))
}

/// `random` has neither the row's keys nor its deletions, so if it is sound, one of those is to blame.
pub(super) fn keys_or_deletions(
    follow_ups: &mut FollowUps,
    row: &Row,
    random: &Row,
) -> Result<Option<Finding>, Error> {
    if !is_mended_in(row, random) {
        return Ok(None);
    }
    let at_most = rate(random.judged.fpr_high);
    if follow_ups.cell.setup.deleted().0 > 0
        && let Some(deleting) = follow_ups.row(follow_ups.cell.setup.clone(), row.counted.fpr)?
        && is_mended_in(&deleting, random)
    {
        return Ok(Some(Finding::new(
            Diagnosis::Unknown,
            "deleted keys leave their bits behind",
            format!("{} Given only the keys that remain, it is at most {at_most}.", measured(row)),
            "Make a removal undo all that the insert did, or rebuild the filter after deleting.",
        )));
    }
    Ok(Some(Finding::new(
        Diagnosis::KeyPattern,
        "its hash does not hide the pattern in the keys",
        format!("{} With random keys in their place it is at most {at_most}.", measured(row)),
        "Hash the whole key with a function that mixes well, such as xxh3.",
    )))
}

/// An excess that is there in full when the filter is all but empty.
pub(super) fn always_positive(
    follow_ups: &mut FollowUps,
    at: &Row,
) -> Result<Option<Finding>, Error> {
    let (n, fpr) = (at.asked.n, at.counted.fpr);
    let few = follow_ups.resized((n / 16).min(FEW_KEYS), follow_ups.capacity());
    let Some(empty) = follow_ups.glance(few, fpr)? else { return Ok(None) };
    let excess = |row: &Row| (row.counted.fpr - row.theory.fpr) / (1.0 - row.theory.fpr);
    // Some sound filters have one rate at every load, but no Bloom array does.
    let is_telling = empty.counted.fpr > 0.5 || follow_ups.cell.formula.is_some() && n >= 16;
    let is_shown = is_telling
        && empty.counted.false_positives >= FEWEST_HITS
        && empty.judged.fpr_low > 2.0 * empty.theory.fpr
        && excess(&empty) >= 0.8 * excess(at);
    Ok(is_shown.then(|| says_present(follow_ups, &empty)))
}

/// The finding for a row that hits for no good reason. Its fill tells where to look.
pub(super) fn says_present(follow_ups: &FollowUps, row: &Row) -> Finding {
    let keys = |n: u64| format!("{} key{}", count(n), if n == 1 { "" } else { "s" });
    let share = if row.counted.fpr > 0.995 { "every".into() } else { rate_of(row) + " of" };
    let reason = format!(
        "it answers present to {share} lookup{}, even when it holds only {}",
        if share == "every" { "" } else { "s" },
        keys(row.asked.n)
    );
    let bits = follow_ups.cell.formula.zip(row.built.fill).map(|(formula, fill)| {
        [fill, formula.fill(row.asked.n)].map(|share| (share * formula.m as f64).round() as u64)
    });
    let remedy = match bits {
        Some([set, due]) if 2 * set < due => {
            "Mend how positions are computed, since different keys land on the same bits."
        }
        Some([set, due]) if set > 2 * due => {
            "Start from a cleared array, and set one bit for each probe."
        }
        Some(_) => "Mend the lookup, which must answer absent as soon as one bit is clear.",
        None => {
            "Check that positions depend on the key, that the array starts clear, and that a lookup can answer absent."
        }
    };
    let fill = bits.map(|[set, due]| {
        let verb = if set == 1 { "bit is" } else { "bits are" };
        format!(" {} {verb} then set, where about {} should be.", count(set), count(due))
    });
    let evidence = format!("The rate there is {}.{}", against(row), fill.unwrap_or_default());
    Finding::new(Diagnosis::AlwaysPositive, reason, evidence, remedy)
}

/// The first filter of nearly the same size that `measure_if_sound` gives a row for.
pub(super) fn sound_neighbour(
    follow_ups: &mut FollowUps,
    mut measure_if_sound: impl FnMut(&mut FollowUps, Setup) -> Result<Option<Row>, Error>,
) -> Result<Option<Row>, Error> {
    let (n, capacity) = (follow_ups.cell.setup.held(), follow_ups.capacity());
    // A tiny filter has no near neighbours, and a vast one costs too much.
    if capacity < 100 || !follow_ups.can_afford(n) {
        return Ok(None);
    }
    // The larger steps are for filters that round their size.
    for step in [1, 2, 3 + capacity / 200, 5 + capacity / 50] {
        let setup = follow_ups.resized(n + n * step / capacity, capacity + step);
        if let Some(row) = measure_if_sound(follow_ups, setup)? {
            return Ok(Some(row));
        }
    }
    Ok(None)
}

/// A neighbour that is held to about the same rate, and has none of the excess.
pub(super) fn neighbour_without_excess(
    follow_ups: &mut FollowUps,
    at: &Row,
) -> Result<Option<Row>, Error> {
    let Some(reference) = held_to(at) else { return Ok(None) };
    sound_neighbour(follow_ups, |follow_ups, setup| {
        Ok(follow_ups.glance(setup, at.counted.fpr)?.filter(|other| {
            let is_alike = other.built.m.abs_diff(at.built.m) <= at.built.m / 10;
            let is_sound =
                held_to(other).is_some_and(|it| other.judged.fpr_low <= it * (1.0 + TOLERANCE));
            is_alike
                && is_sound
                && is_mended_in(at, other)
                && other.counted.fpr < reference + 0.25 * (at.counted.fpr - reference)
        }))
    })
}

/// Adds that the fault is gone in a `neighbour`, of which `there` is what was seen.
pub(super) fn at_some_sizes(finding: Finding, neighbour: &Row, there: &str) -> Finding {
    let keys = exact_count(capacity(neighbour));
    let bits = Some(neighbour.built.m).filter(|&m| m > 0);
    let bits = bits.map(|m| format!(" (m = {})", exact_count(m))).unwrap_or_default();
    let reason = match finding.reason.as_str() {
        "" => "it has a fault that depends on the size".into(),
        reason => format!("{reason}, a fault that depends on the size"),
    };
    Finding {
        reason,
        evidence: format!("{} Sized for {keys} keys{bits} it is sound: {there}.", finding.evidence),
        remedy: format!(
            "Size it for {keys} keys, where it is sound, until its code is mended. Look for arithmetic \
             that depends on m, such as a step that shares a factor with it."
        ),
        ..finding
    }
}
