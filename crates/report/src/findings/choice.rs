//! Comparisons among real alternatives: filters of one system, or of none, that do the same job.
//!
//! A filter is named only if it is sound, and no alternative beats it on both memory and rate.

use std::cmp::Reverse;

use bloomlab_results::{Axis, Changes, Row, TOLERANCE, TargetMet, Verdict, group_by};
use itertools::Itertools;

use super::outcome::{Outcome, gap, goal, is_fine};
use super::{Finding, Study};
use crate::axes::{self, SIZES};
use crate::format::{self, memory, number, round_rate};
use crate::group::{extent, lowest, select};
use crate::prose;

/// Sizes within this factor differ only by rounding.
const SAME_MEMORY: f64 = 1.02;

/// The rate that most people ask for. The comparison nearest to it is the one reported.
const USUAL_RATE: f64 = 0.01;

/// The rate to compare by, which owes nothing to luck: theory's if that holds, or the most it can be.
pub fn rate(row: &Row) -> f64 {
    if row.judged.verdict == Verdict::Matches { row.theory.fpr } else { row.judged.fpr_high }
}

fn bits(row: &Row) -> f64 {
    row.built.m as f64
}

/// What the row's filter allows once it is built.
pub fn changes(study: &Study, row: &Row) -> Changes {
    study.backend(row).map(|note| note.changes).unwrap_or_default()
}

/// The rows that kept their keys and owe nothing to a pattern, in groups of alternatives.
pub fn alternatives<'a>(study: &Study<'a>) -> Vec<Vec<&'a Row>> {
    let usable = |row: &Row| {
        !matches!(Outcome::of(row), Outcome::Lost | Outcome::Refused | Outcome::Patterned)
    };
    group_by(select(&study.rows, usable), |row| job(study, row))
}

/// Nobody swaps RocksDB for Spark to get a better filter, so the system is part of the job.
fn job<'a>(study: &Study<'a>, row: &'a Row) -> impl Eq + std::hash::Hash + use<'a> {
    use Axis::*;
    let key_type = study.telling.contains(&KeyType).then_some(row.asked.key_type);
    (
        study.system(row),
        key_type,
        axes::values(row, &[Keys, Absent, N, Capacity, Delete, DeleteAbsent]),
    )
}

/// The candidates with the lowest score, give or take `tie`, that no rival beats on both counts.
fn best<'a>(
    study: &Study,
    candidates: &[&'a Row],
    rivals: &[&Row],
    score: fn(&Row) -> f64,
    tie: f64,
) -> Vec<&'a Row> {
    let least = lowest(candidates, score).map_or(0.0, score);
    let mut tied = select(candidates, |row| score(row) <= least * tie);
    // Among equals, a wide hash that is built to mix comes first, and then a cheap one.
    let merit = |row: &Row| {
        let cost = study.hash(row).and_then(|hash| hash.cost.as_ref()?.text_ns);
        [f64::from(study.doubts_hash(row)), rate(row) * bits(row), cost.unwrap_or(f64::MAX)]
            .map(f64::to_bits)
    };
    tied.sort_by_cached_key(|row| merit(row));
    let is_beaten = |row: &Row| {
        let beats = |rival: &&Row| {
            bits(rival) <= bits(row) * SAME_MEMORY && rate(rival) * (1.0 + TOLERANCE) < rate(row)
        };
        rivals.iter().any(beats)
    };
    tied.into_iter().take(prose::LONGEST_LIST * 4).filter(|row| !is_beaten(row)).collect()
}

/// Advice to use the smallest alternative that gives what a failing row should have.
pub fn instead_of(study: &Study, failing: &Row) -> Option<String> {
    let need = changes(study, failing).min(Changes::Inserts);
    let rivals =
        alternatives(study).into_iter().find(|rows| job(study, rows[0]) == job(study, failing))?;
    let rivals = select(&rivals, |row| match study.tries_hashes {
        true => {
            row.asked.backend == failing.asked.backend && row.asked.size() == failing.asked.size()
        }
        false => changes(study, row) >= need,
    });
    let is_kept =
        failing.judged.target_met == Some(TargetMet::Yes) && Outcome::of(failing) == Outcome::Worse;
    let wanted = if is_kept { failing.counted.fpr } else { goal(failing) };
    let serving = select(&rivals, |row| {
        is_fine(row)
            && study.is_sound(row)
            && study.subject(row) != study.subject(failing)
            && rate(row) <= wanted * (1.0 + TOLERANCE)
    });
    let row = *best(study, &serving, &rivals, bits, SAME_MEMORY).first()?;

    let size = match (bits(row) / bits(failing)).ln().abs() < SAME_MEMORY.ln() {
        true => "the same memory".into(),
        false => memory(row),
    };
    let k = row.asked.k.filter(|&k| failing.asked.k.is_some_and(|other| other != k));
    let k = k.map(|k| format!(" with k = {k}")).unwrap_or_default();
    let (result, assuming) = match failing.asked.fpr {
        Some(target) => (format!("keeps {}", round_rate(target)), String::new()),
        None => (format!("gives {}", study.rate(row)), study.assuming(&[row])),
    };
    let but =
        if changes(study, row) < changes(study, failing) { " if you need no deletes" } else { "" };
    Some(format!(
        "Use {}{k} instead{but}: there it {result} in {size}{assuming}.",
        study.subject(row)
    ))
}

/// For each need, the winner of the most telling comparison at one size; and how much is at stake.
pub fn find<'a>(study: &Study<'a>) -> (Vec<Finding<'a>>, f64) {
    let jobs = alternatives(study);
    let sizes = |job| std::iter::zip(axes::split(job, &SIZES), std::iter::repeat(job));
    let appeal = |(rows, _): &(Vec<&Row>, _)| {
        let typical = rows[0].asked.fpr.or(lowest(rows, rate).map(rate)).unwrap_or(1.0);
        let distance = ((typical / USUAL_RATE).ln().abs() * 10.0) as u64;
        let is_contest = rows.len() > 1 && rows[0].asked.size().is_some();
        (is_contest, study.is_usual(rows[0]), Reverse(distance), rows[0].asked.n)
    };
    let Some((mut rows, job)) =
        jobs.iter().flat_map(|job| sizes(job)).min_by_key(|it| Reverse(appeal(it)))
    else {
        return (Vec::new(), 0.0);
    };
    let at_stake =
        extent(rows.iter().map(|row| rate(row))).map_or(0.0, |(low, high)| gap(high, low));
    // A filter with one size for each n enters wherever it qualifies.
    let (target, room) = (rows[0].asked.fpr, bits(rows[0]) * SAME_MEMORY);
    let fits = |row: &Row| target.map_or(bits(row) <= room, |target| rate(row) <= target);
    rows.extend(select(job, |row| row.asked.size().is_none() && fits(row)));

    let run = |need: Changes, purpose| {
        let able = |rows| select(rows, |row| changes(study, row) >= need);
        contest(study, &able(&rows), &able(job), target, purpose)
    };
    let needs = [
        (Changes::Inserts, " for inserts"),
        (Changes::Deletes, " for deletes"),
        (Changes::None, " for a set that never changes"),
    ];
    let found = needs.into_iter().filter_map(|(need, purpose)| run(need, purpose)).collect_vec();
    let found = found.into_iter().unique_by(|it| std::ptr::from_ref(it.row)).collect_vec();
    (if found.len() > 1 { found } else { run(Changes::None, "").into_iter().collect() }, at_stake)
}

/// Who needs the least memory for a target, or else has the lowest rate for the memory.
fn contest<'a>(
    study: &Study<'a>,
    rows: &[&'a Row],
    rivals: &[&Row],
    target: Option<f64>,
    purpose: &str,
) -> Option<Finding<'a>> {
    let (score, tie): (fn(&Row) -> f64, _) =
        if target.is_some() { (bits, SAME_MEMORY) } else { (rate, 1.0 + TOLERANCE) };
    let meeting = select(rows, |row| Outcome::of(row) != Outcome::Missed);
    let filters = group_by(meeting, |row| study.filter(row));
    let mut entrants = filters.iter().filter_map(|rows| lowest(rows, score)).collect_vec();
    entrants.sort_by(|a, b| score(a).total_cmp(&score(b)));
    let winners = best(
        study,
        &select(&entrants, |row| is_fine(row) && study.is_sound(row)),
        rivals,
        score,
        tie,
    );
    let row = *winners.first()?;
    let behind = select(&entrants, |other| {
        score(other) > score(row) * tie && Outcome::of(other) != Outcome::Open
    });
    let k = prose::probes(row.built.k.filter(|_| axes::varies(Axis::K, rows)));
    if behind.is_empty() && k.is_empty() && purpose.is_empty() {
        return None;
    }

    let against = |other: &&Row| {
        let (name, measured) = (study.filter(other), format::measured(other));
        match format::multiple(other, rate(row)) {
            _ if target.is_some() => format!("{name} needs {}", number(other.built.bits_per_key)),
            Some(factor) if bits(other) < bits(row) * SAME_MEMORY => {
                format!("{name} gives {factor} times as many")
            }
            _ => format!("{name} gives {measured} in {}", memory(other)),
        }
    };
    let ends = [behind.first(), behind.last().filter(|_| purpose.is_empty())];
    let named = ends.into_iter().flatten().copied().collect_vec();
    let rest = named.iter().map(|other| format!("; {}", against(other))).unique().join("");
    let is_first = score(row) <= score(entrants[0]) * tie;
    let purpose = format!("{}{purpose}", if is_first { "" } else { " that passes" });
    let names = winners.iter().take(2).map(|row| study.filter(row)).join(" or ");
    let (each, measured) = (number(row.built.bits_per_key), study.rate(row));
    let claim = match target {
        Some(target) => format!(
            "At {}, {names} is the smallest{purpose}, with {each} bits per key for {measured}",
            round_rate(target)
        ),
        None => format!(
            "In {} ({each} bits per key{k}), {names} is the most accurate{purpose}, with {measured}",
            memory(row)
        ),
    };
    let bound = format!(
        "No filter can give that rate with under {} bits per key.",
        number(-rate(row).log2())
    );
    let field = format!("In order, {}.", prose::list(behind.iter().map(against)));
    let detail =
        [(behind.len() > named.len()).then_some(field), (rate(row) > 0.0).then_some(bound)];
    let assuming = study.assuming(&[&[row], &behind[..]].concat());
    Some(Finding {
        claim: format!("{claim}{rest}{}{assuming}.", other_winners(study, row, rivals)),
        detail: detail.into_iter().flatten().reduce(|a, b| format!("{a} {b}")),
        advice: None,
        row,
    })
}

/// "; at 0.1%, cuckoo is smaller": the other targets at which the winner of one is beaten.
fn other_winners(study: &Study, winner: &Row, rivals: &[&Row]) -> String {
    let sound =
        select(rivals, |row| row.asked.fpr.is_some() && is_fine(row) && study.is_sound(row));
    let beaten = axes::split(&sound, &[Axis::Fpr]).into_iter().filter_map(|rows| {
        let own = rows.iter().find(|row| study.filter(row) == study.filter(winner))?;
        let least = lowest(&rows, bits).filter(|row| bits(row) * SAME_MEMORY < bits(own))?;
        best(study, &[least], &rows, bits, 1.0).pop()
    });
    let clause = |rows: &Vec<&Row>| {
        let targets = prose::list(rows.iter().map(|row| round_rate(goal(row))));
        format!("; at {targets}, {} is smaller", study.filter(rows[0]))
    };
    group_by(beaten, |row| study.filter(row)).iter().take(2).map(clause).collect()
}
