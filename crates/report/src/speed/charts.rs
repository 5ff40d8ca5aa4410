//! Charts of timings.

use bloomlab_results::{Machine, SpeedRow, Study, group_by};

use super::{caches, comparable, frontier, has_filter, memory, quartiles, size, subject, work};
use crate::chart::style::{NEUTRAL, Style};
use crate::chart::*;
use crate::format;
use crate::group::{distinct, select};

const TIME: Scale = Scale::new("Nanoseconds per key", Spacing::Log, Unit::Number);
const POINT_MEANING: &str = "median, with quartiles";
const MAX_PANELS: usize = 6;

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
    title: String,
    x: Scale,
    position: fn(&SpeedRow) -> f64,
    /// What else may tell one subject's lines apart.
    settings: &'static [Setting],
    landmarks: Vec<(f64, String)>,
    /// Whether to mark the frontier, rather than join each series.
    is_trade_off: bool,
}

pub fn for_rows(rows: &[&SpeedRow], machine: &Machine) -> Gallery {
    let mut gallery = Gallery::default();
    let study = |study| select(rows, |row| row.study == study && has_filter(row));
    let sweep = |title: &str, x, position, settings| Sweep {
        title: title.into(),
        x,
        position,
        settings,
        landmarks: Vec::new(),
        is_trade_off: false,
    };

    for grid in [study(Some(Study::Size)), study(None)] {
        let is_sweep = distinct(grid.iter().map(|row| row.n)).len() > 2;
        for rows in group_by(grid, |row| row.operation) {
            let title = format!("Time per {}", rows[0].operation);
            if is_sweep {
                let x = Scale::new("Size of the filter", Spacing::Log, Unit::Bytes);
                let mut sizes = sweep(
                    &format!("{title} against filter size"),
                    x,
                    |row| row.m as f64 / 8.0,
                    &[HASH, KEYS, THREADS],
                );
                sizes.landmarks =
                    caches(machine).map(|(bytes, name)| (bytes as f64, name)).collect();
                sizes.add(&mut gallery, panels(&rows, |row| format!("{} calls", row.mode)));
            } else {
                add_cases(&mut gallery, &title, &rows);
            }
        }
    }

    let x = Scale::new("Bytes per key", Spacing::Log, Unit::Number);
    sweep("Time to hash a key against its length", x, |row| row.key_bytes, &[THREADS])
        .add(&mut gallery, panels(&select(rows, |row| !has_filter(row)), work));

    let x = Scale::new("Threads", Spacing::Linear, Unit::Count);
    sweep("Time per key against threads", x, |row| row.threads as f64, &[HASH, KEYS]).add(
        &mut gallery,
        panels(&study(Some(Study::Threads)), |row| format!("{}, {}", work(row), N(row))),
    );

    let x = Scale::new("False-positive rate in theory", Spacing::Log, Unit::Rate);
    let groups = comparable(&study(Some(Study::Frontier)));
    Sweep {
        is_trade_off: true,
        ..sweep("Speed against rate at equal memory", x, |row| row.theory_fpr, &[HASH, KEYS])
    }
    .add(
        &mut gallery,
        groups
            .into_iter()
            .map(|group| (format!("{}, {}", work(group[0]), memory(group[0])), group))
            .collect(),
    );
    gallery
}

/// Rows under the title of their panel.
type Panels<'a> = Vec<(String, Vec<&'a SpeedRow>)>;

fn panels<'a>(rows: &[&'a SpeedRow], title: Setting) -> Panels<'a> {
    group_by(rows.iter().copied(), |row| title(row))
        .into_iter()
        .map(|group| (title(group[0]), group))
        .collect()
}

impl Sweep {
    fn add(&self, gallery: &mut Gallery, mut panels: Panels) {
        let mut settings = self.settings.to_vec();
        // k and the size per key vary a little by rounding, so they split a line only if the
        // line would otherwise hold two filters for the same keys and threads.
        let is_ambiguous = |rows: &[&SpeedRow]| {
            distinct(
                rows.iter()
                    .map(|row| (subject(row), words(row, self.settings), row.n, row.threads)),
            )
            .len()
                < rows.len()
        };
        if !self.is_trade_off
            && panels.iter().any(|(_, rows)| has_filter(rows[0]) && is_ambiguous(rows))
        {
            settings.extend([BITS_PER_KEY, K]);
        }
        let rows: Vec<&SpeedRow> = panels.iter().flat_map(|(_, rows)| rows.clone()).collect();
        let subjects = group_by(rows.iter().copied(), |row| subject(row));
        settings.retain(|&setting| subjects.iter().any(|rows| varies(setting, rows)));
        let name = |row: &SpeedRow| {
            [subject(row).into()]
                .into_iter()
                .chain(words(row, &settings))
                .collect::<Vec<_>>()
                .join(", ")
        };
        for (_, rows) in &mut panels {
            let mut lines = group_by(rows.drain(..), |row| name(row));
            lines.iter_mut().for_each(|line| gallery.thin(line));
            *rows = lines.concat();
        }
        for panels in even_chunks(&panels, MAX_PANELS) {
            let series =
                group_by(panels.iter().flat_map(|(_, rows)| rows.clone()), |row| name(row));
            for series in even_chunks(&series, MAX_SERIES) {
                gallery.add(|| {
                    let legend = series
                        .iter()
                        .enumerate()
                        .map(|(index, line)| (name(line[0]), Style::numbered(index)))
                        .collect();
                    self.chart(legend, panels, &name, shared(&series.concat()))
                });
            }
        }
    }

    fn chart(
        &self,
        series: Vec<(String, Style)>,
        panels: &[(String, Vec<&SpeedRow>)],
        name: &dyn Fn(&SpeedRow) -> String,
        subtitle: String,
    ) -> Chart {
        let trace = |rows: &[&SpeedRow]| {
            rows.iter().map(|row| ((self.position)(row), row.ns_per_key)).collect()
        };
        let panel = |(title, rows): &(String, Vec<&SpeedRow>)| {
            let mut plot = Plot::default();
            for mut line in group_by(rows.iter().copied(), |row| name(row)) {
                let wanted = name(line[0]);
                let Some((_, style)) = series.iter().find(|(name, _)| *name == wanted) else {
                    continue;
                };
                line.sort_by(|a, b| (self.position)(a).total_cmp(&(self.position)(b)));
                plot.points.extend(line.iter().map(|row| Point {
                    note: row.k.filter(|_| self.is_trade_off).map(|k| format!("k={k}")),
                    ..point((self.position)(row), row, *style)
                }));
                if !self.is_trade_off && line.len() > 1 {
                    plot.curves.push(Curve {
                        meaning: "",
                        colour: style.colour,
                        stroke: Stroke::Solid,
                        points: trace(&line),
                    });
                }
            }
            if self.is_trade_off {
                let meaning = "frontier: nothing is both faster and more accurate";
                plot.curves.push(Curve {
                    meaning,
                    colour: NEUTRAL,
                    stroke: Stroke::Dashed,
                    points: trace(&frontier(rows)),
                });
            }
            Panel { title: title.clone(), plots: vec![plot] }
        };
        let panels = panels.iter().map(panel).collect();
        let lines = Lines {
            x: self.x,
            y: vec![TIME],
            landmarks: self.landmarks.clone(),
            series,
            panels,
            point_meaning: POINT_MEANING,
        };
        Chart { title: self.title.clone(), subtitle, body: Body::Lines(lines) }
    }
}

/// Adds charts with one line for each timing, for grids that sweep no size.
fn add_cases(gallery: &mut Gallery, title: &str, rows: &[&SpeedRow]) {
    for rows in even_chunks(rows, MAX_LINES) {
        let mut settings = vec![HASH, KEYS, N, size, K, THREADS];
        settings.retain(|&setting| varies(setting, rows));
        let case = |row: &&SpeedRow| Case {
            name: format!("{}, {}", row.backend, row.mode),
            detail: words(row, &settings).join(", "),
            plots: vec![Plot {
                curves: Vec::new(),
                points: vec![point(0.0, row, Style::numbered(0))],
            }],
            summary: (format!("{} ns", format::ratio(row.ns_per_key)), quartiles(row)),
        };
        gallery.add(|| {
            let scales = vec![Scale { spacing: Spacing::FromZero, ..TIME }];
            let forest = Forest {
                scales,
                cases: rows.iter().map(case).collect(),
                point_meaning: POINT_MEANING,
            };
            Chart { title: title.into(), subtitle: shared(rows), body: Body::Forest(forest) }
        });
    }
}

fn point(x: f64, row: &SpeedRow, style: Style) -> Point {
    Point { interval: Some((row.ns_low, row.ns_high)), ..Point::new(x, row.ns_per_key, style) }
}

fn varies(setting: Setting, rows: &[&SpeedRow]) -> bool {
    rows.windows(2).any(|pair| setting(pair[0]) != setting(pair[1]))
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
