//! Charts of rows against a numeric axis.

use bloomlab_results::{Asked, Axis, ChartKind, Row};
use itertools::Itertools;

use super::arrange::{Arrangement, name};
use super::formula::Trace;
use super::measure::{Measure, Series};
use super::model::{Curve, Lines, Panel, Plot, Scale, Spacing, Stroke, Unit};
use super::style::{MUTED, Style};
use crate::Theory;
use crate::axes::{self, SIZES, split};
use crate::group::extent;

/// A numeric axis of the rows.
pub struct Horizontal {
    title: &'static str,
    unit: Unit,
    /// The settings that it shows.
    pub settings: Vec<Axis>,
    /// Sizes are placed as they were built, whatever was asked for.
    pub position: fn(&Row) -> f64,
}

impl Horizontal {
    /// The axis, unless it is one of names.
    pub fn of(axis: Axis) -> Option<Self> {
        use Unit::*;
        fn count(value: Option<u64>) -> f64 {
            value.map_or(f64::NAN, |count| count as f64)
        }
        let (title, unit, position): (_, _, fn(&Row) -> f64) = match axis {
            Axis::N => ("Keys inserted, n", Count, |row| row.asked.n as f64),
            Axis::M => ("Bits of memory, m", Count, |row| row.built.m as f64),
            Axis::BitsPerKey => ("Bits per key, as built", Number, |row| row.built.bits_per_key),
            Axis::Fpr => ("Rate asked for", Rate, |row| row.asked.fpr.unwrap_or(f64::NAN)),
            Axis::K => ("Probes per key, k", Count, |row| count(row.built.k.map(u64::from))),
            Axis::Capacity => ("Keys planned", Count, |row| count(row.asked.capacity)),
            Axis::Load => ("Keys inserted / keys planned", Times, axes::load),
            Axis::Delete => ("Keys deleted", Count, |row| count(row.asked.delete)),
            Axis::DeleteAbsent => {
                ("Non-members deleted", Count, |row| count(row.asked.delete_absent))
            }
            _ => return None,
        };
        let settings = match axis {
            Axis::M | Axis::BitsPerKey => SIZES.to_vec(),
            _ => vec![axes::behind(axis)],
        };
        Some(Self { title, unit, settings, position })
    }

    fn scale(&self, rows: &[&Row]) -> Scale {
        let (low, high) = extent(rows.iter().map(|row| (self.position)(row))).unwrap_or_default();
        let is_wide = low > 0.0 && high > 10.0 * low && self.settings != [Axis::K];
        Scale::new(self.title, if is_wide { Spacing::Log } else { Spacing::Linear }, self.unit)
    }
}

/// One chart of `rows`, which are among those of `table`.
pub fn chart(
    kind: ChartKind,
    x: &Horizontal,
    arrangement: &Arrangement,
    rows: &[&Row],
    table: &[Row],
    theory: Theory,
) -> Lines {
    let measures = Measure::of(kind, rows);
    let series = split(rows, &arrangement.series);
    let groups = split(rows, &arrangement.panels);
    // The best k changes along the axis, so its choice is left to the backend.
    let at_best_k = |asked: &Asked| theory(&Asked { k: None, ..asked.clone() });
    let theory = if kind == ChartKind::BestK { &at_best_k } else { theory };

    let panel = |group: &Vec<&Row>| {
        let mut plots = measures.iter().map(|_| Plot::default()).collect_vec();
        for line in split(group, &arrangement.series) {
            let settings = |row| axes::values(row, &arrangement.series);
            let index = series.iter().position(|other| settings(other[0]) == settings(line[0]));
            let varied = x.settings.iter().find(|&&axis| line[0].asked.get(axis).is_some());
            let series = Series {
                rows: &line,
                table,
                x: x.position,
                trace: varied
                    .map(|&axis| Trace::new(theory, axis, &line, rows))
                    .unwrap_or_default(),
                style: Style::numbered(index.unwrap_or_default()),
            };
            for (plot, measure) in plots.iter_mut().zip(&measures) {
                let part = measure.plot(&series);
                part.curves.into_iter().for_each(|curve| add_curve(plot, curve));
                plot.points.extend(part.points);
            }
        }
        if kind == ChartKind::TradeOff && x.unit == Unit::Number {
            plots[0].curves.push(information_bound(rows));
        }
        let title = (groups.len() > 1).then(|| name(group[0], &arrangement.panels));
        Panel { title: title.unwrap_or_default(), plots }
    };
    let entry = |(index, line): (_, &Vec<&Row>)| {
        (name(line[0], &arrangement.series), Style::numbered(index))
    };
    Lines {
        x: x.scale(rows),
        y: measures.iter().map(|measure| measure.scale()).collect(),
        landmarks: Vec::new(),
        series: series.iter().enumerate().map(entry).filter(|_| series.len() > 1).collect(),
        panels: groups.iter().map(panel).collect(),
        point_meaning: measures[0].point_meaning(),
    }
}

/// Series that share a formula share a grey line, or the last would seem to own it.
fn add_curve(plot: &mut Plot, mut curve: Curve) {
    let mut is_drawn = false;
    for other in plot.curves.iter_mut().filter(|other| other.meaning == curve.meaning) {
        let points = curve.points.iter().filter(|(_, y)| y.is_finite());
        let meetings = points.map(|&point| passes_through(other, point)).collect_vec();
        if meetings.contains(&Some(true)) && !meetings.contains(&Some(false)) {
            (other.colour, curve.colour) = (MUTED, MUTED);
            is_drawn |= !meetings.contains(&None);
        }
    }
    plot.curves.extend((!is_drawn).then_some(curve));
}

/// Whether the eye would take the point to be on the curve, if the curve reaches that far.
fn passes_through(curve: &Curve, (x, y): (f64, f64)) -> Option<bool> {
    let own = curve.points.iter().filter(|point| point.0 == x).map(|point| point.1);
    let between = curve.points.iter().tuple_windows().filter_map(|(a, b)| {
        let share = (x - a.0) / (b.0 - a.0);
        (0.0..=1.0).contains(&share).then_some(a.1 + share * (b.1 - a.1))
    });
    own.chain(between).map(|height| (height - y).abs() <= 0.02 * y).max()
}

/// 2^(−bits per key) across the plot.
fn information_bound(rows: &[&Row]) -> Curve {
    const STEPS: u32 = 64;
    let (low, high) = extent(rows.iter().map(|row| row.built.bits_per_key)).unwrap_or_default();
    let bits = (0..=STEPS).map(|step| low * (high / low).powf(f64::from(step) / f64::from(STEPS)));
    Curve {
        meaning: "lower bound for any filter",
        colour: MUTED,
        stroke: Stroke::Dotted,
        points: bits.map(|bits| (bits, (-bits).exp2())).collect(),
    }
}
