//! Which charts a report gets, and which rows go into each.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bloomlab_results::{Axis, ChartKind, ChartSpec, Row};
use itertools::Itertools;

use super::arrange::{Arrangement, fill, in_runs, shared_settings};
use super::claim::{self, harm, worst};
use super::heat_map::{MAX_COLUMNS, WORDY_COLUMNS};
use super::lines::Horizontal;
use super::model::*;
use super::style::MAX_SERIES;
use super::{forest, heat_map, lines};
use crate::axes::{self, split};
use crate::findings::{Outcome, Study, best_k_by_theory, goal};
use crate::group::select;
use crate::{Theory, prose, rates};

/// The settings that name a filter. In a heat map they read best down the page.
const FILTER: [Axis; 2] = [Axis::Backend, Axis::Hash];

/// The charts that the experiment asks for, or else the one or two that suit its rows. Of
/// several that are alike, the one with the `lead` row comes first.
pub fn for_rows(study: &Study, table: &[Row], lead: Option<&Row>, theory: Theory) -> Gallery {
    let (specs, pages) = match &study.run.experiment.charts[..] {
        [] => (inferred(&study.rows), 1),
        specs => (specs.to_vec(), MAX_CHARTS),
    };
    let mut planner = Planner {
        study,
        table,
        lead,
        theory,
        pages,
        charts: Vec::new(),
        is_drawn: BTreeMap::new(),
    };
    specs.iter().for_each(|spec| planner.add(spec));
    let left_out = planner.is_drawn.values().filter(|&&is_drawn| !is_drawn).count();
    let note = format!(
        "The charts leave out {}, for want of room or of a place on their axes.",
        prose::counted(left_out, "row")
    );
    Gallery { charts: planner.charts, note: (left_out > 0).then_some(note) }
}

struct Planner<'a> {
    study: &'a Study<'a>,
    table: &'a [Row],
    lead: Option<&'a Row>,
    theory: Theory<'a>,
    /// The most charts that one spec may take.
    pages: usize,
    charts: Vec<Chart>,
    /// For the number of each row that some spec asks for, whether any chart has it.
    is_drawn: BTreeMap<usize, bool>,
}

impl Planner<'_> {
    fn add(&mut self, spec: &ChartSpec) {
        let Self { study, table, theory, .. } = *self;
        let kind = spec.kind;
        let mut rows =
            select(&study.rows, |row| spec.label.is_none() || row.asked.label == spec.label);
        if kind == ChartKind::BestK {
            let sweeps = split(&rows, &axes::except(&[Axis::K]));
            rows = sweeps.iter().filter_map(|rows| best_k_by_theory(rows)).collect();
        }
        for row in &rows {
            self.is_drawn.entry(number(table, row)).or_default();
        }
        let x = spec.x.unwrap_or_else(|| horizontal_axis(spec, &rows));

        if kind == ChartKind::HeatMap {
            let mut across = vec![axes::behind(x)];
            if [spec.x, spec.series, spec.panels] == [None; 3] {
                let mut free = axes::telling(&rows, &axes::except(&[]));
                free.retain(|axis| !FILTER.contains(axis) && *axis != x);
                fill(&mut across, &mut free, &rows, WORDY_COLUMNS);
            }
            let arrangement = Arrangement::new(spec, &across, &rows, MAX_LINES);
            let pages = arrangement.pages(&rows, 1);
            let pages = pages.iter().flat_map(|page| in_runs(page, &across, MAX_COLUMNS));
            self.draw(spec, pages.collect(), "", |page| {
                Body::HeatMap(heat_map::chart(&across, &arrangement.series, page, table))
            });
        } else if let Some(mut x) = Horizontal::of(x) {
            x.settings.extend((kind == ChartKind::BestK).then_some(Axis::K));
            rows.retain(|row| {
                let is_exact = kind != ChartKind::FalseNegatives && row.theory.model == "exact-set";
                (x.position)(row).is_finite() && !is_exact
            });
            let lines = split(&rows, &axes::except(&x.settings));
            let rows = lines.into_iter().flat_map(thinned).collect_vec();
            let arrangement = Arrangement::new(spec, &x.settings, &rows, MAX_SERIES);
            self.draw(spec, arrangement.pages(&rows, MAX_PANELS), "", |page| {
                Body::Lines(lines::chart(kind, &x, &arrangement, page, table, theory))
            });
        } else {
            let naming = [x, Axis::Backend].into_iter().dedup().collect_vec();
            let groups = split(&split(&rows, &[x]).concat(), &naming);
            let (rows, scope) = if rows.len() > MAX_LINES {
                let rows = groups.iter().filter_map(|rows| worst(study, rows));
                let ratio = |row: &Row| rates::cited(row) / goal(row);
                (
                    rows.sorted_by(|a, b| ratio(b).total_cmp(&ratio(a))).collect(),
                    "the worst row of each",
                )
            } else {
                (groups.concat(), "")
            };
            let pages = even_chunks(&rows, MAX_LINES).map(<[_]>::to_vec).collect();
            self.draw(spec, pages, scope, |page| {
                Body::Forest(forest::chart(kind, &naming, page, table))
            });
        }
    }

    /// Adds a chart for each page that there is room for, the most alarming first.
    fn draw(
        &mut self,
        spec: &ChartSpec,
        mut pages: Vec<Vec<&Row>>,
        scope: &str,
        body: impl Fn(&[&Row]) -> Body,
    ) {
        let leads = |page: &[&Row]| self.lead.is_some_and(|lead| page.contains(&lead));
        pages.sort_by_cached_key(|page| {
            Reverse((leads(page), page.iter().map(|row| harm(self.study, row)).max()))
        });
        for page in pages.into_iter().take(self.pages.min(MAX_CHARTS - self.charts.len())) {
            self.is_drawn.extend(page.iter().map(|row| (number(self.table, row), true)));
            let claim = claim::of(self.study, spec.kind, &page, self.lead);
            let parts = [spec.title.clone().unwrap_or_default(), claim];
            let mut parts = parts
                .into_iter()
                .chain([shared_settings(self.study, &page), scope.into()])
                .filter(|part| !part.is_empty());
            let title = parts.next().unwrap_or_default();
            self.charts.push(Chart { title, subtitle: parts.join(" · "), body: body(&page) });
        }
    }
}

fn inferred(rows: &[&Row]) -> Vec<ChartSpec> {
    let is_table = rows.len() > MAX_LINES && swept_axis(rows, |_| true).is_none();
    let lost = rows.iter().any(|row| Outcome::of(row) == Outcome::Lost);
    let kinds = lost.then_some(ChartKind::FalseNegatives).into_iter();
    let kinds = kinds.chain([if is_table { ChartKind::HeatMap } else { ChartKind::Rate }]);
    kinds.map(|kind| ChartSpec { kind, ..ChartSpec::default() }).collect()
}

fn horizontal_axis(spec: &ChartSpec, rows: &[&Row]) -> Axis {
    let free = |axis: Axis| ![spec.series, spec.panels].contains(&Some(axis));
    match spec.kind {
        ChartKind::HeatMap => {
            let fits = |axis: &Axis| free(*axis) && split(rows, &[*axis]).len() <= MAX_COLUMNS;
            let telling = axes::telling(rows, &axes::except(&[])).into_iter().filter(fits);
            telling.max_by_key(|&axis| (!FILTER.contains(&axis), split(rows, &[axis]).len()))
        }
        ChartKind::BestK => {
            swept_axis(rows, |axis| axis != Axis::K && free(axis)).or(Some(Axis::BitsPerKey))
        }
        ChartKind::TradeOff => Some(Axis::BitsPerKey),
        ChartKind::Growth => Some(Axis::Load),
        _ => swept_axis(rows, free),
    }
    .unwrap_or(if axes::varies(Axis::Label, rows) { Axis::Label } else { Axis::Backend })
}

/// The numeric axis that gives the longest lines, if they have three points or more on average.
fn swept_axis(rows: &[&Row], allowed: impl Fn(Axis) -> bool) -> Option<Axis> {
    let n = if rows.iter().all(|row| row.asked.capacity.is_some()) { Axis::Load } else { Axis::N };
    let lines = |axis| split(rows, &axes::except(&[axes::behind(axis)])).len();
    [Axis::Delete, Axis::DeleteAbsent, n, Axis::BitsPerKey, Axis::M, Axis::K, Axis::Fpr]
        .into_iter()
        .filter(|&axis| allowed(axis))
        .map(|axis| (axis, lines(axis)))
        .filter(|&(_, lines)| 3 * lines <= rows.len())
        .min_by_key(|&(_, lines)| lines)
        .map(|(axis, _)| axis)
}
