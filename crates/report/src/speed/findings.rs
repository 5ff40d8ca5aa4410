//! What the timings show. Only like is compared with like, and medians are called medians.

use bloomlab_results::{Machine, Mode, Operation, SpeedRow, Study, group_by};

use super::{comparable, frontier, has_filter, memory, quartiles, size, subject, work};
use crate::findings::Conclusions;
use crate::format::{self, ratio};
use crate::group::{extent, highest, lowest, select};
use crate::prose::{self, counted, share};

/// Quartiles further apart than this share of the median mark a timing as unsteady.
const UNSTEADY_SPREAD: f64 = 0.2;

pub fn conclude(rows: &[&SpeedRow], machine: &Machine) -> Conclusions {
    let mut out = Conclusions::default();
    let study = |study| select(rows, |row| row.study == study && row.ns_per_key > 0.0);
    for grid in [study(Some(Study::Size)), study(None)] {
        fastest_filters(&grid, machine, &mut out);
        batching(&grid, &mut out);
    }
    hash_cost(&select(rows, |row| !has_filter(row)), &mut out);
    threads(&study(Some(Study::Threads)), &mut out);
    trade_off(&study(Some(Study::Frontier)), &mut out);
    let unsteady = select(rows, |row| row.spread > UNSTEADY_SPREAD).len();
    if unsteady > 0 {
        out.find(
            format!("The repeats were unsteady in {}.", share(unsteady, rows.len(), "timing")),
            format!(
                "There the quartiles are more than {} of the median apart.",
                format::round_rate(UNSTEADY_SPREAD)
            ),
        );
    }
    if rows.is_empty() {
        out.find("Nothing was timed.", "There is nothing to conclude.");
    }
    out
}

fn timing(row: &SpeedRow) -> String {
    format!("{} ns per key (quartiles {})", ratio(row.ns_per_key), quartiles(row))
}

/// The backend with the settings that its time depends on.
fn filter(row: &SpeedRow) -> String {
    let hash = row.hash.as_ref().map(|hash| format!("{hash}, ")).unwrap_or_default();
    format!("{} ({hash}{} keys, {}{})", row.backend, row.keys, size(row), prose::probes(row.k))
}

/// The groups at the low and the high end of `measure`, or the only one.
fn both_ends<'a>(rows: &[&'a SpeedRow], measure: fn(&SpeedRow) -> f64) -> Vec<Vec<&'a SpeedRow>> {
    let Some((low, high)) = extent(rows.iter().map(|row| measure(row))) else {
        return Vec::new();
    };
    let ends = if low == high { vec![low] } else { vec![low, high] };
    ends.into_iter().map(|end| select(rows, |row| measure(row) == end)).collect()
}

/// The fastest row, and a sentence on how it stands among the others.
fn ranking<'a>(
    rows: &[&'a SpeedRow],
    name: fn(&SpeedRow) -> String,
) -> Option<(&'a SpeedRow, String)> {
    let best = lowest(rows, |row| row.ns_per_key)?;
    let slowest = highest(rows, |row| row.ns_per_key)?;
    let mut text = format!("{} takes {}.", name(best), timing(best));
    let close = select(rows, |row| !std::ptr::eq(row, best) && row.ns_low <= best.ns_high);
    if !close.is_empty() {
        text += &format!(
            " Too close to call, with overlapping quartiles: {}.",
            prose::list(close.into_iter().map(name))
        );
    }
    if slowest.ns_low > best.ns_high {
        text += &format!(" The slowest, {}, takes {}.", name(slowest), timing(slowest));
    }
    Some((best, text))
}

fn fastest_filters(rows: &[&SpeedRow], machine: &Machine, out: &mut Conclusions) {
    // Batch misses are the work that filters are there for.
    let rows = select(rows, has_filter);
    let preference = |row: &SpeedRow| {
        f64::from(
            2 * u8::from(row.operation == Operation::Miss) + u8::from(row.mode == Mode::Batch),
        )
    };
    let Some(model) = highest(&rows, preference) else {
        return;
    };
    let alike = select(&rows, |row| {
        work(row) == work(model) && row.keys == model.keys && row.threads == model.threads
    });
    for group in both_ends(&alike, |row| row.n as f64) {
        let Some((best, text)) = ranking(&group, filter) else {
            continue;
        };
        let (n, work) = (format::setting(best.n), work(best));
        let claim = match group.len() {
            1 => format!(
                "At n = {n}, a {work} in {} takes {} ns.",
                best.backend,
                ratio(best.ns_per_key)
            ),
            _ => format!("At n = {n}, {} has the lowest median time for a {work}.", best.backend),
        };
        out.find(claim, format!("On {}, {text}", machine.cpu));
    }
}

fn batching(rows: &[&SpeedRow], out: &mut Conclusions) {
    let cells = group_by(rows.iter().copied(), |row| {
        (&row.backend, &row.hash, &row.keys, row.n, row.m, row.k, row.operation, row.threads)
    });
    let gains: Vec<f64> = cells
        .iter()
        .filter_map(|cell| {
            let time = |mode| cell.iter().find(|row| row.mode == mode).map(|row| row.ns_per_key);
            Some(time(Mode::Single)? / time(Mode::Batch)?)
        })
        .collect();
    if let Some(ends) = extent(gains.iter().copied()) {
        let range = format::range(ends, ratio);
        out.find(
            format!("Single calls take {range} times as long per key as batches."),
            format!(
                "This compares the medians of {} timed both ways.",
                counted(gains.len(), "case")
            ),
        );
    }
}

fn hash_cost(rows: &[&SpeedRow], out: &mut Conclusions) {
    for group in both_ends(rows, |row| row.key_bytes) {
        if let Some((best, text)) =
            ranking(&group, |row| format!("{} on {} keys", subject(row), row.keys))
        {
            let length = format::number(best.key_bytes);
            out.find(
                format!(
                    "On keys of {length} bytes, {} has the lowest median time of the hashes timed.",
                    subject(best)
                ),
                text,
            );
        }
    }
}

fn threads(rows: &[&SpeedRow], out: &mut Conclusions) {
    let lines = group_by(rows.iter().copied(), |row| (filter(row), row.n, row.operation, row.mode));
    let gains: Vec<_> = lines
        .iter()
        .filter_map(|line| {
            let one = line.iter().find(|row| row.threads == 1)?;
            let most = highest(line, |row| row.threads as f64).filter(|row| row.threads > 1)?;
            Some((most, one.ns_per_key / most.ns_per_key))
        })
        .collect();
    for group in group_by(gains, |(row, _)| row.threads).iter().take(3) {
        let cases = group.iter().map(|(row, gain)| {
            format!("{} for a {} in {} of {}", ratio(*gain), work(row), row.backend, size(row))
        });
        let best = group.iter().map(|&(_, gain)| gain).fold(0.0, f64::max);
        out.find(
            format!(
                "{} threads reach up to {} times the throughput of one.",
                group[0].0.threads,
                ratio(best)
            ),
            format!("By the medians, the factor is {}.", prose::list(cases)),
        );
    }
}

fn trade_off(rows: &[&SpeedRow], out: &mut Conclusions) {
    for group in comparable(rows).iter().take(3) {
        let best = frontier(group);
        let steps = best.iter().map(|row| {
            format!(
                "{}{} ({} ns, {})",
                row.backend,
                prose::probes(row.k),
                ratio(row.ns_per_key),
                format::rate(row.theory_fpr)
            )
        });
        out.find(
            format!("The frontier of speed against rate holds {}.", prose::list(best.iter().map(|row| &row.backend))),
            format!(
                "For a {} at {}, no other filter timed has both a lower median time and a lower rate in theory than {}.",
                work(group[0]), memory(group[0]), prose::list(steps)
            ),
        );
    }
}
