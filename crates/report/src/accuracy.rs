//! The report on false-positive rates.

use bloomlab_results::{Row, Run, TOLERANCE};

use crate::document::{Block, Cell, Span, led_by};
use crate::findings::{self, fails};
use crate::table::{self, Column};
use crate::{Error, File, Theory, chart, draw, format, prose, sections};

/// The files of an accuracy report: `README.md`, `index.html`, and each chart as SVG and PNG.
///
/// Any rows will do, including none. Long tables and crowded charts are cut, and say so.
pub fn render(run: &Run, rows: &[Row], _theory: Theory) -> Result<Vec<File>, Error> {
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

/// What the rows come to, in one to three plain sentences.
pub fn conclusion(run: &Run, rows: &[Row]) -> String {
    let findings = findings::conclude(run, &rows.iter().collect::<Vec<_>>()).findings;
    findings.into_iter().next().map(|finding| finding.claim).unwrap_or_default()
}

fn columns() -> Vec<Column<Row>> {
    let (setting, outcome) = (Column::<Row>::setting, Column::<Row>::outcome);
    vec![
        setting("Label", |row| row.asked.label.as_ref().map(Cell::text)),
        setting("Backend", |row| Some(Cell::text(&row.asked.backend))),
        setting("Hash", |row| row.asked.hash.as_ref().map(Cell::text)),
        setting("Keys", |row| Some(Cell::text(&row.asked.keys))),
        setting("n", |row| Some(table::exact(row.asked.n))),
        setting("Sized for", |row| row.asked.capacity.map(table::exact)),
        setting("Deleted", |row| row.asked.delete.map(table::exact)),
        setting("m", |row| Some(table::exact(row.built.m))),
        setting("Bits per key", |row| Some(table::number(row.built.bits_per_key))),
        setting("k", |row| row.built.k.map(|k| table::exact(k.into()))),
        outcome("Measured", |row| Some(Cell::number(cited_rate(row), format::measured(row)))),
        outcome("95% interval", |row| {
            Some(Cell::number(row.judged.fpr_high, format::interval(row)))
        }),
        outcome("Theory", |row| Some(table::rate(row.theory.fpr))),
        outcome("Measured / theory", |row| {
            let text = format::multiple(row, row.theory.fpr)?;
            Some(Cell::number(cited_rate(row) / row.theory.fpr, text))
        }),
        outcome("Verdict", |row| {
            let scope = if row.judged.these_keys_only { " (these keys only)" } else { "" };
            Some(judgement(row.judged.verdict.into(), scope))
        }),
        setting("Target", |row| row.asked.fpr.map(|p| Cell::number(p, format::round_rate(p)))),
        outcome("Target met", |row| row.judged.target_met.map(|met| judgement(met.into(), ""))),
        outcome("Members lost", |row| {
            (row.counted.false_negatives > 0).then(|| table::rate(row.counted.fnr))
        }),
        outcome("Lost in theory", |row| row.theory.fnr.map(table::rate)),
        outcome("Diagnosis", |row| row.diagnosed.cause.map(|cause| Cell::text(cause.to_string()))),
        outcome("Textbook", |row| row.theory.textbook_fpr.map(table::rate)),
        outcome("Trials", |row| Some(table::count(row.counted.trials))),
        outcome("Queries", |row| Some(table::count(row.counted.queries))),
        outcome("Estimate (fill only)", |row| findings::fill_estimate(row).map(table::rate)),
        outcome("Queries needed", |row| {
            row.judged.queries_needed.map(|n| Cell::number(n, findings::queries(n)))
        }),
    ]
}

/// The number that the table shows for a row's rate.
fn cited_rate(row: &Row) -> f64 {
    if format::is_upper_bound(row) { row.judged.fpr_high } else { row.counted.fpr }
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
    if rows.iter().any(|row| row.asked.fpr.is_some()) {
        items.push(led_by("Targets.", format!(
            "A target is met if the whole interval is at most {tolerance} above it, and missed if the \
             whole interval is higher. A filter can match its formula and still miss its target."
        )));
    }
    items
}
