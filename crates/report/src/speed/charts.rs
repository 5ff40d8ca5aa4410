//! Charts of timings.

use bloomlab_results::{Machine, SpeedRow, Study, group_by};
use itertools::Itertools;

use super::{caches, comparable, frontier, has_filter, memory, quartiles, size, subject, work};
use crate::chart::style::{CALM, MAX_SERIES, MUTED, Style};
use crate::chart::*;
use crate::format;
use crate::group::{highest, lowest, select};

const TIME: Scale = Scale::new("Nanoseconds per key", Spacing::Log, Unit::Number);
const POINT_MEANING: &str = "median, with quartiles";

/// A setting in words.
type Setting = fn(&SpeedRow) -> String;

const HASH: Setting = |row| row.hash.clone().filter(|_| has_filter(row)).unwrap_or_default();
const KEYS: Setting = |row| format!("{} keys", row.keys);
const THREADS: Setting = |row| crate::prose::counted(row.threads, "thread");
const N: Setting = |row| format!("n = {}", format::setting(row.n));
const K: Setting = |row| row.k.map(|k| format!("k = {k}")).unwrap_or_default();
const BITS_PER_KEY: Setting = |row| format!("{:.0} bits per key", super::bits_per_key(row));

/// Time against one numeric axis.
struct Sweep {
    x: Scale,
    position: fn(&SpeedRow) -> f64,
    /// A row's place on the axis, in words.
    place: Setting,
    /// What else may tell one subject's lines apart.
    settings: &'static [Setting],
}

const BY_SIZE: Sweep = Sweep {
    x: Scale::new("Size of the filter", Spacing::Log, Unit::Bytes),
    position: |row| row.m as f64 / 8.0,
    place: |row| format!("At {}", size(row)),
    settings: &[HASH, KEYS, THREADS],
};
const BY_KEY_LENGTH: Sweep = Sweep {
    x: Scale::new("Bytes per key", Spacing::Log, Unit::Number),
    position: |row| row.key_bytes,
    place: |row| format!("On keys of {} bytes", format::number(row.key_bytes)),
    settings: &[THREADS],
};
const BY_THREADS: Sweep = Sweep {
    x: Scale::new("Threads", Spacing::Linear, Unit::Count),
    position: |row| row.threads as f64,
    place: |row| format!("With {}", THREADS(row)),
    settings: &[HASH, KEYS],
};
const BY_RATE: Sweep = Sweep {
    x: Scale::new("False-positive rate in theory", Spacing::Log, Unit::Rate),
    position: |row| row.theory_fpr,
    place: memory,
    settings: &[HASH, KEYS],
};

pub fn for_rows(table: &[SpeedRow], machine: &Machine) -> Gallery {
    let rows = table.iter().collect_vec();
    let study = |study| select(&rows, |row| row.study == study && has_filter(row));
    let landmarks = caches(machine).map(|(bytes, name)| (bytes as f64, name)).collect_vec();
    let mut charts = Vec::new();
    for grid in [study(Some(Study::Size)), study(None)] {
        if grid.iter().unique_by(|row| row.n).count() > 2 {
            for rows in group_by(grid, |row| row.operation) {
                charts.extend(BY_SIZE.charts(table, panels(&rows, work), &landmarks));
            }
        } else {
            let rows = group_by(grid, |row| row.operation).concat();
            charts
                .extend(even_chunks(&rows, MAX_LINES).take(MAX_CHARTS).map(|it| cases(table, it)));
        }
    }
    // Integers take another path through a hash than text of their length does.
    for rows in group_by(select(&rows, |row| !has_filter(row)), |row| row.keys.clone()) {
        match rows.iter().map(|row| row.key_bytes).all_equal() {
            true => charts.extend(even_chunks(&rows, MAX_LINES).map(|it| cases(table, it))),
            false => charts.extend(BY_KEY_LENGTH.charts(table, panels(&rows, work), &[])),
        }
    }
    let threads = panels(&study(Some(Study::Threads)), |row| format!("{}, {}", work(row), N(row)));
    charts.extend(BY_THREADS.charts(table, threads, &[]));
    for rows in comparable(&study(Some(Study::Frontier))) {
        charts.extend(BY_RATE.charts(table, panels(&rows, work), &[]));
    }
    let note =
        (charts.len() > MAX_CHARTS).then(|| "For length, some timings are not drawn.".into());
    charts.truncate(MAX_CHARTS);
    Gallery { charts, note }
}

/// Rows under the title of their panel.
type Panels<'a> = Vec<(String, Vec<&'a SpeedRow>)>;

fn panels<'a>(rows: &[&'a SpeedRow], title: Setting) -> Panels<'a> {
    let groups = group_by(rows.iter().copied(), |row| title(row));
    groups.into_iter().map(|group| (title(group[0]), group)).collect()
}

impl Sweep {
    /// Whether the chart marks the frontier, rather than join each series.
    fn is_trade_off(&self) -> bool {
        self.x.unit == Unit::Rate
    }

    /// The settings that it takes to tell the lines apart.
    fn telling(&self, panels: &Panels) -> Vec<Setting> {
        let mut settings = self.settings.to_vec();
        // k and the size per key vary a little by rounding, so they split a line only if the
        // line would otherwise hold two filters for the same keys and threads.
        let place = |row: &&SpeedRow| (name(row, self.settings), row.n, row.threads);
        let is_ambiguous = |rows: &[_]| !rows.iter().map(place).all_unique();
        if !self.is_trade_off()
            && panels.iter().any(|(_, it)| has_filter(it[0]) && is_ambiguous(it))
        {
            settings.extend([BITS_PER_KEY, K]);
        }
        let subjects =
            group_by(panels.iter().flat_map(|(_, rows)| rows.clone()), |row| subject(row));
        settings.retain(|&setting| subjects.iter().any(|rows| varies(setting, rows)));
        settings
    }

    fn charts(
        &self,
        table: &[SpeedRow],
        panels: Panels,
        landmarks: &[(f64, String)],
    ) -> Vec<Chart> {
        let settings = self.telling(&panels);
        let name = |row: &SpeedRow| name(row, &settings);
        let chart = |panels: &[(String, Vec<&SpeedRow>)], series: &[Vec<&SpeedRow>]| {
            let panel = |(title, rows): &(String, Vec<&SpeedRow>)| {
                let mut plot = Plot::default();
                for (index, line) in series.iter().enumerate() {
                    let line = select(line, |row| rows.iter().any(|it| std::ptr::eq(*it, row)));
                    self.add_line(&mut plot, table, thinned(line), Style::numbered(index));
                }
                if self.is_trade_off() {
                    let meaning = "frontier: nothing is both faster and more accurate";
                    plot.curves.push(self.curve(&frontier(rows), meaning, MUTED, Stroke::Dashed));
                }
                Panel { title: title.clone(), plots: vec![plot] }
            };
            let entry = |(index, line): (_, &Vec<_>)| (name(line[0]), Style::numbered(index));
            let lines = Lines {
                x: self.x,
                y: vec![TIME],
                landmarks: landmarks.to_vec(),
                series: series.iter().enumerate().map(entry).collect(),
                panels: panels.iter().map(panel).collect(),
                point_meaning: POINT_MEANING,
            };
            let rows = series.concat();
            Chart {
                title: self.claim(&rows, &name),
                subtitle: shared(&rows),
                body: Body::Lines(lines),
            }
        };
        let mut charts = Vec::new();
        for panels in even_chunks(&panels, MAX_PANELS) {
            let rows = panels.iter().flat_map(|(_, rows)| rows.clone()).collect_vec();
            // If the series take more than one chart, the first has the whole frontier.
            let leading = if self.is_trade_off() { frontier(&rows) } else { Vec::new() };
            let mut series = group_by(rows, |row| name(row));
            series.sort_by_key(|line| !line.iter().any(|row| leading.contains(row)));
            charts.extend(
                even_chunks(&series, MAX_SERIES).take(MAX_CHARTS).map(|it| chart(panels, it)),
            );
        }
        charts
    }

    fn add_line(
        &self,
        plot: &mut Plot,
        table: &[SpeedRow],
        mut line: Vec<&SpeedRow>,
        style: Style,
    ) {
        line.sort_by(|a, b| (self.position)(a).total_cmp(&(self.position)(b)));
        plot.points.extend(line.iter().map(|row| point((self.position)(row), row, table, style)));
        if !self.is_trade_off() && line.len() > 1 {
            plot.curves.push(self.curve(&line, "", style.colour, Stroke::Solid));
        }
    }

    fn curve(
        &self,
        rows: &[&SpeedRow],
        meaning: &'static str,
        colour: u32,
        stroke: Stroke,
    ) -> Curve {
        let points = rows.iter().map(|row| ((self.position)(row), row.ns_per_key)).collect();
        Curve { meaning, colour, stroke, points }
    }

    /// The two ends of the frontier, or else of the timings at the far end of the axis.
    fn claim(&self, rows: &[&SpeedRow], name: &dyn Fn(&SpeedRow) -> String) -> String {
        if self.is_trade_off() {
            let gives = |row: &&SpeedRow| {
                format!("{} gives {} in {}", name(row), format::rate(row.theory_fpr), time(row))
            };
            let frontier = frontier(rows);
            let ends = [frontier.first(), frontier.last()].into_iter().flatten().map(gives);
            return format!("In equal memory, {}", ends.dedup().join(", and "));
        }
        let far = highest(rows, self.position).unwrap_or(rows[0]);
        let there = select(rows, |row| (self.position)(row) > 0.9 * (self.position)(far));
        format!(
            "{}, {}",
            (self.place)(far),
            extremes(if there.is_empty() { rows } else { &there }, name)
        )
    }
}

/// The lowest time, and the highest for the same work.
fn extremes(rows: &[&SpeedRow], name: &dyn Fn(&SpeedRow) -> String) -> String {
    let fastest = lowest(rows, |row| row.ns_per_key).unwrap_or(rows[0]);
    let rivals = select(rows, |row| work(row) == work(fastest) && name(row) != name(fastest));
    let slowest = highest(&rivals, |row| row.ns_per_key);
    let rest = slowest.map(|row| format!(", and {} {}", name(row), time(row))).unwrap_or_default();
    format!("{} takes {} per key for a {}{rest}", name(fastest), time(fastest), work(fastest))
}

/// A chart with one line for each timing, for grids that sweep no size.
fn cases(table: &[SpeedRow], rows: &[&SpeedRow]) -> Chart {
    let mut settings = vec![HASH, KEYS, N, size, K, THREADS];
    // A hash timed alone is its own subject.
    settings.retain(|&setting| has_filter(rows[0]) && varies(setting, rows));
    let case = |row: &&SpeedRow| Case {
        name: format!("{}, {}", subject(row), work(row)),
        detail: words(row, &settings).join(", "),
        plots: vec![Plot {
            curves: Vec::new(),
            points: vec![point(0.0, row, table, Style::dot(CALM))],
        }],
        figures: time(row),
        remark: (quartiles(row), MUTED),
    };
    let forest = Forest {
        scales: vec![Scale { spacing: Spacing::FromZero, ..TIME }],
        cases: rows.iter().map(case).collect(),
        point_meaning: POINT_MEANING,
    };
    let telling = [HASH, KEYS, N]
        .into_iter()
        .filter(|&it| has_filter(rows[0]) && varies(it, rows))
        .collect_vec();
    let title = extremes(rows, &|row| name(row, &telling));
    Chart { title, subtitle: shared(rows), body: Body::Forest(forest) }
}

fn point(x: f64, row: &SpeedRow, table: &[SpeedRow], style: Style) -> Point {
    let interval = Some((row.ns_low, row.ns_high));
    Point { interval, ..Point::new(x, row.ns_per_key, style, number(table, row)) }
}

fn time(row: &SpeedRow) -> String {
    format!("{} ns", format::ratio(row.ns_per_key))
}

fn name(row: &SpeedRow, settings: &[Setting]) -> String {
    [subject(row).into()].into_iter().chain(words(row, settings)).join(", ")
}

fn varies(setting: Setting, rows: &[&SpeedRow]) -> bool {
    !rows.iter().map(|row| setting(row)).all_equal()
}

fn words(row: &SpeedRow, settings: &[Setting]) -> Vec<String> {
    settings.iter().map(|setting| setting(row)).filter(|word| !word.is_empty()).collect()
}

/// The settings that all the rows share, and the machine.
fn shared(rows: &[&SpeedRow]) -> String {
    let mut settings = vec![HASH, KEYS, THREADS];
    if has_filter(rows[0]) {
        settings.extend([N, BITS_PER_KEY, K]);
    }
    settings.extend([(|row| row.cpu.clone()) as Setting, |row| format!("SIMD {}", row.simd)]);
    settings.retain(|&setting| !varies(setting, rows));
    words(rows[0], &settings).join(" · ")
}
