//! Charts of rows against a numeric axis.

use bloomlab_results::{Axis, ChartKind, ChartSpec, Row, TOLERANCE};

use super::arrange::Arrangement;
use super::measure::{Measure, subject};
use super::style::{NEUTRAL, Style};
use super::{
    Body, Chart, Curve, Gallery, Lines, MAX_SERIES, Panel, Plot, Scale, Spacing, Stroke, Unit,
};
use crate::axes::{self, split};
use crate::group::{extent, select};
use crate::prose;

/// A numeric axis of the rows.
pub struct Horizontal {
    scale: Scale,
    /// Its name inside a sentence.
    name: &'static str,
    /// The settings that it shows.
    settings: Vec<Axis>,
    position: fn(&Row) -> f64,
}

impl Horizontal {
    /// The axis, unless it is one of names.
    pub fn of(axis: Axis, rows: &[&Row]) -> Option<Self> {
        let (title, name, unit, position): (_, _, _, fn(&Row) -> f64) = match axis {
            Axis::N => {
                ("Keys inserted, n", "the number of keys", Unit::Count, |row| row.asked.n as f64)
            }
            Axis::M => ("Bits of memory, m", "memory", Unit::Count, |row| {
                as_built(row.built.m as f64, row.asked.m.map(|m| m as f64))
            }),
            Axis::BitsPerKey => ("Bits per key", "bits per key", Unit::Number, |row| {
                as_built(row.built.bits_per_key, row.asked.bits_per_key)
            }),
            Axis::Fpr => ("Rate asked for", "the target", Unit::Rate, |row| {
                row.asked.fpr.unwrap_or(f64::NAN)
            }),
            Axis::K => ("Probes per key, k", "k", Unit::Count, |row| {
                row.built.k.map_or(f64::NAN, f64::from)
            }),
            Axis::Load => ("Keys inserted / keys planned", "load", Unit::Times, axes::load),
            Axis::Delete => ("Keys deleted", "deletions", Unit::Count, |row| {
                row.asked.delete.unwrap_or(0) as f64
            }),
            Axis::DeleteAbsent => {
                ("Non-members deleted", "deletions of non-members", Unit::Count, |row| {
                    row.asked.delete_absent.unwrap_or(0) as f64
                })
            }
            _ => return None,
        };
        let settings = match axis {
            Axis::M | Axis::BitsPerKey => axes::SIZES.to_vec(),
            _ => vec![axes::behind(axis)],
        };
        let (low, high) = extent(rows.iter().map(|row| position(row))).unwrap_or_default();
        let widest_linear = if matches!(axis, Axis::K | Axis::BitsPerKey) { 64.0 } else { 10.0 };
        let spacing =
            if low > 0.0 && high > widest_linear * low { Spacing::Log } else { Spacing::Linear };
        Some(Self { scale: Scale::new(title, spacing, unit), name, settings, position })
    }
}

/// The size as built, or as asked where the eye cannot tell, so that series line up on the ticks.
fn as_built(built: f64, asked: Option<f64>) -> f64 {
    asked.filter(|asked| (built / asked - 1.0).abs() < 0.01).unwrap_or(built)
}

/// Adds the charts for `spec`. `with_bound` draws the lowest rate that any filter could have.
pub fn add(
    gallery: &mut Gallery,
    spec: &ChartSpec,
    mut x: Horizontal,
    with_bound: bool,
    rows: &[&Row],
) {
    let measures = Measure::of(spec.kind);
    let has_place = |row: &Row| {
        (x.position)(row).is_finite()
            && (measures[0] == Measure::Lost || row.theory.model != "exact-set")
    };
    let unplaced = select(rows, |row| !has_place(row));
    if !unplaced.is_empty() {
        let cells = prose::counted(unplaced.len(), "cell");
        gallery.notes.push(format!(
            "The chart against {} has no place for {cells} of {}.",
            x.name,
            prose::backends(&unplaced)
        ));
    }
    if spec.kind == ChartKind::BestK {
        x.settings.push(Axis::K);
    }
    let mut rows = select(rows, has_place);
    let arrangement = Arrangement::new(spec, &x.settings, &rows);
    let with_bound = with_bound
        && x.settings.contains(&Axis::BitsPerKey)
        && x.scale.unit == Unit::Number
        && measures[0] == Measure::Rate;
    let lines = split(&rows, &axes::except(&x.settings));
    rows = lines
        .into_iter()
        .flat_map(|mut line| {
            gallery.thin(&mut line);
            line
        })
        .collect();

    let title =
        spec.title.clone().unwrap_or_else(|| format!("{} against {}", subject(spec.kind), x.name));
    let max_panels = [9, 6, 3][measures.len() - 1];
    for page in arrangement.pages(&rows, MAX_SERIES, max_panels) {
        gallery.add(|| {
            let mut subtitle = arrangement.subtitle(&page);
            if spec.kind == ChartKind::BestK {
                subtitle += " · best k by theory, of those tried";
            }
            let body = Body::Lines(chart(&arrangement, &x, measures, with_bound, &page));
            Chart { title: arrangement.title(&title, &page), subtitle, body }
        });
    }
}

fn chart(
    arrangement: &Arrangement,
    x: &Horizontal,
    measures: &[Measure],
    with_bound: bool,
    rows: &[&Row],
) -> Lines {
    let mut series = split(rows, &arrangement.series);
    series
        .iter_mut()
        .for_each(|line| line.sort_by(|a, b| (x.position)(a).total_cmp(&(x.position)(b))));

    let marks_k = measures.contains(&Measure::BestK);
    let groups = split(rows, &arrangement.panels);
    let panel = |first: &Row| {
        let mut plots: Vec<Plot> = measures.iter().map(|_| Plot::default()).collect();
        for (index, line) in series.iter().enumerate() {
            let here = select(line, |row| {
                arrangement.panels.iter().all(|&axis| row.asked.get(axis) == first.asked.get(axis))
            });
            let placed: Vec<_> = here.into_iter().map(|row| ((x.position)(row), row)).collect();
            for (plot, measure) in plots.iter_mut().zip(measures) {
                // Beside the bound, a textbook line for each layout's k would only be clutter.
                let mut part =
                    measure.plot(&placed, Style::numbered(index), !with_bound && !marks_k);
                if marks_k && *measure == Measure::Rate {
                    for (point, (_, row)) in part.points.iter_mut().zip(&placed) {
                        point.note = row.built.k.map(|k| format!("k={k}"));
                    }
                }
                plot.curves.extend(part.curves);
                plot.points.extend(part.points);
            }
        }
        plots.iter_mut().for_each(drop_hidden_curves);
        if with_bound {
            let bound = information_bound(&plots[0]);
            plots[0].curves.push(bound);
        }
        let title = if groups.len() > 1 { name(first, &arrangement.panels) } else { String::new() };
        Panel { title, plots }
    };
    let legend = series
        .iter()
        .enumerate()
        .map(|(index, line)| (name(line[0], &arrangement.series), Style::numbered(index)));
    Lines {
        x: x.scale,
        y: measures.iter().map(|measure| measure.scale()).collect(),
        landmarks: Vec::new(),
        series: legend.filter(|_| !arrangement.series.is_empty()).collect(),
        panels: groups.iter().map(|group| panel(group[0])).collect(),
        point_meaning: measures[0].point_meaning(),
    }
}

/// The name of a series or panel. A row can lack the very setting that tells them apart.
pub fn name(row: &Row, settings: &[Axis]) -> String {
    match axes::describe(row, settings) {
        name if name.is_empty() => "default".into(),
        name => name,
    }
}

/// A blocked layout's textbook line is a plain layout's theory. It need not be drawn twice.
fn drop_hidden_curves(plot: &mut Plot) {
    let solid: Vec<_> = plot
        .curves
        .iter()
        .filter(|curve| curve.stroke == Stroke::Solid)
        .map(|curve| curve.points.clone())
        .collect();
    let close =
        |(a, b): (&(f64, f64), &(f64, f64))| a.0 == b.0 && (a.1 / b.1 - 1.0).abs() < TOLERANCE;
    plot.curves.retain(|curve| {
        let hides = |other: &Vec<_>| {
            other.len() == curve.points.len() && other.iter().zip(&curve.points).all(close)
        };
        curve.stroke != Stroke::Dashed || !solid.iter().any(hides)
    });
}

/// 2^(−bits per key) across the plot.
fn information_bound(plot: &Plot) -> Curve {
    const STEPS: u32 = 8;
    let (low, high) = extent(plot.points.iter().map(|point| point.x)).unwrap_or_default();
    let bits = (0..=STEPS).map(|step| low + (high - low) * f64::from(step) / f64::from(STEPS));
    Curve {
        meaning: "bound for any filter, 2^(−bits per key)",
        colour: NEUTRAL,
        stroke: Stroke::Dotted,
        points: bits.map(|bits| (bits, (-bits).exp2())).collect(),
    }
}
