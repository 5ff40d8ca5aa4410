//! Lays out panels of points and curves.

use super::axis::Axis;
use super::canvas::{
    BAND, Canvas, FRAME, Font, GRID, INK, MARGIN, MUTED, Position, WIDTH, between,
};
use super::marks::{self, Direction, RADIUS};
use super::{legend, ticks};
use crate::chart::style::{Colour, NEUTRAL};
use crate::chart::{Lines, Panel, Plot, Point, Stroke};
use crate::group::distinct;
use bloomlab_results::group_by;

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

    let rows = rows(&chart.panels);
    let main_height = if rows.len() > 1 { 200.0 } else { 320.0 };
    for (columns, row) in rows {
        let pitch = (WIDTH - LEFT - MARGIN + PANEL_GAP) / columns as f64;
        let has_titles = row.iter().any(|panel| !panel.title.is_empty());
        canvas.height += landmarks_height(chart) + if has_titles { 34.0 } else { 10.0 };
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

/// The panels row by row, each row with its number of columns. A panel with many points, such as
/// a saw-tooth, gets a row of its own.
fn rows(panels: &[Panel]) -> Vec<(usize, Vec<&Panel>)> {
    let is_dense = |panel: &&Panel| {
        distinct(panel.plots[0].points.iter().map(|point| point.x.to_bits())).len() > 32
    };
    let (dense, sparse): (Vec<_>, Vec<_>) = panels.iter().partition(is_dense);
    let columns = match sparse.len() {
        0 | 1 => 1,
        2 | 4 => 2,
        _ => 3,
    };
    let shared = sparse.chunks(columns).map(|row| (columns, row.to_vec()));
    shared.chain(dense.into_iter().map(|panel| (1, vec![panel]))).collect()
}

/// Room for the names of landmarks, between a panel and its title.
fn landmarks_height(chart: &Lines) -> f64 {
    if chart.landmarks.is_empty() { 0.0 } else { 15.0 }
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
    canvas.text(
        (left, top - 12.0 - landmarks_height(chart)),
        &font.fit(&panel.title, right - left),
        font,
    );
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
            canvas.text((at, top - 9.0), name, Font::new(10.5, MUTED).centred());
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
    let mut drawn = Vec::new();
    for column in columns {
        for (offset, &(at, level, point)) in dodge(&column, y, spacing).into_iter().zip(&column) {
            marks::point(canvas, point, y, Direction::Up, at + offset, radius);
            drawn.push(((at + offset, level), point));
        }
    }
    draw_notes(canvas, &drawn, y.ends.0);
}

/// Writes each note next to its point, if there is room and no neighbour says the same.
fn draw_notes(canvas: &mut Canvas, points: &[(Position, &Point)], bottom: f64) {
    let near = |a: Position, b: Position, width: f64, height: f64| {
        (a.0 - b.0).abs() < width && (a.1 - b.1).abs() < height
    };
    let mut written: Vec<(Position, Position, &str)> = Vec::new();
    for &(at, point) in points {
        let Some(note) = point.note.as_deref() else { continue };
        if written.iter().any(|&(other, _, text)| text == note && near(at, other, 25.0, 8.0)) {
            continue;
        }
        // A reader would not know which of two close points with different notes is meant.
        if points
            .iter()
            .any(|&(other, rival)| rival.note != point.note && near(at, other, 25.0, 5.0))
        {
            continue;
        }
        let is_free = |&spot: &Position| {
            spot.1 < bottom - 6.0
                && !written.iter().any(|&(_, other, _)| near(spot, other, 30.0, 11.0))
                && !points.iter().any(|&(other, _)| near(spot, other, 18.0, 10.0))
        };
        // The lowest point of a column has open space below it, and the others have lines there.
        let mut spots = [(at.0, at.1 - 14.0), (at.0, at.1 + 14.0)];
        if !points.iter().any(|&(other, _)| (other.0 - at.0).abs() < 25.0 && other.1 > at.1 + 2.0) {
            spots = [spots[1], (at.0 - 24.0, at.1 + 6.0)];
        }
        if let Some(spot) = spots.into_iter().find(is_free) {
            canvas.text(spot, note, Font::new(10.5, INK).centred());
            written.push((at, spot, note));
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
