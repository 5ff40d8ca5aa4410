//! The legend, which sits above the data and lists only what the chart uses.

use bloomlab_results::TOLERANCE;

use super::canvas::{BAND, Canvas, FRAME, Font, INK, MARGIN, MUTED, Position, WIDTH};
use super::marks::{self, Direction, RADIUS};
use crate::chart::style::{Colour, NEUTRAL, Shape, Style};
use crate::chart::{Mark, Plot, Scale, Spacing, Stroke};
use crate::format;
use crate::group::distinct;

const SYMBOL_WIDTH: f64 = 22.0;
const LINE_HEIGHT: f64 = 21.0;

/// The picture in front of a legend's entry.
pub enum Symbol {
    Marker(Style),
    Hollow,
    Line(Stroke),
    /// The short line across a row of a forest plot.
    Notch(Stroke),
    UpperBound(Direction),
    Broken,
    Swatch(Colour),
}

const GREY_DOT: Style = Style { colour: NEUTRAL, shape: Shape::Circle };

/// Adds the names of the series.
pub fn series(canvas: &mut Canvas, series: &[(String, Style)]) {
    let entries = series.iter().map(|(name, style)| (Symbol::Marker(*style), name.clone()));
    flow(canvas, entries.collect(), Font::new(12.5, INK));
}

/// Adds what each kind of mark in the plots means.
pub fn key(
    canvas: &mut Canvas,
    point_meaning: &str,
    scales: &[Scale],
    plots: &[&Plot],
    direction: Direction,
) {
    let points = || plots.iter().flat_map(|plot| &plot.points);
    let has = |mark| points().any(|point| point.mark == mark);
    let has_band = scales.iter().any(|scale| scale.spacing == Spacing::Ratio);
    let band = format!("±{} (scale stretched near 1×)", format::round_rate(TOLERANCE));
    let optional = [
        (has(Mark::Measured) || has(Mark::Inconclusive), Symbol::Marker(GREY_DOT), point_meaning),
        (has(Mark::Inconclusive), Symbol::Hollow, "inconclusive"),
        (has(Mark::UpperBound), Symbol::UpperBound(direction), "upper bound (no hits)"),
        (points().any(|point| point.broken), Symbol::Broken, "broken (loses members)"),
    ];
    let mut entries: Vec<_> = optional
        .into_iter()
        .filter(|entry| entry.0)
        .map(|(_, symbol, text)| (symbol, text.into()))
        .collect();
    let curves =
        plots.iter().flat_map(|plot| &plot.curves).filter(|curve| !curve.meaning.is_empty());
    for (stroke, meaning) in distinct(curves.clone().map(|curve| (curve.stroke, curve.meaning))) {
        let symbol = match direction {
            Direction::Up => Symbol::Line(stroke),
            Direction::Right => Symbol::Notch(stroke),
        };
        let colours = distinct(
            curves.clone().filter(|curve| curve.meaning == meaning).map(|curve| curve.colour),
        );
        let may_be_shared = matches!(symbol, Symbol::Line(Stroke::Solid)) && colours.len() > 1;
        entries.push((
            symbol,
            format!("{meaning}{}", if may_be_shared { " (grey if shared)" } else { "" }),
        ));
    }
    entries.extend(has_band.then_some((Symbol::Swatch(BAND), band)));
    explain(canvas, entries);
}

/// Adds entries in the quiet style of a key.
pub fn explain(canvas: &mut Canvas, entries: Vec<(Symbol, String)>) {
    flow(canvas, entries, Font::new(11.5, MUTED));
}

fn flow(canvas: &mut Canvas, entries: Vec<(Symbol, String)>, font: Font) {
    let mut left = WIDTH;
    for (symbol, text) in entries {
        let text = font.fit(&text, WIDTH / 2.0);
        let width = SYMBOL_WIDTH + 4.0 + font.width(&text);
        if left + width > WIDTH - MARGIN {
            left = MARGIN;
            canvas.height += LINE_HEIGHT;
        }
        let middle = canvas.height - LINE_HEIGHT / 2.0;
        draw_symbol(canvas, symbol, (left + SYMBOL_WIDTH / 2.0, middle));
        canvas.text((left + SYMBOL_WIDTH + 4.0, middle), &text, font);
        left += width + 14.0;
    }
}

fn draw_symbol(canvas: &mut Canvas, symbol: Symbol, (x, y): Position) {
    match symbol {
        Symbol::Marker(style) => marks::marker(canvas, (x, y), style, RADIUS + 0.5, false),
        Symbol::Hollow => marks::marker(canvas, (x, y), GREY_DOT, RADIUS + 0.5, true),
        Symbol::Line(stroke) => canvas.stroke(vec![(x - 9.5, y), (x + 9.5, y)], stroke, NEUTRAL),
        Symbol::Notch(stroke) => canvas.stroke(vec![(x, y - 8.5), (x, y + 8.5)], stroke, NEUTRAL),
        Symbol::UpperBound(up @ Direction::Up) => {
            marks::upper_bound(canvas, (x, y - 5.0), up, NEUTRAL)
        }
        Symbol::UpperBound(right) => marks::upper_bound(canvas, (x + 5.0, y), right, NEUTRAL),
        Symbol::Broken => marks::broken(canvas, (x, y)),
        Symbol::Swatch(colour) => {
            canvas.rectangle((x - 9.0, y - 7.0), (x + 9.0, y + 7.0), FRAME);
            canvas.rectangle((x - 8.3, y - 6.3), (x + 8.3, y + 6.3), colour);
        }
    }
}
