//! The report on filters that other systems have stored.

use bloomlab_results::{Health, Inspection, Run, RunKind, StoredAdvice, StoredGroup, StoredRow};
use itertools::Itertools;

use crate::chart::style::{ALARM, CALM, MUTED, Style, WARNING};
use crate::chart::{
    Body, Case, Chart, Curve, Forest, Gallery, MAX_LINES, Plot, Point, Scale, Spacing, Stroke, Unit,
};
use crate::document::{Block, Cell, Span, Table, Tone, led_by};
use crate::table::{self, Column};
use crate::{Error, File, draw, format, prose, sections};

/// The pieces of advice, and the sums, that a page shows. `run.json` has them all.
const MOST_SHOWN: usize = 200;

/// The files of a report on stored filters: `README.md`, `index.html`, and a chart as SVG and PNG.
pub fn render_stored(run: &Run, rows: &[StoredRow]) -> Result<Vec<File>, Error> {
    let nothing = Inspection::default();
    let found = if let RunKind::Stored { inspection } = &run.kind { inspection } else { &nothing };
    let gallery = Gallery { charts: chart(found).into_iter().collect(), note: None };
    let (answer, figures) = (found.conclusion(), draw::figures(gallery, &sections::stamp(run))?);
    let (mut page, _) = sections::opening(run, &answer, figures, &[]);

    let left_out = found.advice.len().checked_sub(MOST_SHOWN + 1).map(|more| {
        Block::text(format!("{} more are in run.json.", format::exact_count(more as u64 + 1)))
    });
    page.section(
        "What to do",
        found.advice.iter().take(MOST_SHOWN).flat_map(advice).chain(left_out),
    );
    let caveat = |text: &String| Block::Callout(Tone::Warning, vec![Span::Text(text.clone())]);
    page.section("Caveats", found.caveats.iter().take(MOST_SHOWN).map(caveat));
    let unread = found.unread.iter().map(|error| vec![Span::Text(prose::sentence(error))]);
    page.section("Not read", Block::list(unread));
    page.section("Sums", sums(found));
    page.section("Cite this", sections::citation(run, &answer, None));
    let about = |row: &StoredRow| (in_words(row), row.health.is_unhealthy());
    page.section("Results", table::results(rows, &columns(rows), about, sections::source(run)));
    sections::closing(&mut page, run, method(found));
    Ok(page.into_files())
}

/// The charts of the report, as SVG.
pub fn stored_charts(found: &Inspection) -> Vec<String> {
    draw::slides(chart(found).as_slice(), &sections::unsaved_stamp())
}

fn advice(advice: &StoredAdvice) -> impl Iterator<Item = Block> {
    let text = led_by(format!("{}: {}", advice.subject, advice.finding), &advice.action);
    let options = advice.options.as_deref().map(|options| Block::Command(prose::one_line(options)));
    [Block::Paragraph(text)].into_iter().chain(options)
}

/// Each column's or level's rates against the limit.
fn chart(found: &Inspection) -> Option<Chart> {
    let case = |group: &StoredGroup| {
        let rates = group.rates?;
        let colour = match group.count(Health::Ok) {
            _ if group.is_unhealthy() => ALARM,
            ok if ok == group.rows() => CALM,
            _ if group.bytes == 0 => MUTED,
            _ => WARNING,
        };
        let mean = Point::new(0.0, rates.mean, Style::dot(colour), group.worst_row + 1);
        let limit = vec![(0.0, found.limit)];
        Some(Case {
            name: group.name.clone(),
            detail: if group.bytes > 0 { format::bytes(group.bytes) } else { String::new() },
            plots: vec![Plot {
                curves: vec![Curve {
                    meaning: "limit",
                    colour: MUTED,
                    stroke: Stroke::Dashed,
                    points: limit,
                }],
                points: vec![Point { interval: Some((rates.lowest, rates.highest)), ..mean }],
            }],
            figures: format::rate(rates.mean),
            remark: (group.health_in_words(), colour),
        })
    };
    let cases = found.pressing_groups(MAX_LINES).into_iter().filter_map(case).collect_vec();
    let (count, limit) = (
        |health| found.groups.iter().map(|it| it.count(health)).sum(),
        format::round_rate(found.limit),
    );
    let filters = count(Health::Ok) + count(Health::Oversized) + count(Health::Overfull);
    let title = match count(Health::Overfull) {
        _ if filters == 0 => "No filter turns any key away".into(),
        0usize => format!("No filter passes more than {limit} of absent keys"),
        over => format!(
            "More than {limit} of absent keys get past {}",
            prose::share(over, filters, "filter")
        ),
    };
    let mut subtitle = "From the stored bits. Without a filter, every key passes.".to_owned();
    if found.groups.len() > MAX_LINES {
        subtitle += &format!(" The {MAX_LINES} most pressing of {} are shown.", found.groups.len());
    }
    let scales = vec![Scale::new("Absent keys that pass", Spacing::Log, Unit::Rate)];
    let point_meaning = "mean, from the best filter to the worst";
    (!cases.is_empty()).then_some(Chart {
        title,
        subtitle,
        body: Body::Forest(Forest { scales, cases, point_meaning }),
    })
}

fn sums(found: &Inspection) -> Option<Block> {
    let rate =
        |rate: Option<f64>| rate.map_or_else(Cell::default, |p| Cell::number(p, format::rate(p)));
    let was_probed = found.groups.iter().any(|group| group.probed.is_some());
    let line = |group: &StoredGroup| {
        let cells = [
            Cell::text(&group.name),
            Cell::text(group.health_in_words()),
            size(group.bytes),
            group.keys.map(table::exact).unwrap_or_default(),
            rate(group.rates.map(|rates| rates.mean)),
            rate(group.rates.map(|rates| rates.highest)),
        ];
        cells.into_iter().chain(was_probed.then(|| rate(group.probed_rate()))).collect()
    };
    let headings = ["Where", "Health", "Size", "Keys", "Mean rate", "Worst rate"].into_iter();
    let headings = headings.chain(was_probed.then_some("Probes passed")).map(Into::into).collect();
    let lines = found.pressing_groups(MOST_SHOWN).into_iter().map(line);
    (!found.groups.is_empty()).then(|| Block::Table(Table::summary(headings, lines)))
}

fn columns(rows: &[StoredRow]) -> Vec<Column<StoredRow>> {
    let (setting, outcome) = (Column::<StoredRow>::setting, Column::<StoredRow>::outcome);
    vec![
        setting("Source", |row| (row.source != row.file).then(|| Cell::text(&row.source))),
        setting("File", |row| Some(Cell::text(&row.file))),
        setting("Format", |row| Some(Cell::text(&row.format))),
        setting("Column", |row| row.column.as_ref().map(Cell::text)),
        setting("Column family", |row| row.column_family.as_ref().map(Cell::text)),
        setting("Row group", |row| row.row_group.map(|group| table::exact(group as u64))),
        setting("Level", |row| row.level.map(|level| table::exact(level.into()))),
        outcome("Size", |row| (row.m > 0).then(|| size(row.m / 8))),
        setting("k", |row| row.k.map(|k| table::exact(k.into()))),
        outcome("Estimated keys", |row| row.estimated_keys.map(table::exact)),
        Column::rate("Estimated rate", rows, |row| row.estimated_fpr),
        outcome("Queries", |row| row.queries.map(table::exact)),
        outcome("Positives", |row| row.positives.map(table::exact)),
        outcome("False negatives", |row| row.false_negatives.map(table::exact)),
        outcome("Health", |row| {
            let class = match row.health {
                Health::Ok => "good",
                Health::Oversized | Health::Missing => "open",
                Health::Overfull | Health::Broken => "bad",
            };
            Some(Cell { class: Some(class), ..Cell::text(row.health.to_string()) })
        }),
    ]
}

fn size(bytes: u64) -> Cell {
    Cell::number(bytes as f64, format::bytes(bytes))
}

/// A row, so that it can be quoted alone.
fn in_words(row: &StoredRow) -> String {
    let place = [
        Some(row.file.clone()),
        row.column.as_ref().map(|column| format!("column {column}")),
        row.row_group.map(|group| format!("row group {group}")),
    ];
    let state = match (row.health, row.estimated_fpr) {
        (Health::Missing, _) => "there is no filter".into(),
        (_, None) => "the filter is damaged".into(),
        (health, Some(rate)) => format!(
            "the filter of {} is {health}, and by its bits passes {} of absent keys",
            format::bytes(row.m / 8),
            format::rate(rate)
        ),
    };
    format!("{}: {state}.", place.into_iter().flatten().join(", "))
}

fn method(found: &Inspection) -> Vec<Vec<Span>> {
    vec![
        led_by(
            "Rates.",
            "Each is worked out from the filter's stored bits, block by block, with what its hash's \
            width and double hashing add. It holds for absent keys that the hash mixes well.",
        ),
        led_by(
            "Health.",
            format!(
                "A filter is overfull above {}, and oversized with over five times the bits that its keys need.",
                format::round_rate(found.limit)
            ),
        ),
        led_by(
            "Sums.",
            "The mean of a level past level 0 weighs its tables by their keys. A missing filter counts as 100%.",
        ),
        led_by(
            "Sources.",
            "This report holds no filter and no key, so it cannot be verified by itself. Run the \
            command below beside the same files.",
        ),
    ]
}
