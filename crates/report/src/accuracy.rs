//! The report on false-positive rates.

use bloomlab_results::{Row, Run, TOLERANCE};

use crate::document::{Block, Cell, Span, led_by};
use crate::findings::{self, fails};
use crate::table::{self, Column};
use crate::{Error, File, chart, draw, format, prose, sections};

/// The files of an accuracy report: `README.md`, `index.html`, and each chart as SVG and PNG.
///
/// Any rows will do, including none. Long tables and crowded charts are cut, and say so.
pub fn render(run: &Run, rows: &[Row]) -> Result<Vec<File>, Error> {
    let cells: Vec<&Row> = rows.iter().collect();
    let mut page = sections::opening(run, findings::conclude(run, &cells));
    page.section(
        "Diagnoses",
        Block::list(
            findings::diagnoses(&cells).iter().map(|found| led_by(&found.claim, &found.support)),
        ),
    );
    page.section(
        "Charts",
        draw::figures(chart::for_rows(&run.experiment, &cells), &sections::stamp(run))?,
    );
    let notable = |row: &Row| fails(row) || findings::misses_target(row);
    page.section("Results", table::results(rows, &columns(), notable));
    sections::closing(&mut page, run, method(run, rows));
    page.blocks.push(Block::Paragraph(vec![
        Span::Code("bloomlab verify DIR"),
        Span::Text(" measures the report in DIR again and compares the results.".into()),
    ]));
    Ok(page.into_files())
}

fn columns() -> Vec<Column<Row>> {
    let (setting, outcome) = (Column::<Row>::setting, Column::<Row>::outcome);
    vec![
        setting("Label", |row| row.label.as_ref().map(Cell::text)),
        setting("Backend", |row| Some(Cell::text(&row.backend))),
        setting("Hash", |row| row.hash.as_ref().map(Cell::text)),
        setting("Keys", |row| Some(Cell::text(&row.keys))),
        setting("n", |row| Some(table::exact(row.n))),
        setting("Sized for", |row| row.capacity.map(table::exact)),
        setting("Deleted", |row| row.deleted.map(table::exact)),
        setting("m", |row| Some(table::exact(row.m))),
        setting("Bits per key", |row| Some(table::number(row.bits_per_key))),
        setting("k", |row| Some(table::exact(row.k.into()))),
        outcome("Measured", |row| Some(Cell::number(cited_rate(row), format::measured(row)))),
        outcome("95% interval", |row| Some(Cell::number(row.fpr_high, format::interval(row)))),
        outcome("Theory", |row| Some(table::rate(row.theory_fpr))),
        outcome("Measured / theory", |row| {
            let text = format::multiple(row, row.theory_fpr)?;
            Some(Cell::number(cited_rate(row) / row.theory_fpr, text))
        }),
        outcome("Verdict", |row| {
            let scope = if row.these_keys_only { " (these keys only)" } else { "" };
            Some(judgement(row.verdict.name(), scope))
        }),
        setting("Target", |row| row.target_fpr.map(|p| Cell::number(p, format::round_rate(p)))),
        outcome("Target met", |row| row.target_met.map(|met| judgement(met.name(), ""))),
        outcome("Members lost", |row| (row.false_negatives > 0).then(|| table::rate(row.fnr))),
        outcome("Lost in theory", |row| row.theory_fnr.map(table::rate)),
        outcome("Diagnosis", |row| row.diagnosis.map(|cause| Cell::text(cause.name()))),
        outcome("Textbook", |row| row.textbook_fpr.map(table::rate)),
        outcome("Trials", |row| Some(table::count(row.trials))),
        outcome("Queries", |row| Some(table::count(row.queries))),
        outcome("Estimate (fill only)", |row| findings::fill_estimate(row).map(table::rate)),
        outcome("Queries needed", |row| {
            row.queries_needed.map(|n| Cell::number(n, findings::queries(n)))
        }),
    ]
}

/// The number that the table shows for a row's rate.
fn cited_rate(row: &Row) -> f64 {
    if format::is_upper_bound(row) { row.fpr_high } else { row.fpr }
}

fn judgement(name: &'static str, scope: &str) -> Cell {
    Cell { class: Some(name), ..Cell::text(format!("{name}{scope}")) }
}

fn method(run: &Run, rows: &[Row]) -> Vec<Vec<Span>> {
    let tolerance = format::round_rate(TOLERANCE);
    let fresh = match run.key_files.is_empty() {
        true => "fresh keys and, if its hash takes one, a fresh hash seed",
        false => "fresh keys if they are generated, and a fresh hash seed if its hash takes one",
    };
    let mut items = vec![
        led_by(
            "Trials.",
            format!(
                "Each trial builds a filter with {fresh}, then queries its members and keys that are not \
             members. All randomness comes from seed {}.",
                run.experiment.seed
            ),
        ),
        led_by(
            "Intervals.",
            format!(
                "They hold with 95% confidence for the whole plan of {} at once, and include the \
             variation between filters. With no hits, only the upper bound is given.",
                prose::counted(run.cells, "cell")
            ),
        ),
        led_by(
            "Verdicts.",
            format!(
                "Theory is the formula of the cell's own layout under ideal hashing. A cell matches if \
             its whole interval is within {tolerance} of theory, and is worse or better if the whole \
             interval is beyond that. Otherwise it is inconclusive, which is neither a pass nor a \
             failure. Any false negative makes it broken."
            ),
        ),
    ];
    if rows.iter().any(|row| row.target_fpr.is_some()) {
        items.push(led_by("Targets.", format!(
            "A target is met if the whole interval is at most {tolerance} above it, and missed if the \
             whole interval is higher. A filter can match its formula and still miss its target."
        )));
    }
    items
}
