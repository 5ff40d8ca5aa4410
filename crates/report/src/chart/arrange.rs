//! Shares out the settings that vary among series, panels and separate charts.
//!
//! Every setting that varies goes to one of them or to the horizontal axis, so no line ever joins
//! rows that differ in anything else.

use bloomlab_results::{ChartSpec, Row};

use super::even_chunks;
use crate::facet::{self, Facet, split};
use crate::group::{distinct, select};
use crate::prose;

/// The settings that tell series, panels and charts apart.
pub struct Arrangement {
    pub series: Vec<Facet>,
    pub panels: Vec<Facet>,
    charts: Vec<Facet>,
    on_axis: Vec<Facet>,
}

impl Arrangement {
    /// Follows `spec` where it can. `on_axis` are the settings that the horizontal axis shows.
    pub fn new(spec: &ChartSpec, on_axis: &[Facet], rows: &[&Row]) -> Self {
        let mut free = facet::telling(rows, &Facet::except(on_axis));
        let asked = |axis| Some(Facet::of(axis)).filter(|facet| !on_axis.contains(facet));
        let asked_series = spec.series.and_then(asked);
        let asked_panels = spec.panels.and_then(asked).filter(|&facet| Some(facet) != asked_series);
        free.retain(|&facet| ![asked_series, asked_panels].contains(&Some(facet)));

        // A setting that goes with the chosen one only adds to its name.
        let mut claim = |lead: Option<Facet>| {
            let Some(lead) = lead.or(free.first().copied()) else { return Vec::new() };
            free.retain(|&facet| facet != lead);
            let followers = free.extract_if(.., |facet| facet.follows(&[lead], rows));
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
        for (facets, limit) in [(&self.panels, max_panels), (&self.series, max_series)] {
            pages = pages.iter().flat_map(|page| in_runs(page, facets, limit)).collect();
        }
        pages
    }

    /// A chart's title, with whatever sets it apart from its siblings.
    pub fn title(&self, title: &str, page: &[&Row]) -> String {
        let lone_panel = self.panels.iter().filter(|facet| !facet.varies(page));
        let apart: Vec<Facet> = lone_panel.chain(&self.charts).copied().collect();
        match facet::describe(page[0], &apart).as_str() {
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

/// The rows, cut so that no part has more than `limit` values of `facets`.
pub fn in_runs<'a>(rows: &[&'a Row], facets: &[Facet], limit: usize) -> Vec<Vec<&'a Row>> {
    even_chunks(&split(rows, facets), limit).map(|groups| groups.concat()).collect()
}

/// The rows' settings other than `shown`, which are the same for all or come with the backend.
pub fn shared_settings(rows: &[&Row], shown: &[Facet]) -> String {
    let words = Facet::except(shown).into_iter().filter_map(|facet| {
        let values = distinct(rows.iter().filter_map(|row| facet.short(row)));
        match (facet, values.len()) {
            (_, 0) => None,
            (Facet::Hash, 4..) => Some("hashes as in the table".into()),
            (Facet::Hash, 1) if !facet.varies(rows) => Some(format!("hash {}", values[0])),
            (Facet::Hash, _) if !facet.follows(&[Facet::Backend], rows) => {
                Some(format!("hash {}, by backend and keys", prose::list(values)))
            }
            (Facet::Hash, 1) => Some(format!("hash {} where one applies", values[0])),
            (Facet::Hash, _) => Some(format!("hash {}, by backend", prose::list(values))),
            (Facet::Keys, 2..) => Some(format!("{} keys, by backend", prose::list(values))),
            _ => facet.describe(rows[0]),
        }
    });
    let mut words: Vec<String> = words.collect();
    if !shown.contains(&Facet::K) && rows.iter().all(|row| row.asked_k.is_none()) {
        words.push(match distinct(rows.iter().map(|row| row.k))[..] {
            [k] => format!("k = {k}"),
            _ => "k chosen by the backend".into(),
        });
    }
    if rows.iter().any(|row| row.these_keys_only) {
        let fixed = select(rows, |row| row.these_keys_only);
        words.push(format!("these keys only for {}", prose::backends(&fixed)));
    }
    words.join(" · ")
}
