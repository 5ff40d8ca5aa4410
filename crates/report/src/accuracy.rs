//! The report on false-positive rates.

use bloomlab_results::{Diagnosis, Row, Run, TOLERANCE};
use itertools::Itertools;

use crate::document::{Block, Span, led_by};
use crate::findings::{self, Finding, Outcome, Study};
use crate::prose::sentence;
use crate::sections::Cited;
use crate::{Error, File, Theory, chart, columns, draw, format, prose, sections, table};

/// The files of an accuracy report: `README.md`, `index.html`, and each chart as SVG and PNG.
///
/// Any rows will do, including none. Long tables and crowded charts are cut, and say so.
pub fn render(run: &Run, rows: &[Row], theory: Theory) -> Result<Vec<File>, Error> {
    let cells: Vec<&Row> = rows.iter().collect();
    let study = Study::new(run, &cells);
    let findings::Conclusions { answer, findings } = findings::conclude(&study);
    let charts = chart::for_rows(&study, rows, findings.first().map(|first| first.row), theory);
    let figures = draw::figures(charts, &sections::stamp(run))?;
    let cite = |Finding { claim, detail, advice, row, .. }: &Finding| Cited {
        claim: claim.clone(),
        support: [detail, advice, &Some(format!("Measured: {}", prose::evidence(row)))]
            .into_iter()
            .flatten()
            .join(" "),
        index: rows.element_offset(row).unwrap_or(0),
    };
    let (mut page, figures) =
        sections::opening(run, &answer, figures, &findings.iter().map(cite).collect_vec());
    let tables = findings::tables(&study).into_iter();
    page.section(
        "Side by side",
        tables.flat_map(|(caption, table)| [Block::text(caption), Block::Table(table)]),
    );
    let evidence = findings.first().map(|first| prose::evidence(first.row));
    page.section("Cite this", sections::citation(run, &answer, evidence));
    page.section("Diagnoses", Block::list(diagnoses(&study)));
    page.section("More charts", figures);
    let about = |row: &Row| {
        let (outcome, assuming) = (findings::in_words(row), study.assuming(&[row]));
        (
            format!("{} Result: {outcome}{assuming}.", prose::evidence(row)),
            Outcome::of(row).is_fault(),
        )
    };
    page.section(
        "Results",
        table::results(rows, &columns::for_rows(rows), about, sections::source(run)),
    );
    page.section("Keys", Block::list(keys(rows)));
    sections::closing(&mut page, run, method(run, rows));
    page.blocks.push(Block::Paragraph(vec![
        Span::Code("bloomlab verify DIR"),
        Span::Text(" measures the report in DIR again and compares the results.".into()),
    ]));
    Ok(page.into_files())
}

/// What the rows come to, in one to three plain sentences.
pub fn conclusion(run: &Run, rows: &[Row]) -> String {
    findings::conclude(&Study::new(run, &rows.iter().collect_vec())).answer
}

/// The charts of the report, as SVG.
pub fn charts(run: &Run, rows: &[Row], theory: Theory) -> Vec<String> {
    let cells = rows.iter().collect_vec();
    let study = Study::new(run, &cells);
    let first = findings::conclude(&study).findings.first().map(|first| first.row);
    draw::slides(&chart::for_rows(&study, rows, first, theory).charts, &sections::stamp(run))
}

/// The evidence and the remedy for each diagnosed row. Healthy rows come last.
fn diagnoses(study: &Study) -> impl Iterator<Item = Vec<Span>> {
    let diagnosed =
        study.rows.iter().enumerate().filter_map(|(at, row)| Some((at, row, row.diagnosed.cause?)));
    diagnosed.sorted_by_key(|&(.., cause)| cause == Diagnosis::Healthy).map(|(at, row, cause)| {
        let parts = [("Evidence", &row.diagnosed.evidence), ("Remedy", &row.diagnosed.remedy)];
        let parts = parts
            .iter()
            .filter_map(|(name, text)| Some(format!("{name}: {} ", sentence(text.as_ref()?))));
        let claim = format!("{}, {}: {cause}.", study.place(row), study.filter(row));
        let source = [
            Span::Text("See ".into()),
            Span::RowLink(at + 1),
            Span::Text(format!("{}.", study.assuming(&[row]))),
        ];
        led_by(claim, parts.collect::<String>()).into_iter().chain(source).collect()
    })
}

/// What each generated key set and each population of absent keys is.
fn keys(rows: &[Row]) -> impl Iterator<Item = Vec<Span>> {
    let sets = rows.iter().map(|row| &row.asked.keys).unique();
    let sets =
        sets.filter_map(|name| Some(led_by(format!("{name}:"), sentence(prose::key_set(name)?))));
    let populations = rows.iter().filter_map(|row| row.counted.absent).unique().sorted();
    sets.chain(populations.map(|absent| {
        led_by(
            format!("Absent keys, {absent}:"),
            format!("The filter is asked about {}.", prose::population(absent)),
        )
    }))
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
