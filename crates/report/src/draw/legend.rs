//! The legend, which sits above the data and lists only what the chart uses.

use bloomlab_results::TOLERANCE;
use itertools::Itertools;

use super::canvas::{Canvas, Position};
use super::font::Font;
use super::marks::{self, Direction, RADIUS};
use crate::chart::style::{BAND, Colour, INK, MUTED, Style};
use crate::chart::{Plot, Scale, Spacing, Stroke};
use crate::findings::Outcome;
use crate::format;

const SYMBOL_WIDTH: f64 = 24.0;
const LINE_HEIGHT: f64 = 19.0;

/// The picture in front of a legend's entry.
pub enum Symbol {
    Marker(Style, Outcome),
    Line(Stroke, Direction),
    UpperBound(Direction),
    Swatch(Colour),
}

/// Adds the names of the series.
pub fn series(canvas: &mut Canvas, series: &[(String, Style)]) {
    let entry = |(name, style): &(String, _)| (Symbol::Marker(*style, Outcome::Fine), name.clone());
    flow(canvas, series.iter().map(entry), Font::new(12.0, INK));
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
    let dot = |outcome| Symbol::Marker(Style::dot(MUTED), outcome);
    let mut entries = Vec::new();
    entries.extend((!point_meaning.is_empty()).then(|| (dot(Outcome::Fine), point_meaning.into())));
    for (outcome, meaning) in [
        (Outcome::Open, "inconclusive"),
        (Outcome::Patterned, "suspiciously low"),
        (Outcome::Refused, "refuses keys or fails to build"),
        (Outcome::Lost, "loses members"),
    ] {
        if points().any(|point| point.outcome == outcome) {
            entries.push((dot(outcome), meaning.into()));
        }
    }
    if points().any(|point| point.is_upper_bound) {
        entries.push((Symbol::UpperBound(direction), "upper bound (no hits)".into()));
    }
    let curves = plots.iter().flat_map(|plot| &plot.curves);
    for curve in curves.clone().filter(|curve| !curve.meaning.is_empty()).unique_by(|c| c.meaning) {
        let is_shared = matches!((direction, curve.stroke), (Direction::Up, Stroke::Solid))
            && curves.clone().any(|other| other.meaning == curve.meaning && other.colour == MUTED);
        let note = if is_shared { " (grey if shared)" } else { "" };
        entries.push((Symbol::Line(curve.stroke, direction), format!("{}{note}", curve.meaning)));
    }
    if scales.iter().any(|scale| scale.spacing == Spacing::Ratio) {
        let band = format!("±{} (scale stretched near 1×)", format::round_rate(TOLERANCE));
        entries.push((Symbol::Swatch(BAND), band));
    }
    explain(canvas, entries);
}

/// Adds entries in the quiet style of a key.
pub fn explain(canvas: &mut Canvas, entries: Vec<(Symbol, String)>) {
    flow(canvas, entries.into_iter(), Font::new(11.0, MUTED));
}

fn flow(canvas: &mut Canvas, entries: impl Iterator<Item = (Symbol, String)>, font: Font) {
    let mut left = canvas.width;
    for (symbol, text) in entries {
        let text = font.fit(&text, canvas.inner().min(450.0) - SYMBOL_WIDTH);
        let width = SYMBOL_WIDTH + font.width(&text);
        if left + width > canvas.width - canvas.margin {
            left = canvas.margin;
            canvas.height += LINE_HEIGHT;
        }
        let middle = canvas.height - LINE_HEIGHT / 2.0;
        draw_symbol(canvas, symbol, (left + 9.0, middle));
        canvas.text((left + SYMBOL_WIDTH, middle), &text, font);
        left += width + 14.0;
    }
}

fn draw_symbol(canvas: &mut Canvas, symbol: Symbol, (x, y): Position) {
    use Direction::*;
    match symbol {
        Symbol::Marker(style, outcome) => {
            marks::marker(canvas, (x, y), style, RADIUS, outcome);
            marks::flag(canvas, (x, y), outcome);
        }
        Symbol::Line(stroke, Up) => canvas.stroke(&[(x - 9.0, y), (x + 10.0, y)], stroke, MUTED),
        Symbol::Line(stroke, Right) => canvas.stroke(&[(x, y - 8.0), (x, y + 8.0)], stroke, MUTED),
        Symbol::UpperBound(Up) => marks::upper_bound(canvas, (x, y - 5.0), Up, MUTED),
        Symbol::UpperBound(Right) => marks::upper_bound(canvas, (x + 5.0, y), Right, MUTED),
        Symbol::Swatch(colour) => canvas.rectangle((x - 9.0, y - 7.0), (x + 9.0, y + 7.0), colour),
    }
}
