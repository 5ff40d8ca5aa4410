//! Lays out named cases down the page, each with its value drawn and written.

use super::axis::Axis;
use super::canvas::{BAND, Canvas, FRAME, Font, GRID, INK, MARGIN, MUTED, WIDTH};
use super::marks::{self, Direction, RADIUS};
use super::{legend, ticks};
use crate::chart::style::Colour;
use crate::chart::{Forest, Plot, Spacing};

const LINE_HEIGHT: f64 = 36.0;
const GAP: f64 = 24.0;
const MAIN: Font = Font::new(12.5, INK);
const DETAIL: Font = Font::new(10.5, MUTED);

pub fn lay_out(canvas: &mut Canvas, chart: &Forest) {
    let plots: Vec<&Plot> = chart.cases.iter().flat_map(|case| &case.plots).collect();
    legend::key(canvas, chart.point_meaning, &chart.scales, &plots, Direction::Right);
    let top = canvas.height + 36.0;
    let bottom = top + LINE_HEIGHT * chart.cases.len() as f64;
    let middle = |index: usize| top + LINE_HEIGHT * (index as f64 + 0.5);

    let names: Vec<_> = chart.cases.iter().map(|case| (&case.name, &case.detail)).collect();
    let summaries: Vec<_> =
        chart.cases.iter().map(|case| (&case.summary.0, &case.summary.1)).collect();
    let (names_width, summaries_width) = (width(&names).min(330.0), width(&summaries).min(140.0));
    let summaries_left = WIDTH - MARGIN - summaries_width;
    for (texts, left, width) in
        [(names, MARGIN, names_width), (summaries, summaries_left, summaries_width)]
    {
        for (index, (main, detail)) in texts.into_iter().enumerate() {
            let lift = if detail.is_empty() { 0.0 } else { 7.0 };
            canvas.text((left, middle(index) - lift), &MAIN.fit(main, width), MAIN);
            canvas.text((left, middle(index) + 8.0), &DETAIL.fit(detail, width), DETAIL);
        }
    }

    let first_left = MARGIN + names_width + GAP;
    let pitch = (summaries_left - first_left) / chart.scales.len() as f64;
    for (column, &scale) in chart.scales.iter().enumerate() {
        let plots: Vec<&Plot> = chart.cases.iter().map(|case| &case.plots[column]).collect();
        let left = first_left + pitch * column as f64;
        let axis = Axis::for_plots(scale, &plots).between(left, left + pitch - GAP);
        draw_frame(canvas, &axis, top, bottom);
        for (index, plot) in plots.iter().enumerate() {
            let y = middle(index);
            canvas.line((axis.ends.0, y), (axis.ends.1, y), 0.7, GRID);
            for curve in &plot.curves {
                for x in curve.points.iter().filter_map(|&(_, value)| axis.place_inside(value)) {
                    canvas.stroke(vec![(x, y - 12.0), (x, y + 12.0)], curve.stroke, curve.colour);
                }
            }
            for point in &plot.points {
                // A bar has a meaning only on an axis that starts at zero.
                if let (Spacing::FromZero, Some(zero), Some(end)) =
                    (scale.spacing, axis.place(0.0), axis.place_inside(point.y))
                    && end > zero
                {
                    canvas.rectangle((zero, y - 8.0), (end, y + 8.0), tint(point.style.colour));
                }
                marks::point(canvas, point, &axis, Direction::Right, y, RADIUS + 0.5);
            }
        }
    }
    canvas.height = bottom + 26.0;
}

fn width(texts: &[(&String, &String)]) -> f64 {
    texts
        .iter()
        .map(|(main, detail)| MAIN.width(main).max(DETAIL.width(detail)))
        .fold(0.0, f64::max)
}

fn draw_frame(canvas: &mut Canvas, axis: &Axis, top: f64, bottom: f64) {
    let (left, right) = axis.ends;
    canvas.text(((left + right) / 2.0, top - 13.0), axis.scale.title, MAIN.bold().centred());
    if let Some([low, _, high]) = axis.band() {
        canvas.rectangle((low, top), (high, bottom), BAND);
    }
    for (x, label) in ticks::horizontal(axis, &[]) {
        canvas.line((x, top), (x, bottom), 0.7, GRID);
        canvas.text((x, bottom + 13.0), &label, ticks::FONT.centred());
    }
    if let Some([_, one, _]) = axis.band() {
        canvas.line((one, top), (one, bottom), 0.7, MUTED);
    }
    canvas.line((left, bottom), (right, bottom), 1.0, FRAME);
}

/// A pale shade of a colour, on which its marker still stands out.
fn tint(colour: Colour) -> Colour {
    Colour::from_be_bytes(colour.to_be_bytes().map(|channel| 255 - (255 - channel) / 3)) & 0xffffff
}
