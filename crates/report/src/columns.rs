//! The columns of an accuracy report's table: what was tried, what came of it, and then the details.

use bloomlab_results::{Axis, Row, Verdict};
use itertools::{Either, Itertools};

use crate::document::Cell;
use crate::findings::{self, Outcome, refused_share};
use crate::table::{Column, exact, number};
use crate::{axes, format, rates};

pub fn for_rows(rows: &[Row]) -> Vec<Column<Row>> {
    // A setting goes in front only if it takes that to tell the rows apart.
    let telling = axes::telling(&rows.iter().collect_vec(), &axes::except(&[]));
    let (naming, implied): (Vec<_>, Vec<_>) = settings().partition_map(|(axis, column)| {
        if telling.contains(&axis) { Either::Left(column) } else { Either::Right(column) }
    });
    naming.into_iter().chain(deciding(rows)).chain(implied).chain(details(rows)).collect()
}

fn settings() -> impl Iterator<Item = (Axis, Column<Row>)> {
    let setting = Column::<Row>::setting;
    [
        (Axis::Backend, setting("Backend", |row| Some(Cell::text(&row.asked.backend)))),
        (Axis::Label, setting("Label", |row| row.asked.label.as_ref().map(Cell::text))),
        (Axis::Hash, setting("Hash", |row| row.asked.hash.as_ref().map(Cell::text))),
        (Axis::Keys, setting("Keys", |row| Some(Cell::text(&row.asked.keys)))),
        (
            Axis::KeyType,
            setting("Key type", |row| Some(Cell::text(row.asked.key_type.to_string()))),
        ),
        (
            Axis::Absent,
            setting("Absent keys", |row| Some(Cell::text(row.counted.absent?.to_string()))),
        ),
        (Axis::N, setting("n", |row| Some(exact(row.asked.n)))),
        (Axis::Capacity, setting("Sized for", |row| row.asked.capacity.map(exact))),
        (Axis::Delete, setting("Deleted", |row| row.asked.delete.map(exact))),
        (
            Axis::DeleteAbsent,
            setting("Non-members deleted", |row| row.asked.delete_absent.map(exact)),
        ),
        (
            Axis::BitsPerKey,
            setting("Bits per key", |row| {
                (row.built.m > 0).then(|| number(row.built.bits_per_key))
            }),
        ),
        (Axis::M, setting("m", |row| (row.built.m > 0).then(|| exact(row.built.m)))),
        (Axis::K, setting("k", |row| row.built.k.map(|k| exact(k.into())))),
    ]
    .into_iter()
}

fn deciding(rows: &[Row]) -> [Column<Row>; 9] {
    let targets = rates::style(rows.iter().filter_map(|row| row.asked.fpr));
    let measured = rates::style(rows.iter().map(rates::cited));
    [
        Column::outcome("Result", |row| {
            let class = match Outcome::of(row) {
                Outcome::Fine => "good",
                Outcome::Open => "open",
                Outcome::Patterned => "wary",
                _ => "bad",
            };
            Some(Cell { class: Some(class), ..Cell::text(findings::in_words(row)) })
        }),
        Column::styled("Measured", measured, |row, show| {
            Some(Cell::number(rates::cited(row), rates::measured(row, show)))
        }),
        Column::styled("Target", targets, |row: &Row, show| {
            row.asked.fpr.map(|p| Cell::number(p, rates::trimmed(&show(p))))
        }),
        Column::styled("95% interval", measured, |row: &Row, show| {
            let text = match row.counted.false_positives {
                0 => rates::measured(row, show),
                _ => format::span(row.judged.fpr_low, row.judged.fpr_high, show),
            };
            Some(Cell::number(row.judged.fpr_high, text))
        }),
        Column::rate("Members lost", rows, |row| Some(row.counted.fnr).filter(|&it| it > 0.0)),
        Column::rate("Keys refused", rows, |row| Some(refused_share(row)).filter(|&it| it > 0.0)),
        Column::outcome("Failed builds", |row| {
            Some(row.counted.failed_builds).filter(|&it| it > 0).map(exact)
        }),
        Column::rate("Share of traffic", rows, |row| row.counted.traffic_fpr),
        Column::outcome("Diagnosis", |row| Some(Cell::text(row.diagnosed.cause?.to_string()))),
    ]
}

fn details(rows: &[Row]) -> [Column<Row>; 9] {
    let outcome = Column::<Row>::outcome;
    [
        Column::rate("Theory", rows, |row| row.theory.rate()),
        outcome("Measured / theory", |row| {
            let text = format::multiple(row, row.theory.fpr)?;
            Some(Cell::number(rates::cited(row) / row.theory.fpr, text))
        }),
        // Uncoloured, since a row can match theory and still miss its target.
        outcome("Verdict", |row| {
            let scope = if row.judged.these_keys_only { " (these keys only)" } else { "" };
            Some(Cell::text(format!("{}{scope}", row.judged.verdict)))
        }),
        Column::rate("Lost in theory", rows, |row| row.theory.fnr),
        Column::rate("Textbook", rows, |row| row.theory.textbook_fpr),
        outcome("Trials", |row| Some(exact(row.counted.trials))),
        outcome("Queries", |row| Some(exact(row.counted.queries))),
        Column::rate("Estimate (fill only)", rows, fill_estimate),
        outcome("Queries needed", |row| {
            let needed = row.judged.queries_needed.filter(|n| n.is_finite())?;
            Some(Cell::number(needed, format!("{:.2e}", format::round_up(needed))))
        }),
    ]
}

/// The rate estimated from the bits set, where hits were too few to settle the verdict.
fn fill_estimate(row: &Row) -> Option<f64> {
    // With more hits, the measurement says more than an estimate that is blind to the queries.
    const FEW_HITS: u64 = 1000;
    let is_open = row.judged.verdict == Verdict::Inconclusive;
    row.judged.fill_fpr.filter(|&p| p > 0.0 && is_open && row.counted.false_positives < FEW_HITS)
}
