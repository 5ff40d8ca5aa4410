//! Which charts a report gets, where its experiment does not say.

use bloomlab_results::{Analysis, Axis, ChartKind, ChartSpec, Experiment, Row};

use super::{Gallery, forest, heat_map, lines};
use crate::axes::{self, split};
use crate::findings::{best_k_by_theory, is_broken};
use crate::group::{distinct, select};

/// The charts that the experiment asks for, or else those that suit its rows.
pub fn for_rows(experiment: &Experiment, rows: &[&Row]) -> Gallery {
    let mut gallery = Gallery::default();
    let specs = match experiment.charts.as_slice() {
        [] => inferred(experiment, rows),
        specs => specs.to_vec(),
    };
    let with_bound = experiment.analysis.contains(&Analysis::Layouts);
    for spec in &specs {
        let mut rows = select(rows, |row| {
            (spec.label.is_none() || row.asked.label == spec.label)
                && (spec.kind != ChartKind::Target || row.asked.fpr.is_some())
        });
        if spec.kind == ChartKind::BestK {
            let sweeps = split(&rows, &axes::except(&[Axis::K]));
            rows = sweeps.iter().filter_map(|sweep| best_k_by_theory(sweep)).collect();
        }
        match spec.x.unwrap_or_else(|| horizontal_axis(spec, &rows)) {
            x if spec.kind == ChartKind::HeatMap => heat_map::add(&mut gallery, spec, x, &rows),
            x => match lines::Horizontal::of(x, &rows) {
                Some(x) => lines::add(&mut gallery, spec, x, with_bound, &rows),
                None => forest::add(&mut gallery, spec, axes::behind(x), &rows),
            },
        }
    }
    gallery
}

fn inferred(experiment: &Experiment, rows: &[&Row]) -> Vec<ChartSpec> {
    use ChartKind::*;
    let spec = |kind, x, panels| ChartSpec { kind, x, panels, ..ChartSpec::default() };
    let mut specs = Vec::new();
    for analysis in &experiment.analysis {
        specs.extend(match analysis {
            Analysis::BestK => vec![spec(BestK, None, None), spec(Rate, Some(Axis::K), None)],
            Analysis::Hashes => vec![spec(HeatMap, None, None)],
            Analysis::Layouts => vec![spec(Rate, Some(Axis::BitsPerKey), None)],
            Analysis::Promises => vec![spec(Target, None, Some(Axis::Backend))],
            _ => Vec::new(),
        });
    }
    if specs.is_empty() {
        let is_table = swept_axis(rows, |_| true).is_none()
            && [Axis::Hash, Axis::Keys]
                .iter()
                .all(|&axis| !axes::follows(axis, &[Axis::Backend], rows));
        specs = per_sweep(spec(if is_table { HeatMap } else { Rate }, None, None), rows);
        if rows.iter().any(|row| row.asked.fpr.is_some() && row.asked.capacity.is_none()) {
            specs.push(spec(Target, None, None));
        }
    }
    if rows.iter().any(|row| is_broken(row) || row.asked.delete.is_some()) {
        specs.insert(0, spec(FalseNegatives, None, None));
    }
    specs
}

/// One chart for each label if the labelled grids sweep different axes, or else one for all.
fn per_sweep(spec: ChartSpec, rows: &[&Row]) -> Vec<ChartSpec> {
    let grids = split(rows, &[Axis::Label]);
    let axes = distinct(grids.iter().map(|grid| swept_axis(grid, |_| true)));
    if axes.len() < 2
        || axes.contains(&None)
        || grids.len() > Gallery::MAX_CHARTS
        || rows.iter().any(|row| row.asked.label.is_none())
    {
        return vec![spec];
    }
    grids
        .iter()
        .map(|grid| ChartSpec { label: grid[0].asked.label.clone(), ..spec.clone() })
        .collect()
}

fn horizontal_axis(spec: &ChartSpec, rows: &[&Row]) -> Axis {
    let free = |axis: Axis| ![spec.series, spec.panels].contains(&Some(axis));
    match spec.kind {
        ChartKind::HeatMap => {
            [Axis::Keys, Axis::Hash, Axis::Backend].into_iter().find(|&axis| free(axis))
        }
        ChartKind::BestK => {
            swept_axis(rows, |axis| axis != Axis::K && free(axis)).or(Some(Axis::BitsPerKey))
        }
        _ => swept_axis(rows, free),
    }
    .unwrap_or(Axis::Label)
}

/// The numeric axis that gives the longest lines, if they have two points or more on average.
fn swept_axis(rows: &[&Row], allowed: impl Fn(Axis) -> bool) -> Option<Axis> {
    let n = if rows.iter().all(|row| row.asked.capacity.is_some()) { Axis::Load } else { Axis::N };
    let lines = |axis| split(rows, &axes::except(&[axes::behind(axis)])).len();
    [Axis::Delete, n, Axis::BitsPerKey, Axis::M, Axis::K, Axis::Fpr]
        .into_iter()
        .filter(|&axis| allowed(axis) && axes::varies(axes::behind(axis), rows))
        .map(|axis| (axis, lines(axis)))
        .filter(|&(_, lines)| 2 * lines <= rows.len())
        .min_by_key(|&(_, lines)| lines)
        .map(|(axis, _)| axis)
}
