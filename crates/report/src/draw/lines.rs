//! Lays out panels of points and curves.

use itertools::Itertools;

use super::axis::Axis;
use super::canvas::{Canvas, Position};
use super::font::Font;
use super::marks::{self, Direction, RADIUS};
use super::{legend, ticks};
use crate::chart::style::{BAND, FRAME, GRID, INK, MUTED};
use crate::chart::{Curve, Lines, Plot, Stroke};

const PANEL_GAP: f64 = 20.0;
/// Room for a title above a panel or a plot, clear of a tick label on the edge at either side.
const TITLE_HEIGHT: f64 = 26.0;
/// Room for the ticks and the title of the horizontal axis.
const FOOT_HEIGHT: f64 = 38.0;
/// The height of each further plot, as a share of the main one's.
const STRIP: f64 = 0.6;
const TITLE: Font = Font::new(12.0, INK);

pub fn lay_out(canvas: &mut Canvas, chart: &Lines) {
    let plots = chart.panels.iter().flat_map(|panel| &panel.plots).collect_vec();
    legend::series(canvas, &chart.series);
    legend::key(canvas, chart.point_meaning, &chart.y, &plots, Direction::Up);

    // Panels share their axes, so that they can be compared by eye.
    let x = Axis::holding(chart.x, plots.iter().flat_map(|plot| &plot.points).map(|point| point.x));
    let level = |level: usize| chart.panels.iter().map(|panel| &panel.plots[level]).collect_vec();
    let y = chart.y.iter().enumerate().map(|(i, &scale)| Axis::for_plots(scale, &level(i)));
    let y = y.collect_vec();

    let has_titles = chart.panels.iter().any(|panel| !panel.title.is_empty());
    let titles = TITLE_HEIGHT * (y.len() + usize::from(has_titles)) as f64;
    let shares = 1.0 + STRIP * (y.len() - 1) as f64;
    let (columns, main_height) = match canvas.is_narrow {
        true => (1, 230.0),
        false => (chart.panels.len().max(1), (canvas.room() - titles - FOOT_HEIGHT) / shares),
    };
    let height = |level: usize| main_height * if level == 0 { 1.0 } else { STRIP };
    let labels =
        y.iter().enumerate().flat_map(|(i, y)| ticks::vertical(&y.between(height(i), 0.0)));
    let gutter = 8.0 + labels.map(|(_, label)| ticks::FONT.width(&label)).fold(0.0, f64::max);
    let left = canvas.margin + gutter;
    let pitch = (canvas.inner() - gutter - 10.0 + PANEL_GAP) / columns as f64;
    let across = |column: usize| {
        x.between(left + pitch * column as f64, left + pitch * (column + 1) as f64 - PANEL_GAP)
    };
    for row in chart.panels.chunks(columns) {
        for (column, panel) in row.iter().enumerate() {
            let title = TITLE.bold().fit(&panel.title, pitch - PANEL_GAP);
            canvas.text((across(column).ends.0, canvas.height + 15.0), &title, TITLE.bold());
        }
        canvas.height += if has_titles { TITLE_HEIGHT } else { 0.0 };
        for (level, axis) in y.iter().enumerate() {
            let top = canvas.height + TITLE_HEIGHT;
            canvas.height = top + height(level);
            let y = axis.between(canvas.height, top);
            canvas.text((canvas.margin, top - TITLE_HEIGHT / 2.0), y.scale.title, TITLE);
            for (at, label) in ticks::vertical(&y) {
                canvas.text((left - 6.0, at), &label, ticks::FONT.right());
            }
            for (column, panel) in row.iter().enumerate() {
                draw_frame(canvas, &across(column), &y, &chart.landmarks);
                draw_plot(canvas, &panel.plots[level], &across(column), &y);
            }
        }
        for (at, label) in (0..row.len()).flat_map(|column| ticks::horizontal(&across(column))) {
            canvas.text((at, canvas.height + 11.0), &label, ticks::FONT.centred());
        }
        let middle = (left + canvas.width - canvas.margin) / 2.0;
        canvas.text((middle, canvas.height + 30.0), chart.x.title, TITLE.centred());
        canvas.height += FOOT_HEIGHT;
    }
}

fn draw_frame(canvas: &mut Canvas, x: &Axis, y: &Axis, landmarks: &[(f64, String)]) {
    let ((left, right), (bottom, top)) = (x.ends, y.ends);
    for (at, _) in ticks::horizontal(x) {
        canvas.line((at, top), (at, bottom), 0.7, GRID);
    }
    for (at, _) in ticks::vertical(y) {
        canvas.line((left, at), (right, at), 0.7, GRID);
    }
    if let Some([low, one, high]) = y.band() {
        canvas.rectangle((left, high), (right, low), BAND);
        canvas.line((left, one), (right, one), 0.7, MUTED);
    }
    canvas.line((left, top), (left, bottom), 1.0, FRAME);
    canvas.line((left, bottom), (right, bottom), 1.0, FRAME);
    for (value, name) in landmarks {
        let Some(at) = x.place_inside(*value) else { continue };
        canvas.stroke(&[(at, top + 14.0), (at, bottom)], Stroke::Dashed, FRAME);
        canvas.text((at, top + 6.0), name, Font::new(11.0, MUTED).centred());
    }
}

fn draw_plot(canvas: &mut Canvas, plot: &Plot, x: &Axis, y: &Axis) {
    canvas.clip((x.ends.0, y.ends.1), (x.ends.1, y.ends.0), |canvas| {
        for curve in &plot.curves {
            pieces(curve, x, y).iter().for_each(|it| canvas.stroke(it, curve.stroke, curve.colour));
        }
    });
    let placed = plot.points.iter().filter_map(|point| Some((x.place_inside(point.x)?, point)));
    let columns = placed.clone().unique_by(|(at, _)| (at / 4.0) as i64).count();
    let radius = ((x.ends.1 - x.ends.0) / columns as f64 / 5.0).clamp(2.8, RADIUS);
    for (at, point) in placed {
        marks::point(canvas, point, y, Direction::Up, at, radius);
    }
}

/// The unbroken stretches of a curve, in pixels.
fn pieces(curve: &Curve, x: &Axis, y: &Axis) -> Vec<Vec<Position>> {
    const FAR: f64 = 1e5;
    let place =
        |&(a, b): &Position| Some((x.place(a)?.clamp(-FAR, FAR), y.place(b)?.clamp(-FAR, FAR)));
    let places = curve.points.iter().map(place).dedup().collect_vec();
    let piece = |places: &[Option<Position>]| match places {
        [Some((x, y))] => vec![(x - 9.0, *y), (x + 9.0, *y)],
        _ => places.iter().flatten().copied().collect(),
    };
    places.split(Option::is_none).filter(|places| !places.is_empty()).map(piece).collect()
}
