//! Charts of rows against an axis of names. The names run down the page, where they have room.

use bloomlab_results::{Axis, ChartSpec, Row};

use super::arrange::shared_settings;
use super::measure::{Measure, subject};
use super::style::Style;
use super::{Body, Case, Chart, Forest, Gallery, MAX_LINES, even_chunks};
use crate::axes::{self, split};
use crate::findings::is_broken;
use crate::format;

/// Adds the charts for `spec`, with one line for each row, in groups by `x`.
pub fn add(gallery: &mut Gallery, spec: &ChartSpec, x: Axis, rows: &[&Row]) {
    let measures = Measure::of(spec.kind);
    let mut naming = vec![x, Axis::Backend];
    naming.dedup();
    for page in even_chunks(&split(rows, &[x]).concat(), MAX_LINES) {
        gallery.add(|| {
            let details = axes::telling(page, &axes::except(&naming));
            let case = |row: &&Row| Case {
                name: naming
                    .iter()
                    .filter_map(|&axis| axes::short(row, axis))
                    .collect::<Vec<_>>()
                    .join(": "),
                detail: axes::describe(row, &details),
                plots: measures
                    .iter()
                    .map(|measure| measure.plot(&[(0.0, row)], Style::numbered(0), false))
                    .collect(),
                summary: summary(measures[0], row),
            };
            Chart {
                title: spec.title.clone().unwrap_or_else(|| subject(spec.kind).into()),
                subtitle: shared_settings(page, &[&naming[..], &details].concat()),
                body: Body::Forest(Forest {
                    scales: measures.iter().map(|measure| measure.scale()).collect(),
                    cases: page.iter().map(case).collect(),
                    point_meaning: measures[0].point_meaning(),
                }),
            }
        });
    }
}

fn summary(measure: Measure, row: &Row) -> (String, String) {
    let lost = format!("{} lost", format::rate(row.counted.fnr));
    match (measure, row.judged.target_met) {
        (Measure::Lost, _) if is_broken(row) => (lost, String::new()),
        (Measure::Lost, _) => ("none lost".into(), String::new()),
        _ if is_broken(row) => (format::measured(row), format!("broken: {lost}")),
        (Measure::OverTarget, Some(met)) => (format::measured(row), format!("target met: {}", met)),
        _ if row.theory.model == "exact-set" && row.counted.false_positives == 0 => {
            ("0 (exact set)".into(), row.judged.verdict.to_string())
        }
        _ => (format::measured(row), row.judged.verdict.to_string()),
    }
}
