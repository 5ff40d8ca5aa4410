//! Lays out panels of points and curves.

use super::axis::Axis;
use super::canvas::{
    BAND, Canvas, FRAME, Font, GRID, INK, MARGIN, MUTED, Position, WIDTH, between,
};
use super::marks::{self, Direction, RADIUS};
use super::{legend, ticks};
use crate::chart::style::{Colour, NEUTRAL};
use crate::chart::{Lines, Panel, Plot, Point, Stroke};
use crate::group::group_by;

/// Room for the title and ticks of the vertical axes.
const LEFT: f64 = 92.0;
const PANEL_GAP: f64 = 20.0;
const PLOT_GAP: f64 = 12.0;
const AXIS_TITLE: Font = Font::new(12.5, INK);

pub fn lay_out(canvas: &mut Canvas, chart: &Lines) {
    let plots: Vec<&Plot> = chart.panels.iter().flat_map(|panel| &panel.plots).collect();
    legend::series(canvas, &chart.series);
    legend::key(canvas, chart.point_meaning, &chart.y, &plots, Direction::Up);

    let mut swept: Vec<f64> =
        plots.iter().flat_map(|plot| &plot.points).map(|point| point.x).collect();
    swept.sort_by(f64::total_cmp);
    swept.dedup();
    let x = Axis::holding(chart.x, swept.iter().copied());
    // Panels share their axes, so that they can be compared by eye.
    let y: Vec<Axis> = (chart.y.iter().enumerate())
        .map(|(level, &scale)| {
            Axis::for_plots(
                scale,
                &chart.panels.iter().map(|panel| &panel.plots[level]).collect::<Vec<_>>(),
            )
        })
        .collect();

    let columns = match chart.panels.len() {
        0 | 1 => 1,
        2 | 4 => 2,
        _ => 3,
    };
    let pitch = (WIDTH - LEFT - MARGIN + PANEL_GAP) / columns as f64;
    let main_height = if chart.panels.len() > columns { 200.0 } else { 320.0 };
    for row in chart.panels.chunks(columns) {
        let has_titles = row.iter().any(|panel| !panel.title.is_empty());
        canvas.height += if has_titles { 34.0 } else { 10.0 };
        let mut stack = Vec::new();
        for (level, axis) in y.iter().enumerate() {
            let (top, height) = (canvas.height, if level == 0 { main_height } else { 135.0 });
            stack.push(axis.between(top + height, top));
            canvas.height += height + PLOT_GAP;
        }
        stack.iter().for_each(|axis| label_vertical(canvas, axis));
        for (column, panel) in row.iter().enumerate() {
            let left = LEFT + pitch * column as f64;
            draw_panel(
                canvas,
                chart,
                panel,
                &x.between(left, left + pitch - PANEL_GAP),
                &stack,
                &swept,
            );
        }
        canvas.height += 10.0;
    }
    canvas.text(
        ((LEFT + WIDTH - MARGIN) / 2.0, canvas.height + 12.0),
        chart.x.title,
        AXIS_TITLE.centred(),
    );
    canvas.height += 20.0;
}

fn label_vertical(canvas: &mut Canvas, y: &Axis) {
    canvas.text((MARGIN + 6.0, (y.ends.0 + y.ends.1) / 2.0), y.scale.title, AXIS_TITLE.upright());
    for (at, label) in ticks::vertical(y) {
        canvas.text((LEFT - 7.0, at), &label, ticks::FONT.right());
    }
}

fn draw_panel(
    canvas: &mut Canvas,
    chart: &Lines,
    panel: &Panel,
    x: &Axis,
    stack: &[Axis],
    swept: &[f64],
) {
    let (left, right) = x.ends;
    let (top, bottom) = (stack[0].ends.1, stack[stack.len() - 1].ends.0);
    let font = Font::new(12.5, INK).bold();
    canvas.text((left, top - 12.0), &font.fit(&panel.title, right - left), font);
    let x_ticks = ticks::horizontal(x, swept);
    for (at, label) in &x_ticks {
        canvas.text((*at, bottom + 13.0), label, ticks::FONT.centred());
    }
    for (plot, y) in panel.plots.iter().zip(stack) {
        let (bottom, top) = y.ends;
        if let Some([low, _, high]) = y.band() {
            canvas.rectangle((left, high), (right, low), BAND);
        }
        for (at, _) in &x_ticks {
            canvas.line((*at, top), (*at, bottom), 0.7, GRID);
        }
        for (at, _) in ticks::vertical(y) {
            canvas.line((left, at), (right, at), 0.7, GRID);
        }
        if let Some([_, one, _]) = y.band() {
            canvas.line((left, one), (right, one), 0.7, MUTED);
        }
        canvas.line((left, top), (left, bottom), 1.0, FRAME);
        canvas.line((left, bottom), (right, bottom), 1.0, FRAME);
        for (at, name) in
            chart.landmarks.iter().filter_map(|(value, name)| Some((x.place_inside(*value)?, name)))
        {
            canvas.stroke(vec![(at, top), (at, bottom)], Stroke::Dashed, FRAME);
            let font = Font::new(10.5, MUTED);
            canvas.text((at - 9.0, top + 2.0 + font.width(name) / 2.0), name, font.upright());
        }
        draw_curves(canvas, plot, x, y);
        draw_points(canvas, plot, x, y);
    }
}

fn draw_curves(canvas: &mut Canvas, plot: &Plot, x: &Axis, y: &Axis) {
    let mut paths: Vec<(Vec<Position>, Stroke, Colour)> = Vec::new();
    for curve in &plot.curves {
        let mut path: Vec<Position> = curve
            .points
            .iter()
            .filter_map(|&(a, b)| Some((x.place_inside(a)?, y.place(b)?)))
            .collect();
        if let [(at, level)] = path[..] {
            path = vec![(at - 10.0, level), (at + 10.0, level)];
        }
        // Series that share a formula share one grey line, or the last would seem to own it.
        let coincides = |other: &[Position]| {
            other.len() == path.len()
                && other.iter().zip(&path).all(|(a, b)| (a.0 - b.0).hypot(a.1 - b.1) < 1.0)
        };
        match paths
            .iter_mut()
            .find(|(other, stroke, _)| *stroke == curve.stroke && coincides(other))
        {
            Some((.., colour)) => *colour = NEUTRAL,
            None => paths.push((path, curve.stroke, curve.colour)),
        }
    }
    for (path, stroke, colour) in paths {
        for piece in clip(&path, y) {
            canvas.stroke(piece, stroke, colour);
        }
    }
}

/// The pieces of a path that lie between the ends of the vertical axis.
fn clip(path: &[Position], y: &Axis) -> Vec<Vec<Position>> {
    let mut pieces: Vec<Vec<Position>> = Vec::new();
    for pair in path.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        let inside = |end: Position| end.1 == y.clamp(end.1);
        if !inside(from) && y.clamp(from.1) == y.clamp(to.1) {
            continue;
        }
        let cut = |end: Position| {
            if inside(end) {
                end
            } else {
                between(from, to, (y.clamp(end.1) - from.1) / (to.1 - from.1))
            }
        };
        match pieces.last_mut() {
            Some(piece) if piece.last() == Some(&from) => piece.push(cut(to)),
            _ => pieces.push(vec![cut(from), cut(to)]),
        }
    }
    pieces
}

fn draw_points(canvas: &mut Canvas, plot: &Plot, x: &Axis, y: &Axis) {
    let placed = plot
        .points
        .iter()
        .filter_map(|point| Some((x.place_inside(point.x)?, y.place_inside(point.y)?, point)));
    let columns = group_by(placed, |(at, ..)| at.round() as i64);
    let spacing = (x.ends.1 - x.ends.0) / columns.len() as f64;
    let radius = (spacing / 6.0).clamp(2.3, RADIUS);
    let mut notes: Vec<Position> = Vec::new();
    for column in columns {
        for (offset, (at, level, point)) in dodge(&column, y, spacing).into_iter().zip(&column) {
            marks::point(canvas, point, y, Direction::Up, at + offset, radius);
            let spot = (at + offset, level - 12.0);
            if let Some(note) = &point.note
                && notes
                    .iter()
                    .all(|other| (other.0 - spot.0).abs() > 30.0 || (other.1 - spot.1).abs() > 11.0)
            {
                canvas.text(spot, note, Font::new(10.0, point.style.colour).centred());
                notes.push(spot);
            }
        }
    }
}

/// Sideways offsets for the points at one `x`. Only those that would hide one another are moved.
fn dodge(column: &[(f64, f64, &Point)], y: &Axis, spacing: f64) -> Vec<f64> {
    let reach = |&(_, level, point): &(f64, f64, &Point)| {
        let (low, high) = point.interval.unwrap_or((point.y, point.y));
        let end = |value| y.place(value).unwrap_or(level);
        (end(high).min(level - RADIUS), end(low).max(level + RADIUS))
    };
    let mut order: Vec<usize> = (0..column.len()).collect();
    order.sort_by(|&a, &b| reach(&column[a]).0.total_cmp(&reach(&column[b]).0));
    let mut clusters: Vec<Vec<usize>> = Vec::new();
    let mut covered_to = f64::NEG_INFINITY;
    for index in order {
        let (top, bottom) = reach(&column[index]);
        match clusters.last_mut() {
            Some(cluster) if top < covered_to => cluster.push(index),
            _ => clusters.push(vec![index]),
        }
        covered_to = covered_to.max(bottom);
    }
    let mut offsets = vec![0.0; column.len()];
    for mut cluster in clusters {
        // Series keep their order from left to right.
        cluster.sort_unstable();
        let count = cluster.len() as f64;
        let step = (0.6 * spacing.min(70.0) / count).min(6.0);
        for (rank, index) in cluster.into_iter().enumerate() {
            offsets[index] = (rank as f64 - (count - 1.0) / 2.0) * step;
        }
    }
    offsets
}
