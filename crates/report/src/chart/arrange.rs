//! Shares out the settings that vary among series, panels and separate charts.
//!
//! Every setting that varies goes to one of them or to the horizontal axis, so no line ever joins
//! rows that differ in anything else.

use bloomlab_results::{Axis, ChartSpec, Row};

use super::even_chunks;
use crate::axes::{self, split};
use crate::group::{distinct, select};
use crate::prose;

/// The settings that tell series, panels and charts apart.
pub struct Arrangement {
    pub series: Vec<Axis>,
    pub panels: Vec<Axis>,
    charts: Vec<Axis>,
    on_axis: Vec<Axis>,
}

impl Arrangement {
    /// Follows `spec` where it can. `on_axis` are the settings that the horizontal axis shows.
    pub fn new(spec: &ChartSpec, on_axis: &[Axis], rows: &[&Row]) -> Self {
        let mut free = axes::telling(rows, &axes::except(on_axis));
        let asked = |axis| Some(axes::behind(axis)).filter(|axis| !on_axis.contains(axis));
        let asked_series = spec.series.and_then(asked);
        let asked_panels = spec.panels.and_then(asked).filter(|&axis| Some(axis) != asked_series);
        free.retain(|&axis| ![asked_series, asked_panels].contains(&Some(axis)));

        // A setting that goes with the chosen one only adds to its name.
        let mut claim = |lead: Option<Axis>| {
            let Some(lead) = lead.or(free.first().copied()) else { return Vec::new() };
            free.retain(|&axis| axis != lead);
            let followers = free.extract_if(.., |axis| axes::follows(*axis, &[lead], rows));
            [lead].into_iter().chain(followers).collect()
        };
        let panels = asked_panels.map(|lead| claim(Some(lead)));
        let series = claim(asked_series);
        let panels = panels.unwrap_or_else(|| claim(None));
        Self { series, panels, charts: free, on_axis: on_axis.to_vec() }
    }

    /// The rows of each chart, given how many series and panels one can hold.
    pub fn pages<'a>(
        &self,
        rows: &[&'a Row],
        max_series: usize,
        max_panels: usize,
    ) -> Vec<Vec<&'a Row>> {
        let mut pages = split(rows, &self.charts);
        for (settings, limit) in [(&self.panels, max_panels), (&self.series, max_series)] {
            pages = pages.iter().flat_map(|page| in_runs(page, settings, limit)).collect();
        }
        pages
    }

    /// A chart's title, with whatever sets it apart from its siblings.
    pub fn title(&self, title: &str, page: &[&Row]) -> String {
        let lone_panel = self.panels.iter().filter(|&&axis| !axes::varies(axis, page));
        let apart: Vec<Axis> = lone_panel.chain(&self.charts).copied().collect();
        match axes::describe(page[0], &apart).as_str() {
            "" => title.into(),
            apart => format!("{title}: {apart}"),
        }
    }

    /// The settings that nothing else in the chart shows.
    pub fn subtitle(&self, page: &[&Row]) -> String {
        shared_settings(
            page,
            &[&self.series[..], &self.panels, &self.charts, &self.on_axis].concat(),
        )
    }
}

/// The rows, cut so that no part has more than `limit` values of `settings`.
pub fn in_runs<'a>(rows: &[&'a Row], settings: &[Axis], limit: usize) -> Vec<Vec<&'a Row>> {
    even_chunks(&split(rows, settings), limit).map(|groups| groups.concat()).collect()
}

/// The rows' settings other than `shown`, which are the same for all or come with the backend.
pub fn shared_settings(rows: &[&Row], shown: &[Axis]) -> String {
    let words = axes::except(shown).into_iter().filter_map(|axis| {
        let values = distinct(rows.iter().filter_map(|row| axes::short(row, axis)));
        match (axis, values.len()) {
            (_, 0) | (Axis::KeyType | Axis::Absent, _) => None,
            (Axis::Hash, 4..) => Some("hashes as in the table".into()),
            (Axis::Hash, 1) if !axes::varies(axis, rows) => Some(format!("hash {}", values[0])),
            (Axis::Hash, _) if !axes::follows(axis, &[Axis::Backend], rows) => {
                Some(format!("hash {}, by backend and keys", prose::list(values)))
            }
            (Axis::Hash, 1) => Some(format!("hash {} where one applies", values[0])),
            (Axis::Hash, _) => Some(format!("hash {}, by backend", prose::list(values))),
            (Axis::Keys, 2..) => Some(format!("{} keys, by backend", prose::list(values))),
            _ => axes::phrase(rows[0], axis),
        }
    });
    let mut words: Vec<String> = words.collect();
    if !shown.contains(&Axis::K) && rows.iter().all(|row| row.asked.k.is_none()) {
        words.push(match distinct(rows.iter().map(|row| row.built.k))[..] {
            [Some(k)] => format!("k = {k}"),
            [None] => "no k".into(),
            _ => "k chosen by the backend".into(),
        });
    }
    if rows.iter().any(|row| row.judged.these_keys_only) {
        let fixed = select(rows, |row| row.judged.these_keys_only);
        words.push(format!("these keys only for {}", prose::backends(&fixed)));
    }
    words.join(" · ")
}
