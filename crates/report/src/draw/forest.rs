//! Lays out named cases down the page, each with its value drawn and written.

use itertools::Itertools;

use super::axis::Axis;
use super::canvas::Canvas;
use super::font::Font;
use super::marks::{self, Direction, RADIUS};
use super::{legend, ticks};
use crate::chart::style::{BAND, FRAME, GRID, INK, MUTED};
use crate::chart::{Case, Forest, Plot, Spacing};

const GAP: f64 = 22.0;
const HEAD_HEIGHT: f64 = 28.0;
const FOOT_HEIGHT: f64 = 24.0;
/// On a phone, the room for a case's words, which stand above its marks.
const WORDS_HEIGHT: f64 = 34.0;
const MAIN: Font = Font::new(12.0, INK);
const DETAIL: Font = Font::new(11.0, MUTED);

pub fn lay_out(canvas: &mut Canvas, chart: &Forest) {
    let plots = chart.cases.iter().flat_map(|case| &case.plots).collect_vec();
    legend::key(canvas, chart.point_meaning, &chart.scales, &plots, Direction::Right);
    let count = chart.cases.len() as f64;
    let height = ((canvas.room() - HEAD_HEIGHT - FOOT_HEIGHT) / count).min(36.0);
    // Where a case's details start: under its name if there is room, and otherwise after it.
    let is_stacked = height >= 30.0;
    let indent = |case: &Case| if is_stacked { 0.0 } else { MAIN.width(&case.name) + 8.0 };
    let widest = |width: &dyn Fn(&Case) -> f64| chart.cases.iter().map(width).fold(0.0, f64::max);
    let names =
        widest(&|case| MAIN.width(&case.name).max(indent(case) + DETAIL.width(&case.detail)))
            .min(450.0);
    let figures = widest(&|case| MAIN.width(&case.figures));
    let remarks = widest(&|case| DETAIL.width(&case.remark.0));

    let (start, end) = (canvas.margin, canvas.width - canvas.margin);
    let (words, marks, left, right) = match canvas.is_narrow {
        true => (WORDS_HEIGHT, 22.0, start + GAP, end),
        false => (0.0, height, start + names + GAP, end - figures - 8.0 - remarks),
    };
    let top = canvas.height + HEAD_HEIGHT;
    let bottom = top + (words + marks) * count;
    let middle = |index: usize| top + (words + marks) * index as f64 + words + marks / 2.0;

    let pitch = (right - left) / chart.scales.len() as f64;
    for (column, &scale) in chart.scales.iter().enumerate() {
        let plots = chart.cases.iter().map(|case| &case.plots[column]).collect_vec();
        let left = left + pitch * column as f64;
        let axis = Axis::for_plots(scale, &plots).between(left, left + pitch - GAP);
        canvas.text((left + (pitch - GAP) / 2.0, top - 12.0), scale.title, MAIN.centred());
        canvas.line((left, bottom), (axis.ends.1, bottom), 1.0, FRAME);
        for (x, label) in ticks::horizontal(&axis) {
            // A label at an end stays clear of the next column's.
            let half = ticks::FONT.width(&label) / 2.0 - GAP / 3.0;
            let x = x.max(left + half).min(axis.ends.1 - half);
            canvas.text((x, bottom + 12.0), &label, ticks::FONT.centred());
        }
        for (index, plot) in plots.iter().enumerate() {
            draw_plot(canvas, plot, &axis, middle(index), marks / 2.0);
        }
    }

    for (index, case) in chart.cases.iter().enumerate() {
        let y = middle(index);
        let remark = Font { colour: case.remark.1, ..DETAIL };
        if canvas.is_narrow {
            let (first, second) = (y - 34.0, y - 19.0);
            canvas.text((start, first), &MAIN.fit(&case.name, end - start - figures - 8.0), MAIN);
            canvas.text((end, first), &case.figures, MAIN.right());
            canvas.text((start, second), &DETAIL.fit(&case.detail, end - start - remarks), DETAIL);
            canvas.text((end, second), &case.remark.0, remark.right());
        } else {
            let lift = if is_stacked && !case.detail.is_empty() { 7.0 } else { 0.0 };
            let detail = DETAIL.fit(&case.detail, (names - indent(case)).max(0.0));
            canvas.text((start, y - lift), &MAIN.fit(&case.name, names), MAIN);
            canvas.text((start + indent(case).min(names), y + lift), &detail, DETAIL);
            canvas.text((right + figures, y), &case.figures, MAIN.right());
            canvas.text((end - remarks, y), &case.remark.0, remark);
        }
    }
    canvas.height = bottom + FOOT_HEIGHT;
}

/// One case on one axis, within `reach` above and below `y`.
fn draw_plot(canvas: &mut Canvas, plot: &Plot, axis: &Axis, y: f64, reach: f64) {
    let (top, bottom) = (y - reach, y + reach);
    for (x, _) in ticks::horizontal(axis) {
        canvas.line((x, top), (x, bottom), 0.7, GRID);
    }
    canvas.line((axis.ends.0, y), (axis.ends.1, y), 0.7, GRID);
    if let Some([low, one, high]) = axis.band() {
        canvas.rectangle((low, top), (high, bottom), BAND);
        canvas.line((one, top), (one, bottom), 0.7, MUTED);
    }
    for curve in &plot.curves {
        for x in curve.heights().filter_map(|value| axis.place_inside(value)) {
            canvas.stroke(&[(x, y - 0.75 * reach), (x, y + 0.75 * reach)], curve.stroke, MUTED);
        }
    }
    if plot.points.is_empty() {
        canvas.text((axis.ends.0, y), "none", MAIN);
    }
    for point in &plot.points {
        // A bar has a meaning only on an axis that starts at zero.
        if let (Spacing::FromZero, Some(zero), Some(end)) =
            (axis.scale.spacing, axis.place(0.0), axis.place_inside(point.y))
            && end > zero
        {
            canvas.rectangle((zero, y - 6.0), (end, y + 6.0), FRAME);
        }
        marks::point(canvas, point, axis, Direction::Right, y, RADIUS + 0.5);
    }
}
