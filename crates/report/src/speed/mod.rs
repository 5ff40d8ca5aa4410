//! The report on timings.

mod charts;
mod findings;

use bloomlab_results::{Machine, Operation, Run, SpeedRow, group_by};
use itertools::Itertools;

use crate::document::{Cell, Span, led_by};
use crate::sections::Cited;
use crate::table::{self, Column};
use crate::{Error, File, draw, format, prose, sections};

/// The files of a speed report: `README.md`, `index.html`, and each chart as SVG and PNG.
pub fn render_speed(run: &Run, rows: &[SpeedRow]) -> Result<Vec<File>, Error> {
    let machine = sections::machine(run).cloned().unwrap_or_default();
    let timings: Vec<&SpeedRow> = rows.iter().collect();
    let figures = draw::figures(charts::for_rows(rows, &machine), &sections::stamp(run))?;
    let (answer, found) = (speed_conclusion(run, rows), findings::find(&timings));
    let cited = found.iter().map(|(claim, row)| Cited {
        claim: claim.clone(),
        support: format!("Timed: {}", findings::evidence(row)),
        index: rows.element_offset(row).unwrap_or(0),
    });
    let (mut page, figures) = sections::opening(run, &answer, figures, &cited.collect_vec());
    let evidence = found.first().map(|(_, row)| findings::evidence(row));
    page.section("Cite this", sections::citation(run, &answer, evidence));
    page.section("More charts", figures);
    let about = |row: &SpeedRow| (findings::evidence(row), false);
    page.section("Results", table::results(rows, &columns(rows), about, sections::source(run)));
    sections::closing(&mut page, run, method(&machine));
    Ok(page.into_files())
}

/// What the timings come to, in one to three plain sentences.
pub fn speed_conclusion(_run: &Run, rows: &[SpeedRow]) -> String {
    match findings::find(&rows.iter().collect_vec()) {
        found if found.is_empty() => "Nothing was timed.".into(),
        found => found.iter().take(3).map(|(claim, _)| claim).join(" "),
    }
}

fn columns(rows: &[SpeedRow]) -> Vec<Column<SpeedRow>> {
    let (setting, outcome) = (Column::<SpeedRow>::setting, Column::<SpeedRow>::outcome);
    vec![
        setting("Study", |row| row.study.map(|study| Cell::text(study.to_string()))),
        setting("Backend", |row| has_filter(row).then(|| Cell::text(&row.backend))),
        setting("Hash", |row| row.hash.as_ref().map(Cell::text)),
        setting("Keys", |row| Some(Cell::text(&row.keys))),
        setting("Key bytes", |row| {
            Some(Cell::number(row.key_bytes, format::number(row.key_bytes)))
        }),
        setting("n", |row| has_filter(row).then(|| table::exact(row.n))),
        setting("Size", |row| has_filter(row).then(|| Cell::number(row.m as f64, size(row)))),
        setting("k", |row| row.k.filter(|_| has_filter(row)).map(|k| table::exact(k.into()))),
        setting("Operation", |row| Some(Cell::text(row.operation.to_string()))),
        setting("Mode", |row| Some(Cell::text(row.mode.to_string()))),
        setting("Threads", |row| Some(table::exact(row.threads as u64))),
        outcome("ns per key", |row| Some(table::number(row.ns_per_key))),
        outcome("Quartiles", |row| Some(Cell::number(row.spread, quartiles(row)))),
        Column::rate("Rate in theory", rows, |row| has_filter(row).then_some(row.theory_fpr)),
        setting("Repeats", |row| Some(table::exact(row.repeats.into()))),
    ]
}

fn method(machine: &Machine) -> Vec<Vec<Span>> {
    let caches = match machine.caches.is_empty() {
        true => "unknown".into(),
        false => prose::list(caches(machine).map(|(_, name)| name)),
    };
    vec![
        led_by(
            "Machine.",
            format!(
                "{}, {}, SIMD level {}, huge pages: {}. Data caches: {caches}. The timings hold for this machine only.",
                machine.cpu,
                prose::counted(machine.cores, "core"),
                machine.simd,
                machine.pages
            ),
        ),
        led_by(
            "Timing.",
            "Each figure is the median of the repeats, with hashing and without key generation. \
            The quartiles show how much the repeats varied; they are not a confidence interval.",
        ),
        led_by(
            "Operations.",
            "An insert adds a member, a hit looks one up, and a miss looks up a key that is not a member.",
        ),
        led_by(
            "Modes.",
            "Single makes one call for each key. Batch makes one call for many keys and answers \
            for each. Count returns only a total.",
        ),
        led_by(
            "Rates.",
            "They come from each layout's formula. This report does not measure them.",
        ),
    ]
}

/// Each cache's size in bytes, and its name with that size.
fn caches(machine: &Machine) -> impl Iterator<Item = (u64, String)> {
    (1..)
        .zip(&machine.caches)
        .map(|(level, &bytes)| (bytes, format!("L{level} {}", format::bytes(bytes))))
}

fn has_filter(row: &SpeedRow) -> bool {
    row.operation != Operation::Hash
}

fn size(row: &SpeedRow) -> String {
    format::bytes(row.m.div_ceil(8))
}

fn quartiles(row: &SpeedRow) -> String {
    format::span(row.ns_low, row.ns_high, format::ratio)
}

/// What was timed: the backend, or the hash if there was no filter.
fn subject(row: &SpeedRow) -> &str {
    row.hash.as_deref().filter(|_| !has_filter(row)).unwrap_or(&row.backend)
}

/// The rows that no other beats in both time and rate, fastest first.
fn frontier<'a>(rows: &[&'a SpeedRow]) -> Vec<&'a SpeedRow> {
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| {
        a.ns_per_key.total_cmp(&b.ns_per_key).then(a.theory_fpr.total_cmp(&b.theory_fpr))
    });
    let mut lowest = f64::INFINITY;
    rows.retain(|row| {
        let improves = row.theory_fpr < lowest;
        lowest = lowest.min(row.theory_fpr);
        improves
    });
    rows
}

/// The mode and the operation, as in "batch miss".
fn work(row: &SpeedRow) -> String {
    format!("{} {}", row.mode, row.operation)
}

fn bits_per_key(row: &SpeedRow) -> f64 {
    row.m as f64 / row.n as f64
}

/// The number of keys and the memory for each.
fn memory(row: &SpeedRow) -> String {
    format!("n = {}, {} bits per key", format::setting(row.n), format::number(bits_per_key(row)))
}

/// The groups of rows that did the same work in the same memory, give or take rounding.
fn comparable<'a>(rows: &[&'a SpeedRow]) -> Vec<Vec<&'a SpeedRow>> {
    const ROUNDING: f64 = 1.03;
    let mut groups = Vec::new();
    for mut alike in
        group_by(rows.iter().copied(), |row| (row.n, row.operation, row.mode, row.threads))
    {
        alike.sort_by_key(|row| row.m);
        let mut rest = &alike[..];
        while let Some(first) = rest.first() {
            let length = rest.partition_point(|row| row.m as f64 <= first.m as f64 * ROUNDING);
            groups.push(rest[..length].to_vec());
            rest = &rest[length..];
        }
    }
    groups
}
