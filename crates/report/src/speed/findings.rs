//! What the timings show. Only like is compared with like, and nothing is called fastest unless its
//! quartiles lie a tenth clear of the others'.

use bloomlab_results::{Mode, Operation, SpeedRow, Study, group_by};
use itertools::Itertools;

use super::{comparable, frontier, has_filter, memory, quartiles, size, subject};
use crate::format::{self, ratio};
use crate::group::{extent, highest, lowest, select};
use crate::prose;

/// Quartiles further apart than this share of the median mark a timing as unsteady.
const UNSTEADY_SPREAD: f64 = 0.2;

/// Steady timings have tight quartiles, yet the next run can differ by this factor.
const CLEAR: f64 = 1.1;

/// The length of key at which hashes are compared, or the nearest that was timed.
const USUAL_KEY_BYTES: f64 = 64.0;

/// One sentence, and the timing that it cites.
pub type Finding<'a> = (String, &'a SpeedRow);

/// At most five findings, the most useful first.
pub fn find<'a>(rows: &[&'a SpeedRow]) -> Vec<Finding<'a>> {
    let rows = select(rows, |row| row.ns_per_key > 0.0);
    let of = |studies: &[Option<Study>]| {
        select(&rows, |row| studies.contains(&row.study) && has_filter(row))
    };
    let sized = of(&[Some(Study::Size), None]);
    let found = [
        fastest_filter(&sized),
        batching(&sized),
        fastest_hash(&select(&rows, |row| !has_filter(row))),
        trade_off(&of(&[Some(Study::Frontier)])),
        threads(&of(&[Some(Study::Threads)])),
    ];
    found.into_iter().flatten().collect()
}

/// A timing with its whole setting, so that it can be quoted alone.
pub fn evidence(row: &SpeedRow) -> String {
    let hash = row.hash.as_ref().map(|hash| format!("{hash}, ")).unwrap_or_default();
    let setting = match has_filter(row) {
        true => format!("{hash}{} keys, {}{}", row.keys, size(row), prose::probes(row.k)),
        false => format!("{} keys", row.keys),
    };
    let unsteady = if row.spread > UNSTEADY_SPREAD { ", which is unsteady" } else { "" };
    format!(
        "{} ({setting}): a median of {} ns per key (quartiles {}{unsteady}) on {}.",
        subject(row),
        ratio(row.ns_per_key),
        quartiles(row),
        row.cpu
    )
}

fn task(row: &SpeedRow) -> String {
    let what = match row.operation {
        Operation::Insert => "insert a key",
        Operation::Hit => "look up a present key",
        Operation::Miss => "look up an absent key",
        Operation::Hash => "hash a key",
    };
    format!("{what}{}", if row.mode == Mode::Single { "" } else { " in a batch" })
}

/// Who is fastest among rows that did the same work, and by how much.
fn race<'a>(rows: &[&'a SpeedRow], place: String, work: String) -> Option<Finding<'a>> {
    let hashes_differ = group_by(rows, |row| subject(row))
        .iter()
        .any(|rows| !rows.iter().map(|row| &row.hash).all_equal());
    let name = |row: &SpeedRow| match &row.hash {
        Some(hash) if hashes_differ => format!("{} with {hash}", row.backend),
        _ => subject(row).to_owned(),
    };
    let best = lowest(rows, |row| row.ns_per_key)?;
    let others = select(rows, |row| name(row) != name(best));
    let close = select(&others, |row| row.ns_low <= best.ns_high * CLEAR);
    let standing = match (others.is_empty(), close.is_empty()) {
        (true, _) => format!("{} takes", name(best)),
        (_, true) => format!("{} is fastest, and takes", name(best)),
        _ => format!(
            "{} are too close to call, and take about",
            prose::list([best].into_iter().chain(close).map(name))
        ),
    };
    let slowest =
        highest(&others, |row| row.ns_per_key).filter(|row| row.ns_low > best.ns_high * CLEAR);
    let slowest = slowest.map(|row| format!("; {} takes {} ns", name(row), ratio(row.ns_per_key)));
    Some((
        format!(
            "{place}, {standing} {} ns to {work}{}.",
            ratio(best.ns_per_key),
            slowest.unwrap_or_default()
        ),
        best,
    ))
}

/// At the largest size, since a filter that fits the cache is fast whatever its layout.
fn fastest_filter<'a>(rows: &[&'a SpeedRow]) -> Option<Finding<'a>> {
    // Batches of absent keys are the work that filters are there for.
    let model = rows
        .iter()
        .max_by_key(|row| (row.operation == Operation::Miss, row.mode == Mode::Batch, row.n))?;
    let work = |row: &SpeedRow| (row.operation, row.mode, row.n, row.threads, row.keys.clone());
    let place = format!("At {} keys on {}", format::setting(model.n), model.cpu);
    race(&select(rows, |row| work(row) == work(model)), place, task(model))
}

fn fastest_hash<'a>(rows: &[&'a SpeedRow]) -> Option<Finding<'a>> {
    let length = lowest(rows, |row| (row.key_bytes / USUAL_KEY_BYTES).ln().abs())?.key_bytes;
    let place = format!("On keys of {} bytes", format::number(length));
    race(&select(rows, |row| row.key_bytes == length), place, "hash one".into())
}

/// For each setting that was timed both ways, the faster way's row and how much faster it is.
fn gains<'a>(
    rows: &[&'a SpeedRow],
    is_base: fn(&SpeedRow) -> bool,
    is_other: fn(&SpeedRow) -> bool,
    fixed: fn(&SpeedRow) -> usize,
) -> Vec<(f64, &'a SpeedRow)> {
    let alike = group_by(rows.iter().copied(), |row| {
        (&row.backend, &row.hash, &row.keys, row.n, row.m, row.k, row.operation, fixed(row))
    });
    let gain = |rows: &Vec<&'a SpeedRow>| {
        let (base, other) =
            (rows.iter().find(|row| is_base(row))?, rows.iter().rfind(|row| is_other(row))?);
        Some((base.ns_per_key / other.ns_per_key, *other))
    };
    alike.iter().filter_map(gain).sorted_by(|a, b| a.0.total_cmp(&b.0)).collect()
}

fn batching<'a>(rows: &[&'a SpeedRow]) -> Option<Finding<'a>> {
    let gains = gains(
        rows,
        |row| row.mode == Mode::Single,
        |row| row.mode == Mode::Batch,
        |row| row.threads,
    );
    let ends = extent(gains.iter().map(|it| it.0))?;
    let advice = if ends.0 > 1.0 { ", so pass keys in batches" } else { "" };
    let claim = format!(
        "One call for each key takes {} times as long as a batch{advice}.",
        format::range(ends, ratio)
    );
    Some((claim, gains.last()?.1))
}

fn threads<'a>(rows: &[&'a SpeedRow]) -> Option<Finding<'a>> {
    let gains = gains(rows, |row| row.threads == 1, |row| row.threads > 1, |row| row.mode as usize);
    let (range, row) =
        (format::range(extent(gains.iter().map(|it| it.0))?, ratio), gains.last()?.1);
    Some((
        format!("{} threads on one filter reach {range} times the speed of one.", row.threads),
        row,
    ))
}

fn trade_off<'a>(rows: &[&'a SpeedRow]) -> Option<Finding<'a>> {
    let best = frontier(&comparable(rows).into_iter().max_by_key(Vec::len)?);
    let steps = best.iter().map(|row| {
        let rate = format::rate(row.theory_fpr);
        format!("{} ({} ns for {rate}{})", row.backend, ratio(row.ns_per_key), prose::probes(row.k))
    });
    let row = *best.first()?;
    let claim = format!(
        "At {}, nothing timed is both faster and, by theory, more accurate than {}.",
        memory(row),
        prose::list(steps)
    );
    Some((claim, row))
}
