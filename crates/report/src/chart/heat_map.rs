//! Heat maps of measured over theory.

use bloomlab_results::{Axis, ChartSpec, Row, Verdict};

use super::arrange::{Arrangement, in_runs};
use super::lines::name;
use super::measure::subject;
use super::{Body, Chart, Gallery, Heat, HeatMap, MAX_LINES};
use crate::axes::{self, split};
use crate::findings::{is_broken, worst_failure};
use crate::format;
use crate::group::select;

/// Columns that leave room for a number in each cell.
const MAX_COLUMNS: usize = 12;

/// Adds one map for each panel of `spec`: side by side, their numbers would be too small to read.
pub fn add(gallery: &mut Gallery, spec: &ChartSpec, x: Axis, rows: &[&Row]) {
    let across = axes::behind(x);
    let hash_is_free = x != Axis::Hash
        && spec.panels != Some(Axis::Hash)
        && !axes::follows(Axis::Hash, &[Axis::Backend], rows);
    let spec =
        ChartSpec { series: spec.series.or(hash_is_free.then_some(Axis::Hash)), ..spec.clone() };
    let arrangement = Arrangement::new(&spec, &[across], rows);
    let down =
        if arrangement.series.is_empty() { &[Axis::Backend][..] } else { &arrangement.series };
    let title = spec.title.as_deref().unwrap_or(subject(spec.kind));
    for page in arrangement
        .pages(rows, MAX_LINES, 1)
        .iter()
        .flat_map(|page| in_runs(page, &[across], MAX_COLUMNS))
    {
        gallery.add(|| {
            let columns: Vec<&Row> =
                split(&page, &[across]).iter().map(|column| column[0]).collect();
            let line = |line: Vec<&Row>| {
                let cells = columns.iter().map(|column| {
                    cell(&select(&line, |row| row.asked.get(across) == column.asked.get(across)))
                });
                (name(line[0], down), cells.collect())
            };
            Chart {
                title: arrangement.title(title, &page),
                subtitle: arrangement.subtitle(&page),
                body: Body::HeatMap(HeatMap {
                    columns: columns
                        .iter()
                        .map(|row| axes::short(row, across).unwrap_or("default".into()))
                        .collect(),
                    rows: split(&page, down).into_iter().map(line).collect(),
                }),
            }
        });
    }
}

/// If a setting was measured twice, a failure is not hidden behind a pass.
fn cell(rows: &[&Row]) -> (Heat, String) {
    let Some(row) = worst_failure(rows).or(rows.first().copied()) else {
        return (Heat::Skipped, "–".into());
    };
    let text = format::multiple(row, row.theory.fpr).unwrap_or_else(|| format::measured(row));
    match row.judged.verdict {
        _ if is_broken(row) => (Heat::Broken, "broken".into()),
        Verdict::Matches => (Heat::Matches, text),
        Verdict::Worse => (Heat::Worse(row.counted.fpr / row.theory.fpr), text),
        Verdict::Better => (Heat::Better, text),
        _ => (Heat::Inconclusive, format!("{text} ?")),
    }
}
