//! Charts of rows against an axis of names. The names run down the page, where they have room.

use bloomlab_results::{ChartSpec, Row};

use super::arrange::shared_settings;
use super::measure::{Measure, subject};
use super::style::Style;
use super::{Body, Case, Chart, Forest, Gallery, MAX_LINES, even_chunks};
use crate::facet::{self, Facet, split};
use crate::findings::is_broken;
use crate::format;

/// Adds the charts for `spec`, with one line for each row, in groups by `x`.
pub fn add(gallery: &mut Gallery, spec: &ChartSpec, x: Facet, rows: &[&Row]) {
    let measures = Measure::of(spec.kind);
    let mut naming = vec![x, Facet::Backend];
    naming.dedup();
    for page in even_chunks(&split(rows, &[x]).concat(), MAX_LINES) {
        gallery.add(|| {
            let details = facet::telling(page, &Facet::except(&naming));
            let case = |row: &&Row| Case {
                name: naming
                    .iter()
                    .filter_map(|facet| facet.short(row))
                    .collect::<Vec<_>>()
                    .join(": "),
                detail: facet::describe(row, &details),
                plots: measures
                    .iter()
                    .map(|measure| {
                        measure.plot(&[(0.0, row)], Style::of_backend(&row.backend), false)
                    })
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
    let lost = format!("{} lost", format::rate(row.fnr));
    match (measure, row.target_met) {
        (Measure::Lost, _) if is_broken(row) => (lost, String::new()),
        (Measure::Lost, _) => ("none lost".into(), String::new()),
        _ if is_broken(row) => (format::measured(row), format!("broken: {lost}")),
        (Measure::OverTarget, Some(met)) => {
            (format::measured(row), format!("target met: {}", met.name()))
        }
        _ if row.model == "exact-set" && row.false_positives == 0 => {
            ("0 (exact set)".into(), row.verdict.name().into())
        }
        _ => (format::measured(row), row.verdict.name().into()),
    }
}
