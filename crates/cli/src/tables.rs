//! Rows as tables for a terminal: plain text, at most 100 columns wide.

use bloomlab_harness::{Candidate, Estimate};
use bloomlab_report::format::{bytes, count, interval, measured, rate, ratio};
use bloomlab_results::{Row, SpeedRow, TargetMet, record};
use comfy_table::{ColumnConstraint, ContentArrangement, Table, presets};

use crate::output::printable;

const WIDTH: u16 = 100;

/// A heading, and the text of a row under it. A column with no text is left out.
pub type Column<'a, R> = (&'a str, &'a dyn Fn(&R) -> String);

/// `settings` that are the same in every row go on one line above the table, to save width.
pub fn table<R>(rows: &[R], settings: &[Column<R>], results: &[Column<R>]) -> String {
    let texts = |&(heading, text): &Column<R>| {
        (heading.to_owned(), rows.iter().map(|row| printable(&text(row))).collect::<Vec<_>>())
    };
    let has_text = |(_, cells): &(String, Vec<String>)| cells.iter().any(|cell| !cell.is_empty());
    let (shared, mut columns): (Vec<_>, Vec<_>) = settings
        .iter()
        .map(texts)
        .filter(has_text)
        .partition(|(_, cells)| cells.iter().all(|cell| *cell == cells[0]));
    columns.extend(results.iter().map(texts).filter(has_text));

    let shared: Vec<String> =
        shared.iter().map(|(heading, cells)| format!("{heading} {}", cells[0])).collect();
    let mut table = plain_table();
    table.set_header(columns.iter().map(|(heading, _)| heading));
    table.add_rows((0..rows.len()).map(|row| columns.iter().map(move |(_, cells)| &cells[row])));
    for (column, (_, cells)) in table.column_iter_mut().zip(&columns) {
        // A number or a name broken over two lines misleads, so prose gives way first.
        if columns.len() <= 9 && cells.iter().all(|cell| cell.len() <= 8) {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    (if shared.is_empty() { String::new() } else { paragraph(&shared.join(", ")) + "\n" })
        + &text_of(table)
}

/// Text wrapped to the tables' width.
pub fn paragraph(text: &str) -> String {
    let mut table = plain_table();
    table.add_row([printable(text)]);
    text_of(table)
}

fn plain_table() -> Table {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(WIDTH);
    table
}

fn text_of(mut table: Table) -> String {
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt() + "\n"
}

fn optional<T>(value: Option<T>, text: impl Fn(T) -> String) -> String {
    value.map(text).unwrap_or_default()
}

/// Names a cell in a sentence.
pub fn cell_name(row: &Row) -> String {
    let hash = optional(row.hash.as_ref(), |hash| format!(" with {hash}"));
    format!("{}{hash} on {}, n = {}, m = {}, k = {}", row.backend, row.keys, row.n, row.m, row.k)
}

pub fn accuracy(rows: &[Row]) -> String {
    let verdict = |row: &Row| {
        let target = match row.target_met {
            Some(TargetMet::No) => ", misses target",
            Some(TargetMet::Unknown) => ", target unknown",
            _ => "",
        };
        let lost = if row.false_negatives > 0 {
            format!(", lost {}", rate(row.fnr))
        } else {
            String::new()
        };
        format!("{}{lost}{target}", row.verdict.name())
    };
    let mut text = table::<Row>(
        rows,
        &[
            ("backend", &|row| row.backend.clone()),
            ("hash", &|row| {
                optional(row.hash.clone().filter(|_| varies_by_hash(rows)), |hash| hash)
            }),
            ("keys", &|row| row.keys.clone()),
            ("n", &|row| count(row.n)),
            ("bits/key", &|row| format!("{:.2}", row.bits_per_key)),
            ("k", &|row| row.k.to_string()),
            ("target", &|row| optional(row.target_fpr, rate)),
            ("deleted", &|row| optional(row.deleted, count)),
        ],
        &[
            ("measured", &measured),
            ("95% interval", &interval),
            ("theory", &|row| rate(row.theory_fpr)),
            ("ratio", &|row| optional(row.ratio.filter(|_| row.false_positives > 0), ratio)),
            ("verdict", &verdict),
        ],
    );
    if let [row] = rows {
        let counts = [row.false_positives, row.queries, row.trials, row.m].map(count);
        text += &format!(
            "\nFalse positives: {} in {} queries. Trials: {}. m: {} bits.\n",
            counts[0], counts[1], counts[2], counts[3]
        );
    }
    if rows.iter().any(|row| row.these_keys_only) {
        text += "\nWith fixed keys and no hash seed there is one trial, and its verdict covers those keys only.\n";
    }
    if let Some(needed) = rows.iter().filter_map(|row| row.queries_needed).reduce(f64::max) {
        text += &format!(
            "\nA verdict on every cell would take about {needed:.0e} queries: raise --budget, or give more probes.\n"
        );
    }
    for (row, diagnosis) in rows.iter().filter_map(|row| Some((row, row.diagnosis?))) {
        text += &format!("\n{}", paragraph(&format!("{}: {}", cell_name(row), diagnosis.name())));
        text.extend(
            [&row.evidence, &row.remedy].into_iter().flatten().map(|sentence| paragraph(sentence)),
        );
    }
    text
}

/// Whether the hash says something that the backend does not: it is shared, or it is an axis.
fn varies_by_hash(rows: &[Row]) -> bool {
    rows.iter().all(|row| row.hash == rows[0].hash)
        || rows
            .windows(2)
            .any(|pair| pair[0].backend == pair[1].backend && pair[0].hash != pair[1].hash)
}

pub fn speed(rows: &[SpeedRow]) -> String {
    let name =
        |row: &SpeedRow, column: &str| record(row)[column].as_str().unwrap_or_default().to_owned();
    table::<SpeedRow>(
        rows,
        &[
            ("CPU", &|row| row.cpu.clone()),
            ("SIMD", &|row| row.simd.clone()),
            ("huge pages", &|row| row.pages.clone()),
            ("backend", &|row| row.backend.clone()),
            ("hash", &|row| row.hash.clone().unwrap_or_default()),
            ("keys", &|row| row.keys.clone()),
            ("n", &|row| count(row.n)),
            ("size", &|row| bytes(row.m / 8)),
            ("k", &|row| row.k.to_string()),
        ],
        &[
            ("operation", &|row| name(row, "operation")),
            ("mode", &|row| name(row, "mode")),
            ("ns/key", &|row| format!("{:.2}", row.ns_per_key)),
            ("spread", &|row| format!("{:.0}%", 100.0 * row.spread)),
        ],
    )
}

pub fn advice(candidates: &[Candidate]) -> String {
    let backend: Column<Candidate> = ("backend", &|found| found.row.backend.clone());
    let asked = |found: &Candidate| {
        optional(found.ask_fpr, |rate| format!("fpr {rate}"))
            + &optional(found.ask_bits_per_key, |bits| format!("{bits} bits/key"))
    };
    let sizes = table::<Candidate>(
        candidates,
        &[
            ("hash", &|found| found.row.hash.clone().unwrap_or_default()),
            ("keys", &|found| found.row.keys.clone()),
            ("n", &|found| count(found.row.n)),
        ],
        &[
            backend,
            ("ask for", &asked),
            ("memory", &|found| bytes(found.bytes)),
            ("m", &|found| found.row.m.to_string()),
            ("k", &|found| found.row.k.to_string()),
            ("exact", &|found| rate(found.row.theory_fpr)),
            ("measured", &|found| measured(&found.row)),
            ("ns/lookup", &|found| {
                format!("{:.1}{}", found.ns_per_key, if found.fastest { " fastest" } else { "" })
            }),
        ],
    );
    let in_use = table::<Candidate>(
        candidates,
        &[],
        &[
            backend,
            ("expected", &|found| rate(found.expected_fpr)),
            ("at twice n", &|found| optional(found.fpr_at_twice_n, rate)),
            ("target lost at n", &|found| optional(found.target_lost_at_n, count)),
            ("dropped in de-dup", &|found| optional(found.dropped_while_filling, count)),
            ("to database/s", &|found| {
                optional(found.false_positives_per_second, |lookups| format!("{lookups:.1}"))
            }),
        ],
    );
    format!("{sizes}\n{in_use}")
}

pub fn estimates(estimates: &[Estimate]) -> String {
    table::<Estimate>(
        estimates,
        &[],
        &[
            ("experiment", &|plan| plan.experiment.clone()),
            ("cells", &|plan| count(plan.cells as u64)),
            ("queries", &|plan| format!("{:.1e} to {:.1e}", plan.min_queries, plan.max_queries)),
            ("memory", &|plan| bytes(plan.memory_bytes)),
            ("estimated time", &|plan| {
                format!("{:.1} to {:.1} s", plan.min_seconds, plan.max_seconds)
            }),
        ],
    )
}
