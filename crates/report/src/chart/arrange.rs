//! Shares out the settings that vary among series, panels and separate charts.
//!
//! Every setting that varies goes to one of them or to the horizontal axis, so no series ever holds
//! rows that differ in anything else.

use bloomlab_results::{AbsentChoice, Axis, ChartSpec, Row};
use itertools::Itertools;

use super::model::even_chunks;
use crate::axes::{self, split};
use crate::findings::Study;
use crate::prose;

/// The settings that tell series, panels and charts apart.
pub struct Arrangement {
    pub series: Vec<Axis>,
    pub panels: Vec<Axis>,
    charts: Vec<Axis>,
    max_series: usize,
}

impl Arrangement {
    /// Follows `spec` where it can. `on_axis` are the settings that the horizontal axis shows.
    pub fn new(spec: &ChartSpec, on_axis: &[Axis], rows: &[&Row], max_series: usize) -> Self {
        let mut free = axes::telling(rows, &axes::except(&[]));
        free.retain(|axis| !on_axis.contains(axis));
        let asked = |axis| Some(axes::behind(axis)).filter(|axis| !on_axis.contains(axis));
        let asked_series = spec.series.and_then(asked);
        let asked_panels = spec.panels.and_then(asked).filter(|&axis| Some(axis) != asked_series);
        free.retain(|&axis| ![asked_series, asked_panels].contains(&Some(axis)));

        // A setting that goes with the chosen one only adds to its name.
        let claim = |free: &mut Vec<Axis>, lead: Option<Axis>| {
            let Some(lead) = lead.or(free.first().copied()) else { return Vec::new() };
            free.retain(|&axis| axis != lead);
            let followers = free.extract_if(.., |axis| axes::follows(*axis, &[lead], rows));
            [lead].into_iter().chain(followers).collect()
        };
        let panels = asked_panels.map(|lead| claim(&mut free, Some(lead)));
        let mut series = claim(&mut free, asked_series);
        if asked_series.is_none() {
            fill(&mut series, &mut free, rows, max_series);
        }
        let panels = panels.unwrap_or_else(|| claim(&mut free, None));
        Self { series, panels, charts: free, max_series }
    }

    /// The rows of each chart. Panels that do not all fit side by side get a chart each.
    pub fn pages<'a>(&self, rows: &[&'a Row], max_panels: usize) -> Vec<Vec<&'a Row>> {
        let by_panel = |page: Vec<&'a Row>| match split(&page, &self.panels) {
            panels if panels.len() > max_panels => panels,
            _ => vec![page],
        };
        let pages = split(rows, &self.charts).into_iter().flat_map(by_panel);
        pages.flat_map(|page| in_runs(&page, &self.series, self.max_series)).collect()
    }
}

/// Moves axes from `free` to `chosen` while those tell no more than `limit` kinds of row apart.
pub fn fill(chosen: &mut Vec<Axis>, free: &mut Vec<Axis>, rows: &[&Row], limit: usize) {
    free.retain(|&axis| {
        let fits = split(rows, &[&chosen[..], &[axis]].concat()).len() <= limit;
        chosen.extend(fits.then_some(axis));
        !fits
    });
}

/// The rows, cut so that no part has more than `limit` values of `axes`.
pub fn in_runs<'a>(rows: &[&'a Row], axes: &[Axis], limit: usize) -> Vec<Vec<&'a Row>> {
    even_chunks(&split(rows, axes), limit).map(|groups| groups.concat()).collect()
}

/// The name of a series or panel. A row can lack the very setting that tells them apart.
pub fn name(row: &Row, axes: &[Axis]) -> String {
    Some(axes::describe(row, axes)).filter(|name| !name.is_empty()).unwrap_or("default".into())
}

/// The settings that the rows share, and the keys that come with their backends. A chart of one
/// backend also says what its model assumes.
pub fn shared_settings(study: &Study, rows: &[&Row]) -> String {
    let named = axes::telling(rows, &axes::except(&[]));
    let words = axes::except(&named).into_iter().filter_map(|axis| match axis {
        Axis::Absent if rows[0].asked.absent == Some(AbsentChoice::Worst) => None,
        Axis::Keys => Some(format!("{} keys", prose::list(rows.iter().map(|row| &row.asked.keys)))),
        _ if axes::varies(axis, rows) => None,
        Axis::Hash => axes::phrase(rows[0], axis).map(|hash| format!("hash {hash}")),
        _ => axes::phrase(rows[0], axis),
    });
    let fixed = rows.iter().any(|row| row.judged.these_keys_only);
    let words = words.chain(fixed.then(|| "these keys only".into())).join(" · ");
    if axes::varies(Axis::Backend, rows) { words } else { words + &study.assuming(rows) }
}
